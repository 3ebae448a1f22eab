#include "device/icd.h"

#include <glob.h>
#include <stdbool.h>
#include <stdlib.h>

static void icd_clear(UlpIcd *icd)
{
    g_free(icd->library);
    g_free(icd->origin);
}

static bool same_library(const char *a, const char *b)
{
    if (strchr(a, '/') == NULL || strchr(b, '/') == NULL) {
        g_autofree char *a_name = g_path_get_basename(a);
        g_autofree char *b_name = g_path_get_basename(b);
        return g_str_equal(a_name, b_name);
    }
    g_autofree char *a_file = realpath(a, NULL);
    g_autofree char *b_file = realpath(b, NULL);
    return g_str_equal(a_file != NULL ? a_file : a, b_file != NULL ? b_file : b);
}

static void add_library(GArray *icds, const char *library, const char *origin)
{
    for (guint i = 0; i < icds->len; i++)
        if (same_library(g_array_index(icds, UlpIcd, i).library, library))
            return;
    if (*library == '\0')
        return;
    const UlpIcd icd = {g_strdup(library), g_strdup(origin)};
    g_array_append_val(icds, icd);
}

static void add_icd_file(GArray *icds, const char *path)
{
    g_autofree char *text = NULL;
    if (!g_file_get_contents(path, &text, NULL, NULL))
        return;
    g_strchug(text);
    text[strcspn(text, "\r\n")] = '\0';
    add_library(icds, g_strchomp(text), path);
}

static void add_folder(GArray *icds, const char *folder)
{
    g_autoptr(GDir) entries = g_dir_open(folder, 0, NULL);
    GSList *paths = NULL;
    for (const char *name; entries != NULL && (name = g_dir_read_name(entries)) != NULL;)
        if (g_str_has_suffix(name, ".icd"))
            paths = g_slist_insert_sorted(paths, g_build_filename(folder, name, NULL),
                                          (GCompareFunc)strcmp);
    for (const GSList *path = paths; path != NULL; path = path->next)
        add_icd_file(icds, path->data);
    g_slist_free_full(paths, g_free);
}

static const char *variable_or(const char *name, const char *fallback)
{
    const char *value = g_getenv(name);
    return value != NULL && *value != '\0' ? value : fallback;
}

/* Flatpak's runtimes build their loader to look among the graphics extensions. */
static char *system_folder(void)
{
    glob_t matches = {0};
    const bool in_runtime = g_getenv("FLATPAK_ID") != NULL &&
                            glob("/usr/lib/*/GL/OpenCL/vendors", 0, NULL, &matches) == 0;
    char *folder = g_strdup(in_runtime ? matches.gl_pathv[0] : "/etc/OpenCL/vendors");
    globfree(&matches);
    return folder;
}

GArray *ulp_icd_list(void)
{
    GArray *icds = g_array_new(FALSE, FALSE, sizeof(UlpIcd));
    g_array_set_clear_func(icds, (GDestroyNotify)icd_clear);

    g_auto(GStrv) libraries = g_strsplit(variable_or("OCL_ICD_FILENAMES", ""), ":", -1);
    for (char **library = libraries; *library != NULL; library++)
        add_library(icds, *library, "OCL_ICD_FILENAMES");

    /* ocl-icd also takes one ICD file here, or one library. */
    g_autofree char *system = system_folder();
    const char *usual = variable_or("OPENCL_VENDOR_PATH", system);
    const char *vendors = variable_or("OCL_ICD_VENDORS", usual);
    if (g_file_test(vendors, G_FILE_TEST_IS_DIR)) {
        add_folder(icds, vendors);
    } else if (g_str_has_suffix(vendors, ".icd")) {
        g_autofree char *beside_others = g_build_filename(usual, vendors, NULL);
        add_icd_file(icds,
                     g_file_test(beside_others, G_FILE_TEST_EXISTS) ? beside_others : vendors);
    } else if (strstr(vendors, ".so") != NULL) {
        add_library(icds, vendors, "OCL_ICD_VENDORS");
    }
    return icds;
}
