/* Sampled sweeps, on every back end that is present. */
#include "report/json/json.h"
#include "support/command.h"
#include "support/expected.h"
#include "sweeps.h"

#include <math.h>

static const char *const image_formulas[] = {"erf",  "gelu",        "exp",        "log-curve",
                                             "tanh", "gamma-curve", "root-curve", "falloff"};

enum {
    DEFAULT_SAMPLES = 200000,
};

static double scaled_error_of(UlpDevice *device, const char *flags, const char *name)
{
    g_autoptr(UlpSweep) sweep =
        test_measure(device, test_request("sweep", device, flags, "formula", name, NULL));
    const double measured = sweep->total.worst[ULP_METRIC_SCALED].size;
    g_test_message("%s '%s': %.9g", name, flags, measured);
    return measured;
}

static void test_scaled_errors(UlpDevice *device, TestBackEnd back_end)
{
    static const char *const flags[] = {"", "-cl-unsafe-math-optimizations",
                                        "-cl-fast-relaxed-math"};
    for (size_t i = 0; i < (back_end == TEST_CPU ? 1 : G_N_ELEMENTS(flags)); i++) {
        for (size_t k = 0; k < G_N_ELEMENTS(image_formulas); k++) {
            const double measured = scaled_error_of(device, flags[i], image_formulas[k]);
            const double expected =
                test_expected_errors(device, flags[i], image_formulas[k], DEFAULT_SAMPLES).scaled;
            g_assert_cmpfloat_with_epsilon(measured, expected, 1e-6 * expected);
        }
    }
}

static void test_recorded_scaled_errors(UlpDevice *device, TestBackEnd back_end)
{
    g_autoptr(GPtrArray) rows = test_rows_for("scaled-error.tsv", back_end);
    for (guint i = 0; i < rows->len; i++) {
        char **row = rows->pdata[i];
        for (size_t k = 0; k < G_N_ELEMENTS(image_formulas); k++) {
            const double measured = scaled_error_of(device, row[1], image_formulas[k]);
            const double expected = g_ascii_strtod(row[2 + k], NULL);
            g_assert_cmpfloat_with_epsilon(measured, expected, 0.03 * expected);
        }
    }
}

static void test_no_false_alarm(UlpDevice *device, TestBackEnd back_end)
{
    const bool documented = (back_end & (TEST_OPENCL | TEST_CUDA)) != 0;
    for (UlpType type = ULP_F32; type <= ULP_F64; type++) {
        UlpRequest *request = test_request("sweep", device, NULL, "formula", "exp(x)", "range",
                                           "all", "samples", "20000", NULL);
        request->type = type;
        g_autoptr(UlpSweep) sweep = test_measure(device, request);
        g_assert_cmpint(sweep->grade, ==, ULP_ACCURATE);
        g_assert_cmpint(sweep->verdict, ==, documented ? ULP_LIMIT_WITHIN : ULP_LIMIT_NONE);
        g_assert_cmpuint(sweep->total.counts[ULP_MISMATCH_SPECIAL] +
                             sweep->total.counts[ULP_MISMATCH_FLUSHED],
                         ==, 0);
        g_assert_cmpfloat(sweep->total.worst[ULP_METRIC_ULP].size, >, 0.45);
        g_assert_cmpfloat(sweep->total.worst[ULP_METRIC_ULP].size, <, 3);
    }
}

static void test_flush_is_counted_apart(UlpDevice *device, TestBackEnd back_end)
{
    const char *flag = back_end == TEST_CUDA ? "--ftz=true" : "-cl-denorms-are-zero";
    g_autoptr(UlpSweep) sweep = test_measure(
        device, test_request("sweep", device, flag, "formula", "x*y", "set", "y=0.5", "range",
                             "2^-126:0x1.000ffep-126", "exhaustive", "true", NULL));
    g_assert_cmpuint(sweep->inputs, ==, 2048);
    g_assert_cmpuint(sweep->total.counts[ULP_MISMATCH_FLUSHED], ==, 2048);
    g_assert_cmpfloat(sweep->total.first[ULP_MISMATCH_FLUSHED].input, ==, 0x1p-126);
    g_assert_false(sweep->total.worst[ULP_METRIC_ULP].found);
    g_assert_cmpint(sweep->grade, ==, ULP_ACCURATE);

    g_autoptr(UlpReport) report = test_run(sweep->request, NULL);
    const UlpFinding *finding = report->findings->pdata[0];
    test_assert_contains(finding->summary, "loses 2048 of its 2048 results");
    g_assert_cmpstrv(finding->guilty_flags, ((const char *[]){flag, NULL}));
    g_assert_cmpstr(finding->fix->flags, ==, "");
}

