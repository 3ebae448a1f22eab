/* Files compiled into the programs: those in Meson's `resources` list, by their path from the
 * project's root. Asking for any other path is a programming error. */
#pragma once

#include <glib.h>

/* The file's text, valid for the life of the process. */
const char *ulp_resource_text(const char *path);

/* The rows (GStrv) of a tab-separated file, without its empty lines and # comments. */
GPtrArray *ulp_resource_rows(const char *path);
