#include "plot/file.h"

#include "base/error.h"

#include <errno.h>
#include <fcntl.h>
#include <glib/gi18n.h>
#include <glib/gstdio.h>
#include <stdlib.h>
#include <unistd.h>

bool ulp_file_fail_to_save(const char *path, const char *reason, GError **error)
{
    g_autofree char *name = g_filename_display_name(path);
    return ulp_fail(error, ULP_ERROR_INPUT, _("Could not save “%s”: %s"), name, reason);
}

/* Closes the file. Returns 0, or what went wrong as an errno value. */
static int write_and_close(int file, const char *content, size_t length, bool durable)
{
    int cause = 0;
    while (length > 0 && cause == 0) {
        const ssize_t written = write(file, content, length);
        if (written >= 0) {
            content += written;
            length -= (size_t)written;
        } else if (errno != EINTR) {
            cause = errno;
        }
    }
    if (cause == 0 && durable && fsync(file) != 0 && errno != EINVAL)
        cause = errno;
    return close(file) != 0 && cause == 0 ? errno : cause;
}

static int write_in_place(const char *path, const char *content, size_t length)
{
    const int file = open(path, O_WRONLY | O_CLOEXEC);
    return file < 0 ? errno : write_and_close(file, content, length, false);
}

static int replace(const char *path, const GStatBuf *old, const char *content, size_t length)
{
    if (old != NULL && access(path, W_OK) != 0)
        return errno;
    g_autofree char *resolved = realpath(path, NULL);
    const char *target = resolved != NULL ? resolved : path;
    g_autofree char *folder = g_path_get_dirname(target);
    g_autofree char *temporary = g_build_filename(folder, ".ulpscope-XXXXXX", NULL);
    const int file =
        g_mkstemp_full(temporary, O_WRONLY | O_CLOEXEC, old ? (int)(old->st_mode & 0777) : 0666);
    if (file < 0)
        return errno;
    int cause = write_and_close(file, content, length, true);
    if (cause == 0 && g_rename(temporary, target) != 0)
        cause = errno;
    if (cause != 0)
        g_unlink(temporary);
    return cause;
}

bool ulp_file_save(const char *path, const char *content, size_t length, GError **error)
{
    GStatBuf old;
    const bool exists = g_stat(path, &old) == 0;
    const int cause = exists && !S_ISREG(old.st_mode)
                          ? write_in_place(path, content, length)
                          : replace(path, exists ? &old : NULL, content, length);
    return cause == 0 || ulp_file_fail_to_save(path, g_strerror(cause), error);
}
