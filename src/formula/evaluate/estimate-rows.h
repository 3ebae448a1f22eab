/* The fast reference in one working type. estimate.c includes this once for each, having defined
 * Wide, NAMED(name), WIDE_CALL (a member of UlpFunction) and the prefix of its float.h limits. */

#define unit LIMIT(EPSILON)
#define tiny LIMIT(MIN)
#define huge (LIMIT(MAX) / 1024)

/* A value and its error bound, as in ball arithmetic. */
typedef struct {
    Wide value, error_bound;
} NAMED(Ball);
#define Ball NAMED(Ball)

static inline Wide NAMED(call)(const UlpFunction *function, Wide a, Wide b)
{
    return function->arity == 1 ? function->unary.WIDE_CALL(a) : function->binary.WIDE_CALL(a, b);
}
#define CALL(x, y) NAMED(call)(function, x, y)

static Wide NAMED(propagate)(const UlpFunction *function, Ball first, Ball second, Ball result)
{
    const Wide a = first.value, da = first.error_bound, b = second.value, db = second.error_bound;
    const Wide v = result.value, slope = function->slope;
    const bool can_overflow = function->traits & ULP_FUNCTION_CAN_OVERFLOW;
    const int arity = function->arity;
    Wide d = result.error_bound;
    switch (function->shape) {
        FOR_EACH_SHAPE(PROPAGATE_CASE)
    }
    return d;
}

static void NAMED(call_rows)(const UlpFunction *function, int ulps, const Ball *first,
                             const Ball *second, size_t rows, Ball *restrict out)
{
    const Wide rounding = ulps * unit, slope = function->slope;
    const bool can_overflow = function->traits & ULP_FUNCTION_CAN_OVERFLOW;
    for (size_t i = 0; i < rows; i++) {
        const Ball other = function->arity == 2 ? second[i] : (Ball){0, 0};
        const Wide a = first[i].value, da = first[i].error_bound, b = other.value;
        Wide v, d;
        RULE_CALL
        if (da + other.error_bound != 0 || function->shape == ULP_SHAPE_NEIGHBOUR)
            d = NAMED(propagate)(function, first[i], other, (Ball){v, d});
        if (function->shape == ULP_SHAPE_SATURATING) {
            FINISH_SATURATING
        } else if (function->shape == ULP_SHAPE_GAMMA) {
            FINISH_GAMMA
        } else if (function->shape == ULP_SHAPE_SIGN) {
            FINISH_SIGN
        }
        out[i] = (Ball){v, d};
    }
}

static Ball NAMED(literal)(const UlpLiteral *literal)
{
    const Wide value = (Wide)literal->value;
    if (literal->bits <= LDBL_MANT_DIG && (value == literal->value || isnan(value)))
        return (Ball){value, 0};
    if (fabs(value) >= huge)
        return (Ball){copysign(INFINITY, value), 1};
    return (Ball){value, fabs(value) * unit + tiny};
}

/* A node's bound, such that scaling it to the precision of the formula's type gives that type's. */
static Wide NAMED(bound_in_type)(const EstimateBlock *block, const UlpNode *node, Ball first,
                                 Ball second, Ball own)
{
    const bool regroups = block->bound == BOUND_REGROUPED;
    if (!isfinite(own.value))
        return own.error_bound;
    if (regroups && is_inner_sum(block->formula, node))
        return own.error_bound + unit * (fabs(first.value) + fabs(second.value));
    /* These may be exact here, and still be rounded there. */
    if (is_sum(node) || (node->op == ULP_OP_MULTIPLY && own.error_bound == 0))
        return own.error_bound +
               (ulp_round(block->type, own.value) != own.value ? unit * fabs(own.value) : 0);
    if (!(own.error_bound > 0x1p20 * (first.error_bound + second.error_bound)))
        return own.error_bound;
    const int wider = LIMIT(MANT_DIG) - ulp_format(block->type)->precision;
    /* A step keeps its height. */
    if (has_steps(node, block->type))
        return regroups ? 0 : ldexp(own.error_bound, -wider);
    if (node->op != ULP_OP_CALL || !isfinite(own.error_bound) ||
        (node->function->shape != ULP_SHAPE_CONCAVE && node->function->shape != ULP_SHAPE_POWER))
        return own.error_bound;
    /* A root's error near 0 grows more slowly than its operand's. */
    const Wide at_full_size = NAMED(propagate)(
        node->function, (Ball){first.value, ldexp(first.error_bound, wider)},
        (Ball){second.value, node->arity > 1 ? ldexp(second.error_bound, wider) : 0},
        (Ball){own.value, ldexp(node->function->ulps * unit * fabs(own.value), wider)});
    return fmin(own.error_bound, ldexp(at_full_size, -wider));
}

