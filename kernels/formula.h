/* Kernels that evaluate a formula, for one row of inputs an item. Evaluations, sampled sweeps and
 * exhaustive sweeps all run the same kernel, since a kernel's shape can change its results. */
#include "prelude.h"

#define ROW (counted == 0x7fffffff ? GLOBAL_ID : LOCAL_ID)
#if REAL_BITS == 32
#define INPUT(k)                                                                                   \
    (counted == (k) ? FLOAT_FROM_BITS(first_bits + (uint)GLOBAL_ID)                                \
                    : inputs[(k) * (size_t)width + ROW])
#else
#define INPUT(k) inputs[(k) * (size_t)width + GLOBAL_ID]
#endif

/* Defining this among the flags plants a fault, to see that it is found. */
#ifndef OUTPUT
#define OUTPUT out0
#endif

#define FORMULA_KERNEL(name)                                                                       \
    KERNEL(name, GLOBAL const real *RESTRICT inputs, GLOBAL real *RESTRICT outputs, uint width,    \
           uint counted, uint first_bits)
#define FORMULA_ENTRY(name)                                                                        \
    HOST_ENTRY(name, BUFFER_AT(0), BUFFER_AT(1), UINT_AT(2), UINT_AT(3), UINT_AT(4))

#include "generated.h"