static void assert_formula_at_fault(UlpDevice *device, const char *formula, const char *range)
{
    g_autoptr(UlpRequest) request =
        test_request("sweep", device, NULL, "formula", formula, "range", range, "spacing", "bits",
                     "samples", "20000", NULL);
    g_autoptr(UlpReport) report = test_run(request, NULL);
    const UlpFinding *finding = report->findings->pdata[0];
    g_assert_cmpint(finding->cause, ==, ULP_CAUSE_ILL_CONDITIONED);
    g_assert_cmpint(finding->grade, ==, ULP_ACCURATE);
    g_assert_null(finding->fix);
    g_assert_cmpfloat(ulp_result_number(report->results->pdata[0], "max_scaled_error"), >, 0.9);
}

static void test_formula_at_fault(UlpDevice *device, TestBackEnd back_end)
{
    if ((back_end & TEST_VULKAN) != 0)
        assert_formula_at_fault(device, "((x + 1)*(x + 1) - 1)/x", "1e-9:1");
    /* That cosine is rough, and so takes a share of the blame. */
    if (back_end != TEST_NVIDIA_VULKAN)
        assert_formula_at_fault(device, "(1 - cos(x))/(x*x)", "1e-6:1");
}

static void test_overflow_on_the_way(UlpDevice *device, TestBackEnd back_end G_GNUC_UNUSED)
{
    g_autoptr(UlpSweep) sweep =
        test_measure(device, test_request("sweep", device, NULL, "formula", "x*x/x", "range",
                                          "1:1e30", "spacing", "bits", "samples", "2000", NULL));
    g_assert_true(sweep->ill_conditioned);
    g_assert_cmpfloat(ulp_sweep_witness(sweep, true)->got, ==, INFINITY);
}

static const UlpFinding *first_finding(const UlpReport *report)
{
    return report->findings->pdata[0];
}

/* NVIDIA's exp in f16 keeps subnormal results, but rounds the least of them down. */
static void test_zero_may_be_rounding(UlpDevice *device, TestBackEnd back_end G_GNUC_UNUSED)
{
    static const char *const planted[] = {"-DOUTPUT=(BITS_OF_FLOAT(in0)==1U?0.0f:in0)",
                                          "-DOUTPUT=(BITS_OF_FLOAT(in0)<0x800000U?0.0f:in0)"};
    for (size_t i = 0; i < G_N_ELEMENTS(planted); i++) {
        g_autoptr(UlpRequest) request =
            test_request("sweep", device, planted[i], "formula", "atan(x)", "range", "0:1e-42",
                         "exhaustive", "true", NULL);
        g_autoptr(UlpReport) report = test_run(request, NULL);
        g_assert_cmpint(first_finding(report)->cause, ==, ULP_CAUSE_FLUSH_TO_ZERO);
        g_assert_cmpint(first_finding(report)->evidence, ==,
                        i == 0 ? ULP_EVIDENCE_POSSIBLE : ULP_EVIDENCE_PROVED);
    }
}

/* The CPU gives these zeros too, whether or not the device may flush. */
static void test_rounded_zero_is_no_flush(UlpDevice *device, TestBackEnd back_end)
{
    const char *flags = back_end == TEST_CUDA           ? "--ftz=true"
                        : (back_end & TEST_OPENCL) != 0 ? "-cl-denorms-are-zero"
                                                        : "";
    g_autoptr(UlpSweep) sweep =
        test_measure(device, test_request("sweep", device, flags, "formula", "log(1 + x)", "range",
                                          "1e-44:1e-39", "samples", "1000", NULL));
    g_assert_cmpuint(sweep->total.counts[ULP_MISMATCH_FLUSHED], ==, 0);
}

/* The planted zero is what a cosine that is one step above the CPU's gives. */
static void test_other_cosine_is_no_flush(UlpDevice *device, TestBackEnd back_end G_GNUC_UNUSED)
{
    static const struct {
        const char *range;
        uint64_t flushed;
    } cases[] = {{"2.5e-4:2.6e-4", 0}, {"1.3e-3:1.4e-3", 1000}};
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(UlpSweep) sweep = test_measure(
            device, test_request("sweep", device, "-DOUTPUT=0.0f", "formula", "(1 - cos(x))*1e-32",
                                 "range", cases[i].range, "samples", "1000", NULL));
        g_assert_cmpuint(sweep->total.counts[ULP_MISMATCH_FLUSHED], ==, cases[i].flushed);
    }
}

