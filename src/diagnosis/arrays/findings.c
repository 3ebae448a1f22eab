#include "config.h"

#include "diagnosis/arrays/findings.h"

#include "diagnosis/arrays/elementwise.h"
#include "diagnosis/arrays/rivals.h"
#include "diagnosis/explain/framework.h"
#include "number/text.h"

#include <glib/gi18n.h>
#include <math.h>

#define REDUCED ULP_CAUSE_BIT(ULP_CAUSE_REDUCED_PRECISION)

typedef struct {
    const UlpRequest *request;
    const UlpOperation *operation;
    const UlpArraySide *got, *expected;
    GCancellable *cancellable;
    UlpResult *result;
    size_t different; /* between the sides; with one side, from the exact result */
    double largest_difference;
    bool telling; /* so many values differ that a model cannot give them by chance */
    double rtol, atol;
} Verdict;

static const char *side_name(const UlpArraySide *side)
{
    return side->is_expected ? _("the expected result") : _("your result");
}

/* NULL if there is only one. */
static const UlpArraySide *other_side(const Verdict *verdict, const UlpArraySide *side)
{
    return side == verdict->got ? verdict->expected : verdict->got;
}

/* Where no model fits, one with the formats that the bounds show. */
static UlpArrayModel model_of(const UlpArraySide *side)
{
    if (side->fit.complete)
        return side->fit.model;
    UlpArrayModel model = side->fit.plain;
    model.layout.inputs = side->formats.inputs;
    model.output = side->formats.output;
    model.partials = side->remainder.beyond_usual > 0 ? ULP_PARTIALS_STORED : ULP_PARTIALS_WIDE;
    return model;
}

static bool is_reduced(const UlpArraySide *side)
{
    const UlpArrayModel model = model_of(side);
    return (ulp_model_departures(&model, &side->fit.plain) & REDUCED) != 0;
}

static bool departs(const UlpArraySide *side)
{
    return !ulp_array_side_is_sound(side) || side->variant != NULL;
}

static char *describe_model(const UlpOperation *operation, const UlpArrayFit *fit)
{
    const UlpArrayModel *model = &fit->model;
    if (fit->tile_orders > 0)
        return g_strdup_printf(_("%s FMAs in %u orders, each for its own tiles"),
                               ulp_format(model->accumulator)->name, fit->tile_orders);
    g_autofree char *arithmetic = operation->class->describe(operation, model);
    GString *text = g_string_new(NULL);
    if (model->layout.inputs != NULL)
        g_string_printf(text, _("inputs rounded to %s, then "), _(model->layout.inputs->title));
    g_string_append(text, arithmetic);
    if (ulp_format(model->output)->precision < ulp_format(model->accumulator)->precision &&
        !model->arithmetic.correctly_rounded)
        g_string_append_printf(text, _(", rounded to %s"), ulp_format(model->output)->name);
    return g_string_free(text, FALSE);
}

/* Every value beyond rounding is a zero in place of a subnormal number. */
static bool only_flushes(const UlpArraySide *side)
{
    return !ulp_array_side_is_sound(side) &&
           side->remainder.flushed == side->remainder.beyond_usual;
}

static bool has_spread_errors(const UlpOperation *operation, const UlpArraySide *side)
{
    return operation->function == ULP_ARRAY_CONV2D && !ulp_array_side_is_sound(side) &&
           side->variant == NULL && side->remainder.largest_excess <= side->remainder.largest_bound;
}

static char *describe_unsound(const UlpOperation *operation, const UlpArraySide *side)
{
    const size_t count = operation->count;
    const UlpAccuracy *remainder = &side->remainder;
    const UlpFormat *output = ulp_format(side->formats.output);
    const size_t zeroed = remainder->underflow.zeroed;
    if (only_flushes(side) && zeroed > 0)
        return g_strdup_printf(
            ngettext("In %s, %zu of the %zu values that should be subnormal (below %s) is zero.",
                     "In %s, %zu of the %zu values that should be subnormal (below %s) are zero.",
                     zeroed),
            side_name(side), zeroed, remainder->underflow.subnormal,
            ulp_brief(output->smallest_normal).text);
    if (side->values->whole)
        return g_strdup_printf(ngettext("In %s, %zu of %zu whole numbers is not the exact one.",
                                        "In %s, %zu of %zu whole numbers are not the exact ones.",
                                        side->accuracy.inexact),
                               side_name(side), side->accuracy.inexact, count);
    if (has_spread_errors(operation, side))
        return g_strdup_printf(
            ngettext("In %s, %zu of %zu values is further from the exact one than direct sums in "
                     "%s take it, but no error is too large for the largest value. A convolution "
                     "by FFT or Winograd's method spreads its errors so.",
                     "In %s, %zu of %zu values are further from the exact ones than direct sums in "
                     "%s take them, but no error is too large for the largest value. A convolution "
                     "by FFT or Winograd's method spreads its errors so.",
                     remainder->beyond_usual),
            side_name(side), remainder->beyond_usual, count, output->name);
    if (remainder->beyond_worst > 0)
        return g_strdup_printf(ngettext("In %s, %zu of %zu values is further from the exact one "
                                        "than rounding in %s can take it.",
                                        "In %s, %zu of %zu values are further from the exact ones "
                                        "than rounding in %s can take them.",
                                        remainder->beyond_worst),
                               side_name(side), remainder->beyond_worst, count, output->name);
    return g_strdup_printf(
        ngettext("In %s, %zu of %zu values is further from the exact one than the usual orders in "
                 "%s take it, though the worst order could.",
                 "In %s, %zu of %zu values are further from the exact ones than the usual orders "
                 "in %s take them, though the worst order could.",
                 remainder->beyond_usual),
        side_name(side), remainder->beyond_usual, count, output->name);
}

