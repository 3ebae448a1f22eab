/* Drivers that OpenCL allows and that are rare, and drivers that claim work they did not do. */
#include "checkup/wrapped.h"
#include "support/command.h"

typedef struct {
    const char *name;
    const char *variables;
    const char *command;
    int status;
    const char *words; /* in the report, or with status 2 in the message */
} Case;

#define EVAL "eval x*1.5 --set x=3 --device opencl:0"
#define SWEEP "sweep x*1.5 --samples 1000 --device opencl:0"
#define RIGHT_VALUE "\"value\": \"0x1.2p+2\""
#define SKIPS(call) "TEST_DRIVER_CALLS=" call ":skip"

static const Case cases[] = {
    {"opencl-1.1", "TEST_DRIVER_POSE=1.1 TEST_DRIVER_CALLS=clEnqueueFillBuffer:crash", EVAL, 0,
     RIGHT_VALUE},
    {"narrow-groups", "TEST_DRIVER_POSE=narrow", EVAL, 0, RIGHT_VALUE},
    {"narrow-groups-in-a-sweep", "TEST_DRIVER_POSE=narrow", SWEEP, 0, "\"max_ulp\": 0.5,"},
    {"narrow-groups-at-every-input", "TEST_DRIVER_POSE=narrow,gpu",
     "sweep x*1.5 --exhaustive --range 1:1.01 --device opencl:0", 0, "\"max_ulp\": 0.5,"},
    {"no-compiler", "TEST_DRIVER_POSE=no-compiler", EVAL, 2, "has no compiler"},
    {"no-f64", "TEST_DRIVER_POSE=no-f64", EVAL, 0, RIGHT_VALUE},
    {"no-f64-asked-for", "TEST_DRIVER_POSE=no-f64", EVAL " --type f64", 2, "f64 is not supported"},
    {"second-device", "'POCL_DEVICES=pthread basic'", "eval x*1.5 --set x=3 --device opencl:1", 0,
     RIGHT_VALUE},
    {"aborted-kernel", "TEST_DRIVER_POSE=aborts", EVAL, 2, "failed in clEnqueueNDRangeKernel"},
    {"chatter", "TEST_DRIVER_CALLS=clBuildProgram:print,clFinish:print", EVAL, 0, RIGHT_VALUE},
    {"unwritten-value", SKIPS("clEnqueueNDRangeKernel"), EVAL, 1, "unwritten-output"},
    {"unwritten-sweep", SKIPS("clEnqueueNDRangeKernel"), SWEEP, 1, "unwritten-output"},
    {"unwritten-check-up", SKIPS("clEnqueueNDRangeKernel"),
     "check --device opencl:0 --functions exp --types f32 --inputs sampled --in-force-only", 1,
     "unwritten-output"},
    {"unwritten-input", SKIPS("clEnqueueWriteBuffer"), EVAL, 1, "\"grade\": \"broken\""},
    {"unread-output", SKIPS("clEnqueueReadBuffer"), EVAL, 2, "copied nothing"},
};

static void test_case(gconstpointer data)
{
    const Case *each = data;
    g_autofree char *wrapped = test_wrapped();
    if (wrapped == NULL)
        return;
    g_autoptr(TestCommand) command =
        test_cli("%s %s %s --json", wrapped, each->variables, each->command);
    g_assert_cmpint(command->status, ==, each->status);
    if (each->status == 2) {
        test_assert_contains(command->err, each->words);
        return;
    }
    g_assert_nonnull(command->json);
    g_assert_cmpstr(command->err, ==, "");
    test_assert_contains(command->out, each->words);
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autofree char *path = g_strconcat("/devices/", cases[i].name, NULL);
        g_test_add_data_func(path, &cases[i], test_case);
    }
    return g_test_run();
}
