#include "config.h"

#include "diagnosis/explain/findings.h"

#include "diagnosis/explain/framework.h"
#include "diagnosis/explain/side.h"
#include "diagnosis/explain/steps.h"
#include "diagnosis/explain/wording.h"
#include "formula/evaluate/exact.h"
#include "number/text.h"
#include "probe/binding.h"

#include <glib/gi18n.h>
#include <math.h>

enum {
    MAX_EXPLANATIONS = 4,
    MAX_CONFIRMED = 3,
    MAX_PERTURBATIONS_DESCRIBED = 3,
};

/* The findings about one side. */
typedef struct {
    const UlpSubject *subject;
    const UlpVerdict *verdict;
    const UlpSide *side;
    const char *framework; /* or NULL */
    UlpResult *result;
    GPtrArray *findings;
} ExplainedValue;

static const UlpExplanation *explanation_at(const ExplainedValue *self, guint index)
{
    return self->verdict->explanations->pdata[index];
}

static bool digits_suffice(const UlpSide *side)
{
    return ulp_printed_count(side->verdict->got, side->subject->type) == 1;
}

static bool has_ulps(const UlpSide *side)
{
    return side->exact != 0 && isfinite(side->exact) && !side->bad_cast;
}

static void add_values(UlpResult *result, const UlpSide *got, UlpConfirmer *confirmer)
{
    const UlpSubject *subject = got->subject;
    const UlpType type = subject->type;
    g_autofree char *exact = ulp_formula_exact_text(subject->formula, type, subject->inputs,
                                                    ulp_format(type)->digits + 14);
    ulp_result_add_text(result, "got", _("Your value"), ulp_request_get(result->request, "got"));
    ulp_result_add_number(result, "cpu_value", _("CPU"), ULP_KIND_FLOAT, got->cpu);
    double value = 0;
    if (confirmer != NULL && ulp_confirmer_value(confirmer, &value))
        ulp_result_add_number(result, "value", _("This machine's device"), ULP_KIND_FLOAT, value);
    ulp_result_add_text(result, "exact", _("Exact"), exact);
    ulp_result_add_number(result, "got_ulp",
                          has_ulps(got) && digits_suffice(got) ? _("Your error (ULP)") : NULL,
                          ULP_KIND_MEASURE, ulp_error(type, got->value, got->exact));
    ulp_result_add_number(result, "cpu_ulp", has_ulps(got) ? _("The CPU's error (ULP)") : NULL,
                          ULP_KIND_MEASURE, ulp_error(type, got->cpu, got->exact));
    ulp_result_add_text(result, "nearer", NULL, ulp_side_nearer(got));
    ulp_result_add_number(result, "digits_suffice", NULL, ULP_KIND_BOOLEAN, digits_suffice(got));
    ulp_result_add_number(result, "cut_short", NULL, ULP_KIND_BOOLEAN, got->verdict->cut_short);
}

static void add_expected_values(UlpResult *result, const UlpSide *got, const UlpSide *expected)
{
    static const char *const departing[2][2] = {{"neither", "expected"}, {"got", "both"}};
    const bool shown = has_ulps(expected) && digits_suffice(expected);
    ulp_result_add_text(result, "expected", _("The expected value"),
                        ulp_request_get(result->request, "expected"));
    ulp_result_add_number(result, "expected_ulp", shown ? _("Its error (ULP)") : NULL,
                          ULP_KIND_MEASURE,
                          ulp_error(got->subject->type, expected->value, expected->exact));
    ulp_result_add_text(result, "departs", NULL,
                        departing[ulp_side_departs(got)][ulp_side_departs(expected)]);
}

static UlpFinding *add_finding(const ExplainedValue *self, UlpCause cause, UlpGrade grade,
                               const char *first, const char *second)
{
    g_autofree char *summary = g_strjoin(" ", first, second, NULL);
    UlpFinding *finding = ulp_finding_new(cause, grade, self->result, "%s", summary);
    g_ptr_array_add(self->findings, finding);
    return finding;
}

