/* A sweep's plots, and the tables behind them. */
#pragma once

#include "probe/sweep/sweep.h"

/* Adds the curves of a sweep that has columns, and the figures that draw them. `against` may be
 * NULL. */
void ulp_sweep_add_figures(UlpResult *result, const UlpSweep *sweep, const UlpSweep *against);
