/* `explain` over arrays on results that invite a false diagnosis. The files in cases/numpy are
 * outputs of NumPy's sum and SciPy's correlate and convolve2d. */
#include "npy.h"
#include "support/command.h"
#include "support/scratch.h"

#include "number/format.h"

#include <math.h>
#include <string.h>

enum {
    SIDE = 19,
    COUNT = SIDE * SIDE,
};

static void assert_finding(const TestCommand *command, const char *cause, const char *words)
{
    test_assert_contains(test_json_text(command, "findings.0.summary"), words);
    g_assert_cmpstr(test_json_text(command, "findings.0.cause"), ==, cause);
    g_assert_null(test_json(command, "findings.1"));
}

/* Each letter of `inputs` names a scratch file. */
static TestCommand *explain(const char *formula, const char *inputs, bool compares)
{
    g_autoptr(GString) options = g_string_new(NULL);
    for (const char *input = inputs; *input != '\0'; input++)
        g_string_append_printf(options, " --set '%c=@%s/%c.npy'", *input, test_scratch_folder(),
                               *input);
    if (compares)
        g_string_append_printf(options, " --expected '@%s'", test_scratch("expected.npy"));
    return test_cli("explain '%s' --got '@%s' --json %s", formula, test_scratch("got.npy"),
                    options->str);
}

typedef struct {
    size_t first, dropped; /* terms left out at each end */
    bool transposed, unfused, in_f16;
    float bias;
} Product;

static void write_product(const char *name, Product product)
{
    g_autofree float *a = test_random_floats(1, COUNT);
    g_autofree float *b = test_random_floats(2, COUNT);
    float values[COUNT];
    for (size_t i = 0; i < COUNT; i++) {
        float sum = 0;
        for (size_t k = product.first; k < SIDE - product.dropped; k++) {
            const float x = a[i / SIDE * SIDE + k];
            const float y = b[product.transposed ? i % SIDE * SIDE + k : k * SIDE + i % SIDE];
            sum = product.unfused ? (float)(sum + ulp_round(ULP_F32, (double)x * y))
                                  : fmaf(x, y, sum);
        }
        values[i] = (float)ulp_round(product.in_f16 ? ULP_F16 : ULP_F32, sum + product.bias);
    }
    test_write_npy(test_scratch("a.npy"), a, SIDE, SIDE);
    test_write_npy(test_scratch("b.npy"), b, SIDE, SIDE);
    test_write_npy(test_scratch(name), values, SIDE, SIDE);
}

static void test_products(void)
{
    static const struct {
        Product product;
        const char *words;
    } cases[] = {
        {{.first = 1}, "without their first term"},
        {{.dropped = 1}, "without their last term"},
        {{.dropped = 3}, "only the first 16 of the 19 terms"},
        {{.transposed = true}, "second factor transposed"},
    };
    write_product("expected.npy", (Product){0});
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        write_product("got.npy", cases[i].product);
        g_autoptr(TestCommand) command = explain("a @ b", "ab", true);
        assert_finding(command, "different-code", cases[i].words);
        g_assert_cmpstr(test_json_text(command, "findings.0.evidence"), ==, "possible");
    }
}

static void test_bias_within_rounding(void)
{
    const float bias = 7e-7F;
    write_product("expected.npy", (Product){.bias = bias});
    write_product("got.npy", (Product){0});
    test_write_npy(test_scratch("c.npy"), &bias, 1, 1);
    g_autoptr(TestCommand) command = explain("a @ b + c", "abc", true);
    assert_finding(command, "different-code", "without its bias");
    g_assert_cmpfloat(test_json_number(command, "results.0.beyond_tolerance"), ==, 0);
}

static void test_other_formula(void)
{
    write_product("expected.npy", (Product){.transposed = true, .unfused = true});
    write_product("got.npy", (Product){.transposed = true});
    g_autoptr(TestCommand) command = explain("a @ b", "ab", true);
    assert_finding(command, "unknown", "check that the formula and the inputs");
}

