#include "probe/sweep/measure.h"

#include <float.h>
#include <glib/gi18n.h>

static const UlpChoice spacings[] = {
    {"linear", N_("Even steps")}, {"bits", N_("By bit pattern")}, {0}};
static const UlpChoice checkers[] = {{"auto", N_("Automatic")},
                                     {"device", N_("The device")},
                                     {"device-f32", N_("The device, without f64")},
                                     {"device-f64", N_("The device, with f64 only")},
                                     {"host", N_("The host")},
                                     {0}};

const UlpParameter ulp_sweep_parameters[] = {
    {"formula", N_("Formula"), N_("A formula, or the name of a built-in one such as exp or gelu"),
     ULP_PARAMETER_FORMULA, .required = true, .positional = true, .one_run_each = true},
    ULP_SET_PARAMETER,
    {"range", N_("Range"),
     N_("The inputs to cover, or “all” (default: the function's usual range, else -8:8)"),
     ULP_PARAMETER_TEXT, .placeholder = "LO:HI"},
    {"samples", N_("Samples"), N_("How many inputs to try"), ULP_PARAMETER_INTEGER, "200000",
     .minimum = 2, .maximum = 1 << 28},
    {"exhaustive", N_("Every input"),
     N_("Try every input in the range; without a range, every bit pattern"),
     .kind = ULP_PARAMETER_SWITCH},
    {"spacing", N_("Spacing"), N_("Spaced by bits, tiny and huge inputs get their share"),
     ULP_PARAMETER_CHOICE, "linear", .choices = spacings},
    {"peak", N_("Peak"),
     N_("Scale errors by this peak, to look closer at part of an earlier sweep"),
     ULP_PARAMETER_NUMBER, .maximum = DBL_MAX, .advanced = true},
    {"judge", N_("Judge"),
     N_("Where every input is compared with the reference (default: on the device as far as it "
        "can)"),
     ULP_PARAMETER_CHOICE, .choices = checkers, .advanced = true},
    ULP_AGAINST_PARAMETERS,
    {0},
};

void ulp_sweep_free(UlpSweep *sweep)
{
    ulp_request_free(sweep->request);
    ulp_device_info_unref(sweep->device);
    g_clear_pointer(&sweep->binding, ulp_binding_free);
    g_free(sweep->columns);
    g_clear_pointer(&sweep->broken, g_array_unref);
    g_free(sweep->source);
    g_free(sweep->log);
    g_free(sweep->code);
    g_free(sweep);
}

UlpSweep *ulp_sweep_new(UlpDevice *device, const UlpRequest *request, UlpPlan *plan, GError **error)
{
    static const UlpProbe descriptor = {
        .name = "sweep", .parameters = ulp_sweep_parameters, .takes_f16 = true};
    g_autoptr(UlpSweep) sweep = g_new0(UlpSweep, 1);
    sweep->request = ulp_request_copy(request);
    sweep->device = ulp_device_info_ref(ulp_device_info(device));
    ulp_request_set_device(sweep->request, sweep->device->id);
    if (!ulp_probe_complete(&descriptor, sweep->request, error))
        return NULL;
    sweep->binding = ulp_binding_new(sweep->request, true, error);
    if (sweep->binding == NULL || !ulp_plan_read(sweep->request, sweep->binding, plan, error) ||
        !ulp_device_check(device, request->type, request->flags, error))
        return NULL;
    sweep->low = plan->low;
    sweep->high = plan->high;
    sweep->by_bits = plan->spacing != ULP_SPACING_LINEAR;
    sweep->exhaustive = plan->spacing == ULP_SPACING_EVERY;
    sweep->inputs = sweep->checked_on_host = plan->count;
    return g_steal_pointer(&sweep);
}

void ulp_measure_set_peak(UlpMeasure *measure, double peak)
{
    const UlpRequest *request = measure->sweep->request;
    measure->sweep->peak =
        ulp_request_get(request, "peak") != NULL ? ulp_request_number(request, "peak") : peak;
    ulp_rules_set_peak(&measure->rules, measure->sweep->peak);
}

static void end_phase(UlpSweep *sweep, UlpSweepPhase phase, GTimer *timer)
{
    sweep->seconds[phase] = g_timer_elapsed(timer, NULL);
    g_timer_start(timer);
}

static void copy_verdict(UlpSweep *sweep, const UlpSweep *identical)
{
    sweep->total = identical->total;
    sweep->peak = identical->peak;
    sweep->digest = identical->digest;
    sweep->checked_on_host = identical->checked_on_host;
    sweep->verdict = identical->verdict;
    sweep->ill_conditioned = identical->ill_conditioned;
    sweep->grade = identical->grade;
    sweep->promised_grade = identical->promised_grade;
    sweep->witness = identical->witness;
    sweep->promised_witness = identical->promised_witness;
    sweep->different_from_cpu = identical->different_from_cpu;
    sweep->first_different = identical->first_different;
}

