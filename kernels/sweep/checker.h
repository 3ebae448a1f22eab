/* Compares f32 results with a reference in double, and keeps the worst of each plot column. It is
 * built without the flags under test, and it only finds candidates, which the host confirms. */
#include "prelude.h"

#include "sweep/checker-record.h"

#define LARGEST 3.4028234663852886e38
#define OVERFLOWS 3.4028235677973366e38 /* the least that rounds to infinity */

#ifdef ULP_CUDA
#define BITS_OF_DOUBLE(value) ((ulong)__double_as_longlong(value))
#define DOUBLE_FROM_BITS(bits) __longlong_as_double((long long)(bits))
#define APPROXIMATE_QUOTIENT(a, b) __fdividef(a, b)
#else
#define BITS_OF_DOUBLE(value) as_ulong(value)
#define DOUBLE_FROM_BITS(bits) as_double(bits)
#define APPROXIMATE_QUOTIENT(a, b) ((a) / (b))
#endif

typedef struct {
    double value, error_bound;
} Reference;

FUNCTION Reference reference_at(double x, GLOBAL const double *RESTRICT set)
{
#include "generated.h"
    const Reference reference = {value, error_bound};
    return reference;
}

/* By its bits, since a device without subnormal floats would convert those to zero. */
FUNCTION double widen(uint bits)
{
#ifndef ULP_CUDA
    if ((bits & 0x7f800000U) == 0)
        return (double)(bits & 0x7fffffU) * ((bits >> 31) != 0 ? -0x1p-149 : 0x1p-149);
#endif
    return (double)FLOAT_FROM_BITS(bits);
}

/* One over the ULP at a size. */
FUNCTION double ulps_per_unit(double size)
{
    const uint exponent = (uint)(BITS_OF_DOUBLE(size) >> 52);
    return DOUBLE_FROM_BITS((ulong)(2046 + 23 - max(exponent, 1023U - 126U)) << 52);
}

/* In f32 where that cannot overflow, since f64 division is slow on most GPUs. */
FUNCTION float ratio(double ulps, double of)
{
    return ulps < 1e18 ? APPROXIMATE_QUOTIENT((float)ulps, (float)of)
                       : (float)fmin(ulps / of, LARGEST);
}

/* In double where the floor counts: a float would lose small errors under a huge one. */
FUNCTION double scaled_error(double error, double size, double per_unit, double least,
                             double per_least)
{
    return size > least ? ratio(error * per_unit, size * per_unit) : error * per_least;
}

FUNCTION ulong key_of(double size, uint index)
{
    if (size < 0)
        return 0;
    return ((BITS_OF_DOUBLE(size) >> CHECKER_INDEX_BITS) + 1) << CHECKER_INDEX_BITS |
           (CHECKER_INDEX_MASK - index);
}

FUNCTION uint index_of(ulong key)
{
    return CHECKER_INDEX_MASK - ((uint)key & CHECKER_INDEX_MASK);
}

FUNCTION double allowed_ulps(const CheckerBound *bound, double x, double size, double per_unit)
{
    return rule_allowed_ulps(bound->ulps, bound->slope, bound->absolute, bound->relative, x, size,
                             per_unit);
}

/* The device cannot evaluate the formula as the CPU does, so it knows only flushes of the result
 * and of the input. Where that misses a column's flushes, the host checks the column. */
FUNCTION int is_flushed(GLOBAL const CheckerRules *rules, uint bits, RuleResult result)
{
    if (rule_is_zero_for_tiny(result.got, result.exact, rules->flush_edge))
        return 1;
    const int input_is_subnormal = (bits & 0x7f800000U) == 0 && (bits << 1) != 0;
    if (!input_is_subnormal)
        return 0;
    const double flushed = rules->at_zero[bits >> 31];
    const double per_unit = ulps_per_unit(fabs(flushed));
    return !(fabs(result.exact - flushed) * per_unit <= 0.5) &&
           rule_matches_flushed(result.got, flushed, fabs(result.got - flushed) * per_unit);
}