static bool is_listed(const ExplainedValue *self, UlpCause cause)
{
    for (guint i = 0; i < self->findings->len; i++) {
        if (((const UlpFinding *)self->findings->pdata[i])->cause == cause)
            return true;
    }
    return false;
}

static void append(UlpFinding *finding, const char *sentence)
{
    g_autofree char *own = finding->summary;
    finding->summary = g_strjoin(" ", own, sentence, NULL);
}

static void describe_other_fits(const ExplainedValue *self, const UlpPerturbation *main,
                                UlpFinding *finding)
{
    const GPtrArray *fits = self->verdict->other_fits;
    unsigned last = main->node;
    for (guint i = 0, described = 0; i < fits->len && described < MAX_PERTURBATIONS_DESCRIBED;
         i++) {
        const UlpPerturbation *other = ulp_explanation_perturbation(fits->pdata[i], finding->cause);
        if (other == NULL || other->node == main->node || other->node == last)
            continue;
        g_autofree char *text = ulp_node_text(self->subject->formula, other->node);
        g_autofree char *sentence = g_strdup_printf(_("An error in “%s” would fit as well."), text);
        append(finding, sentence);
        last = other->node;
        described++;
    }
}

static void describe_other_perturbations(const ExplainedValue *self,
                                         const UlpExplanation *explanation,
                                         const UlpPerturbation *main, UlpFinding *finding)
{
    const bool is_precision = main->kind == ULP_PERTURBATION_WIDE_ARITHMETIC ||
                              main->kind == ULP_PERTURBATION_NARROW_ARITHMETIC;
    unsigned others = 0;
    for (guint i = 0; i < explanation->perturbations->len; i++) {
        const UlpPerturbation *perturbation =
            &g_array_index(explanation->perturbations, UlpPerturbation, i);
        if (perturbation == main || ulp_perturbation_cause(perturbation->kind) != finding->cause ||
            (is_precision && perturbation->kind == main->kind) ||
            ++others >= MAX_PERTURBATIONS_DESCRIBED)
            continue;
        g_autofree char *sentence =
            ulp_perturbation_describe(self->subject, explanation, perturbation);
        ulp_finding_add_detail(finding, "%s", sentence);
    }
    if (others >= MAX_PERTURBATIONS_DESCRIBED) {
        const unsigned more = others - MAX_PERTURBATIONS_DESCRIBED + 1;
        ulp_finding_add_detail(finding,
                               ngettext("The same happened to %u more operation.",
                                        "The same happened to %u more operations.", more),
                               more);
    }
}

static void add_cause(const ExplainedValue *self, const UlpExplanation *explanation,
                      const UlpPerturbation *perturbation)
{
    const UlpCause cause = ulp_perturbation_cause(perturbation->kind);
    const bool combined = __builtin_popcount(ulp_explanation_causes(explanation)) > 1;
    g_autofree char *sentence =
        self->side->is_expected
            ? g_strdup_printf(_("The expected value fits this cause: %s."), ulp_cause_title(cause))
            : g_strdup(_(ulp_cause(cause)->explained.sentence));
    UlpFinding *finding = add_finding(self, cause, self->side->grade, sentence, NULL);
    finding->rivals = ulp_verdict_causes(self->verdict) & ~ULP_CAUSE_BIT(cause);
    ulp_finding_suggest_fix_for(finding, self->subject, perturbation);
    describe_other_perturbations(self, explanation, perturbation, finding);
    if (combined)
        ulp_finding_add_detail(finding, "%s",
                               _("This alone does not give your digits: it takes another of the "
                                 "listed causes as well."));
    if (explanation->fitted && ulp_explanation_is_rival(explanation)) {
        ulp_finding_add_detail(finding, "%s", _("This gives the value but for rounding."));
    } else if (explanation->fitted && !combined) {
        ulp_finding_add_detail(finding, "%s",
                               _("The error's size was chosen to fit, so this shows that the cause "
                                 "is possible, not that it happened."));
    }
    if (cause == ULP_CAUSE_LIBRARY_ROUNDING)
        ulp_finding_add_detail(finding, "%s",
                               _("A fast version of the function may come as close, and flags "
                                 "that change the arithmetic inside it can move it as far."));
}

