/* The My Case page: a form and a report for each of the four tools. */
#include "app/page.h"

#include "app/case/display-warning.h"
#include "app/case/draft.h"
#include "app/case/examples.h"
#include "app/case/form.h"
#include "app/widgets/report-view.h"
#include "app/widgets/runner.h"
#include "base/error.h"
#include "run/registry.h"

#include <glib/gi18n.h>

G_DECLARE_FINAL_TYPE(UlpCasePage, ulp_case_page, ULP, CASE_PAGE, UlpPageView)

typedef struct {
    const UlpProbe *probe;
    UlpCaseForm *form;
    UlpReportView *view;
    UlpReport *report;
    UlpRequest *own;    /* what the user had entered before loading an example; or NULL */
    GVariant *example;  /* the form's draft just after that */
    bool follows_setup; /* it runs again when the device or the flags change */
} Tool;

struct _UlpCasePage {
    UlpPageView parent;

    GtkScrolledWindow *scroller;
    GtkStack *forms;
    GtkStack *views;
    GtkLabel *help;
    GtkMenuButton *examples;
    UlpRunner *runner;

    GArray *tools;       /* Tool */
    UlpRequest *waiting; /* for the answer to the warning */
    bool reveals;        /* the next report is scrolled to */
    int frames_left;
};

G_DEFINE_FINAL_TYPE(UlpCasePage, ulp_case_page, ULP_TYPE_PAGE_VIEW)

static Tool *find_tool(UlpCasePage *self, const char *name)
{
    for (guint i = 0; i < self->tools->len; i++) {
        Tool *tool = &g_array_index(self->tools, Tool, i);
        if (g_strcmp0(tool->probe->name, name) == 0)
            return tool;
    }
    return NULL;
}

static Tool *current_tool(UlpCasePage *self)
{
    return find_tool(self, gtk_stack_get_visible_child_name(self->forms));
}

static UlpRequest *entered(const Tool *tool)
{
    UlpRequest *request = ulp_request_new(tool->probe->name);
    ulp_case_form_read(tool->form, request);
    return request;
}

static void set_report(UlpCasePage *self, Tool *tool, UlpReport *report)
{
    g_autoptr(UlpReport) old = tool->report;
    tool->report = report != NULL ? ulp_report_ref(report) : NULL;
    ulp_report_view_set_report(tool->view, report);
    ulp_page_view_set_report(ULP_PAGE_VIEW(self), current_tool(self)->report);
}

/* Brings the verdict into sight, once the report has been given its place. */
static gboolean on_frame(GtkWidget *widget, G_GNUC_UNUSED GdkFrameClock *clock,
                         G_GNUC_UNUSED gpointer context)
{
    static const double verdict_height = 150;
    UlpCasePage *self = ULP_CASE_PAGE(widget);
    graphene_rect_t bounds;
    if (self->frames_left-- > 0)
        return G_SOURCE_CONTINUE;
    GtkAdjustment *position = gtk_scrolled_window_get_vadjustment(self->scroller);
    if (gtk_widget_compute_bounds(GTK_WIDGET(self->views), GTK_WIDGET(self->scroller), &bounds)) {
        const double hidden =
            bounds.origin.y + verdict_height - gtk_adjustment_get_page_size(position);
        gtk_adjustment_set_value(position, gtk_adjustment_get_value(position) + MAX(hidden, 0));
    }
    return G_SOURCE_REMOVE;
}

static void on_report(UlpCasePage *self, UlpReport *report, gboolean complete)
{
    Tool *tool = current_tool(self);
    if (!complete)
        return;
    set_report(self, tool, report);
    UlpEditor *source = ulp_case_form_source(tool->form);
    const UlpListing *log =
        source != NULL ? ulp_result_listing(report->results->pdata[0], "log") : NULL;
    if (source != NULL)
        ulp_editor_show_log(source, log != NULL ? log->text : "");
    self->frames_left = 2;
    if (self->reveals)
        gtk_widget_add_tick_callback(GTK_WIDGET(self), on_frame, NULL, NULL);
    self->reveals = false;
}

