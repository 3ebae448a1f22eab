/* One formula, for one row of inputs an item. Evaluations, sampled sweeps and exhaustive sweeps all
 * run this one kernel, since a kernel's shape can change its results. */
#include "prelude.h"

#if REAL_BITS == 32
#define INPUT(k)                                                                                   \
    (counted == (k) ? FLOAT_FROM_BITS(first_bits + (uint)id) : inputs[(k) * (size_t)width + id])
#else
#define INPUT(k) inputs[(k) * (size_t)width + id]
#endif

KERNEL(formula, GLOBAL const real *RESTRICT inputs, GLOBAL real *RESTRICT outputs, uint width,
       uint counted, uint first_bits)
{
    const size_t id = GLOBAL_ID;
#include "generated.h"
    outputs[id] = out0;
}
HOST_ENTRY(formula, BUFFER_AT(0), BUFFER_AT(1), UINT_AT(2), UINT_AT(3), UINT_AT(4))
