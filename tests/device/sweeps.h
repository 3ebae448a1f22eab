#pragma once

#include "probe/sweep/sweep.h"
#include "support/devices.h"

/* Measures with the settings of `request`, which it frees. Asserts success. */
UlpSweep *test_measure(UlpDevice *device, UlpRequest *request);