static void on_stopped(UlpCasePage *self, const GError *error)
{
    UlpEditor *source = ulp_case_form_source(current_tool(self)->form);
    if (source != NULL && g_error_matches(error, ULP_ERROR, ULP_ERROR_BUILD) &&
        ulp_editor_show_log(source, error->message))
        ulp_runner_fail(self->runner,
                        _("The kernel does not build. The compiler's messages are below it."));
}

static void on_warning_answered(UlpCasePage *self, const char *response)
{
    g_autoptr(UlpRequest) request = g_steal_pointer(&self->waiting);
    if (request == NULL || !g_str_equal(response, "run"))
        return;
    ulp_request_set(request, "risk-display", "true");
    ulp_runner_start_one(self->runner, request, _("Running the kernel…"));
}

static void warn(UlpCasePage *self, const UlpRequest *request, const UlpDeviceInfo *device)
{
    if (self->waiting != NULL)
        return;
    self->waiting = ulp_request_copy(request);
    AdwMessageDialog *dialog = ulp_display_warning_new(GTK_WIDGET(self), device);
    g_signal_connect_object(dialog, "response", G_CALLBACK(on_warning_answered), self,
                            G_CONNECT_SWAPPED);
    gtk_window_present(GTK_WINDOW(dialog));
}

static void start_run(UlpCasePage *self)
{
    Tool *tool = current_tool(self);
    UlpSession *session = ulp_session_of(GTK_WIDGET(self));
    const bool uses_device = tool->probe->device_use != ULP_DEVICE_UNUSED;
    g_autofree char *missing = ulp_case_form_missing(tool->form);
    tool->follows_setup = uses_device && missing == NULL;
    if (missing != NULL) {
        ulp_runner_fail(self->runner, missing);
        return;
    }
    if (uses_device && ulp_session_device(session) == NULL)
        return;
    g_autoptr(UlpRequest) named = uses_device ? ulp_session_request(session, tool->probe->name)
                                              : ulp_request_new(tool->probe->name);
    ulp_case_form_read(tool->form, named);
    g_autoptr(GError) error = NULL;
    g_autoptr(UlpRequest) request = ulp_request_load_files(named, &error);
    const bool kernel = ulp_case_form_source(tool->form) != NULL;
    const UlpDeviceInfo *display =
        request != NULL && kernel ? ulp_display_at_risk(session, request) : NULL;
    if (request == NULL)
        ulp_runner_fail(self->runner, error->message);
    else if (display != NULL)
        warn(self, request, display);
    else
        ulp_runner_start_one(self->runner, request,
                             kernel ? _("Running the kernel…") : _("Working it out…"));
}

static void run(UlpPageView *page)
{
    if (ulp_session_saved(ulp_session_of(GTK_WIDGET(page))) != NULL)
        return;
    ULP_CASE_PAGE(page)->reveals = true;
    start_run(ULP_CASE_PAGE(page));
}

static void refresh(UlpPageView *page)
{
    if (current_tool(ULP_CASE_PAGE(page))->follows_setup)
        start_run(ULP_CASE_PAGE(page));
}

static void on_tool_chosen(UlpCasePage *self)
{
    const Tool *tool = current_tool(self);
    if (tool == NULL || gtk_widget_in_destruction(GTK_WIDGET(self)))
        return;
    g_autoptr(GMenu) menu = g_menu_new();
    g_autoptr(GMenu) last = g_menu_new();
    for (const UlpCaseExample *example = ulp_case_examples; example->tool != NULL; example++) {
        g_autofree char *action = g_strconcat("case.example::", example->name, NULL);
        if (g_str_equal(example->tool, tool->probe->name))
            g_menu_append(menu, _(example->title), action);
    }
    g_menu_append(last, _("_Back to My Own"), "case.restore");
    g_menu_append_section(menu, NULL, G_MENU_MODEL(last));
    gtk_menu_button_set_menu_model(self->examples, G_MENU_MODEL(menu));
    gtk_widget_action_set_enabled(GTK_WIDGET(self), "case.restore", tool->own != NULL);
    ulp_runner_cancel(self->runner);
    gtk_stack_set_visible_child(self->views, GTK_WIDGET(tool->view));
    ulp_page_view_set_uses_flags(ULP_PAGE_VIEW(self), tool->probe->device_use != ULP_DEVICE_UNUSED);
    gtk_label_set_text(self->help, _(tool->probe->help));
    ulp_page_view_set_report(ULP_PAGE_VIEW(self), tool->report);
}

