/* Saving to a full disk or a read-only folder: the message names the file and the cause, the
 * result is still printed, and a file that was there stays as it was. */
#include "support/command.h"

#include <glib/gstdio.h>
#include <sched.h>
#include <stdbool.h>
#include <sys/mount.h>
#include <unistd.h>

#define SWEEP "sweep exp --samples 500 --device cpu"

static bool may_mount;

static bool write_setting(const char *path, const char *text)
{
    return g_file_set_contents_full(path, text, -1, G_FILE_SET_CONTENTS_NONE, 0, NULL);
}

/* Mounts in a namespace of its own need no privilege, and end with the process. */
static bool enter_namespace(void)
{
    g_autofree char *user = g_strdup_printf("0 %u 1", getuid());
    g_autofree char *group = g_strdup_printf("0 %u 1", getgid());
    if (getuid() == 0 ? unshare(CLONE_NEWNS) != 0
                      : unshare(CLONE_NEWUSER | CLONE_NEWNS) != 0 ||
                            !write_setting("/proc/self/uid_map", user) ||
                            !write_setting("/proc/self/setgroups", "deny") ||
                            !write_setting("/proc/self/gid_map", group))
        return false;
    return mount(NULL, "/", NULL, MS_REC | MS_PRIVATE, NULL) == 0;
}

static void assert_refused(const char *command, const char *path, const char *cause)
{
    g_autoptr(TestCommand) run = test_cli("%s '%s'", command, path);
    g_assert_cmpint(run->status, ==, 2);
    test_assert_contains(run->err, path);
    test_assert_contains(run->err, cause);
    if (g_str_has_prefix(command, SWEEP))
        test_assert_contains(run->out, "exp(x)");
}

static void assert_nothing_saves(const char *folder, const char *earlier, const char *cause)
{
    g_autofree char *report = g_test_build_filename(G_TEST_BUILT, "fault", "saved.json", NULL);
    g_autoptr(TestCommand) saved = test_cli(SWEEP " --save '%s'", report);
    g_assert_cmpint(saved->status, ==, 0);
    assert_refused(SWEEP " --save", earlier, cause);

    g_autofree char *export = g_strdup_printf("export '%s'", report);
    const char *const names[] = {"a.png", "a.svg", "a.pdf", "a.csv", "a.md"};
    for (size_t i = 0; i < G_N_ELEMENTS(names); i++) {
        g_autofree char *path = g_build_filename(folder, names[i], NULL);
        assert_refused(export, path, cause);
    }

    g_autofree char *text = NULL;
    g_assert_true(g_file_get_contents(earlier, &text, NULL, NULL));
    g_assert_cmpstr(text, ==, "earlier");
    g_autoptr(GDir) entries = g_dir_open(folder, 0, NULL);
    g_assert_cmpstr(g_dir_read_name(entries), ==, "earlier.json");
    g_assert_null(g_dir_read_name(entries));
}

/* The disk has one page, which the earlier file takes. */
static void test_on_small_disk(bool read_only, const char *cause)
{
    g_autofree char *folder = g_test_build_filename(G_TEST_BUILT, "fault", "disk", NULL);
    g_mkdir_with_parents(folder, 0755);
    if (!may_mount || mount("tmpfs", folder, "tmpfs", 0, "nr_blocks=1") != 0) {
        g_test_skip("this process may not mount a disk of its own");
        return;
    }
    g_autofree char *earlier = g_build_filename(folder, "earlier.json", NULL);
    g_assert_true(g_file_set_contents(earlier, "earlier", -1, NULL));
    if (read_only)
        g_assert_cmpint(mount(NULL, folder, NULL, MS_REMOUNT | MS_RDONLY, NULL), ==, 0);
    assert_nothing_saves(folder, earlier, cause);
    g_assert_cmpint(umount(folder), ==, 0);
}

static void test_full_disk(void)
{
    test_on_small_disk(false, "No space left on device");
}

static void test_read_only(void)
{
    test_on_small_disk(true, "Read-only file system");
}

static void test_missing_folder(void)
{
    assert_refused(SWEEP " --save", "/absent/a.json", "No such file or directory");
}

int main(int argc, char **argv)
{
    may_mount = enter_namespace();
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/saving/full-disk", test_full_disk);
    g_test_add_func("/saving/read-only", test_read_only);
    g_test_add_func("/saving/missing-folder", test_missing_folder);
    return g_test_run();
}
