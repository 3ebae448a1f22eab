/* The user's own files and pasted text in a report, to be shown before it is saved. */
#pragma once

#include "model/report.h"

/* The report's own UlpData that saving would include, each content once. */
GPtrArray *ulp_report_user_data(const UlpReport *report);

/* Its first lines; or for anything but text, a translated line with its size. */
char *ulp_data_preview(const UlpData *data);
