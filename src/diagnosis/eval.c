/* The `eval` command: one formula for one row of inputs, exact, on the CPU and on the device. */
#include "diagnosis/cause.h"
#include "diagnosis/fix/finding.h"
#include "diagnosis/wording.h"
#include "formula/evaluate/exact.h"
#include "formula/evaluate/ieee.h"
#include "number/text.h"
#include "probe/formula-kernel.h"
#include "probe/sweep/rules.h"

#include <glib/gi18n.h>
#include <math.h>

enum {
    EXACT_DIGITS = 30,
};

typedef struct {
    const UlpJob *job;
    UlpDevice *device;
    const UlpRequest *request;
    const UlpBinding *binding;
    long double exact;
    double cpu;
} EvalContext;

typedef struct {
    double got;
    UlpGrade grade;
    UlpLimit limit;
    UlpLimitVerdict verdict;
    bool ill_conditioned;
    bool allowed; /* by limits that are rough, or as ulp_cause_show finds */
} EvalOutcome;

static bool is_undefined(const EvalContext *eval)
{
    g_autofree char *exact =
        isnan(eval->exact) ? ulp_formula_exact_text(eval->binding->formula, eval->request->type,
                                                    eval->binding->inputs, 1)
                           : NULL;
    return g_strcmp0(exact, "undefined") == 0;
}

static bool formula_is_at_fault(const UlpRules *rules, const UlpWitness *result)
{
    if (ulp_formula_operation(rules->binding->formula) != NULL)
        return false;
    if (ulp_same(result->got, ulp_rules_rounded(rules, result->input)))
        return true;
    const double baseline = ulp_rules_baseline(rules, result->input, result->exact);
    return ulp_grade_of(rules->type, baseline) > ULP_ACCURATE &&
           ulp_rules_is_inherent_error(rules, result, baseline);
}

/* Grades by a sweep's rules, except that a flush counts: here it loses the user's only result. */
static bool try_request(const EvalContext *eval, const UlpRequest *request, EvalOutcome *outcome,
                        GError **error)
{
    const UlpBinding *binding = eval->binding;
    double got = NAN;
    if (!ulp_formula_run(eval->device, binding->formula, request, binding->inputs, 1, &got, NULL,
                         eval->job->cancellable, error))
        return false;
    UlpRules rules = ulp_rules_new(ulp_device_info(eval->device), request, binding);
    ulp_rules_set_peak(&rules, isfinite((double)eval->exact) ? (double)fabsl(eval->exact) : 0);
    const UlpWitness result = {true, binding->inputs[binding->free_input], got, eval->exact, 0};
    UlpTally tally = {0};
    ulp_rules_check(&rules, result.input, got, eval->exact, &tally);

    *outcome = (EvalOutcome){
        .got = got,
        .grade = ulp_grade_of(request->type, ulp_tally_graded(&tally)->size),
        .limit = rules.limit,
        .verdict = ulp_tally_verdict(&tally, &rules.limit),
        .allowed = ulp_tally_is_rough_but_allowed(&tally, &rules.limit, rules.flush_allowed)};
    if (tally.counts[ULP_MISMATCH_SPECIAL] + tally.counts[ULP_MISMATCH_EXEMPT_SPECIAL] +
            tally.counts[ULP_MISMATCH_UNWRITTEN] >
        0)
        outcome->grade = ULP_BROKEN;
    if (outcome->grade > ULP_ACCURATE &&
        (is_undefined(eval) || formula_is_at_fault(&rules, &result))) {
        outcome->grade = ULP_ACCURATE;
        outcome->ill_conditioned = true;
    }
    if (outcome->verdict == ULP_LIMIT_EXCEEDED || tally.counts[ULP_MISMATCH_FLUSHED] > 0)
        outcome->grade = MAX(outcome->grade, ULP_DEGRADED);
    if (outcome->allowed)
        outcome->grade = MIN(outcome->grade, ULP_DEGRADED);
    return true;
}

static bool try_settings(const EvalContext *eval, const char *flags, UlpFma fma,
                         EvalOutcome *outcome, GError **error)
{
    g_autoptr(UlpRequest) request = ulp_request_with(eval->request, flags, fma);
    return try_request(eval, request, outcome, error);
}

static bool is_wrong(const char *flags, UlpFma fma, gpointer context, bool *shows, GError **error)
{
    EvalOutcome outcome = {0};
    const bool ok = try_settings(context, flags, fma, &outcome, error);
    *shows = outcome.grade > ULP_ACCURATE;
    return ok;
}

