/* Grades a sweep column by column, so that ill-conditioning in one place hides no fault in another.
 */
#include "probe/sweep/measure.h"
#include "probe/sweep/reference.h"

#include <math.h>

enum {
    /* Rounding errors vary from input to input, so a column's baseline includes its neighbours'. */
    NEIGHBOURS = 4,
};

/* The graded error of correctly rounded operations in each column, computed on demand. It applies
 * to a longer formula for which it misses the threshold somewhere. */
typedef struct {
    const UlpMeasure *measure;
    bool applies;
    bool known[ULP_SWEEP_COLUMNS];
    double errors[ULP_SWEEP_COLUMNS];
} Baseline;

/* The worst at the column's witness and the two inputs beside it, which round differently. */
static double column_baseline(Baseline *baseline, size_t column)
{
    const UlpMeasure *measure = baseline->measure;
    const UlpType type = measure->plan.type;
    const UlpWitness *witness = ulp_tally_graded(&measure->sweep->columns[column]);
    for (int step = -1;
         step <= 1 && !baseline->known[column] && witness->found && isfinite(witness->input);
         step++) {
        const double x = ulp_from_ordinal(type, ulp_to_ordinal(type, witness->input) + step);
        const long double exact =
            step == 0 ? witness->exact : ulp_binding_exact(measure->sweep->binding, type, x);
        baseline->errors[column] =
            fmax(baseline->errors[column], ulp_rules_baseline(&measure->rules, x, exact));
    }
    baseline->known[column] = true;
    return baseline->errors[column];
}

static bool is_inherent(Baseline *baseline, size_t column, const UlpWitness *worst)
{
    const UlpRules *rules = &baseline->measure->rules;
    if (!baseline->applies)
        return false;
    /* A baseline costs MPFR's time, so none is found before it is needed. */
    bool inherent = ulp_rules_is_inherent_error(rules, worst, 0);
    const size_t last = MIN(column + NEIGHBOURS, ULP_SWEEP_COLUMNS - 1);
    for (size_t near = column - MIN(column, NEIGHBOURS); near <= last && !inherent; near++)
        inherent = ulp_rules_is_inherent_error(rules, worst, column_baseline(baseline, near));
    return inherent;
}

static bool misses_threshold(Baseline *baseline)
{
    const UlpMeasure *measure = baseline->measure;
    const double threshold = ulp_grade_threshold(measure->plan.type, ULP_DEGRADED);
    for (size_t column = 0; column < ULP_SWEEP_COLUMNS; column++)
        if (ulp_tally_graded(&measure->sweep->columns[column])->size > threshold &&
            column_baseline(baseline, column) > threshold)
            return true;
    return false;
}

typedef struct {
    UlpGrade grade;
    UlpWitness witness;
    double weight; /* among witnesses of one grade */
} ColumnVerdict;

static void raise_verdict(ColumnVerdict *verdict, UlpGrade grade, const UlpWitness *witness,
                          double weight)
{
    if (grade > verdict->grade || (grade == verdict->grade && weight > verdict->weight))
        *verdict = (ColumnVerdict){grade, *witness, weight};
}

typedef struct {
    ColumnVerdict all, promised;
    ColumnVerdict inherent; /* what ill-conditioning accounts for */
} Grading;

/* From 0 to 1. A NaN at an everyday input tells more than one at 1e-40. */
static double closeness_to_one(double x)
{
    return isnan(x) ? 0 : 1 / (1 + fabs(log(fabs(x))));
}

/* Whether correctly rounded operations overflow or leave a function's domain there too. Which wrong
 * value then comes out depends on last digits, and on fusing. */
static bool is_inherent_special(const UlpRules *rules, const UlpWitness *special)
{
    if (ulp_formula_operation(rules->binding->formula) != NULL)
        return false;
    const double rounded = ulp_rules_rounded(rules, special->input);
    const double expected = ulp_round(rules->type, special->exact);
    return ulp_same(special->got, rounded) ||
           (!ulp_same(rounded, expected) && !(isfinite(rounded) && isfinite(expected)));
}