static void test_narrowed_output(void)
{
    write_product("expected.npy", (Product){0});
    write_product("got.npy", (Product){.in_f16 = true});
    g_autoptr(TestCommand) command = explain("a @ b", "ab", true);
    assert_finding(command, "reduced-precision", "rounded to f16");
    g_assert_cmpint(command->status, ==, 1);
}

static void test_blank(void)
{
    write_product("expected.npy", (Product){0});
    write_product("got.npy", (Product){.first = SIDE});
    g_autoptr(TestCommand) command = explain("a @ b", "ab", true);
    assert_finding(command, "unwritten-output", "361 of 361");
}

/* It has no sum, so nothing to fuse. */
static void test_outer_product(void)
{
    g_autofree float *a = test_random_floats(1, SIDE);
    float values[COUNT];
    for (size_t i = 0; i < COUNT; i++)
        values[i] = a[i / SIDE] * a[i % SIDE];
    test_write_npy(test_scratch("a.npy"), a, SIDE, 1);
    test_write_npy(test_scratch("got.npy"), values, SIDE, SIDE);
    g_autoptr(TestCommand) command = explain("a @ a.T", "a", false);
    assert_finding(command, "none", "bit for bit");
}

/* a @ a.T, for whole numbers below `limit`. */
static void write_whole_product(const char *name, int32_t limit, bool in_f32, int32_t slip)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    int32_t a[COUNT];
    int32_t values[COUNT] = {0};
    for (size_t i = 0; i < COUNT; i++)
        a[i] = g_rand_int_range(random, 0, limit);
    for (size_t i = 0; i < COUNT; i++) {
        for (size_t k = 0; k < SIDE; k++) {
            values[i] += a[i / SIDE * SIDE + k] * a[i % SIDE * SIDE + k];
            values[i] = in_f32 ? (int32_t)(float)values[i] : values[i];
        }
    }
    values[7] += slip;
    test_write_whole_npy(test_scratch("a.npy"), a, SIDE, SIDE);
    test_write_whole_npy(test_scratch(name), values, SIDE, SIDE);
}

static void test_whole_numbers(void)
{
    write_whole_product("got.npy", 4000, false, 0);
    g_autoptr(TestCommand) exact = explain("a @ a.T", "a", false);
    assert_finding(exact, "none", "are exact");

    write_whole_product("got.npy", 1000, false, 1);
    g_autoptr(TestCommand) off = explain("a @ a.T", "a", false);
    assert_finding(off, "unknown", "1 of 361 whole numbers");

    write_whole_product("expected.npy", 4000, false, 0);
    write_whole_product("got.npy", 4000, true, 0);
    g_autoptr(TestCommand) rounded = explain("a @ a.T", "a", true);
    assert_finding(rounded, "reduced-precision", "f32 FMAs");
}

/* No order rounds these sums, although they are in f32. */
static void test_sums_of_counts(void)
{
    float x[COUNT];
    float sums[COUNT];
    for (size_t i = 0; i < COUNT; i++) {
        x[i] = (float)(5000 + i);
        sums[i] = x[i] + (i > 0 ? sums[i - 1] : 0);
    }
    sums[COUNT - 1]++;
    test_write_npy(test_scratch("x.npy"), x, 1, COUNT);
    test_write_npy(test_scratch("got.npy"), sums, 1, COUNT);
    g_autoptr(TestCommand) scan = explain("cumsum(x, axis=1)", "x", false);
    assert_finding(scan, "unknown", "1 of 361 values is further");
    test_write_npy(test_scratch("got.npy"), &sums[COUNT - 1], 1, 1);
    g_autoptr(TestCommand) sum = explain("sum(x)", "x", false);
    assert_finding(sum, "unknown", "1 of 1 values is further");
}