/* The outcome of a result that is not ordinary. */
FUNCTION int classify(GLOBAL const CheckerRules *rules, const CheckerBound *bound, uint bits,
                      uint got_bits, RuleResult result, int promised)
{
    const double x = widen(bits);
    const int outcome = rule_compare_specials(result, got_bits == RULE_POISON, isnan(x));
    if (outcome != RULE_UNDECIDED)
        return outcome;
    const double per_unit = ulps_per_unit(LARGEST);
    const double tolerance =
        rule_overflow_tolerance(rules->must_round != 0, bound->defined != 0,
                                allowed_ulps(bound, x, LARGEST, per_unit) / per_unit, LARGEST,
                                rules->degraded_error, rules->broken_error);
    return rule_classify(
        result, is_flushed(rules, bits, result),
        rule_is_promised(promised, rules->finite_only != 0, result.exact_is_special), LARGEST,
        tolerance);
}

FUNCTION ulong combine(uint slot, ulong a, ulong b)
{
    return slot >= SUM_FIRST ? a + b : a > b ? a : b;
}

/* Here and below, unrolling in full would only make the build slower. */
FUNCTION ulong combine_row(uint slot, LOCAL_POINTER const ulong *row)
{
    ulong result = 0;
#pragma unroll 4
    for (uint item = 0; item < CHECKER_GROUP_SIZE; item++)
        result = combine(slot, result, row[item]);
    return result;
}

#define KEEP_WORSE(name, size)                                                                     \
    if ((size) > worst_##name) {                                                                   \
        worst_##name = (size);                                                                     \
        at_##name = index;                                                                         \
    }

