#include "probe/sweep/rules.h"

#include "base/parallel.h"
#include "formula/evaluate/exact.h"
#include "formula/evaluate/ieee.h"
#include "formula/graph.h"
#include "model/flags.h"
#include "probe/formula-kernel.h"
#include "probe/inherited-limit.h"
#include "probe/sweep/reference.h"
#include "protocol/launch.h"

#include <float.h>
#include <math.h>

_Static_assert(RULE_POISON == ULP_POISON, "the checkers know unwritten results by their bits");

enum {
    /* An error up to this many times that of correctly rounded operations is the formula's. */
    ILL_CONDITIONED_FACTOR = 10,
    /* An inherited bound is read at the ends of this many parts of a long span. */
    SPAN_PARTS = 8,
    SHORT_SPAN = 4096, /* inputs */
};

/* The back ends' own approximate functions, such as native_exp, need not keep subnormals. */
static bool uses_approximate_function(const UlpFormula *formula)
{
    for (const char *const *name = ulp_formula_operations(formula); *name != NULL; name++)
        if (ulp_operation_is_rough(*name))
            return true;
    return false;
}

/* Of the operations whose limit may be correct rounding. */
static bool can_be_inexact(const UlpFormula *formula)
{
    static const char *const names[] = {"add",        "subtract", "multiply", "divide",
                                        "reciprocal", "sqrt",     "fma",      "fdim",
                                        "fract",      "ldexp",    NULL};
    const char *operation = ulp_formula_operation(formula);
    return operation != NULL && g_strv_contains(names, operation);
}

/* As ulp_formula_operation, but GLSL has mod, mix and others as functions with limits of their own.
 */
static const char *operation_on(const UlpDeviceInfo *device, const UlpFormula *formula)
{
    const UlpNode *node = &formula->nodes[formula->outputs[0]];
    const UlpAlias *alias = node->in_glsl;
    if (alias == NULL || ulp_api(device->api)->dialect != ULP_DIALECT_GLSL)
        return ulp_formula_operation(formula);
    for (int i = 0; i < alias->arity; i++) {
        const UlpNode *operand = &formula->nodes[node->arguments[i]];
        if (operand->op != ULP_OP_INPUT || operand->input != (unsigned)i)
            return NULL;
    }
    return alias->name;
}

UlpRules ulp_rules_new(const UlpDeviceInfo *device, const UlpRequest *request,
                       const UlpBinding *binding)
{
    UlpPermitted permitted = ulp_flags_permitted(device->api, request->flags);
    for (const char *const *name = ulp_formula_operations(binding->formula); *name != NULL; name++)
        permitted |= ulp_limit_permitted(device->api, *name);
    const bool optional_subnormals =
        request->type == ULP_F32
            ? !device->subnormals
            : request->type == ULP_F16 && ulp_api(device->api)->optional_f16_subnormals;
    UlpRules rules = {
        .binding = binding,
        .type = request->type,
        .limit = ulp_limit_find(device, request->flags, request->type,
                                operation_on(device, binding->formula)),
        .flush_allowed =
            (permitted & ULP_MAY_FLUSH) != 0 || optional_subnormals ||
            (device->api != ULP_API_CPU && uses_approximate_function(binding->formula)),
        .finite_only = (permitted & ULP_MAY_ASSUME_FINITE) != 0,
    };
    const UlpBound *bound = &rules.limit.inside;
    const double documented = ulp_rules_bound_ulps(&rules, bound);
    /* Where flushing is allowed, any zero that is not the rounded result counts as a flush. */
    rules.flush_tolerance = rules.flush_allowed ? 0.5
                            : bound->defined    ? fmax(documented, 0.5)
                                                : ULP_USUAL_ULPS;
    rules.must_round = ulp_bound_is_correct_rounding(bound) && can_be_inexact(binding->formula);
    return rules;
}