static void test_scans(void)
{
    g_autofree float *x = test_random_floats(1, COUNT);
    float exclusive[COUNT];
    float down[COUNT];
    for (size_t i = 0; i < COUNT; i++) {
        exclusive[i] = i % SIDE > 0 ? exclusive[i - 1] + x[i - 1] : 0;
        down[i] = i >= SIDE ? down[i - SIDE] + x[i] : x[i];
    }
    test_write_npy(test_scratch("x.npy"), x, SIDE, SIDE);
    test_write_npy(test_scratch("got.npy"), exclusive, SIDE, SIDE);
    g_autoptr(TestCommand) shifted = explain("cumsum(x, axis=1)", "x", false);
    assert_finding(shifted, "different-definition", "exclusive scan");
    test_write_npy(test_scratch("got.npy"), down, SIDE, SIDE);
    g_autoptr(TestCommand) turned = explain("cumsum(x, axis=1)", "x", false);
    assert_finding(turned, "different-code", "along axis 0");
}

static void test_epsilon(void)
{
    const char *cases = g_test_get_filename(G_TEST_DIST, "cases", "h100", "operations", NULL);
    g_autoptr(TestCommand) command =
        test_cli("explain 'layer_norm(x, eps=1e-3)' --set 'x=@%s/layer_norm.x.npy' "
                 "--got '@%s/layer_norm.gpu.npy' --json",
                 cases, cases);
    assert_finding(command, "different-definition", "eps=1e-5");
}

/* mean(x²) - mean(x)² in f32 leaves so few digits that f16 holds them. */
static void test_cancelled_variance(void)
{
    g_autofree float *x = test_random_floats(1, COUNT);
    float variances[SIDE];
    for (size_t row = 0; row < SIDE; row++) {
        double sum = 0;
        double squares = 0;
        for (size_t i = row * SIDE; i < (row + 1) * SIDE; i++) {
            x[i] = 2 * x[i] + 200;
            sum += x[i];
            squares += (double)x[i] * x[i];
        }
        variances[row] = (float)(squares / SIDE) - (float)pow(sum / SIDE, 2);
    }
    test_write_npy(test_scratch("x.npy"), x, SIDE, SIDE);
    test_write_npy(test_scratch("got.npy"), variances, 1, SIDE);
    g_autoptr(TestCommand) command = explain("var(x, axis=1)", "x", false);
    assert_finding(command, "ill-conditioned", "in f32");
    test_assert_contains(test_json_text(command, "findings.0.summary"), "mean(x²) - mean(x)²");
    g_assert_cmpstr(test_json_text(command, "findings.0.evidence"), ==, "possible");
}

/* So far from 0, the variance in one pass is off by a tenth or more, and may be negative. */
static void test_cancelled_layer_norm(void)
{
    g_autofree float *x = test_random_floats(1, COUNT);
    float values[COUNT];
    for (size_t start = 0; start < COUNT; start += SIDE) {
        float sum = 0;
        float squares = 0;
        for (size_t i = start; i < start + SIDE; i++) {
            x[i] += 1500;
            sum += x[i];
            squares = fmaf(x[i], x[i], squares);
        }
        const float mean = sum / SIDE;
        for (size_t i = start; i < start + SIDE; i++)
            values[i] = (x[i] - mean) / sqrtf(fmaf(-mean, mean, squares / SIDE) + 1e-5F);
    }
    test_write_npy(test_scratch("x.npy"), x, SIDE, SIDE);
    test_write_npy(test_scratch("got.npy"), values, SIDE, SIDE);
    g_autoptr(TestCommand) command = explain("layer_norm(x)", "x", false);
    assert_finding(command, "ill-conditioned", "mean(x²) - mean(x)²");
    g_assert_cmpstr(test_json_text(command, "findings.0.grade"), ==, "broken");
}

