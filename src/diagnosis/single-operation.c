#include "diagnosis/single-operation.h"

#include "diagnosis/operation.h"
#include "formula/evaluate/exact.h"
#include "formula/evaluate/ieee.h"
#include "model/flags.h"
#include "number/text.h"
#include "probe/formula-kernel.h"

#include <math.h>

enum {
    MAX_OPERATIONS = 64,
    MAX_OPERANDS = 2,
    TRIAL_ROOTS = 16,
};

#define PRODUCT_AND_SUM "a*b + c"

struct UlpOperationRunner {
    const UlpJob *job;
    UlpDevice *device;
    const UlpFormula *formula;
    const UlpRequest *request;
    bool *constant;    /* for each node: no input reaches it */
    GHashTable *cache; /* a node and its operands, as text → UlpOperationValue */
    GError *failure;
};

/* One node as a formula of its own. */
typedef struct {
    UlpFormula *formula;
    double row[MAX_OPERANDS];
    double operands[MAX_OPERANDS]; /* constants included */
    size_t operand_count;
} Excerpt;

/* The back end's function that the node is run as; or NULL. */
static const UlpAlias *own_function(const UlpOperationRunner *runner, const UlpNode *node)
{
    const UlpAlias *alias = ulp_node_alias_in(node, ulp_device_dialect(runner->device));
    return alias != NULL && alias->arity <= MAX_OPERANDS ? alias : NULL;
}

