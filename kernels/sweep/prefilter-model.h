/* The prefilter's models of the exact value, in double-float arithmetic. They need a true fma, and
 * a compiler that fuses nothing else. */
#pragma once

#include "sweep/prefilter-record.h"

#define INLINE RULE_FUNCTION

/* The product is exact in a double, and the sum's second rounding is far below the models' error.
 */
#if FMA_IN_DOUBLE
#define FMA(a, b, c) ((float)((double)(a) * (double)(b) + (double)(c)))
#else
#define FMA MATH(fma)
#endif

/* To within a few ULP, for a normal number with a normal reciprocal. */
INLINE float approximate_reciprocal(float value)
{
#ifdef ULP_CUDA
    asm("rcp.approx.ftz.f32 %0, %0;" : "+f"(value));
    return value;
#else
    return 1.0f / value;
#endif
}

INLINE Pair pair_of(float high, float low)
{
    const Pair pair = {high, low};
    return pair;
}

/* For |high| >= |low|, or high = 0. */
INLINE Pair fast_two_sum(float high, float low)
{
    const float sum = high + low;
    return pair_of(sum, (high - sum) + low);
}

/* sum * by + term, where the term is at least twice the product. */
INLINE Pair horner_step(Pair sum, float by, Pair term)
{
    const float high = FMA(sum.high, by, term.high);
    return pair_of(high, FMA(sum.high, by, term.high - high) + FMA(sum.low, by, term.low));
}

INLINE Pair product(Pair a, Pair b)
{
    const float high = a.high * b.high;
    return pair_of(high, FMA(a.low, b.high, FMA(a.high, b.low, FMA(a.high, b.high, -high))));
}

INLINE Pair quotient(Pair a, Pair b)
{
    const float inverse = approximate_reciprocal(b.high + b.low);
    const float high = a.high * inverse;
    return pair_of(high, (FMA(-high, b.high, a.high) + FMA(-high, b.low, a.low)) * inverse);
}

INLINE float position_of(const PrefilterPiece *piece, uint bits)
{
    return (float)(int)(bits - piece->centre_bits) * piece->step;
}

INLINE Pair polynomial_at(const PrefilterPiece *piece, float position)
{
    const float upper = FMA(FMA(piece->terms[5].high, position, piece->terms[4].high), position,
                            piece->terms[3].high);
    Pair sum = horner_step(pair_of(upper, 0.0f), position, piece->terms[2]);
    sum = horner_step(sum, position, piece->terms[1]);
    return horner_step(sum, position, piece->terms[0]);
}

INLINE Pair series_at(PowerSeries series, Pair square)
{
    Pair sum = pair_of(series.terms[PREFILTER_SERIES_TERMS - 1].high, 0.0f);
#pragma unroll
    for (int power = PREFILTER_SERIES_TERMS - 2; power >= PREFILTER_PAIRED_SERIES_TERMS; power--)
        sum.high = FMA(sum.high, square.high, series.terms[power].high);
#pragma unroll
    for (int power = PREFILTER_PAIRED_SERIES_TERMS - 1; power >= 0; power--)
        sum = horner_step(
            sum, square.high,
            pair_of(series.terms[power].high, FMA(sum.high, square.low, series.terms[power].low)));
    return sum;
}

/* Payne-Hanek range reduction: the mantissa times the angle of one step, in integers, where whole
 * turns overflow and drop out. That leaves 70 good bits of the quarter turn, and no float comes
 * closer than 2^-31 quarter turns to a zero or a pole. */
INLINE Pair periodic_at(const PrefilterPiece *piece, const PrefilterSeries *series, uint bits)
{
    const uint steps = (bits & 0x7fffffU) | 0x800000U;
    const ulong low = (ulong)steps * piece->turns[0];
    const ulong middle = (ulong)steps * piece->turns[1] + (low >> 32);
    const uint top = steps * piece->turns[2] + (uint)(middle >> 32);
    const uint quadrant = ((top + 0x20000000U) >> 30) + (piece->kind == PIECE_COSINE ? 1 : 0);

    /* The signed distance from the nearest quarter turn, in three parts of 24 bits. */
    const Pair coarse =
        fast_two_sum((float)((int)(top << 2) >> 8) * 0x1p-24f,
                     (float)(int)((top & 63) << 18 | (uint)middle >> 14) * 0x1p-48f);
    const float fine = (float)(int)(((uint)middle & 0x3fff) << 10 | (uint)low >> 22);
    const Pair rest = fast_two_sum(coarse.high, FMA(fine, 0x1p-72f, coarse.low));
    const Pair square = product(rest, rest);
    const Pair sine = product(rest, series_at(series->sine, square));
    const Pair cosine = series_at(series->cosine, square);

    const bool is_odd = (quadrant & 1) != 0;
    Pair value = pair_of(is_odd ? cosine.high : sine.high, is_odd ? cosine.low : sine.low);
    if (piece->kind == PIECE_TANGENT)
        return quotient(
            value, pair_of(is_odd ? -sine.high : cosine.high, is_odd ? -sine.low : cosine.low));
    const float sign = (quadrant & 2) != 0 ? -1.0f : 1.0f;
    return pair_of(sign * value.high, sign * value.low);
}
