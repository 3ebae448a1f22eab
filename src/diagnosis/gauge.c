#include "diagnosis/gauge.h"

#include "diagnosis/explain/subject.h"
#include "diagnosis/operation.h"
#include "formula/evaluate.h"
#include "formula/exact.h"
#include "model/flags.h"
#include "number/text.h"
#include "probe/formula-kernel.h"

#include <math.h>

enum {
    MOST_OPERATIONS = 64,
    MOST_OPERANDS = 2,
    TRIAL_ROOTS = 16,
};

#define PRODUCT_AND_SUM "a*b + c"

struct UlpGauge {
    const UlpJob *job;
    UlpDevice *device;
    const UlpFormula *formula;
    const UlpRequest *request;
    bool *constant;       /* for each node: no input reaches it */
    GHashTable *readings; /* a node and its operands, as text → UlpReading */
    GError *failure;
};

/* One node as a formula of its own. */
typedef struct {
    UlpFormula *formula;
    double row[MOST_OPERANDS];
    double operands[MOST_OPERANDS]; /* constants included */
    size_t operand_count;
} Excerpt;

static bool is_own_function(const UlpNode *node)
{
    return node->alias != NULL && node->alias->arity <= MOST_OPERANDS;
}

bool ulp_node_may_be_approximated(const UlpNode *node)
{
    if (node->op == ULP_OP_CALL)
        return g_str_equal(node->function->name, "sqrt") ||
               !ulp_operation_is_basic(node->function->name);
    return node->op == ULP_OP_DIVIDE;
}

bool ulp_formula_may_be_approximated(const UlpFormula *formula)
{
    for (size_t i = 0; i < formula->node_count; i++)
        if (ulp_node_may_be_approximated(&formula->nodes[i]))
            return true;
    return false;
}

static double on_cpu(const UlpGauge *gauge, const UlpNode *node, const long double *values)
{
    return (double)ulp_node_evaluate(gauge->formula, gauge->request->type, false, NULL,
                                     (size_t)(node - gauge->formula->nodes), values);
}

static bool meets_subnormal(const UlpGauge *gauge, const UlpNode *node, const long double *values)
{
    const UlpType type = gauge->request->type;
    bool meets = ulp_is_subnormal(type, on_cpu(gauge, node, values));
    for (int i = 0; i < node->arity; i++)
        meets |= ulp_is_subnormal(type, values[node->operands[i]]);
    return meets;
}

static bool may_narrow_literals(const UlpGauge *gauge)
{
    const UlpRequest *request = gauge->request;
    return request->type == ULP_F64 &&
           (ulp_flags_licence(ulp_device_info(gauge->device)->api, request->flags) &
            ULP_MAY_NARROW_LITERALS) != 0;
}

/* Narrowed inside an operation's excerpt, a constant would put its error down to the operation. */
static bool survives_as_literal(const UlpGauge *gauge, double value)
{
    return isfinite(value) && (!may_narrow_literals(gauge) || ulp_round(ULP_F32, value) == value);
}

static bool needs_running(const UlpGauge *gauge, const UlpNode *node, const long double *values)
{
    if (node->op == ULP_OP_LITERAL)
        return isfinite(node->literal.value) && may_narrow_literals(gauge);
    const bool is_arithmetic = node->op >= ULP_OP_ADD && node->op <= ULP_OP_MULTIPLY;
    return ulp_node_may_be_approximated(node) ||
           (is_arithmetic && meets_subnormal(gauge, node, values));
}

static bool divides_by_root(const UlpGauge *gauge, const UlpNode *node)
{
    const UlpFormula *formula = gauge->formula;
    const UlpNode *divisor = &formula->nodes[node->operands[1]];
    return node->op == ULP_OP_DIVIDE && node->alias == NULL && divisor->op == ULP_OP_CALL &&
           !gauge->constant[node->operands[1]] &&
           g_str_equal(ulp_node_operation(formula, divisor), "sqrt");
}

/* Constants stay constants, and x/x keeps its one name, since compilers treat those apart. With
 * `with_root`, a divide takes in the root that it divides by. */
