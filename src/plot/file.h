/* Saving a file for the user: a picture, a report, a table. */
#pragma once

#include <glib.h>
#include <stdbool.h>

/* Atomic: on failure, a file that was there stays as it was. It follows a symbolic link, keeps the
 * old file's permissions, and writes straight into a pipe or a device. */
bool ulp_file_save(const char *path, const char *content, size_t length, GError **error);

/* Sets ULP_ERROR_INPUT with a message that names the file, and returns false. */
bool ulp_file_fail_to_save(const char *path, const char *reason, GError **error);
