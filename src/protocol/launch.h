/* What both ends of the protocol take for granted about launches. */
#pragma once

enum {
    ULP_MAX_ARGUMENTS = 16,
    /* The largest group that a back end picks by itself. */
    ULP_ITEM_MULTIPLE = 256,
    /* Fills new buffers. Repeated, it is a NaN in f16, f32 and f64, and none that a device makes.
     */
    ULP_POISON = 0x7ffb7ffb,
};
