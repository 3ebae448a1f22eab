/* GLSL compute shaders in `kernel`, and the fixes that a shader's author is given. */
#include "formula/safe-form.h"
#include "model/flags.h"
#include "probe/formula-kernel.h"
#include "support/command.h"
#include "support/devices.h"
#include "support/scratch.h"

#include <locale.h>
#include <math.h>

#define BUFFERS                                                                                    \
    "layout(local_size_x = 64) in;\n"                                                              \
    "layout(binding = 0) readonly buffer In { float x[]; };\n"                                     \
    "layout(binding = 1) writeonly buffer Out { float y[]; };\n"                                   \
    "layout(push_constant) uniform Push { uint n; float a; };\n"
#define ARGUMENTS "--arg 'in f32[256] = random(1, 8)' --arg 'out f32[256]' --arg 'u32 = 256' "

static const char *write_file(const char *name, const char *text)
{
    const char *path = test_scratch(name);
    g_assert_true(g_file_set_contents(path, text, -1, NULL));
    return path;
}

static TestCommand *run_shader(const UlpDevice *device, const char *source, const char *options)
{
    return test_cli("kernel %s --device %s --risk-display --repeat 2 --json %s",
                    write_file("shader.comp", source), ulp_device_info(device)->id, options);
}

/* `head` comes before the buffers, and `body` runs for each index i below n. */
static TestCommand *run_body(const UlpDevice *device, const char *head, const char *body,
                             const char *options)
{
    g_autofree char *source = g_strdup_printf(
        "#version 450\n%s\n" BUFFERS
        "void main() { uint i = gl_GlobalInvocationID.x; if (i >= n) return; %s }\n",
        head, body);
    return run_shader(device, source, options);
}

static void assert_only_finding(const TestCommand *command, const char *cause, const char *grade)
{
    g_assert_cmpstr(command->err, ==, "");
    g_assert_cmpstr(test_json_text(command, "findings.0.cause"), ==, cause);
    g_assert_cmpstr(test_json_text(command, "findings.0.grade"), ==, grade);
    g_assert_null(test_json(command, "findings.1"));
}

static double output_at(const TestCommand *command, unsigned index)
{
    g_assert_cmpstr(command->err, ==, "");
    g_autofree char *path = g_strdup_printf("results.0.tables.2.columns.0.cells.%u", index);
    return g_ascii_strtod(test_json_text(command, path), NULL);
}

static void test_arguments(UlpDevice *device, G_GNUC_UNUSED TestBackEnd back_end)
{
    write_file("common.glsl", "float twice(float v) { return TWO*v; }\n");
    g_autoptr(TestCommand) command =
        run_shader(device,
                   "#version 450\n"
                   "#extension GL_GOOGLE_include_directive : require\n"
                   "#include \"common.glsl\"\n"
                   "layout(local_size_x_id = 0) in;\n"
                   "layout(constant_id = 1) const int own = 5;\n"
                   "layout(constant_id = 2) const float given = 0;\n"
                   "layout(set = 1, binding = 0) buffer Out { float y[]; };\n"
                   "layout(binding = 7) readonly buffer In { vec4 x[]; };\n"
                   "layout(binding = 2) uniform Block { float u; vec3 v; } block;\n"
                   "layout(push_constant) uniform Push { int p; vec2 q; };\n"
                   "void main() {\n"
                   "  float all[8] = {twice(x[1].z), block.u, block.v.z, p, q.y, own, given,\n"
                   "                  gl_WorkGroupSize.x};\n"
                   "  y[gl_GlobalInvocationID.x] = all[gl_GlobalInvocationID.x]; }\n",
                   "--flags -DTWO=2 --threads 8 --group-size 4 --arg 'x: in f32[8] = index' "
                   "--arg 'y: out f32[8]' --arg 'u: f32 = 1.5' --arg 'v: f32x3 = [1, 2, 3]' "
                   "--arg 'p: i32 = -7' --arg 'q: f32x2 = [8, 9]' --arg 'given: f32 = 0.25'");
    static const double expected[] = {12, 1.5, 3, -7, 9, 5, 0.25, 4};
    for (unsigned i = 0; i < G_N_ELEMENTS(expected); i++)
        g_assert_cmpfloat(output_at(command, i), ==, expected[i]);
    assert_only_finding(command, "none", "accurate");

    write_file("common.glsl", "\nfloat twice(float v) { return misspelt; }\n");
    g_autoptr(TestCommand) misspelt = run_body(device, "#include \"common.glsl\"", "", "");
    test_assert_contains(misspelt->err, "common.glsl:2: error");
}

