#include "app/case/form.h"

#include "app/case/data-field.h"
#include "app/session.h"
#include "app/widgets/controls.h"
#include "app/widgets/parts.h"
#include "protocol/launch.h"

#include <glib/gi18n.h>

enum {
    PREVIEW_DELAY_MS = 200,
};

typedef struct {
    const char *tool;
    const char *name; /* the parameter, whose kind decides the widget */
    const char *title;
    const char *hint;
    bool beside; /* it shares the row of the field before it */
    bool optional;
} Field;

const char *const ulp_case_tools[] = {"explain", "compare", "operator", "kernel", NULL};

static const Field fields[] = {
    {"explain", "formula", N_("Formula"), N_("A few lines of C, Python or Julia, such as a*b + c"),
     false, false},
    {"explain", "set", N_("Inputs"), N_("One on each line: a = 1.5"), false, true},
    {"explain", "got", N_("The value you got"), N_("With all its digits"), true, false},
    {"compare", "file", N_("First output"), N_("Paste numbers, or drop a file or an image"), false,
     false},
    {"compare", "file", N_("Second output"), N_("Leave empty if the first has two columns"), true,
     true},
    {"operator", "formula", N_("Operator"), N_("Of a and b, such as b + 0.9*a"), false, false},
    {"operator", "input", N_("Input"), N_("Paste numbers, or drop a file"), false, false},
    {"operator", "got", N_("The output you got"), N_("Optional: finds the order that gave it"),
     true, true},
    {"kernel", "source", N_("Kernel"), N_("Paste OpenCL C or CUDA, or drop a file"), false, false},
    {"kernel", "arg", N_("Arguments, one on each line"),
     "in f32[1024] = linear(0, 1)\nin f32[] = data(1)\nout f32[1024]\ni32 = 1024", false, false},
};

static guint run_signal;

typedef struct {
    const Field *field;
    const UlpParameter *parameter;
    GtkWidget *widget; /* a UlpEditor or a UlpDataField */
} Slot;

struct _UlpCaseForm {
    GtkBox parent;

    const UlpProbe *probe;
    GArray *slots;     /* Slot */
    GPtrArray *extras; /* UlpDataField: one for each data(N) that a kernel's arguments name */
    GtkBox *extras_box;
    UlpControls *controls;
    GtkWidget *actions;
    guint preview_timer;
    bool locked;
};

G_DEFINE_FINAL_TYPE(UlpCaseForm, ulp_case_form, GTK_TYPE_BOX)

static const Slot *slot_at(UlpCaseForm *self, guint index)
{
    return &g_array_index(self->slots, Slot, index);
}

/* Those in sight, in the order in which the probe numbers its data. */
static GPtrArray *data_fields(UlpCaseForm *self)
{
    GPtrArray *found = g_ptr_array_new();
    for (guint i = 0; i < self->slots->len; i++) {
        if (ULP_IS_DATA_FIELD(slot_at(self, i)->widget))
            g_ptr_array_add(found, slot_at(self, i)->widget);
    }
    for (guint i = 0; i < self->extras->len; i++) {
        if (gtk_widget_get_visible(self->extras->pdata[i]))
            g_ptr_array_add(found, self->extras->pdata[i]);
    }
    return found;
}

static void preview(UlpCaseForm *self)
{
    g_clear_handle_id(&self->preview_timer, g_source_remove);
    g_autoptr(UlpRequest) request = ulp_request_new(self->probe->name);
    ulp_controls_read(self->controls, request);
    g_autoptr(GPtrArray) all = data_fields(self);
    for (guint i = 0; i < all->len && !self->locked; i++)
        ulp_data_field_preview(all->pdata[i], request, i);
}

static void on_typing_paused(gpointer context)
{
    UlpCaseForm *self = context;
    self->preview_timer = 0;
    preview(self);
}