/* Whether the form still holds the example as it was loaded. */
static bool shows_example(const Tool *tool)
{
    g_autoptr(UlpRequest) request = entered(tool);
    g_autoptr(GVariant) draft = g_variant_ref_sink(ulp_case_to_draft(request));
    return tool->example != NULL && g_variant_equal(draft, tool->example);
}

/* Keeps what the user had entered, which "Back to My Own" and the draft bring back. */
static void replace_entries(UlpCasePage *self, const UlpRequest *request)
{
    Tool *tool = find_tool(self, request->probe);
    if (!shows_example(tool)) {
        g_clear_pointer(&tool->own, ulp_request_free);
        tool->own = entered(tool);
    }
    g_clear_pointer(&tool->example, g_variant_unref);
    ulp_case_form_write(tool->form, request);
    set_report(self, tool, NULL);
    gtk_stack_set_visible_child_name(self->forms, request->probe);
    gtk_widget_action_set_enabled(GTK_WIDGET(self), "case.restore", TRUE);
}

static bool load_example(UlpCasePage *self, const char *name)
{
    const UlpCaseExample *example = ulp_case_examples;
    while (example->tool != NULL && !g_str_equal(example->name, name))
        example++;
    if (example->tool == NULL)
        return false;
    const UlpDeviceInfo *device = ulp_session_device(ulp_session_of(GTK_WIDGET(self)));
    g_autoptr(UlpRequest) request =
        ulp_case_example_request(example, device != NULL ? device->api : ULP_API_OPENCL);
    replace_entries(self, request);
    g_autoptr(UlpRequest) loaded = entered(current_tool(self));
    current_tool(self)->example = g_variant_ref_sink(ulp_case_to_draft(loaded));
    return true;
}

static void on_example(GtkWidget *widget, G_GNUC_UNUSED const char *action, GVariant *name)
{
    if (load_example(ULP_CASE_PAGE(widget), g_variant_get_string(name, NULL)))
        run(ULP_PAGE_VIEW(widget));
}

static void on_restore(GtkWidget *widget, G_GNUC_UNUSED const char *action,
                       G_GNUC_UNUSED GVariant *nothing)
{
    UlpCasePage *self = ULP_CASE_PAGE(widget);
    Tool *tool = current_tool(self);
    g_autoptr(UlpRequest) own = g_steal_pointer(&tool->own);
    replace_entries(self, own);
    tool->follows_setup = false;
    on_tool_chosen(self);
}

static void open_request(UlpPageView *page, const UlpRequest *request)
{
    UlpCasePage *self = ULP_CASE_PAGE(page);
    const char *example = ulp_request_get(request, "example");
    if (find_tool(self, request->probe) == NULL)
        return;
    gtk_stack_set_visible_child_name(self->forms, request->probe);
    if (request->settings->len + request->data->len == 0)
        return;
    if (example == NULL || !load_example(self, example))
        replace_entries(self, request);
    current_tool(self)->follows_setup = self->reveals = true;
}