/* Inputs rounded to a narrow format would all be equal, which explains nothing. */
static void test_layer_norm_far_from_zero(void)
{
    g_autofree float *x = test_random_floats(1, COUNT);
    for (size_t i = 0; i < COUNT; i++)
        x[i] += 1e6F;
    g_autofree float *values = test_random_floats(2, COUNT);
    test_write_npy(test_scratch("x.npy"), x, SIDE, SIDE);
    test_write_npy(test_scratch("got.npy"), values, SIDE, SIDE);
    g_autoptr(TestCommand) command = explain("layer_norm(x)", "x", false);
    g_assert_null(strstr(test_json_text(command, "findings.0.summary"), "rounding the inputs"));
    g_assert_null(strstr(test_json_text(command, "findings.0.summary"), "eps="));
}

/* Equal terms are rounded alike, so a loop's error grows faster than usual. */
static void test_tolerance_of_drifting_sum(void)
{
    enum {
        LENGTH = 3000
    };
    float x[LENGTH];
    float looped = 0;
    for (size_t i = 0; i < LENGTH; i++)
        looped += x[i] = 0.1F;
    const float exact = x[0] * LENGTH;
    test_write_npy(test_scratch("x.npy"), x, 1, LENGTH);
    test_write_npy(test_scratch("got.npy"), &exact, 1, 1);
    test_write_npy(test_scratch("expected.npy"), &looped, 1, 1);
    g_autoptr(TestCommand) command = explain("sum(x)", "x", true);
    g_assert_cmpstr(test_json_text(command, "findings.0.grade"), ==, "accurate");
    g_assert_cmpfloat(fabsf(looped - exact), <=,
                      test_json_number(command, "results.0.rtol") * looped);
}

/* The mean of equal values is off after one pass in f32, so their variance is not 0. */
static void test_variance_of_equal_values(void)
{
    float x[COUNT];
    float sum = 0;
    for (size_t i = 0; i < COUNT; i++)
        sum += x[i] = 0.1F;
    const float variance = powf(sum / COUNT - x[0], 2);
    g_assert_cmpfloat(variance, >, 0);
    test_write_npy(test_scratch("x.npy"), x, SIDE, SIDE);
    test_write_npy(test_scratch("got.npy"), &variance, 1, 1);
    g_autoptr(TestCommand) command = explain("var(x)", "x", false);
    g_assert_cmpstr(test_json_text(command, "findings.0.grade"), !=, "broken");
    g_assert_cmpstr(test_json_text(command, "findings.0.cause"), !=, "different-code");
}

/* It is smaller by as much as inputs cut to bf16 would make it. */
static void test_biased_variance(void)
{
    enum {
        ROWS = 16,
        LENGTH = 180
    };
    g_autofree float *x = test_random_floats(1, (size_t)ROWS * LENGTH);
    float variances[ROWS];
    for (size_t row = 0; row < ROWS; row++) {
        double sum = 0;
        double squares = 0;
        for (size_t i = row * LENGTH; i < (row + 1) * LENGTH; i++) {
            sum += x[i];
            squares += (double)x[i] * x[i];
        }
        variances[row] = (float)(squares / LENGTH - pow(sum / LENGTH, 2));
    }
    test_write_npy(test_scratch("x.npy"), x, ROWS, LENGTH);
    test_write_npy(test_scratch("got.npy"), variances, 1, ROWS);
    g_autoptr(TestCommand) command = explain("torch.var(x, dim=1)", "x", false);
    assert_finding(command, "different-definition", "divided by n, as in NumPy");
}

static float bf16(double value)
{
    return (float)ulp_round(ULP_BF16, value);
}

/* a @ a.T + c under autocast, with one value multiplied by `slip`. The inputs are saved before or
 * after their conversion. */
static void write_autocast(bool converted, double slip)
{
    g_autofree float *a = test_random_floats(1, COUNT);
    g_autofree float *c = test_random_floats(2, SIDE);
    float values[COUNT];
    for (size_t i = 0; i < COUNT; i++) {
        float sum = 0;
        for (size_t k = 0; k < SIDE; k++)
            sum = fmaf(bf16(a[i / SIDE * SIDE + k]), bf16(a[i % SIDE * SIDE + k]), sum);
        values[i] = bf16((sum + bf16(c[i % SIDE])) * (i == 0 ? slip : 1));
    }
    for (size_t i = 0; i < COUNT && converted; i++) {
        a[i] = bf16(a[i]);
        c[i % SIDE] = bf16(c[i % SIDE]);
    }
    test_write_npy(test_scratch("a.npy"), a, SIDE, SIDE);
    test_write_npy(test_scratch("c.npy"), c, 1, SIDE);
    test_write_npy(test_scratch("got.npy"), values, SIDE, SIDE);
}

