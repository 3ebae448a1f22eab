/* One driver's trouble is listed with its reason, and costs the others nothing. */
#include "support/command.h"
#include "support/devices.h"

static char *stand_in(const char *name)
{
    return g_test_build_filename(G_TEST_BUILT, "device", "stand-in", name, NULL);
}

static char *problem_of(const TestCommand *command, const char *library)
{
    for (int i = 0;; i++) {
        g_autofree char *driver = g_strdup_printf("problems.%d.driver", i);
        g_autofree char *summary = g_strdup_printf("problems.%d.summary", i);
        if (g_str_has_suffix(test_json_text(command, driver), library))
            return g_strdup(test_json_text(command, summary));
    }
}

static void assert_problem(const TestCommand *command, const char *library, const char *words)
{
    g_autofree char *summary = problem_of(command, library);
    test_assert_contains(summary, words);
}

static void test_troubles(UlpDevice *device, TestBackEnd back_end G_GNUC_UNUSED)
{
    g_autofree char *crash = stand_in("libcrash.so");
    g_autofree char *hang = stand_in("libhang.so");
    g_autofree char *empty = stand_in("libempty.so");
    const char *no_library = g_test_get_filename(G_TEST_DIST, "cases", "explain.tsv", NULL);
    const char *others = g_getenv("OCL_ICD_FILENAMES");
    g_autoptr(TestCommand) command =
        test_cli("OCL_ICD_FILENAMES='%s:%s:%s:%s:/absent/libgone.so:%s' devices --json --timeout 8",
                 crash, hang, empty, no_library, others != NULL ? others : "");
    g_assert_cmpint(command->status, ==, 0);
    assert_problem(command, "libcrash.so", "crashed: Killed. It last printed: a driver's chatter");
    assert_problem(command, "libhang.so", "hung");
    assert_problem(command, "libempty.so", "finds no device");
    assert_problem(command, "explain.tsv", "invalid ELF header");
    assert_problem(command, "libgone.so", "missing");
    test_assert_contains(command->out, ulp_device_info(device)->platform);
    g_assert_cmpstr(command->err, ==, "");

    g_autoptr(TestCommand) run =
        test_cli("OCL_ICD_FILENAMES='%s:%s' eval x+1 --set x=2 --json --device %s", crash,
                 others != NULL ? others : "", ulp_device_info(device)->id);
    g_assert_cmpint(run->status, ==, 0);
    g_assert_cmpstr(test_json_text(run, "results.0.value"), ==, "0x1.8p+1");
    assert_problem(run, "libcrash.so", "crashed");
}

/* In one process, PoCL's older libstdc++ would make Intel's runtime vanish. */
static void test_both_cpu_drivers(void)
{
    const UlpDevice *pocl = test_device(TEST_POCL);
    const UlpDevice *intel = pocl != NULL ? test_device(TEST_INTEL) : NULL;
    if (intel == NULL)
        return;
    g_autoptr(GArray) drivers = ulp_machine_drivers(test_machine());
    g_autoptr(GString) reversed = g_string_new(NULL);
    for (guint i = drivers->len; i-- > 0;)
        if (g_array_index(drivers, UlpDriverStatus, i).api == ULP_API_OPENCL)
            g_string_append_printf(reversed,
                                   "%s:", g_array_index(drivers, UlpDriverStatus, i).library);
    g_autoptr(TestCommand) command =
        test_cli("OCL_ICD_FILENAMES='%s' devices --json", reversed->str);
    g_auto(GStrv) by_pocl = g_strsplit(command->out, ulp_device_info(pocl)->platform, -1);
    g_auto(GStrv) by_intel = g_strsplit(command->out, "\"Intel(R) OpenCL\"", -1);
    g_assert_cmpuint(g_strv_length(by_pocl), ==, 2);
    g_assert_cmpuint(g_strv_length(by_intel), ==, 2);
}

/* Meson puts the CUDA stand-in's folder on the library path, so that must find no GPU either. */
static void test_without_any_driver(void)
{
    g_autoptr(TestCommand) command =
        test_cli("OCL_ICD_VENDORS=/absent OCL_ICD_FILENAMES= CUDA_VISIBLE_DEVICES= "
                 "STAND_IN_FAULT=cuInit:100 sweep exp --samples 100 --json");
    g_assert_cmpint(command->status, ==, 0);
    g_assert_cmpstr(test_json_text(command, "results.0.device"), ==, "cpu");
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    test_add_on_devices("/drivers/troubles", TEST_POCL | TEST_NVIDIA_OPENCL, test_troubles);
    g_test_add_func("/drivers/both-cpu-drivers", test_both_cpu_drivers);
    g_test_add_func("/drivers/without-any-driver", test_without_any_driver);
    return g_test_run();
}