static void queue_preview(UlpCaseForm *self)
{
    g_clear_handle_id(&self->preview_timer, g_source_remove);
    if (gtk_widget_get_mapped(GTK_WIDGET(self)))
        self->preview_timer = g_timeout_add_once(PREVIEW_DELAY_MS, on_typing_paused, self);
}

static void on_arguments_changed(UlpCaseForm *self, UlpEditor *editor)
{
    g_autofree char *text = ulp_editor_text(editor);
    guint64 wanted = 0;
    for (const char *p = text; (p = strstr(p, "data(")) != NULL; p++)
        wanted = MAX(wanted, g_ascii_strtoull(p + strlen("data("), NULL, 10));
    while (self->extras->len < MIN(wanted, ULP_MAX_ARGUMENTS)) {
        g_autofree char *title = g_strdup_printf("data(%u)", self->extras->len + 1);
        UlpDataField *field = ulp_data_field_new("data", title, _("Paste numbers, or drop a file"));
        g_signal_connect_swapped(field, "changed", G_CALLBACK(queue_preview), self);
        gtk_box_append(self->extras_box, GTK_WIDGET(field));
        g_ptr_array_add(self->extras, field);
    }
    for (guint i = 0; i < self->extras->len; i++)
        gtk_widget_set_visible(self->extras->pdata[i], i < wanted);
    gtk_widget_set_visible(GTK_WIDGET(self->extras_box), wanted > 0);
}

static void read_editor(const Slot *slot, UlpRequest *request)
{
    const char *name = slot->parameter->name;
    g_autofree char *text = ulp_editor_text(ULP_EDITOR(slot->widget));
    if (slot->parameter->kind == ULP_PARAMETER_SOURCE) {
        g_autoptr(GBytes) content = g_bytes_new(text, strlen(text));
        ulp_request_add_data(request, name, _("Kernel"), content);
        return;
    }
    g_auto(GStrv) values = g_strsplit(text, "\n", slot->parameter->repeated ? -1 : 1);
    for (char **value = values; *value != NULL; value++) {
        if (*g_strstrip(*value) != '\0')
            ulp_request_add(request, name, *value);
    }
}

void ulp_case_form_read(UlpCaseForm *self, UlpRequest *request)
{
    ulp_controls_read(self->controls, request);
    for (guint i = 0; i < self->slots->len; i++) {
        if (ULP_IS_EDITOR(slot_at(self, i)->widget))
            read_editor(slot_at(self, i), request);
    }
    g_autoptr(GPtrArray) all = data_fields(self);
    for (guint i = 0; i < all->len; i++)
        ulp_data_field_read(all->pdata[i], request);
}

static char *text_for(const Slot *slot, const UlpRequest *request)
{
    const UlpData *data = ulp_request_data(request, slot->parameter->name, 0);
    if (data != NULL && data->content != NULL && g_bytes_get_size(data->content) > 0)
        return g_utf8_make_valid(g_bytes_get_data(data->content, NULL),
                                 (gssize)g_bytes_get_size(data->content));
    g_auto(GStrv) values = ulp_request_get_all(request, slot->parameter->name);
    return g_strjoinv("\n", values);
}

void ulp_case_form_write(UlpCaseForm *self, const UlpRequest *request)
{
    ulp_controls_write(self->controls, request);
    for (guint i = 0; i < self->slots->len; i++) {
        const Slot *slot = slot_at(self, i);
        g_autofree char *text = ULP_IS_EDITOR(slot->widget) ? text_for(slot, request) : NULL;
        if (text != NULL)
            ulp_editor_set_text(ULP_EDITOR(slot->widget), text);
    }
    g_autoptr(GPtrArray) all = data_fields(self);
    for (guint i = 0, index = 0; i < all->len; i++) {
        const char *name = ulp_data_field_name(all->pdata[i]);
        index = i > 0 && g_str_equal(name, ulp_data_field_name(all->pdata[i - 1])) ? index + 1 : 0;
        ulp_data_field_write(all->pdata[i], ulp_request_data(request, name, index));
    }
    if (gtk_widget_get_mapped(GTK_WIDGET(self)))
        preview(self);
}

