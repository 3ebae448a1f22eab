/* `explain` over arrays: real outputs of an H100, and results that are wrong on purpose. */
#include "npy.h"
#include "support/command.h"
#include "support/scratch.h"

#include <math.h>
#include <stdbool.h>

static const char *h100(void)
{
    return g_test_get_filename(G_TEST_DIST, "cases", "h100", NULL);
}

/* Each letter of `inputs` names one. */
static TestCommand *explain_case(const char *name, const char *formula, const char *inputs,
                                 const char *options)
{
    g_autoptr(GString) settings = g_string_new(NULL);
    for (const char *input = inputs; *input != '\0'; input++)
        g_string_append_printf(settings, " --set '%c=@%s/%s.%c.npy'", *input, h100(), name, *input);
    return test_cli("explain '%s' %s --got '@%s/%s.gpu.npy' --expected '@%s/%s.cpu.npy' --json %s",
                    formula, settings->str, h100(), name, h100(), name, options);
}

static void assert_cause(const TestCommand *command, const char *cause, const char *evidence)
{
    g_assert_cmpstr(test_json_text(command, "findings.0.cause"), ==, cause);
    g_assert_cmpstr(test_json_text(command, "findings.0.evidence"), ==, evidence);
}

static void assert_all(const TestCommand *command, const char *path)
{
    g_assert_cmpfloat(test_json_number(command, path), ==,
                      test_json_number(command, "results.0.count"));
}

