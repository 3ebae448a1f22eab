/* The lines, races and bounds that `kernel` finds. */
#include "planted-kernel.h"
#include "probe/source/patch.h"
#include "report/wording.h"
#include "support/command.h"

#include <locale.h>

static const char fast[] = "-cl-fast-relaxed-math";

/* `arguments` and `settings` (NAME=VALUE) have "|" between their items. */
static UlpRequest *request_for(const UlpDevice *device, const char *flags, const char *source,
                               const char *arguments, const char *settings)
{
    UlpRequest *request =
        test_request("kernel", device, flags, "risk-display", "true", "repeat", "2", NULL);
    g_auto(GStrv) texts = g_strsplit(arguments, "|", -1);
    for (char **text = texts; *text != NULL; text++)
        ulp_request_add(request, "arg", *text);
    g_auto(GStrv) words = g_strsplit_set(settings, "|=", -1);
    for (char **word = words; *word != NULL; word += 2)
        ulp_request_set(request, word[0], word[1]);
    g_autoptr(GBytes) bytes = g_bytes_new(source, strlen(source));
    ulp_request_add_data(request, "source", "k.cl", bytes);
    return request;
}

static UlpReport *run(const UlpDevice *device, const char *flags, const char *source,
                      const char *arguments, const char *settings)
{
    g_autoptr(UlpRequest) request = request_for(device, flags, source, arguments, settings);
    return test_run(request, NULL);
}

static const UlpFinding *assert_first(const UlpReport *report, UlpCause cause, UlpEvidence evidence,
                                      unsigned line, const char *call)
{
    const UlpFinding *finding = report->findings->pdata[0];
    g_test_message("%s %s", finding->summary, finding->detail != NULL ? finding->detail : "");
    g_assert_cmpstr(ulp_cause_name(finding->cause), ==, ulp_cause_name(cause));
    g_assert_true(finding->in_force);
    g_assert_cmpint(ulp_finding_evidence(finding), ==, evidence);
    g_assert_cmpuint(finding->location.line, ==, line);
    g_assert_cmpstr(finding->location.call, ==, call);
    return finding;
}

static void assert_patched(UlpApi api, const char *source, const char *expected)
{
    g_auto(UlpKernelLaunch) launch = {.files = ulp_source_files_new(), .kernel = g_strdup("k")};
    ulp_source_files_add(launch.files, "k", source);
    g_autoptr(GError) error = NULL;
    g_autoptr(UlpOutline) outline = ulp_outline_read(&launch, api, "-D ON", NULL, &error);
    g_assert_no_error(error);
    g_assert_cmpstr(outline->complaint, ==, NULL);
    g_autoptr(GPtrArray) places = ulp_outline_places(outline, ULP_PLACE_ANY);
    g_autoptr(GPtrArray) files = ulp_patch_apply(outline, places, (UlpPatchStyle){.has_f64 = true});
    const char *text = ulp_source_file(files, 0)->text;
    g_assert_cmpuint(strlen(text), >=, strlen(expected));
    g_assert_cmpstr(text + strlen(text) - strlen(expected), ==, expected);
}

static void test_patch_opencl(void)
{
    assert_patched(ULP_API_OPENCL,
                   "#define MAD(a, b) (a * b - M_PI_F)\r\n#define POW native_powr\n"
                   "#define TWICE(a) (a + a)\nfloat unused(float a) { return a * a; }\n"
                   "kernel void k(global float4 *y, float s, int n) {\n#ifdef ON\n"
                   "  y[n * 2] /= /* é * x */ -s * exp(y[0]) + 2.f * 3;\n#endif\n"
                   "  if (n) s = MAD(s, s) / POW(s, TWICE(s) + TWICE(n)); }",
                   "#define MAD(a, b) (strict_sub_float(strict_mul_float(a, b), M_PI_F))\r\n"
                   "#define POW strict_powr\n"
                   "#define TWICE(a) (a + a)\nfloat unused(float a) { return a * a; }\n"
                   "kernel void k(global float4 *y, float s, int n) {\n#ifdef ON\n"
                   "  y[n * 2] = strict_div_float4(y[n * 2], /* é * x */ strict_add_float4("
                   "strict_mul_float4(-s, strict_exp(y[0])), 2.f * 3));\n#endif\n"
                   "  if (n) s = strict_div_float(MAD(s, s), POW(s, strict_add_float(TWICE(s), "
                   "TWICE(n)))); }");
}