char *ulp_rules_key(const UlpRules *rules)
{
    const UlpLimit *limit = &rules->limit;
    GString *key = g_string_new(NULL);
    g_string_printf(key, "%d %d %a %a %d %d", rules->flush_allowed, rules->finite_only, limit->low,
                    limit->high, limit->relaxed, limit->or_formula);
    const UlpBound *const bounds[] = {&limit->inside, &limit->outside};
    for (size_t i = 0; i < G_N_ELEMENTS(bounds); i++)
        g_string_append_printf(key, " %d %a %a %a %a", bounds[i]->defined, bounds[i]->ulps,
                               bounds[i]->slope, bounds[i]->absolute, bounds[i]->relative);
    return g_string_free(key, FALSE);
}

void ulp_rules_set_peak(UlpRules *rules, double peak)
{
    rules->scaled_floor = ulp_scaled_floor(peak);
    rules->graded_floor = ulp_graded_floor(rules->type, peak);
}

static size_t operands_at(const UlpRules *rules, double x, double operands[ULP_MOST_OPERANDS])
{
    const UlpBinding *binding = rules->binding;
    const size_t count = MIN(ulp_formula_input_count(binding->formula), ULP_MOST_OPERANDS);
    for (size_t i = 0; i < count; i++)
        operands[i] = i == binding->free_input ? x : binding->inputs[i];
    return count;
}

UlpBound ulp_rules_bound(const UlpRules *rules, double x, bool *promised)
{
    *promised = true;
    if (isinf(rules->limit.low) && !rules->limit.rough)
        return rules->limit.inside;
    double operands[ULP_MOST_OPERANDS];
    const size_t count = operands_at(rules, x, operands);
    return ulp_limit_bound(&rules->limit, operands, count, promised);
}

static bool is_inside(const UlpRules *rules, double x)
{
    double operands[ULP_MOST_OPERANDS];
    const size_t count = operands_at(rules, x, operands);
    return ulp_limit_is_inside(&rules->limit, operands, count);
}

static bool has_exempt_operand(const UlpRules *rules, double x)
{
    const UlpBinding *binding = rules->binding;
    for (size_t i = 0; rules->finite_only && i < ulp_formula_input_count(binding->formula); i++)
        if (!isfinite(i == binding->free_input ? x : binding->inputs[i]))
            return true;
    return false;
}

static bool inherited_span_bound(const UlpRules *rules, double first, double last, UlpBound *bound)
{
    const int parts =
        isfinite(last) && ulp_steps(rules->type, first, last) > SHORT_SPAN ? SPAN_PARTS : 1;
    int bounded = 0;
    double least = 0x1p60;
    for (int i = 0; i <= parts; i++) {
        double operands[ULP_MOST_OPERANDS];
        double exact = NAN;
        operands_at(rules, i == 0 ? first : first + (last - first) * i / parts, operands);
        const double allowance =
            ulp_inheritance_allowance(rules->limit.inside.inherited, operands, &exact);
        bounded += isfinite(allowance) != 0;
        least = fmin(least, allowance / fabs(exact));
    }
    /* The bound may dip between the points. */
    *bound =
        bounded > 0 ? (UlpBound){true, .relative = least * (parts > 1 ? 0.75 : 1)} : (UlpBound){0};
    return bounded == 0 || bounded > parts;
}

bool ulp_rules_span_bound(const UlpRules *rules, double first, double last, UlpBound *bound,
                          bool *promised)
{
    bool uniform = isinf(rules->limit.low) || is_inside(rules, first) == is_inside(rules, last);
    if (rules->limit.inside.inherited != NULL) {
        uniform = inherited_span_bound(rules, first, last, bound);
        *promised = bound->defined;
        *bound = rules->limit.lifted ? (UlpBound){0} : *bound;
    } else {
        *bound = ulp_rules_bound(rules, last, promised);
    }
    *promised &= !has_exempt_operand(rules, last);
    return uniform;
}

double ulp_rules_bound_ulps(const UlpRules *rules, const UlpBound *bound)
{
    if (bound->absolute != 0 || bound->relative != 0 || bound->inherited != NULL)
        return 0;
    return (double)(ulp_limit_allowance(&rules->limit, bound, rules->type, 0, 1) /
                    ulp_unit(rules->type, 1));
}

