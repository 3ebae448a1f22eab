/* The cause that sweep and eval name under a flag that permits many things at once. Each formula
 * leaves a device only certain ways to differ, so every input has a known answer. */
#include "diagnosis/cause.h"
#include "diagnosis/models/perturbation.h"
#include "formula/function.h"
#include "formula/parse/alias.h"
#include "probe/formula-kernel.h"
#include "support/command.h"
#include "support/expected.h"

#include <math.h>

#define ONLY(name) ULP_CAUSE_BIT(ULP_CAUSE_##name)
#define COMPILERS (TEST_GCC | TEST_CLANG)
#define NVIDIA (TEST_NVIDIA_OPENCL | TEST_CUDA)
#define APPROXIMATE_DIVIDERS (TEST_POCL | TEST_INTEL | NVIDIA)
#define WITH_FLAGS (TEST_EVERY_BACK_END & ~TEST_CPU)

enum {
    ROWS = 48,
};

typedef struct {
    const char *name;
    const char *formula;
    TestBackEnd back_ends;
    UlpCause cause;  /* of some input */
    uint32_t others; /* what else an input may have */
} Example;

static const Example examples[] = {
    {"divide", "x/(x + 3)", APPROXIMATE_DIVIDERS, ULP_CAUSE_APPROXIMATE_DIVIDE, 0},
    {"divide-by-constant", "x/3", TEST_POCL | TEST_INTEL | COMPILERS, ULP_CAUSE_APPROXIMATE_DIVIDE,
     0},
    {"divide-beside-function", "x/(x + 3) + exp(x - 60)", APPROXIMATE_DIVIDERS,
     ULP_CAUSE_APPROXIMATE_DIVIDE, 0},
    {"root-beside-divide", "sqrt(x) + 1e-20/x", TEST_CLANG | NVIDIA, ULP_CAUSE_APPROXIMATE_SQRT, 0},
    {"reciprocal-root", "1/sqrt(x)", WITH_FLAGS & ~NVIDIA, ULP_CAUSE_APPROXIMATE_SQRT, 0},
    {"root-and-reciprocal", "1/sqrt(x)", NVIDIA, ULP_CAUSE_APPROXIMATE_SQRT,
     ONLY(APPROXIMATE_DIVIDE)},
    {"algebra-beside-function", "(x + 1e4 - 1e4) + exp(x - 60)", WITH_FLAGS & ~TEST_CUDA,
     ULP_CAUSE_OPTIMIZER, 0},
    {"function-beside-nan", "x < 0 ? log(-x) : exp(x)", TEST_INTEL | NVIDIA,
     ULP_CAUSE_RELAXED_FUNCTION, ONLY(LIBRARY_ROUNDING)},
    {"function-that-only-rounds", "2*tanh(x/8)", TEST_POCL | TEST_INTEL, ULP_CAUSE_LIBRARY_ROUNDING,
     0},
#ifdef __x86_64__
    /* Without -march, there is no instruction that fuses. */
    {"order-without-fusing", "x*x + x + 1", COMPILERS, ULP_CAUSE_OPTIMIZER, 0},
    {"undecided", "(x*x + x + 1)/(x + 9)", TEST_GCC, ULP_CAUSE_UNKNOWN, ONLY(OPTIMIZER)},
#endif
};

static const char *fast_math(TestBackEnd back_end)
{
    if (back_end == TEST_CUDA)
        return "--use_fast_math";
    return (back_end & COMPILERS) != 0 ? "-O3 -ffast-math" : "-cl-fast-relaxed-math";
}

static void fill_inputs(double *xs)
{
    for (size_t i = 0; i < ROWS; i++)
        xs[i] = ulp_round(ULP_F32, 0.3 + 0.1571 * (double)i);
}

/* Which of fast math's optimizations a CPU driver uses depends on the processor, so a cause can be
 * expected only where a result is more than `steps` from the CPU's. */
static bool must_show(UlpDevice *device, TestBackEnd back_end, const char *text, uint64_t steps)
{
    if ((back_end & (TEST_POCL | TEST_INTEL)) == 0)
        return true;
    double xs[ROWS];
    fill_inputs(xs);
    g_autofree double *got = test_run_formula(device, fast_math(back_end), text, xs, ROWS);
    g_autofree double *cpu = test_run_formula(test_device(TEST_CPU), NULL, text, xs, ROWS);
    for (size_t i = 0; i < ROWS; i++)
        if (ulp_steps(ULP_F32, got[i], cpu[i]) > steps)
            return true;
    return false;
}

