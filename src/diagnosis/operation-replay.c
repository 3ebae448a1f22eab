#include "diagnosis/operation-replay.h"

#include "diagnosis/cause.h"
#include "diagnosis/models/allowance.h"
#include "diagnosis/models/beam.h"
#include "diagnosis/single-operation.h"
#include "probe/sweep/rules.h"

#include <math.h>

enum {
    /* A part of a difference is minor if the whole is this many times as large. */
    DOMINANCE = 4,
    /* Every way to fuse is tried for this many sums; further sums follow the last of them. */
    MAX_FREE_SUMS = 4,
    EVERY_NODE = -1,
    WORK_FOR_ORDERS = 300000,
};

typedef enum {
    FUSE_LEFT, /* or the right product, if it is the only one */
    FUSE_RIGHT,
    FUSE_NEITHER,
    FUSE_WAYS,
} Fusing;

typedef struct {
    double value, cpu_value; /* from the same operands */
    UlpCause cause;
    bool allowed;
} ReplayStep;

typedef struct {
    UlpOperationRunner *runner;
    const UlpFormula *formula;
    UlpType type;
    const double *row;
    Fusing *fusings;     /* for each node */
    long double *values; /* likewise, from the last evaluation */
    ReplayStep *steps;   /* likewise, from the evaluation nearest to the device's */
    double cpu, replayed;
    bool never_fuses;
} ReplayTrace;

/* Some of the steps that differ from the CPU's: those with one cause, or one of them. */
typedef struct {
    UlpCause cause;
    int node;
} Hypothesis;

static bool is_minor(long double part, long double whole)
{
    return isfinite(part) && part * DOMINANCE <= whole;
}

static double fuse(const ReplayTrace *trace, const UlpFusion *fusion)
{
    const long double *values = trace->values;
    return (double)ulp_precision_fuse(trace->type, fusion, values[fusion->a], values[fusion->b],
                                      values[fusion->c]);
}

static ReplayStep evaluate_node(const ReplayTrace *trace, unsigned index, bool as_device)
{
    const UlpFormula *formula = trace->formula;
    const UlpNode *node = &formula->nodes[index];
    const double cpu =
        (double)ulp_node_evaluate(formula, trace->type, false, trace->row, index, trace->values);
    UlpFusion fusion;
    if (!as_device || node->op == ULP_OP_INPUT || ulp_fusion_of(formula, node, false, &fusion))
        return (ReplayStep){cpu, cpu, ULP_CAUSE_NONE, false};
    const UlpOperationValue measured =
        ulp_operation_runner_run(trace->runner, index, trace->values);
    const Fusing way = trace->fusings[index];
    if (measured.cause != ULP_CAUSE_NONE || way == FUSE_NEITHER ||
        !(ulp_fusion_at(formula, node, way == FUSE_RIGHT, &fusion) ||
          ulp_fusion_at(formula, node, way != FUSE_RIGHT, &fusion)))
        return (ReplayStep){measured.value, cpu, measured.cause, measured.allowed};
    const double fused = fuse(trace, &fusion);
    return (ReplayStep){fused, cpu,
                        ulp_same(fused, cpu) ? ULP_CAUSE_NONE : ULP_CAUSE_FMA_CONTRACTION, false};
}

static double evaluate(const ReplayTrace *trace, ReplayStep *steps)
{
    for (unsigned i = 0; i < trace->formula->node_count; i++) {
        steps[i] = evaluate_node(trace, i, true);
        trace->values[i] = steps[i].value;
    }
    return steps[trace->formula->outputs[0]].value;
}

/* Evaluates with the device's results at only the hypothesis's steps if `alone`, else at all but
 * those. */
static double evaluate_with(const ReplayTrace *trace, Hypothesis hypothesis, bool alone)
{
    for (unsigned i = 0; i < trace->formula->node_count; i++) {
        const UlpCause cause = trace->steps[i].cause;
        const bool selected = cause == hypothesis.cause &&
                              (hypothesis.node == EVERY_NODE || hypothesis.node == (int)i);
        trace->values[i] =
            evaluate_node(trace, i, cause != ULP_CAUSE_NONE && selected == alone).value;
    }
    return (double)trace->values[trace->formula->outputs[0]];
}