static char *describe_side(const Verdict *verdict, const UlpArraySide *side)
{
    const size_t count = verdict->operation->count;
    const UlpAccuracy *remainder = &side->remainder;
    const char *output = ulp_format(side->formats.output)->name;
    if (side->accuracy.max_error == 0 && side->accuracy.overflowed == 0 &&
        (verdict->operation->formula == NULL || side->values->whole))
        return g_strdup_printf(
            ngettext("The %zu value of %s is exact.", "All %zu values of %s are exact.", count),
            count, side_name(side));
    if (side->fit.complete) {
        g_autofree char *model = describe_model(verdict->operation, &side->fit);
        return g_strdup_printf(ngettext("The %zu value of %s comes out bit for bit as %s.",
                                        "All %zu values of %s come out bit for bit as %s.", count),
                               count, side_name(side), model);
    }
    if (!ulp_array_side_is_sound(side))
        return describe_unsound(verdict->operation, side);
    if (side->formats.inputs != NULL)
        return g_strdup_printf(
            _("No model gives every bit of %s, but rounding the inputs to %s takes "
              "its largest error from %s to %s."),
            side_name(side), _(side->formats.inputs->title),
            ulp_brief(side->accuracy.max_error).text, ulp_brief(remainder->max_error).text);
    return g_strdup_printf(
        remainder->beyond_usual > 0
            ? _("No model gives every bit of %s. Its errors are as large as those "
                "of partial results kept in %s.")
            : _("No model gives every bit of %s, but each value is within what "
                "rounding gives for a result in %s."),
        side_name(side), output);
}

static void count_differences(Verdict *verdict)
{
    enum {
        FEW = 8,
        MANY = 24,
        FAR = 16
    };
    const UlpArraySide *got = verdict->got;
    const size_t count = verdict->operation->count;
    g_autoptr(GHashTable) distinct =
        g_hash_table_new_full(g_double_hash, g_double_equal, g_free, NULL);
    size_t far = 0;
    for (size_t i = 0; i < count; i++) {
        const double value = ulp_array_at(got->values, i);
        if (g_hash_table_size(distinct) < MANY && !isnan(value))
            g_hash_table_add(distinct, g_memdup2(&value, sizeof value));
        const double other =
            verdict->expected != NULL ? ulp_array_at(verdict->expected->values, i) : value;
        if (ulp_operation_same(verdict->operation, value, other))
            continue;
        verdict->different++;
        verdict->largest_difference = isnan(value - other)
                                          ? INFINITY
                                          : fmax(verdict->largest_difference, fabs(value - other));
        far += !(fabs(value - other) <=
                 FAR * ulp_unit(got->formats.type, isfinite(other) ? other : 0));
    }
    const size_t different = verdict->different > 0 ? verdict->different : got->accuracy.inexact;
    verdict->telling = g_hash_table_size(distinct) >= FEW &&
                       (MIN(different, g_hash_table_size(distinct)) >= MANY || far >= FEW ||
                        (different >= FEW && different * FEW <= count));
}

/* To two digits, and never less. */
static double round_up(double value)
{
    if (!(value > 1e-300) || !isfinite(value))
        return value;
    const double unit = pow(10, floor(log10(value)) - 1);
    return ulp_trim(ceil(value / unit) * unit);
}

static const char *input_format_name(const UlpOperation *operation, const UlpArraySide *side)
{
    const UlpInputFormat *inputs = model_of(side).layout.inputs;
    if (!ulp_array_side_is_sound(side))
        return NULL;
    if (inputs != NULL)
        return inputs->format.name;
    if (model_of(side).layout.core != NULL)
        return side->fit.model.layout.core->inputs->name;
    const bool narrower =
        ulp_format(side->formats.type)->size < ulp_format(operation->type)->size &&
        ulp_operation_fits(operation, ulp_format(side->formats.type)->name);
    return ulp_format(narrower ? side->formats.type : operation->type)->name;
}

