#include "app/sidebar/flags-panel.h"

#include "app/flag-text.h"
#include "app/page.h"
#include "app/sidebar/flag-row.h"
#include "app/widgets/parts.h"

#include <glib/gi18n.h>

struct _UlpFlagsPanel {
    GtkBox parent;

    GtkWidget *preset_row;
    GtkMenuButton *preset;
    GtkLabel *preset_title;
    GtkToggleButton *fma_default;
    GtkToggleButton *fma_off;
    GtkToggleButton *fma_forced;
    GtkLabel *fma_help;
    GtkBox *rows;
    GtkEntry *extra;

    UlpSession *session;
    GtkBox *footer;
    char *device_id; /* whose rows these are */
    bool updating;
};

G_DEFINE_FINAL_TYPE(UlpFlagsPanel, ulp_flags_panel, GTK_TYPE_BOX)

static void build_rows(UlpFlagsPanel *self, const UlpDeviceInfo *device)
{
    ulp_box_clear(self->rows);
    UlpFlags left = ulp_flags_of_api(device->api);
    gtk_widget_set_visible(self->preset_row, left != 0);
    gtk_widget_set_visible(GTK_WIDGET(self->extra), left != 0);
    for (UlpFlagId id = 0; id < ULP_FLAG_COUNT; id++) {
        if ((left & ULP_FLAG(id)) != 0) {
            gtk_box_append(self->rows, ulp_flag_row_new(self->session, id));
            left &= ~ulp_flag_row_covers(id);
        }
    }
    g_autoptr(GMenu) menu = g_menu_new();
    for (int i = 0; ulp_presets()[i].title != NULL; i++) {
        if (ulp_presets()[i].api != device->api)
            continue;
        g_autoptr(GMenuItem) item = g_menu_item_new(_(ulp_presets()[i].title), NULL);
        g_menu_item_set_action_and_target(item, "flags.preset", "i", i);
        g_menu_append_item(menu, item);
    }
    gtk_menu_button_set_menu_model(self->preset, G_MENU_MODEL(menu));
}

static char *preset_options(const UlpPreset *preset, const UlpDeviceInfo *device)
{
    return ulp_flag_text_edit(device->api, preset->options, ulp_unsupported_flags(device), 0);
}

static const char *matching_preset(UlpFlagsPanel *self, const UlpDeviceInfo *device)
{
    g_autofree char *options =
        ulp_flag_text_edit(device->api, ulp_session_flags(self->session), 0, 0);
    for (const UlpPreset *preset = ulp_presets(); preset->title != NULL; preset++) {
        g_autofree char *its = preset->api == device->api ? preset_options(preset, device) : NULL;
        if (g_strcmp0(its, options) == 0 && preset->fma == ulp_session_fma(self->session))
            return _(preset->title);
    }
    return _("Custom");
}

static void update_fma(UlpFlagsPanel *self)
{
    static const char *const help[] = {
        N_("The compiler may round a*b + c once or twice"),
        N_("a*b + c is always rounded twice"),
        N_("a*b + c is always fused, and rounded once"),
    };
    GtkToggleButton *const buttons[] = {self->fma_default, self->fma_off, self->fma_forced};
    gtk_toggle_button_set_active(buttons[ulp_session_fma(self->session)], TRUE);
    gtk_label_set_text(self->fma_help, _(help[ulp_session_fma(self->session)]));
}

static void update_footer(UlpFlagsPanel *self, UlpApi api)
{
    const UlpFma fma = ulp_session_fma(self->session);
    g_autofree char *options = ulp_flags_with_fma(api, ulp_session_flags(self->session), fma);
    ulp_box_clear(self->footer);
    if (*options != '\0')
        gtk_box_append(self->footer, ulp_snippet_new(options));
    if (ulp_fma_pragma(api, fma) != NULL)
        gtk_box_append(self->footer, ulp_snippet_new(ulp_fma_pragma(api, fma)));
    gtk_widget_set_visible(GTK_WIDGET(self->footer),
                           gtk_widget_get_first_child(GTK_WIDGET(self->footer)) != NULL);
}

