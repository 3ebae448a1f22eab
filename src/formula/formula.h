/* A parsed formula: assignments, then an expression or a tuple (see docs/formulas.md).
 * Immutable, so threads may share one. */
#pragma once

#include <glib.h>
#include <stdbool.h>

typedef struct UlpFormula UlpFormula;

/* Fails with ULP_ERROR_INPUT and a message that names the cause, the line and the column. */
UlpFormula *ulp_formula_parse(const char *text, GError **error);
UlpFormula *ulp_formula_ref(UlpFormula *formula);
void ulp_formula_unref(UlpFormula *formula);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(UlpFormula, ulp_formula_unref)

/* The text as given. */
const char *ulp_formula_text(const UlpFormula *formula);

/* The names read before any assignment to them, in order of first use. A member of a tuple input
 * is an input of its own, named "a.0" however it was spelt. */
size_t ulp_formula_input_count(const UlpFormula *formula);
const char *ulp_formula_input_name(const UlpFormula *formula, size_t index);

/* 1, or the size of the final tuple. */
size_t ulp_formula_output_count(const UlpFormula *formula);

/* The name of the formula's only operation, if all its operands are distinct inputs, which are
 * then numbered in operand order; else NULL. Operators are "add", "subtract", "multiply", "divide"
 * and "reciprocal" (1/x). Functions have their C name without suffix ("exp", "pow"), or the back
 * end's ("native_exp", "__expf"). */
const char *ulp_formula_operation(const UlpFormula *formula);

/* The distinct operations anywhere in the formula, named as above, NULL-terminated. Comparisons,
 * logic and ?: are "compare", and conversions "cast". */
const char *const *ulp_formula_operations(const UlpFormula *formula);

/* False if it has a step: a comparison, a cast, floor, fmod, fmin and their like. */
bool ulp_formula_is_smooth(const UlpFormula *formula);
