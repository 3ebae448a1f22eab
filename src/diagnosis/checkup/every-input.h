/* Trying every f32 input, where the device is fast enough. */
#pragma once

#include "diagnosis/checkup/lab.h"

/* Whether a short trial predicts that every input of the row's f32 functions takes no more than
 * `seconds`. False if the trial fails. */
bool ulp_every_input_fits(const UlpLab *lab, const UlpRow *row, double seconds);

/* Measures them. A function whose fault only this shows needs every input from then on. */
bool ulp_every_input_measure(UlpLab *lab, UlpRow *row, GError **error);