static void add_explanation(const ExplainedValue *self, guint rank, UlpTable *causes)
{
    const UlpExplanation *explanation = explanation_at(self, rank);
    for (guint i = 0; i < explanation->perturbations->len; i++) {
        const UlpPerturbation *perturbation =
            &g_array_index(explanation->perturbations, UlpPerturbation, i);
        const UlpCause cause = ulp_perturbation_cause(perturbation->kind);
        if (perturbation != ulp_explanation_perturbation(explanation, cause))
            continue;
        g_autofree char *operation = ulp_node_text(self->subject->formula, perturbation->node);
        ulp_column_add(ulp_table_column(causes, "explanation"), rank);
        ulp_column_add_text(ulp_table_column(causes, "cause"), ulp_cause_name(cause));
        ulp_column_add_text(ulp_table_column(causes, "operation"), operation);
        if (!is_listed(self, cause))
            add_cause(self, explanation, perturbation);
    }
}

static void add_explanations(const ExplainedValue *self, guint count)
{
    UlpTable *causes = ulp_result_add_table(self->result, "causes", NULL);
    ulp_table_add_column(causes, "explanation", _("Explanation"), ULP_KIND_COUNT);
    ulp_table_add_column(causes, "cause", _("Candidate"), ULP_KIND_TEXT);
    ulp_table_add_column(causes, "operation", _("Operation"), ULP_KIND_TEXT);
    for (guint rank = 0; rank < count; rank++)
        add_explanation(self, rank, causes);
}

static bool are_opposite_zeros(double a, double b)
{
    return a == 0 && b == 0 && !signbit(a) != !signbit(b);
}

static void add_none(const ExplainedValue *self)
{
    if (are_opposite_zeros(self->verdict->got.value, self->side->cpu)) {
        add_finding(self, ULP_CAUSE_NONE, ULP_ACCURATE,
                    _("Your value equals the CPU's, which is a zero of the other sign."), NULL);
        return;
    }
    const bool sure = ulp_printed_count(self->verdict->got, self->subject->type) == 1;
    UlpFinding *finding =
        add_finding(self, ULP_CAUSE_NONE, ULP_ACCURATE,
                    sure ? _("Your value is the one that the CPU gives.")
                         : _("Your value agrees with the CPU's as far as its digits go."),
                    NULL);
    const UlpPrinted got = self->verdict->got;
    if (got.print_tolerance > 0.04 && got.value == trunc(got.value) && !sure)
        ulp_finding_add_detail(finding,
                               _("That takes it as rounded. If it is exactly %s, it is wrong, and "
                                 "no rounding explains it."),
                               ulp_decimal(ULP_F64, got.value).text);
}

/* Each of the two equals the CPU's value, and yet they print differently. */
static void add_opposite_zeros(const ExplainedValue *self)
{
    g_ptr_array_set_size(self->findings, 0);
    UlpFinding *finding =
        add_finding(self, ULP_CAUSE_DIFFERENT_DEFINITION, ULP_ACCURATE,
                    _("Your two values are zeros of opposite signs."),
                    _("Which one comes out may differ between libraries, as in max(-0, 0), and "
                      "under fast math."));
    finding->rivals = ULP_CAUSE_BIT(ULP_CAUSE_OPTIMIZER) | ULP_CAUSE_BIT(ULP_CAUSE_DIFFERENT_CODE);
    ulp_finding_add_detail(finding, "%s",
                           _("They compare equal, but 1/x, atan2 and copysign tell them apart."));
    ulp_finding_set_fix(finding, "", ULP_FMA_DEFAULT, ULP_TESTED_ON_NOTHING,
                        _("Where the sign matters, write x == 0 ? 0 : x on both sides."));
}