static char *ask_for(GtkWidget *widget, const char *title)
{
    gtk_widget_grab_focus(ulp_find_widget(widget, GTK_TYPE_TEXT_VIEW, NULL));
    return g_strdup_printf(_("Fill in “%s” first, or load an example."), title);
}

char *ulp_case_form_missing(UlpCaseForm *self)
{
    for (guint i = 0; i < self->slots->len; i++) {
        const Slot *slot = slot_at(self, i);
        g_autofree char *text =
            ULP_IS_EDITOR(slot->widget) ? ulp_editor_text(ULP_EDITOR(slot->widget)) : NULL;
        if (!slot->field->optional &&
            (text != NULL ? *g_strstrip(text) == '\0'
                          : ulp_data_field_is_empty(ULP_DATA_FIELD(slot->widget))))
            return ask_for(slot->widget, _(slot->field->title));
    }
    for (guint i = 0; i < self->extras->len; i++) {
        g_autofree char *title = g_strdup_printf("data(%u)", i + 1);
        if (gtk_widget_get_visible(self->extras->pdata[i]) &&
            ulp_data_field_is_empty(self->extras->pdata[i]))
            return ask_for(self->extras->pdata[i], title);
    }
    return NULL;
}

void ulp_case_form_lock(UlpCaseForm *self)
{
    GtkWidget *root = GTK_WIDGET(self);
    self->locked = true;
    gtk_widget_set_visible(self->actions, FALSE);
    for (GtkWidget *view = NULL; (view = ulp_find_widget(root, GTK_TYPE_TEXT_VIEW, view)) != NULL;)
        gtk_text_view_set_editable(GTK_TEXT_VIEW(view), FALSE);
    for (GtkWidget *button = NULL;
         (button = ulp_find_widget(root, GTK_TYPE_BUTTON, button)) != NULL;)
        gtk_widget_set_sensitive(button, FALSE);
    gtk_widget_add_css_class(root, "locked");
}

UlpEditor *ulp_case_form_source(UlpCaseForm *self)
{
    const Slot *first = slot_at(self, 0);
    return first->parameter->kind == ULP_PARAMETER_SOURCE ? ULP_EDITOR(first->widget) : NULL;
}

static GtkWidget *make_widget(UlpCaseForm *self, const Field *field, const UlpParameter *parameter)
{
    if (parameter->kind == ULP_PARAMETER_DATA) {
        UlpDataField *data = ulp_data_field_new(field->name, _(field->title), _(field->hint));
        g_autoptr(GPtrArray) earlier = data_fields(self);
        if (earlier->len > 0)
            ulp_data_field_set_next(earlier->pdata[earlier->len - 1], data);
        g_signal_connect_swapped(data, "changed", G_CALLBACK(queue_preview), self);
        return GTK_WIDGET(data);
    }
    UlpEditor *editor = ulp_editor_new(field->name, _(field->title), _(field->hint));
    if (parameter->kind == ULP_PARAMETER_SOURCE)
        ulp_editor_make_kernel(editor);
    if (g_str_equal(field->name, "arg"))
        g_signal_connect_swapped(editor, "changed", G_CALLBACK(on_arguments_changed), self);
    return GTK_WIDGET(editor);
}

static void on_run(UlpCaseForm *self)
{
    g_signal_emit(self, run_signal, 0);
}