static Excerpt excerpt_of(const UlpGauge *gauge, const UlpNode *node, bool with_root,
                          const long double *values)
{
    const unsigned *given = is_own_function(node) ? node->arguments : node->operands;
    const unsigned operands[] = {given[0], with_root ? gauge->formula->nodes[given[1]].operands[0]
                                                     : given[1]};
    Excerpt excerpt = {.operand_count =
                           (size_t)(is_own_function(node) ? node->alias->arity : node->arity)};
    g_auto(GStrv) words = g_new0(char *, MOST_OPERANDS + 1);
    int inputs = 0;
    for (size_t i = 0; i < MIN(excerpt.operand_count, MOST_OPERANDS); i++) {
        const double value = excerpt.operands[i] = (double)values[operands[i]];
        if (gauge->constant[operands[i]] && survives_as_literal(gauge, value)) {
            words[i] = g_strdup_printf("(%s)", ulp_hex(value).text);
        } else if (i > 0 && operands[i] == operands[0]) {
            words[i] = g_strdup(words[0]);
        } else {
            words[i] = g_strdup_printf("(%c)", 'a' + inputs);
            excerpt.row[inputs++] = value;
        }
    }
    const bool is_call = is_own_function(node) || node->op == ULP_OP_CALL;
    const char *separator = is_call ? ", " : with_root ? "/sqrt" : ulp_op_symbol(node->op);
    g_autofree char *joined = node->op == ULP_OP_LITERAL
                                  ? g_strdup(ulp_hex(on_cpu(gauge, node, values)).text)
                                  : g_strjoinv(separator, words);
    g_autofree char *text =
        g_strdup_printf("%s(%s)", is_call ? ulp_node_operation(gauge->formula, node) : "", joined);
    excerpt.formula = ulp_formula_parse(text, NULL);
    g_assert(excerpt.formula != NULL);
    return excerpt;
}

static void prepare(const UlpGauge *gauge, const long double *values)
{
    const UlpFormula *formula = gauge->formula;
    g_autoptr(GPtrArray) formulas =
        g_ptr_array_new_with_free_func((GDestroyNotify)ulp_formula_unref);
    g_ptr_array_add(formulas, ulp_formula_parse(PRODUCT_AND_SUM, NULL));
    for (size_t i = 0; i < formula->node_count; i++) {
        const UlpNode *node = &formula->nodes[i];
        if (needs_running(gauge, node, values))
            g_ptr_array_add(formulas, excerpt_of(gauge, node, false, values).formula);
        if (divides_by_root(gauge, node))
            g_ptr_array_add(formulas, excerpt_of(gauge, node, true, values).formula);
    }
    ulp_formula_prepare_all(gauge->device, formulas, gauge->request);
}

UlpGauge *ulp_gauge_new(const UlpJob *job, UlpDevice *device, const UlpFormula *formula,
                        const UlpRequest *request, const long double *values)
{
    g_autoptr(UlpGauge) gauge = g_new(UlpGauge, 1);
    *gauge = (UlpGauge){job,
                        device,
                        formula,
                        request,
                        g_new(bool, formula->node_count),
                        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free),
                        NULL};
    size_t count = 0;
    for (size_t i = 0; i < formula->node_count; i++) {
        const UlpNode *node = &formula->nodes[i];
        gauge->constant[i] = node->op != ULP_OP_INPUT;
        for (int k = 0; k < node->arity; k++)
            gauge->constant[i] &= gauge->constant[node->operands[k]];
        count += needs_running(gauge, node, values);
    }
    if (count > MOST_OPERATIONS)
        return NULL;
    prepare(gauge, values);
    return g_steal_pointer(&gauge);
}

bool ulp_gauge_check(const UlpGauge *gauge, GError **error)
{
    if (gauge->failure != NULL)
        g_propagate_error(error, g_error_copy(gauge->failure));
    return gauge->failure == NULL;
}

void ulp_gauge_free(UlpGauge *gauge)
{
    g_clear_error(&gauge->failure);
    g_hash_table_unref(gauge->readings);
    g_free(gauge->constant);
    g_free(gauge);
}

static bool run(UlpGauge *gauge, const UlpFormula *formula, const double *row, double *value)
{
    return gauge->failure == NULL &&
           ulp_formula_run(gauge->device, formula, gauge->request, row, 1, value, NULL,
                           gauge->job->cancellable, &gauge->failure);
}