/* Unfused, this is inf - inf; the planted value is what fusing makes of it. */
static void test_other_wrong_special(UlpDevice *device, TestBackEnd back_end G_GNUC_UNUSED)
{
    static const struct {
        const char *range;
        UlpGrade grade;
    } cases[] = {{"2e38:3e38", ULP_ACCURATE}, {"1e30:2e30", ULP_BROKEN}};
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(UlpSweep) sweep =
            test_measure(device, test_request("sweep", device, "-DOUTPUT=INFINITY", "formula",
                                              "(x + x) - x*x", "range", cases[i].range, "spacing",
                                              "bits", "samples", "1000", NULL));
        g_assert_cmpint(sweep->grade, ==, cases[i].grade);
    }
}

static void test_dropped_store(UlpDevice *device, TestBackEnd back_end G_GNUC_UNUSED)
{
    g_autoptr(UlpRequest) request =
        test_request("sweep", device, "-cl-fast-relaxed-math", "formula", "x/(x - x)", "range",
                     "0:1", "samples", "1000", NULL);
    g_autoptr(UlpReport) report = test_run(request, NULL);
    test_assert_contains(first_finding(report)->summary, "leaves some results unwritten");
    g_assert_cmpint(first_finding(report)->cause, ==, ULP_CAUSE_NAN_HANDLING);
    g_assert_nonnull(first_finding(report)->fix);
}

static void test_causes(UlpDevice *device, TestBackEnd back_end G_GNUC_UNUSED)
{
    static const struct {
        const char *formula;
        const char *flags;
        UlpCause cause;
    } cases[] = {
        {"(unsigned)x", "", ULP_CAUSE_INVALID_CONVERSION},
        {"r = sqrt(x); r != r ? 0 : r", "-cl-fast-relaxed-math", ULP_CAUSE_NAN_HANDLING},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(UlpRequest) request = test_request("sweep", device, cases[i].flags, "formula",
                                                     cases[i].formula, "samples", "1000", NULL);
        g_autoptr(UlpReport) report = test_run(request, NULL);
        g_assert_cmpint(((const UlpFinding *)report->findings->pdata[0])->cause, ==,
                        cases[i].cause);
    }
}

static void test_half_function(UlpDevice *device, TestBackEnd back_end G_GNUC_UNUSED)
{
    g_autoptr(UlpRequest) request =
        test_request("sweep", device, NULL, "formula", "half_exp(x)", "samples", "500", NULL);
    g_autoptr(UlpReport) report = test_run(request, NULL);
    g_assert_cmpstr(ulp_result_text(report->results->pdata[0], "limit"), ==, "within");
    /* Up to 4 ULP, a function with no tighter limit counts as only rounding. */
    const bool approximate = test_expected_errors(device, NULL, "half_exp", 500).ulps > 4;
    const UlpFinding *finding = report->findings->pdata[0];
    g_assert_cmpint(finding->cause == ULP_CAUSE_RELAXED_FUNCTION, ==, approximate);
}

static void test_relaxed_gelu(UlpDevice *device, TestBackEnd back_end G_GNUC_UNUSED)
{
    const UlpGrade grade = test_relaxed_grade_or_skip(device, "gelu", DEFAULT_SAMPLES);
    if (grade == ULP_ACCURATE)
        return;
    g_autoptr(UlpRequest) request = test_request(
        "sweep", device, "-cl-mad-enable -cl-fast-relaxed-math", "formula", "gelu", NULL);
    g_autoptr(UlpReport) report = test_run(request, NULL);
    const UlpFinding *finding = report->findings->pdata[0];
    g_assert_cmpint(finding->grade, ==, grade);
    g_assert_cmpint(finding->cause, ==, ULP_CAUSE_RELAXED_FUNCTION);
    g_assert_cmpstrv(finding->guilty_flags, ((const char *[]){"-cl-fast-relaxed-math", NULL}));
    g_assert_true(finding->fix->verified);

    ulp_request_set_flags(request, finding->fix->flags);
    g_autoptr(UlpReport) fixed = test_run(request, NULL);
    g_assert_cmpint(ulp_report_grade(fixed), ==, ULP_ACCURATE);

    g_autofree char *saved = ulp_report_to_json(report);
    g_autoptr(UlpReport) opened = ulp_report_from_json(saved, strlen(saved), NULL);
    g_autofree char *again = ulp_report_to_json(opened);
    g_assert_cmpstr(again, ==, saved);
}

