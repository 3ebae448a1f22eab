/* The `sweep` command: measures error against input, and says what is behind the worst of it. */
#include "probe/sweep/sweep.h"

#include "diagnosis/cause.h"
#include "diagnosis/fix/finding.h"
#include "diagnosis/operation.h"
#include "diagnosis/wording.h"
#include "number/text.h"
#include "probe/formula-kernel.h"
#include "probe/sweep/reference.h"
#include "probe/sweep/rules.h"

#include <glib/gi18n.h>
#include <math.h>

/* Samples that replace an exhaustive sweep on the side that is only drawn, and in the fix
 * search. */
#define LIGHT_SAMPLES 32768

enum {
    MOST_PLACES_EXPLAINED = 32,
};

typedef struct {
    UlpJob job; /* quiet */
    UlpDevice *device;
    const UlpSweep *sweep;
    UlpShownCause shown; /* at the witness */
    bool allowed;        /* there, and wherever else the errors are as bad */
} SweepContext;

static void sweep_context_clear(SweepContext *self)
{
    ulp_shown_cause_clear(&self->shown);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(SweepContext, sweep_context_clear)

static void sample_instead(UlpRequest *request, const UlpSweep *sweep)
{
    if (!ulp_request_switch(request, "exhaustive") || sweep->inputs <= (uint64_t)2 * LIGHT_SAMPLES)
        return;
    ulp_request_set(request, "exhaustive", NULL);
    ulp_request_set(request, "spacing", "bits");
    ulp_request_set(request, "samples", G_STRINGIFY(LIGHT_SAMPLES));
    if (ulp_request_get(request, "range") == NULL)
        ulp_request_set(request, "range", "all");
}

/* The worst input; or for an accurate sweep, the one that best shows a difference from the CPU, if
 * there is any. */
static const UlpWitness *witness_to_explain(const UlpSweep *sweep)
{
    const UlpWitness *worst = ulp_sweep_witness(sweep, true);
    if (sweep->grade > ULP_ACCURATE || sweep->ill_conditioned)
        return worst;
    if (sweep->total.counts[ULP_MISMATCH_FLUSHED] > 0)
        return &sweep->total.first[ULP_MISMATCH_FLUSHED];
    const bool as_cpu =
        !worst->found ||
        ulp_same(worst->got, ulp_binding_evaluate(sweep->binding, sweep->request->type,
                                                  (UlpArithmetic){0}, worst->input));
    return as_cpu ? &sweep->first_different : worst;
}

/* A function that rounds toward zero gives such zeros too, though it keeps subnormal numbers. */
static bool flushes_may_be_rounding(const UlpSweep *sweep)
{
    const char *operation = ulp_formula_operation(sweep->binding->formula);
    bool near = operation != NULL && sweep->grade == ULP_ACCURATE &&
                sweep->total.counts[ULP_MISMATCH_FLUSHED] > 0;
    for (size_t column = 0; column < ULP_SWEEP_COLUMNS && near; column++) {
        const UlpWitness *flush = &sweep->columns[column].first[ULP_MISMATCH_FLUSHED];
        near = !flush->found ||
               (flush->got == 0 &&
                ulp_function_may_round_to(sweep->request->type, operation, 0, flush->exact));
    }
    return near;
}

/* The witness is tried first, since samples could miss it. */
static bool fault_shows(const char *flags, UlpFma fma, gpointer context, bool *shows,
                        GError **error)
{
    const SweepContext *self = context;
    g_autoptr(UlpRequest) request = ulp_request_with(self->sweep->request, flags, fma);
    const UlpWitness *witness = witness_to_explain(self->sweep);
    g_autofree double *row = ulp_binding_rows(self->sweep->binding, &witness->input, 1);
    double got = NAN;
    if (!ulp_formula_run(self->device, self->sweep->binding->formula, request, row, 1, &got, NULL,
                         self->job.cancellable, error))
        return false;
    *shows = ulp_same(got, witness->got) &&
             ulp_is_unwritten(request->type, got) == ulp_is_unwritten(request->type, witness->got);
    if (*shows)
        return true;
    sample_instead(request, self->sweep);
    g_autoptr(UlpSweep) sweep =
        ulp_sweep_measure(&self->job, self->device, request, ULP_SWEEP_TOTALS, error);
    const bool only_flushes = self->sweep->grade == ULP_ACCURATE;
    *shows = sweep != NULL && (sweep->grade > ULP_ACCURATE ||
                               (only_flushes && sweep->total.counts[ULP_MISMATCH_FLUSHED] > 0));
    return sweep != NULL;
}

static char *describe_fault(const UlpSweep *sweep, const char *formula)
{
    const UlpWitness *witness = ulp_sweep_witness(sweep, true);
    const UlpType type = sweep->request->type;
    const double error =
        ulp_scaled_error(witness->got, witness->exact, ulp_graded_floor(type, sweep->peak));
    const double expected = ulp_round(type, witness->exact);
    if (ulp_is_unwritten(type, witness->got))
        return g_strdup_printf(_("On this device, %s leaves some results unwritten."), formula);
    if (!isfinite(witness->got) || !isfinite(expected) ||
        (witness->got == 0 && ulp_is_subnormal(type, expected)))
        return g_strdup_printf(_("On this device, %s gives %s; expected %s."), formula,
                               ulp_decimal(type, witness->got).text,
                               ulp_decimal(type, expected).text);
    if (ulp_grade_of(type, error) == ULP_ACCURATE)
        return g_strdup_printf(
            _("On this device, %s is up to %s ULP off, which is more than its makers document."),
            formula, ulp_brief(ulp_error(type, witness->got, witness->exact)).text);
    if (ulp_digits_kept(type, error) == 0)
        return g_strdup_printf(_("On this device, %s is wholly wrong for some inputs."), formula);
    return g_strdup_printf(ngettext("On this device, %s keeps only about %d of its %d digit.",
                                    "On this device, %s keeps only about %d of its %d digits.",
                                    (unsigned long)ulp_format(type)->digits),
                           formula, ulp_digits_kept(type, error), ulp_format(type)->digits);
}

static char *summarize(const SweepContext *self)
{
    const UlpSweep *sweep = self->sweep;
    g_autofree char *formula = ulp_formula_label(ulp_formula_text(sweep->binding->formula));
    if (sweep->grade > ULP_ACCURATE) {
        g_autofree char *fault = describe_fault(sweep, formula);
        const bool allowed = self->allowed || ulp_sweep_is_rough_but_allowed(sweep);
        return g_strjoin(" ", fault, allowed ? ulp_allowed_sentence(sweep->device->api) : NULL,
                         NULL);
    }
    if (sweep->ill_conditioned)
        return g_strdup_printf(
            self->shown.proved
                ? _("%s loses accuracy by the way it is written. The device is not at fault.")
                : _("%s loses accuracy by the way it is written, which can account for the "
                    "device's error."),
            formula);
    const uint64_t flushed = sweep->total.counts[ULP_MISMATCH_FLUSHED];
    if (flushes_may_be_rounding(sweep))
        return g_strdup_printf(
            _("On this device, %s gives 0 for some results that are only a few steps "
              "from 0. That is permitted here, so it is not graded."),
            formula);
    if (flushed > 0)
        return g_strdup_printf(
            ngettext("On this device, %s loses %s of its %s result, because the very smallest "
                     "numbers are taken as zero. That is permitted here, so it is not graded.",
                     "On this device, %s loses %s of its %s results, because the very smallest "
                     "numbers are taken as zero. That is permitted here, so it is not graded.",
                     sweep->inputs),
            formula, ulp_decimal(ULP_F64, (double)flushed).text,
            ulp_decimal(ULP_F64, (double)sweep->inputs).text);
    if (!sweep->total.worst[ULP_METRIC_ULP].found)
        return g_strdup_printf(
            _("%s has no ordinary value in this range, so its accuracy was not measured."),
            formula);
    return g_strdup_printf(sweep->exhaustive
                               ? _("%s is accurate on this device, for every input in the range.")
                               : _("%s is accurate on this device, for the inputs sampled."),
                           formula);
}

static void add_details(UlpFinding *finding, const UlpSweep *sweep, const UlpShownCause *shown)
{
    const UlpWitness *witness = ulp_sweep_witness(sweep, true);
    const UlpType type = sweep->request->type;
    if (sweep->grade > ULP_ACCURATE || sweep->ill_conditioned) {
        g_autofree double *row = ulp_binding_rows(sweep->binding, &witness->input, 1);
        g_autofree char *inputs = ulp_row_describe(sweep->binding->formula, type, row);
        if (ulp_is_unwritten(type, witness->got))
            ulp_finding_add_detail(finding, _("The result at %s is one of them."), inputs);
        else
            ulp_finding_add_detail(finding, _("At %s it gives %s; expected %s."), inputs,
                                   ulp_decimal(type, witness->got).text,
                                   ulp_decimal(type, ulp_round(type, witness->exact)).text);
    }
    ulp_shown_cause_apply(shown, finding);
    ulp_finding_add_meaning(finding);
    if (shown->evidence != NULL && sweep->grade > ULP_ACCURATE)
        ulp_finding_add_detail(finding, "%s", shown->evidence);
    bool promised = true;
    ulp_rules_bound(&(UlpRules){.binding = sweep->binding, .type = type, .limit = sweep->limit},
                    witness->input, &promised);
    /* Rough limits end at a domain, and the verdict from inside it says nothing of this input. */
    const bool is_beyond = sweep->limit.rough && !promised && sweep->grade > ULP_ACCURATE;
    if (is_beyond)
        ulp_finding_add_limit(finding, &sweep->limit, ULP_LIMIT_NONE, true);
    if (!is_beyond || sweep->verdict == ULP_LIMIT_EXCEEDED)
        ulp_finding_add_limit(finding, &sweep->limit, sweep->verdict,
                              ulp_sweep_is_rough_but_allowed(sweep));
    if (!is_beyond && sweep->grade > sweep->promised_grade)
        ulp_finding_add_detail(finding, _("The flags promise nothing for that input."));
    if (sweep->total.counts[ULP_MISMATCH_FLUSHED] > 0 && finding->cause != ULP_CAUSE_FLUSH_TO_ZERO)
        ulp_finding_add_detail(finding, "%s", ulp_cause_meaning(ULP_CAUSE_FLUSH_TO_ZERO));
    if (*sweep->device->note != '\0')
        ulp_finding_add_detail(finding, "%s", sweep->device->note);
}

static bool show_cause_at(const SweepContext *self, const UlpWitness *witness, UlpShownCause *shown,
                          GError **error)
{
    const UlpSweep *sweep = self->sweep;
    g_autofree double *row = ulp_binding_rows(sweep->binding, &witness->input, 1);
    if (!sweep->ill_conditioned || sweep->grade > ULP_ACCURATE)
        return ulp_cause_show(&self->job, self->device, sweep->binding->formula, sweep->request,
                              row, witness->got, shown, error);
    *shown =
        ulp_cause_ill_conditioned(sweep->binding->formula, sweep->request->type, row, witness->got);
    return true;
}

/* An allowed error at the worst input must not excuse a fault in another part of the range. */
static bool check_other_places(SweepContext *self, GError **error)
{
    const GArray *broken = self->sweep->broken;
    const guint count = MIN(broken->len, MOST_PLACES_EXPLAINED);
    for (guint i = 0; i < count && self->allowed; i++) {
        g_auto(UlpShownCause) shown = {0};
        if (!show_cause_at(self, &g_array_index(broken, UlpWitness, i * broken->len / count),
                           &shown, error))
            return false;
        self->allowed = shown.allowed || shown.cause == ULP_CAUSE_NONE ||
                        (shown.cause == ULP_CAUSE_FMA_CONTRACTION && shown.proved);
    }
    return true;
}

static bool show_cause(SweepContext *self, GError **error)
{
    const UlpWitness *witness = witness_to_explain(self->sweep);
    const bool faulty = self->sweep->grade > ULP_ACCURATE;
    if (witness->found && !show_cause_at(self, witness, &self->shown, error))
        return false;
    if (faulty && self->shown.cause == ULP_CAUSE_NONE)
        self->shown.cause = ULP_CAUSE_UNKNOWN;
    if (flushes_may_be_rounding(self->sweep) && self->shown.cause == ULP_CAUSE_FLUSH_TO_ZERO) {
        self->shown.proved = false;
        self->shown.rivals = ULP_CAUSE_BIT(ULP_CAUSE_LIBRARY_ROUNDING);
        self->shown.deciding_test = _("Try an input whose result is a larger subnormal number.");
    }
    self->allowed = faulty && self->shown.allowed;
    return check_other_places(self, error);
}

static UlpFinding *diagnose(SweepContext *self, UlpResult *result, GError **error)
{
    const UlpSweep *sweep = self->sweep;
    const UlpShownCause *shown = &self->shown;
    const bool faulty = sweep->grade > ULP_ACCURATE;
    g_autofree char *summary = summarize(self);
    g_autoptr(UlpFinding) finding =
        ulp_finding_new(shown->cause, sweep->grade, result, "%s", summary);
    add_details(finding, sweep, shown);
    if (!faulty && shown->cause != ULP_CAUSE_FLUSH_TO_ZERO)
        return g_steal_pointer(&finding);

    /* The search for a fix builds many kernels, and the plot need not wait for it. */
    g_autoptr(UlpReport) so_far = ulp_report_copy(self->job.report);
    g_autoptr(UlpFinding) provisional =
        ulp_finding_new(shown->cause, sweep->grade, result, "%s", summary);
    add_details(provisional, sweep, shown);
    ulp_report_add_finding(so_far, provisional);
    ulp_job_publish(&self->job, so_far);
    g_autoptr(UlpFormTrial) forms =
        faulty ? ulp_form_trial_of_sweep(&self->job, self->device, sweep, true) : NULL;
    if (!ulp_finding_search_fix(sweep->device, ulp_request_flags(sweep->request),
                                sweep->request->fma, fault_shows, self, forms, finding, error))
        return NULL;
    if (finding->fix == NULL)
        ulp_finding_add_detail(finding, "%s",
                               faulty ? _("No setting that was tried removes the fault.")
                                      : _("No setting that was tried keeps those numbers."));
    return g_steal_pointer(&finding);
}

static bool measure_against(UlpJob *job, const UlpSweep *sweep, UlpSweep **against, GError **error)
{
    g_autoptr(UlpRequest) request = ulp_request_against(sweep->request);
    UlpDevice *device = ulp_job_device(job, request->device, error);
    if (device == NULL)
        return false;
    if (!ulp_device_info(device)->gpu)
        sample_instead(request, sweep);
    ulp_request_set(request, "peak", ulp_hex(sweep->peak).text);
    const UlpJob quiet = ulp_job_quiet(job);
    *against = ulp_sweep_measure(&quiet, device, request, ULP_SWEEP_PLOTTED, error);
    return *against != NULL;
}

static bool run_sweep(UlpJob *job, const UlpRequest *request, GError **error)
{
    UlpDevice *device = ulp_job_device(job, request->device, error);
    g_autoptr(UlpSweep) sweep =
        device != NULL ? ulp_sweep_measure(job, device, request, ULP_SWEEP_PLOTTED, error) : NULL;
    g_autoptr(UlpSweep) against = NULL;
    if (sweep == NULL || !measure_against(job, sweep, &against, error))
        return false;
    g_auto(SweepContext) self = {
        ulp_job_quiet(job), device, sweep, {.cause = ULP_CAUSE_NONE}, false};
    const bool explained = show_cause(&self, error);
    /* A longer formula has no limit, so only its cause shows that its errors are allowed. */
    if (explained && self.allowed) {
        sweep->grade = ULP_DEGRADED;
        sweep->promised_grade = MIN(sweep->promised_grade, ULP_DEGRADED);
    }
    g_autoptr(UlpResult) result = ulp_sweep_to_result(sweep, against);
    ulp_report_add_result(job->report, result);
    g_autoptr(UlpFinding) finding = explained ? diagnose(&self, result, error) : NULL;
    if (finding != NULL)
        ulp_report_add_finding(job->report, finding);
    return finding != NULL;
}

static void prepare_sweeps(UlpDevice *device, const GPtrArray *requests)
{
    /* Each program pays for the compiler's start-up, so even parallel builds use only a few. */
    const bool in_parallel = !ulp_api(ulp_device_info(device)->api)->serial_builds;
    ulp_sweep_prepare_all(device, requests, in_parallel ? (g_get_num_processors() + 1) * 2 / 3 : 1);
}

const UlpProbe ulp_probe_sweep = {
    .name = "sweep",
    .title = N_("Functions"),
    .help = N_("Measures a formula's error against its input, beside the CPU's."),
    .page = ULP_PAGE_FUNCTIONS,
    .parameters = ulp_sweep_parameters,
    .takes_f16 = true,
    .concurrent = true,
    .leads_page = true,
    .run = run_sweep,
    .prepare_all = prepare_sweeps,
};
