/* A device's grid of functions by flag sets, as a result. docs/check-up.md lists its tables. */
#pragma once

#include "diagnosis/checkup/examination.h"

/* As far as it has been measured. `grade` is the verdict's. */
UlpResult *ulp_grid_result(const UlpExamination *examination, UlpGrade grade);

/* What a cell's "grade" holds where it is no grade's name. */
#define ULP_GRID_FAILED "failed"
#define ULP_GRID_UNSUPPORTED "not supported"

/* For headings: a combination's name if it is a preset, else the flags. Translated. */
char *ulp_grid_row_title(UlpApi api, const char *flags, UlpFma fma);
