/* `inspect` on PyTorch programs, and on logs of operators. */
#include "inspect/inspecting.h"
#include "probe/program/recording.h"

/* The tests plant their faults in the CPU's operators. */
static TestCommand *inspect(const char *environment, const char *options, const char *arguments)
{
    g_autofree char *program = test_python_program("pytorch-case.py", "torch");
    return program != NULL
               ? test_cli("CUDA_VISIBLE_DEVICES= OMP_NUM_THREADS=1 %s inspect --json %s -- %s %s",
                          environment, options, program, arguments)
               : NULL;
}

static const char *finding_text(const TestCommand *command, int index, const char *key)
{
    g_autofree char *path = g_strdup_printf("findings.%d.%s", index, key);
    return test_json_text(command, path);
}

static void assert_place(const TestCommand *command, int index, const char *name, const char *mark)
{
    g_assert_cmpstr(finding_text(command, index, "location.operator"), ==, name);
    g_assert_cmpstr(finding_text(command, index, "location.file"), ==, "pytorch-case.py");
    g_autofree char *source = NULL;
    g_assert_true(g_file_get_contents(
        g_test_get_filename(G_TEST_DIST, "inspect", "programs", "pytorch-case.py", NULL), &source,
        NULL, NULL));
    g_auto(GStrv) lines = g_strsplit(source, "\n", -1);
    g_autofree char *path = g_strdup_printf("findings.%d.location.line", index);
    const guint line = (guint)test_json_number(command, path);
    g_assert_true(line >= 1 && line <= g_strv_length(lines));
    test_assert_contains(lines[line - 1], mark);
}

static void test_overflow_and_tf32(void)
{
    const char *kept = test_scratch("kept");
    g_autofree char *options = g_strdup_printf("--keep %s", kept);
    g_autoptr(TestCommand) command = inspect("", options, "faulty");
    if (command == NULL)
        return;
    g_autoptr(TestCommand) replayed = test_cli("inspect --recording %s --trust --json", kept);
    const TestCommand *const both[] = {command, replayed};
    for (size_t i = 0; i < G_N_ELEMENTS(both); i++) {
        g_assert_cmpint(both[i]->status, ==, 1);
        assert_place(both[i], 0, "aten.mul_", "the overflow's line");
        test_assert_contains(finding_text(both[i], 0, "summary"), "overflows float16");
        assert_place(both[i], 1, "aten.convolution", "the convolution's line");
        g_assert_cmpstr(finding_text(both[i], 1, "location.module"), ==, "stem.0");
        g_assert_cmpstr(finding_text(both[i], 1, "cause"), ==, "reduced-precision");
        test_assert_contains(finding_text(both[i], 1, "detail"), "to TF32");
    }
    g_assert_cmpstr(finding_text(command, 0, "fix.snippet"), ==, "dtype=torch.bfloat16");
    g_assert_cmpstr(finding_text(command, 0, "fix.tested_on"), ==, "program");
    g_assert_cmpstr(finding_text(command, 1, "evidence"), ==, "proved");
    g_assert_cmpstr(finding_text(command, 1, "fix.tested_on"), ==, "program");
    g_assert_true(json_node_get_boolean(test_json(command, "findings.1.fix.verified")));

    g_auto(GStrv) around =
        g_regex_split_simple("(operators/[\\d-]+)", finding_text(command, 1, "detail"), 0, 0);
    g_autofree char *weight = g_strdup_printf("%s/%s.weight.npy", kept, around[1]);
    g_assert_true(g_file_test(weight, G_FILE_TEST_IS_REGULAR));
}

static void test_fix_mends_output(void)
{
    g_autofree char *program = test_python_program("pytorch-on-stand-in.py", "torch");
    if (program == NULL)
        return;
    const char *output = test_scratch("y.txt");
    g_autoptr(TestCommand) command = test_cli(
        "CUDA_VISIBLE_DEVICES=0 OMP_NUM_THREADS=1 'LD_LIBRARY_PATH=%s' inspect --json "
        "--output %s -- %s tf32 %s",
        g_test_get_filename(G_TEST_BUILT, "device", "stand-in", NULL), output, program, output);
    g_assert_cmpfloat(test_json_number(command, "results.0.launches"), ==, 1);
    assert_place(command, 0, "aten.convolution", "the convolution's line");
    g_assert_cmpstr(finding_text(command, 0, "evidence"), ==, "proved");
    g_assert_cmpstr(test_json_text(command, "results.0.reference"), ==, "CPU path");
    g_assert_cmpfloat(test_json_number(command, "results.0.removed"), >=, 0.99);
    g_assert_null(test_json(command, "findings.1"));
}