static void add_side(const Verdict *verdict, const UlpArraySide *side, UlpFigure *figure)
{
    enum {
        REPRODUCED,
        MODEL,
        FORMAT,
        ERROR,
        BEYOND,
        KEY_COUNT
    };
    static const char *const keys[KEY_COUNT][2][2] = {
        {{"reproduced", N_("Your values that a model gives")},
         {"expected_reproduced", N_("Expected values that a model gives")}},
        {{"model", NULL}, {"expected_model", NULL}},
        {{"input_format", N_("Your inputs were used as")},
         {"expected_input_format", N_("The expected side's were used as")}},
        {{"max_error", N_("Your largest error")},
         {"expected_max_error", N_("The expected side's largest error")}},
        {{"beyond_tolerance", N_("Your values beyond rounding")},
         {"expected_beyond_tolerance", N_("Expected values beyond rounding")}},
    };
    const char *key[KEY_COUNT];
    const char *label[KEY_COUNT];
    for (size_t i = 0; i < KEY_COUNT; i++) {
        key[i] = keys[i][side->is_expected][0];
        label[i] = i != MODEL ? _(keys[i][side->is_expected][1]) : NULL;
    }
    UlpResult *result = verdict->result;
    const UlpAccuracy *accuracy = &side->accuracy;
    g_autofree char *model =
        side->fit.complete ? describe_model(verdict->operation, &side->fit) : NULL;
    ulp_result_add_number(result, key[REPRODUCED], label[REPRODUCED], ULP_KIND_COUNT,
                          (double)side->fit.reproduced);
    ulp_result_add_text(result, key[MODEL], NULL, model);
    ulp_result_add_text(result, key[FORMAT], label[FORMAT],
                        input_format_name(verdict->operation, side));
    ulp_result_add_number(result, key[ERROR], label[ERROR], ULP_KIND_MEASURE, accuracy->max_error);
    ulp_result_add_number(result, key[BEYOND], label[BEYOND], ULP_KIND_COUNT,
                          (double)accuracy->beyond_usual);

    const char *name = side->is_expected ? "expected_errors" : "errors";
    UlpTable *table = ulp_result_add_table(result, name, NULL);
    UlpColumn *exact = ulp_table_add_column(table, "exact", _("Exact value"), ULP_KIND_MEASURE);
    UlpColumn *error = ulp_table_add_column(table, "error", _("Error"), ULP_KIND_MEASURE);
    for (size_t i = 0; i < accuracy->plotted; i++) {
        ulp_column_add(exact, ulp_trim(accuracy->plot_exact[i]));
        ulp_column_add(error, ulp_trim(accuracy->plot_error[i]));
    }
    ulp_figure_add_series(figure,
                          (UlpSeries){side->is_expected ? _("Expected") : _("Yours"), name, "exact",
                                      "error", .style = ULP_STYLE_POINTS,
                                      .role = side->is_expected ? ULP_ROLE_CPU : ULP_ROLE_DEVICE});
}

/* By what factor the sides miss a tolerance, where only their orders differ; at least 1. A long sum
 * of like terms errs to one side, and so passes the usual bound. */
static double tolerance_factor(const Verdict *verdict, double rtol, double atol)
{
    const UlpArraySide *got = verdict->got;
    const UlpArraySide *expected = verdict->expected;
    if (expected == NULL || departs(got) || departs(expected))
        return 1;
    const UlpArrayModel own = model_of(got);
    const UlpArrayModel other = model_of(expected);
    const UlpCauses causes =
        ulp_model_departures(&own, &other) | ulp_model_departures(&other, &own);
    if ((causes & ULP_CAUSE_BIT(ULP_CAUSE_FLUSH_TO_ZERO)) != 0 ||
        ((causes & REDUCED) != 0 && (is_reduced(got) || is_reduced(expected))))
        return 1;
    double factor = 1;
    for (size_t i = 0; i < verdict->operation->count; i++) {
        const double a = ulp_array_at(got->values, i);
        const double b = ulp_array_at(expected->values, i);
        const double needed = fabs(a - b) / (atol + rtol * fmin(fabs(a), fabs(b)));
        factor = isfinite(needed) ? fmax(factor, needed) : factor;
    }
    return factor;
}

static UlpResult *make_result(Verdict *verdict)
{
    const UlpOperation *operation = verdict->operation;
    const UlpArraySide *got = verdict->got;
    const UlpArraySide *other = verdict->expected != NULL ? verdict->expected : got;
    g_autofree char *shape = ulp_shape_text(&operation->shape);
    g_autofree char *formula = g_utf8_make_valid(ulp_request_get(verdict->request, "formula"), -1);
    g_autofree char *title =
        g_strdup_printf(_("%s, giving %s"), g_strdelimit(formula, "\n", ';'), shape);
    UlpResult *result = verdict->result = ulp_result_new(verdict->request, title);
    ulp_result_add_number(result, "count", _("Values"), ULP_KIND_COUNT, (double)operation->count);
    ulp_result_add_number(result, "different", verdict->expected != NULL ? _("Different") : NULL,
                          ULP_KIND_COUNT,
                          verdict->expected != NULL ? (double)verdict->different : NAN);
    UlpFigure *figure = ulp_result_add_figure(result, _("Errors"), _("Against the exact result"),
                                              _("Exact value"), _("Error"));
    add_side(verdict, got, figure);
    if (verdict->expected != NULL)
        add_side(verdict, verdict->expected, figure);
    else
        ulp_result_add_undefined(result, "expected_reproduced", NULL, ULP_KIND_COUNT);
    const double rtol = got->accuracy.rtol + other->accuracy.rtol;
    const double atol = got->accuracy.atol + other->accuracy.atol;
    const double factor = tolerance_factor(verdict, rtol, atol);
    verdict->rtol = round_up(factor * rtol);
    verdict->atol = round_up(factor * atol);
    ulp_result_add_number(result, "rtol", NULL, ULP_KIND_MEASURE, verdict->rtol);
    ulp_result_add_number(result, "atol", NULL, ULP_KIND_MEASURE, verdict->atol);
    return result;
}

