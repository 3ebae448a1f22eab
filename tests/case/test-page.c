#include "app/case/editor.h"
#include "app/case/form.h"
#include "app/driver.h"
#include "app/navigation/page-stack.h"
#include "probe/kernel/source.h"
#include "run/registry.h"
#include "support/command.h"
#include "support/devices.h"
#include "support/scratch.h"

#include <glib/gstdio.h>

static GtkWindow *open_tool(const char *tool, const UlpDevice *device)
{
    return test_window_open("--page case --probe %s --device %s", tool,
                            device != NULL ? ulp_device_info(device)->id : "cpu");
}

static GtkTextBuffer *buffer_of(GtkWindow *window, const char *name)
{
    GtkWidget *view = test_find(window, GTK_TYPE_TEXT_VIEW, name);
    g_assert_nonnull(view);
    return gtk_text_view_get_buffer(GTK_TEXT_VIEW(view));
}

static void fill(GtkWindow *window, const char *name, const char *text)
{
    gtk_text_buffer_set_text(buffer_of(window, name), text, -1);
}

static void assert_holds(GtkWindow *window, const char *name, const char *expected)
{
    g_autofree char *text = NULL;
    g_object_get(buffer_of(window, name), "text", &text, NULL);
    g_assert_cmpstr(text, ==, expected);
}

static void act(GtkWindow *window, const char *action, const char *name)
{
    g_assert_true(gtk_widget_activate_action(GTK_WIDGET(test_window_page(window)), action,
                                             name != NULL ? "s" : NULL, name));
    test_window_settle(window);
}

static void press_run(GtkWindow *window)
{
    test_press(window, "Run (Ctrl+Enter)");
    test_window_settle(window);
}

static UlpReport *report_of(GtkWindow *window)
{
    UlpReport *report = ulp_page_view_report(test_window_page(window));
    if (report == NULL)
        test_assert_shows(window, "a report");
    return report;
}

static void check_examples(const char *tool, const UlpDevice *device)
{
    static const char *const expected[][2] = {
        {"cancel", "fma-contraction"},
        {"floor", "approximate-divide"},
        {"power", "relaxed-function"},
        {"square", "reduced-precision"},
        {"drift", "unknown"},
        {"pictures", "reduced-precision"},
        {"zeros", "flush-to-zero"},
        {"columns", "library-rounding"},
        {"decay", "non-associative"},
        {"neuron", "non-associative"},
        {"sum", "operation-order"},
        {"fast-math", "none"},
        {"unwritten", "unwritten-output"},
        {"race", NULL},
    };
    GtkWindow *window = open_tool(tool, device);
    const UlpProbeExample *example = ulp_probe_find(tool)->examples;
    g_assert_nonnull(example->name);
    for (; example->name != NULL; example++) {
        size_t i = 0;
        while (i < G_N_ELEMENTS(expected) && !g_str_equal(expected[i][0], example->name))
            i++;
        g_assert_cmpuint(i, <, G_N_ELEMENTS(expected));
        act(window, "case.example", expected[i][0]);
        const UlpFinding *finding = report_of(window)->findings->pdata[0];
        test_assert_shows_finding(window, finding);
        /* Whether a CPU's threads collide is up to its scheduler. */
        if (expected[i][1] != NULL)
            g_assert_cmpstr(ulp_cause_name(finding->cause), ==, expected[i][1]);
        if (g_str_equal(expected[i][0], "drift"))
            test_assert_contains(finding->summary, "drift");
    }
    test_window_close(window);
}

static void test_examples(gconstpointer tool)
{
    check_examples(tool, NULL);
}

static void test_programs_wait(void)
{
    GtkWindow *window = open_tool("inspect", NULL);
    test_press(window, "A PyTorch script");
    test_window_settle(window);
    test_assert_shows(window, "your own files, then press Run");
    g_assert_null(ulp_page_view_report(test_window_page(window)));
    test_window_close(window);
}

