/* The same function of the inputs, without the best-known cancellations: log(1 + x) as log1p(x),
 * 1 + erf(x) as erfc(-x). References work on this form, where they need far less precision. */
#pragma once

#include "formula/graph.h"

/* A formula with only nodes and the first output, which must not outlive `formula`; NULL if there
 * is nothing to rewrite. */
UlpFormula *ulp_formula_stabilize(const UlpFormula *formula);