static void add_side_detail(const Verdict *verdict, const UlpArraySide *side, UlpFinding *finding)
{
    const UlpAccuracy *accuracy = &side->accuracy;
    const UlpType type = side->values->type;
    g_autofree char *position = ulp_shape_position(&verdict->operation->shape, accuracy->worst);
    if (accuracy->max_error > 0)
        ulp_finding_add_detail(
            finding, _("The worst value of %s is %s at %s; the exact one is %s."), side_name(side),
            ulp_decimal(type, ulp_array_at(side->values, accuracy->worst)).text, position,
            ulp_decimal(type, ulp_round(type, accuracy->worst_exact)).text);
    if (accuracy->overflowed > 0)
        ulp_finding_add_detail(finding, _("In %s, %zu of %zu values overflowed to infinity."),
                               side_name(side), accuracy->overflowed, verdict->operation->count);
    if (side->fit.complete && !verdict->telling && finding->cause != ULP_CAUSE_NONE)
        ulp_finding_add_detail(
            finding, "%s",
            _("The values that differ are so few or so alike that a model may fit by chance."));
    if (side->fit.other_inputs != NULL)
        ulp_finding_add_detail(finding, _("Inputs rounded to %s give the same bits."),
                               _(side->fit.other_inputs->title));
    if (side->fit.complete && verdict->operation->class == &ulp_product_class &&
        ulp_format(side->formats.output)->size < sizeof(float))
        ulp_finding_add_detail(finding,
                               _("Rounding to %s hides most of the order, so other orders may "
                                 "give the same bits."),
                               ulp_format(side->formats.output)->name);
    if (!side->fit.complete && !ulp_array_side_is_sound(side) && side->formats.inputs != NULL)
        ulp_finding_add_detail(
            finding, _("The values beyond rounding are counted with the inputs rounded to %s."),
            _(side->formats.inputs->title));
    if (side->fit.cut_short)
        ulp_finding_add_detail(finding, _("Not every model was tried on %s."), side_name(side));
}

static void add_tolerance(const Verdict *verdict, UlpFinding *finding)
{
    ulp_finding_add_detail(
        finding,
        _("At full precision, two sound results of this operation agree within rtol=%s, atol=%s."),
        ulp_brief(verdict->rtol).text, ulp_brief(verdict->atol).text);
    const double more = verdict->got->accuracy.inputs_atol +
                        (verdict->expected != NULL ? verdict->expected->accuracy.inputs_atol : 0);
    if (more > 0 && verdict->operation->class == &ulp_product_class &&
        finding->cause == ULP_CAUSE_REDUCED_PRECISION)
        ulp_finding_add_detail(finding, _("To keep the rounded inputs, use atol=%s."),
                               ulp_brief(round_up(verdict->atol + more)).text);
}

static void add_fix(const Verdict *verdict, const char *how, UlpFinding *finding)
{
    const UlpCauseInfo *info = ulp_cause(finding->cause);
    const char *framework = ulp_request_framework(verdict->request);
    const bool rounding_only =
        finding->grade == ULP_ACCURATE && finding->cause != ULP_CAUSE_NONE && how == NULL;
    if (rounding_only) {
        UlpFix *fix =
            ulp_finding_set_fix(finding, "", ULP_FMA_DEFAULT, ULP_TESTED_ON_NOTHING,
                                _("Both sides are within rounding. Compare with this tolerance."));
        fix->snippet = g_strdup_printf("rtol=%s, atol=%s", ulp_brief(verdict->rtol).text,
                                       ulp_brief(verdict->atol).text);
    } else if (info->explained.fix != NULL) {
        UlpFix *fix = ulp_finding_set_fix(finding, "", ULP_FMA_DEFAULT, ULP_TESTED_ON_NOTHING,
                                          _(info->explained.fix));
        /* The lines for reduced precision only turn TF32 off. */
        if (finding->cause != ULP_CAUSE_REDUCED_PRECISION || g_strcmp0(how, "TF32") == 0)
            fix->snippet = g_strdup(info->explained.snippet);
    }
    if (framework != NULL && !rounding_only)
        ulp_framework_suggest_fix(framework, how, finding);
}

