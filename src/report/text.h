/* Reports as plain text for a terminal. */
#pragma once

#include "model/report.h"

/* Findings first, then each result's labelled values, titled tables and prominent listings, then
 * problems. A report with no results describes its devices in full. */
char *ulp_report_to_text(const UlpReport *report);