static void test_kernel_examples(UlpDevice *device, G_GNUC_UNUSED TestBackEnd back_end)
{
    check_examples("kernel", device);
}

static void test_pasting(void)
{
    GtkWindow *window = open_tool("compare", NULL);
    press_run(window);
    test_assert_shows(window, "Fill in “First output”");
    fill(window, "file", "1,5\n2,25");
    TEST_WAIT_UNTIL(test_shows(window, "a comma may be the decimal mark"));
    fill(window, "file", "cpu;gpu\n1,5;1,5\n2,25;2,5");
    TEST_WAIT_UNTIL(test_shows(window, "4 values (table, 2 × 2): 1.5, 1.5, 2.25, 2.5"));
    press_run(window);
    g_assert_cmpfloat(ulp_result_number(report_of(window)->results->pdata[0], "different"), ==, 1);

    g_autoptr(GString) huge = g_string_new("cpu,gpu\n");
    for (int i = 0; i < 50000; i++)
        g_string_append(huge, "1.5,1.5\n");
    test_press(window, "Edit");
    fill(window, "file", huge->str);
    press_run(window);
    g_assert_cmpfloat(ulp_result_number(report_of(window)->results->pdata[0], "count"), ==, 50000);
    UlpPageView *page = test_window_page(window);
    g_assert_true(ULP_PAGE_VIEW_GET_CLASS(page)->has_unsaved_work(page));
    test_press(window, "Remove");
    g_assert_false(ULP_PAGE_VIEW_GET_CLASS(page)->has_unsaved_work(page));
    test_window_close(window);
}

static bool is_faded(GtkWindow *window)
{
    return gtk_widget_has_css_class(test_find(window, GTK_TYPE_STACK, "views"), "outdated");
}

static void assert_outdated(GtkWindow *window, bool expected)
{
    test_window_settle(window);
    g_assert_cmpint(is_faded(window), ==, expected);
    g_assert_cmpint(test_shows(window, "from an earlier run"), ==, expected);
    g_assert_true(!expected || test_control(window, "Run (Ctrl+Enter)") != NULL);
}

static void test_outdated_by_the_form(void)
{
    GtkWindow *window = open_tool("compare", NULL);
    fill(window, "file", "cpu,gpu\n1,1\n2,2");
    test_press(window, "Run (Ctrl+Enter)");
    fill(window, "file", "cpu,gpu\n1,1\n2,3");
    assert_outdated(window, true);
    fill(window, "file", "cpu,gpu\n1,1\n2,2");
    assert_outdated(window, false);

    test_press(window, "Run (Ctrl+Enter)");
    g_assert_true(ulp_page_stack_stop(ulp_page_stack_of(GTK_WIDGET(window))));
    test_press(window, "Inspect");
    test_press(window, "Compare");
    assert_outdated(window, true);
    press_run(window);
    assert_outdated(window, false);
    test_window_close(window);
}

static void test_outdated_by_the_sidebar(void)
{
    GtkWindow *window = open_tool("explain", NULL);
    act(window, "case.example", "cancel");
    assert_outdated(window, false);
    test_press(window, "Test an Operator");
    ulp_session_choose_flags(ulp_session_of(GTK_WIDGET(window)), "", ULP_FMA_FORCED);
    test_window_settle(window);
    test_press(window, "Explain a Number");
    assert_outdated(window, true);
    press_run(window);
    assert_outdated(window, false);
    test_window_close(window);
}

static void test_run_behind_another_tab(void)
{
    GtkWindow *window = open_tool("compare", NULL);
    fill(window, "file", "cpu,gpu\n1,1\n2,3");
    test_press(window, "Run (Ctrl+Enter)");
    test_press(window, "Explain a Number");
    test_window_settle(window);
    g_assert_null(ulp_page_view_report(test_window_page(window)));
    test_press(window, "Compare");
    assert_outdated(window, false);
    g_assert_cmpfloat(ulp_result_number(report_of(window)->results->pdata[0], "different"), ==, 1);
    test_window_close(window);
}

