#include "diagnosis/operation.h"

#include "model/flags.h"
#include "probe/formula-kernel.h"
#include "probe/sweep/rules.h"

#include <math.h>

bool ulp_operation_is_basic(const char *name)
{
    static const char *const basic[] = {"add",    "subtract", "multiply", "divide",   "reciprocal",
                                        "negate", "sqrt",     "compare",  "cast",     "fma",
                                        "fabs",   "floor",    "ceil",     "trunc",    "round",
                                        "rint",   "fmin",     "fmax",     "copysign", NULL};
    return g_strv_contains(basic, name);
}

bool ulp_formula_uses_library(const UlpFormula *formula)
{
    for (const char *const *name = ulp_formula_operations(formula); *name != NULL; name++)
        if (!ulp_operation_is_basic(*name))
            return true;
    return false;
}

bool ulp_has_only_f32_digits(UlpType type, double got, long double exact)
{
    return type == ULP_F64 && isnormal(got) && ulp_round(ULP_F32, got) == got &&
           ulp_error(ULP_F64, got, exact) > 0x1p16 &&
           ulp_error(ULP_F32, got, exact) <= ULP_USUAL_ULPS;
}

static bool is_special(UlpType type, const UlpOperationResult *result)
{
    bool special = !isfinite(ulp_round(type, result->exact));
    for (size_t i = 0; i < result->operand_count; i++)
        special |= !isfinite(result->operands[i]);
    return special;
}

/* Whether the error is within the limit that holds without flags. */
static bool only_rounds(const UlpDeviceInfo *device, UlpType type, const UlpOperationResult *result)
{
    const UlpLimit limit = ulp_limit_find(
        device, NULL, type, ulp_operation_is_rough(result->name) ? NULL : result->name);
    const UlpBound bound = ulp_limit_bound(&limit, result->operands, result->operand_count, NULL);
    const double ulps = ulp_error(type, result->got, result->exact);
    if (isnan(ulps) || !bound.defined || !isfinite(result->got))
        return ulps <= ULP_USUAL_ULPS;
    return !ulp_limit_exceeded(&limit, &bound, type, result->operands[0], result->got,
                               result->exact);
}

/* Whether the code or a flag may have asked for a rougher operation. A flag that is not known may.
 */
static bool may_be_rough(UlpApi api, const char *flags, const char *name)
{
    g_autofree char *unknown = NULL;
    ulp_flags_parse(api, flags, &unknown);
    UlpPermitted rough = ULP_MAY_RELAX_FUNCTIONS;
    if (ulp_operation_is_basic(name))
        rough |= ULP_MAY_APPROXIMATE_DIVIDE | ULP_MAY_APPROXIMATE_SQRT;
    return ulp_operation_is_rough(name) || *unknown != '\0' ||
           (ulp_flags_permitted(api, flags) & rough) != 0;
}

/* For a result beyond the limit. Where no limit is guaranteed, the error must also be large. A
 * function with none at all, such as lgamma, may lose every digit near its zeros. */
static bool is_fault(const UlpDeviceInfo *device, UlpType type, const UlpOperationResult *result)
{
    const UlpLimit limit = ulp_limit_find(device, NULL, type, result->name);
    const bool bounded =
        ulp_limit_bound(&limit, result->operands, result->operand_count, NULL).defined;
    return (bounded && !limit.not_guaranteed) || !isfinite(result->got) ||
           !isfinite(result->exact) ||
           ulp_grade_of(type, ulp_scaled_error(result->got, result->exact, bounded ? 0 : 1)) >
               ULP_ACCURATE;
}

/* A flush, with the function's own rounding before or after it. */
static bool is_nearly_flushed(UlpType type, const UlpOperationResult *result)
{
    const double edge =
        ulp_format(type)->smallest_normal * (1 + ulp_grade_threshold(type, ULP_DEGRADED));
    return (result->got == 0 && fabsl(result->exact) < edge) ||
           (ulp_error(type, result->flushed, result->exact) > ULP_USUAL_ULPS &&
            ulp_error(type, result->got, result->flushed) <= ULP_USUAL_ULPS);
}