static void test_builtins(void)
{
    assert_patched(ULP_API_OPENCL,
                   "kernel void k(global float *y) { float c; float4 v = vload4(0, y);\n"
                   "  y[atomic_inc((global int *)y)] = sincos(as_float(as_uint(v.x)), &c); }",
                   "strict_sincos(as_float(as_uint(v.x)), &c); }");
}

static void test_patch_cuda(void)
{
    assert_patched(ULP_API_CUDA,
                   "template <class T> __device__ T f(T a) { return T(2) * ::exp(a); }\n"
                   "template <class T> __global__ void k(T *y, float s, double d) {\n"
                   "  y[threadIdx.x + 1] = f(y[0]); s = __expf(s) / 3; d += s; }",
                   "template <class T> __device__ T f(T a) { return strict_mul(T(2), "
                   "strict_exp(a)); }\n"
                   "template <class T> __global__ void k(T *y, float s, double d) {\n"
                   "  y[threadIdx.x + 1] = f(y[0]); s = __fdiv_rn(strict_expf(s), 3); "
                   "d = __dadd_rn(d, s); }");
}

static const char gelu[] = "float gauss(float x) { return exp(-x * x); }\n"
                           "kernel void k(global const float *x, global float *y) {\n"
                           "  size_t i = get_global_id(0);\n"
                           "  y[i] = 0.5f * x[i] * (1 + erf(x[i] * 0.70710678f)) + gauss(x[i]);\n"
                           "}\n";
static const char gelu_arguments[] = "in f32[512] = linear(-8, 8)|out f32[512]";

static void test_fast_math(UlpDevice *device, G_GNUC_UNUSED TestBackEnd back_end)
{
    g_autoptr(UlpReport) report = run(device, fast, gelu, gelu_arguments, "no-checker=true");
    const UlpFinding *finding =
        assert_first(report, ULP_CAUSE_RELAXED_FUNCTION, ULP_EVIDENCE_PROVED, 4, "erf");
    test_assert_contains(finding->detail, "The inputs at that index: x = ");
    test_assert_contains(finding->detail, "The nearer output is the one with no math flags");
    test_assert_contains(finding->fix->snippet, "+  y[i] = 0.5f * x[i] * (1 + strict_erf(x[i]");
    g_assert_cmpint(finding->fix->tested_on, ==, ULP_TESTED_ON_KERNEL);
    test_assert_contains(ulp_result_listing(report->results->pdata[0], "lines")->text,
                         ">    4 |   y[i] = 0.5f");
}

static void test_image(UlpDevice *device, G_GNUC_UNUSED TestBackEnd back_end)
{
    g_autoptr(UlpReport) report =
        run(device, fast,
            "#ifndef M_PI_F\n#define M_PI_F 3.14159265f\n#endif\n"
            "kernel void k(read_only image2d_t in, write_only image2d_t out, sampler_t s) {\n"
            "  int2 at = (int2)(get_global_id(0), get_global_id(1));\n"
            "  float4 p = read_imagef(in, s, convert_float2(at) + 0.5f);\n"
            "  write_imagef(out, at, read_imagef(in, at) * (1 + erf(p)) * M_PI_F);\n}\n",
            "in image f32x4[8x8] = linear(-4, 4)|out image f32x4[8x8]|sampler = nearest",
            "threads=8x8|no-checker=true");
    test_assert_contains(
        assert_first(report, ULP_CAUSE_RELAXED_FUNCTION, ULP_EVIDENCE_PROVED, 7, "erf")->detail,
        "The nearer output is the one with no math flags");
}

