/* `real` as f16 in CUDA. Sums, products and fma are the GPU's own half instructions; the rest is
 * computed in float and rounded, as PyTorch and CuPy do. */
#pragma once

struct real {
    unsigned short bits;

    real() = default;
    explicit __device__ real(float value)
    {
        asm("cvt.rn.f16.f32 %0, %1;" : "=h"(bits) : "f"(value));
    }
    explicit __device__ operator float() const
    {
        float value;
        asm("cvt.f32.f16 %0, %1;" : "=f"(value) : "h"(bits));
        return value;
    }
};

/* An explicit rounding mode stops the assembler from fusing. */
#if ULP_NO_CONTRACTION
#define HALF_MODE ".rn.f16"
#else
#define HALF_MODE ".f16"
#endif

#define HALF_OPERATOR(symbol, instruction)                                                         \
    static __device__ inline real operator symbol(real a, real b)                                  \
    {                                                                                              \
        real result;                                                                               \
        asm(instruction HALF_MODE " %0, %1, %2;" : "=h"(result.bits) : "h"(a.bits), "h"(b.bits));  \
        return result;                                                                             \
    }
#define HALF_COMPARISON(symbol)                                                                    \
    static __device__ inline bool operator symbol(real a, real b)                                  \
    {                                                                                              \
        return float(a) symbol float(b);                                                           \
    }

HALF_OPERATOR(+, "add")
HALF_OPERATOR(-, "sub")
HALF_OPERATOR(*, "mul")
HALF_COMPARISON(==)
HALF_COMPARISON(!=)
HALF_COMPARISON(<)
HALF_COMPARISON(<=)
HALF_COMPARISON(>)
HALF_COMPARISON(>=)

static __device__ inline real operator/(real a, real b)
{
    return real(float(a) / float(b));
}

static __device__ inline real operator-(real a)
{
    a.bits ^= 0x8000;
    return a;
}

static __device__ inline real fma(real a, real b, real c)
{
    real result;
    asm("fma.rn.f16 %0, %1, %2, %3;" : "=h"(result.bits) : "h"(a.bits), "h"(b.bits), "h"(c.bits));
    return result;
}