/* Both sides are far nearer to each other than to the formula's result. */
static bool depart_together(const Verdict *verdict)
{
    const UlpArraySide *got = verdict->got;
    const UlpArraySide *expected = verdict->expected;
    if (expected == NULL || !departs(got) || !departs(expected) || only_flushes(got) ||
        only_flushes(expected))
        return false;
    const double error = fmin(got->remainder.largest_excess, expected->remainder.largest_excess);
    return verdict->different == 0 || (isfinite(error) && 10 * verdict->largest_difference < error);
}

/* About `side`; a cause that is not proved is worded as possible. */
static UlpFinding *new_finding(const Verdict *verdict, const UlpArraySide *side,
                               UlpCommonCause cause, UlpGrade grade, bool proved)
{
    g_autofree char *sentence = describe_side(verdict, side);
    g_autofree char *possible =
        proved || cause.cause == ULP_CAUSE_UNKNOWN || cause.cause == ULP_CAUSE_NONE
            ? NULL
            : g_strdup_printf(_(" A possible cause: %s."), ulp_cause_title(cause.cause));
    g_autoptr(GString) summary = g_string_new(sentence);
    if (side->variant != NULL)
        g_string_append_printf(summary, " %s", side->variant);
    if (depart_together(verdict))
        g_string_append_printf(summary, " %s",
                               _("The two results agree far better with each other, so check that "
                                 "the formula and the inputs are those that ran."));
    UlpFinding *finding = ulp_finding_new(cause.cause, grade, verdict->result, "%s%s", summary->str,
                                          possible != NULL ? possible : "");
    finding->evidence = proved ? ULP_EVIDENCE_PROVED : ULP_EVIDENCE_POSSIBLE;
    finding->rivals = cause.others;
    const UlpArraySide *other = other_side(verdict, side);
    if (other != NULL && verdict->different == 0) {
        ulp_finding_add_detail(finding, "%s", _("The expected result is the same."));
    } else if (other != NULL) {
        g_autofree char *others = describe_side(verdict, other);
        ulp_finding_add_detail(finding, "%s", others);
    }
    add_side_detail(verdict, side, finding);
    add_tolerance(verdict, finding);
    add_fix(verdict, cause.how, finding);
    return finding;
}

static UlpGrade grade_of(const UlpArraySide *side)
{
    return ulp_grade_of(side->formats.type, side->accuracy.max_error);
}

/* Flushing fits no number, and gives the bits of every value beyond rounding. */
static bool proves_flushing(const Verdict *verdict, const UlpArraySide *side)
{
    enum {
        MANY = 24
    };
    const UlpUnderflow *underflow = &side->remainder.underflow;
    const UlpArraySide *other = other_side(verdict, side);
    return side->remainder.flushed >= MANY && underflow->zeroed == underflow->subnormal &&
           !ulp_array_side_may_be_cut_off(side) && side->formats.inputs == NULL &&
           side->formats.output == side->formats.type &&
           (other == NULL || (ulp_array_side_is_sound(other) && other->accuracy.flushed == 0));
}

static UlpFinding *explain_flushed(const Verdict *verdict, const UlpArraySide *side)
{
    const bool proved = proves_flushing(verdict, side);
    const UlpCommonCause cause = {
        ULP_CAUSE_FLUSH_TO_ZERO,
        ULP_CAUSE_BIT(ULP_CAUSE_RELAXED_FUNCTION) | ULP_CAUSE_BIT(ULP_CAUSE_DIFFERENT_CODE), NULL};
    UlpFinding *finding = new_finding(verdict, side, cause, ULP_DEGRADED, proved);
    ulp_finding_add_detail(finding, "%s", _("Every other value is within rounding."));
    size_t rest = 0;
    for (size_t i = 0; i < verdict->operation->count && proved && verdict->expected != NULL; i++)
        rest += ulp_array_at(side->values, i) != 0 &&
                !ulp_same(ulp_array_at(verdict->got->values, i),
                          ulp_array_at(verdict->expected->values, i));
    if (rest > 0)
        ulp_finding_add_detail(finding,
                               _("The sides differ in the last digits of %zu of those, which "
                                 "flushing does not explain."),
                               rest);
    if (proved)
        ulp_finding_add_detail(finding, "%s",
                               _("The values do not show whether a build flag flushes, or a "
                                 "function by itself."));
    return finding;
}

/* All zeros or all NaNs, as in a buffer that was only cleared. */
static bool is_blank(const UlpArray *values)
{
    const double first = ulp_array_at(values, 0);
    size_t same = 0;
    while (same < values->count && ulp_same(ulp_array_at(values, same), first))
        same++;
    return same > 1 && same == values->count && (first == 0 || isnan(first));
}