/* The sum rounds x to a whole number, unless it is folded away. */
static void test_regrouping(UlpDevice *device, G_GNUC_UNUSED TestBackEnd back_end)
{
    const char *options = ARGUMENTS "--arg 'f32 = 12582912'";
    g_autoptr(TestCommand) fixed =
        run_body(device, "", "precise float r = (x[i] + a) - a; y[i] = r;", options);
    assert_only_finding(fixed, "none", "accurate");
    g_assert_cmpfloat(output_at(fixed, 0), ==, rint(output_at(fixed, 0)));

    g_autoptr(TestCommand) plain = run_body(device, "", "y[i] = (x[i] + a) - a;", options);
    if (output_at(plain, 0) == output_at(fixed, 0)) {
        assert_only_finding(plain, "none", "accurate");
        return;
    }
    assert_only_finding(plain, "optimizer", "broken");
    g_assert_cmpstr(test_json_text(plain, "findings.0.evidence"), ==, "proved");
    test_assert_contains(test_json_text(plain, "findings.0.fix.snippet"), "precise float");
}

/* Lavapipe never fuses, but takes a common factor out. */
static void test_no_fusion_suspected(UlpDevice *device, G_GNUC_UNUSED TestBackEnd back_end)
{
    g_autoptr(TestCommand) command =
        run_body(device, "", "y[i] = x[i]*a + x[n - 1 - i]*a;", ARGUMENTS "--arg 'f32 = 0.3'");
    g_assert_cmpint(command->status, ==, 0);
    g_assert_null(strstr(command->out, "fma-contraction"));
}

static void test_faults(UlpDevice *device, G_GNUC_UNUSED TestBackEnd back_end)
{
    static const struct {
        const char *body, *cause, *part;
    } cases[] = {
        {"y[i] = a; y[i + 1] = a;", "out-of-bounds", "writes past the end of argument 2 (y)"},
        {"y[i] = uintBitsToFloat(floatBitsToUint(x[i + 1]) >> 2);", "out-of-bounds",
         "argument 1 (x)"},
        {"if (i != 9) y[i] = x[i];", "unwritten-output", "1 of the 256"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(TestCommand) command =
            run_body(device, "", cases[i].body, ARGUMENTS "--arg 'f32 = 1'");
        assert_only_finding(command, cases[i].cause, "broken");
        test_assert_contains(test_json_text(command, "findings.0.summary"), cases[i].part);
    }
}

/* A fix's execution mode, pasted into the shader, does what its flag does. */
static void test_execution_modes(UlpDevice *device, G_GNUC_UNUSED TestBackEnd back_end)
{
    static const struct {
        UlpFlagId flag;
        const char *body, *options, *cause;
        double expected;
    } cases[] = {
        {ULP_FLAG_VK_PRESERVE_NAN, "y[i] = a - a;", ARGUMENTS "--arg 'f32 = inf'", "nan-handling",
         NAN},
        {ULP_FLAG_VK_DENORM_PRESERVE, "y[i] = a*a;", ARGUMENTS "--arg 'f32 = 0x1p-70'",
         "flush-to-zero", 0x1p-140},
    };
    const UlpDeviceInfo *info = ulp_device_info(device);
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autofree char *lines =
            ulp_settings_snippet(info->api, ulp_flag(cases[i].flag)->option, ULP_FMA_DEFAULT);
        g_autoptr(TestCommand) fixed = run_body(device, lines, cases[i].body, cases[i].options);
        if (ulp_flag_unsupported(cases[i].flag, info) != NULL) {
            test_assert_contains(fixed->err, "Float32, which this device lacks");
            continue;
        }
        assert_only_finding(fixed, "none", "accurate");
        g_assert_true(ulp_same(output_at(fixed, 0), cases[i].expected));
        g_autoptr(TestCommand) plain = run_body(device, "", cases[i].body, cases[i].options);
        if (!ulp_same(output_at(plain, 0), cases[i].expected))
            test_assert_contains(plain->out, cases[i].cause);
    }
}