static void add_unknown(const ExplainedValue *self)
{
    const UlpSide *side = self->side;
    if (self->verdict->too_few_digits) {
        g_autofree char *summary =
            g_strdup_printf(_("Your digits are too few to tell: the CPU's value rounds to them, "
                              "but is not exactly %s."),
                            ulp_decimal(ULP_F64, side->value).text);
        add_finding(self, ULP_CAUSE_UNKNOWN, side->grade, summary, NULL);
        return;
    }
    g_autofree char *size = ulp_side_describe_size(side);
    UlpFinding *finding = add_finding(
        self, ULP_CAUSE_UNKNOWN, side->grade,
        side->is_expected ? _("No rounding or slip that Ulpscope tried gives the expected value.")
                          : _("No rounding or slip that Ulpscope tried gives your value."),
        size);
    if (side->value == 0 || isnan(side->value))
        ulp_finding_add_detail(finding, "%s",
                               _("A 0 or a NaN also comes of an array that is read as another "
                                 "type, such as doubles as floats."));
    ulp_finding_add_detail(finding, "%s",
                           _("Check that the formula and the type are those that ran, and that the "
                             "inputs are given with all their digits."));
    if (!self->subject->fast_math)
        ulp_finding_add_detail(finding, "%s",
                               _("If it was built with fast math, give those flags: larger errors "
                                 "in its functions are then tried."));
    finding->deciding_test = g_strdup(_("Print the inputs and each step on both sides, and find "
                                        "the first that differs."));
}

static void add_remarks(const ExplainedValue *self, UlpFinding *finding)
{
    const UlpType type = self->subject->type;
    const char *side = self->side->is_expected ? NULL : ulp_side_nearer(self->side);
    if (self->side->lost_error_term)
        ulp_finding_add_detail(finding, "%s",
                               _("Without rounding the formula is 0, so it is there to measure a "
                                 "rounding error. That error term is gone."));
    else if (g_strcmp0(side, "got") == 0)
        ulp_finding_add_detail(finding, "%s",
                               _("Your value is nearer the exact one than the CPU's is."));
    else if (g_strcmp0(side, "cpu") == 0)
        ulp_finding_add_detail(finding, "%s",
                               _("The CPU's value is nearer the exact one than yours is."));
    const double count = ulp_printed_count(self->verdict->got, type);
    if (count > 1)
        ulp_finding_add_detail(finding,
                               ngettext("Your digits are too few to be sure: %s value of %s prints "
                                        "so. Print %d significant digits.",
                                        "Your digits are too few to be sure: %s values of %s print "
                                        "so. Print %d significant digits.",
                                        (unsigned long)MIN(count, G_MAXUINT32)),
                               ulp_brief(count).text, ulp_format(type)->name,
                               (int)ceil(1 + ulp_format(type)->precision * log10(2)));
    if (self->verdict->cut_short)
        ulp_finding_add_detail(finding, "%s",
                               _("The search was cut short, so it may have missed a cause. A "
                                 "shorter formula is searched more fully."));
}

/* Findings about the formula itself, which hold on any device. */
static void add_formula_faults(const ExplainedValue *self)
{
    const UlpSide *side = self->side;
    unsigned node = side->cast;
    if (side->bad_cast) {
        g_autofree char *text = ulp_node_text(self->subject->formula, node);
        g_autofree char *blame = g_strdup_printf(_("“%s” is out of range."), text);
        if (self->verdict->as_cpu)
            ulp_finding_suggest_fix(
                add_finding(self, ULP_CAUSE_INVALID_CONVERSION, ULP_ACCURATE,
                            _(ulp_cause(ULP_CAUSE_INVALID_CONVERSION)->explained.sentence), blame));
        return;
    }
    const bool magnified = self->verdict->explanations->len > 0 && side->grade != ULP_ACCURATE &&
                           ulp_explanation_is_ordinary(explanation_at(self, 0));
    double lost = 0;
    const bool cancels = ulp_find_cancellation(self->subject, self->subject->cpu, &node, &lost);
    if (side->lost_error_term || (!side->cpu_is_inaccurate && !(magnified && cancels)))
        return;
    g_autofree char *text = ulp_node_text(self->subject->formula, node);
    g_autofree char *why =
        cancels
            ? g_strdup_printf(
                  ngettext("In “%s”, nearly equal numbers cancel, which loses %.0f of %d digit.",
                           "In “%s”, nearly equal numbers cancel, which loses %.0f of %d digits.",
                           (unsigned long)ulp_format(self->subject->type)->digits),
                  text, lost, ulp_format(self->subject->type)->digits)
            : g_strdup(
                  _("Even the CPU's value is far from exact; the steps show where they part."));
    UlpFinding *finding = add_finding(
        self, ULP_CAUSE_ILL_CONDITIONED, side->cpu_is_inaccurate ? ULP_ACCURATE : side->grade,
        _("The formula itself magnifies rounding errors at these inputs, on any processor."), why);
    ulp_finding_add_detail(finding, "%s",
                           _("Flags can only move such an error. To remove it, rearrange the "
                             "formula or compute it in a wider type."));
}

