#include "number/format.h"

#include <float.h>
#include <math.h>
#include <string.h>

_Static_assert(LDBL_MANT_DIG >= 64, "exact values need a long double that is wider than double");

enum {
    HALF_SIGN = 0x8000,
    HALF_INFINITY = 0x7c00,
    HALF_FRACTION = 0x3ff,
    HALF_FRACTION_BITS = 10,
    /* How far a half's fraction moves to line up with a double's. */
    HALF_TO_DOUBLE_SHIFT = 42,
};

typedef union {
    float value;
    uint32_t bits;
} FloatBits;

typedef union {
    double value;
    uint64_t bits;
} DoubleBits;

static const UlpFormat formats[] = {
    [ULP_F16] = {"f16", 2, 11, -14, 3, 0x1p-14, 65504},
    [ULP_F32] = {"f32", 4, 24, -126, 7, FLT_MIN, FLT_MAX},
    [ULP_F64] = {"f64", 8, 53, -1022, 16, DBL_MIN, DBL_MAX},
};

const UlpFormat *ulp_format(UlpType type)
{
    return &formats[type];
}

bool ulp_type_parse(const char *name, UlpType *type)
{
    for (UlpType each = ULP_F16; each <= ULP_F64; each++) {
        if (strcmp(name, formats[each].name) == 0) {
            *type = each;
            return true;
        }
    }
    return false;
}

double ulp_round(UlpType type, long double value)
{
    if (type == ULP_F32)
        return (float)value;
    if (type == ULP_F64 || !isfinite(value))
        return (double)value;
    const long double unit = ulp_unit(ULP_F16, value);
    const long double rounded = rintl(value / unit) * unit;
    return fabsl(rounded) > formats[ULP_F16].largest ? (double)copysignl(INFINITY, value)
                                                     : (double)rounded;
}

static uint64_t half_to_bits(double value)
{
    const uint64_t sign = signbit(value) ? HALF_SIGN : 0;
    const double size = fabs(value);
    if (!isfinite(value))
        return sign | HALF_INFINITY |
               (((DoubleBits){value}.bits >> HALF_TO_DOUBLE_SHIFT) & HALF_FRACTION);
    if (size < formats[ULP_F16].smallest_normal)
        return sign | (uint64_t)(size * 0x1p24);
    const int exponent = ilogb(size);
    const uint64_t fraction = (uint64_t)ldexp(size, HALF_FRACTION_BITS - exponent) & HALF_FRACTION;
    return sign | (uint64_t)(exponent + 15) << HALF_FRACTION_BITS | fraction;
}

static double half_from_bits(uint64_t bits)
{
    const int field = (int)((bits & HALF_INFINITY) >> HALF_FRACTION_BITS);
    const uint64_t fraction = bits & HALF_FRACTION;
    double size = (double)fraction * 0x1p-24;
    if (field == 31)
        size = (DoubleBits){.bits = 0x7ff0000000000000 | fraction << HALF_TO_DOUBLE_SHIFT}.value;
    else if (field > 0)
        size = ldexp((double)(fraction + HALF_FRACTION + 1), field - 25);
    return (bits & HALF_SIGN) != 0 ? -size : size;
}

uint64_t ulp_to_bits(UlpType type, double value)
{
    if (type == ULP_F16)
        return half_to_bits(value);
    return type == ULP_F32 ? (FloatBits){(float)value}.bits : (DoubleBits){value}.bits;
}

double ulp_from_bits(UlpType type, uint64_t bits)
{
    if (type == ULP_F16)
        return half_from_bits(bits);
    return type == ULP_F32 ? (FloatBits){.bits = (uint32_t)bits}.value
                           : (DoubleBits){.bits = bits}.value;
}

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "packing keeps a word's first bytes");

void ulp_pack(UlpType type, const double *values, size_t count, uint8_t *bytes)
{
    const size_t size = formats[type].size;
    for (size_t i = 0; i < count; i++) {
        const uint64_t bits = ulp_to_bits(type, values[i]);
        memcpy(bytes + i * size, &bits, size);
    }
}

void ulp_unpack(UlpType type, const uint8_t *bytes, size_t count, double *values)
{
    const size_t size = formats[type].size;
    for (size_t i = 0; i < count; i++) {
        uint64_t bits = 0;
        memcpy(&bits, bytes + i * size, size);
        values[i] = ulp_from_bits(type, bits);
    }
}

int64_t ulp_to_ordinal(UlpType type, double value)
{
    const int64_t size = (int64_t)ulp_to_bits(type, fabs(value));
    return signbit(value) ? -size - 1 : size;
}

double ulp_from_ordinal(UlpType type, int64_t ordinal)
{
    return ordinal < 0 ? -ulp_from_bits(type, (uint64_t)(-(ordinal + 1)))
                       : ulp_from_bits(type, (uint64_t)ordinal);
}

uint64_t ulp_steps(UlpType type, double a, double b)
{
    const uint64_t from = ulp_to_bits(type, fabs(a));
    const uint64_t to = ulp_to_bits(type, fabs(b));
    if (!signbit(a) != !signbit(b))
        return from + to;
    return from > to ? from - to : to - from;
}

bool ulp_same(double a, double b)
{
    return (DoubleBits){a}.bits == (DoubleBits){b}.bits || (isnan(a) && isnan(b));
}

bool ulp_is_subnormal(UlpType type, long double value)
{
    return value != 0 && fabsl(value) < formats[type].smallest_normal;
}

long double ulp_unit(UlpType type, long double exact)
{
    const UlpFormat *format = &formats[type];
    const long double size = fabsl(exact);
    const double near = (double)size;
    if (near >= format->smallest_normal && near > 0x1p-900 && near < DBL_MAX) {
        /* The common case, without the C library: mask the fraction off. */
        double binade = (DoubleBits){.bits = (DoubleBits){near}.bits & 0x7ff0000000000000}.value;
        if (binade > size && binade > format->smallest_normal)
            binade /= 2;
        return binade / (double)(UINT64_C(1) << (format->precision - 1));
    }
    const int exponent = size < format->smallest_normal ? format->min_exponent : ilogbl(size);
    return ldexpl(1, exponent - format->precision + 1);
}

double ulp_error(UlpType type, double got, long double exact)
{
    if (!isfinite(got) || !isfinite(exact))
        return ulp_same(got, ulp_round(type, exact)) ? 0 : NAN;
    return (double)fminl(fabsl(got - exact) / ulp_unit(type, exact), DBL_MAX);
}