static UlpFinding *explain_unsound(const Verdict *verdict, const UlpArraySide *side)
{
    const UlpOperation *operation = verdict->operation;
    const UlpAccuracy *remainder = &side->remainder;
    UlpCommonCause cause = {ULP_CAUSE_UNKNOWN, 0, NULL};
    UlpGrade grade = MAX(grade_of(side), ULP_DEGRADED);
    /* Large terms that cancel excuse only what rounding can make of them. */
    if (operation->formula == NULL && remainder->beyond_worst > 0 && remainder->peak > 0)
        grade = MAX(grade,
                    ulp_grade_of(side->formats.type, remainder->largest_excess / remainder->peak));
    const bool one_pass = side->variant != NULL && side->variant_cause == ULP_CAUSE_ILL_CONDITIONED;
    if (one_pass) {
        cause = (UlpCommonCause){side->variant_cause,
                                 REDUCED | ULP_CAUSE_BIT(ULP_CAUSE_DIFFERENT_CODE) |
                                     ULP_CAUSE_BIT(ULP_CAUSE_DIFFERENT_INPUTS),
                                 NULL};
    } else if (side->variant != NULL) {
        /* A bias of zeros, or a factor that is stored transposed, gives the same bits. */
        cause =
            (UlpCommonCause){side->variant_cause, ULP_CAUSE_BIT(ULP_CAUSE_DIFFERENT_INPUTS), NULL};
    } else if (has_spread_errors(operation, side)) {
        cause = (UlpCommonCause){ULP_CAUSE_OPERATION_ORDER, ULP_CAUSE_BIT(ULP_CAUSE_DIFFERENT_CODE),
                                 NULL};
        grade = ULP_DEGRADED;
    } else if (operation->formula != NULL) {
        /* A cause that fits the first few may be far too small for the worst. */
        size_t indices[1 + ULP_MOST_OUTLIERS] = {remainder->worst_outlier};
        size_t count = 1;
        for (size_t i = 0; i < MIN(remainder->beyond_usual, ULP_MOST_OUTLIERS); i++) {
            if (remainder->outliers[i] != indices[0])
                indices[count++] = remainder->outliers[i];
        }
        cause = ulp_elementwise_common_cause(operation, side->values, indices, count,
                                             verdict->cancellable);
    }
    if (cause.cause == ULP_CAUSE_UNKNOWN && is_blank(side->values))
        cause = (UlpCommonCause){ULP_CAUSE_UNWRITTEN_OUTPUT,
                                 ULP_CAUSE_BIT(ULP_CAUSE_DIFFERENT_INPUTS) |
                                     ULP_CAUSE_BIT(ULP_CAUSE_DIFFERENT_CODE),
                                 NULL};
    if (cause.cause == ULP_CAUSE_UNKNOWN && grade == ULP_BROKEN &&
        remainder->beyond_worst > operation->count / 2) {
        cause.cause = ULP_CAUSE_DIFFERENT_CODE;
        cause.others = ULP_CAUSE_BIT(ULP_CAUSE_DIFFERENT_INPUTS);
    }
    if (cause.cause == ULP_CAUSE_DIFFERENT_CODE && depart_together(verdict))
        cause = (UlpCommonCause){ULP_CAUSE_UNKNOWN, 0, NULL};
    UlpFinding *finding = new_finding(verdict, side, cause, grade, false);
    if (one_pass)
        ulp_finding_set_fix(finding, "", ULP_FMA_DEFAULT, ULP_TESTED_ON_NOTHING,
                            _("Subtract the mean before squaring, or use Welford's method."));
    if (side->variant_complete)
        ulp_finding_add_detail(finding, "%s", _("With that change, a model gives every bit."));
    return finding;
}

static UlpCause leading_cause(UlpCauses causes)
{
    static const UlpCause largest_first[] = {
        ULP_CAUSE_REDUCED_PRECISION, ULP_CAUSE_FLUSH_TO_ZERO,      ULP_CAUSE_WIDER_PRECISION,
        ULP_CAUSE_OPERATION_ORDER,   ULP_CAUSE_APPROXIMATE_DIVIDE, ULP_CAUSE_FMA_CONTRACTION,
        ULP_CAUSE_LIBRARY_ROUNDING,
    };
    for (size_t i = 0; i < G_N_ELEMENTS(largest_first); i++) {
        if ((causes & ULP_CAUSE_BIT(largest_first[i])) != 0)
            return largest_first[i];
    }
    return ULP_CAUSE_NONE;
}

/* For a side that is within rounding at full precision, but that no model gives. */
static UlpCommonCause guess_rounding(const Verdict *verdict, const UlpArraySide *side)
{
    const UlpOperation *operation = verdict->operation;
    const bool has_functions =
        operation->function == ULP_ARRAY_SOFTMAX || operation->function == ULP_ARRAY_LOG_SOFTMAX;
    if (operation->formula == NULL)
        return (UlpCommonCause){ULP_CAUSE_OPERATION_ORDER,
                                ULP_CAUSE_BIT(ULP_CAUSE_WIDER_PRECISION) |
                                    ULP_CAUSE_BIT(ULP_CAUSE_DIFFERENT_CODE) |
                                    ULP_CAUSE_BIT(has_functions ? ULP_CAUSE_LIBRARY_ROUNDING
                                                                : ULP_CAUSE_FMA_CONTRACTION),
                                NULL};
    const UlpArraySide *other = other_side(verdict, side);
    const UlpArray *apart = verdict->different > 0 ? other->values : NULL;
    const UlpArray *values = side->values;
    size_t indices[ULP_MOST_OUTLIERS];
    size_t count = ulp_elementwise_departures(operation, values, apart, indices, ULP_MOST_OUTLIERS);
    if (count == 0 && apart != NULL) {
        values = apart;
        count =
            ulp_elementwise_departures(operation, values, side->values, indices, ULP_MOST_OUTLIERS);
    }
    return ulp_elementwise_common_cause(operation, values, indices, count, verdict->cancellable);
}

