/* The command `export`. */
#pragma once

#include "probe/probe.h"

extern const UlpParameter export_options[];

/* Writes the kind of file that the ending of `path` names. */
bool export_report(UlpReport *report, const UlpRequest *options, const char *path, GError **error);