static void keep_worse(UlpWitness *kept, const UlpWitness *offered, UlpType type)
{
    if (!kept->found || offered->size > kept->size ||
        (offered->size == kept->size &&
         ulp_to_bits(type, offered->input) < ulp_to_bits(type, kept->input)))
        *kept = *offered;
}

static void count_mismatch(UlpTally *tally, UlpMismatch mismatch, const UlpWitness *witness,
                           UlpType type)
{
    tally->counts[mismatch]++;
    keep_worse(&tally->first[mismatch], witness, type);
}

bool ulp_rules_has_subnormal_operand(const UlpRules *rules, double x)
{
    const UlpBinding *binding = rules->binding;
    for (size_t i = 0; i < ulp_formula_input_count(binding->formula); i++)
        if (ulp_is_subnormal(rules->type, i == binding->free_input ? x : binding->inputs[i]))
            return true;
    return false;
}

/* A function that is a little off may also fall just short of the smallest normal number. */
double ulp_rules_flush_edge(const UlpRules *rules)
{
    return ulp_format(rules->type)->smallest_normal *
           (1 + ulp_grade_threshold(rules->type, ULP_DEGRADED));
}

bool ulp_is_flushed_result(UlpType type, double x, double got, double plain, double flushed)
{
    if (ulp_same(flushed, plain) || flushed == plain || ulp_same(got, plain))
        return false;
    /* A function may hand back the operand that it took for zero. */
    if (flushed == 0 && got == x && ulp_is_subnormal(type, x))
        return true;
    const bool has_steps = isfinite(got) && isfinite(flushed);
    return rule_matches_flushed(got, flushed, has_steps ? ulp_steps(type, got, flushed) : 0);
}

static long double rounding_bound(const UlpRules *rules, double x)
{
    g_autofree double *row = ulp_binding_rows(rules->binding, &x, 1);
    return ulp_formula_rounding_bound(rules->binding->formula, rules->type, row);
}

/* A longer formula may round to zero on the way. log(1 + x) does so everywhere, and 1 - cos(x) does
 * where the device's cosine is a step above the CPU's. */
static bool may_round_to_zero(const UlpRules *rules, double x, long double exact)
{
    const UlpBinding *binding = rules->binding;
    return ulp_formula_operation(binding->formula) == NULL &&
           (ulp_binding_evaluate(binding, rules->type, (UlpArithmetic){0}, x) == 0 ||
            fabsl(exact) <= rounding_bound(rules, x));
}

/* For a result that is further off than rounding explains. */
static bool is_flushed(const UlpRules *rules, double x, double got, long double exact)
{
    const UlpBinding *binding = rules->binding;
    const UlpType type = rules->type;
    if (rule_is_zero_for_tiny(got, exact, ulp_rules_flush_edge(rules)))
        return !may_round_to_zero(rules, x, exact);
    /* Within a longer formula, a flush shows as a zero or what follows from dividing by one. */
    const bool may_be_inside =
        ulp_formula_operation(binding->formula) == NULL &&
        (got == 0 || !isfinite(got) || fabsl(got - exact) < ulp_format(type)->smallest_normal * 2);
    if (!may_be_inside && !ulp_rules_has_subnormal_operand(rules, x))
        return false;
    return ulp_is_flushed_result(
        type, x, got, ulp_binding_evaluate(binding, type, (UlpArithmetic){0}, x),
        ulp_binding_evaluate(binding, type, (UlpArithmetic){.flushed = true}, x));
}

static long double overflow_tolerance(const UlpRules *rules, const UlpBound *bound, double x)
{
    const UlpFormat *format = ulp_format(rules->type);
    const long double allowance =
        ulp_limit_allowance(&rules->limit, bound, rules->type, x, format->largest);
    return rule_overflow_tolerance(rules->must_round, bound->defined, allowance, format->largest,
                                   format->degraded_error, format->broken_error);
}

static void offer(UlpTally *tally, UlpMetric metric, const UlpWitness *result, double size,
                  UlpType type)
{
    UlpWitness *kept = &tally->worst[metric];
    /* Most results end here, before any copy. */
    if (kept->found && size < kept->size)
        return;
    UlpWitness offered = *result;
    offered.size = size;
    keep_worse(kept, &offered, type);
}

