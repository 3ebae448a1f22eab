/* Each fast checker against MPFR at every input of a range, and against the others at all 2^32. */
#include "base/parallel.h"
#include "probe/formula-kernel.h"
#include "probe/sweep/exhaustive/rounded.h"
#include "probe/sweep/exhaustive/underflow.h"
#include "probe/sweep/plan.h"
#include "probe/sweep/reference.h"
#include "probe/sweep/rules.h"
#include "sweeps.h"

#include <math.h>

/* The plain path: the device's result and MPFR's, input by input. */
typedef struct {
    UlpDevice *device;
    const UlpSweep *sweep;
    UlpPlan plan;
    UlpRules rules;
    UlpTally columns[ULP_SWEEP_COLUMNS];
} Plain;

static bool check_plainly(size_t column, gpointer context, GError **error)
{
    Plain *plain = context;
    const UlpSweep *sweep = plain->sweep;
    const UlpInputRange span = ulp_plan_span(&plain->plan, column);
    g_autofree double *inputs = g_new(double, span.count);
    g_autofree double *outputs = g_new(double, span.count);
    for (uint32_t i = 0; i < span.count; i++)
        inputs[i] = ulp_from_bits(ULP_F32, span.first_bits + i);
    g_autofree double *rows = ulp_binding_rows(sweep->binding, inputs, span.count);
    if (!ulp_formula_run(plain->device, sweep->binding->formula, sweep->request, rows, span.count,
                         outputs, NULL, NULL, error))
        return false;
    for (uint32_t i = 0; i < span.count; i++)
        ulp_rules_check(&plain->rules, inputs[i], outputs[i],
                        ulp_binding_exact(sweep->binding, ULP_F32, inputs[i]),
                        &plain->columns[column]);
    return true;
}

/* The checkers resolve 2^-16 ULP, on each side. */
static double resolution_of(const UlpSweep *sweep, UlpMetric metric, const UlpWitness *worst)
{
    if (metric == ULP_METRIC_ULP || metric == ULP_METRIC_LIMIT)
        return 0x1p-15;
    const double floor = metric == ULP_METRIC_SCALED ? ulp_scaled_floor(sweep->peak)
                                                     : ulp_graded_floor(ULP_F32, sweep->peak);
    return (double)(0x1p-15 * ulp_unit(ULP_F32, worst->exact) / fmaxl(fabsl(worst->exact), floor));
}

static void assert_same_tally(const UlpSweep *sweep, const UlpTally *fast, const UlpTally *plain)
{
    for (UlpMismatch mismatch = 0; mismatch < ULP_MISMATCH_COUNT; mismatch++) {
        g_assert_cmpuint(fast->counts[mismatch], ==, plain->counts[mismatch]);
        g_assert_true(ulp_same(fast->first[mismatch].input, plain->first[mismatch].input));
    }
    for (UlpMetric metric = 0; metric < ULP_METRIC_COUNT; metric++) {
        const UlpWitness *expected = &plain->worst[metric];
        const UlpWitness *found = &fast->worst[metric];
        const double resolution =
            resolution_of(sweep, metric, found->size > expected->size ? found : expected);
        g_assert_true(found->found == expected->found);
        if (expected->found &&
            !(fabs(found->size - expected->size) <= resolution + 1e-6 * expected->size))
            g_error("metric %d: %.9g at %a, and not %.9g at %a", metric, found->size, found->input,
                    expected->size, expected->input);
    }
}

static void assert_same_columns(const UlpSweep *sweep, const UlpTally *columns)
{
    UlpTally total = {0};
    for (size_t column = 0; column < ULP_SWEEP_COLUMNS; column++) {
        assert_same_tally(sweep, &sweep->columns[column], &columns[column]);
        ulp_tally_merge(&total, &columns[column], ULP_F32);
    }
    assert_same_tally(sweep, &sweep->total, &total);
}