/* Whether a difference that rounding can make is large even beside the largest result, as after
 * cancellation or at a step. Sums are judged by the size of their terms. */
static bool is_swamped(const Verdict *verdict)
{
    const UlpOperation *operation = verdict->operation;
    const UlpArraySide *got = verdict->got;
    const UlpArraySide *other = verdict->expected != NULL ? verdict->expected : got;
    const double limit = fmax(fmax(ulp_grade_threshold(got->formats.output, ULP_DEGRADED),
                                   ulp_grade_threshold(other->formats.output, ULP_DEGRADED)),
                              ulp_grade_threshold(operation->type, ULP_DEGRADED));
    const double difference =
        verdict->expected != NULL ? verdict->largest_difference : got->accuracy.largest_error;
    return operation->class != &ulp_product_class && got->accuracy.peak > 0 &&
           difference >
               limit * fmax(got->accuracy.peak, ulp_format(got->formats.output)->smallest_normal);
}

/* Whether it has infinities that the other side, or else f32, avoids. */
static bool overflows(const UlpArraySide *side, const UlpArraySide *other)
{
    if (other != NULL)
        return side->accuracy.overflowed > other->accuracy.overflowed;
    return side->accuracy.overflowed > 0 && side->formats.output == ULP_F16;
}

/* As data/frameworks.tsv names it; NULL if it has no fix of its own. */
static const char *what_is_reduced(const UlpOperation *operation, const UlpArraySide *side)
{
    const UlpArrayModel model = model_of(side);
    if (model.layout.inputs != NULL)
        return model.layout.inputs->format.name;
    if (side->fit.other_inputs != NULL)
        return side->fit.other_inputs->format.name;
    if (ulp_model_has_coarse_core(&model))
        return "tensor-core sums";
    return model.partials != ULP_PARTIALS_WIDE && operation->function == ULP_ARRAY_MATMUL
               ? "split-K sums"
               : NULL;
}

static UlpFinding *explain_reduced(const Verdict *verdict, const UlpArraySide *side,
                                   const UlpArraySide *other)
{
    /* Without the other side's bits, its own error must be next to nothing in the difference. */
    const bool other_known =
        other == NULL || other->fit.complete ||
        (!is_reduced(other) && other->accuracy.max_error <= side->accuracy.max_error / 100);
    const bool only_model =
        side->fit.complete && !ulp_array_side_may_be_fixed_point(side, verdict->operation);
    const bool proved = only_model && side->fit.rivals == 0 && !side->fit.cut_short &&
                        other_known && verdict->telling;
    const UlpCommonCause cause = {ULP_CAUSE_REDUCED_PRECISION,
                                  side->fit.rivals | ULP_CAUSE_BIT(ULP_CAUSE_DIFFERENT_INPUTS) |
                                      (only_model ? 0 : ULP_CAUSE_BIT(ULP_CAUSE_DIFFERENT_CODE)),
                                  what_is_reduced(verdict->operation, side)};
    /* The bounds allow for the output's rounding, also where that is not the result's own type. */
    const bool beyond =
        side->accuracy.beyond_usual > 0 || side->formats.output != side->formats.type;
    UlpGrade grade =
        beyond || is_swamped(verdict) ? MAX(grade_of(side), ULP_DEGRADED) : ULP_ACCURATE;
    if (overflows(side, other))
        grade = ULP_BROKEN;
    return new_finding(verdict, side, cause, grade, proved);
}

static UlpCauses rivals_of(const Verdict *verdict, const UlpArraySide *side)
{
    return side != NULL ? ulp_array_side_rivals(side, verdict->operation, verdict->cancellable) : 0;
}