static void drop_on(GtkWidget *field, const char *first, const char *second)
{
    test_drop_files(field, (const char *[]){first, second, NULL});
}

static void drop_files(GtkWindow *window, const char *first, const char *second)
{
    drop_on(test_find(window, g_type_from_name("UlpDataField"), NULL), first, second);
}

static void test_drafts(void)
{
    g_autofree char *cpu = g_test_build_filename(G_TEST_DIST, "cases", "neuron-cpu.txt", NULL);
    g_autofree char *gpu = g_test_build_filename(G_TEST_DIST, "cases", "neuron-gpu.txt", NULL);
    GtkWindow *window = open_tool("compare", NULL);
    drop_files(window, cpu, gpu);
    test_press(window, "Kernel");
    fill(window, "source", "my own");
    fill(window, "arg", "in f32[] = data(1)");
    fill(window, "data", "[1, 2]");
    act(window, "case.example", "unwritten");
    act(window, "case.example", "race");
    act(window, "case.restore", NULL);
    assert_holds(window, "source", "my own");
    act(window, "case.example", "race");
    UlpPageView *page = test_window_page(window);
    g_autoptr(GVariant) draft = g_variant_ref_sink(ULP_PAGE_VIEW_GET_CLASS(page)->draft(page));
    test_window_close(window);

    window = open_tool("compare", NULL);
    page = test_window_page(window);
    ULP_PAGE_VIEW_GET_CLASS(page)->start(page, draft);
    test_window_settle(window);
    assert_holds(window, "source", "my own");
    assert_holds(window, "data", "[1, 2]");
    g_assert_null(ulp_page_view_report(page));
    test_press(window, "Compare");
    press_run(window);
    test_assert_shows(window, "neuron-gpu.txt");
    g_assert_cmpfloat(ulp_result_number(report_of(window)->results->pdata[0], "different"), ==, 49);
    test_window_close(window);
}

static GtkWindow *dialog_over(GtkWindow *window)
{
    GListModel *windows = gtk_window_get_toplevels();
    for (guint i = 0; i < g_list_model_get_n_items(windows); i++) {
        g_autoptr(GtkWindow) each = g_list_model_get_item(windows, i);
        if (gtk_window_get_transient_for(each) == window && gtk_widget_get_mapped(GTK_WIDGET(each)))
            return each;
    }
    return NULL;
}

static void test_kernel_rows(UlpDevice *device, G_GNUC_UNUSED TestBackEnd back_end)
{
    const char *path = test_scratch("two.cl");
    g_assert_true(g_file_set_contents(test_scratch("seven.h"), "#define SEVEN 7", -1, NULL));
    g_assert_true(g_file_set_contents(path,
                                      "#include \"seven.h\"\n"
                                      "kernel void first(global float *y, int n) { y[0] = n; }\n"
                                      "kernel void second(float a, global float *y) {\n"
                                      "    y[get_global_id(0)] = a * SEVEN; }",
                                      -1, NULL));
    GtkWindow *window = open_tool("kernel", device);
    drop_on(
        gtk_widget_get_ancestor(test_find(window, GTK_TYPE_TEXT_VIEW, "source"), ULP_TYPE_EDITOR),
        path, path);
    test_window_settle(window);
    test_type(window, "y", "out f32[2]");
    test_type(window, "n", "i32 = 1");
    gtk_drop_down_set_selected(GTK_DROP_DOWN(test_find(window, GTK_TYPE_DROP_DOWN, "kernels")), 1);
    test_window_settle(window);
    g_assert_null(test_find(window, GTK_TYPE_ENTRY, "n"));
    test_assert_shows(window, "float a");
    press_run(window);
    const UlpColumn *y =
        ulp_result_column(report_of(window)->results->pdata[0], "outputs", "argument_2");
    g_assert_cmpuint(ulp_column_length(y), ==, 2);
    g_assert_cmpfloat(ulp_column_number(y, 1), ==, 3.5);
    test_window_close(window);
}

