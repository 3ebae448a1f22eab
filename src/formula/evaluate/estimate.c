#include "formula/evaluate/exact.h"

#include "formula/evaluate/error-bound-rules.h"
#include "formula/graph.h"

#include <float.h>
#include <string.h>
#include <tgmath.h>

/* Whose roundings an estimate's bound sums. */
typedef enum {
    BOUND_OF_ESTIMATE,
    BOUND_AS_WRITTEN, /* those of the formula in its type */
    BOUND_REGROUPED,  /* and those of its sums and products in other groups, without steps */
} EstimateBound;

typedef struct {
    const UlpFormula *formula;
    UlpType type;
    EstimateBound bound;
    const double *inputs;
    size_t rows, stride;
} EstimateBlock;

/* Array libraries compute a 16-bit function in f32 and round it. The 16 ULP that erf is allowed in
 * wider types would be an eighth of a bf16 value. */
static int allowed_ulps(const UlpFunction *function, UlpType type, EstimateBound bound)
{
    const bool narrow = ulp_format(type)->size < sizeof(float);
    return bound == BOUND_REGROUPED && narrow ? MIN(function->ulps, 2) : function->ulps;
}

static bool is_sum(const UlpNode *node)
{
    return node->op == ULP_OP_ADD || node->op == ULP_OP_SUBTRACT;
}

/* Whether a sum is part of a larger sum or a product. Regrouped, its terms need not cancel. */
static bool is_inner_sum(const UlpFormula *formula, const UlpNode *node)
{
    const size_t index = (size_t)(node - formula->nodes);
    for (size_t k = index + 1; k < formula->node_count && is_sum(node); k++) {
        const UlpNode *user = &formula->nodes[k];
        if ((is_sum(user) || user->op == ULP_OP_MULTIPLY) &&
            (user->operands[0] == index || user->operands[1] == index))
            return true;
    }
    return false;
}

/* Whether the node is exact, but for the steps that an operand's error may cross. */
static bool has_steps(const UlpNode *node, UlpType type)
{
    if (node->op != ULP_OP_CALL && node->op != ULP_OP_CAST)
        return node->op > ULP_OP_SELECT;
    const UlpFunction *function = ulp_node_function(node, type);
    return function != NULL && function->ulps == 0;
}

#define DECIDE(x, y) ulp_op_decide(node->op, x, y)

#define PROPAGATE_CASE(shape)                                                                      \
    case ULP_SHAPE_##shape:                                                                        \
        PROPAGATE_##shape break;

#define FOR_ROWS(sign, ...)                                                                        \
    for (size_t i = 0; i < rows; i++) {                                                            \
        const Wide a = first[i].value, da = first[i].error_bound;                                  \
        const Wide b = sign second[i].value, db = second[i].error_bound;                           \
        Wide v, d;                                                                                 \
        __VA_ARGS__                                                                                \
        out[i] = (Ball){v, d};                                                                     \
    }

#define Wide double
#define NAMED(name) name##_in_double
#define WIDE_CALL in_double
#define LIMIT(name) DBL_##name
#include "formula/evaluate/estimate-rows.h"

#define Wide long double
#define NAMED(name) name##_in_long_double
#define WIDE_CALL in_long_double
#define LIMIT(name) LDBL_##name
#include "formula/evaluate/estimate-rows.h" // NOLINT(readability-duplicate-include)

void ulp_formula_estimate(const UlpFormula *formula, UlpType type, bool wide, const double *inputs,
                          size_t count, UlpEstimate *estimates)
{
    formula = ulp_formula_for_reference(formula);
    if (wide || type == ULP_F64)
        estimate_in_long_double(formula, type, BOUND_OF_ESTIMATE, inputs, count, estimates);
    else
        estimate_in_double(formula, type, BOUND_OF_ESTIMATE, inputs, count, estimates);
}

static long double bound_of(const UlpFormula *formula, UlpType type, EstimateBound bound,
                            const double *row)
{
    /* The estimate's bound is the same sum of roundings in a wider type. It must be that of the
     * formula as written, and not of its stable form. */
    UlpEstimate estimate = {0};
    if (type == ULP_F64)
        estimate_in_long_double(formula, type, bound, row, 1, &estimate);
    else
        estimate_in_double(formula, type, bound, row, 1, &estimate);
    const int wider = type == ULP_F64 ? LDBL_MANT_DIG : DBL_MANT_DIG;
    return isfinite(estimate.error_bound)
               ? ldexpl(estimate.error_bound, wider - ulp_format(type)->precision)
               : 0;
}

long double ulp_formula_rounding_bound(const UlpFormula *formula, UlpType type, const double *row)
{
    return bound_of(formula, type, BOUND_AS_WRITTEN, row);
}

long double ulp_formula_regrouping_bound(const UlpFormula *formula, UlpType type, const double *row)
{
    return bound_of(formula, type, BOUND_REGROUPED, row);
}