static const char *relaxed_flags(const UlpDevice *device)
{
    return ulp_device_info(device)->api == ULP_API_CUDA
               ? "--use_fast_math"
               : "-cl-fast-relaxed-math -cl-denorms-are-zero";
}

typedef struct {
    const char *name;
    const char *formula;
    const char *range;
    const char *binades; /* the whole ones around it, for a host that has the cores */
    bool relaxed;
} TestRange;

static const TestRange examples[] = {
    {"subnormal-inputs", "sqrt(x)", "-0x1p-140:0x1.fffffep-127", NULL, false},
    {"flushed-inputs", "sqrt(x)", "-0x1p-140:0x1p-128", "-0x1p-126:0x1p-126", true},
    {"subnormal-results", "exp(x)", "-104:-87", "-128:-64", false},
    {"flushed-results", "exp(x)", "-95:-86", "-128:-64", true},
    {"least-flush", "x*y, y=0x1.8p-30", "0x1.4p-121:0x1.7p-121", "0x1p-121:0x1p-120", true},
    {"overflow", "exp(x)", "84:94", "64:128", false},
    {"zero", "log(x)", "0.95:1.05", "0.5:2", true},
    {"whole-binade", "1/x", "0x1p+127:inf", NULL, false},
    {"pole", "tan(x)", "1.5:1.65", "1:2", false},
    {"huge-angle", "sin(x)", "1e10:1.12e10", "0x1p+127:inf", false},
    {"edge-of-domain", "cos(x)", "3:3.3", "2:4", true},
    {"power-of-two", "sin(x)", "0x1.ep-13:0x1.1p-12", "0x1p-13:0x1p-11", false},
    {"poles", "tgamma(x)", "-5.25:-4.7", NULL, false},
    {"whole-numbers", "tgamma(x)", "-2.2e6:-1.98e6", NULL, false},
    {"cancellation", "(1 + x) - 1", "1e-20:1.1e-20", NULL, false},
};

static void check_range(UlpDevice *device, const TestRange *example, const char *flags)
{
    const bool has_cores = g_get_num_processors() >= 8 || g_test_thorough();
    const char *range = has_cores && example->binades != NULL ? example->binades : example->range;
    g_test_message("%s, %s", example->name, range);
    g_autoptr(UlpSweep) on_host = test_every_input(device, flags, example->formula, range, "host");
    g_autoptr(UlpSweep) in_f32 =
        test_every_input(device, flags, example->formula, range, "device-f32");
    g_autoptr(UlpSweep) in_f64 =
        test_every_input(device, flags, example->formula, range, "device-f64");
    const bool cancels = g_str_equal(example->name, "cancellation");
    /* The models are too coarse where all values are below the least subnormal. */
    const bool has_no_model =
        cancels || (on_host->peak < 0x1p-148 && on_host->total.worst[ULP_METRIC_ULP].found);
    g_assert_cmpuint(on_host->inputs, >, 1 << 20);
    g_assert_cmpuint(on_host->checked_on_host, ==, on_host->inputs);
    g_assert_true(has_no_model == (in_f32->checked_on_host > on_host->inputs / 4));
    g_assert_true(cancels == (in_f64->checked_on_host == on_host->inputs));

    /* MPFR's tgamma would take minutes. */
    if (!has_cores && g_str_has_prefix(example->formula, "tgamma")) {
        assert_same_columns(in_f32, in_f64->columns);
        assert_same_columns(on_host, in_f64->columns);
        return;
    }
    g_autofree Plain *plain = g_new0(Plain, 1);
    plain->device = device;
    plain->sweep = on_host;
    plain->rules = ulp_rules_new(on_host->device, on_host->request, on_host->binding);
    ulp_rules_set_peak(&plain->rules, on_host->peak);
    g_assert_true(ulp_plan_read(on_host->request, on_host->binding, &plain->plan, NULL));
    g_assert_true(ulp_parallel_for(ULP_SWEEP_COLUMNS, 0, check_plainly, plain, NULL, NULL));
    assert_same_columns(in_f32, plain->columns);
    assert_same_columns(in_f64, plain->columns);
    assert_same_columns(on_host, plain->columns);
}