static void test_failing_program(void)
{
    g_autoptr(TestCommand) command = inspect("", "", "asserts");
    if (command == NULL)
        return;
    g_assert_cmpint(command->status, ==, 1);
    assert_place(command, 0, "aten.convolution", "the convolution's line");
    test_assert_contains(finding_text(command, 0, "detail"), "then no longer failed");
    test_assert_contains(finding_text(command, 0, "detail"), "Greatest absolute difference");
    test_assert_contains(command->err, "pytorch-case.py will be run");

    g_autoptr(TestCommand) unrelated = inspect("", "", "fails");
    g_assert_cmpint(unrelated->status, ==, 2);
    test_assert_contains(unrelated->err, "no such data");
}

static void test_inner_overflow(void)
{
    g_autoptr(TestCommand) command = inspect("", "", "norm");
    if (command == NULL)
        return;
    assert_place(command, 0, "aten.linalg_vector_norm", "the norm's line");
    test_assert_contains(finding_text(command, 0, "summary"), "module “0” (Tanh, pytorch-case.py:");
    test_assert_contains(finding_text(command, 0, "summary"), "the exact ones fit float32");
}

/* Logs of PyTorch 2.11 on an H100, each with the arrays named, up to a NULL. */
static TestCommand *replay_h100(const char *name, const char *const *arrays)
{
    const char *folder = test_scratch(name);
    g_autofree char *operators = ulp_recording_operators_folder(folder);
    g_assert_true(ulp_recording_start(folder, 0, NULL) && ulp_recording_start(operators, 0, NULL));
    g_autoptr(GFile) packed = g_file_new_for_path(
        g_test_get_filename(G_TEST_DIST, "cases", "h100", "pytorch", name, NULL));
    g_autoptr(GFileInputStream) bytes = g_file_read(packed, NULL, NULL);
    g_autoptr(GZlibDecompressor) gzip = g_zlib_decompressor_new(G_ZLIB_COMPRESSOR_FORMAT_GZIP);
    g_autoptr(GInputStream) text =
        g_converter_input_stream_new(G_INPUT_STREAM(bytes), G_CONVERTER(gzip));
    g_autoptr(GFile) log = g_file_new_build_filename(operators, "log", NULL);
    g_autoptr(GFileOutputStream) out =
        g_file_replace(log, NULL, FALSE, G_FILE_CREATE_NONE, NULL, NULL);
    g_assert_cmpint(g_output_stream_splice(G_OUTPUT_STREAM(out), text,
                                           G_OUTPUT_STREAM_SPLICE_CLOSE_TARGET, NULL, NULL),
                    >, 0);
    for (; arrays != NULL && *arrays != NULL; arrays++) {
        g_autoptr(GFile) from = g_file_new_for_path(
            g_test_get_filename(G_TEST_DIST, "cases", "h100", "pytorch", *arrays, NULL));
        g_autoptr(GFile) to = g_file_new_build_filename(operators, *arrays, NULL);
        g_assert_true(g_file_copy(from, to, G_FILE_COPY_NONE, NULL, NULL, NULL, NULL));
    }
    return test_cli("inspect --recording %s --trust --json", folder);
}

static void test_h100(void)
{
    g_autoptr(TestCommand) overflow = replay_h100("overflow.log.gz", NULL);
    test_assert_contains(finding_text(overflow, 0, "summary"),
                         "(overflow.py:7) overflows float16 in 33 of 1024");
    g_assert_null(test_json(overflow, "findings.1"));

    g_autoptr(TestCommand) resnet =
        replay_h100("resnet.log.gz", (const char *[]){"3783-124.part-x.npy", "3783-124.part-w.npy",
                                                      "3783-124.part-got.npy", NULL});
    test_assert_contains(finding_text(resnet, 0, "summary"), "convolution in the module “conv1”");
    test_assert_contains(finding_text(resnet, 0, "summary"), "rounds its inputs to TF32");
    g_assert_cmpstr(finding_text(resnet, 0, "evidence"), ==, "proved");

    /* cuDNN's layers, three forms of attention, fused optimizers, and overflows under GradScaler */
    g_autoptr(TestCommand) sound = replay_h100("sound.log.gz", NULL);
    g_assert_cmpint(sound->status, ==, 0);
    g_assert_cmpfloat(test_json_number(sound, "results.0.repeated"), ==, 503);
    test_assert_contains(finding_text(sound, 0, "detail"), "only sampled");
}

static void test_backward(void)
{
    g_autoptr(TestCommand) command = inspect("", "", "wrong");
    if (command == NULL)
        return;
    g_assert_cmpint(command->status, ==, 1);
    assert_place(command, 0, "aten.div", "the NaN's line");
    assert_place(command, 1, "aten.tanh_backward", "the wrong gradient's line");
    g_assert_cmpstr(finding_text(command, 1, "grade"), ==, "broken");
    g_assert_cmpstr(finding_text(command, 1, "cause"), ==, "unknown");
}

