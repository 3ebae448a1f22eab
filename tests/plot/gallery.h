/* Made-up results that between them use every style, role and scale. */
#pragma once

#include "model/report.h"

UlpReport *test_gallery(void);

/* One line, `y` against the row's index, in a figure with linear axes. */
UlpResult *test_line_result(const double *y, size_t count);
