/* Evaluates a formula on a device. */
#pragma once

#include "formula/print.h"
#include "probe/job.h"

/* The kernel of one formula, whose inputs all arrive at run time. */
UlpProgram *ulp_formula_build(UlpDevice *device, const UlpFormula *formula,
                              const UlpRequest *request, GCancellable *cancellable, GError **error);

/* Starts that build without waiting. */
void ulp_formula_prepare(UlpDevice *device, const UlpFormula *formula, const UlpRequest *request);

enum {
    ULP_NO_COUNTED_INPUT = INT32_MAX,
};

/* A launch of that kernel. `inputs` holds `width` values of each input in turn, and `width` is a
 * multiple of ULP_ITEM_MULTIPLE. In f32, input number `counted_input` is not read: it counts up
 * through the bit patterns from `first_bits`. */
UlpLaunch ulp_formula_launch(const UlpProgram *program, const UlpBuffer *inputs,
                             const UlpBuffer *outputs, size_t width, uint32_t counted_input,
                             uint32_t first_bits);

UlpDialect ulp_device_dialect(const UlpDevice *device);

/* Evaluates `count` rows (as in formula/evaluate.h) on any device, `cpu` included, under the
 * request's flags, FMA setting and type; its other fields are not read. Launches are full width,
 * since scalar and vector code differ. `outputs` gets the first output of each row; one that the
 * kernel left unwritten has ULP_POISON's bits. `seconds` may be NULL. */
bool ulp_formula_run(UlpDevice *device, const UlpFormula *formula, const UlpRequest *request,
                     const double *inputs, size_t count, double *outputs, double *seconds,
                     GCancellable *cancellable, GError **error);

bool ulp_is_unwritten(UlpType type, double output);
