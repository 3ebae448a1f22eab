/* Faults that the test driver plants must be found, named and fixed. It is deaf to the flags, so
 * that nothing else goes wrong, and so that PoCL can answer most builds from its cache. */
#include "checkup/checking.h"
#include "checkup/wrapped.h"
#include "diagnosis/checkup/grid-reading.h"

#define UNSAFE "-cl-unsafe-math-optimizations"
#define RELAXED "-cl-fast-relaxed-math"
#define PARTS_OF_UNSAFE "-cl-mad-enable -cl-no-signed-zeros -cl-denorms-are-zero"

/* NULL if the test is skipped. */
static UlpReport *check(const char *variables, int status, const char *arguments)
{
    g_autofree char *wrapped = test_wrapped();
    g_autofree char *all = g_strjoin(" ", wrapped, "TEST_DRIVER_POSE=deaf", variables, NULL);
    return wrapped != NULL ? test_check(all, status, "--device opencl:0 %s", arguments) : NULL;
}

static const UlpFinding *assert_fault(const UlpReport *report, UlpGrade grade, const char *function,
                                      const char *guilty)
{
    const UlpFinding *finding = test_finding(report, 0);
    g_assert_true(finding->in_force);
    g_assert_cmpint(finding->grade, ==, grade);
    test_assert_contains(finding->summary, function);
    test_assert_guilty(finding, guilty);
    return finding;
}

static double worst_input(const UlpFinding *finding)
{
    return ulp_result_number(finding->results->pdata[0], "worst_input");
}

static void erf_is_zero_for_tiny_inputs(void)
{
    test_write_home(".config/ansel/anselrc", "a=1\ncldevice_v4/3/fakegpu/building=" UNSAFE "\n");
    g_autoptr(UlpReport) report =
        check("TEST_DRIVER_POSE=deaf,gpu,name=Fake-GPU TEST_DRIVER_FAULTS=erf-tiny:unsafe", 1,
              "--for ansel --functions erf,sqrt --types f32");
    test_checkup_tidy();
    if (report == NULL)
        return;
    const UlpFinding *finding = assert_fault(report, ULP_BROKEN, "function erf", UNSAFE);
    g_assert_cmpint(finding->cause, ==, ULP_CAUSE_RELAXED_FUNCTION);
    test_assert_fix(finding, ANSEL_TODAY);
    g_assert_cmpstr(finding->fix->snippet, ==, "cldevice_v4/3/fakegpu/building=" ANSEL_TODAY);
    test_assert_contains(finding->fix->steps[1], "line 2");
    test_assert_contains(finding->detail, PARTS_OF_UNSAFE " keeps more");
    g_assert_cmpstr(test_cell_grade(test_grid(report), "sqrt", ULP_F32, UNSAFE), ==, "accurate");
    /* A replay must not depend on the settings file. */
    g_assert_cmpuint(report->requests->len, ==, 1);
    g_assert_cmpstr(((UlpRequest *)report->requests->pdata[0])->flags, ==, UNSAFE);
    g_assert_true(ulp_request_is(report->requests->pdata[0], "inputs", "sampled"));
}

static void more_flags_is_not_worse(void)
{
    const char *fault = "TEST_DRIVER_FAULTS=pow-wrong:unsafe:relaxed";
    g_autoptr(UlpReport) unsafe =
        check(fault, 1, "--functions pow --types f32 --in-force-only --flags=" UNSAFE);
    if (unsafe == NULL)
        return;
    test_assert_fix(assert_fault(unsafe, ULP_BROKEN, "pow is wrong by up to 41%", UNSAFE),
                    PARTS_OF_UNSAFE);

    g_autoptr(UlpReport) relaxed = check(fault, 0, "--functions pow --types f32 --flags=" RELAXED);
    const UlpFinding *other = test_finding(relaxed, relaxed->findings->len - 1);
    g_assert_false(other->in_force);
    test_assert_guilty(other, UNSAFE);
    g_assert_cmpstr(test_cell_grade(test_grid(relaxed), "pow", ULP_F32, RELAXED), ==, "accurate");
}

static void f64_sqrt_of_f32_quality(void)
{
    g_autoptr(UlpReport) report =
        check("TEST_DRIVER_FAULTS=sqrt-narrow:mad-enable", 1,
              "--functions sqrt --in-force-only --flags '" ANSEL_TODAY "'");
    if (report == NULL)
        return;
    const UlpFinding *finding = assert_fault(
        report, ULP_BROKEN, "sqrt in f64 keeps only about 7 of its 16 digits", "-cl-mad-enable");
    g_assert_cmpint(finding->cause, ==, ULP_CAUSE_REDUCED_PRECISION);
    test_assert_contains(finding->detail, "a fault to report");
    test_assert_fix(finding, "-cl-no-signed-zeros");
    g_assert_cmpstr(test_cell_grade(test_grid(report), "sqrt", ULP_F32, ANSEL_TODAY), ==,
                    "accurate");
}

