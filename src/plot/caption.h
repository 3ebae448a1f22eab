/* What a result was measured on, for headings. Translated. */
#pragma once

#include "model/report.h"

/* The title of the report's device with that ID; else the ID itself; NULL for a NULL ID. */
char *ulp_device_caption(const UlpReport *report, const char *id);

/* "NVIDIA H100 (CUDA), --use_fast_math, f32" */
char *ulp_result_caption(const UlpReport *report, const UlpResult *result);