/* A saved report's results and findings for one tool. */
static UlpReport *extract(const UlpReport *report, const char *probe)
{
    UlpReport *part = ulp_report_new();
    for (guint i = 0; i < report->devices->len; i++)
        ulp_report_add_device(part, report->devices->pdata[i]);
    for (guint i = 0; i < report->results->len; i++) {
        UlpResult *result = report->results->pdata[i];
        if (g_str_equal(result->request->probe, probe))
            ulp_report_add_result(part, result);
    }
    for (guint i = 0; i < report->findings->len; i++) {
        UlpFinding *finding = report->findings->pdata[i];
        if (finding->results->len > 0 &&
            g_ptr_array_find(part->results, finding->results->pdata[0], NULL))
            ulp_report_add_finding(part, finding);
    }
    return part;
}

static void show_saved(UlpPageView *page, UlpReport *report)
{
    UlpCasePage *self = ULP_CASE_PAGE(page);
    gtk_widget_set_visible(GTK_WIDGET(self->examples), FALSE);
    for (guint i = self->tools->len; i-- > 0;) {
        Tool *tool = &g_array_index(self->tools, Tool, i);
        g_autoptr(UlpReport) part = extract(report, tool->probe->name);
        const UlpRequest *only = NULL;
        guint requests = 0;
        for (guint k = 0; k < report->requests->len; k++) {
            const UlpRequest *request = report->requests->pdata[k];
            if (g_str_equal(request->probe, tool->probe->name))
                only = requests++ == 0 ? request : NULL;
        }
        if (only != NULL)
            ulp_case_form_write(tool->form, only);
        /* The form could show only one of several runs. */
        for (GtkWidget *row = gtk_widget_get_first_child(GTK_WIDGET(tool->form));
             row != NULL && only == NULL; row = gtk_widget_get_next_sibling(row))
            gtk_widget_set_visible(row, FALSE);
        ulp_case_form_lock(tool->form);
        set_report(self, tool, part);
        if (part->results->len > 0)
            gtk_stack_set_visible_child_name(self->forms, tool->probe->name);
        else
            gtk_stack_page_set_visible(gtk_stack_get_page(self->forms, GTK_WIDGET(tool->form)),
                                       FALSE);
    }
}

static void start(UlpPageView *page, GVariant *draft)
{
    UlpCasePage *self = ULP_CASE_PAGE(page);
    const char *shown = NULL;
    for (guint i = 0; i < self->tools->len; i++) {
        const Tool *tool = &g_array_index(self->tools, Tool, i);
        g_autoptr(GVariant) kept =
            g_variant_lookup_value(draft, tool->probe->name, G_VARIANT_TYPE_VARDICT);
        g_autoptr(UlpRequest) request = kept != NULL ? ulp_case_from_draft(kept) : NULL;
        if (request != NULL)
            ulp_case_form_write(tool->form, request);
    }
    if (g_variant_lookup(draft, "tool", "&s", &shown) && find_tool(self, shown) != NULL)
        gtk_stack_set_visible_child_name(self->forms, shown);
    on_tool_chosen(self);
}

static UlpRequest *worth_keeping(const Tool *tool)
{
    return shows_example(tool) ? ulp_request_copy(tool->own) : entered(tool);
}

static GVariant *draft(UlpPageView *page)
{
    UlpCasePage *self = ULP_CASE_PAGE(page);
    GVariantBuilder all = G_VARIANT_BUILDER_INIT(G_VARIANT_TYPE_VARDICT);
    g_variant_builder_add(&all, "{sv}", "tool",
                          g_variant_new_string(current_tool(self)->probe->name));
    for (guint i = 0; i < self->tools->len; i++) {
        g_autoptr(UlpRequest) request = worth_keeping(&g_array_index(self->tools, Tool, i));
        ulp_request_set(request, "against", NULL); /* its ID may mean another by the next start */
        g_variant_builder_add(&all, "{sv}", request->probe, ulp_case_to_draft(request));
    }
    return g_variant_builder_end(&all);
}

static bool has_unsaved_work(UlpPageView *page)
{
    UlpCasePage *self = ULP_CASE_PAGE(page);
    bool whole = true;
    for (guint i = 0; i < self->tools->len; i++) {
        g_autoptr(UlpRequest) request = worth_keeping(&g_array_index(self->tools, Tool, i));
        whole &= ulp_case_draft_is_whole(request);
    }
    return !whole && ulp_session_saved(ulp_session_of(GTK_WIDGET(self))) == NULL;
}