static void test_against_mpfr(UlpDevice *device, TestBackEnd back_end G_GNUC_UNUSED)
{
    for (size_t i = 0; i < G_N_ELEMENTS(examples); i++)
        check_range(device, &examples[i], examples[i].relaxed ? relaxed_flags(device) : "");
}

/* Results become 0, infinity and NaN in turn, where special values are expected and where not. */
static void test_wrong_specials(UlpDevice *device, TestBackEnd back_end G_GNUC_UNUSED)
{
    static const TestRange planted[] = {
        {"finite", "1/x", "1:1.13", NULL, false},
        {"periodic", "cos(x)", "3:3.26", NULL, true},
        {"not-a-number", "sqrt(x)", "-1.13:-1", NULL, false},
        {"infinite", "exp(x)", "1024:1160", NULL, true},
        {"wide-bound", "exp(x)", "-1.12e30:-1e30", NULL, true},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(planted); i++) {
        g_autofree char *flags = g_strconcat(
            "-DOUTPUT=(BITS_OF_FLOAT(in0)%4==0?out0:FLOAT_FROM_BITS(BITS_OF_FLOAT(in0)%4==1?0:"
            "0x7f000000+BITS_OF_FLOAT(in0)%4*0x400000)) ",
            planted[i].relaxed ? relaxed_flags(device) : "", NULL);
        check_range(device, &planted[i], flags);
    }
}

/* Each is wrong by no more than a checker resolves, or by nothing at all in the case of the tie. */
static void test_misrounding(UlpDevice *device, TestBackEnd back_end G_GNUC_UNUSED)
{
    static const char *const cases[][2] = {
        {"fma(x,y,z), y=1.5, z=0x1p-55", "-DOUTPUT=((float)((double)in0*in1+in2))"},
        {"x*y, y=0x1.000002p0", "-DOUTPUT=(in0==0x1.800002p0f?0x1.800004p0f:out0)"},
        {"x*y, y=1.25", "-DOUTPUT=(in0==0x1.800004p0f?0x1.e00006p0f:out0)"},
    };
    static const char *const checkers[] = {"device-f32", "device-f64", "host"};
    for (size_t i = 0; i < G_N_ELEMENTS(cases) * G_N_ELEMENTS(checkers); i++) {
        const char *const *each = cases[i / G_N_ELEMENTS(checkers)];
        const char *checker = checkers[i % G_N_ELEMENTS(checkers)];
        g_test_message("%s, %s", each[0], checker);
        g_autoptr(UlpSweep) right = test_every_input(device, "", each[0], "1.4:1.55", checker);
        g_autoptr(UlpSweep) wrong = test_every_input(device, each[1], each[0], "1.4:1.55", checker);
        g_assert_cmpint(right->verdict, ==, ULP_LIMIT_WITHIN);
        g_assert_cmpint(wrong->verdict, ==, ULP_LIMIT_EXCEEDED);
        g_assert_cmpfloat(wrong->total.worst[ULP_METRIC_ULP].size, <, 0.5001);
        if (g_str_equal(checker, "device-f32"))
            g_assert_cmpuint(right->checked_on_host, <, 1024);
    }
}

/* The checksum leaves out the sign and the exponent. The last product is the largest float. */
static void test_sign_and_exponent(UlpDevice *device, TestBackEnd back_end G_GNUC_UNUSED)
{
    static const char *const faults[] = {"-DOUTPUT=(in0==0x1.9p127f?-out0:out0)",
                                         "-DOUTPUT=(in0==0x1.9p127f?out0/4:out0)",
                                         "-DOUTPUT=(in0==0x1.999998p127f?out0*2:out0)"};
    static const char *const checkers[] = {"device-f32", "device-f64", "host"};
    for (size_t i = 0; i < G_N_ELEMENTS(faults) * G_N_ELEMENTS(checkers); i++) {
        const char *fault = faults[i / G_N_ELEMENTS(checkers)];
        const char *checker = checkers[i % G_N_ELEMENTS(checkers)];
        g_test_message("%s, %s", fault, checker);
        g_autoptr(UlpSweep) sweep =
            test_every_input(device, fault, "x*y, y=1.25", "0x1.8p127:0x1.a2p127", checker);
        g_assert_cmpint(sweep->verdict, ==, ULP_LIMIT_EXCEEDED);
    }
}