static void test_log_and_warning(UlpDevice *device, G_GNUC_UNUSED TestBackEnd back_end)
{
    GtkWindow *window = open_tool("kernel", device);
    fill(window, "source", "kernel void k(global float *y)\n{\n    y[0] = misspelt;\n}");
    test_type(window, "y", "out f32[1]");
    press_run(window);
    test_assert_shows(window, "Line 3: use of undeclared identifier 'misspelt'");
    fill(window, "source", "kernel void k(global float *y) { y[0] = 1; }");
    g_assert_false(test_shows(window, "Line 3"));

    ulp_device_info(device)->drives_display = true;
    ulp_session_device(ulp_session_of(GTK_WIDGET(window)))->drives_display = true;
    for (int agree = 0; agree < 2; agree++) {
        press_run(window);
        TEST_WAIT_UNTIL(dialog_over(window) != NULL);
        test_assert_shows(dialog_over(window), "may draw your display");
        test_press(dialog_over(window), agree ? "Run Anyway" : "Cancel");
        TEST_WAIT_UNTIL(dialog_over(window) == NULL);
        test_window_settle(window);
        g_assert_cmpint(ulp_page_view_report(test_window_page(window)) != NULL, ==, agree);
    }
    ulp_device_info(device)->drives_display = false;
    test_window_close(window);
}

static void test_saved_report(void)
{
    g_autofree char *folder = g_test_build_filename(G_TEST_DIST, "cases", NULL);
    g_autofree char *path = g_build_filename(g_get_user_config_dir(), "saved.json", NULL);
    g_autoptr(TestCommand) command = test_cli(
        "compare '%s/neuron-cpu.txt' '%s/neuron-gpu.txt' --save '%s'", folder, folder, path);
    GtkWindow *window = test_window_open("--page case '%s'", path);
    test_assert_shows(window, "jump apart");
    test_press(window, "Show Inputs");
    g_assert_false(test_shows(window, "Run"));
    g_assert_false(
        gtk_text_view_get_editable(GTK_TEXT_VIEW(test_find(window, GTK_TYPE_TEXT_VIEW, "file"))));
    test_window_close(window);
    g_unlink(path);
}

/* A probe that the window has never heard of, and that says nothing about its layout. */
static void test_form_from_descriptor(void)
{
    static const UlpChoice frameworks[] = {{"torch", "PyTorch"}, {0}};
    static const UlpParameter parameters[] = {
        {"output", "Its output", "What it wrote", ULP_PARAMETER_DATA, .required = true},
        {"expected", "Expected value", "What the CPU gave", .kind = ULP_PARAMETER_TEXT},
        {"for", "Framework", "Whose rules", ULP_PARAMETER_CHOICE, .choices = frameworks},
        {0},
    };
    static const UlpProbe probe = {.name = "new", .page = ULP_PAGE_CASE, .parameters = parameters};
    GtkWindow *window = open_tool("compare", NULL);
    UlpCaseForm *form = ulp_case_form_new(&probe);
    GtkStack *forms = GTK_STACK(test_find(window, GTK_TYPE_STACK, "forms"));
    gtk_stack_add_named(forms, GTK_WIDGET(form), probe.name);
    gtk_stack_set_visible_child_name(forms, probe.name);
    test_window_settle(window);
    test_assert_shows(form, "What it wrote");
    g_autofree char *missing = ulp_case_form_missing(form);
    test_assert_contains(missing, "Its output");

    fill(window, "output", "[1, 2]");
    test_type(form, "expected", "0.5");
    gtk_drop_down_set_selected(GTK_DROP_DOWN(test_find(form, GTK_TYPE_DROP_DOWN, "for")), 1);
    g_assert_null(ulp_case_form_missing(form));
    g_autoptr(UlpRequest) request = ulp_request_new(probe.name);
    ulp_case_form_read(form, request);
    g_assert_cmpstr(ulp_request_get(request, "expected"), ==, "0.5");
    g_assert_cmpstr(ulp_request_get(request, "for"), ==, "torch");
    g_assert_cmpstr(ulp_request_data(request, "output", 0)->label, ==, "Its output");
    test_window_close(window);
}