static const char *name_of(const UlpOperationRunner *runner, const UlpNode *node)
{
    const UlpAlias *own = own_function(runner, node);
    return own != NULL ? own->name : ulp_node_operation(runner->formula, node);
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

static double on_cpu(const UlpOperationRunner *runner, const UlpNode *node,
                     const long double *values)
{
    return (double)ulp_node_evaluate(runner->formula, runner->request->type, false, NULL,
                                     (size_t)(node - runner->formula->nodes), values);
}

static bool involves_subnormal(const UlpOperationRunner *runner, const UlpNode *node,
                               const long double *values)
{
    const UlpType type = runner->request->type;
    bool meets = ulp_is_subnormal(type, on_cpu(runner, node, values));
    for (int i = 0; i < node->arity; i++)
        meets |= ulp_is_subnormal(type, values[node->operands[i]]);
    return meets;
}

static bool may_narrow_literals(const UlpOperationRunner *runner)
{
    const UlpRequest *request = runner->request;
    return request->type == ULP_F64 &&
           (ulp_flags_permitted(ulp_device_info(runner->device)->api, request->flags) &
            ULP_MAY_NARROW_LITERALS) != 0;
}

/* A constant that the flags would narrow is passed as an input, or the operation that takes it
 * would get the blame for its error. */
static bool survives_as_literal(const UlpOperationRunner *runner, double value)
{
    return isfinite(value) && (!may_narrow_literals(runner) || ulp_round(ULP_F32, value) == value);
}

static bool needs_running(const UlpOperationRunner *runner, const UlpNode *node,
                          const long double *values)
{
    if (node->op == ULP_OP_LITERAL)
        return isfinite(node->literal.value) && may_narrow_literals(runner);
    if (node->in_glsl != NULL && own_function(runner, node) != NULL)
        return true;
    /* It is part of the definition of one that the device has. */
    if (node->op == ULP_OP_CALL && node->alias == NULL &&
        ulp_function_name_in(node->function, ulp_device_dialect(runner->device),
                             runner->request->type) == NULL)
        return false;
    const bool is_arithmetic = node->op >= ULP_OP_ADD && node->op <= ULP_OP_MULTIPLY;
    return ulp_node_may_be_approximated(node) ||
           (is_arithmetic && involves_subnormal(runner, node, values));
}

static bool divides_by_root(const UlpOperationRunner *runner, const UlpNode *node)
{
    const UlpFormula *formula = runner->formula;
    const UlpNode *divisor = &formula->nodes[node->operands[1]];
    return node->op == ULP_OP_DIVIDE && node->alias == NULL && divisor->op == ULP_OP_CALL &&
           !runner->constant[node->operands[1]] &&
           g_str_equal(ulp_node_operation(formula, divisor), "sqrt");
}

/* Constants stay literals and x/x keeps one name, since compilers optimize those cases. With
 * `with_root`, a/sqrt(b) is taken as one operation. */
static Excerpt excerpt_of(const UlpOperationRunner *runner, const UlpNode *node, bool with_root,
                          const long double *values)
{
    const UlpAlias *own = own_function(runner, node);
    const unsigned *given = own != NULL ? node->arguments : node->operands;
    const unsigned operands[] = {given[0], with_root ? runner->formula->nodes[given[1]].operands[0]
                                                     : given[1]};
    Excerpt excerpt = {.operand_count = (size_t)(own != NULL ? own->arity : node->arity)};
    g_auto(GStrv) words = g_new0(char *, MAX_OPERANDS + 1);
    int inputs = 0;
    for (size_t i = 0; i < MIN(excerpt.operand_count, MAX_OPERANDS); i++) {
        const double value = excerpt.operands[i] = (double)values[operands[i]];
        if (runner->constant[operands[i]] && survives_as_literal(runner, value)) {
            words[i] = g_strdup_printf("(%s)", ulp_hex(value).text);
        } else if (i > 0 && operands[i] == operands[0]) {
            words[i] = g_strdup(words[0]);
        } else {
            words[i] = g_strdup_printf("(%c)", 'a' + inputs);
            excerpt.row[inputs++] = value;
        }
    }
    const bool is_call = own != NULL || node->op == ULP_OP_CALL;
    const char *separator = is_call ? ", " : with_root ? "/sqrt" : ulp_op_symbol(node->op);
    g_autofree char *joined = node->op == ULP_OP_LITERAL
                                  ? g_strdup(ulp_hex(on_cpu(runner, node, values)).text)
                                  : g_strjoinv(separator, words);
    g_autofree char *text = g_strdup_printf("%s(%s)", is_call ? name_of(runner, node) : "", joined);
    excerpt.formula = ulp_formula_parse(text, NULL);
    g_assert(excerpt.formula != NULL);
    return excerpt;
}

static void prepare(const UlpOperationRunner *runner, const long double *values)
{
    const UlpFormula *formula = runner->formula;
    g_autoptr(GPtrArray) formulas =
        g_ptr_array_new_with_free_func((GDestroyNotify)ulp_formula_unref);
    g_ptr_array_add(formulas, ulp_formula_parse(PRODUCT_AND_SUM, NULL));
    for (size_t i = 0; i < formula->node_count; i++) {
        const UlpNode *node = &formula->nodes[i];
        if (needs_running(runner, node, values))
            g_ptr_array_add(formulas, excerpt_of(runner, node, false, values).formula);
        if (divides_by_root(runner, node))
            g_ptr_array_add(formulas, excerpt_of(runner, node, true, values).formula);
    }
    ulp_formula_prepare_all(runner->device, formulas, runner->request);
}

UlpOperationRunner *ulp_operation_runner_new(const UlpJob *job, UlpDevice *device,
                                             const UlpFormula *formula, const UlpRequest *request,
                                             const long double *values)
{
    g_autoptr(UlpOperationRunner) runner = g_new(UlpOperationRunner, 1);
    *runner = (UlpOperationRunner){job,
                                   device,
                                   formula,
                                   request,
                                   g_new(bool, formula->node_count),
                                   g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free),
                                   NULL};
    size_t count = 0;
    for (size_t i = 0; i < formula->node_count; i++) {
        const UlpNode *node = &formula->nodes[i];
        runner->constant[i] = node->op != ULP_OP_INPUT;
        for (int k = 0; k < node->arity; k++)
            runner->constant[i] &= runner->constant[node->operands[k]];
        count += needs_running(runner, node, values);
    }
    if (count > MAX_OPERATIONS)
        return NULL;
    prepare(runner, values);
    return g_steal_pointer(&runner);
}

bool ulp_operation_runner_check(const UlpOperationRunner *runner, GError **error)
{
    if (runner->failure != NULL)
        g_propagate_error(error, g_error_copy(runner->failure));
    return runner->failure == NULL;
}

void ulp_operation_runner_free(UlpOperationRunner *runner)
{
    g_clear_error(&runner->failure);
    g_hash_table_unref(runner->cache);
    g_free(runner->constant);
    g_free(runner);
}

static bool run(UlpOperationRunner *runner, const UlpFormula *formula, const double *row,
                double *value)
{
    return runner->failure == NULL &&
           ulp_formula_run(runner->device, formula, runner->request, row, 1, value, NULL,
                           runner->job->cancellable, &runner->failure);
}