static void test_underflow(void)
{
    g_autoptr(TestCommand) command = inspect("", "", "underflow");
    if (command == NULL)
        return;
    assert_place(command, 0, "aten.div", "the underflow's line");
    g_assert_cmpstr(finding_text(command, 0, "cause"), ==, "reduced-precision");
    g_assert_cmpstr(finding_text(command, 0, "evidence"), ==, "possible");
    test_assert_contains(finding_text(command, 0, "summary"), "1e-12 underflows float16");
}

static void test_sound(void)
{
    g_assert_true(g_file_set_contents(test_scratch("sitecustomize.py"),
                                      "import sys\nsys.customized = True\n", -1, NULL));
    g_autofree char *environment = g_strdup_printf(
        "CUSTOMIZED=1 PYTHONDONTWRITEBYTECODE=1 PYTHONPATH=%s", test_scratch_folder());
    g_autoptr(TestCommand) command = inspect(environment, "", "sound");
    if (command == NULL)
        return;
    g_assert_cmpstr(finding_text(command, 0, "cause"), ==, "none");
    g_assert_cmpint(command->status, ==, 0);
    g_assert_cmpfloat(test_json_number(command, "results.0.repeated"), >, 100);
    test_assert_contains(finding_text(command, 0, "detail"), "random: uniform_, randn");
    test_assert_contains(finding_text(command, 0, "detail"), "_linalg_eigh");
}

/* One that could not be repeated would leave no verdict. */
static void test_cuda_only_operators(void)
{
    g_autoptr(TestCommand) command = inspect("", "", "cuda_only");
    if (command == NULL)
        return;
    g_assert_cmpstr(finding_text(command, 0, "cause"), ==, "none");
    test_assert_contains(command->out, "_scaled_dot_product_efficient_attention_backward");
}

static void test_compiled(void)
{
    g_autoptr(TestCommand) command = inspect("", "", "compiled");
    if (command == NULL)
        return;
    g_assert_cmpint(command->status, ==, 1);
    test_assert_contains(finding_text(command, 0, "summary"), "no verdict");
    test_assert_contains(finding_text(command, 0, "detail"), "Compiled graphs were not checked");
    test_assert_contains(finding_text(command, 0, "detail"), "an extension's: triton.rows.");
    g_assert_null(strstr(finding_text(command, 0, "detail"), "cut short"));
}

#define CALL(name, rest)                                                                           \
    "operator 1-1 " name " " rest " file=a.py line=3 gpu=1 count=100 shapes=10x10 size=10 "        \
    "spread=10 peak_size=1 peak_spread=1 type=float32 epsilon=1.19e-7 tiny=1e-38\n"
#define OVERFLOW "error=0 inf=1 overflowed=1 largest=7e4 type=float16 epsilon=9.8e-4"
#define END "calls 1\n"

typedef struct {
    const char *name, *log, *cause, *words;
} Logged;

static const Logged logged[] = {
    {"cut-short", CALL("exp", "error=1e-6"), "unknown", "no verdict"},
    {"extension", CALL("exp", "error=1e-6") "uncovered foreign my.op\n" END, "unknown",
     "no verdict"},
    {"nothing-judged", CALL("exp", "") END, "unknown", "no verdict"},
    {"single-value", CALL("exp", "error=1e-4 peak_error=1e-4") END, "unknown", "single values"},
    {"product-without-proof", CALL("mm", "error=3e-3") END, "unknown", "is off by 3e-4"},
    {"cpu-lowers-too", CALL("mm", "error=3e-3 native=3e-3") END, "unknown", "is off by 3e-4"},
    {"fused-gelu", CALL("_addmm_activation", "error=1e-3 fused_gelu=1") END, "different-definition",
     "uses tanh"},
    {"stray-nan", CALL("exp", "error=0 nan=1 stray=2") END, "unknown",
     "2 of 100 values are finite"},
    {"pole", CALL("log", "error=0 inf=1") "escaped 1-1\n" END, "unknown", "makes an infinity"},
    {"pole-as-mask", CALL("log", "error=0 inf=1") "absorbed 1-1\n" END, "none", "within rounding"},
    {"gradient", CALL("mm", OVERFLOW " backward=1") END, "reduced-precision", "overflows float16"},
    {"scaled-gradient",
     CALL("mm", OVERFLOW " backward=1 stray=1") "operator 1-2 _amp_update_scale_\n" END, "none",
     "within rounding"},
};

