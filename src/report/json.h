/* Reports as JSON (docs/report-format.md). */
#pragma once

#include "model/report.h"

/* Writing what was read gives the same bytes. The user's home folder is written as "~". */
char *ulp_report_to_json(const UlpReport *report);

/* Fails with ULP_ERROR_INPUT for text that is damaged, too large, too deep or of a newer version.
 */
UlpReport *ulp_report_from_json(const char *text, size_t length, GError **error);

/* Saving is atomic: on failure, a file that was there stays as it was. */
bool ulp_report_save(const UlpReport *report, const char *path, GError **error);
UlpReport *ulp_report_open(const char *path, GError **error);