/* The base-3 digits of `choice` say how each sum is fused. Returns the number of choices. */
static unsigned choose_fusings(const ReplayTrace *trace, unsigned choice)
{
    const UlpFormula *formula = trace->formula;
    unsigned sums = 0;
    unsigned choices = 1;
    for (size_t i = 0; i < formula->node_count; i++) {
        if (!ulp_fusion_of(formula, &formula->nodes[i], true, &(UlpFusion){0}))
            continue;
        if (sums++ < MAX_FREE_SUMS)
            choices *= FUSE_WAYS;
        trace->fusings[i] = choice / (choices / FUSE_WAYS) % FUSE_WAYS;
    }
    return choices;
}

/* Which sums a compiler fuses cannot be measured one by one, so this keeps the choice that comes
 * nearest to `got`. */
static void evaluate_nearest(ReplayTrace *trace, double got)
{
    const size_t count = trace->formula->node_count;
    const unsigned choices = choose_fusings(trace, 0);
    trace->never_fuses = choices > 1 && !ulp_operation_runner_fuses(trace->runner);
    unsigned best = trace->never_fuses ? choices - 1 : 0;
    g_autofree ReplayStep *steps = g_new0(ReplayStep, count);
    long double least = INFINITY;
    for (unsigned choice = best; choice < choices && least > 0; choice++) {
        choose_fusings(trace, choice);
        const long double distance = ulp_gap(evaluate(trace, steps), got);
        if (distance < least) {
            least = distance;
            best = choice;
        }
    }
    choose_fusings(trace, best);
    trace->replayed = evaluate(trace, trace->steps);
}

/* How badly the hypothesis explains the difference: what remains without its steps, plus what they
 * miss on their own. NaN if they change nothing, as in a branch that is not taken. */
static long double misfit_of(const ReplayTrace *trace, Hypothesis hypothesis)
{
    const double without = evaluate_with(trace, hypothesis, false);
    const double alone = evaluate_with(trace, hypothesis, true);
    if (ulp_same(without, trace->replayed) && ulp_same(alone, trace->cpu))
        return NAN;
    return ulp_gap(without, trace->cpu) + ulp_gap(alone, trace->replayed);
}

/* The cause that fits best; or, if `within` is a cause, its step that fits best. */
static Hypothesis likeliest(const ReplayTrace *trace, UlpCause within)
{
    Hypothesis best = {within, EVERY_NODE};
    long double least = NAN;
    uint32_t seen = 0;
    for (int i = 0; i < (int)trace->formula->node_count; i++) {
        const UlpCause cause = trace->steps[i].cause;
        const bool by_cause = within == ULP_CAUSE_NONE;
        if (cause == ULP_CAUSE_NONE || (by_cause ? (seen >> cause & 1) != 0 : cause != within))
            continue;
        seen |= UINT32_C(1) << cause;
        const long double misfit = misfit_of(trace, (Hypothesis){cause, by_cause ? EVERY_NODE : i});
        if (best.node == EVERY_NODE || misfit < least || (isnan(least) && !isnan(misfit))) {
            best = (Hypothesis){cause, i};
            least = misfit;
        }
    }
    return best;
}

static bool only_rounds(const ReplayTrace *trace)
{
    for (size_t i = 0; i < trace->formula->node_count; i++) {
        const UlpCause cause = trace->steps[i].cause;
        if (cause != ULP_CAUSE_NONE && cause != ULP_CAUSE_LIBRARY_ROUNDING &&
            cause != ULP_CAUSE_FMA_CONTRACTION)
            return false;
    }
    return true;
}

/* How far the last digits of the divides, roots and functions can move the result. A CPU driver
 * may run an operation as vector code in the formula and as scalar code alone, or the reverse. */
static long double rounding_slack(const ReplayTrace *trace)
{
    const UlpFormula *formula = trace->formula;
    long double total = 0;
    for (size_t i = 0; i < formula->node_count; i++) {
        long double furthest = 0;
        for (int sign = -1; sign <= 1 && ulp_node_may_be_approximated(&formula->nodes[i]);
             sign += 2) {
            ulp_nodes_evaluate(formula, trace->type, false, trace->row, 0, trace->values);
            trace->values[i] =
                ulp_nudge(trace->type, (double)trace->values[i], (int64_t)sign * ULP_USUAL_ULPS);
            ulp_nodes_evaluate(formula, trace->type, false, trace->row, i + 1, trace->values);
            furthest =
                fmaxl(furthest, ulp_gap((double)trace->values[formula->outputs[0]], trace->cpu));
        }
        total += furthest;
    }
    return total;
}

