#include "support/scratch.h"

#include <ftw.h>
#include <glib/gstdio.h>
#include <stdlib.h>

static char *folder;

static void remove_folder(void)
{
    test_scratch_empty();
    g_rmdir(folder);
}

const char *test_scratch_folder(void)
{
    if (folder == NULL) {
        folder = g_dir_make_tmp("ulpscope-test-XXXXXX", NULL);
        g_assert_nonnull(folder);
        /* Some tests give up being root. */
        g_chmod(folder, 0755);
        atexit(remove_folder);
    }
    return folder;
}

static int remove_entry(const char *path, const struct stat *status G_GNUC_UNUSED,
                        int kind G_GNUC_UNUSED, struct FTW *place)
{
    return place->level > 0 ? g_remove(path) : 0;
}

void test_scratch_empty(void)
{
    g_assert_cmpint(nftw(test_scratch_folder(), remove_entry, 16, FTW_DEPTH | FTW_PHYS), ==, 0);
}

static void end_case(gpointer path)
{
    g_free(path);
    test_scratch_empty();
}

const char *test_scratch(const char *name)
{
    char *path = g_build_filename(test_scratch_folder(), name, NULL);
    g_test_queue_destroy(end_case, path);
    return path;
}