static bool differs_from_cpu(const char *flags, UlpFma fma, gpointer context, bool *shows,
                             GError **error)
{
    const EvalContext *eval = context;
    EvalOutcome outcome = {0};
    const bool ok = try_settings(eval, flags, fma, &outcome, error);
    *shows = !ulp_same(outcome.got, eval->cpu);
    return ok;
}

static UlpResult *make_result(const EvalContext *eval, const UlpRequest *request,
                              const EvalOutcome *outcome)
{
    const UlpBinding *binding = eval->binding;
    const UlpType type = request->type;
    g_autofree char *label = ulp_formula_label(ulp_formula_text(binding->formula));
    g_autofree char *inputs = ulp_row_describe(binding->formula, type, binding->inputs);
    g_autofree char *title =
        *inputs != '\0'
            ? g_strdup_printf(_("%s at %s in %s"), label, inputs, ulp_format(type)->name)
            : g_strdup_printf(_("%s in %s"), label, ulp_format(type)->name);
    g_autofree char *exact =
        ulp_formula_exact_text(binding->formula, type, binding->inputs, EXACT_DIGITS);
    UlpResult *result = ulp_result_new(request, title);
    ulp_result_add_text(result, "formula", NULL, ulp_formula_text(binding->formula));
    ulp_result_add_number(result, "value", _("Device"), ULP_KIND_FLOAT, outcome->got);
    ulp_result_add_number(result, "cpu_value", _("CPU"), ULP_KIND_FLOAT, eval->cpu);
    ulp_result_add_text(result, "exact", _("Exact"), exact);
    ulp_result_add_number(result, "ulp", _("Device's error (ULP)"), ULP_KIND_MEASURE,
                          ulp_error(type, outcome->got, eval->exact));
    ulp_result_add_number(result, "cpu_ulp", _("CPU's error (ULP)"), ULP_KIND_MEASURE,
                          ulp_error(type, eval->cpu, eval->exact));
    ulp_result_add_text(result, "grade", NULL, ulp_grade_name(outcome->grade));
    ulp_result_add_text(result, "limit", NULL, ulp_limit_verdict_name(outcome->verdict));
    return result;
}

static bool add_source(UlpResult *result, const EvalContext *eval, const UlpRequest *request,
                       GError **error)
{
    if (ulp_device_info(eval->device)->api == ULP_API_CPU)
        return true;
    g_auto(UlpFormulaKernel) kernel = {0};
    if (!ulp_formula_build(eval->device, eval->binding->formula, request, &kernel,
                           eval->job->cancellable, error))
        return false;
    ulp_result_add_listing(result, "source", _("Kernel source"),
                           ulp_program_source(kernel.program));
    if (*ulp_program_log(kernel.program) != '\0')
        ulp_result_add_listing(result, "log", _("Build log"), ulp_program_log(kernel.program));
    return true;
}

static char *summarize(const EvalContext *eval, UlpType type, const EvalOutcome *outcome,
                       bool proved)
{
    const UlpNumberText got = ulp_decimal(type, outcome->got);
    const UlpNumberText expected = ulp_decimal(type, ulp_round(type, eval->exact));
    if (is_undefined(eval))
        return g_strdup_printf(
            _("The device gives %s. The exact value is undefined: this is a pole of tan."),
            got.text);
    if (outcome->ill_conditioned)
        return g_strdup_printf(proved ? _("The device gives %s; expected %s. The cause is the way "
                                          "the formula is written.")
                                      : _("The device gives %s; expected %s. The way the formula "
                                          "is written can account for that."),
                               got.text, expected.text);
    if (outcome->grade > ULP_ACCURATE) {
        g_autofree char *fault =
            g_strdup_printf(_("The device gives %s; expected %s."), got.text, expected.text);
        const UlpApi api = ulp_device_info(eval->device)->api;
        return g_strjoin(" ", fault, outcome->allowed ? ulp_allowed_sentence(api) : NULL, NULL);
    }
    if (ulp_same(outcome->got, eval->cpu))
        return g_strdup_printf(_("The device gives %s, the same as the CPU."), got.text);
    const bool nearer =
        !isfinite(eval->cpu)
            ? isfinite(outcome->got) && isfinite(ulp_round(type, eval->exact))
            : ulp_error(type, outcome->got, eval->exact) < ulp_error(type, eval->cpu, eval->exact);
    return g_strdup_printf(
        nearer ? _("The device gives %s and the CPU %s. The device is nearer the exact value.")
               : _("The device gives %s and the CPU %s. The difference is small."),
        got.text, ulp_decimal(type, eval->cpu).text);
}