static void grade_column(Baseline *baseline, size_t column, bool promised, Grading *grading)
{
    const UlpMeasure *measure = baseline->measure;
    const UlpTally *tally = &measure->sweep->columns[column];
    ColumnVerdict verdict = {0};
    const UlpWitness *worst = &tally->worst[promised ? ULP_METRIC_GRADED : ULP_METRIC_EXEMPT];
    const UlpGrade grade = ulp_grade_of(measure->plan.type, worst->size);
    if (grade > ULP_ACCURATE && is_inherent(baseline, column, worst))
        raise_verdict(&grading->inherent, grade, worst, worst->size);
    else if (worst->found)
        raise_verdict(&verdict, grade, worst, worst->size);

    const UlpWitness *special =
        &tally->first[promised ? ULP_MISMATCH_SPECIAL : ULP_MISMATCH_EXEMPT_SPECIAL];
    if (special->found && is_inherent_special(&measure->rules, special))
        raise_verdict(&grading->inherent, ULP_BROKEN, special, closeness_to_one(special->input));
    else if (special->found)
        raise_verdict(&verdict, ULP_BROKEN, special, 1 + closeness_to_one(special->input));

    if (verdict.grade == ULP_ACCURATE)
        return;
    if (verdict.grade == ULP_BROKEN && measure->sweep->broken != NULL)
        g_array_append_val(measure->sweep->broken, verdict.witness);
    raise_verdict(&grading->all, verdict.grade, &verdict.witness, verdict.weight);
    if (promised)
        raise_verdict(&grading->promised, verdict.grade, &verdict.witness, verdict.weight);
}

static void raise_both(Grading *grading, UlpGrade grade, const UlpWitness *witness, double weight)
{
    raise_verdict(&grading->all, grade, witness, weight);
    raise_verdict(&grading->promised, grade, witness, weight);
}

static UlpWitness confirmed(const UlpMeasure *measure, UlpWitness witness)
{
    if (witness.found)
        witness.exact =
            ulp_binding_exact(measure->sweep->binding, measure->plan.type, witness.input);
    return witness;
}

void ulp_measure_grade(UlpMeasure *measure)
{
    UlpSweep *sweep = measure->sweep;
    const UlpTally *total = &sweep->total;
    g_autofree Baseline *baseline = g_new0(Baseline, 1);
    baseline->measure = measure;
    baseline->applies =
        ulp_formula_operation(sweep->binding->formula) == NULL && misses_threshold(baseline);

    Grading grading = {.all.witness = *ulp_tally_graded(total),
                       .promised.witness = total->worst[ULP_METRIC_GRADED]};
    for (size_t column = 0; column < ULP_SWEEP_COLUMNS; column++) {
        grade_column(baseline, column, true, &grading);
        grade_column(baseline, column, false, &grading);
    }
    sweep->verdict = ulp_tally_verdict(total, &sweep->limit);
    if (sweep->verdict == ULP_LIMIT_EXCEEDED)
        raise_both(&grading, ULP_DEGRADED, &total->worst[ULP_METRIC_LIMIT], 0);
    if (total->counts[ULP_MISMATCH_FLUSHED] > 0 && !sweep->flush_allowed)
        raise_both(&grading, ULP_DEGRADED, &total->first[ULP_MISMATCH_FLUSHED], 0);
    if (ulp_tally_is_rough_but_allowed(total, &sweep->limit, sweep->flush_allowed))
        grading.promised.grade = MIN(grading.promised.grade, ULP_DEGRADED);
    if (sweep->limit.rough)
        grading.all.grade = MAX(grading.promised.grade, MIN(grading.all.grade, ULP_DEGRADED));
    if (total->counts[ULP_MISMATCH_UNWRITTEN] > 0)
        raise_both(&grading, ULP_BROKEN, &total->first[ULP_MISMATCH_UNWRITTEN], INFINITY);

    sweep->grade = grading.all.grade;
    sweep->promised_grade = grading.promised.grade;
    sweep->ill_conditioned =
        grading.inherent.witness.found && sweep->promised_grade == ULP_ACCURATE;
    if (sweep->ill_conditioned && sweep->grade == ULP_ACCURATE)
        grading.all.witness = grading.inherent.witness;
    sweep->witness = confirmed(measure, grading.all.witness);
    sweep->promised_witness = confirmed(measure, grading.promised.witness);
}