static UlpOperationValue measure(UlpOperationRunner *runner, const UlpNode *node,
                                 const long double *values)
{
    const UlpType type = runner->request->type;
    const double cpu = on_cpu(runner, node, values);
    const Excerpt excerpt = excerpt_of(runner, node, false, values);
    g_autoptr(UlpFormula) formula = excerpt.formula;
    double got = NAN;
    if (!run(runner, formula, excerpt.row, &got) || ulp_same(got, cpu))
        return (UlpOperationValue){cpu, ULP_CAUSE_NONE, false};
    if (node->op == ULP_OP_LITERAL)
        return (UlpOperationValue){got, ULP_CAUSE_REDUCED_PRECISION, false};
    double flushed = NAN;
    ulp_formula_evaluate(formula, type, (UlpArithmetic){.flushed = true}, excerpt.row, 1, &flushed);
    const UlpOperationResult result = {name_of(runner, node),
                                       excerpt.operands,
                                       excerpt.operand_count,
                                       ulp_formula_exact(formula, type, excerpt.row),
                                       got,
                                       flushed};
    if (flushed != cpu && (got == flushed || ulp_same(got, flushed)) &&
        !ulp_operation_underflows_by_rounding(ulp_device_info(runner->device), runner->request,
                                              result.name, got, result.exact))
        return (UlpOperationValue){got, ULP_CAUSE_FLUSH_TO_ZERO, false};
    const UlpCause cause = ulp_operation_cause_on(runner->job, runner->device, formula,
                                                  runner->request, excerpt.row, &result);
    return (UlpOperationValue){
        got, cause,
        ulp_operation_is_allowed(ulp_device_info(runner->device), type, &result, cause)};
}

static double run_with_root(UlpOperationRunner *runner, const UlpNode *node,
                            const long double *values)
{
    const Excerpt excerpt = excerpt_of(runner, node, true, values);
    g_autoptr(UlpFormula) formula = excerpt.formula;
    double got = NAN;
    return run(runner, formula, excerpt.row, &got) ? got : on_cpu(runner, node, values);
}

/* Whether a/sqrt(b) is compiled differently from its two operations. They may agree by chance at
 * one input, so several are tried. */
static bool merges_root(UlpOperationRunner *runner, const UlpNode *node, const long double *values)
{
    const UlpNode *root = &runner->formula->nodes[node->operands[1]];
    g_autofree long double *others =
        g_memdup2(values, runner->formula->node_count * sizeof *values);
    for (int i = 0; i < TRIAL_ROOTS; i++) {
        others[root->operands[0]] =
            ulp_round(runner->request->type, values[root->operands[0]] * (1 - i / 37.0));
        others[node->operands[1]] = measure(runner, root, others).value;
        if (!ulp_same(run_with_root(runner, node, others), measure(runner, node, others).value))
            return true;
    }
    return false;
}

/* A compiler may take a/sqrt(b) as one operation, and estimate the reciprocal root. */
static UlpOperationValue measure_with_root(UlpOperationRunner *runner, const UlpNode *node,
                                           const long double *values, UlpOperationValue apart)
{
    const double got = run_with_root(runner, node, values);
    if (ulp_same(got, on_cpu(runner, node, values)))
        return (UlpOperationValue){got, ULP_CAUSE_NONE, false};
    const bool merged = isnormal(got) && isnormal(apart.value) &&
                        (got != apart.value || merges_root(runner, node, values));
    const bool allowed = ulp_limits_are_rough(ulp_device_info(runner->device)->api);
    return merged ? (UlpOperationValue){got, ULP_CAUSE_APPROXIMATE_SQRT, allowed} : apart;
}

UlpOperationValue ulp_operation_runner_run(UlpOperationRunner *runner, unsigned index,
                                           const long double *values)
{
    const UlpNode *node = &runner->formula->nodes[index];
    if (!needs_running(runner, node, values))
        return (UlpOperationValue){on_cpu(runner, node, values), ULP_CAUSE_NONE, false};
    const bool with_root = divides_by_root(runner, node);
    const unsigned radicand = runner->formula->nodes[node->operands[1]].operands[0];
    g_autofree char *key = g_strdup_printf(
        "%u %La %La %La", index, node->arity > 0 ? values[node->operands[0]] : 0,
        node->arity > 1 ? values[node->operands[1]] : 0, with_root ? values[radicand] : 0);
    const UlpOperationValue *known = g_hash_table_lookup(runner->cache, key);
    if (known != NULL)
        return *known;
    UlpOperationValue measured = measure(runner, node, values);
    if (with_root)
        measured = measure_with_root(runner, node, values, measured);
    g_hash_table_insert(runner->cache, g_steal_pointer(&key),
                        g_memdup2(&measured, sizeof measured));
    return measured;
}

bool ulp_operation_runner_fuses(UlpOperationRunner *runner)
{
    /* The sum cancels all but the product's lowest bit, which survives only if they are fused. */
    const double step = ldexp(1, 1 - ulp_format(runner->request->type)->precision);
    const double row[] = {64 * (1 + step), 64 * (1 - step), -64 * 64};
    g_autoptr(UlpFormula) formula = ulp_formula_parse(PRODUCT_AND_SUM, NULL);
    double value = 0;
    return run(runner, formula, row, &value) && value != 0;
}
