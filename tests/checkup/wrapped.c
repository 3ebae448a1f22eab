#include "checkup/wrapped.h"

/* NAME=VALUE for each variable; or NULL. */
static GStrv variables(void)
{
    if (test_device(TEST_POCL) == NULL)
        return NULL;
    g_autoptr(GArray) drivers = ulp_machine_drivers(test_machine());
    const char *real = NULL;
    for (guint i = 0; i < drivers->len; i++)
        if (strstr(g_array_index(drivers, UlpDriverStatus, i).library, "pocl") != NULL)
            real = g_array_index(drivers, UlpDriverStatus, i).library;
    g_assert_nonnull(real);

    g_autofree char *driver =
        g_test_build_filename(G_TEST_BUILT, "checkup", "libtest-driver.so", NULL);
    g_autofree char *lines = g_strdup_printf(
        "OCL_ICD_VENDORS=%s\nTEST_DRIVER_REAL=%s\nOCL_ICD_FILENAMES=\nCUDA_VISIBLE_DEVICES=",
        driver, real);
    return g_strsplit(lines, "\n", -1);
}

char *test_wrapped(void)
{
    g_auto(GStrv) settings = variables();
    if (settings == NULL)
        return NULL;
    GString *words = g_string_new(NULL);
    for (char **setting = settings; *setting != NULL; setting++) {
        g_autofree char *quoted = g_shell_quote(*setting);
        g_string_append_printf(words, "%s ", quoted);
    }
    return g_string_free(words, FALSE);
}

bool test_wrap_here(void)
{
    g_auto(GStrv) settings = variables();
    for (char **setting = settings; setting != NULL && *setting != NULL; setting++) {
        g_auto(GStrv) parts = g_strsplit(*setting, "=", 2);
        g_setenv(parts[0], parts[1], TRUE);
    }
    return settings != NULL;
}