/* The control for NaN also changes which rewrites a compiler makes. */
static void test_rewrite_is_not_nan_handling(UlpDevice *device, G_GNUC_UNUSED TestBackEnd back_end)
{
    static const char *const cases[][2] = {
        {"float u = x[i], v = x[n - 1 - i] + a; y[i] = sqrt(u*v - x[n - 1 - i]*u);",
         ARGUMENTS "--arg 'f32 = 0'"},
        {"y[i] = sqrt(0.5 - ((x[i] + a) - a));", ARGUMENTS "--arg 'f32 = 1e10'"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(TestCommand) command = run_body(device, "", cases[i][0], cases[i][1]);
        g_assert_cmpstr(command->err, ==, "");
        g_assert_null(strstr(command->out, "nan-handling"));
    }
    g_autoptr(TestCommand) pole =
        test_cli("eval '1/((a + b) - a)' --set a=1e10 --set b=1 --device %s --json",
                 ulp_device_info(device)->id);
    g_assert_cmpstr(test_json_text(pole, "findings.0.cause"), !=, "nan-handling");
    g_assert_null(strstr(pole->out, "The difference is small"));
    g_autoptr(TestCommand) folded =
        test_cli("eval 'x*0' --set x=inf --flags=--preserve-nan --device %s --json",
                 ulp_device_info(device)->id);
    g_assert_cmpstr(test_json_text(folded, "findings.0.cause"), !=, "unknown");
}

/* Lavapipe squares a negative base, but under the control takes its logarithm. It also normalizes
 * tiny vectors by other code there. */
static void test_control_without_specials(UlpDevice *device, G_GNUC_UNUSED TestBackEnd back_end)
{
    static const char *const cases[][2] = {
        {"y[i] = pow(a*x[i], 2.0);", ARGUMENTS "--arg 'f32 = -1'"},
        {"y[i] = normalize(vec2(a*x[i])).x;", ARGUMENTS "--arg 'f32 = 1e-21'"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(TestCommand) command = run_body(device, "", cases[i][0], cases[i][1]);
        g_assert_cmpstr(command->err, ==, "");
        g_assert_null(strstr(command->out, "SignedZeroInfNanPreserve"));
        if (g_str_equal(test_json_text(command, "findings.0.cause"), "nan-handling"))
            g_assert_cmpstr(test_json_text(command, "findings.0.evidence"), ==, "possible");
    }
}

/* NVIDIA's driver computes this otherwise under the control, though no value is special. */
static void test_hash_is_not_nan_handling(UlpDevice *device, G_GNUC_UNUSED TestBackEnd back_end)
{
    g_autoptr(TestCommand) command = run_body(
        device, "", "y[i] = fract(sin(dot(vec2(x[i], x[i]*a), vec2(12.9898, 78.233)))*43758.5453);",
        ARGUMENTS "--arg 'f32 = 0.37'");
    g_assert_cmpstr(command->err, ==, "");
    g_assert_cmpstr(test_json_text(command, "findings.0.cause"), !=, "nan-handling");
}

static void test_nan_fix_is_the_control(UlpDevice *device, G_GNUC_UNUSED TestBackEnd back_end)
{
    g_autoptr(TestCommand) command =
        test_cli("eval 'a - a' --set a=nan --device %s --json", ulp_device_info(device)->id);
    g_assert_cmpstr(command->err, ==, "");
    if (command->status != 0)
        test_assert_contains(test_json_text(command, "findings.0.fix.snippet"),
                             "SignedZeroInfNanPreserve");
}

/* Left of -4, lavapipe multiplies the large constants first, and overflows. */
static void test_allowed_excuses_no_other_fault(UlpDevice *device,
                                                G_GNUC_UNUSED TestBackEnd back_end)
{
    g_autoptr(TestCommand) command = test_cli("sweep 'x < -4 ? x*1e-30*1e30*1e30 : "
                                              "pow(x, 3)' --samples 4096 --device %s --json",
                                              ulp_device_info(device)->id);
    g_assert_cmpstr(test_json_text(command, "findings.0.cause"), ==, "different-definition");
    g_assert_cmpstr(test_json_text(command, "findings.0.grade"), ==, "broken");
}

/* OUTPUT makes the probe of any device flush. */
static void test_flush_without_control(UlpDevice *device, G_GNUC_UNUSED TestBackEnd back_end)
{
    if (ulp_device_info(device)->subnormals) {
        g_test_skip("this device can keep subnormals");
        return;
    }
    const char *body = "y[i] = abs(a) < 1e-30 ? 0 : a;";
    g_autoptr(TestCommand) tiny =
        run_body(device, "", body, ARGUMENTS "--arg 'f32 = 1e-40' --flags -DOUTPUT=0.0f");
    assert_only_finding(tiny, "flush-to-zero", "degraded");
    g_assert_cmpstr(test_json_text(tiny, "findings.0.evidence"), ==, "possible");
    g_autoptr(TestCommand) normal =
        run_body(device, "", body, ARGUMENTS "--arg 'f32 = 1e-35' --flags -DOUTPUT=0.0f");
    assert_only_finding(normal, "none", "accurate");
}

static void test_explain_gives_glsl(UlpDevice *device, G_GNUC_UNUSED TestBackEnd back_end)
{
    static const char *const cases[][2] = {
        {"'pow(a, b)' --set a=-2 --set b=2 --got nan", "float safe_pow"},
        {"'pow(a, b)' --set a=-2 --set b=2 --got nan --for glsl", "float safe_pow"},
        {"'(a + b) - a' --set a=1e10 --set b=1 --got 1", "precise float"},
        {"'a - b*floor(a/b)' --set a=41 --set b=41 --got 41", "approximate-divide"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(TestCommand) command =
            test_cli("explain %s --device %s", cases[i][0], ulp_device_info(device)->id);
        test_assert_contains(command->out, cases[i][1]);
        g_assert_null(strstr(command->out, "-cl-"));
        g_assert_null(strstr(command->out, "without fast math"));
    }
}

static void test_refusals(UlpDevice *device, G_GNUC_UNUSED TestBackEnd back_end)
{
    static const struct {
        const char *head, *body, *options, *part;
    } cases[] = {
        {"layout(binding = 2, r32f) uniform image2D image;", "y[i] = imageSize(image).x;", "",
         "takes an image"},
        {"layout(binding = 2) buffer Each { float v; } each[2];", "y[i] = each[1].v;", "",
         "array of buffers"},
        {"#extension GL_EXT_buffer_reference : require\n"
         "layout(buffer_reference) buffer Far { float v; };\n"
         "layout(binding = 2) buffer Near { Far far; };",
         "y[i] = far.v;", "", "needs GL_EXT_buffer_reference"},
        {"shared float much[1 << 20];", "much[i] = a; y[i] = much[n];", "",
         "maxComputeSharedMemorySize"},
        {"struct P { vec3 p; vec2 q; }; layout(binding = 2) writeonly buffer Ps { P ps[]; };",
         "ps[i] = P(vec3(a), vec2(a));", "--arg 'ps: out f32[512]'", "has padding"},
        {"", "y[i] = gl_FragCoord.x;", "", "gl_FragCoord"},
        {"", "y[i] = a;", "--group-size 32", "requires groups of 64"},
        {"", "y[i] = a;", "--shared 64", "neither --shared nor --offset"},
        {"", "y[i] = a;", "--flags -cl-mad-enable", "Unknown flag"},
        {"", "y[i] = a;", "--arg 'y: out f64[4]'", "argument 2 (y)"},
        {"", "y[i] = a;", "--name other", "other"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(TestCommand) command =
            run_body(device, cases[i].head, cases[i].body, cases[i].options);
        test_assert_contains(command->err, cases[i].part);
        g_assert_cmpint(command->status, ==, 2);
    }
}

/* Each form is right as a formula, and compiles as the GLSL that the user is shown. */
static void test_safe_forms(UlpDevice *device, G_GNUC_UNUSED TestBackEnd back_end)
{
    static const struct {
        const char *operation, *formula;
        double row[2], expected;
    } cases[] = {
        {"mod", "mod(a, b)", {41, 41}, 0},
        {"floor/", "floor(a/b)", {41, 41}, 1},
        {"pow", "pow(a, b)", {-2, 3}, -8},
        {"sqrt", "sqrt(a)", {-1e-9F}, 0},
        {"asin", "asin(a)", {1.0000001F}, G_PI_2},
        {"acos", "acos(a)", {-1.0000001F}, G_PI},
        {"tanh", "tanh(a)", {100}, 1},
        {"sinh", "sinh(a)", {1e-8F}, 1e-8},
        {"asinh", "asinh(a)", {-1e20F}, -46.744849},
        {"atanh", "atanh(a)", {1e-8F}, 1e-8},
        {"log", "log(a)", {1 + 0x1p-23}, 0x1p-23},
        {"sin", "sin(a)", {300000}, 0.10706365},
        {"cos", "cos(a)", {300000}, -0.99425217},
        {"tan", "tan(a)", {300000}, -0.10768259},
    };
    g_autoptr(UlpRequest) request = test_request("eval", device, "--precise", NULL);
    const UlpSafeForm *forms = ulp_safe_forms();
    g_autoptr(GString) functions = g_string_new(NULL);
    for (unsigned i = 0; forms[i].operation != NULL; i++) {
        size_t k = 0;
        while (!g_str_equal(cases[k].operation, forms[i].operation))
            g_assert_cmpuint(++k, <, G_N_ELEMENTS(cases));
        g_test_message("%s", forms[i].advice);
        const UlpSafeForms form = (UlpSafeForms)1 << i;
        g_autoptr(UlpFormula) formula = ulp_formula_parse(cases[k].formula, NULL);
        for (unsigned other = 0; forms[other].operation != NULL; other++)
            g_assert_cmpint(ulp_safe_forms_for(formula) >> other & 1, ==,
                            g_str_equal(forms[other].operation, forms[i].operation));
        g_autoptr(UlpFormula) safe = ulp_formula_with_safe_forms(formula, form);
        g_autoptr(GError) error = NULL;
        double got = NAN;
        ulp_formula_run(device, safe, request, cases[k].row, 1, &got, NULL, NULL, &error);
        g_assert_no_error(error);
        g_assert_cmpfloat(fabs(got - cases[k].expected), <=, 0.01 * fabs(cases[k].expected));

        g_autofree char *glsl = ulp_safe_forms_glsl(form);
        g_autoptr(GString) renamed = g_string_new(glsl);
        g_autofree char *name = g_strdup_printf("safe%u_", i);
        g_string_replace(renamed, "safe_", name, 0);
        g_string_append_printf(functions, "%s\n", renamed->str);
    }
    g_autoptr(TestCommand) command =
        run_body(device, functions->str, "y[i] = safe0_mod(a, a);", ARGUMENTS "--arg 'f32 = 41'");
    g_assert_cmpfloat(output_at(command, 0), ==, 0);
}

static void test_allowed_is_not_broken(UlpDevice *device, G_GNUC_UNUSED TestBackEnd back_end)
{
    static const char *const commands[] = {
        "eval 'pow(a, b)' --set a=-2 --set b=2",
        "eval 'mod(a, b)' --set a=41 --set b=41",
        "eval 'log2(x)' --set x=1e-45",
        "eval 'sin(x)' --set x=1e30 --flags --mediump",
        "sweep 'sin(x)' --range 1e6:1e9",
        "eval 'floor(a/b)' --set a=41 --set b=41",
        "eval '1 + pow(a, b)' --set a=-2 --set b=2",
        "eval 'a - a' --set a=nan",
        "eval 'a*0' --set a=inf",
        "sweep 'pow(x, 3)' --range -2:2 --samples 4096",
        "sweep 'fract(sin(x)*43758.5453)' --range 0:100",
        "sweep 'sin(x)/x' --range 1e-9:1e-6 --samples 4096",
    };
    for (size_t i = 0; i < G_N_ELEMENTS(commands); i++) {
        g_test_message("%s", commands[i]);
        g_autoptr(TestCommand) command =
            test_cli("%s --device %s --json", commands[i], ulp_device_info(device)->id);
        if (command->status == 0)
            continue;
        g_assert_cmpstr(test_json_text(command, "findings.0.grade"), ==, "degraded");
        g_assert_cmpstr(test_json_text(command, "findings.0.cause"), !=, "toolchain");
        test_assert_contains(test_json_text(command, "findings.0.summary"), "allows that");
        g_assert_cmpstr(test_json_text(command, "results.0.grade"), ==, "degraded");
        if (i < 2)
            test_assert_contains(test_json_text(command, "findings.0.fix.snippet"), "float safe_");
    }
}

/* GLSL's own functions are single operations there, with inherited limits. */
static void test_own_functions(UlpDevice *device, G_GNUC_UNUSED TestBackEnd back_end)
{
    static const char *const formulas[] = {
        "'mod(x, y)' --set y=7.3",
        "'mix(x, y, z)' --set y=7.3 --set z=0.3",
        "'smoothstep(a, b, x)' --set a=1 --set b=99",
        "'radians(x)'",
        "'clamp(x, a, b)' --set a=1 --set b=9",
    };
    for (size_t i = 0; i < G_N_ELEMENTS(formulas); i++) {
        g_test_message("%s", formulas[i]);
        g_autoptr(TestCommand) command = test_cli("eval %s --set x=41 --device %s --json",
                                                  formulas[i], ulp_device_info(device)->id);
        g_assert_cmpstr(test_json_text(command, "results.0.limit"), ==, "within");
    }
}

int main(int argc, char **argv)
{
    setlocale(LC_CTYPE, "C.UTF-8");
    g_test_init(&argc, &argv, NULL);
    test_add_on_devices("/shader/arguments", TEST_VULKAN, test_arguments);
    test_add_on_devices("/shader/regrouping", TEST_VULKAN, test_regrouping);
    test_add_on_devices("/shader/no-fusion-suspected", TEST_LAVAPIPE, test_no_fusion_suspected);
    test_add_on_devices("/shader/faults", TEST_VULKAN, test_faults);
    test_add_on_devices("/shader/execution-modes", TEST_VULKAN, test_execution_modes);
    test_add_on_devices("/shader/rewrite-is-not-nan-handling", TEST_VULKAN,
                        test_rewrite_is_not_nan_handling);
    test_add_on_devices("/shader/control-without-specials", TEST_VULKAN,
                        test_control_without_specials);
    test_add_on_devices("/shader/hash-is-not-nan-handling", TEST_VULKAN,
                        test_hash_is_not_nan_handling);
    test_add_on_devices("/shader/nan-fix-is-the-control", TEST_VULKAN, test_nan_fix_is_the_control);
    test_add_on_devices("/shader/allowed-excuses-no-other-fault", TEST_LAVAPIPE,
                        test_allowed_excuses_no_other_fault);
    test_add_on_devices("/shader/flush-without-control", TEST_VULKAN, test_flush_without_control);
    test_add_on_devices("/shader/explain-gives-glsl", TEST_VULKAN, test_explain_gives_glsl);
    test_add_on_devices("/shader/refusals", TEST_VULKAN, test_refusals);
    test_add_on_devices("/shader/safe-forms", TEST_VULKAN, test_safe_forms);
    test_add_on_devices("/shader/allowed-is-not-broken", TEST_VULKAN, test_allowed_is_not_broken);
    test_add_on_devices("/shader/own-functions", TEST_VULKAN, test_own_functions);
    return g_test_run();
}