/* A group checks one tile of a column's `count` results, and poisons it again. */
KERNEL(check_tiles, GLOBAL uint *RESTRICT results, uint first_bits, uint count,
       GLOBAL const CheckerRules *RESTRICT all_rules, uint column,
       GLOBAL const double *RESTRICT set, GLOBAL CheckerRecord *RESTRICT tiles, uint first_tile)
{
    /* The odd length keeps the rows in different memory banks. */
    LOCAL ulong slots[SLOT_COUNT][CHECKER_GROUP_SIZE + 1];
    const uint item = LOCAL_ID;
    const uint start = GROUP_ID * CHECKER_TILE;
    const uint end = min(start + CHECKER_TILE, count);
    for (uint slot = 0; slot < SLOT_COUNT; slot++)
        slots[slot][item] = 0;

    GLOBAL const CheckerRules *rules = &all_rules[column];
    const CheckerBound bound = rules->bound;
    const int promised = rules->promised != 0;
    const int varying_bound =
        bound.defined != 0 && (bound.slope != 0 || bound.absolute != 0 || bound.relative != 0);
    const double scaled_floor = rules->scaled_floor;
    const double graded_floor = rules->graded_floor;
    const double per_scaled_floor = 1 / fmax(scaled_floor, 0x1p-800);
    const double per_graded_floor = 1 / fmax(graded_floor, 0x1p-800);
    const int must_round = rules->must_round != 0;
    const double flush_tolerance = rules->flush_tolerance;

    double worst_ulp = -1, worst_peak = -1, worst_scaled = -1, worst_graded = -1;
    float worst_limit = -1;
    uint at_ulp = 0, at_peak = 0, at_scaled = 0, at_graded = 0, at_limit = 0, unresolved = 0;
    for (uint index = start + item; index < end; index += CHECKER_GROUP_SIZE) {
        const uint got_bits = results[index];
        const double x = widen(first_bits + index);
        const Reference reference = reference_at(x, set);
        const double size = fabs(reference.value);
        /* Half of all inputs end here for a function such as log. */
        if (IS_ONE_OPERATION && isnan(size) && rule_is_written_nan(got_bits, RULE_POISON))
            continue;
        const double per_unit = ulps_per_unit(size);
        const RuleResult result = {reference.value, widen(got_bits), !(size < OVERFLOWS)};
        const double error = fabs(result.got - result.exact);
        const double ulps = error * per_unit;
        /* Counts inputs at which the reference is too uncertain to measure the error by. */
        if (!IS_ONE_OPERATION && reference.error_bound != 0)
            unresolved += !(reference.error_bound * per_unit <=
                            0x1p-10 * fmax(isfinite(ulps) ? ulps : 1, 1.0));
        if (!result.exact_is_special)
            KEEP_WORSE(peak, size)
        if (!rule_is_ordinary(result, ulps, flush_tolerance)) {
            const int outcome =
                classify(rules, &bound, first_bits + index, got_bits, result, promised);
            if (outcome >= 0) {
                const int key = KEY_MISMATCHES + outcome;
                slots[key][item] = combine(0, slots[key][item], key_of(0, index));
                slots[SUM_FIRST + outcome / 2][item] += (ulong)1 << outcome % 2 * 32;
            }
            if (outcome != RULE_MEASURED)
                continue;
        }
        KEEP_WORSE(ulp, ulps)
        const double scaled = scaled_error(error, size, per_unit, scaled_floor, per_scaled_floor);
        const double graded = scaled_error(error, size, per_unit, graded_floor, per_graded_floor);
        KEEP_WORSE(scaled, scaled)
        KEEP_WORSE(graded, graded)
        if (varying_bound) {
            const float used = ratio(ulps, allowed_ulps(&bound, x, size, per_unit));
            KEEP_WORSE(limit, used)
        }
        /* For one operation on floats other than fma, rounding the double gives the correct
         * result. */
        if (must_round && ulps > 0.25 && BITS_OF_FLOAT((float)reference.value) != got_bits)
            KEEP_WORSE(limit, 1 + (float)ulps)
    }
    slots[ULP_METRIC_ULP][item] = key_of(worst_ulp, at_ulp);
    slots[ULP_METRIC_SCALED][item] = key_of(worst_scaled, at_scaled);
    slots[promised ? ULP_METRIC_GRADED : ULP_METRIC_EXEMPT][item] = key_of(worst_graded, at_graded);
    slots[ULP_METRIC_LIMIT][item] = key_of(worst_limit, at_limit);
    slots[KEY_PEAK][item] = key_of(worst_peak, at_peak);
    slots[SLOT_COUNT - 1][item] = unresolved;
    if (start + item < end)
        slots[KEY_SPOT_CHECK][item] =
            key_of((first_bits / 8388608 + start + item + 1) * 2654435761U, start + item);
    BARRIER();

    if (item < SLOT_COUNT) {
        GLOBAL CheckerRecord *record = &tiles[first_tile + GROUP_ID];
        const ulong result = combine_row(item, slots[item]);
        record->slots[item] = result;
        if (item < KEY_COUNT && result != 0)
            record->got[item] = results[index_of(result)];
    }
    BARRIER();
#pragma unroll 1
    for (uint index = start + item; index < end; index += CHECKER_GROUP_SIZE)
        results[index] = RULE_POISON;
}

/* A group combines the `count` tiles of one column. */
KERNEL(check_columns, GLOBAL const CheckerRecord *RESTRICT tiles, uint count,
       GLOBAL CheckerRecord *RESTRICT columns, uint first_column)
{
    LOCAL ulong slots[SLOT_COUNT][CHECKER_GROUP_SIZE + 1];
    const uint item = LOCAL_ID;
    GLOBAL const CheckerRecord *own = tiles + GROUP_ID * count;
#pragma unroll 1
    for (uint slot = 0; slot < SLOT_COUNT; slot++) {
        ulong result = 0;
#pragma unroll 1
        for (uint tile = item; tile < count; tile += CHECKER_GROUP_SIZE)
            result = combine(slot, result, own[tile].slots[slot]);
        slots[slot][item] = result;
    }
    BARRIER();
    if (item < SLOT_COUNT) {
        GLOBAL CheckerRecord *record = &columns[first_column + GROUP_ID];
        const ulong result = combine_row(item, slots[item]);
        record->slots[item] = result;
        if (item < KEY_COUNT && result != 0)
            record->got[item] = own[index_of(result) / CHECKER_TILE].got[item];
    }
}