static void tool_clear(Tool *tool)
{
    g_clear_pointer(&tool->report, ulp_report_unref);
    g_clear_pointer(&tool->own, ulp_request_free);
    g_clear_pointer(&tool->example, g_variant_unref);
}

static void ulp_case_page_dispose(GObject *object)
{
    g_array_set_size(ULP_CASE_PAGE(object)->tools, 0);
    g_clear_pointer(&ULP_CASE_PAGE(object)->waiting, ulp_request_free);
    G_OBJECT_CLASS(ulp_case_page_parent_class)->dispose(object);
}

static void ulp_case_page_finalize(GObject *object)
{
    g_array_unref(ULP_CASE_PAGE(object)->tools);
    G_OBJECT_CLASS(ulp_case_page_parent_class)->finalize(object);
}

static void ulp_case_page_class_init(UlpCasePageClass *class)
{
    GtkWidgetClass *widget_class = GTK_WIDGET_CLASS(class);
    UlpPageViewClass *page_class = ULP_PAGE_VIEW_CLASS(class);
    G_OBJECT_CLASS(class)->dispose = ulp_case_page_dispose;
    G_OBJECT_CLASS(class)->finalize = ulp_case_page_finalize;
    page_class->start = start;
    page_class->refresh = refresh;
    page_class->run = run;
    page_class->open = open_request;
    page_class->show_saved = show_saved;
    page_class->draft = draft;
    page_class->has_unsaved_work = has_unsaved_work;
    gtk_widget_class_install_action(widget_class, "case.example", "s", on_example);
    gtk_widget_class_install_action(widget_class, "case.restore", NULL, on_restore);
    gtk_widget_class_set_template_from_resource(widget_class, ULP_UI("ui/case/page.ui"));
    gtk_widget_class_bind_template_child(widget_class, UlpCasePage, scroller);
    gtk_widget_class_bind_template_child(widget_class, UlpCasePage, forms);
    gtk_widget_class_bind_template_child(widget_class, UlpCasePage, views);
    gtk_widget_class_bind_template_child(widget_class, UlpCasePage, help);
    gtk_widget_class_bind_template_child(widget_class, UlpCasePage, examples);
    gtk_widget_class_bind_template_child(widget_class, UlpCasePage, runner);
    gtk_widget_class_bind_template_callback(widget_class, on_tool_chosen);
    gtk_widget_class_bind_template_callback(widget_class, on_report);
    gtk_widget_class_bind_template_callback(widget_class, on_stopped);
}

static void ulp_case_page_init(UlpCasePage *self)
{
    self->tools = g_array_new(FALSE, FALSE, sizeof(Tool));
    g_array_set_clear_func(self->tools, (GDestroyNotify)tool_clear);
    gtk_widget_init_template(GTK_WIDGET(self));
    for (const char *const *name = ulp_case_tools; *name != NULL; name++) {
        const UlpProbe *probe = ulp_probe_find(*name);

        const Tool tool = {.probe = probe,
                           .form = ulp_case_form_new(probe),
                           .view = ULP_REPORT_VIEW(ulp_report_view_new())};
        g_signal_connect_swapped(tool.form, "run", G_CALLBACK(run), self);
        gtk_stack_add_child(self->views, GTK_WIDGET(tool.view));
        gtk_stack_add_titled(self->forms, GTK_WIDGET(tool.form), *name, _(probe->title));
        g_array_append_val(self->tools, tool);
    }
    ulp_runner_fade(self->runner, GTK_WIDGET(self->views));
}

const UlpPageInfo ulp_page_case = {
    .name = "case",
    .title = N_("My Case"),
    .icon = "ulp-case-symbolic",
    .position = ULP_PAGE_CASE,
    .uses_flags = true,
    .get_type = ulp_case_page_get_type,
};