static void test_without_parser(UlpDevice *device, G_GNUC_UNUSED TestBackEnd back_end)
{
    g_setenv("ULPSCOPE_LIBCLANG", "/nonexistent/libclang.so", TRUE);
    g_autoptr(UlpReport) report = run(device, fast, gelu, gelu_arguments, "no-checker=true");
    g_unsetenv("ULPSCOPE_LIBCLANG");
    const UlpFinding *finding = report->findings->pdata[0];
    g_assert_cmpint(ulp_finding_evidence(finding), ==, ULP_EVIDENCE_POSSIBLE);
    g_assert_true(finding->fix->verified);
    test_assert_contains(finding->detail, "libclang-dev");
}

static void test_parser_crash(void)
{
    g_auto(UlpKernelLaunch) launch = {.files = ulp_source_files_new(), .kernel = g_strdup("k")};
    ulp_source_files_add(launch.files, "k", "#pragma clang __debug crash\n");
    g_autoptr(GError) error = NULL;
    g_assert_null(ulp_outline_read(&launch, ULP_API_OPENCL, "", NULL, &error));
    test_assert_contains(error->message, "libclang failed");
}

static void test_native_root(UlpDevice *device, G_GNUC_UNUSED TestBackEnd back_end)
{
    g_autoptr(UlpReport) report = run(
        device, NULL,
        "kernel void smaller(global const float *p, global const float *q, global const float *r,"
        " global float *e) {\n  size_t i = get_global_id(0); float h = 0.5f*p[i], k = 0.5f*r[i];\n"
        "  e[i] = h + k - native_sqrt((h - k)*(h - k) + q[i]*q[i]);\n}\n",
        "in f32[4096] = random(0, 1)|in f32[4096] = random(0, 1)|in f32[4096] = random(0, 1)|"
        "out f32[4096]",
        "no-checker=true");
    /* Whether native_sqrt is rougher depends on the processor's instructions. */
    const UlpColumn *tried = ulp_result_column(report->results->pdata[0], "runs", "conditions");
    guint row = 0;
    g_assert_true(g_ptr_array_find_with_equal_func(tried->texts, "plain functions for intrinsics",
                                                   g_str_equal, &row));
    if (ulp_column_number(ulp_result_column(report->results->pdata[0], "runs", "different"), row) >
        0)
        assert_first(report, ULP_CAUSE_RELAXED_FUNCTION, ULP_EVIDENCE_PROVED, 3, "native_sqrt");
    else
        g_assert_cmpint(((const UlpFinding *)report->findings->pdata[0])->cause, ==,
                        ULP_CAUSE_NONE);
}

static void test_optimizer(UlpDevice *device, G_GNUC_UNUSED TestBackEnd back_end)
{
    g_autoptr(UlpReport) report =
        run(device, NULL,
            "#pragma OPENCL EXTENSION cl_khr_fp64 : enable\n"
            "kernel void twice(global const double *src, global double *dst) {\n"
            "  uint i = get_global_id(0);\n"
            "  double p = src[i], q = src[64 + i], w = src[128 + i], keep = p;\n"
            "  p = fma(w, q, keep); q = fma(-w, q, keep);\n  barrier(CLK_LOCAL_MEM_FENCE);\n"
            "  keep = p;\n  p = fma(w, q, keep); q = fma(-w, q, keep);\n"
            "  dst[i] = p; dst[64 + i] = q;\n}\n",
            "in f64[192] = random(-1, 1)|out f64[128]", "threads=64|group-size=64");
    const UlpFinding *finding =
        assert_first(report, ULP_CAUSE_OPTIMIZER, ULP_EVIDENCE_PROVED, 0, NULL);
    g_assert_cmpstr(finding->fix->flags, ==, "-cl-opt-disable");
    g_assert_cmpuint(report->findings->len, ==, 1);
}