static uint32_t causes_of(UlpDevice *device, const char *flags, UlpType type, const char *text)
{
    g_autoptr(UlpFormula) formula = ulp_formula_parse(text, NULL);
    g_autoptr(UlpRequest) request = test_request("eval", device, flags, NULL);
    request->type = type;
    double xs[ROWS];
    double got[ROWS];
    fill_inputs(xs);
    g_autoptr(GError) error = NULL;
    ulp_formula_run(device, formula, request, xs, ROWS, got, NULL, NULL, &error);
    g_assert_no_error(error);
    uint32_t causes = 0;
    for (size_t i = 0; i < ROWS; i++) {
        g_auto(UlpShownCause) shown = {0};
        ulp_cause_show(&(UlpJob){0}, device, formula, request, &xs[i], got[i], &shown, &error);
        g_assert_no_error(error);
        if ((causes & ULP_CAUSE_BIT(shown.cause)) == 0 && shown.cause != ULP_CAUSE_NONE)
            g_test_message("%s at %a: %s", text, xs[i], ulp_cause_name(shown.cause));
        causes |= ULP_CAUSE_BIT(shown.cause);
    }
    return causes & ~ONLY(NONE);
}

static void test_examples(UlpDevice *device, TestBackEnd back_end)
{
    for (const Example *each = examples; each < examples + G_N_ELEMENTS(examples); each++) {
        if ((each->back_ends & back_end) == 0)
            continue;
        const uint32_t causes = causes_of(device, fast_math(back_end), ULP_F32, each->formula);
        /* Without flags, OpenCL allows exp 3 ULP. */
        const uint64_t steps = each->cause == ULP_CAUSE_RELAXED_FUNCTION ? 4 : 0;
        const uint32_t found = causes & ~each->others;
        if (found != ULP_CAUSE_BIT(each->cause) &&
            (found != 0 || must_show(device, back_end, each->formula, steps)))
            g_test_fail_printf("%s: expected %s for %s", each->name, ulp_cause_name(each->cause),
                               each->formula);
    }
}

static void test_sweep(UlpDevice *device, TestBackEnd back_end)
{
    if (!must_show(device, back_end, "x/(x+3)", 0)) {
        g_test_skip("on this processor, the driver divides correctly under fast math too");
        return;
    }
    g_autoptr(TestCommand) command =
        test_cli("sweep x/(x+3) --samples 2000 --json --device %s --flags %s",
                 ulp_device_info(device)->id, fast_math(back_end));
    g_assert_cmpstr(test_json_text(command, "findings.0.cause"), ==, "approximate-divide");
}

/* An erf that is within its limit reaches 1 too early. */
static void test_magnified_rounding(UlpDevice *device, TestBackEnd back_end G_GNUC_UNUSED)
{
    g_autoptr(TestCommand) command =
        test_cli("sweep 'floor(erf(x))' --range 3.5:3.8 --samples 2000 --json --device %s",
                 ulp_device_info(device)->id);
    g_assert_cmpstr(command->err, ==, "");
    if (strstr(command->out, "the operations give the same bits") == NULL) {
        g_test_skip("this driver's erf does not show it");
        return;
    }
    g_assert_cmpstr(test_json_text(command, "findings.0.grade"), ==, "degraded");
    test_assert_contains(test_json_text(command, "findings.0.summary"), "allow that");
}

static void test_operation_is_named(UlpDevice *device, TestBackEnd back_end)
{
    /* An input at which exp is further off than the other operations may be together. */
    double x = 1.0365181F;
    while (x < 2 && test_ulp_error_at(device, fast_math(back_end), "exp(x)", x, exp(x)) < 64)
        x += 0x1p-5;
    if (x >= 2) {
        g_test_skip("on this processor, exp is accurate under fast math too");
        return;
    }
    g_autoptr(TestCommand) command =
        test_cli("eval 'tanh(x) + exp(x)/(x + 3)' --set x=%a --json --device %s --flags %s", x,
                 ulp_device_info(device)->id, fast_math(back_end));
    g_assert_cmpstr(test_json_text(command, "findings.0.cause"), ==, "relaxed-function");
    test_assert_contains(test_json_text(command, "findings.0.detail"), "“exp(x)” matters most");
}

static void test_narrowed_literal(UlpDevice *device, TestBackEnd back_end)
{
    g_autoptr(TestCommand) command =
        test_cli("eval 'x/0.1 + tanh(x)' --set x=1.3 --type f64 --json --device %s --flags '%s "
                 "-cl-single-precision-constant'",
                 ulp_device_info(device)->id, fast_math(back_end));
    g_assert_cmpstr(test_json_text(command, "findings.0.cause"), ==, "reduced-precision");
}