/* A misspelt field would silently be left out, and a second example of one name never be loaded. */
static void test_descriptors(void)
{
    g_autoptr(GHashTable) names = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(GPtrArray) probes = ulp_page_probes(ULP_PAGE_CASE);
    g_assert_cmpstr(ulp_page_main_probe(ULP_PAGE_CASE)->name, ==, "explain");
    for (guint i = 0; i < probes->len; i++) {
        const UlpProbe *probe = probes->pdata[i];
        for (const UlpProbeField *each = probe->fields; each != NULL && each->parameter != NULL;
             each++) {
            g_assert_nonnull(ulp_probe_parameter(probe, each->parameter));
            g_assert_true(each->refers_to == NULL ||
                          ulp_probe_parameter(probe, each->refers_to) != NULL);
        }
        for (const UlpProbeExample *each = probe->examples; each != NULL && each->name != NULL;
             each++)
            g_assert_true(g_hash_table_add(names, (gpointer)each->name));
    }
}

static void test_example_in_cuda(void)
{
    const UlpProbe *probe = ulp_probe_find("kernel");
    for (const UlpProbeExample *each = probe->examples; each->name != NULL; each++) {
        g_autoptr(UlpRequest) request = ulp_probe_example_request(probe, each, ULP_DIALECT_CUDA);
        g_autofree char *source =
            ulp_kernel_source_read(ulp_request_data(request, "source", 0), NULL, NULL);
        g_assert_cmpint(ulp_kernel_source_api(source), ==, ULP_API_CUDA);
        g_assert_null(strstr(source, "get_global_id"));
    }
}

static void test_inspect(void)
{
    GtkWindow *window = open_tool("inspect", NULL);
    press_run(window);
    test_assert_shows(window, "Fill in “Program or photo”");
    fill(window, "command", "sh -c 'echo 1'");
    press_run(window);
    test_assert_shows(window, "nothing was tested");
    test_press(window, "Edit");
    g_assert_nonnull(test_control(window, "Choose a Program or Photo"));
    GtkWidget *view = test_find(window, GTK_TYPE_TEXT_VIEW, "command");
    drop_on(gtk_widget_get_ancestor(view, ULP_TYPE_EDITOR), "/my photo.cr2", "/other.cr2");
    assert_holds(window, "command", "'/my photo.cr2'");
    test_window_close(window);
}

int main(int argc, char **argv)
{
    test_app_init(&argc, &argv);
    g_test_add_func("/page/descriptors", test_descriptors);
    g_test_add_func("/page/form-from-descriptor", test_form_from_descriptor);
    g_test_add_func("/page/examples/cuda-source", test_example_in_cuda);
    g_test_add_func("/page/pasting", test_pasting);
    g_test_add_func("/page/outdated/form", test_outdated_by_the_form);
    g_test_add_func("/page/outdated/sidebar", test_outdated_by_the_sidebar);
    g_test_add_func("/page/run-behind-another-tab", test_run_behind_another_tab);
    g_test_add_func("/page/saved-report", test_saved_report);
    g_test_add_data_func("/page/examples/compare", "compare", test_examples);
    g_test_add_func("/page/inspect", test_inspect);
    g_test_add_func("/page/drafts", test_drafts);
    test_add_on_devices("/page/kernel-rows", TEST_INTEL, test_kernel_rows);
    test_add_on_devices("/page/examples/kernel", TEST_INTEL, test_kernel_examples);
    test_add_on_devices("/page/log-and-warning", TEST_POCL, test_log_and_warning);
    g_test_add_data_func("/page/examples/explain", "explain", test_examples);
    g_test_add_data_func("/page/examples/operator", "operator", test_examples);
    g_test_add_func("/page/programs-wait", test_programs_wait);
    return g_test_run();
}