static void test_nan_test(UlpDevice *device, G_GNUC_UNUSED TestBackEnd back_end)
{
    g_autoptr(UlpReport) report =
        run(device, fast,
            "kernel void induced(global const float *pos, global float *vel, int n) {\n"
            "  int i = get_global_id(0); float v = 0;\n  for (int j = 0; j < n; j++) {\n"
            "    float d = pos[i] - pos[j], r = fabs(d), term = d/(r*r*r);\n"
            "    v += isnormal(term) ? term : 0.f;\n  }\n  vel[i] = v;\n}\n",
            "in f32[256] = random(0, 1)|out f32[256]|i32 = 256", "no-checker=true");
    const UlpFinding *finding =
        assert_first(report, ULP_CAUSE_NAN_HANDLING, ULP_EVIDENCE_PROVED, 5, "isnormal");
    g_test_message("%s", finding->fix->summary);
    g_assert_null(strstr(finding->fix->flags, "finite"));
    g_assert_null(strstr(finding->fix->flags, fast));
}

static bool has_checker_or_skip(const UlpDevice *device)
{
    const bool installed = test_has_checker(device);
    if (!installed)
        g_test_skip("Oclgrind is not installed");
    return installed;
}

static void test_local_race(UlpDevice *device, G_GNUC_UNUSED TestBackEnd back_end)
{
    if (!has_checker_or_skip(device))
        return;
    g_autoptr(UlpReport) report =
        run(device, NULL,
            "kernel void fold(global const uint *x, global uint *sums) {\n  local uint part[128];\n"
            "  size_t l = get_local_id(0);\n  part[l] = x[get_global_id(0)];\n"
            "  for (uint h = get_local_size(0)/2; h; h /= 2) { barrier(CLK_LOCAL_MEM_FENCE); "
            "part[l] += part[(l + h) % 128]; }\n"
            "  if (l == 0) sums[get_group_id(0)] = part[0];\n}\n",
            "in u32[256] = index|out u32[2]", "group-size=128");
    test_assert_contains(
        assert_first(report, ULP_CAUSE_NONDETERMINISM, ULP_EVIDENCE_PROVED, 5, NULL)->summary,
        "local memory");
}

/* The device runs the first branch. Left to itself, Oclgrind takes the second. */
static void test_device_branch(UlpDevice *device, G_GNUC_UNUSED TestBackEnd back_end)
{
    if (!has_checker_or_skip(device))
        return;
    g_autoptr(UlpReport) report =
        run(device, NULL,
            "#line 100 \"generated.cl\"\nkernel void k(global const float *x, global float *y) {\n"
            "  local float t[64]; int l = get_local_id(0);\n"
            "#if defined(cl_intel_required_subgroup_size) && __OPENCL_VERSION__ >= 200\n"
            "  t[l] = x[l]; y[l] = t[l ^ 1];\n#else\n  y[l] = x[l + 1];\n#endif\n}\n",
            "in f32[64] = random(0, 1)|out f32[64]", "group-size=64");
    assert_first(report, ULP_CAUSE_NONDETERMINISM, ULP_EVIDENCE_PROVED, 5, NULL);
    for (guint i = 0; i < report->findings->len; i++)
        g_assert_cmpint(((const UlpFinding *)report->findings->pdata[i])->cause, !=,
                        ULP_CAUSE_OUT_OF_BOUNDS);
}

static void test_device_intrinsic(UlpDevice *device, G_GNUC_UNUSED TestBackEnd back_end)
{
    g_autoptr(UlpReport) report = run(device, NULL,
                                      "kernel void k(global const float *x, global float *y) {\n"
                                      "#ifdef cl_intel_required_subgroup_size\n#define ROOT "
                                      "native_sqrt\n#else\n#define ROOT\n#endif\n"
                                      "  y[get_global_id(0)] = ROOT(x[get_global_id(0)]);\n}\n",
                                      "in f32[64] = random(0, 1)|out f32[64]", "no-checker=true");
    const UlpColumn *tried = ulp_result_column(report->results->pdata[0], "runs", "conditions");
    g_assert_true(g_ptr_array_find_with_equal_func(tried->texts, "plain functions for intrinsics",
                                                   g_str_equal, NULL));
}