static void measure(const UlpRules *rules, const UlpBound *bound, bool promised,
                    const UlpWitness *result, double ulps, UlpTally *tally)
{
    const UlpType type = rules->type;
    offer(tally, ULP_METRIC_ULP, result, ulps, type);
    offer(tally, ULP_METRIC_SCALED, result,
          ulp_scaled_error(result->got, result->exact, rules->scaled_floor), type);
    offer(tally, promised ? ULP_METRIC_GRADED : ULP_METRIC_EXEMPT, result,
          ulp_scaled_error(result->got, result->exact, rules->graded_floor), type);
    if (!bound->defined || !promised)
        return;
    const long double allowance =
        ulp_limit_allowance(&rules->limit, bound, type, result->input, result->exact);
    const double fraction =
        result->got == result->exact
            ? 0
            : (double)fminl(fabsl(result->got - result->exact) / allowance, DBL_MAX);
    /* Above 1 must mean exceeded in the vendor's own metric, which may count whole steps. No metric
     * is exceeded at a quarter of the allowance, which saves most of these calls. */
    const bool exceeded =
        fraction > 0.25 &&
        ulp_limit_exceeded(&rules->limit, bound, type, result->input, result->got, result->exact);
    offer(tally, ULP_METRIC_LIMIT, result,
          exceeded ? fmax(fraction, 1 + DBL_EPSILON) : fmin(fraction, 1), type);
}

long double ulp_rules_exact_enough(const UlpRules *rules, double x, long double estimate,
                                   double cpu)
{
    return rules->must_round && !ulp_same(ulp_round(rules->type, estimate), cpu)
               ? ulp_binding_exact(rules->binding, rules->type, x)
               : estimate;
}

void ulp_rules_check(const UlpRules *rules, double x, double got, long double exact,
                     UlpTally *tally)
{
    const UlpType type = rules->type;
    const UlpWitness witness = {true, x, got, exact, 0};
    const RuleResult result = {exact, got, !isfinite(ulp_round(type, exact))};
    const bool special = rule_is_special(result);
    int outcome =
        special ? rule_compare_specials(result, isnan(got) && ulp_is_unwritten(type, got), isnan(x))
                : RULE_UNDECIDED;
    if (outcome == RULE_AGREED)
        return;
    bool promised = true;
    const UlpBound bound = ulp_rules_bound(rules, x, &promised);
    promised = rule_is_promised(promised && !has_exempt_operand(rules, x), rules->finite_only,
                                result.exact_is_special);
    const double ulps = ulp_error(type, got, exact);
    if (rule_is_ordinary(result, ulps, rules->flush_tolerance)) {
        outcome = RULE_MEASURED;
    } else if (outcome == RULE_UNDECIDED) {
        const bool flushed = is_flushed(rules, x, got, exact);
        const bool may_overflow = special && !flushed && isfinite(exact);
        outcome = rule_classify(result, flushed, promised, ulp_format(type)->largest,
                                may_overflow ? overflow_tolerance(rules, &bound, x) : 0);
    }
    if (outcome == RULE_MEASURED)
        measure(rules, &bound, promised, &witness, ulps, tally);
    else if (outcome != RULE_AGREED)
        count_mismatch(tally, (UlpMismatch)outcome, &witness, type);
}

double ulp_rules_rounded(const UlpRules *rules, double x)
{
    return ulp_binding_evaluate(rules->binding, rules->type,
                                (UlpArithmetic){.correctly_rounded = true}, x);
}

double ulp_rules_baseline(const UlpRules *rules, double x, long double exact)
{
    return ulp_scaled_error(ulp_rules_rounded(rules, x), exact, rules->graded_floor);
}

bool ulp_rules_is_inherent_error(const UlpRules *rules, const UlpWitness *result, double baseline)
{
    if (ulp_scaled_error(result->got, result->exact, rules->graded_floor) <=
        ILL_CONDITIONED_FACTOR * baseline)
        return true;
    /* Where the CPU's 1 - cos(x) is 0, a cosine that is one step off gives a far larger error. */
    return fabsl(result->got - result->exact) <= rounding_bound(rules, result->input);
}