/* The models take a function that keeps its limit for another library's. Only the device can show
 * that fast math made it so. */
static void blame_fast_math(const ExplainedValue *self)
{
    for (guint i = 0; i < self->findings->len && !is_listed(self, ULP_CAUSE_RELAXED_FUNCTION);
         i++) {
        UlpFinding *finding = self->findings->pdata[i];
        if (finding->cause != ULP_CAUSE_LIBRARY_ROUNDING)
            continue;
        finding->cause = ULP_CAUSE_RELAXED_FUNCTION;
        finding->rivals &= ~ULP_CAUSE_BIT(ULP_CAUSE_RELAXED_FUNCTION);
        GString *summary = g_string_new(finding->summary);
        g_string_replace(summary, _(ulp_cause(ULP_CAUSE_LIBRARY_ROUNDING)->explained.sentence),
                         _("Your value comes out with the fast version of a math function, which "
                           "stays within the standard one's limit here."),
                         1);
        g_free(finding->summary);
        finding->summary = g_string_free(summary, FALSE);
        ulp_finding_suggest_fix(finding);
    }
}

/* Dropping fast math removes many causes at once, so the cause that the per-operation replay shows
 * is moved to the front. */
static bool promote_replayed(const ExplainedValue *self, const UlpOperationReplay *replay)
{
    const UlpCause cause =
        replay->outcome == ULP_REPLAY_SAME_BITS ? replay->cause : ULP_CAUSE_UNKNOWN;
    for (guint i = 0; i < self->findings->len; i++) {
        UlpFinding *finding = self->findings->pdata[i];
        if (finding->cause != cause || cause == ULP_CAUSE_UNKNOWN)
            continue;
        ulp_finding_add_detail(finding, "%s",
                               _("Run one by one on the device, the operations show this cause."));
        g_ptr_array_insert(self->findings, 0, g_ptr_array_steal_index(self->findings, i));
        return true;
    }
    return false;
}

/* A device stands in for a model, and needs no fitted error. Rivals count against it alike. */
static void weigh_confirmations(const ExplainedValue *self, UlpCauses confirmed,
                                UlpCauses ruled_out)
{
    for (guint i = 0; i < self->findings->len; i++) {
        UlpFinding *finding = self->findings->pdata[i];
        finding->rivals &= ~ruled_out;
        if (ruled_out & ULP_CAUSE_BIT(finding->cause))
            finding->evidence = ULP_EVIDENCE_POSSIBLE;
        else if ((confirmed & ULP_CAUSE_BIT(finding->cause)) && finding->rivals == 0 &&
                 digits_suffice(self->side) && !self->verdict->cut_short)
            finding->evidence = ULP_EVIDENCE_PROVED;
    }
}

/* Tests the leading causes on the device and, with `trust`, sorts them by the outcome. Returns the
 * set of causes that it rules out: every bit, if the replay decides. */