static void test_bf16_products(void)
{
    write_autocast(false, 1);
    g_autoptr(TestCommand) autocast = explain("a @ a.T + c", "ac", false);
    assert_finding(autocast, "reduced-precision", "bit for bit as inputs rounded to bf16");

    write_autocast(true, 1.02);
    g_autoptr(TestCommand) one = explain("a @ a.T + c", "ac", false);
    assert_finding(one, "unknown", "1 of 361");
    g_autoptr(TestCommand) all = explain("a @ a + c", "ac", false);
    assert_finding(all, "different-code", "rounding in bf16");
}

static void test_bf16_formula(void)
{
    g_autofree float *x = test_random_floats(1, COUNT);
    float values[COUNT];
    for (size_t i = 0; i < COUNT; i++) {
        x[i] = bf16(x[i]);
        values[i] = bf16(bf16(x[i] * x[i]) + x[i]);
    }
    test_write_npy(test_scratch("x.npy"), x, SIDE, SIDE);
    test_write_npy(test_scratch("got.npy"), values, SIDE, SIDE);
    g_autoptr(TestCommand) command = explain("x*x + x", "x", false);
    assert_finding(command, "reduced-precision", "bit for bit as bf16 arithmetic");
}

static TestCommand *explain_as_bf16_erf(double (*function)(double))
{
    g_autofree float *x = test_random_floats(1, COUNT);
    float values[COUNT];
    for (size_t i = 0; i < COUNT; i++) {
        x[i] = bf16(x[i]);
        values[i] = bf16(function(x[i]));
    }
    test_write_npy(test_scratch("x.npy"), x, SIDE, SIDE);
    test_write_npy(test_scratch("got.npy"), values, SIDE, SIDE);
    return test_cli("explain 'erf(x)' --type bf16 --set 'x=@%s' --got '@%s' --json",
                    test_scratch("x.npy"), test_scratch("got.npy"));
}

/* tanh is within 12 % of erf. */
static void test_bf16_function(void)
{
    g_autoptr(TestCommand) right = explain_as_bf16_erf(erf);
    g_assert_cmpint(right->status, ==, 0);
    g_autoptr(TestCommand) wrong = explain_as_bf16_erf(tanh);
    g_assert_cmpint(wrong->status, ==, 1);
    test_assert_contains(test_json_text(wrong, "findings.0.summary"), "than rounding in bf16");
}

