/* Exhaustive sweeps: known worst errors, and both fast judges against MPFR at every input. */
#include "base/parallel.h"
#include "probe/formula-kernel.h"
#include "probe/sweep/reference.h"
#include "probe/sweep/rules.h"
#include "sweeps.h"

enum {
    BLOCK = 1 << 16,
};

static UlpSweep *every_input(UlpDevice *device, const char *flags, const char *formula,
                             const char *range, const char *judge)
{
    return test_measure(device, test_request("sweep", device, flags, "formula", formula, "range",
                                             range, "exhaustive", "true", "judge", judge, NULL));
}

static void test_worst_errors(UlpDevice *device, TestBackEnd back_end)
{
    g_autoptr(GPtrArray) rows = test_rows_for("worst-ulp.tsv", back_end);
    for (guint i = 0; i < rows->len; i++) {
        char **row = rows->pdata[i];
        g_autoptr(UlpSweep) sweep = every_input(device, NULL, row[1], "all", "auto");
        const UlpWitness *worst = &sweep->total.worst[ULP_METRIC_ULP];
        g_test_message("%s: %.4f at %a", row[1], worst->size, worst->input);
        g_assert_cmpuint(sweep->inputs, ==, UINT64_C(1) << 32);
        g_assert_true(sweep->judged_on_device == ulp_device_info(device)->gpu);
        g_assert_cmpfloat_with_epsilon(worst->size, g_ascii_strtod(row[2], NULL), 0.0006);
        if (row[3] != NULL)
            g_assert_cmpfloat(worst->input, ==, g_ascii_strtod(row[3], NULL));
        g_assert_cmpint(sweep->verdict, ==, ULP_LIMIT_WITHIN);
        g_assert_cmpint(sweep->grade, ==, ULP_ACCURATE);
    }
}

/* The plain path: the device's result and MPFR's, input by input. */
typedef struct {
    UlpDevice *device;
    const UlpSweep *sweep;
    UlpRules rules;
    GMutex lock;
    UlpTally total;
} Plain;

static bool judge_plainly(size_t block, gpointer context, GError **error)
{
    Plain *plain = context;
    const UlpSweep *sweep = plain->sweep;
    const size_t count = MIN(sweep->inputs - block * BLOCK, BLOCK);
    g_autofree double *inputs = g_new(double, count);
    g_autofree double *outputs = g_new(double, count);
    for (size_t i = 0; i < count; i++)
        inputs[i] = ulp_from_ordinal(ULP_F32, ulp_to_ordinal(ULP_F32, sweep->low) +
                                                  (int64_t)(block * BLOCK + i));
    g_autofree double *rows = ulp_binding_rows(sweep->binding, inputs, count);
    if (!ulp_formula_run(plain->device, sweep->binding->formula, sweep->request, rows, count,
                         outputs, NULL, NULL, error))
        return false;
    UlpTally tally = {0};
    for (size_t i = 0; i < count; i++)
        ulp_rules_judge(&plain->rules, inputs[i], outputs[i],
                        ulp_binding_exact(sweep->binding, ULP_F32, inputs[i]), &tally);
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&plain->lock);
    ulp_tally_merge(&plain->total, &tally, ULP_F32);
    return true;
}

static void assert_same_tally(const UlpTally *fast, const UlpTally *plain)
{
    for (UlpOddity oddity = 0; oddity < ULP_ODDITY_COUNT; oddity++)
        g_assert_cmpuint(fast->counts[oddity], ==, plain->counts[oddity]);
    for (UlpMetric metric = 0; metric < ULP_METRIC_COUNT; metric++) {
        const double size = plain->worst[metric].size;
        /* The host's judge resolves 2^-16 ULP. */
        const double resolution =
            metric == ULP_METRIC_ULP || metric == ULP_METRIC_LIMIT ? 0x1p-15 : 0x1p-38;
        g_assert_true(fast->worst[metric].found == plain->worst[metric].found);
        g_assert_cmpfloat_with_epsilon(fast->worst[metric].size, size, resolution + 1e-6 * size);
    }
}

typedef struct {
    const char *name;
    const char *formula;
    const char *range;
    bool relaxed;
} Stretch;

static const Stretch stretches[] = {
    {"subnormal-inputs", "sqrt(x)", "-0x1p-140:0x1.fffffep-127", false},
    {"flushed-inputs", "sqrt(x)", "-0x1p-140:0x1p-128", true},
    {"subnormal-results", "exp(x)", "-104:-87", false},
    {"flushed-results", "exp(x)", "-95:-86", true},
    {"overflow", "exp(x)", "84:94", false},
    {"zero", "log(x)", "0.95:1.05", true},
    {"whole-binade", "1/x", "0x1p+127:inf", false},
    {"pole", "tan(x)", "1.5:1.65", false},
    {"huge-angle", "sin(x)", "1e10:1.12e10", false},
    {"edge-of-domain", "cos(x)", "3:3.3", true},
    {"cancellation", "(1 + x) - 1", "1e-20:1.1e-20", false},
};