static void exp_is_zero_in_a_band(void)
{
    g_autoptr(UlpReport) report =
        check("TEST_DRIVER_FAULTS=exp-band:relaxed", 1,
              "--functions exp --types f32 --in-force-only --flags=" RELAXED);
    if (report == NULL)
        return;
    const UlpFinding *finding = assert_fault(report, ULP_BROKEN, "function exp", RELAXED);
    g_assert_cmpfloat(worst_input(finding), >, 40);
    g_assert_cmpfloat(worst_input(finding), <, 70);
    test_assert_fix(finding, "-cl-finite-math-only " UNSAFE);
}

static void wrong_under_every_flag_set(void)
{
    g_autoptr(UlpReport) report =
        check("TEST_DRIVER_FAULTS=cos-wrong", 1, "--for ansel --functions cos --types f32");
    if (report == NULL)
        return;
    const UlpFinding *finding = assert_fault(report, ULP_DEGRADED, "function cos", "");
    g_assert_cmpint(finding->cause, ==, ULP_CAUSE_TOOLCHAIN);
    test_assert_contains(finding->summary, "No flag set fixes");
    test_assert_contains(finding->detail, "a fault to report");
    g_assert_null(finding->fix);
    g_assert_null(ulp_result_listing(test_grid(report), "setting"));
    for (guint i = 1; i < report->findings->len; i++)
        g_assert_cmpint(test_finding(report, i)->grade, ==, ULP_ACCURATE);
}

static void a_disabled_device_sets_no_verdict(void)
{
    const char *variables = "TEST_DRIVER_POSE=deaf,gpu,name=Fake-GPU TEST_DRIVER_FAULTS=cos-wrong";
    test_write_home(".config/ansel/anselrc", "cldevice_v4/0/fakegpu/disabled=1\n");
    g_autoptr(UlpReport) named = check(
        variables, 0, "--for ansel --functions cos --types f32 --in-force-only --inputs sampled");
    g_autofree char *wrapped = named != NULL ? test_wrapped() : NULL;
    if (named != NULL) {
        test_assert_contains(test_finding(named, 0)->summary, "Ansel does not use");
        g_assert_false(test_finding(named, 1)->in_force);
        g_assert_cmpint(test_finding(named, 1)->grade, ==, ULP_DEGRADED);

        g_autofree char *all = g_strjoin(" ", wrapped, variables, NULL);
        g_autoptr(UlpReport) chosen = test_check(all, 0, "--for ansel");
        test_assert_contains(test_finding(chosen, 0)->summary, "so it was not tested. Line 1");
        g_assert_cmpuint(chosen->findings->len, ==, 1);
    }
    test_checkup_tidy();
}

static void fix_must_not_spoil_another_function(void)
{
    g_autoptr(UlpReport) report =
        check("TEST_DRIVER_FAULTS=exp-band:relaxed,cos-wrong:mad-enable", 1,
              "--for ansel --functions exp,cos --types f32 --in-force-only");
    if (report != NULL)
        test_assert_fix(assert_fault(report, ULP_BROKEN, "function exp", RELAXED),
                        "-cl-no-signed-zeros -cl-finite-math-only " UNSAFE);
}

static void another_flag_may_fix(void)
{
    g_autoptr(UlpReport) report = check("TEST_DRIVER_FAULTS=cbrt-loose::opt-disable", 1,
                                        "--functions cbrt --types f32 --in-force-only");
    if (report != NULL)
        test_assert_fix(
            assert_fault(report, ULP_DEGRADED, "cbrt is less accurate than documented", ""),
            "-cl-opt-disable");
}

/* Minutes on a CPU driver, so it runs only with -m slow. */
static void one_wrong_input(void)
{
    if (!g_test_slow()) {
        g_test_skip("slow");
        return;
    }
    g_autoptr(UlpReport) report =
        check("TEST_DRIVER_FAULTS=sqrt-needle:mad-enable", 1,
              "--functions sqrt --types f32 --in-force-only --inputs every --flags=-cl-mad-enable");
    if (report == NULL)
        return;
    const UlpFinding *finding = assert_fault(report, ULP_BROKEN, "function sqrt", "-cl-mad-enable");
    g_assert_cmpuint(ulp_to_bits(ULP_F32, worst_input(finding)), ==, 0x4e6e6b29);
    test_assert_fix(finding, "");
}