static uint32_t confirm(const ExplainedValue *self, UlpConfirmer *confirmer, bool trust,
                        const UlpOperationReplay *replay)
{
    if (trust && replay->outcome == ULP_REPLAY_SAME_BITS &&
        replay->cause == ULP_CAUSE_RELAXED_FUNCTION)
        blame_fast_math(self);
    const guint count = MIN(self->findings->len, MAX_CONFIRMED);
    UlpConfirmation confirmations[MAX_CONFIRMED];
    uint32_t refuted = 0;
    UlpCauses confirmed = 0;
    /* Other causes are worth a build only if the device shows the difference. */
    const bool shows = ulp_confirmer_shows(confirmer);
    for (guint i = 0; i < count; i++) {
        UlpFinding *finding = self->findings->pdata[i];
        const UlpConfirmation confirmation =
            i == 0 || (shows && ulp_cause_has_switch(finding->cause))
                ? ulp_confirmer_confirm(confirmer, finding)
                : ULP_UNDECIDED;
        refuted |= confirmation == ULP_REFUTED ? ULP_CAUSE_BIT(finding->cause) : 0;
        confirmed |= confirmation == ULP_CONFIRMED ? ULP_CAUSE_BIT(finding->cause) : 0;
        guint place = i;
        for (; trust && shows && place > 0 && confirmations[place - 1] > confirmation; place--)
            confirmations[place] = confirmations[place - 1];
        confirmations[place] = confirmation;
        g_ptr_array_insert(self->findings, (int)place, g_ptr_array_steal_index(self->findings, i));
    }
    if (!shows)
        return 0;
    /* Only the device that gave the value can rule a cause out. */
    const UlpCauses ruled_out = trust ? refuted : 0;
    const bool decided = trust && promote_replayed(self, replay);
    weigh_confirmations(self, confirmed, ruled_out);
    return decided ? UINT32_MAX : ruled_out;
}

/* The causes of the explanations that the value cannot tell apart; 0 if one stands out. */
static uint32_t find_tie(const ExplainedValue *self, guint count, uint32_t ruled_out)
{
    uint32_t tied = 0;
    guint contenders = 0;
    for (guint i = 0; i < count && !self->verdict->as_cpu; i++) {
        const uint32_t causes = ulp_explanation_causes(explanation_at(self, i));
        if (ulp_verdict_is_contender(self->verdict, i) && (causes & ruled_out) == 0) {
            tied |= causes;
            contenders++;
        }
    }
    const UlpFinding *first = self->findings->pdata[0];
    return contenders > 1 && (tied & ULP_CAUSE_BIT(first->cause)) != 0 ? tied : 0;
}

static void introduce(UlpFinding *finding, const char *sentence)
{
    g_autofree char *own = finding->summary;
    finding->summary = g_strjoin(" ", sentence, own, NULL);
}

/* Causes that are no part of the first finding's explanation are only other possibilities. */
static void introduce_alternatives(const ExplainedValue *self, uint32_t tied)
{
    const UlpCause first = ((const UlpFinding *)self->findings->pdata[0])->cause;
    uint32_t together = 0;
    for (guint i = 0; i < self->verdict->explanations->len && !(together & ULP_CAUSE_BIT(first));
         i++)
        together = ulp_explanation_causes(explanation_at(self, i));
    for (guint i = 1; i < self->findings->len; i++) {
        UlpFinding *finding = self->findings->pdata[i];
        const bool belongs =
            (together & ULP_CAUSE_BIT(first)) && (together & ULP_CAUSE_BIT(finding->cause));
        introduce(finding, belongs ? _("A second cause takes part.")
                           : (tied & ULP_CAUSE_BIT(finding->cause)) != 0
                               ? _("This fits about as well.")
                               : _("There is another possibility."));
    }
    if (tied == 0)
        return;
    introduce(self->findings->pdata[0],
              _("Several explanations fit, and this one value cannot tell them apart."));
    ulp_finding_add_detail(
        self->findings->pdata[0], "%s",
        _("To tell them apart, try other inputs, or choose the device that gave the value."));
}

/* The test that parts a cause from its rivals, where the cause's own would not. */
static void choose_deciding_test(const ExplainedValue *self, UlpFinding *finding)
{
    const bool is_slip = finding->cause == ULP_CAUSE_DIFFERENT_CODE;
    if (is_slip && self->subject->type == ULP_F64)
        finding->deciding_test = g_strdup(_("Print the step that is named here on both sides."));
    else if (finding->cause == ULP_CAUSE_LIBRARY_ROUNDING)
        finding->deciding_test = g_strdup(_("Print that function's own result on both sides, from "
                                            "a build without fast math."));
}

/* TF32 and f16 keep the same digits, so a proof of the cause is none of the format. */
static bool has_other_formats(const ExplainedValue *self, const UlpFinding *finding)
{
    return finding->cause == ULP_CAUSE_REDUCED_PRECISION && self->verdict->formats->len > 1;
}