/* Both sides are sound. With one, or two equal ones, it is set against the plain operation. */
static UlpFinding *explain_difference(const Verdict *verdict)
{
    const UlpArraySide *got = verdict->got;
    const UlpArraySide *expected = verdict->different > 0 ? verdict->expected : NULL;
    const UlpArrayModel own = model_of(got);
    UlpArrayModel other = expected != NULL ? model_of(expected) : got->fit.plain;
    /* As for a single value, the CPU's arithmetic is not fused. */
    if (expected == NULL)
        other.arithmetic.fused = own.arithmetic.fused && !got->fit.needs_fusing;
    if (expected == NULL && overflows(got, NULL))
        return explain_reduced(verdict, got, NULL);
    const UlpCauses forward = ulp_model_departures(&own, &other);
    const UlpCauses backward = ulp_model_departures(&other, &own);
    const bool narrower_type =
        ulp_format(own.output)->precision < ulp_format(other.output)->precision;
    if ((forward & REDUCED) != 0 &&
        (is_reduced(got) || (narrower_type && (backward & REDUCED) == 0)))
        return explain_reduced(verdict, got, expected);
    if (expected != NULL && (backward & REDUCED) != 0 && is_reduced(expected))
        return explain_reduced(verdict, expected, got);

    /* What precision is left between them is more than the operation asks for, on one side. */
    UlpCauses causes = forward & ~REDUCED;
    if (got->fit.tile_orders > 0 || (expected != NULL && expected->fit.tile_orders > 0))
        causes |= ULP_CAUSE_BIT(ULP_CAUSE_OPERATION_ORDER);
    if (((forward | backward) & REDUCED) != 0)
        causes |= ULP_CAUSE_BIT(ULP_CAUSE_WIDER_PRECISION);
    const UlpArraySide *unmodelled = !got->fit.complete                            ? got
                                     : expected != NULL && !expected->fit.complete ? expected
                                                                                   : NULL;
    const UlpCauses rivals = rivals_of(verdict, got) | rivals_of(verdict, expected);
    UlpCommonCause cause = {leading_cause(causes), rivals, NULL};
    if (verdict->expected != NULL && expected == NULL && got->accuracy.beyond_usual == 0)
        cause = (UlpCommonCause){ULP_CAUSE_NONE, 0, NULL};
    else if (unmodelled != NULL && own.output == other.output)
        cause = guess_rounding(verdict, unmodelled);
    cause.others |= cause.cause != ULP_CAUSE_NONE ? rivals & ULP_CAUSE_BIT(ULP_CAUSE_OPTIMIZER) : 0;
    const bool proved = unmodelled == NULL && rivals == 0 && verdict->telling &&
                        !got->fit.cut_short && (expected == NULL || !expected->fit.cut_short);
    const bool leads_with_expected =
        expected != NULL && !overflows(got, expected) &&
        (expected->accuracy.beyond_usual > got->accuracy.beyond_usual ||
         (cause.cause == ULP_CAUSE_WIDER_PRECISION && (forward & REDUCED) != 0));
    const UlpArraySide *side = leads_with_expected ? expected : got;
    /* Where both sides round their inputs alike, that is no part of the difference. */
    UlpGrade grade =
        side->accuracy.beyond_usual > 0 && !is_reduced(side) ? grade_of(side) : ULP_ACCURATE;
    if (cause.cause == ULP_CAUSE_FLUSH_TO_ZERO)
        grade = MIN(grade, ULP_DEGRADED);
    if (expected != NULL && (overflows(got, expected) || overflows(expected, got)))
        grade = ULP_BROKEN;
    const bool swamped =
        grade == ULP_ACCURATE && cause.cause != ULP_CAUSE_NONE && is_swamped(verdict);
    if (swamped)
        grade = ULP_DEGRADED;
    /* Bounds so wide let a slip pass too. */
    if (swamped && unmodelled != NULL)
        cause = (UlpCommonCause){ULP_CAUSE_ILL_CONDITIONED,
                                 cause.others | ULP_CAUSE_BIT(ULP_CAUSE_DIFFERENT_CODE) |
                                     ULP_CAUSE_BIT(ULP_CAUSE_DIFFERENT_INPUTS),
                                 NULL};
    /* The operation itself, done as written, may overflow or cancel. */
    if (cause.cause == ULP_CAUSE_NONE && grade > ULP_ACCURATE)
        cause.cause = ULP_CAUSE_ILL_CONDITIONED;
    UlpFinding *finding = new_finding(verdict, side, cause, grade,
                                      proved && cause.cause != ULP_CAUSE_ILL_CONDITIONED);
    if (swamped)
        ulp_finding_add_detail(finding, "%s",
                               _("With these inputs, rounding alone changes more than the last "
                                 "digits, so that tolerance would also pass wrong results."));
    return finding;
}

void ulp_report_add_array_verdict(UlpReport *report, const UlpRequest *request,
                                  const UlpOperation *operation, const UlpArraySide *got,
                                  const UlpArraySide *expected, GCancellable *cancellable)
{
    Verdict verdict = {request, operation, got, expected, cancellable, .result = NULL};
    count_differences(&verdict);
    g_autoptr(UlpResult) result = make_result(&verdict);
    const bool apart = verdict.different > 0 && !depart_together(&verdict);
    const UlpArraySide *const sides[] = {got, apart ? expected : NULL};
    bool all_sound = true;
    for (size_t i = 0; i < G_N_ELEMENTS(sides); i++) {
        if (sides[i] != NULL && departs(sides[i])) {
            g_autoptr(UlpFinding) finding = only_flushes(sides[i])
                                                ? explain_flushed(&verdict, sides[i])
                                                : explain_unsound(&verdict, sides[i]);
            ulp_report_add_finding(report, finding);
            all_sound = false;
        }
    }
    if (all_sound) {
        g_autoptr(UlpFinding) finding = explain_difference(&verdict);
        ulp_report_add_finding(report, finding);
    }
}