static void without_f64(void)
{
    g_autoptr(UlpReport) report =
        check("TEST_DRIVER_POSE=deaf,no-f64", 0, "--functions gelu --in-force-only --match");
    if (report == NULL)
        return;
    const UlpResult *grid = test_grid(report);
    g_assert_cmpstr(test_cell_grade(grid, "gelu", ULP_F32, ""), ==, "accurate");
    g_assert_null(test_cell_grade(grid, "gelu", ULP_F64, ""));
    g_assert_cmpstr(ulp_column_text(ulp_result_column(grid, "summary", "f64"), 1), ==,
                    "not supported");
    test_assert_contains(test_finding(report, 0)->detail, "does not support f64");
}

static void a_crash_costs_only_its_cells(void)
{
    const char *crash = "TEST_DRIVER_CALLS=clBuildProgram:crash TEST_DRIVER_WHEN=cbrt(";
    g_autoptr(UlpReport) report =
        check(crash, 1, "--functions sqrt,cbrt --types f32 --in-force-only");
    if (report == NULL)
        return;
    g_assert_cmpint(assert_fault(report, ULP_BROKEN, "cbrt could not be tested", "")->cause, ==,
                    ULP_CAUSE_TOOLCHAIN);
    g_assert_cmpstr(test_cell_grade(test_grid(report), "sqrt", ULP_F32, ""), ==, "accurate");
    g_assert_cmpstr(test_cell_grade(test_grid(report), "cbrt", ULP_F32, ""), ==, ULP_GRID_FAILED);

    g_autoptr(UlpReport) elsewhere =
        check("TEST_DRIVER_CALLS=clBuildProgram:fail TEST_DRIVER_WHEN=-cl-opt-disable", 0,
              "--functions sqrt --types f32");
    const UlpFinding *last = test_finding(elsewhere, elsewhere->findings->len - 1);
    g_assert_false(last->in_force);
    test_assert_contains(last->summary, "-cl-opt-disable");
}

/* A GPU tries every input while the other rows are measured, here in the same worker. */
static void a_crash_spares_the_row_in_use(void)
{
    g_autoptr(UlpReport) report =
        check("TEST_DRIVER_POSE=gpu TEST_DRIVER_CALLS=clBuildProgram:crash "
              "TEST_DRIVER_WHEN=-cl-no-signed-zeros",
              0, "--functions sqrt --types f32");
    if (report == NULL)
        return;
    const UlpResult *grid = test_grid(report);
    g_assert_cmpstr(test_cell_grade(grid, "sqrt", ULP_F32, "-cl-no-signed-zeros"), ==, "failed");
    g_assert_cmpstr(test_cell_grade(grid, "sqrt", ULP_F32, "-cl-mad-enable"), ==, "accurate");
    g_assert_cmpstr(test_cell_grade(grid, "sqrt", ULP_F32, ""), ==, "accurate");
}

static void unwritten_output(void)
{
    g_autoptr(UlpReport) report =
        check("TEST_DRIVER_CALLS=clEnqueueNDRangeKernel:skip TEST_DRIVER_WHEN=-cl-mad-enable", 1,
              "--functions sqrt --types f32 --in-force-only --flags=-cl-mad-enable");
    if (report == NULL)
        return;
    const UlpFinding *finding = assert_fault(report, ULP_BROKEN, "unwritten", "-cl-mad-enable");
    g_assert_cmpint(finding->cause, ==, ULP_CAUSE_UNWRITTEN_OUTPUT);
    test_assert_fix(finding, "");
}

int main(int argc, char **argv)
{
    test_checkup_init(&argc, &argv);
    g_test_add_func("/planted/erf-is-zero-for-tiny-inputs", erf_is_zero_for_tiny_inputs);
    g_test_add_func("/planted/more-flags-is-not-worse", more_flags_is_not_worse);
    g_test_add_func("/planted/f64-sqrt-of-f32-quality", f64_sqrt_of_f32_quality);
    g_test_add_func("/planted/exp-is-zero-in-a-band", exp_is_zero_in_a_band);
    g_test_add_func("/planted/wrong-under-every-flag-set", wrong_under_every_flag_set);
    g_test_add_func("/planted/fix-must-not-spoil-another-function",
                    fix_must_not_spoil_another_function);
    g_test_add_func("/planted/a-disabled-device-sets-no-verdict",
                    a_disabled_device_sets_no_verdict);
    g_test_add_func("/planted/another-flag-may-fix", another_flag_may_fix);
    g_test_add_func("/planted/one-wrong-input", one_wrong_input);
    g_test_add_func("/planted/without-f64", without_f64);
    g_test_add_func("/planted/a-crash-costs-only-its-cells", a_crash_costs_only_its_cells);
    g_test_add_func("/planted/a-crash-spares-the-row-in-use", a_crash_spares_the_row_in_use);
    g_test_add_func("/planted/unwritten-output", unwritten_output);
    return g_test_run();
}