static void add_actions(UlpCaseForm *self, const char *const *skipped)
{
    self->controls = ULP_CONTROLS(ulp_controls_new(self->probe, skipped));
    gtk_widget_set_hexpand(GTK_WIDGET(self->controls), TRUE);
    g_signal_connect_swapped(self->controls, "changed", G_CALLBACK(queue_preview), self);
    /* A kernel's types are those of its arguments. */
    for (GtkWidget *each = NULL;
         ulp_case_form_source(self) != NULL &&
         (each = ulp_find_widget(GTK_WIDGET(self->controls), GTK_TYPE_DROP_DOWN, each)) != NULL;)
        gtk_widget_set_visible(each, !g_str_equal(gtk_widget_get_name(each), "type"));
    GtkWidget *run =
        g_object_new(GTK_TYPE_BUTTON, "label", _("_Run"), "use-underline", TRUE, "valign",
                     GTK_ALIGN_END, "tooltip-text", _("Run (Ctrl+Enter)"), "css-classes",
                     (const char *[]){"text-button", "suggested-action", "case-run", NULL}, NULL);
    g_signal_connect_swapped(run, "clicked", G_CALLBACK(on_run), self);
    self->actions = gtk_box_new(GTK_ORIENTATION_HORIZONTAL, 12);
    gtk_box_append(GTK_BOX(self->actions), GTK_WIDGET(self->controls));
    gtk_box_append(GTK_BOX(self->actions), run);
    gtk_box_append(GTK_BOX(self), self->actions);
}

UlpCaseForm *ulp_case_form_new(const UlpProbe *probe)
{
    UlpCaseForm *self = g_object_new(ULP_TYPE_CASE_FORM, "orientation", GTK_ORIENTATION_VERTICAL,
                                     "spacing", 8, NULL);
    self->probe = probe;
    g_autoptr(GStrvBuilder) skipped = g_strv_builder_new();
    g_strv_builder_add(skipped, "risk-display"); /* the page asks */
    GtkWidget *row = NULL;
    for (const Field *field = fields; field < fields + G_N_ELEMENTS(fields); field++) {
        if (!g_str_equal(field->tool, probe->name))
            continue;
        if (!field->beside) {
            row = g_object_new(GTK_TYPE_BOX, "spacing", 12, "homogeneous", TRUE, NULL);
            gtk_box_append(GTK_BOX(self), row);
        }
        const UlpParameter *parameter = ulp_probe_parameter(probe, field->name);
        const Slot slot = {field, parameter, make_widget(self, field, parameter)};
        g_array_append_val(self->slots, slot);
        gtk_box_append(GTK_BOX(row), slot.widget);
        g_strv_builder_add(skipped, field->name);
    }
    self->extras_box = g_object_new(GTK_TYPE_BOX, "orientation", GTK_ORIENTATION_VERTICAL,
                                    "spacing", 8, "visible", FALSE, NULL);
    gtk_box_append(GTK_BOX(self), GTK_WIDGET(self->extras_box));
    g_auto(GStrv) names = g_strv_builder_end(skipped);
    add_actions(self, (const char *const *)names);
    return self;
}

static void ulp_case_form_map(GtkWidget *widget)
{
    GTK_WIDGET_CLASS(ulp_case_form_parent_class)->map(widget);
    preview(ULP_CASE_FORM(widget));
}

static void ulp_case_form_unmap(GtkWidget *widget)
{
    GTK_WIDGET_CLASS(ulp_case_form_parent_class)->unmap(widget);
    g_clear_handle_id(&ULP_CASE_FORM(widget)->preview_timer, g_source_remove);
}

static void ulp_case_form_finalize(GObject *object)
{
    g_array_unref(ULP_CASE_FORM(object)->slots);
    g_ptr_array_unref(ULP_CASE_FORM(object)->extras);
    G_OBJECT_CLASS(ulp_case_form_parent_class)->finalize(object);
}

static void ulp_case_form_class_init(UlpCaseFormClass *class)
{
    G_OBJECT_CLASS(class)->finalize = ulp_case_form_finalize;
    GTK_WIDGET_CLASS(class)->map = ulp_case_form_map;
    GTK_WIDGET_CLASS(class)->unmap = ulp_case_form_unmap;
    run_signal = g_signal_new("run", ULP_TYPE_CASE_FORM, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL,
                              G_TYPE_NONE, 0);
}

static void ulp_case_form_init(UlpCaseForm *self)
{
    self->slots = g_array_new(FALSE, FALSE, sizeof(Slot));
    self->extras = g_ptr_array_new();
}