bool ulp_function_may_round_to(UlpType type, const char *name, double got, long double exact)
{
    return !ulp_operation_is_basic(name) && ulp_error(type, got, exact) <= ULP_USUAL_ULPS;
}

bool ulp_operation_underflows_by_rounding(const UlpDeviceInfo *device, const UlpRequest *request,
                                          const char *name, double got, long double exact)
{
    const bool may_flush =
        (ulp_flags_permitted(device->api, request->flags) & ULP_MAY_FLUSH) != 0 ||
        (request->type == ULP_F32 && !device->subnormals) || ulp_operation_is_rough(name);
    return !may_flush && ulp_function_may_round_to(request->type, name, got, exact);
}

static UlpCause cause_by_name(const char *name, UlpCause of_function)
{
    if (g_str_equal(name, "divide") || g_str_equal(name, "reciprocal") || g_str_equal(name, "mod"))
        return ULP_CAUSE_APPROXIMATE_DIVIDE;
    if (g_str_equal(name, "sqrt"))
        return ULP_CAUSE_APPROXIMATE_SQRT;
    return ulp_operation_is_basic(name) ? ULP_CAUSE_UNKNOWN : of_function;
}

/* Whether GLSL leaves the result open where C defines it. */
static bool is_left_open(const UlpOperationResult *result)
{
    const double *operands = result->operands;
    if (g_str_equal(result->name, "pow"))
        return operands[0] < 0 || (operands[0] == 0 && operands[1] <= 0);
    if (g_str_equal(result->name, "atan2"))
        return operands[0] == 0 && operands[1] == 0;
    return g_str_equal(result->name, "round") && fabs(fmod(operands[0], 1)) == 0.5;
}

/* Where no flag is needed for a rough result, only the limit tells one from a fault. */
static UlpCause cause_under_rough_limit(const UlpLimit *limit, UlpPermitted permitted, UlpType type,
                                        const UlpOperationResult *result)
{
    const UlpBound bound = ulp_limit_bound(limit, result->operands, result->operand_count, NULL);
    const bool is_near = ulp_error(type, result->got, result->exact) <= ULP_USUAL_ULPS;
    if (is_left_open(result) && !is_near)
        return ULP_CAUSE_DIFFERENT_DEFINITION;
    if (is_special(type, result) && !is_near)
        return (permitted & ULP_MAY_ASSUME_FINITE) != 0 || !bound.defined ? ULP_CAUSE_NAN_HANDLING
                                                                          : ULP_CAUSE_TOOLCHAIN;
    if (!is_near && is_nearly_flushed(type, result))
        return ULP_CAUSE_FLUSH_TO_ZERO;
    if (result->got == 0 && result->exact == 0)
        return ULP_CAUSE_UNKNOWN;
    if (bound.defined && isfinite(result->exact) &&
        (!isfinite(result->got) ||
         ulp_limit_exceeded(limit, &bound, type, result->operands[0], result->got, result->exact)))
        return ULP_CAUSE_TOOLCHAIN;
    /* The one flag that loosens such a limit asks for fewer bits. */
    if (ulp_has_only_f32_digits(type, result->got, result->exact) ||
        (limit->lifted && !is_near && result->got == ulp_round(ULP_F16, result->got)))
        return ULP_CAUSE_REDUCED_PRECISION;
    const bool is_slight =
        isfinite(result->got) &&
        ulp_grade_of(type, ulp_scaled_error(result->got, result->exact, 0)) == ULP_ACCURATE;
    return cause_by_name(result->name,
                         is_slight ? ULP_CAUSE_LIBRARY_ROUNDING : ULP_CAUSE_RELAXED_FUNCTION);
}

