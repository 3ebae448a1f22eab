/* Two workloads that lean on division and square root. Each repeats its work over as many items as
 * it is given, so that a large device has enough to be timed on; only the first copy is kept. */
#include "prelude.h"

/* The escape count of each pixel. `view` holds the left edge, the top edge and the width. */
KERNEL(cost_mandelbrot, uint first, uint end, uint columns, uint rows, uint limit,
       GLOBAL const real *view, GLOBAL real *counts)
{
    const uint item = first + GLOBAL_ID;
    if (item >= end)
        return;
    const uint pixel = item % (columns * rows);
    const uint row = pixel / columns;
    const real cx = view[0] + view[2] * (real)(pixel % columns) / (real)columns;
    const real cy = view[1] - view[2] * (real)row / (real)columns;
    real x = cx;
    real y = cy;
    uint count = 0;
    while (count < limit && MATH(sqrt)(MAD(x, x, y * y)) <= REAL(2.0)) {
        const real next = MAD(x, x, -(y * y)) + cx;
        y = MAD(2 * x, y, cy);
        x = next;
        count++;
    }
    /* The second test never holds, but it keeps the compiler from dropping the other copies. */
    if (item == pixel || x == REAL(1e30))
        counts[pixel] = (real)count;
}
HOST_ENTRY(cost_mandelbrot, UINT_AT(0), UINT_AT(1), UINT_AT(2), UINT_AT(3), UINT_AT(4),
           BUFFER_AT(5), BUFFER_AT(6))

/* Each body's acceleration (x, y, z) by all others. A body is x, y, z and its mass. */
KERNEL(cost_bodies, uint first, uint end, uint count, real softening, GLOBAL const real *bodies,
       GLOBAL real *pulls)
{
    const uint item = first + GLOBAL_ID;
    if (item >= end)
        return;
    const uint body = item % count;
    const uint own = 4 * body;
    real x = REAL(0.0);
    real y = REAL(0.0);
    real z = REAL(0.0);
    for (uint other = 0; other < 4 * count; other += 4) {
        const real dx = bodies[other] - bodies[own];
        const real dy = bodies[other + 1] - bodies[own + 1];
        const real dz = bodies[other + 2] - bodies[own + 2];
        const real square = MAD(dz, dz, MAD(dy, dy, MAD(dx, dx, softening)));
        const real strength = bodies[other + 3] / (square * MATH(sqrt)(square));
        x = MAD(dx, strength, x);
        y = MAD(dy, strength, y);
        z = MAD(dz, strength, z);
    }
    if (item == body || x + y + z == REAL(1e30)) {
        const uint pull = 3 * body;
        pulls[pull] = x;
        pulls[pull + 1] = y;
        pulls[pull + 2] = z;
    }
}
HOST_ENTRY(cost_bodies, UINT_AT(0), UINT_AT(1), UINT_AT(2), REAL_AT(3), BUFFER_AT(4), BUFFER_AT(5))

/* The first `count` values' quotients by the next `count`, then their square roots. */
KERNEL(cost_operations, uint first, uint end, uint count, GLOBAL const real *values,
       GLOBAL real *results)
{
    const uint i = first + GLOBAL_ID;
    if (i >= end)
        return;
    results[i] = values[i] / values[count + i];
    results[count + i] = MATH(sqrt)(values[i]);
}
HOST_ENTRY(cost_operations, UINT_AT(0), UINT_AT(1), UINT_AT(2), BUFFER_AT(3), BUFFER_AT(4))
