#include "checkup/wrapped.h"

#include "device/icd.h"

/* NAME=VALUE for each variable; or NULL. */
static GStrv variables(void)
{
    g_autoptr(GArray) icds = ulp_icd_list();
    const char *real = NULL;
    for (guint i = 0; i < icds->len; i++)
        if (strstr(g_array_index(icds, UlpIcd, i).library, "pocl") != NULL)
            real = g_array_index(icds, UlpIcd, i).library;
    if (real == NULL)
        return NULL;

    g_autofree char *driver =
        g_build_filename(g_getenv("G_TEST_BUILDDIR"), "checkup", "libtest-driver.so", NULL);
    g_autofree char *lines = g_strdup_printf(
        "OCL_ICD_VENDORS=%s\nTEST_DRIVER_REAL=%s\nOCL_ICD_FILENAMES=\nCUDA_VISIBLE_DEVICES=",
        driver, real);
    return g_strsplit(lines, "\n", -1);
}

char *test_wrapped(void)
{
    g_auto(GStrv) settings = variables();
    if (settings == NULL) {
        g_test_skip("no pocl driver on this machine");
        return NULL;
    }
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