static void NAMED(node_rows)(const EstimateBlock *block, const UlpNode *node, const Ball *balls,
                             Ball *restrict out)
{
    const size_t rows = block->rows;
    const Ball *first = balls + node->operands[0] * block->stride;
    const Ball *second = balls + node->operands[node->arity > 1] * block->stride;
    const Ball *third = balls + node->operands[2] * block->stride;
    const Wide rounding =
        ulp_node_needs_no_rounding(block->formula, node, block->type, LIMIT(MANT_DIG)) ? 0 : unit;
    const UlpFunction *function = NULL;
    switch (node->op) {
    case ULP_OP_INPUT:
        for (size_t i = 0; i < rows; i++)
            out[i] = (Ball){block->inputs[i * block->formula->input_count + node->input], 0};
        break;
    case ULP_OP_LITERAL:
        break; /* filled once, for all blocks */
    case ULP_OP_NEGATE:
        for (size_t i = 0; i < rows; i++)
            out[i] = (Ball){-first[i].value, first[i].error_bound};
        break;
    case ULP_OP_ADD:
        FOR_ROWS(+, RULE_ADD)
        break;
    case ULP_OP_SUBTRACT:
        FOR_ROWS(-, RULE_ADD)
        break;
    case ULP_OP_MULTIPLY:
        FOR_ROWS(+, RULE_MULTIPLY)
        break;
    case ULP_OP_DIVIDE:
        FOR_ROWS(+, RULE_DIVIDE)
        break;
    case ULP_OP_CALL:
    case ULP_OP_CAST:
        function = ulp_node_function(node, block->type);
        if (function != NULL) {
            const int ulps = allowed_ulps(function, block->type, block->bound);
            NAMED(call_rows)(function, ulps, first, second, rows, out);
        } else {
            memcpy(out, first, rows * sizeof *out);
        }
        break;
    case ULP_OP_SELECT:
        FOR_ROWS(+, const Wide c = third[i].value; const Wide dc = third[i].error_bound;
                 RULE_SELECT)
        break;
    case ULP_OP_AND:
    case ULP_OP_OR:
    case ULP_OP_NOT:
        FOR_ROWS(+, RULE_LOGIC)
        break;
    default:
        FOR_ROWS(+, RULE_COMPARE)
    }
    for (size_t i = 0; i < rows && block->bound != BOUND_OF_ESTIMATE; i++)
        out[i].error_bound = NAMED(bound_in_type)(block, node, first[i], second[i], out[i]);
}

/* A function of the inputs alone is one call. */
static void NAMED(estimate_call)(const UlpFunction *function, int ulps, const double *inputs,
                                 size_t count, UlpEstimate *estimates)
{
    const Wide rounding = ulps * unit, slope = function->slope;
    for (size_t i = 0; i < count; i++, inputs += function->arity) {
        const Wide a = inputs[0];
        const Wide v = CALL(a, inputs[function->arity - 1]);
        Wide d = isfinite(v) ? rounding * fabs(v) : 0;
        if (function->shape == ULP_SHAPE_GAMMA) {
            FINISH_GAMMA
        }
        estimates[i] = (UlpEstimate){v, d};
    }
}

static void NAMED(estimate)(const UlpFormula *formula, UlpType type, EstimateBound bound,
                            const double *inputs, size_t count, UlpEstimate *estimates)
{
    const UlpNode *last = &formula->nodes[formula->outputs[0]];
    if (formula->operation != NULL && last->op == ULP_OP_CALL &&
        last->function->shape != ULP_SHAPE_NEIGHBOUR) {
        const int ulps = allowed_ulps(last->function, type, bound);
        NAMED(estimate_call)(last->function, ulps, inputs, count, estimates);
        return;
    }

    EstimateBlock block = {formula, type, bound, inputs, 0, ulp_formula_block_rows(formula, count)};
    g_autofree Ball *balls = g_new(Ball, block.stride * formula->node_count);
    for (size_t k = 0; k < formula->node_count; k++) {
        for (size_t i = 0; formula->nodes[k].op == ULP_OP_LITERAL && i < block.stride; i++)
            balls[k * block.stride + i] =
                i == 0 ? NAMED(literal)(&formula->nodes[k].literal) : balls[k * block.stride];
    }
    const Ball *results = balls + formula->outputs[0] * block.stride;
    for (size_t first = 0; first < count; first += block.stride) {
        block.rows = MIN(block.stride, count - first);
        if (formula->input_count > 0)
            block.inputs = inputs + first * formula->input_count;
        for (size_t k = 0; k <= formula->outputs[0]; k++)
            NAMED(node_rows)(&block, &formula->nodes[k], balls, balls + k * block.stride);
        for (size_t i = 0; i < block.rows; i++)
            estimates[first + i] = (UlpEstimate){
                results[i].value, FINAL_ERROR_BOUND(results[i].value, results[i].error_bound)};
    }
}

#undef unit
#undef tiny
#undef huge
#undef Ball
#undef CALL
#undef Wide
#undef NAMED
#undef WIDE_CALL
#undef LIMIT