/* The flag changes last digits, and Oclgrind cannot run assembly. */
static void test_unchecked_races(UlpDevice *device, G_GNUC_UNUSED TestBackEnd back_end)
{
    g_autoptr(UlpReport) report =
        run(device, "-cl-single-precision-constant",
            "#pragma OPENCL EXTENSION cl_khr_fp64 : enable\n"
            "kernel void k(global const float *x, global float *y) {\n"
            "  y[get_global_id(0)] = x[get_global_id(0)] * 0.1; __asm__ volatile(\"\");\n}\n",
            "in f32[64] = random(1, 2)|out f32[64]", "");
    const UlpFinding *finding = report->findings->pdata[0];
    g_assert_cmpint(finding->grade, ==, ULP_ACCURATE);
    g_assert_nonnull(finding->guilty_flags);
    test_assert_contains(finding->detail, "A race can stay hidden");
}

static void test_bounds(UlpDevice *device, G_GNUC_UNUSED TestBackEnd back_end)
{
    static const char *const cases[][3] = {
        {"c[i] = a[i] + b[i];", "threads=1024", "writes past the end of argument 3 (c)"},
        {"c[i] = b[i + 1];", "", "before the start of argument 2 (b)"},
        {"c[i - 1] = a[i];", "", "writes before the start of argument 3 (c)"},
        {"c[i] = c[1000];", "", "before the start of an output"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autofree char *source = g_strdup_printf(
            "kernel void k(global const float *a, global const float *b, global float *c) {\n"
            "  int i = get_global_id(0);\n  %s\n}\n",
            cases[i][0]);
        g_autoptr(UlpRequest) request =
            request_for(device, NULL, source,
                        "in f32[1000] = index|in f32[1000] = index|out f32[1000]", cases[i][1]);
        if (i < 2) {
            g_autoptr(UlpReport) checked = test_run(request, NULL);
            assert_first(checked, ULP_CAUSE_OUT_OF_BOUNDS, ULP_EVIDENCE_PROVED, 3, NULL);
        }
        ulp_request_set(request, "no-checker", "true");
        g_autoptr(UlpReport) report = test_run(request, NULL);
        test_assert_contains(
            assert_first(report, ULP_CAUSE_OUT_OF_BOUNDS, ULP_EVIDENCE_PROVED, 0, NULL)->summary,
            cases[i][2]);
        g_assert_cmpint(ulp_result_number(report->results->pdata[0], "unwritten") > 0, ==, i == 2);
    }
}

static void assert_asks_for(const UlpReport *report, const char *options)
{
    const UlpFinding *finding = report->findings->pdata[0];
    g_autofree char *end = g_strdup_printf("own values with %s.", options);
    test_assert_contains(finding->summary, end);
    g_assert_true(ulp_finding_is_untested(finding));
    g_assert_cmpuint(report->findings->len, ==, 1);
    g_assert_cmpint(ulp_report_grade(report), ==, ULP_ACCURATE);
}

static void test_made_up(UlpDevice *device, G_GNUC_UNUSED TestBackEnd back_end)
{
    g_autoptr(UlpReport) report = run(device, NULL,
                                      "kernel void k(global const float *x, global float *y) {\n"
                                      "  y[get_global_id(0)] = x[(int)get_global_id(0) - 1];\n}\n",
                                      "y: out f32[64]", "");
    assert_first(report, ULP_CAUSE_OUT_OF_BOUNDS, ULP_EVIDENCE_POSSIBLE, 2, NULL);
    assert_asks_for(report, "--arg");

    g_autoptr(UlpReport) nans =
        run(device, NULL, "kernel void k(global float *y) { y[get_global_id(0)] = NAN; }", "",
            "no-checker=true");
    assert_asks_for(nans, "--arg, --threads");
}

static void test_launch_in_doubt(UlpDevice *device, G_GNUC_UNUSED TestBackEnd back_end)
{
    const char *source = "kernel void k(global const int *x, global int *y, local int *t) {\n"
                         "  t[get_local_id(0)] = x[get_global_id(0)];\n"
                         "  barrier(CLK_LOCAL_MEM_FENCE);\n"
                         "  y[get_global_id(0)] = t[15 - get_local_id(0) % 16];\n}\n";
    const char *arguments = "in i32[32] = index|out i32[32]|local i32[16]";
    g_autoptr(UlpReport) guessed = run(device, NULL, source, arguments, "");
    assert_asks_for(guessed, "--group-size");
    g_autoptr(UlpReport) given = run(device, NULL, source, arguments, "group-size=16");
    assert_first(given, ULP_CAUSE_NONE, ULP_EVIDENCE_PROVED, 0, NULL);
    g_assert_cmpuint(given->findings->len, ==, 1);

    g_autoptr(UlpReport) pairs =
        run(device, NULL,
            "kernel void k(global const int *x, global int *y) {\n"
            "  int i = get_global_id(0); y[i] = x[2 * i] + x[2 * i + 1]; }",
            "in i32[32] = index|out i32[16]", "no-checker=true");
    assert_asks_for(pairs, "--threads");
}

static void test_fusion_beside_fast_math(UlpDevice *device, G_GNUC_UNUSED TestBackEnd back_end)
{
    g_autoptr(UlpReport) report =
        run(device, fast,
            "kernel void k(global float *y, int n) { float sum = 0;\n"
            "  for (int i = 0; i < n; i++) sum += 1 / (1 + i * y[0] * i);\n  y[0] = sum; }",
            "inout f32[1] = 1e-7|i32 = 4096", "no-checker=true");
    for (guint i = 0; i < report->findings->len; i++) {
        const UlpFinding *finding = report->findings->pdata[i];
        g_test_message("%s", finding->summary);
        if (finding->cause == ULP_CAUSE_FMA_CONTRACTION)
            g_assert_cmpint(ulp_finding_evidence(finding), ==, ULP_EVIDENCE_POSSIBLE);
    }
}

static void test_atomics(UlpDevice *device, G_GNUC_UNUSED TestBackEnd back_end)
{
    g_autoptr(UlpReport) loop =
        run(device, NULL,
            "kernel void k(global uint *sum) {\n  uint old;\n  do old = *sum;\n"
            "  while (atomic_cmpxchg(sum, old, old + 2) != old);\n}\n",
            "inout u32[1] = 0", "threads=4");
    test_assert_contains(assert_first(loop, ULP_CAUSE_NONE, ULP_EVIDENCE_PROVED, 0, NULL)->detail,
                         "compare-and-swap");

    g_autoptr(UlpReport) peek = run(device, NULL,
                                    "kernel void k(global uint *sum, global uint *seen) {\n"
                                    "  atomic_inc(sum);\n  seen[get_global_id(0)] = *sum;\n}\n",
                                    "inout u32[1] = 0|out u32[4]", "");
    test_assert_contains(
        assert_first(peek, ULP_CAUSE_NONDETERMINISM, ULP_EVIDENCE_PROVED, 2, NULL)->summary,
        "writes on line 2 what another reads on line 3");
    for (guint i = 0; i < peek->findings->len; i++)
        g_assert_null(
            strstr(((const UlpFinding *)peek->findings->pdata[i])->summary, "writes on line 3"));
}

static void test_devices(UlpDevice *device, G_GNUC_UNUSED TestBackEnd back_end)
{
    const UlpDevice *other = test_device(TEST_POCL);
    if (other == NULL)
        return;
    g_autoptr(UlpRequest) request =
        request_for(device, NULL,
                    "kernel void k(global float *y) {\n"
                    "  float x = y[get_global_id(0)];\n"
                    "  y[get_global_id(0)] = (erf(x) - 0.9999f) * 1e4f;"
                    "\n}\n",
                    "inout f32[256] = linear(2.7, 2.8)", "no-checker=true");
    ulp_request_set(request, "against", ulp_device_info(other)->id);
    g_autoptr(UlpReport) report = test_run(request, NULL);
    assert_first(report, ULP_CAUSE_LIBRARY_ROUNDING, ULP_EVIDENCE_PROVED, 3, "erf");

    /* A difference between two libraries does not rest on an unused, made-up argument. */
    g_autoptr(UlpRequest) partial =
        request_for(device, NULL,
                    "kernel void k(global float *y, int unused) {\n"
                    "  y[get_global_id(0)] = (erf(y[get_global_id(0)]) - 0.9999f) * 1e4f;\n}\n",
                    "inout f32[256] = linear(2.7, 2.8)", "no-checker=true");
    ulp_request_set(partial, "against", ulp_device_info(other)->id);
    g_autoptr(UlpReport) possible = test_run(partial, NULL);
    g_assert_cmpint(
        assert_first(possible, ULP_CAUSE_LIBRARY_ROUNDING, ULP_EVIDENCE_POSSIBLE, 2, "erf")->grade,
        ==, ULP_DEGRADED);
}

static void test_planted(UlpDevice *device, G_GNUC_UNUSED TestBackEnd back_end)
{
    static const PlantedFault faults[] = {PLANTED_INTRINSIC, PLANTED_FUSED, PLANTED_RACE,
                                          PLANTED_NOTHING};
    for (guint32 i = 0; i < G_N_ELEMENTS(faults); i++) {
        g_auto(PlantedKernel) kernel = planted_kernel_new(device, faults[i], i, 12, 64);
        g_autoptr(UlpReport) report = test_run(kernel.request, NULL);
        const UlpFinding *first = report->findings->pdata[0];
        g_test_message("%s:%u: %s %s", kernel.file, kernel.line, first->summary, first->detail);
        g_assert_true(planted_kernel_is_found(&kernel, report));
    }
}

int main(int argc, char **argv)
{
    setlocale(LC_CTYPE, "C.UTF-8");
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/lines/patch-opencl", test_patch_opencl);
    g_test_add_func("/lines/builtins", test_builtins);
    g_test_add_func("/lines/patch-cuda", test_patch_cuda);
    g_test_add_func("/lines/parser-crash", test_parser_crash);
    test_add_on_devices("/lines/fast-math", TEST_INTEL, test_fast_math);
    test_add_on_devices("/lines/image", TEST_INTEL, test_image);
    test_add_on_devices("/lines/without-parser", TEST_INTEL, test_without_parser);
    test_add_on_devices("/lines/native-root", TEST_INTEL, test_native_root);
    test_add_on_devices("/lines/optimizer", TEST_INTEL, test_optimizer);
    test_add_on_devices("/lines/nan-test", TEST_INTEL, test_nan_test);
    test_add_on_devices("/lines/local-race", TEST_OPENCL, test_local_race);
    test_add_on_devices("/lines/device-branch", TEST_INTEL, test_device_branch);
    test_add_on_devices("/lines/device-intrinsic", TEST_INTEL, test_device_intrinsic);
    test_add_on_devices("/lines/unchecked-races", TEST_POCL, test_unchecked_races);
    test_add_on_devices("/lines/bounds", TEST_INTEL, test_bounds);
    test_add_on_devices("/lines/made-up", TEST_INTEL, test_made_up);
    test_add_on_devices("/lines/launch-in-doubt", TEST_INTEL, test_launch_in_doubt);
    test_add_on_devices("/lines/fusion-beside-fast-math", TEST_INTEL, test_fusion_beside_fast_math);
    test_add_on_devices("/lines/atomics", TEST_INTEL, test_atomics);
    test_add_on_devices("/lines/devices", TEST_INTEL, test_devices);
    test_add_on_devices("/lines/planted", TEST_INTEL | TEST_CUDA, test_planted);
    return g_test_run();
}