static void update(UlpFlagsPanel *self)
{
    const UlpDeviceInfo *device = ulp_session_device(self->session);
    if (device == NULL)
        return;
    self->updating = true;
    if (g_strcmp0(self->device_id, device->id) != 0) {
        g_free(self->device_id);
        self->device_id = g_strdup(device->id);
        build_rows(self, device);
    }
    for (GtkWidget *row = gtk_widget_get_first_child(GTK_WIDGET(self->rows)); row != NULL;
         row = gtk_widget_get_next_sibling(row))
        ulp_flag_row_update(row);
    gtk_label_set_text(self->preset_title, matching_preset(self, device));
    update_fma(self);
    g_autofree char *extra = ulp_flag_text_extra(device->api, ulp_session_flags(self->session));
    if (!g_str_equal(extra, gtk_editable_get_text(GTK_EDITABLE(self->extra))))
        gtk_editable_set_text(GTK_EDITABLE(self->extra), extra);
    update_footer(self, device->api);
    gtk_widget_set_sensitive(GTK_WIDGET(self), TRUE);
    self->updating = false;
}

static void on_preset(GtkWidget *widget, const char *action G_GNUC_UNUSED, GVariant *index)
{
    UlpFlagsPanel *self = ULP_FLAGS_PANEL(widget);
    const UlpPreset *preset = &ulp_presets()[g_variant_get_int32(index)];
    g_autofree char *options = preset_options(preset, ulp_session_device(self->session));
    ulp_session_choose_flags(self->session, options, preset->fma);
}

static void on_fma_toggled(UlpFlagsPanel *self, GtkToggleButton *button)
{
    if (self->updating || self->session == NULL || !gtk_toggle_button_get_active(button))
        return;
    UlpFma fma = button == self->fma_off ? ULP_FMA_OFF : ULP_FMA_DEFAULT;
    if (button == self->fma_forced)
        fma = ULP_FMA_FORCED;
    ulp_session_choose_flags(self->session, ulp_session_flags(self->session), fma);
}

/* Known flags that were typed or pasted here move to their switches. */
static void on_extra(UlpFlagsPanel *self)
{
    const UlpApi api = ulp_session_device(self->session)->api;
    g_autofree char *typed =
        ulp_flags_to_string(ulp_flags_parse(api, ulp_session_flags(self->session), NULL),
                            gtk_editable_get_text(GTK_EDITABLE(self->extra)));
    g_autofree char *options = ulp_flag_text_edit(api, typed, 0, 0);
    ulp_session_choose_flags(self->session, options, ulp_session_fma(self->session));
    update(self);
}

void ulp_flags_panel_start(UlpFlagsPanel *self, UlpSession *session, GtkBox *footer)
{
    self->session = session;
    self->footer = footer;
    g_signal_connect_object(session, "setup-changed", G_CALLBACK(update), self, G_CONNECT_SWAPPED);
    update(self);
}

static void ulp_flags_panel_finalize(GObject *object)
{
    g_free(ULP_FLAGS_PANEL(object)->device_id);
    G_OBJECT_CLASS(ulp_flags_panel_parent_class)->finalize(object);
}

static void ulp_flags_panel_class_init(UlpFlagsPanelClass *class)
{
    GtkWidgetClass *widget_class = GTK_WIDGET_CLASS(class);
    G_OBJECT_CLASS(class)->finalize = ulp_flags_panel_finalize;
    gtk_widget_class_install_action(widget_class, "flags.preset", "i", on_preset);
    gtk_widget_class_set_template_from_resource(widget_class, ULP_UI("ui/sidebar/flags-panel.ui"));
    gtk_widget_class_bind_template_child(widget_class, UlpFlagsPanel, preset_row);
    gtk_widget_class_bind_template_child(widget_class, UlpFlagsPanel, preset);
    gtk_widget_class_bind_template_child(widget_class, UlpFlagsPanel, preset_title);
    gtk_widget_class_bind_template_child(widget_class, UlpFlagsPanel, fma_default);
    gtk_widget_class_bind_template_child(widget_class, UlpFlagsPanel, fma_off);
    gtk_widget_class_bind_template_child(widget_class, UlpFlagsPanel, fma_forced);
    gtk_widget_class_bind_template_child(widget_class, UlpFlagsPanel, fma_help);
    gtk_widget_class_bind_template_child(widget_class, UlpFlagsPanel, rows);
    gtk_widget_class_bind_template_child(widget_class, UlpFlagsPanel, extra);
    gtk_widget_class_bind_template_callback(widget_class, on_fma_toggled);
    gtk_widget_class_bind_template_callback(widget_class, on_extra);
}

static void ulp_flags_panel_init(UlpFlagsPanel *self)
{
    gtk_widget_init_template(GTK_WIDGET(self));
    ulp_entry_activate_on_leave(self->extra);
}