UlpLimitVerdict ulp_tally_verdict(const UlpTally *tally, const UlpLimit *limit)
{
    const UlpWitness *nearest = &tally->worst[ULP_METRIC_LIMIT];
    const bool documented = limit->inside.defined || limit->outside.defined;
    const bool wrong_special =
        documented && tally->counts[ULP_MISMATCH_SPECIAL] > 0 && !limit->relaxed;
    if (nearest->size > 1 || wrong_special)
        return limit->or_formula ? ULP_LIMIT_NONE : ULP_LIMIT_EXCEEDED;
    return nearest->found ? ULP_LIMIT_WITHIN : ULP_LIMIT_NONE;
}

bool ulp_tally_is_rough_but_allowed(const UlpTally *tally, const UlpLimit *limit,
                                    bool flush_allowed)
{
    return limit->rough && ulp_tally_verdict(tally, limit) != ULP_LIMIT_EXCEEDED &&
           tally->counts[ULP_MISMATCH_UNWRITTEN] == 0 &&
           (tally->counts[ULP_MISMATCH_FLUSHED] == 0 || flush_allowed);
}

void ulp_tally_merge(UlpTally *into, const UlpTally *from, UlpType type)
{
    for (UlpMetric metric = 0; metric < ULP_METRIC_COUNT; metric++)
        if (from->worst[metric].found)
            keep_worse(&into->worst[metric], &from->worst[metric], type);
    for (UlpMismatch mismatch = 0; mismatch < ULP_MISMATCH_COUNT; mismatch++) {
        into->counts[mismatch] += from->counts[mismatch];
        if (from->first[mismatch].found)
            keep_worse(&into->first[mismatch], &from->first[mismatch], type);
    }
}

void ulp_tally_merge_witnesses(UlpTally *into, const UlpTally *from, UlpType type)
{
    UlpTally witnesses = *from;
    for (UlpMismatch mismatch = 0; mismatch < ULP_MISMATCH_COUNT; mismatch++)
        witnesses.counts[mismatch] = into->counts[mismatch] == 0 ? from->counts[mismatch] : 0;
    ulp_tally_merge(into, &witnesses, type);
}

UlpTally ulp_tally_confirm(const UlpRules *rules, const UlpTally *candidate)
{
    UlpTally confirmed = {.confirmed = true};
    double seen[ULP_METRIC_COUNT + ULP_MISMATCH_COUNT];
    size_t seen_count = 0;
    for (size_t i = 0; i < G_N_ELEMENTS(seen); i++) {
        const UlpWitness *witness =
            i < ULP_METRIC_COUNT ? &candidate->worst[i] : &candidate->first[i - ULP_METRIC_COUNT];
        bool is_new = witness->found;
        for (size_t j = 0; j < seen_count && is_new; j++)
            is_new = !ulp_same(seen[j], witness->input);
        if (!is_new)
            continue;
        seen[seen_count++] = witness->input;
        ulp_rules_check(rules, witness->input, witness->got,
                        ulp_binding_exact(rules->binding, rules->type, witness->input), &confirmed);
    }
    return confirmed;
}

/* A ULP halves just below a power of two, and a double cannot tell on which side of one a value
 * lies that is this close. Returns the ULP error as seen from the side nearer to `claimed`. */
static double from_claimed_side(const UlpWitness *worst, double claimed)
{
    const long double size = fabsl(worst->exact);
    const long double below = ulp_unit(ULP_F32, size * (1 - 0x1p-44L));
    const long double above = ulp_unit(ULP_F32, size * (1 + 0x1p-44L));
    if (!worst->found || below == above)
        return worst->size;
    const double other = ulp_unit(ULP_F32, size) == below ? worst->size / 2 : worst->size * 2;
    return fabs(other - claimed) < fabs(worst->size - claimed) ? other : worst->size;
}