static bool build(UlpMeasure *measure, GError **error)
{
    UlpSweep *sweep = measure->sweep;
    const UlpFormula *formula = sweep->binding->formula;
    if (sweep->device->api == ULP_API_CPU) {
        sweep->source = g_strdup("");
        sweep->log = g_strdup("");
        return true;
    }
    if (ulp_plan_is_large_exhaustive(&measure->plan)) {
        /* The first buffer starts the device, which can happen while the compiler runs. */
        ulp_sweep_prepare(measure->device, sweep->request);
        measure->set_inputs = ulp_measure_set_inputs(measure, error);
        if (measure->set_inputs == NULL)
            return false;
    }
    if (!ulp_formula_build(measure->device, formula, sweep->request, &measure->kernel,
                           measure->job->cancellable, error))
        return false;
    sweep->source = ulp_formula_source(measure->device, formula, sweep->request);
    sweep->log = g_strdup(ulp_program_log(measure->kernel.program));
    sweep->code = ulp_program_kernel_digest(measure->kernel.program, measure->kernel.name);
    return true;
}

static bool check_and_confirm(UlpMeasure *measure, GError **error)
{
    UlpSweep *sweep = measure->sweep;
    g_autoptr(GTimer) timer = g_timer_new();
    if (!(ulp_plan_is_large_exhaustive(&measure->plan) ? ulp_measure_every_input(measure, error)
                                                       : ulp_measure_samples(measure, error)))
        return false;
    end_phase(sweep, ULP_PHASE_KERNELS, timer);
    const bool ok =
        measure->identical != NULL ||
        ulp_columns_confirm(&measure->rules, sweep->columns, measure->detail == ULP_SWEEP_TOTALS,
                            &sweep->total, measure->job->cancellable, error);
    end_phase(sweep, ULP_PHASE_CONFIRMING, timer);
    return ok;
}

static bool build_and_measure(UlpMeasure *measure, GError **error)
{
    g_autoptr(GTimer) timer = g_timer_new();
    if (!build(measure, error))
        return false;
    end_phase(measure->sweep, ULP_PHASE_COMPILING, timer);
    if (!ulp_measure_once(measure, check_and_confirm, error))
        return false;
    if (measure->identical != NULL)
        copy_verdict(measure->sweep, measure->identical);
    else
        ulp_measure_grade(measure);
    return true;
}

static UlpSweep *run_sweep(const UlpJob *job, UlpDevice *device, const UlpRequest *request,
                           UlpSweepDetail detail, const GPtrArray *earlier, GError **error)
{
    UlpMeasure measure = {.job = job, .device = device, .detail = detail, .earlier = earlier};
    g_autoptr(UlpSweep) sweep = ulp_sweep_new(device, request, &measure.plan, error);
    if (sweep == NULL)
        return NULL;
    measure.sweep = sweep;
    measure.rules = ulp_rules_new(sweep->device, sweep->request, sweep->binding);
    sweep->limit = measure.rules.limit;
    sweep->flush_allowed = measure.rules.flush_allowed;
    sweep->columns = g_new0(UlpTally, ULP_SWEEP_COLUMNS);
    if (detail == ULP_SWEEP_PLOTTED)
        sweep->broken = g_array_new(FALSE, FALSE, sizeof(UlpWitness));
    const bool ok = build_and_measure(&measure, error);
    ulp_formula_kernel_clear(&measure.kernel);
    ulp_buffer_free(measure.set_inputs);
    if (detail == ULP_SWEEP_TOTALS)
        g_clear_pointer(&sweep->columns, g_free);
    return ok ? g_steal_pointer(&sweep) : NULL;
}

UlpSweep *ulp_sweep_measure(const UlpJob *job, UlpDevice *device, const UlpRequest *request,
                            UlpSweepDetail detail, GError **error)
{
    return run_sweep(job, device, request, detail, NULL, error);
}

UlpSweep *ulp_sweep_measure_again(const UlpJob *job, UlpDevice *device, const UlpRequest *request,
                                  const GPtrArray *earlier, GError **error)
{
    return run_sweep(job, device, request, ULP_SWEEP_TOTALS, earlier, error);
}

const UlpWitness *ulp_sweep_witness(const UlpSweep *sweep, bool exempt_too)
{
    return exempt_too ? &sweep->witness : &sweep->promised_witness;
}