static void describe_other_formats(const ExplainedValue *self, UlpFinding *finding)
{
    const GPtrArray *formats = self->verdict->formats;
    if (!has_other_formats(self, finding))
        return;
    g_autoptr(GString) names = g_string_new(NULL);
    for (guint i = 0; i < formats->len; i++)
        g_string_append_printf(names, i == 0 ? "%s" : ", %s", (const char *)formats->pdata[i]);
    g_autofree char *sentence =
        g_strdup_printf(_("The format is not certain, since each of these fits: %s."), names->str);
    append(finding, sentence);
}

/* Once the evidence is settled: what happened to which operation, and the framework's fix. */
static void add_blame(const ExplainedValue *self, UlpFinding *finding)
{
    for (guint i = 0; i < self->verdict->explanations->len; i++) {
        const UlpExplanation *explanation = explanation_at(self, i);
        const UlpPerturbation *blamed = ulp_explanation_perturbation(explanation, finding->cause);
        if (blamed == NULL)
            continue;
        g_autofree char *blame = ulp_perturbation_describe(self->subject, explanation, blamed);
        g_autofree char *supposed = g_strdup_printf(_("If that is the cause: %s"), blame);
        g_autofree char *example = g_strdup_printf(_("One way to get it: %s"), blame);
        append(finding, finding->evidence != ULP_EVIDENCE_PROVED ? supposed
                        : has_other_formats(self, finding)       ? example
                                                                 : blame);
        describe_other_formats(self, finding);
        if (explanation->fitted)
            describe_other_fits(self, blamed, finding);
        /* Any small change to the code or the inputs is such an error too. */
        if (explanation->fitted && finding->evidence != ULP_EVIDENCE_PROVED &&
            !ulp_explanation_is_rival(explanation))
            finding->rivals |=
                ULP_CAUSE_BIT(ULP_CAUSE_DIFFERENT_CODE) | ULP_CAUSE_BIT(ULP_CAUSE_DIFFERENT_INPUTS);
        /* That fix is another formula, which serves in any framework. */
        if (self->framework != NULL && blamed->kind != ULP_PERTURBATION_SOFTMAX_FLUSHED)
            ulp_framework_suggest_fix(self->framework, blamed->name, finding);
        return;
    }
    /* The device has shown a cause that no model has. */
    if (self->framework != NULL)
        ulp_framework_suggest_fix(self->framework, NULL, finding);
}

static void explain_side(const ExplainedValue *self, UlpConfirmer *confirmer, bool trust,
                         const UlpOperationReplay *replay)
{
    const UlpVerdict *verdict = self->verdict;
    const guint count = MIN(verdict->explanations->len, MAX_EXPLANATIONS);
    ulp_result_add_steps(self->result, self->subject, verdict->explanations, count);
    /* A number without decimals is more often exact than rounded, so what gives it comes first. */
    const bool taken_as_exact =
        verdict->too_few_digits && count > 0 && verdict->got.print_tolerance > 0.4;
    if (!ulp_side_departs(self->side))
        add_none(self);
    else if (count == 0 || (verdict->too_few_digits && !taken_as_exact))
        add_unknown(self);
    add_explanations(self, count);
    if (verdict->proved)
        ((UlpFinding *)self->findings->pdata[0])->evidence = ULP_EVIDENCE_PROVED;
    const uint32_t ruled_out =
        confirmer != NULL && !verdict->as_cpu ? confirm(self, confirmer, trust, replay) : 0;
    for (guint i = 0; i < self->findings->len; i++) {
        choose_deciding_test(self, self->findings->pdata[i]);
        add_blame(self, self->findings->pdata[i]);
        if (confirmer != NULL && trust &&
            (self->framework == NULL || g_str_equal(self->framework, "glsl")))
            ulp_confirmer_adapt_fix(confirmer, self->findings->pdata[i]);
    }
    if (taken_as_exact)
        append(self->findings->pdata[0], _("It may also be the CPU's value, rounded in print: the "
                                           "digits are too few to tell."));
    const uint32_t tied = find_tie(self, count, ruled_out);
    ulp_result_add_number(self->result, "ambiguous", NULL, ULP_KIND_BOOLEAN, tied != 0);
    introduce_alternatives(self, tied);
    add_remarks(self, self->findings->pdata[0]);
}