static UlpReading measure(UlpGauge *gauge, const UlpNode *node, const long double *values)
{
    const UlpType type = gauge->request->type;
    const double cpu = on_cpu(gauge, node, values);
    const Excerpt excerpt = excerpt_of(gauge, node, false, values);
    g_autoptr(UlpFormula) formula = excerpt.formula;
    double got = NAN;
    if (!run(gauge, formula, excerpt.row, &got) || ulp_same(got, cpu))
        return (UlpReading){cpu, ULP_CAUSE_NONE};
    if (node->op == ULP_OP_LITERAL)
        return (UlpReading){got, ULP_CAUSE_REDUCED_PRECISION};
    double flushed = NAN;
    ulp_formula_evaluate(formula, type, (UlpArithmetic){.flushed = true}, excerpt.row, 1, &flushed);
    if (flushed != cpu && (got == flushed || ulp_same(got, flushed)))
        return (UlpReading){got, ULP_CAUSE_FLUSH_TO_ZERO};
    const UlpOperationResult result = {ulp_node_operation(gauge->formula, node), excerpt.operands,
                                       excerpt.operand_count,
                                       ulp_formula_exact(formula, type, excerpt.row), got};
    return (UlpReading){
        got, ulp_operation_cause(ulp_device_info(gauge->device), gauge->request, &result)};
}

static double run_with_root(UlpGauge *gauge, const UlpNode *node, const long double *values)
{
    const Excerpt excerpt = excerpt_of(gauge, node, true, values);
    g_autoptr(UlpFormula) formula = excerpt.formula;
    double got = NAN;
    return run(gauge, formula, excerpt.row, &got) ? got : on_cpu(gauge, node, values);
}

/* At one input, the two ways may agree by luck. */
static bool merges_root(UlpGauge *gauge, const UlpNode *node, const long double *values)
{
    const UlpNode *root = &gauge->formula->nodes[node->operands[1]];
    g_autofree long double *others = g_memdup2(values, gauge->formula->node_count * sizeof *values);
    for (int i = 0; i < TRIAL_ROOTS; i++) {
        others[root->operands[0]] =
            ulp_round(gauge->request->type, values[root->operands[0]] * (1 - i / 37.0));
        others[node->operands[1]] = measure(gauge, root, others).value;
        if (!ulp_same(run_with_root(gauge, node, others), measure(gauge, node, others).value))
            return true;
    }
    return false;
}

/* A compiler may take a/sqrt(b) as one operation, and estimate the reciprocal root. */
static UlpReading measure_with_root(UlpGauge *gauge, const UlpNode *node, const long double *values,
                                    UlpReading apart)
{
    const double got = run_with_root(gauge, node, values);
    if (ulp_same(got, on_cpu(gauge, node, values)))
        return (UlpReading){got, ULP_CAUSE_NONE};
    const bool merged = isnormal(got) && isnormal(apart.value) &&
                        (got != apart.value || merges_root(gauge, node, values));
    return merged ? (UlpReading){got, ULP_CAUSE_APPROXIMATE_SQRT} : apart;
}

UlpReading ulp_gauge_read(UlpGauge *gauge, unsigned index, const long double *values)
{
    const UlpNode *node = &gauge->formula->nodes[index];
    if (!needs_running(gauge, node, values))
        return (UlpReading){on_cpu(gauge, node, values), ULP_CAUSE_NONE};
    const bool with_root = divides_by_root(gauge, node);
    const unsigned radicand = gauge->formula->nodes[node->operands[1]].operands[0];
    g_autofree char *key = g_strdup_printf(
        "%u %La %La %La", index, node->arity > 0 ? values[node->operands[0]] : 0,
        node->arity > 1 ? values[node->operands[1]] : 0, with_root ? values[radicand] : 0);
    const UlpReading *known = g_hash_table_lookup(gauge->readings, key);
    if (known != NULL)
        return *known;
    UlpReading reading = measure(gauge, node, values);
    if (with_root)
        reading = measure_with_root(gauge, node, values, reading);
    g_hash_table_insert(gauge->readings, g_steal_pointer(&key),
                        g_memdup2(&reading, sizeof reading));
    return reading;
}

bool ulp_gauge_fuses(UlpGauge *gauge)
{
    /* The product's last bit is all that the sum leaves, and rounding the product drops it. */
    const double step = ldexp(1, 1 - ulp_format(gauge->request->type)->precision);
    const double row[] = {64 * (1 + step), 64 * (1 - step), -64 * 64};
    g_autoptr(UlpFormula) formula = ulp_formula_parse(PRODUCT_AND_SUM, NULL);
    double value = 0;
    return run(gauge, formula, row, &value) && value != 0;
}