/* A longer formula has no limit, so only its cause shows that its result is allowed. */
static bool show_cause(const EvalContext *eval, EvalOutcome *outcome, UlpShownCause *shown,
                       GError **error)
{
    const UlpBinding *binding = eval->binding;
    if (outcome->ill_conditioned)
        *shown = ulp_cause_ill_conditioned(binding->formula, eval->request->type, binding->inputs,
                                           outcome->got);
    else if (!ulp_cause_show(eval->job, eval->device, binding->formula, eval->request,
                             binding->inputs, outcome->got, shown, error))
        return false;
    if (shown->allowed) {
        outcome->allowed = true;
        outcome->grade = MIN(outcome->grade, ULP_DEGRADED);
    }
    return true;
}

static UlpFinding *diagnose(EvalContext *eval, const EvalOutcome *outcome,
                            const UlpShownCause *shown, UlpResult *result, GError **error)
{
    const UlpBinding *binding = eval->binding;
    const UlpRequest *request = eval->request;
    const UlpDeviceInfo *info = ulp_device_info(eval->device);
    g_autofree char *summary = summarize(eval, request->type, outcome, shown->proved);
    g_autoptr(UlpFinding) finding =
        ulp_finding_new(shown->cause, outcome->grade, result, "%s", summary);
    ulp_shown_cause_apply(shown, finding);
    ulp_finding_add_meaning(finding);
    if (shown->evidence != NULL)
        ulp_finding_add_detail(finding, "%s", shown->evidence);
    if (shown->cause != ULP_CAUSE_NONE && !shown->allowed)
        ulp_finding_add_limit(finding, &outcome->limit, outcome->verdict, outcome->allowed);
    if (*info->note != '\0')
        ulp_finding_add_detail(finding, "%s", info->note);
    const bool wrong = outcome->grade > ULP_ACCURATE;
    g_autoptr(UlpFormTrial) forms =
        wrong ? ulp_form_trial_new(eval->job, eval->device, request, binding) : NULL;
    if ((wrong || (!outcome->ill_conditioned && shown->cause != ULP_CAUSE_NONE &&
                   finding->cause != ULP_CAUSE_LIBRARY_ROUNDING)) &&
        !ulp_finding_search_fix(info, ulp_request_flags(request), request->fma,
                                wrong ? is_wrong : differs_from_cpu, eval, forms, finding, error))
        return NULL;
    return g_steal_pointer(&finding);
}

static bool run_eval(UlpJob *job, const UlpRequest *request, GError **error)
{
    UlpDevice *device = ulp_job_device(job, request->device, error);
    g_autoptr(UlpBinding) binding = device != NULL ? ulp_binding_new(request, false, error) : NULL;
    if (binding == NULL)
        return false;
    EvalContext eval = {job,
                        device,
                        request,
                        binding,
                        ulp_formula_exact(binding->formula, request->type, binding->inputs),
                        NAN};
    ulp_formula_evaluate(binding->formula, request->type, (UlpArithmetic){0}, binding->inputs, 1,
                         &eval.cpu);
    EvalOutcome outcome = {0};
    g_auto(UlpShownCause) shown = {0};
    if (!try_request(&eval, request, &outcome, error) ||
        !show_cause(&eval, &outcome, &shown, error))
        return false;
    g_autoptr(UlpResult) result = make_result(&eval, request, &outcome);
    g_autoptr(UlpFinding) finding = add_source(result, &eval, request, error)
                                        ? diagnose(&eval, &outcome, &shown, result, error)
                                        : NULL;
    if (finding != NULL)
        ulp_report_add_finding(job->report, finding);
    return finding != NULL;
}

static const UlpParameter parameters[] = {
    {"formula", N_("Formula"), N_("A formula, such as 'a*b + c'"), ULP_PARAMETER_FORMULA,
     .required = true, .positional = true},
    ULP_SET_PARAMETER,
    {0},
};

const UlpProbe ulp_probe_eval = {
    .name = "eval",
    .title = N_("One Input"),
    .help = N_("Evaluates a formula once: exactly, on the CPU and on the device."),
    .page = ULP_PAGE_FUNCTIONS,
    .parameters = parameters,
    .takes_f16 = true,
    .concurrent = true,
    .run = run_eval,
};
