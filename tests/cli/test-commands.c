/* What scripts rely on: options, exit statuses and report keys. */
#include "run/registry.h"
#include "support/command.h"
#include "support/devices.h"

#include <math.h>

static void assert_keys(const TestCommand *command, const char *prefix, const char *keys)
{
    g_auto(GStrv) names = g_strsplit(keys, " ", -1);
    for (char **name = names; *name != NULL; name++) {
        g_autofree char *path = g_strconcat(prefix, *name, NULL);
        if (test_json(command, path) == NULL)
            g_error("the report has no %s", path);
    }
}

static void test_eval(void)
{
    g_autoptr(TestCommand) command = test_cli("eval -x*x --set=x=-0.1 --device=cpu --json");
    g_assert_cmpint(command->status, ==, 0);
    g_assert_cmpstr(test_json_text(command, "format"), ==, "ulpscope-report");
    g_assert_cmpfloat(test_json_number(command, "version"), ==, 1);
    assert_keys(command, "", "devices.0.id devices.0.api devices.0.name devices.0.driver problems");
    assert_keys(command, "results.0.", "probe device flags fma type cpu_value ulp");
    assert_keys(command, "findings.0.", "cause grade in_force summary results.0 guilty_flags fix");
    g_assert_cmpstr(test_json_text(command, "results.0.value"), ==, "-0x1.47ae16p-7");
    test_assert_contains(test_json_text(command, "results.0.exact"), "-0.0100000002980232");
}

static void test_sweep(void)
{
    g_autoptr(TestCommand) command = test_cli("sweep 'x*3' pow --range 1:2 --samples 1000 --device "
                                              "cc:gcc --flags '' --flags ' -O2' --json");
    g_assert_cmpint(command->status, ==, 0);
    assert_keys(
        command, "results.0.",
        "exhaustive max_ulp worst_input max_scaled_error special_mismatches flushed grade limit");
    g_assert_cmpfloat(test_json_number(command, "results.0.inputs"), ==, 1000);
    g_assert_cmpstr(test_json_text(command, "results.1.formula"), ==, "x*3");
    g_assert_cmpstr(test_json_text(command, "results.1.flags"), ==, " -O2");
    g_assert_cmpstr(test_json_text(command, "results.2.formula"), ==, "pow(x, y)");
    g_assert_null(test_json(command, "results.4"));
}

static void test_tie(void)
{
    g_autoptr(TestCommand) command =
        test_cli("sweep 'x*x' --range -3:3 --samples 2 --device cpu --json");
    g_assert_cmpstr(test_json_text(command, "results.0.worst_input"), ==, "0x1.8p+1");
}

static void test_underflow_is_no_fault(void)
{
    g_autoptr(TestCommand) command = test_cli("sweep exp --range=-200:-150 --device cpu --json");
    g_assert_cmpint(command->status, ==, 0);
    g_assert_cmpstr(test_json_text(command, "results.0.grade"), ==, "accurate");
}

static void test_gap(void)
{
    g_autoptr(UlpRequest) request =
        test_request("sweep", NULL, NULL, "formula", "sqrt(x*x - 1)", "samples", "2000", NULL);
    ulp_request_set_device(request, "cpu");
    g_autoptr(UlpReport) report = test_run(request, NULL);
    const UlpColumn *inputs = ulp_result_column(report->results->pdata[0], "curve", "input");
    size_t row = 0;
    while (ulp_column_number(inputs, row) <= -1)
        row++;
    g_assert_true(isnan(ulp_column_number(inputs, row)));
    g_assert_cmpfloat(ulp_column_number(inputs, row + 1), >=, 1);
}

static void test_fault_status(void)
{
    g_autoptr(TestCommand) command = test_cli("eval 'a*b - c' --set a=1.0001 --set b=1.0001 --set "
                                              "c=1.0002 --device cc:gcc --flags -DOUTPUT=7");
    g_assert_cmpint(command->status, ==, 1);
    test_assert_contains(command->out, "-DOUTPUT=7");
}

static void test_bad_input(void)
{
    static const char *const cases[][2] = {
        {"sweep 'exp(x'", "column"},
        {"sweep 'expp(x)'", "expp"},
        {"sweep 'x + y'", "x, y"},
        {"sweep x --range 2:1", "empty"},
        {"sweep x --range 1", "-8:8"},
        {"sweep x --range -3e38:3e38", "--spacing bits"},
        {"sweep x --samples 1.5", "whole number"},
        {"sweep x --exhaustive --type f64", "f64"},
        {"sweep x --type f128", "f128"},
        {"sweep x --fma on", "--fma"},
        {"sweep x --spacing log", "linear, bits"},
        {"sweep x --frobnicate", "--frobnicate"},
        {"sweep x --timeout 0", "--timeout"},
        {"sweep", "formula"},
        {"eval x", "NAME=VALUE"},
        {"eval x --set x=one", "one"},
        {"eval x --set x=1 --set y=1", "no input"},
        {"eval x y --set x=1", "“y”"},
        {"eval x --set x=1 --device cuda:99", "cuda:99"},
        {"frobnicate", "frobnicate"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(TestCommand) command = test_cli(
            "%s%s", cases[i][0], strstr(cases[i][0], "--device") != NULL ? "" : " --device cpu");
        g_assert_cmpint(command->status, ==, 2);
        test_assert_contains(command->err, cases[i][1]);
        g_assert_cmpstr(command->out, ==, "");
    }
}

static void test_help(void)
{
    g_autoptr(TestCommand) overview = test_cli("--help");
    g_assert_cmpint(overview->status, ==, 0);
    for (const UlpProbe *const *probe = ulp_probes(); *probe != NULL; probe++) {
        test_assert_contains(overview->out, (*probe)->help);
        g_autoptr(TestCommand) help = test_cli("%s --help", (*probe)->name);
        g_assert_cmpint(help->status, ==, 0);
        g_autoptr(TestCommand) topic = test_cli("help %s", (*probe)->name);
        g_assert_cmpstr(topic->out, ==, help->out);
        g_assert_cmpint(strstr(help->out, "--fma") == NULL, ==,
                        (*probe)->device_use == ULP_DEVICE_UNUSED);
        for (const UlpParameter *each = (*probe)->parameters; each != NULL && each->name != NULL;
             each++)
            test_assert_contains(help->out, each->help);
    }
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/commands/eval", test_eval);
    g_test_add_func("/commands/sweep", test_sweep);
    g_test_add_func("/commands/tie", test_tie);
    g_test_add_func("/commands/underflow-is-no-fault", test_underflow_is_no_fault);
    g_test_add_func("/commands/gap", test_gap);
    g_test_add_func("/commands/fault-status", test_fault_status);
    g_test_add_func("/commands/bad-input", test_bad_input);
    g_test_add_func("/commands/help", test_help);
    return g_test_run();
}