bool ulp_tally_verify(const UlpRules *rules, const UlpTally *candidate,
                      const UlpWitness *spot_check, double tolerance, UlpTally *confirmed)
{
    UlpTally exact = ulp_tally_confirm(rules, candidate);
    UlpTally spot_tally = {0};
    ulp_rules_check(rules, spot_check->input, spot_check->got,
                    ulp_binding_exact(rules->binding, rules->type, spot_check->input), &spot_tally);
    const double claimed = candidate->worst[ULP_METRIC_ULP].size;
    const double margin = tolerance * fmax(claimed, 1);
    const UlpWitness *worst = &exact.worst[ULP_METRIC_ULP];
    /* One operation's limit is in ULP, so there the side matters, and the next checker decides. */
    const double size = ulp_formula_operation(rules->binding->formula) == NULL
                            ? from_claimed_side(worst, claimed)
                            : worst->size;
    bool agree = spot_check->found && fabs(size - claimed) <= margin &&
                 spot_tally.worst[ULP_METRIC_ULP].size <=
                     (size != worst->size ? worst->size : claimed) + margin &&
                 (candidate->worst[ULP_METRIC_LIMIT].size <= 1 + tolerance ||
                  exact.worst[ULP_METRIC_LIMIT].size >= 1);
    for (UlpMismatch mismatch = 0; mismatch < ULP_MISMATCH_COUNT; mismatch++)
        agree &= (candidate->counts[mismatch] > 0) ==
                 (exact.counts[mismatch] + spot_tally.counts[mismatch] > 0);
    memcpy(exact.counts, candidate->counts, sizeof exact.counts);
    if (agree)
        *confirmed = exact;
    return agree;
}

const UlpWitness *ulp_tally_graded(const UlpTally *tally)
{
    const UlpWitness *promised = &tally->worst[ULP_METRIC_GRADED];
    const UlpWitness *exempt = &tally->worst[ULP_METRIC_EXEMPT];
    return exempt->found && (!promised->found || exempt->size > promised->size) ? exempt : promised;
}

static bool holds_a_witness(const UlpTally *column, const UlpTally *total)
{
    for (UlpMetric metric = 0; metric < ULP_METRIC_COUNT; metric++)
        if (column->worst[metric].found &&
            ulp_same(column->worst[metric].input, total->worst[metric].input))
            return true;
    for (UlpMismatch mismatch = 0; mismatch < ULP_MISMATCH_COUNT; mismatch++)
        if (column->first[mismatch].found &&
            ulp_same(column->first[mismatch].input, total->first[mismatch].input))
            return true;
    return false;
}

typedef struct {
    const UlpRules *rules;
    UlpTally *columns;
    size_t indices[ULP_SWEEP_COLUMNS];
} ExactCheck;

static bool confirm_column(size_t index, gpointer context, GError **error G_GNUC_UNUSED)
{
    const ExactCheck *confirmation = context;
    UlpTally *column = &confirmation->columns[confirmation->indices[index]];
    UlpTally confirmed = ulp_tally_confirm(confirmation->rules, column);
    /* No count stands without a witness that MPFR agrees with. */
    for (UlpMismatch mismatch = 0; mismatch < ULP_MISMATCH_COUNT; mismatch++)
        if (confirmed.counts[mismatch] > 0)
            confirmed.counts[mismatch] = MAX(column->counts[mismatch], 1);
    *column = confirmed;
    return true;
}

bool ulp_columns_confirm(const UlpRules *rules, UlpTally *columns, bool only_worst, UlpTally *total,
                         GCancellable *cancellable, GError **error)
{
    enum {
        WORTH_THREADS = 16
    };
    ExactCheck confirmation = {rules, columns, {0}};
    /* MPFR may lower a column's error, and then another column is the worst. */
    for (;;) {
        *total = (UlpTally){0};
        for (size_t i = 0; i < ULP_SWEEP_COLUMNS; i++)
            ulp_tally_merge(total, &columns[i], rules->type);
        size_t count = 0;
        for (size_t i = 0; i < ULP_SWEEP_COLUMNS; i++) {
            if (!columns[i].confirmed && (!only_worst || holds_a_witness(&columns[i], total)))
                confirmation.indices[count++] = i;
        }
        if (count == 0)
            return true;
        if (!ulp_parallel_for(count, count < WORTH_THREADS ? 1 : 0, confirm_column, &confirmation,
                              cancellable, error))
            return false;
    }
}