static void test_relaxed_domain(UlpDevice *device, TestBackEnd back_end)
{
    const char *flag = back_end == TEST_CUDA ? "--use_fast_math" : "-cl-unsafe-math-optimizations";
    g_autoptr(UlpSweep) sweep =
        test_measure(device, test_request("sweep", device, flag, "formula", "sin(x)", "range",
                                          "-1e7:1e7", "spacing", "bits", NULL));
    g_assert_cmpint(sweep->grade, ==, ULP_BROKEN);
    /* From -pi to pi the error is near 2^-21, which is 4e-4 of the floor of 1e-3. */
    g_assert_cmpint(sweep->promised_grade, ==, ULP_DEGRADED);
    g_assert_cmpfloat(fabs(ulp_sweep_witness(sweep, false)->input), <=, M_PI);
    g_assert_cmpint(sweep->verdict, ==, ULP_LIMIT_WITHIN);
}

static void test_every_half(UlpDevice *device, TestBackEnd back_end G_GNUC_UNUSED)
{
    UlpRequest *request =
        test_request("sweep", device, NULL, "formula", "x*y", "set", "y=0.3", "range", "all", NULL);
    request->type = ULP_F16;
    g_autoptr(UlpSweep) sweep = test_measure(device, request);
    g_assert_true(sweep->exhaustive);
    g_assert_cmpuint(sweep->inputs, ==, 65536);
    g_assert_cmpuint(sweep->different_from_cpu, ==, 0);
    g_assert_cmpfloat(sweep->total.worst[ULP_METRIC_ULP].size, ==, 0.5);
}

/* Both are just under 1/6 near 0, where a reference that settles the error is off by far more. */
static void test_peak_where_it_cancels(UlpDevice *device, TestBackEnd back_end G_GNUC_UNUSED)
{
    UlpRequest *request = test_request("sweep", device, "", "formula", "(x-sin(x))/(x*x*x)",
                                       "range", "1e-12:1e-7", "samples", "600", NULL);
    request->type = ULP_F64;
    g_autoptr(UlpSweep) sampled = test_measure(device, request);
    g_assert_cmpfloat_with_epsilon(sampled->peak, 1.0 / 6, 1e-14);
    g_autoptr(UlpSweep) every =
        test_every_input(device, "", "fabs(x-sin(x))/(x*x*x)", "0x1p-18:0x1.22p-18", "host");
    g_assert_cmpfloat_with_epsilon(every->peak, 1.0 / 6, 1e-12);
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    test_add_on_devices("/sweep/scaled-errors", TEST_CPU | TEST_POCL | TEST_INTEL,
                        test_scaled_errors);
    test_add_on_devices("/sweep/scaled-errors", TEST_NVIDIA_OPENCL | TEST_CUDA,
                        test_recorded_scaled_errors);
    test_add_on_devices("/sweep/no-false-alarm", TEST_EVERY_BACK_END, test_no_false_alarm);
    test_add_on_devices("/sweep/flush-is-counted-apart", TEST_OPENCL | TEST_CUDA,
                        test_flush_is_counted_apart);
    test_add_on_devices("/sweep/rounded-zero-is-no-flush", TEST_OPENCL | TEST_CUDA | TEST_VULKAN,
                        test_rounded_zero_is_no_flush);
    test_add_on_devices("/sweep/other-cosine-is-no-flush", TEST_POCL,
                        test_other_cosine_is_no_flush);
    test_add_on_devices("/sweep/other-wrong-special", TEST_POCL, test_other_wrong_special);
    test_add_on_devices("/sweep/dropped-store", TEST_POCL, test_dropped_store);
    test_add_on_devices("/sweep/formula-at-fault", TEST_EVERY_BACK_END | TEST_VULKAN,
                        test_formula_at_fault);
    test_add_on_devices("/sweep/overflow-on-the-way", TEST_CPU | TEST_POCL | TEST_CUDA,
                        test_overflow_on_the_way);
    test_add_on_devices("/sweep/peak-where-it-cancels", TEST_CPU, test_peak_where_it_cancels);
    test_add_on_devices("/sweep/causes", TEST_POCL, test_causes);
    test_add_on_devices("/sweep/half-function", TEST_INTEL, test_half_function);
    test_add_on_devices("/sweep/relaxed-gelu", TEST_INTEL, test_relaxed_gelu);
    test_add_on_devices("/sweep/relaxed-domain", TEST_NVIDIA_OPENCL | TEST_CUDA,
                        test_relaxed_domain);
    test_add_on_devices("/sweep/every-half", TEST_CPU | TEST_INTEL | TEST_CUDA | TEST_LAVAPIPE,
                        test_every_half);
    test_add_on_devices("/sweep/zero-may-be-rounding", TEST_LAVAPIPE, test_zero_may_be_rounding);
    return g_test_run();
}
