/* Option strings that change one kind of rounding and leave the rest as the user has it. */
#pragma once

#include "model/flags.h"

typedef enum {
    ULP_DIVIDE_AS_GIVEN,
    ULP_DIVIDE_CORRECT,
    ULP_DIVIDE_APPROXIMATE,
} UlpDivide;

/* The known flags of `options` that permit no loss of accuracy, with division and square root as
 * asked for, as far as the device has flags for that. */
char *ulp_strict_options(const UlpDeviceInfo *device, const char *options, UlpDivide divide);

/* All of `options`, with division and square root rounded correctly if a flag can do that. */
char *ulp_options_with_correct_divide(const UlpDeviceInfo *device, const char *options);