static void test_log(gconstpointer data)
{
    const Logged *each = data;
    const char *folder = test_scratch("recording");
    g_autofree char *operators = ulp_recording_operators_folder(folder);
    g_assert_true(ulp_recording_start(folder, 0, NULL) && ulp_recording_start(operators, 0, NULL));
    g_autofree char *path = g_build_filename(operators, "log", NULL);
    g_autofree char *log = g_strconcat("loaded operators 2.11.0\n", each->log, NULL);
    g_assert_true(g_file_set_contents(path, g_strdelimit(log, " ", '\t'), -1, NULL));
    g_autoptr(TestCommand) command = test_cli("inspect --recording %s --trust --json", folder);
    test_assert_contains(finding_text(command, 0, "summary"), each->words);
    g_assert_cmpstr(finding_text(command, 0, "cause"), ==, each->cause);
    g_assert_cmpint(command->status, ==, !g_str_equal(each->cause, "none"));
}

/* Inspects pytorch-imitation.sh, whose right output is 1 and 0.01. */
static TestCommand *imitate(const char *call, const char *plain, const char *checked)
{
    const char *expected = test_scratch("expected.txt"), *output = test_scratch("y.txt");
    g_assert_true(g_file_set_contents(expected, "1.00000000 0.0100000000\n", -1, NULL));
    return test_cli(
        "inspect --json --output %s --expected %s -- sh '%s' '%s' %s '%s' '%s'", output, expected,
        g_test_get_filename(G_TEST_DIST, "inspect", "programs", "pytorch-imitation.sh", NULL), call,
        output, plain, checked);
}

static void test_early_read(void)
{
    const char *const early = "1.00000000 0.500000000", *const right = "1.00000000 0.0100000000";
    g_autoptr(TestCommand) alone = imitate("mm error=1e-6", early, right);
    g_assert_cmpstr(finding_text(alone, 0, "cause"), ==, "nondeterminism");
    g_assert_cmpstr(finding_text(alone, 0, "evidence"), ==, "possible");

    g_autoptr(TestCommand) with_tf32 = imitate("mm error=3e-3", early, right);
    g_assert_cmpstr(finding_text(with_tf32, 0, "cause"), ==, "nondeterminism");
    test_assert_contains(finding_text(with_tf32, 1, "summary"), "not the main reason");
    g_assert_null(strstr(finding_text(with_tf32, 1, "detail"), "and now by"));
}

static void test_autocast_grade(void)
{
    const char *const call = "mm error=1e-3 type=float16 epsilon=9.8e-4";
    const char *const near = "1.00048828 0.0110000000", *const far = "1.00048828 0.110000000";
    g_autoptr(TestCommand) usual = imitate(call, near, near);
    g_assert_cmpstr(finding_text(usual, 0, "cause"), ==, "reduced-precision");
    g_assert_cmpstr(finding_text(usual, 0, "grade"), ==, "degraded");
    g_autoptr(TestCommand) worse = imitate(call, far, far);
    g_assert_cmpstr(finding_text(worse, 0, "grade"), ==, "broken");
}

static void test_tf32_fixes(void)
{
    const char *const output = "1.00000000 0.0100000000";
    g_autoptr(TestCommand) cdist = imitate("_euclidean_dist error=8e-3", output, output);
    test_assert_contains(finding_text(cdist, 0, "summary"), "It rounds its inputs to TF32");
    g_assert_null(strstr(finding_text(cdist, 0, "fix.summary"), "flags()"));

    g_autoptr(TestCommand) flags = imitate("_convolution error=3e-3 flags", output, output);
    test_assert_contains(finding_text(flags, 0, "fix.snippet"), "cudnn.allow_tf32 = False");
    test_assert_contains(finding_text(flags, 0, "fix.summary"), "cudnn.flags()");
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    for (size_t i = 0; i < G_N_ELEMENTS(logged); i++) {
        g_autofree char *path = g_strconcat("/pytorch/log/", logged[i].name, NULL);
        g_test_add_data_func(path, &logged[i], test_log);
    }
    g_test_add_func("/pytorch/overflow-and-tf32", test_overflow_and_tf32);
    g_test_add_func("/pytorch/fix-mends-output", test_fix_mends_output);
    g_test_add_func("/pytorch/early-read", test_early_read);
    g_test_add_func("/pytorch/autocast-grade", test_autocast_grade);
    g_test_add_func("/pytorch/tf32-fixes", test_tf32_fixes);
    g_test_add_func("/pytorch/h100", test_h100);
    g_test_add_func("/pytorch/failing-program", test_failing_program);
    g_test_add_func("/pytorch/inner-overflow", test_inner_overflow);
    g_test_add_func("/pytorch/backward", test_backward);
    g_test_add_func("/pytorch/underflow", test_underflow);
    g_test_add_func("/pytorch/sound", test_sound);
    g_test_add_func("/pytorch/cuda-only-operators", test_cuda_only_operators);
    g_test_add_func("/pytorch/compiled", test_compiled);
    return g_test_run();
}