/* Normal results take their checksums from one pair of binades, and the others are computed. */
static void test_checksums(void)
{
    static const char *const formulas[][2] = {{"sqrt(x)", NULL},    {"1/x", NULL},
                                              {"x/y", "y=3e-5"},    {"y/x", "y=-7"},
                                              {"x*y", "y=1.3e-30"}, {"x+y", "y=0.1"}};
    for (size_t f = 0; f < G_N_ELEMENTS(formulas); f++) {
        g_autoptr(UlpRequest) request =
            test_request("sweep", NULL, NULL, "formula", formulas[f][0], NULL);
        ulp_request_set(request, "set", formulas[f][1]);
        g_autoptr(UlpBinding) binding = ulp_binding_new(request, true, NULL);
        g_autoptr(UlpChecksums) checksums = ulp_checksums_new(binding);
        UlpRounder rounder;
        ulp_rounder_init(&rounder, binding);
        for (uint32_t i = 0; i < 8192; i++) {
            const UlpInputRange tile = {(i << 19) + i % 2 * ((1U << 19) - 2 * ULP_STRIP),
                                        2 * ULP_STRIP};
            float results[2][ULP_STRIP];
            ulp_rounder_strip(&rounder, tile.first_bits, results[0]);
            ulp_rounder_strip(&rounder, tile.first_bits + ULP_STRIP, results[1]);
            g_assert_cmpuint(ulp_checksums_of(checksums, tile), ==,
                             ulp_strip_checksum(results[0]) + ulp_strip_checksum(results[1]));
        }
    }
}

/* The flush of a set input shows only as results that are a few ULP off. */
static void test_subnormal_set_input(UlpDevice *device, TestBackEnd back_end G_GNUC_UNUSED)
{
    g_autofree char *flags = g_strconcat(
        "-DOUTPUT=(BITS_OF_FLOAT(in0)%256==0?FLOAT_FROM_BITS(BITS_OF_FLOAT(in0)+16):in0) ",
        relaxed_flags(device), NULL);
    const char *const ranges[] = {"0x1.dp-116:0x1.0ffffep-115", "0x1.dp-116:0x1.effffep-116",
                                  "0x1.fp-116:0x1.0ffffep-115"};
    uint64_t flushed[G_N_ELEMENTS(ranges)];
    for (size_t i = 0; i < G_N_ELEMENTS(ranges); i++) {
        g_autoptr(UlpSweep) sweep =
            test_every_input(device, flags, "hypot(x,y), y=0x1.fp-127", ranges[i], "auto");
        flushed[i] = sweep->total.counts[ULP_MISMATCH_FLUSHED];
    }
    g_assert_cmpuint(flushed[1], >, 1000000);
    g_assert_cmpuint(flushed[0], ==, flushed[1] + flushed[2]);
}