static void test_numpy(void)
{
    const char *cases = g_test_get_filename(G_TEST_DIST, "cases", "numpy", NULL);
    g_autoptr(TestCommand) sum = test_cli(
        "explain 'x.sum(1)' --set 'x=@%s/sum.x.npy' --got '@%s/sum.got.npy' --json", cases, cases);
    assert_finding(sum, "operation-order", "bit for bit as f32 sums in NumPy's pairwise order");

    static const char *const convolutions[][3] = {
        {"fft", "operation-order", "FFT"},
        {"flipped", "different-definition", "flipped filter"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(convolutions); i++) {
        g_autoptr(TestCommand) command =
            test_cli("explain 'conv2d(x, w)' --set 'x=@%s/conv2d.x.npy' --set 'w=@%s/conv2d.w.npy' "
                     "--got '@%s/conv2d.%s.npy' --json",
                     cases, cases, cases, convolutions[i][0]);
        assert_finding(command, convolutions[i][1], convolutions[i][2]);
    }
}

/* Most of these sums have one term, and so need no rounding. */
static void test_sparse_bf16(void)
{
    g_autofree float *x = test_random_floats(1, COUNT);
    float sums[SIDE] = {0};
    for (size_t i = 0; i < COUNT; i++) {
        x[i] = i % SIDE == 0 || i < COUNT / 4 ? bf16(x[i]) : 0;
        sums[i / SIDE] += x[i];
    }
    for (size_t i = 0; i < SIDE; i++)
        sums[i] = bf16(sums[i]);
    test_write_npy(test_scratch("x.npy"), x, SIDE, SIDE);
    test_write_npy(test_scratch("got.npy"), sums, 1, SIDE);
    g_autoptr(TestCommand) command = explain("sum(x, axis=1)", "x", false);
    assert_finding(command, "none", "rounded to bf16");
}

/* Logits up to `size` under a causal mask, converted to bf16. With `stepwise`, the logarithm of the
 * sum is in bf16 too. */
static void write_bf16_softmax(float size, bool logarithm, bool stepwise)
{
    g_autofree float *x = test_random_floats(1, COUNT);
    float values[COUNT];
    for (size_t start = 0; start < COUNT; start += SIDE) {
        double sum = 0;
        for (size_t i = start; i < start + SIDE; i++) {
            x[i] = i % SIDE > i / SIDE ? -INFINITY : stepwise ? bf16(size * x[i]) : size * x[i];
            sum += exp((double)bf16(x[i]));
        }
        for (size_t i = start; i < start + SIDE; i++) {
            const double value = bf16(x[i]) - (stepwise ? bf16(log(sum)) : log(sum));
            values[i] = bf16(logarithm ? value : exp(value));
        }
    }
    test_write_npy(test_scratch("x.npy"), x, SIDE, SIDE);
    test_write_npy(test_scratch("got.npy"), values, SIDE, SIDE);
}

static void test_bf16_softmax(void)
{
    write_bf16_softmax(40, false, false);
    g_autoptr(TestCommand) large = explain("softmax(x)", "x", false);
    assert_finding(large, "reduced-precision", "to bf16");
    write_bf16_softmax(1, true, true);
    g_autoptr(TestCommand) stepwise = explain("log_softmax(x)", "x", false);
    assert_finding(stepwise, "reduced-precision", "partial results kept in bf16");
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/array-slips/products", test_products);
    g_test_add_func("/array-slips/bias-within-rounding", test_bias_within_rounding);
    g_test_add_func("/array-slips/other-formula", test_other_formula);
    g_test_add_func("/array-slips/narrowed-output", test_narrowed_output);
    g_test_add_func("/array-slips/blank", test_blank);
    g_test_add_func("/array-slips/outer-product", test_outer_product);
    g_test_add_func("/array-slips/whole-numbers", test_whole_numbers);
    g_test_add_func("/array-slips/sums-of-counts", test_sums_of_counts);
    g_test_add_func("/array-slips/scans", test_scans);
    g_test_add_func("/array-slips/epsilon", test_epsilon);
    g_test_add_func("/array-slips/cancelled-variance", test_cancelled_variance);
    g_test_add_func("/array-slips/cancelled-layer-norm", test_cancelled_layer_norm);
    g_test_add_func("/array-slips/layer-norm-far-from-zero", test_layer_norm_far_from_zero);
    g_test_add_func("/array-slips/tolerance-of-drifting-sum", test_tolerance_of_drifting_sum);
    g_test_add_func("/array-slips/variance-of-equal-values", test_variance_of_equal_values);
    g_test_add_func("/array-slips/biased-variance", test_biased_variance);
    g_test_add_func("/array-slips/bf16-products", test_bf16_products);
    g_test_add_func("/array-slips/bf16-formula", test_bf16_formula);
    g_test_add_func("/array-slips/bf16-function", test_bf16_function);
    g_test_add_func("/array-slips/sparse-bf16", test_sparse_bf16);
    g_test_add_func("/array-slips/bf16-softmax", test_bf16_softmax);
    g_test_add_func("/array-slips/numpy", test_numpy);
    return g_test_run();
}
