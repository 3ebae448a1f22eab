/* The rules that classify one result of a sweep. The host and both checking kernels compile this
 * file. Each of them measures distances in its own arithmetic and passes them in. */
#pragma once

/* RuleValue holds a result, and RuleReal an exact value. In a kernel both are the type that it is
 * built for. That may be f32 on a device without f64, so no rule has a double, even a literal. */
#if defined(ULP_CUDA)
typedef real RuleValue, RuleReal;
#define RULE_FUNCTION __device__ __forceinline__
#define RULE_MATH(name) MATH(name)
#elif defined(ULP_OPENCL)
typedef real RuleValue, RuleReal;
#define RULE_FUNCTION __attribute__((always_inline))
#define RULE_MATH(name) MATH(name)
#elif defined(ULP_VULKAN)
#define RuleValue real
#define RuleReal real
#define RULE_FUNCTION
#define RULE_MATH(name) MATH(name)
#else
#include <math.h>
#include <stdbool.h>
typedef double RuleValue;
typedef long double RuleReal;
#define RULE_FUNCTION static inline __attribute__((always_inline))
#define RULE_MATH(name) name##l
#endif

/* What a sweep keeps the worst of. Flushed results and special mismatches are in none of these. */
typedef enum {
    ULP_METRIC_ULP,
    ULP_METRIC_SCALED,
    ULP_METRIC_GRADED, /* the scaled error that grades, over the inputs that the flags promise */
    ULP_METRIC_EXEMPT, /* the same over the inputs that they exempt */
    ULP_METRIC_LIMIT,  /* the error over what the documented limit allows */
    ULP_METRIC_COUNT,
} UlpMetric;

/* What a sweep counts apart. */
typedef enum {
    ULP_MISMATCH_FLUSHED,
    ULP_MISMATCH_SPECIAL,        /* a NaN or infinity on one side only, or different ones */
    ULP_MISMATCH_EXEMPT_SPECIAL, /* the same where the flags exempt it */
    ULP_MISMATCH_UNWRITTEN,
    ULP_MISMATCH_COUNT,
} UlpMismatch;

/* A result's outcome is a UlpMismatch or one of these. */
enum {
    RULE_MEASURED = -1,  /* its error goes into the metrics */
    RULE_AGREED = -2,    /* the right NaN or infinity, which has no error */
    RULE_UNDECIDED = -3, /* see rule_compare_specials */
};

enum {
    /* Where no limit is documented, a function this many ULP off is only rounding its own way. */
    ULP_USUAL_ULPS = 4,
};

/* The bits of an f32 that no kernel has written: ULP_POISON. */
#define RULE_POISON 0x7ffb7ffbU

typedef struct {
    RuleReal exact;
    RuleValue got;
    bool exact_is_special; /* it rounds to a NaN or an infinity in the type under test */
} RuleResult;

RULE_FUNCTION bool rule_is_special(RuleResult result)
{
    return !isfinite(result.got) || result.exact_is_special;
}

/* For an f32. Pass 0 as `poison` where the input may have had those bits. */
RULE_FUNCTION bool rule_is_written_nan(unsigned bits, unsigned poison)
{
    return (bits << 1) > 0xff000000U && bits != poison;
}

/* A documented bound in ULP, at an exact value of this `size`, whose ULP is 1 / `ulps_per_unit`.
 * This is ulp_limit_allowance in the form that kernels need; a test holds the two together. */
RULE_FUNCTION RuleReal rule_allowed_ulps(RuleReal ulps, RuleReal slope, RuleReal absolute,
                                         RuleReal relative, RuleReal x, RuleReal size,
                                         RuleReal ulps_per_unit)
{
    return RULE_MATH(fma)(RULE_MATH(fma)(relative, size, absolute), ulps_per_unit,
                          ulps + RULE_MATH(floor)(slope * RULE_MATH(fabs)(x)));
}

