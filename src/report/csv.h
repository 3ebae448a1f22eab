/* A result's data as CSV (RFC 4180), which no spreadsheet takes for formulas. */
#pragma once

#include "model/result.h"

/* One table by name; or with NULL, all tables side by side, or the values if there is no table.
 * Fails with ULP_ERROR_INPUT for an unknown name. */
char *ulp_result_to_csv(const UlpResult *result, const char *table, GError **error);