static void test_both_sides(void)
{
    static const char *const cases[][3] = {
        {"matmul", "operation-order", "f32 FMAs in 3 runs of 32"},
        {"matmul-tf32", "reduced-precision", "TF32 products summed in f32 in 3 runs of 32"},
        {"matmul-f16-to-f32", "operation-order",
         "in one pass, by tensor cores that take blocks of 16"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(TestCommand) command = explain_case(cases[i][0], "a @ b", "ab", "--for jax");
        assert_cause(command, cases[i][1], "proved");
        g_assert_cmpfloat(test_json_number(command, "results.0.reproduced"), ==, 1920);
        assert_all(command, "results.0.expected_reproduced");
        test_assert_contains(test_json_text(command, "results.0.model"), cases[i][2]);
        g_assert_cmpstr(test_json_text(command, "results.0.expected_model"), ==,
                        "f32 FMAs in one pass");
        g_assert_cmpint(command->status, ==, i == 1);
        test_assert_contains(test_json_text(command, "findings.0.fix.snippet"),
                             i == 1 ? "jax_default_matmul_precision" : "rtol=");
    }
}

static void test_flushed(void)
{
    g_autoptr(TestCommand) command = explain_case("cupy-exp", "exp(t)", "t", "--for cupy");
    assert_cause(command, "flush-to-zero", "proved");
    test_assert_contains(test_json_text(command, "findings.0.summary"), "709 of the 709 values");
    test_assert_contains(test_json_text(command, "findings.0.detail"), "last digits of 149");
    test_assert_contains(test_json_text(command, "findings.0.fix.summary"), "CuPy");
}

static void test_libraries(void)
{
    static const char *const cases[][4] = {
        {"torch-f32-runs", "torch.matmul(a, b)", "ab", "f32"},
        {"torch-tf32-residue", "a @ b", "ab", "TF32"},
        {"torch-f16-to-f32", "a @ b", "ab", "f16"},
        {"torch-autocast", "a @ b", "ab", "bf16"},
        {"torch-fp8", "a @ b", "ab", "fp8 e4m3"},
        {"torch-linear", "a @ b + c", "abc", "f32"},
        {"torch-bmm", "a @ b", "ab", "f32"},
        {"cupy-f32", "dot(a, b)", "ab", "f32"},
        {"triton-tf32", "a @ b", "ab", "TF32"},
        {"triton-bf16-to-f32", "a @ b", "ab", "bf16"},
        {"jax-tf32", "a @ b", "ab", "TF32"},
        {"conv2d", "F.conv2d(x, w, stride=2, padding=3)", "xw", "f32"},
        {"mean", "x.mean(1)", "x", "f32"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_test_message("%s", cases[i][0]);
        g_autofree char *name = g_strconcat("operations/", cases[i][0], NULL);
        g_autoptr(TestCommand) command = explain_case(name, cases[i][1], cases[i][2], "");
        assert_all(command, "results.0.reproduced");
        g_assert_cmpstr(test_json_text(command, "results.0.input_format"), ==, cases[i][3]);
    }
}

/* The inputs are used as they are, but the sums lose bits. Both cases are an H200's. */
static void test_coarse_sums(void)
{
    static const char *const cases[][3] = {
        {"operations/torch-fp8-exact", "keep only 14 bits of a sum", "Convert the factors"},
        {"operations/torch-bf16-split", "sums stored in bf16", "partial sums in float32"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(TestCommand) command = explain_case(cases[i][0], "a @ b", "ab", "--for pytorch");
        assert_cause(command, "reduced-precision", "proved");
        test_assert_contains(test_json_text(command, "results.0.model"), cases[i][1]);
        test_assert_contains(test_json_text(command, "findings.0.fix.summary"), cases[i][2]);
    }
}

/* TF32 on an H200. A one-hot factor leaves values that f16 holds. */
static void test_one_hot(void)
{
    g_autoptr(TestCommand) command =
        explain_case("operations/torch-tf32-one-hot", "a @ b", "ab", "--for pytorch");
    assert_cause(command, "reduced-precision", "proved");
    test_assert_contains(test_json_text(command, "findings.0.detail"), "TF32 give the same bits");
    test_assert_contains(test_json_text(command, "findings.0.fix.snippet"), "fp32_precision");
}

/* The CPU's side is NumPy's, through OpenBLAS. */
static void test_orders_by_tile(void)
{
    g_autoptr(TestCommand) command = explain_case("operations/jax-f32", "a @ b", "ab", "");
    assert_all(command, "results.0.expected_reproduced");
    test_assert_contains(test_json_text(command, "results.0.expected_model"), "2 orders");
}

static void test_bounds(void)
{
    static const char *const cases[][2] = {
        {"prod", "prod(x, axis=1)"},       {"var", "torch.var(x, dim=0)"},
        {"cumsum", "cumsum(x, axis=-1)"},  {"softmax", "softmax(x)"},
        {"log_softmax", "log_softmax(x)"}, {"layer_norm", "layer_norm(x)"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autofree char *name = g_strconcat("operations/", cases[i][0], NULL);
        g_autoptr(TestCommand) command = explain_case(name, cases[i][1], "x", "");
        assert_cause(command, "operation-order", "possible");
        g_assert_cmpint(command->status, ==, 0);
    }
    g_autoptr(TestCommand) count = explain_case("operations/var", "np.var(x, axis=0)", "x", "");
    assert_cause(count, "different-definition", "possible");
    g_autoptr(TestCommand) axis = explain_case("operations/softmax", "softmax(x, axis=0)", "x", "");
    g_assert_cmpstr(test_json_text(axis, "findings.0.cause"), ==, "unknown");
    test_assert_contains(test_json_text(axis, "findings.0.summary"),
                         "along axis 1. The two results agree");
    g_autoptr(TestCommand) epsilon =
        explain_case("operations/layer_norm", "layer_norm(x, eps=1e-3)", "x", "");
    g_assert_cmpint(epsilon->status, ==, 1);
}

enum {
    ROWS = 12,
    INNER = 80,
    COLUMNS = 20,
    COUNT = ROWS * COLUMNS,
};

typedef enum {
    SLIP_NONE,
    SLIP_ONE_ULP,
    SLIP_SCALED,
    SLIP_DROPPED_TERM,
    SLIP_NAN,
    SLIP_UNRELATED,
    SLIP_COUNT,
} Slip;

/* Keeps 11 bits. */
static float cut(float value)
{
    int exponent = 0;
    const float fraction = frexpf(value, &exponent);
    return ldexpf(truncf(fraction * 2048), exponent - 11);
}

/* Each entry is a chain of FMAs that starts at term `start`, wrapping around. */
static void write_product(const char *name, size_t start, bool narrowed, Slip slip)
{
    g_autofree float *a = test_random_floats(1, (size_t)ROWS * INNER);
    g_autofree float *b = test_random_floats(2, (size_t)INNER * COLUMNS);
    g_autofree float *c = test_random_floats(3, COUNT);
    for (size_t i = 0; i < COUNT && slip != SLIP_UNRELATED; i++) {
        c[i] = 0;
        for (size_t step = slip == SLIP_DROPPED_TERM; step < INNER; step++) {
            const size_t k = (start + step) % INNER;
            const float x = a[i / COLUMNS * INNER + k];
            const float y = b[k * COLUMNS + i % COLUMNS];
            c[i] = narrowed ? fmaf(cut(x), cut(y), c[i]) : fmaf(x, y, c[i]);
        }
        c[i] *= slip == SLIP_SCALED ? 1.000001F : 1;
    }
    if (slip == SLIP_ONE_ULP || slip == SLIP_NAN)
        c[COUNT - 7] = slip == SLIP_NAN ? NAN : nextafterf(c[COUNT - 7], INFINITY);
    test_write_npy(test_scratch("a.npy"), a, ROWS, INNER);
    test_write_npy(test_scratch("b.npy"), b, INNER, COLUMNS);
    test_write_npy(test_scratch(name), c, ROWS, COLUMNS);
}

static TestCommand *explain_written(const char *formula, const char *options)
{
    return test_cli("explain '%s' --set 'a=@%s' --set 'b=@%s' --got '@%s' --expected '@%s' %s",
                    formula, test_scratch("a.npy"), test_scratch("b.npy"), test_scratch("got.npy"),
                    test_scratch("expected.npy"), options);
}

static void test_import_options(void)
{
    const float raw[] = {1.5F, 2.5F};
    g_assert_true(g_file_set_contents(test_scratch("x.bin"), (const char *)raw, sizeof raw, NULL));
    g_assert_true(
        g_file_set_contents(test_scratch("y.csv"), "cpu;gpu\n7,5;2,25\n8,5;6,25\n", -1, NULL));
    g_autoptr(TestCommand) command = test_cli("explain 'x*x' --set 'x=@%s' --got '@%s' --raw f32 "
                                              "--raw '' --column gpu --decimal comma --json",
                                              test_scratch("x.bin"), test_scratch("y.csv"));
    g_assert_cmpint(command->status, ==, 0);
    g_assert_cmpfloat(test_json_number(command, "results.0.count"), ==, 2);
    assert_all(command, "results.0.reproduced");
    g_autoptr(TestCommand) unchosen =
        test_cli("explain 'sum(x)' --set 'x=@%s' --got 16 --decimal comma", test_scratch("y.csv"));
    g_assert_cmpint(unchosen->status, ==, 2);
    test_assert_contains(unchosen->err, "several columns");
}

static void test_slips(void)
{
    write_product("expected.npy", 0, false, SLIP_NONE);
    for (int narrowed = 0; narrowed < 2; narrowed++) {
        for (Slip slip = SLIP_ONE_ULP; slip < SLIP_COUNT; slip++) {
            write_product("got.npy", 0, narrowed, slip);
            g_autoptr(TestCommand) command = explain_written("a @ b", "--json");
            g_assert_cmpstr(json_node_get_string(test_json(command, "findings.0.evidence")), !=,
                            "proved");
            g_assert_cmpfloat(test_json_number(command, "results.0.reproduced"), <, COUNT);
            g_assert_cmpint(command->status, ==, narrowed || slip >= SLIP_DROPPED_TERM);
        }
    }
}

static void test_unknown_order(void)
{
    write_product("expected.npy", 0, false, SLIP_NONE);
    write_product("got.npy", 37, true, SLIP_NONE);
    g_autoptr(TestCommand) narrowed = explain_written("a @ b", "--json");
    assert_cause(narrowed, "reduced-precision", "possible");
    g_assert_cmpstr(test_json_text(narrowed, "results.0.input_format"), ==, "TF32");

    write_product("got.npy", 37, false, SLIP_NONE);
    g_autoptr(TestCommand) full = explain_written("a @ b", "--json");
    assert_cause(full, "operation-order", "possible");
    g_assert_cmpfloat(test_json_number(full, "results.0.atol"), <, 1e-4);
}

static void test_expected_at_fault(void)
{
    write_product("expected.npy", 0, true, SLIP_NONE);
    write_product("got.npy", 0, false, SLIP_NONE);
    g_autoptr(TestCommand) command = explain_written("a @ b", "--json");
    assert_cause(command, "reduced-precision", "proved");
    test_assert_contains(test_json_text(command, "findings.0.summary"), "the expected result");
}

/* exp(t), with zeros below the cut-off. Its last digits are no model's. */
static void write_cut_exp(const char *name, double step, double cut_off)
{
    float t[COUNT];
    float values[COUNT];
    for (size_t i = 0; i < COUNT; i++) {
        t[i] = (float)(-92 + step * (double)i);
        const double exact = exp((double)t[i]);
        values[i] = exact < cut_off ? 0 : nextafterf((float)exact, (float)(i % 2));
    }
    test_write_npy(test_scratch("a.npy"), t, ROWS, COLUMNS);
    test_write_npy(test_scratch(name), values, ROWS, COLUMNS);
}

static void test_cut_offs(void)
{
    static const struct {
        double step, got, expected;
        const char *evidence;
    } cases[] = {
        {0.03, 0x1p-126, 0, "proved"},
        {0.03, 1e-38, 0, "possible"},           /* some subnormal numbers are kept */
        {0.155, 0x1p-126, 0, "possible"},       /* no value is near the boundary */
        {0.03, 0x1p-126, 0x1p-126, "possible"}, /* it is no difference between the sides */
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        write_cut_exp("got.npy", cases[i].step, cases[i].got);
        write_cut_exp("expected.npy", cases[i].step, cases[i].expected);
        g_autoptr(TestCommand) command =
            test_cli("explain 'exp(a)' --set 'a=@%s' --got '@%s' --expected '@%s' --json",
                     test_scratch("a.npy"), test_scratch("got.npy"), test_scratch("expected.npy"));
        assert_cause(command, "flush-to-zero", cases[i].evidence);
    }
}

static void write_rectified(const char *name, bool narrowed)
{
    g_autofree float *a = test_random_floats(1, (size_t)ROWS * INNER);
    g_autofree float *b = test_random_floats(2, (size_t)INNER * COLUMNS);
    float values[COUNT] = {0};
    for (size_t i = 0; i < COUNT; i++) {
        for (size_t k = 0; k < INNER; k++) {
            const float x = a[i / COLUMNS * INNER + k];
            const float y = b[k * COLUMNS + i % COLUMNS];
            values[i] = narrowed ? fmaf(cut(x), cut(y), values[i]) : fmaf(x, y, values[i]);
        }
        values[i] = fmaxf(values[i] + 0.25F, 0);
    }
    test_write_npy(test_scratch("a.npy"), a, ROWS, INNER);
    test_write_npy(test_scratch("b.npy"), b, INNER, COLUMNS);
    test_write_npy(test_scratch(name), values, ROWS, COLUMNS);
}

static void test_chains(void)
{
    static const char *const formulas[] = {"relu(a @ b + c)", "F.relu(c + (a @ b))",
                                           "(torch.addmm(c, a, b)).relu()"};
    write_rectified("expected.npy", false);
    write_rectified("got.npy", true);
    for (size_t i = 0; i < G_N_ELEMENTS(formulas); i++) {
        g_autoptr(TestCommand) command =
            explain_written(formulas[i], "--set c=0.25 --for pytorch --json");
        assert_cause(command, "reduced-precision", "proved");
        assert_all(command, "results.0.expected_reproduced");
    }
    g_autoptr(TestCommand) without = explain_written("a @ b + c", "--set c=0.25 --json");
    g_assert_cmpstr(test_json_text(without, "findings.0.grade"), ==, "broken");
}

static void test_broadcasting(void)
{
    g_autofree float *a = test_random_floats(1, ROWS);
    g_autofree float *b = test_random_floats(2, COLUMNS);
    float plain[COUNT];
    float fused[COUNT];
    float reciprocal[COUNT];
    for (size_t i = 0; i < COUNT; i++) {
        const float x = a[i / COLUMNS];
        const float y = b[i % COLUMNS];
        plain[i] = (x * y + 0.1F) / 3;
        fused[i] = fmaf(x, y, 0.1F) / 3;
        reciprocal[i] = (x * y + 0.1F) * (1 / 3.0F);
    }
    test_write_npy(test_scratch("a.npy"), a, ROWS, 1);
    test_write_npy(test_scratch("b.npy"), b, 1, COLUMNS);
    test_write_npy(test_scratch("expected.npy"), plain, ROWS, COLUMNS);
    test_write_npy(test_scratch("got.npy"), fused, ROWS, COLUMNS);
    g_autoptr(TestCommand) command = explain_written("(a*b + c) / 3", "--set c=0.1 --json");
    assert_cause(command, "fma-contraction", "proved");
    test_write_npy(test_scratch("got.npy"), reciprocal, ROWS, COLUMNS);
    g_autoptr(TestCommand) divide = explain_written("(a*b + c) / 3", "--set c=0.1 --json");
    assert_cause(divide, "approximate-divide", "possible");

    /* One FMA is also what f64 gives. Nothing in it is subnormal, or a call of a function. */
    for (size_t i = 0; i < COUNT; i++) {
        plain[i] = a[i / COLUMNS] * b[i % COLUMNS] + 0.1F;
        fused[i] = fmaf(a[i / COLUMNS], b[i % COLUMNS], 0.1F);
    }
    test_write_npy(test_scratch("expected.npy"), plain, ROWS, COLUMNS);
    test_write_npy(test_scratch("got.npy"), fused, ROWS, COLUMNS);
    const float c = 0.1F;
    test_write_npy(test_scratch("c.npy"), &c, 1, 1);
    g_autofree char *options = g_strdup_printf("--set 'c=@%s' --json", test_scratch("c.npy"));
    g_autoptr(TestCommand) single = explain_written("a*b + c", options);
    assert_cause(single, "fma-contraction", "possible");
    g_assert_cmpstr(test_json_text(single, "findings.0.rivals.0"), ==, "wider-precision");
    g_assert_null(test_json(single, "findings.0.rivals.1"));
}

/* The result has so few digits that bf16 holds it, but nothing was narrowed. */
static void test_cancellation(void)
{
    g_autofree float *a = test_random_floats(1, COUNT);
    float cancelled[COUNT];
    for (size_t i = 0; i < COUNT; i++)
        cancelled[i] = (a[i] + 1e5F) - 1e5F;
    test_write_npy(test_scratch("a.npy"), a, ROWS, COLUMNS);
    test_write_npy(test_scratch("got.npy"), cancelled, ROWS, COLUMNS);
    g_autoptr(TestCommand) command =
        test_cli("explain '(a + 1e5) - 1e5' --set 'a=@%s' --got '@%s' --json",
                 test_scratch("a.npy"), test_scratch("got.npy"));
    g_assert_cmpstr(test_json_text(command, "results.0.model"), ==, "f32 arithmetic");
    assert_cause(command, "none", "proved");
}

static void test_overflow(void)
{
    test_write_npy(test_scratch("a.npy"), (const float[]){300, 400}, 1, 2);
    g_autoptr(TestCommand) command = test_cli(
        "explain 'dot(a, a.T)' --type f16 --set 'a=@%s' --got inf --json", test_scratch("a.npy"));
    assert_cause(command, "reduced-precision", "possible");
    g_assert_cmpstr(test_json_text(command, "findings.0.grade"), ==, "broken");
}

static void test_refusals(void)
{
    static const char *const cases[][2] = {
        {"b @ a", "inner dimensions"},
        {"a + b", "does not broadcast"},
        {"exp(a @ b)", "one operation"},
        {"relu(a @ b) + relu(a @ b)", "one operation"},
        {"relu(sum(a))", "one operation"},
        {"sum(a * b)", "one operation"},
        {"conv2d(a, b, groups=2)", "“groups”"},
        {"conv2d(a, b)", "batch × channels"},
        {"sum(a, axis=2)", "no axis 2"},
        {"a @ a.T", "no input “b”"},
        {"a @ b + c", "c=@FILE"},
        {"layer_norm(a, b)", "weight"},
    };
    write_product("expected.npy", 0, false, SLIP_NONE);
    write_product("got.npy", 0, false, SLIP_NONE);
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(TestCommand) command = explain_written(cases[i][0], "");
        g_assert_cmpint(command->status, ==, 2);
        test_assert_contains(command->err, cases[i][1]);
    }
    g_autofree float *values = test_random_floats(1, COUNT);
    test_write_npy(test_scratch("got.npy"), values, COLUMNS, ROWS);
    g_autoptr(TestCommand) transposed = explain_written("a @ b", "");
    test_assert_contains(transposed->err, "is 20 × 12, but the formula gives 12 × 20");
}

static void test_report_holds_data(void)
{
    write_product("expected.npy", 0, false, SLIP_NONE);
    write_product("got.npy", 0, true, SLIP_NONE);
    g_autoptr(TestCommand) command = explain_written("a @ b", "--json");
    g_assert_null(g_strrstr(command->out, test_scratch_folder()));
    test_scratch_empty();
    g_assert_true(g_file_set_contents(test_scratch("report.json"), command->out, -1, NULL));
    g_autoptr(TestCommand) replayed = test_cli("replay '%s' --json", test_scratch("report.json"));
    assert_cause(replayed, "reduced-precision", "proved");
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/arrays/both-sides", test_both_sides);
    g_test_add_func("/arrays/flushed", test_flushed);
    g_test_add_func("/arrays/libraries", test_libraries);
    g_test_add_func("/arrays/one-hot", test_one_hot);
    g_test_add_func("/arrays/coarse-sums", test_coarse_sums);
    g_test_add_func("/arrays/orders-by-tile", test_orders_by_tile);
    g_test_add_func("/arrays/bounds", test_bounds);
    g_test_add_func("/arrays/slips", test_slips);
    g_test_add_func("/arrays/unknown-order", test_unknown_order);
    g_test_add_func("/arrays/expected-at-fault", test_expected_at_fault);
    g_test_add_func("/arrays/cut-offs", test_cut_offs);
    g_test_add_func("/arrays/chains", test_chains);
    g_test_add_func("/arrays/broadcasting", test_broadcasting);
    g_test_add_func("/arrays/cancellation", test_cancellation);
    g_test_add_func("/arrays/overflow", test_overflow);
    g_test_add_func("/arrays/refusals", test_refusals);
    g_test_add_func("/arrays/report-holds-data", test_report_holds_data);
    g_test_add_func("/arrays/import-options", test_import_options);
    return g_test_run();
}