/* At many of these inputs the function's own rounding differs too, and must not be blamed. */
static void test_narrowed_operand(UlpDevice *device, TestBackEnd back_end G_GNUC_UNUSED)
{
    const char *const formulas[] = {"pow(x + 1, 2.4)", "atan2(x + 1, 0.7)", "(x + 1)/0.1"};
    for (size_t i = 0; i < G_N_ELEMENTS(formulas); i++)
        g_assert_cmphex(causes_of(device, "-cl-single-precision-constant", ULP_F64, formulas[i]),
                        ==, ONLY(REDUCED_PRECISION));
}

static void assert_unknown(UlpDevice *device, const char *name, int arity)
{
    static const char *const arguments[] = {"x", "x, -2", "x, -2, y"};
    g_autofree char *text = g_strdup_printf("y*%s(%s) + 1/sqrt(y)", name, arguments[arity - 1]);
    g_autoptr(UlpFormula) formula = ulp_formula_parse(text, NULL);
    g_autoptr(UlpRequest) request = test_request("eval", device, NULL, NULL);
    g_auto(UlpShownCause) shown = {0};
    g_assert_true(ulp_cause_show(&(UlpJob){0}, device, formula, request, (const double[]){3, 0.75},
                                 12345, &shown, NULL));
    if (shown.cause != ULP_CAUSE_UNKNOWN)
        g_test_fail_printf("%s is put down to %s", text, ulp_cause_name(shown.cause));
}

/* Every function can be taken out of a formula, and none is blamed for what it did not do. */
static void test_no_evidence(UlpDevice *device, TestBackEnd back_end G_GNUC_UNUSED)
{
    for (const UlpFunction *each = ulp_functions(); each->name != NULL; each++)
        assert_unknown(device, each->name, each->arity);
    for (const UlpAlias *each = ulp_aliases(); each->name != NULL; each++)
        assert_unknown(device, each->name, each->arity);
}

static UlpShownCause cause_of_zero(UlpDevice *device, const char *flags, const char *text, double x)
{
    g_autoptr(UlpFormula) formula = ulp_formula_parse(text, NULL);
    g_autoptr(UlpRequest) request = test_request("eval", device, flags, NULL);
    UlpShownCause shown = {0};
    g_assert_true(ulp_cause_show(&(UlpJob){0}, device, formula, request,
                                 (const double[]){ulp_round(ULP_F32, x)}, 0, &shown, NULL));
    return shown;
}

/* A flush would give each of these zeros, and so would a function that is one step off. */
static void test_zero_alone_proves_no_flush(UlpDevice *device, TestBackEnd back_end G_GNUC_UNUSED)
{
    g_auto(UlpShownCause) cosine = cause_of_zero(device, NULL, "(1 - cos(x))*1e-32", 2.4491872e-4);
    g_assert_false(cosine.cause == ULP_CAUSE_FLUSH_TO_ZERO && cosine.proved);
    g_auto(UlpShownCause) least = cause_of_zero(device, NULL, "log1p(x)", 0x1p-149);
    g_assert_cmpint(least.cause, ==, ULP_CAUSE_LIBRARY_ROUNDING);
    g_auto(UlpShownCause) flushed =
        cause_of_zero(device, "-cl-denorms-are-zero", "exp(x)*1e10", -95);
    g_assert_cmpint(flushed.cause, ==, ULP_CAUSE_FLUSH_TO_ZERO);
    g_assert_true(flushed.proved);
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    test_add_on_devices("/cause/examples", WITH_FLAGS, test_examples);
    test_add_on_devices("/cause/sweep", APPROXIMATE_DIVIDERS, test_sweep);
    test_add_on_devices("/cause/magnified-rounding", TEST_INTEL, test_magnified_rounding);
    test_add_on_devices("/cause/operation-is-named", TEST_INTEL, test_operation_is_named);
    test_add_on_devices("/cause/narrowed-literal", TEST_POCL | TEST_INTEL, test_narrowed_literal);
    test_add_on_devices("/cause/narrowed-operand", TEST_OPENCL, test_narrowed_operand);
    test_add_on_devices("/cause/zero-alone-proves-no-flush", TEST_POCL | TEST_INTEL,
                        test_zero_alone_proves_no_flush);
    test_add_on_devices("/cause/no-evidence", TEST_CPU, test_no_evidence);
    return g_test_run();
}
