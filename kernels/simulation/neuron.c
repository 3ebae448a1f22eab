/* Izhikevich's neuron, stepped in a loop and through a parallel scan. */
#include "prelude.h"

#define SCAN_BLOCK 32

typedef struct {
    real v, u;
} Neuron;

typedef struct {
    real a, b, c, d, dt;
    Neuron start;
} NeuronModel;

FUNCTION Neuron neuron_of(real v, real u)
{
    const Neuron neuron = {v, u};
    return neuron;
}

FUNCTION NeuronModel neuron_model(GLOBAL const real *numbers)
{
    const NeuronModel model = {numbers[0], numbers[1], numbers[2],
                               numbers[3], numbers[4], {numbers[5], numbers[6]}};
    return model;
}

FUNCTION Neuron neuron_step(NeuronModel model, Neuron state, real current)
{
    real v = state.v;
    real u = state.u;
    if (v > REAL(30.0))
        return neuron_of(model.c, u + model.d);
    for (uint part = 0; part < 2; part++) {
        const real rate = MAD(MAD(REAL(0.04), v, REAL(5.0)), v, REAL(140.0)) - u + current;
        v = MAD(REAL(0.5) * model.dt, rate, v);
    }
    u = MAD(model.dt * model.a, MAD(model.b, v, -u), u);
    return neuron_of(v > REAL(30.0) ? REAL(100.0) : v, u);
}

/* The operator that the scan is given. An element is the pair (current, 0). */
FUNCTION Neuron neuron_combine(NeuronModel model, Neuron left, Neuron right)
{
    return neuron_step(model, left, right.v);
}

/* One item runs the steps from `first` up to `end`, going on from the state before them. */
KERNEL(neuron_loop, uint first, uint end, GLOBAL const real *numbers, GLOBAL const real *currents,
       GLOBAL real *vs, GLOBAL real *us)
{
    if (GLOBAL_ID != 0)
        return;
    const NeuronModel model = neuron_model(numbers);
    Neuron state = first == 0 ? model.start : neuron_of(vs[first - 1], us[first - 1]);
    for (uint i = first; i < end; i++) {
        state = neuron_step(model, state, currents[i]);
        vs[i] = state.v;
        us[i] = state.u;
    }
}
HOST_ENTRY(neuron_loop, UINT_AT(0), UINT_AT(1), BUFFER_AT(2), BUFFER_AT(3), BUFFER_AT(4),
           BUFFER_AT(5))

/* Each group of SCAN_BLOCK items makes a Kogge-Stone inclusive scan of its block. */
KERNEL(neuron_scan, uint first, uint end, GLOBAL const real *numbers, GLOBAL const real *currents,
       GLOBAL real *vs, GLOBAL real *us)
{
    LOCAL Neuron block[SCAN_BLOCK];
    const NeuronModel model = neuron_model(numbers);
    const uint i = first + GLOBAL_ID;
    const uint lane = LOCAL_ID;
    Neuron own = neuron_step(model, model.start, i < end ? currents[i] : REAL(0.0));
    for (uint distance = 1; distance < SCAN_BLOCK; distance *= 2) {
        block[lane] = own;
        BARRIER();
        if (lane >= distance)
            own = neuron_combine(model, block[lane - distance], own);
        BARRIER();
    }
    if (i < end) {
        vs[i] = own.v;
        us[i] = own.u;
    }
}
HOST_GROUP_ENTRY(neuron_scan, UINT_AT(0), UINT_AT(1), BUFFER_AT(2), BUFFER_AT(3), BUFFER_AT(4),
                 BUFFER_AT(5))

/* The scan's second half, for one group: combines each block's predecessor's last value with each
 * of its elements. `first` is a block's start, and not the first block's. */
KERNEL(neuron_carry, uint first, uint end, GLOBAL const real *numbers, GLOBAL real *vs,
       GLOBAL real *us)
{
    const NeuronModel model = neuron_model(numbers);
    for (uint start = first; start < end; start += SCAN_BLOCK) {
        const uint i = start + LOCAL_ID;
        if (i < end) {
            const Neuron carry = neuron_of(vs[start - 1], us[start - 1]);
            const Neuron own = neuron_combine(model, carry, neuron_of(vs[i], us[i]));
            vs[i] = own.v;
            us[i] = own.u;
        }
        BARRIER();
    }
}
HOST_GROUP_ENTRY(neuron_carry, UINT_AT(0), UINT_AT(1), BUFFER_AT(2), BUFFER_AT(3), BUFFER_AT(4))

/* Combines the start state and two elements in both groupings. */
KERNEL(neuron_groupings, GLOBAL const real *numbers, real one, real other, GLOBAL real *out)
{
    if (GLOBAL_ID != 0)
        return;
    const NeuronModel model = neuron_model(numbers);
    const Neuron y = neuron_of(one, REAL(0.0));
    const Neuron z = neuron_of(other, REAL(0.0));
    const Neuron from_left = neuron_combine(model, neuron_combine(model, model.start, y), z);
    const Neuron from_right = neuron_combine(model, model.start, neuron_combine(model, y, z));
    out[0] = from_left.v;
    out[1] = from_left.u;
    out[2] = from_right.v;
    out[3] = from_right.u;
}
HOST_ENTRY(neuron_groupings, BUFFER_AT(0), REAL_AT(1), REAL_AT(2), BUFFER_AT(3))