static bool other_order_gives(const ReplayTrace *trace, double got)
{
    g_autoptr(UlpSubject) subject =
        ulp_subject_new(trace->formula, trace->type, trace->row, trace->row);
    UlpSearchBudget budget = {subject, {.value = got}, .work_left = WORK_FOR_ORDERS};
    const UlpHypothesis hypothesis = {1, .deviations = ULP_MAY_REORDER |
                                                       (trace->never_fuses ? 0 : ULP_MAY_FUSE)};
    g_autoptr(UlpExplanation) explanation = ulp_beam_search(&budget, &hypothesis, NULL);
    return explanation != NULL &&
           ulp_explanation_perturbation(explanation, ULP_CAUSE_OPERATION_ORDER) != NULL;
}

static bool is_rewritten(const ReplayTrace *trace, double got)
{
    const bool operations_are_close =
        only_rounds(trace) ||
        is_minor(ulp_gap(trace->replayed, trace->cpu), ulp_gap(got, trace->cpu));
    return (operations_are_close && ulp_gap(got, trace->replayed) > rounding_slack(trace)) ||
           other_order_gives(trace, got);
}

static void conclude(const ReplayTrace *trace, double got, UlpOperationReplay *replay)
{
    const long double difference = ulp_gap(got, trace->cpu);
    const long double rest = ulp_gap(got, trace->replayed);
    replay->never_fuses = trace->never_fuses;
    /* The difference must be finite: next to an infinite one, any rest would look minor. */
    if (rest > 0 && !(isfinite(difference) && is_minor(rest, difference))) {
        replay->outcome = is_rewritten(trace, got) ? ULP_REPLAY_REWRITTEN : ULP_REPLAY_UNDECIDED;
        return;
    }
    const Hypothesis best = likeliest(trace, likeliest(trace, ULP_CAUSE_NONE).cause);
    if (best.node == EVERY_NODE)
        return;
    replay->outcome = rest == 0 ? ULP_REPLAY_SAME_BITS : ULP_REPLAY_NEARLY;
    replay->cause = best.cause;
    replay->node = (unsigned)best.node;
    replay->node_value = trace->steps[best.node].value;
    replay->node_cpu_value = trace->steps[best.node].cpu_value;
    const double without = evaluate_with(trace, (Hypothesis){best.cause, EVERY_NODE}, false);
    replay->decisive = ulp_change_proves(difference, rest + ulp_gap(without, trace->cpu));
    replay->allowed = rest == 0 && best.cause != ULP_CAUSE_FMA_CONTRACTION;
    for (int i = 0; i < (int)trace->formula->node_count; i++) {
        const UlpCause cause = trace->steps[i].cause;
        replay->allowed &= trace->steps[i].allowed || cause == ULP_CAUSE_NONE ||
                           cause == ULP_CAUSE_FMA_CONTRACTION;
        if (cause != ULP_CAUSE_NONE && cause != ULP_CAUSE_UNKNOWN && cause != best.cause &&
            !isnan(misfit_of(trace, (Hypothesis){cause, i})))
            replay->others |= ULP_CAUSE_BIT(cause);
    }
}

bool ulp_operation_replay(const UlpJob *job, UlpDevice *device, const UlpFormula *formula,
                          const UlpRequest *request, const double *row, double got,
                          UlpOperationReplay *replay, GError **error)
{
    *replay = (UlpOperationReplay){.outcome = ULP_REPLAY_UNDECIDED};
    g_autofree long double *values = g_new0(long double, formula->node_count);
    ulp_nodes_evaluate(formula, request->type, false, row, 0, values);
    g_autoptr(UlpOperationRunner) runner =
        ulp_operation_runner_new(job, device, formula, request, values);
    if (runner == NULL)
        return true;
    g_autofree Fusing *fusings = g_new0(Fusing, formula->node_count);
    g_autofree ReplayStep *steps = g_new0(ReplayStep, formula->node_count);
    ReplayTrace trace = {
        runner,  formula, request->type, row,
        fusings, values,  steps,         .cpu = (double)values[formula->outputs[0]]};
    evaluate_nearest(&trace, got);
    conclude(&trace, got, replay);
    return ulp_operation_runner_check(runner, error);
}