static UlpResult *result_new(const UlpRequest *request, const UlpSide *side)
{
    const UlpSubject *subject = side->subject;
    g_autofree char *text = ulp_node_text(subject->formula, subject->output);
    g_autofree char *row = ulp_row_describe(subject->formula, subject->type, subject->inputs);
    g_autofree char *title = subject->formula->input_count > 0
                                 ? g_strdup_printf(_("%s at %s"), text, row)
                                 : g_strdup(text);
    g_autofree char *of_expected = g_strdup_printf(_("The expected value of %s"), title);
    return ulp_result_new(request, side->is_expected ? of_expected : title);
}

static GPtrArray *findings_new(void)
{
    return g_ptr_array_new_with_free_func((GDestroyNotify)ulp_finding_unref);
}

/* Explains the expected value too, and puts the side that departs further in front. */
static void add_expected(UlpReport *report, const ExplainedValue *got, const UlpSide *side)
{
    g_autoptr(UlpResult) result = result_new(got->result->request, side);
    g_autoptr(GPtrArray) findings = findings_new();
    const ExplainedValue self = {got->subject,   side->verdict, side,
                                 got->framework, result,        findings};
    explain_side(&self, NULL, false, NULL);
    ulp_report_add_result(report, result);
    const bool both = ulp_side_departs(got->side);
    const bool leads = !both || fabs(side->value - side->cpu) > fabs(got->side->value - side->cpu);
    if (!both)
        g_ptr_array_set_size(got->findings, 0);
    for (guint i = 0; i < findings->len; i++)
        g_ptr_array_insert(got->findings, leads ? (int)i : -1, ulp_finding_ref(findings->pdata[i]));
    introduce(got->findings->pdata[0],
              both ? _("Both of your values depart from plain IEEE arithmetic.")
                   : _("The expected value is the one that departs: the value that you got is what "
                       "plain IEEE arithmetic gives."));
}

void ulp_report_add_verdict(UlpReport *report, const UlpRequest *request, const UlpSubject *subject,
                            UlpVerdict *verdict, const UlpVerdict *expected,
                            UlpConfirmer *confirmer, bool trust_confirmer)
{
    UlpOperationReplay replay = {.outcome = ULP_REPLAY_UNDECIDED};
    if (confirmer != NULL && !verdict->as_cpu &&
        (verdict->other_fits->len > 0 || (trust_confirmer && verdict->explanations->len > 0)))
        replay = ulp_confirmer_replay(confirmer);
    if (replay.outcome == ULP_REPLAY_SAME_BITS || replay.outcome == ULP_REPLAY_NEARLY)
        ulp_verdict_blame(verdict, replay.node);

    const UlpSide side = ulp_side_of(subject, verdict, false);
    g_autoptr(UlpResult) result = result_new(request, &side);
    g_autoptr(GPtrArray) findings = findings_new();
    const ExplainedValue self = {subject, verdict, &side, ulp_request_framework(request),
                                 result,  findings};
    const UlpSide other = expected != NULL ? ulp_side_of(subject, expected, true) : side;
    add_values(result, &side, confirmer);
    if (expected != NULL)
        add_expected_values(result, &side, &other);
    explain_side(&self, confirmer, trust_confirmer, &replay);
    ulp_report_add_result(report, result);
    if (expected != NULL && ulp_side_departs(&other) &&
        ulp_same(expected->got.value, verdict->got.value))
        introduce(findings->pdata[0], _("Your two values agree with each other."));
    else if (expected != NULL && ulp_side_departs(&other))
        add_expected(report, &self, &other);
    else if (expected != NULL && !ulp_side_departs(&side) &&
             are_opposite_zeros(verdict->got.value, expected->got.value))
        add_opposite_zeros(&self);
    add_formula_faults(&self);
    for (guint i = 0; i < findings->len; i++)
        ulp_report_add_finding(report, findings->pdata[i]);
}