/* Finite math promises nothing about a result that should be a NaN or an infinity. */
RULE_FUNCTION bool rule_is_promised(bool input_is_promised, bool finite_only, bool exact_is_special)
{
    return input_is_promised && !(finite_only && exact_is_special);
}

/* Whether it is a zero in place of an exact value that may have been flushed. */
RULE_FUNCTION bool rule_is_zero_for_tiny(RuleValue got, RuleReal exact, RuleValue flush_edge)
{
    return got == 0 && RULE_MATH(fabs)(exact) < flush_edge;
}

/* Whether `got` is what the formula gives with subnormals taken as zero, which is `flushed`. A
 * flushed operand may lose its sign, so any infinity will do for another. */
RULE_FUNCTION bool rule_matches_flushed(RuleValue got, RuleValue flushed, RuleValue ulps_apart)
{
    if (!isfinite(flushed) || !isfinite(got))
        return isnan(flushed) ? isnan(got) : isinf(flushed) && isinf(got);
    return got == 0 || flushed == 0 ? got == flushed : ulps_apart <= ULP_USUAL_ULPS;
}

/* How far from the largest number an infinity may stand for a finite value, or the reverse.
 * `allowance` is the documented bound there, if any. The cap is for bounds that grow with the
 * input, which would in the end let infinity stand for anything. It is negative under correct
 * rounding, where even the largest number must not overflow. */
RULE_FUNCTION RuleReal rule_overflow_tolerance(bool must_round, bool has_bound, RuleReal allowance,
                                               RuleValue largest, RuleValue degraded_error,
                                               RuleValue broken_error)
{
    if (must_round)
        return -largest;
    const RuleReal tolerance = has_bound ? allowance : largest * degraded_error;
    return tolerance < largest * broken_error ? tolerance : largest * broken_error;
}

/* The three steps below give a result its outcome. They are apart so that the costly arguments of
 * the last are computed only for the few results that get there. */

/* True for most results, whose outcome is then RULE_MEASURED. `ulps` is NaN or infinite for a
 * result that is not finite. */
RULE_FUNCTION bool rule_is_ordinary(RuleResult result, RuleValue ulps, RuleValue flush_tolerance)
{
    return ulps <= flush_tolerance && !result.exact_is_special;
}

/* ULP_MISMATCH_UNWRITTEN, RULE_AGREED or RULE_UNDECIDED. A NaN input may pass its payload on, the
 * poison's too. */
RULE_FUNCTION int rule_compare_specials(RuleResult result, bool got_is_poison, bool input_is_nan)
{
    if (got_is_poison && !input_is_nan)
        return ULP_MISMATCH_UNWRITTEN;
    if (isnan(result.got))
        return isnan(result.exact) ? RULE_AGREED : RULE_UNDECIDED;
    const bool agrees = isinf(result.got) && result.exact_is_special &&
                        (result.got < 0 ? result.exact < 0 : result.exact > 0);
    return agrees ? RULE_AGREED : RULE_UNDECIDED;
}

/* For a result that is not ordinary, and that rule_compare_specials left undecided.
 * `overflow_tolerance` is read only for a special one, not flushed, with a finite exact value. */
RULE_FUNCTION int rule_classify(RuleResult result, bool is_flushed, bool promised,
                                RuleValue largest, RuleReal overflow_tolerance)
{
    if (is_flushed)
        return ULP_MISMATCH_FLUSHED;
    if (!rule_is_special(result))
        return RULE_MEASURED;
    if (!isnan(result.got) && isfinite(result.exact) && (result.got < 0) == (result.exact < 0)) {
        const RuleValue size = isinf(result.got) ? largest : fabs(result.got);
        if (RULE_MATH(fabs)(size - RULE_MATH(fabs)(result.exact)) <= overflow_tolerance)
            return isinf(result.got) ? RULE_AGREED : RULE_MEASURED;
    }
    return promised ? ULP_MISMATCH_SPECIAL : ULP_MISMATCH_EXEMPT_SPECIAL;
}