/* Zeros that rounding alone makes, and exact values just below a power of two. */
static void test_kept_on_device(UlpDevice *device, TestBackEnd back_end G_GNUC_UNUSED)
{
    static const char *const cases[][2] = {
        {"gelu", "-14.1:-13.05"},
        {"(1-cos(x))/(x*x)", "0x1p+65:0x1.22p+65"},
        {"(1-cos(x))/(x*x)", "0x1p-40:0x1.22p-40"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_test_message("%s, %s", cases[i][0], cases[i][1]);
        g_autoptr(UlpSweep) in_f64 =
            test_every_input(device, "", cases[i][0], cases[i][1], "device-f64");
        g_autoptr(UlpSweep) on_host =
            test_every_input(device, "", cases[i][0], cases[i][1], "host");
        g_assert_cmpuint(in_f64->checked_on_host, ==, 0);
        assert_same_columns(in_f64, on_host->columns);
    }
}

/* A library that differs from the CPU's in the last digit, among zeros that rounding makes. The
 * second formula is the first with a function that the bounds on sizes do not cover. */
static void test_other_library(UlpDevice *device, TestBackEnd back_end G_GNUC_UNUSED)
{
    static const char *const formulas[] = {"(1-cos(x))/(x*x)", "fmax(1-cos(x),0)/(x*x)"};
    const char *flags = "-DOUTPUT=(out0==0?out0:FLOAT_FROM_BITS(BITS_OF_FLOAT(out0)+1))";
    const char *range = "0x1p+54:0x1.22p+54";
    for (size_t i = 0; i < G_N_ELEMENTS(formulas); i++) {
        g_autoptr(UlpSweep) in_f64 =
            test_every_input(device, flags, formulas[i], range, "device-f64");
        g_autoptr(UlpSweep) on_host = test_every_input(device, flags, formulas[i], range, "host");
        g_assert_cmpuint(in_f64->checked_on_host, ==, 0);
        assert_same_columns(in_f64, on_host->columns);
    }
}

static void test_every_binade_on_device(UlpDevice *device, TestBackEnd back_end G_GNUC_UNUSED)
{
    g_autoptr(UlpSweep) sweep = test_every_input(device, "", "(1-cos(x))/(x*x)", "all", "auto");
    g_assert_cmpuint(sweep->checked_on_host, ==, 0);
    g_assert_cmpuint(sweep->total.counts[ULP_MISMATCH_FLUSHED], ==, 0);
}

static UlpInputRange binade(uint32_t sign_and_exponent)
{
    return (UlpInputRange){sign_and_exponent << 23, 1 << 23};
}

static void assert_underflow_holds(const UlpBinding *binding, UlpInputRange span)
{
    const UlpUnderflow underflow = ulp_underflow_in_span(binding, span);
    for (uint32_t i = 0; underflow != ULP_UNDERFLOW_ANYWHERE && i <= 64; i++) {
        const double x = ulp_from_bits(ULP_F32, span.first_bits + (span.count - 1) * i / 64);
        const double plain = ulp_binding_evaluate(binding, ULP_F32, (UlpArithmetic){0}, x);
        g_assert_cmpfloat(
            ulp_binding_evaluate(binding, ULP_F32, (UlpArithmetic){.flushed = true}, x), ==,
            ulp_is_subnormal(ULP_F32, plain) ? 0 : plain);
        g_assert_true(underflow != ULP_UNDERFLOW_TO_ZERO || plain == 0);
    }
}

static UlpBinding *binding_of(const char *formula)
{
    g_autoptr(UlpRequest) request = ulp_request_new("sweep");
    ulp_request_set(request, "formula", formula);
    return ulp_binding_new(request, true, NULL);
}

static void test_underflow(void)
{
    static const char *const formulas[] = {
        "(1-cos(x))/(x*x)", "x/(x*x)",   "1/(1+x*x)",           "(x-sin(x))/(x*x*x)",
        "x*x*0x1p100",      "1/(x*x-x)", "(x*1.5-x)*0x1p-20*8", "fma(x,x,-1e-38)*1e30"};
    for (size_t i = 0; i < G_N_ELEMENTS(formulas); i++) {
        g_autoptr(UlpBinding) binding = binding_of(formulas[i]);
        for (uint32_t column = 0; column < ULP_SWEEP_COLUMNS; column++)
            assert_underflow_holds(binding, binade(column));
    }
    /* So the host evaluates the first one only where it is zero and x*x is finite. */
    g_autoptr(UlpBinding) binding = binding_of(formulas[0]);
    for (uint32_t exponent = 0; exponent < 128; exponent++)
        for (uint32_t sign = 0; sign <= 256; sign += 256)
            g_assert_cmpint(ulp_underflow_in_span(binding, binade(sign + 127 + exponent)), ==,
                            exponent < 64 ? ULP_UNDERFLOW_IN_RESULT : ULP_UNDERFLOW_TO_ZERO);
}

/* Up to 4/3 this rounds to zero, and the planted flush is at the first input past that. */
static void test_flush_among_rounded_zeros(UlpDevice *device, TestBackEnd back_end G_GNUC_UNUSED)
{
    const char *formula = "x*0x1p-100*0x1.8p-51*0x1p20";
    g_autoptr(UlpSweep) right = test_every_input(device, "", formula, "1.27:1.4", "device-f64");
    g_assert_cmpuint(right->total.counts[ULP_MISMATCH_FLUSHED], ==, 0);
    g_assert_cmpuint(right->checked_on_host, ==, 0);
    g_autoptr(UlpSweep) wrong = test_every_input(device, "-DOUTPUT=(in0==0x1.555556p0f?0.0f:out0)",
                                                 formula, "1.27:1.4", "device-f64");
    g_assert_cmpuint(wrong->total.counts[ULP_MISMATCH_FLUSHED], ==, 1);
    g_assert_cmpfloat(wrong->total.first[ULP_MISMATCH_FLUSHED].input, ==, 0x1.555556p0);
}

/* The prefilter's models and the device's own f64 functions share nothing. */
static void test_against_each_other(UlpDevice *device, TestBackEnd back_end)
{
    for (const UlpCatalogueEntry *entry = ulp_catalogue(); entry->name != NULL; entry++) {
        g_autoptr(UlpFormula) formula = ulp_formula_parse(entry->formula, NULL);
        if (ulp_formula_operation(formula) == NULL || !ulp_formula_is_smooth(formula))
            continue;
        for (int relaxed = 0; relaxed < (back_end == TEST_CUDA ? 2 : 1); relaxed++) {
            const char *flags = relaxed ? relaxed_flags(device) : "";
            g_test_message("%s %s", entry->name, flags);
            g_autoptr(UlpSweep) prefiltered =
                test_every_input(device, flags, entry->name, "all", "auto");
            g_autoptr(UlpSweep) in_f64 =
                test_every_input(device, flags, entry->name, "all", "device-f64");
            g_assert_cmpfloat_with_epsilon(prefiltered->peak, in_f64->peak, 1e-6 * in_f64->peak);
            assert_same_columns(prefiltered, in_f64->columns);
        }
    }
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    const TestBackEnd gpus = TEST_NVIDIA_OPENCL | TEST_CUDA;
    test_add_on_devices("/checkers/against-mpfr", TEST_INTEL | gpus, test_against_mpfr);
    test_add_on_devices("/checkers/wrong-specials", TEST_INTEL | gpus, test_wrong_specials);
    test_add_on_devices("/checkers/misrounding", TEST_OPENCL | gpus, test_misrounding);
    test_add_on_devices("/checkers/sign-and-exponent", TEST_INTEL | gpus, test_sign_and_exponent);
    test_add_on_devices("/checkers/subnormal-set-input", TEST_INTEL | gpus,
                        test_subnormal_set_input);
    test_add_on_devices("/checkers/kept-on-device", TEST_INTEL | gpus, test_kept_on_device);
    test_add_on_devices("/checkers/other-library", TEST_INTEL | gpus, test_other_library);
    test_add_on_devices("/checkers/every-binade-on-device", gpus, test_every_binade_on_device);
    g_test_add_func("/checkers/underflow", test_underflow);
    test_add_on_devices("/checkers/flush-among-rounded-zeros", TEST_INTEL | gpus,
                        test_flush_among_rounded_zeros);
    test_add_on_devices("/checkers/against-each-other", gpus, test_against_each_other);
    g_test_add_func("/checkers/checksums", test_checksums);
    return g_test_run();
}