UlpCause ulp_operation_cause(const UlpDeviceInfo *device, const UlpRequest *request,
                             const UlpOperationResult *result)
{
    const UlpPermitted permitted = ulp_flags_permitted(device->api, request->flags);
    if (ulp_limits_are_rough(device->api)) {
        const UlpLimit limit = ulp_limit_find(device, request->flags, request->type, result->name);
        return cause_under_rough_limit(&limit,
                                       permitted | ulp_limit_permitted(device->api, result->name),
                                       request->type, result);
    }
    if (isnan(result->got) != isnan(result->exact)) {
        if ((permitted & ULP_MAY_ASSUME_FINITE) != 0 && is_special(request->type, result))
            return ULP_CAUSE_NAN_HANDLING;
        if (!may_be_rough(device->api, request->flags, result->name))
            return ULP_CAUSE_TOOLCHAIN;
        if ((permitted & ULP_MAY_RELAX_FUNCTIONS) == 0 && !ulp_operation_is_rough(result->name))
            return ULP_CAUSE_UNKNOWN;
    }
    /* No approximation explains a zero that has only lost its sign. */
    if (result->got == 0 && result->exact == 0 &&
        !signbit(result->got) != !signbit(result->exact) && ulp_operation_is_basic(result->name))
        return ULP_CAUSE_UNKNOWN;
    if (ulp_has_only_f32_digits(request->type, result->got, result->exact))
        return ULP_CAUSE_REDUCED_PRECISION;
    const bool rounds = only_rounds(device, request->type, result);
    const bool asked_for = may_be_rough(device->api, request->flags, result->name);
    const bool assumed_away =
        (permitted & ULP_MAY_ASSUME_FINITE) != 0 && is_special(request->type, result);
    if (!rounds && is_nearly_flushed(request->type, result))
        return ULP_CAUSE_FLUSH_TO_ZERO;
    if (!rounds && !asked_for && assumed_away)
        return ULP_CAUSE_NAN_HANDLING;
    if (!rounds && !asked_for && is_fault(device, request->type, result))
        return ULP_CAUSE_TOOLCHAIN;
    return cause_by_name(result->name, rounds || !asked_for ? ULP_CAUSE_LIBRARY_ROUNDING
                                                            : ULP_CAUSE_RELAXED_FUNCTION);
}

bool ulp_operation_is_allowed(const UlpDeviceInfo *device, UlpType type,
                              const UlpOperationResult *result, UlpCause cause)
{
    if (ulp_limits_are_rough(device->api))
        return cause == ULP_CAUSE_APPROXIMATE_DIVIDE || cause == ULP_CAUSE_APPROXIMATE_SQRT ||
               cause == ULP_CAUSE_RELAXED_FUNCTION || cause == ULP_CAUSE_LIBRARY_ROUNDING ||
               cause == ULP_CAUSE_DIFFERENT_DEFINITION;
    const UlpLimit limit = ulp_limit_find(device, NULL, type, result->name);
    return cause == ULP_CAUSE_LIBRARY_ROUNDING &&
           ulp_limit_bound(&limit, result->operands, result->operand_count, NULL).defined &&
           only_rounds(device, type, result);
}

char *ulp_unrelaxed_flags(UlpApi api, const char *options)
{
    UlpFlags flags = ulp_flags_closure(ulp_flags_parse(api, options, NULL));
    for (UlpFlagId id = 0; id < ULP_FLAG_COUNT; id++)
        if ((ulp_flags_permitted(api, ulp_flag(id)->option) & ULP_MAY_RELAX_FUNCTIONS) != 0)
            flags &= ~ULP_FLAG(id);
    return ulp_flags_to_string(flags, NULL);
}

UlpCause ulp_operation_cause_on(const UlpJob *job, UlpDevice *device, const UlpFormula *formula,
                                const UlpRequest *request, const double *row,
                                const UlpOperationResult *result)
{
    const UlpDeviceInfo *info = ulp_device_info(device);
    const UlpCause cause = ulp_operation_cause(info, request, result);
    if (cause != ULP_CAUSE_LIBRARY_ROUNDING ||
        (ulp_flags_permitted(info->api, request->flags) & ULP_MAY_RELAX_FUNCTIONS) == 0)
        return cause;
    g_autofree char *flags = ulp_unrelaxed_flags(info->api, request->flags);
    g_autoptr(UlpRequest) unrelaxed = ulp_request_with(request, flags, request->fma);
    double value = NAN;
    return ulp_formula_run(device, formula, unrelaxed, row, 1, &value, NULL, job->cancellable,
                           NULL) &&
                   fabsl(value - result->exact) < fabsl(result->got - result->exact)
               ? ULP_CAUSE_RELAXED_FUNCTION
               : cause;
}