static void check_stretch(UlpDevice *device, const Stretch *stretch)
{
    const UlpDeviceInfo *info = ulp_device_info(device);
    const char *flags = !stretch->relaxed           ? ""
                        : info->api == ULP_API_CUDA ? "--use_fast_math"
                                                    : "-cl-fast-relaxed-math -cl-denorms-are-zero";
    g_test_message("%s", stretch->name);
    g_autoptr(UlpSweep) on_host =
        every_input(device, flags, stretch->formula, stretch->range, "host");
    g_autoptr(UlpSweep) on_device =
        every_input(device, flags, stretch->formula, stretch->range, "device");
    g_assert_cmpuint(on_host->inputs, >, 1 << 20);
    g_assert_false(on_host->judged_on_device);
    g_assert_true(on_device->judged_on_device != g_str_equal(stretch->name, "cancellation"));

    Plain plain = {.device = device,
                   .sweep = on_host,
                   .rules = ulp_rules_new(info, on_host->request, on_host->binding)};
    ulp_rules_set_peak(&plain.rules, on_host->peak);
    g_mutex_init(&plain.lock);
    g_assert_true(ulp_parallel_for((on_host->inputs + BLOCK - 1) / BLOCK, 0, judge_plainly, &plain,
                                   NULL, NULL));
    g_mutex_clear(&plain.lock);
    assert_same_tally(&on_host->total, &plain.total);
    assert_same_tally(&on_device->total, &plain.total);
}

static void test_against_mpfr(UlpDevice *device, TestBackEnd back_end G_GNUC_UNUSED)
{
    for (size_t i = 0; i < G_N_ELEMENTS(stretches); i++)
        check_stretch(device, &stretches[i]);
}

typedef struct {
    double input;
    const char *change;
    const char *near; /* a range around it, for devices on which all inputs take long */
} Plant;

static const Plant plants[] = {
    {0x1.234566p+1, "out0*1.000002f", "2:4"},
    {-0x1.abcdeep-100, "out0*1.000002f", "-0x1p-99:-0x1p-100"},
    {-0x1.fffffep+127, "out0+1e-30f", "-inf:-1e38"},
    {0x1.5p+100, "1.0f", "1e30:2e30"},
};

static void test_planted_result(UlpDevice *device, TestBackEnd back_end G_GNUC_UNUSED)
{
    const bool gpu = ulp_device_info(device)->gpu;
    for (size_t i = 0; i < 2 * G_N_ELEMENTS(plants); i++) {
        const Plant *plant = &plants[i / 2];
        const bool on_device = i % 2 == 0;
        /* The flags reach the kernel under test, and not the reference. */
        g_autofree char *flags =
            g_strdup_printf("-DOUTPUT=(in0==%af?%s:out0)", plant->input, plant->change);
        g_autoptr(UlpSweep) sweep =
            every_input(device, flags, "exp(x)", gpu && on_device ? "all" : plant->near,
                        on_device ? "device" : "host");
        g_assert_cmpint(sweep->grade, >, ULP_ACCURATE);
        g_assert_cmpint(sweep->verdict, ==, ULP_LIMIT_EXCEEDED);
        g_assert_cmpfloat(ulp_sweep_witness(sweep, true)->input, ==, plant->input);
    }
}

static void cancel_on_progress(double fraction, gpointer cancellable)
{
    g_assert_cmpfloat(fraction, <, 0.5);
    g_cancellable_cancel(cancellable);
}

static void test_cancel(UlpDevice *device, TestBackEnd back_end G_GNUC_UNUSED)
{
    g_autoptr(GPtrArray) requests = ulp_request_array_new();
    g_ptr_array_add(requests, test_request("sweep", device, NULL, "formula", "tanh(x)",
                                           "exhaustive", "true", NULL));
    g_autoptr(GCancellable) cancellable = g_cancellable_new();
    g_autoptr(GError) error = NULL;
    g_assert_null(ulp_run(test_machine(), requests,
                          &(UlpObserver){cancel_on_progress, NULL, cancellable}, cancellable,
                          &error));
    g_assert_error(error, G_IO_ERROR, G_IO_ERROR_CANCELLED);

    g_autoptr(UlpSweep) next = test_measure(
        device, test_request("sweep", device, NULL, "formula", "tanh(x)", "samples", "1000", NULL));
    g_assert_cmpint(next->grade, ==, ULP_ACCURATE);
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    const TestBackEnd fast = TEST_INTEL | TEST_NVIDIA_OPENCL | TEST_CUDA;
    test_add_on_devices("/exhaustive/worst-errors", fast, test_worst_errors);
    test_add_on_devices("/exhaustive/against-mpfr", fast, test_against_mpfr);
    test_add_on_devices("/exhaustive/planted-result", fast, test_planted_result);
    test_add_on_devices("/exhaustive/cancel", TEST_CPU | TEST_OPENCL | TEST_CUDA, test_cancel);
    return g_test_run();
}
