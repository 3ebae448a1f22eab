/* The cause of a wrong result from a single operation. */
#pragma once

#include "formula/formula.h"
#include "model/finding.h"
#include "model/request.h"
#include "probe/job.h"
#include "probe/limit.h"

typedef struct {
    const char *name; /* as in ulp_formula_operations */
    const double *operands;
    size_t operand_count;
    long double exact;
    double got;
    double flushed; /* the CPU's result where it takes subnormal numbers as zero */
} UlpOperationResult;

/* For a result that is not the CPU's. `unknown` if no such operation is known to go
 * wrong in that way under the request's flags. `toolchain` if it is further off than its limit,
 * and nothing asked for that. */
UlpCause ulp_operation_cause(const UlpDeviceInfo *device, const UlpRequest *request,
                             const UlpOperationResult *result);

/* The same, where `formula` is that operation alone and `row` its inputs. A function that keeps to
 * its limit is `relaxed-function` too, if the device gives a better value without fast math. */
UlpCause ulp_operation_cause_on(const UlpJob *job, UlpDevice *device, const UlpFormula *formula,
                                const UlpRequest *request, const double *row,
                                const UlpOperationResult *result);

/* Whether a result with that cause is allowed without any flag: by rough limits, or as a function's
 * rounding that keeps to a documented limit. */
bool ulp_operation_is_allowed(const UlpDeviceInfo *device, UlpType type,
                              const UlpOperationResult *result, UlpCause cause);

/* Whether it is a library's function, and `got` is as near as such functions usually are. */
bool ulp_function_may_round_to(UlpType type, const char *name, double got, long double exact);

/* Whether a function's own rounding accounts for `got`, as it may for a zero in place of one of the
 * least subnormals, and nothing asks the device to flush them. */
bool ulp_operation_underflows_by_rounding(const UlpDeviceInfo *device, const UlpRequest *request,
                                          const char *name, double got, long double exact);

/* The flags and their parts, but for those that may relax a function. */
char *ulp_unrelaxed_flags(UlpApi api, const char *options);

/* Whether IEEE 754 defines its result exactly, so that it does not depend on the math library. */
bool ulp_operation_is_basic(const char *name);
/* Whether any of its operations is not basic. */
bool ulp_formula_uses_library(const UlpFormula *formula);

bool ulp_has_only_f32_digits(UlpType type, double got, long double exact);
