/* Every f32 of a range: on the device where it can be trusted, and on the host where not.
 *
 * The prefilter leaves the inputs next to a pole or a zero, and any tile with a result that it
 * cannot classify. On the host, a longer formula gets a polynomial only where it cancels. A
 * feature narrower than that fit's points would be missed if the device missed it too. */
#include "base/error.h"
#include "probe/sweep/measure.h"
#include "probe/sweep/prefilter/periodic.h"
#include "probe/sweep/reference.h"

#include <math.h>

enum {
    /* Up to here, every input is simply a list of samples. */
    MOST_LISTED = 1 << 20,
    PEAK_SAMPLES = 2048,
    PEAK_ROUNDS = 4,
    /* The host checks this many in less time than the f64 checker takes to build, and to run for
     * one column. */
    FEW_IN_ALL = 1 << 22,
    FEW_IN_A_COLUMN = 1 << 14,
};

bool ulp_plan_is_large_exhaustive(const UlpPlan *plan)
{
    return plan->spacing == ULP_SPACING_EVERY && plan->count > MOST_LISTED;
}

UlpBuffer *ulp_measure_set_inputs(const UlpMeasure *measure, GError **error)
{
    const UlpBinding *binding = measure->sweep->binding;
    const size_t count = ulp_formula_input_count(binding->formula) * ULP_ITEM_MULTIPLE;
    g_autofree double *values = g_new(double, count);
    for (size_t i = 0; i < count; i++)
        values[i] = binding->inputs[i / ULP_ITEM_MULTIPLE];
    return ulp_buffer_new_reals(measure->device, ULP_F32, count, values, measure->job->cancellable,
                                error);
}

UlpLaunch ulp_measure_launch(const UlpMeasure *measure, const UlpBuffer *results,
                             UlpInputRange span)
{
    return ulp_formula_launch(&measure->kernel, measure->set_inputs, results, span.count,
                              (uint32_t)measure->sweep->binding->free_input, span.first_bits);
}

void ulp_measure_raise_peak(const UlpMeasure *measure, const UlpWitness *maximum, double *peak)
{
    if (!maximum->found)
        return;
    const long double exact = ulp_binding_exact(measure->sweep->binding, ULP_F32, maximum->input);
    if (isfinite(ulp_round(ULP_F32, exact)))
        *peak = fmax(*peak, (double)fabsl(exact));
}

/* The floors need the peak before the first result is checked. This zooms in on the largest sample:
 * the true peak is no less, and is usually this. */
static double estimate_peak(const UlpMeasure *measure)
{
    const UlpBinding *binding = measure->sweep->binding;
    UlpPlan around = measure->plan;
    double peak = ulp_periodic_peak(binding, &around);
    for (int round = 0; round < PEAK_ROUNDS && around.low < around.high; round++) {
        const UlpPlan samples = ulp_plan_thinned(&around, PEAK_SAMPLES >> round);
        double inputs[PEAK_SAMPLES];
        UlpEstimate estimates[PEAK_SAMPLES];
        ulp_plan_inputs(&samples, 0, samples.count, inputs);
        ulp_binding_estimate(binding, ULP_F32, inputs, samples.count, estimates);
        double largest = 0;
        int64_t maximum = samples.first;
        for (size_t i = 0; i < samples.count; i++) {
            const double size = (double)(fabsl(estimates[i].value) - estimates[i].error_bound);
            if (size > largest && isfinite(ulp_round(ULP_F32, size)) && !isnan(inputs[i])) {
                largest = size;
                maximum = ulp_to_ordinal(ULP_F32, inputs[i]);
            }
        }
        peak = fmax(peak, largest);
        const int64_t reach = 2 * (samples.last - samples.first) / (PEAK_SAMPLES >> round) + 1;
        around.everything = false;
        around.low = ulp_from_ordinal(ULP_F32, MAX(maximum - reach, samples.first));
        around.high = ulp_from_ordinal(ULP_F32, MIN(maximum + reach, samples.last));
    }
    return peak;
}

/* A checker that the device cannot run leaves its work to the next. Other failures go to
 * `error`. */
static bool can_fall_back(GError *failure, GError **error)
{
    if (failure == NULL)
        return true;
    if (g_error_matches(failure, ULP_ERROR, ULP_ERROR_UNSUPPORTED) ||
        g_error_matches(failure, ULP_ERROR, ULP_ERROR_BUILD) ||
        g_error_matches(failure, ULP_ERROR, ULP_ERROR_INPUT)) {
        g_debug("a checker cannot run: %s", failure->message);
        return true;
    }
    g_propagate_error(error, g_error_copy(failure));
    return false;
}

static bool check_on_device(UlpMeasure *measure, UlpUnchecked *unchecked, double *peak,
                            GError **error)
{
    g_autoptr(GError) failure = NULL;
    const bool prefiltered = ulp_prefilter_suits(measure->sweep) &&
                             ulp_prefilter_run(measure, unchecked, peak, &failure);
    if (!can_fall_back(failure, error))
        return false;
    g_clear_error(&failure);
    for (size_t column = 0; column < ULP_SWEEP_COLUMNS && !prefiltered; column++)
        ulp_unchecked_add(unchecked, column, ulp_plan_span(&measure->plan, column));
    if (ulp_f64_checker_suits(measure->sweep) &&
        (!prefiltered || ulp_unchecked_count(unchecked) > FEW_IN_ALL))
        ulp_f64_checker_run(measure, unchecked, prefiltered ? FEW_IN_A_COLUMN : 0, peak, &failure);
    return can_fall_back(failure, error);
}

/* The later checkers ran those inputs again, and a hardware fault need not happen twice. */
static void keep_unclassified(const UlpMeasure *measure, const UlpUnchecked *unchecked)
{
    for (size_t column = 0; column < ULP_SWEEP_COLUMNS; column++) {
        if (!unchecked->unclassified[column].found)
            continue;
        const UlpTally seen = ulp_tally_confirm(
            &measure->rules, &(UlpTally){.worst = {unchecked->unclassified[column]}});
        ulp_tally_merge_witnesses(&measure->sweep->columns[column], &seen, ULP_F32);
    }
}

static bool check_all(UlpMeasure *measure, double *peak, GError **error)
{
    UlpSweep *sweep = measure->sweep;
    memset(sweep->columns, 0, ULP_SWEEP_COLUMNS * sizeof *sweep->columns);
    g_autoptr(UlpUnchecked) unchecked = ulp_unchecked_new();
    g_autoptr(GTimer) timer = g_timer_new();
    if (!check_on_device(measure, unchecked, peak, error))
        return false;
    sweep->checked_on_host = ulp_unchecked_count(unchecked);
    const char *text = ulp_formula_text(sweep->binding->formula);
    g_debug("%s: %" G_GUINT64_FORMAT " inputs are left to the host after %.3f s", text,
            sweep->checked_on_host, g_timer_elapsed(timer, NULL));
    if (!ulp_host_checker_run(measure, unchecked, peak, error))
        return false;
    keep_unclassified(measure, unchecked);
    g_debug("%s: all are checked after %.3f s", text, g_timer_elapsed(timer, NULL));
    return true;
}

bool ulp_measure_every_input(UlpMeasure *measure, GError **error)
{
    double peak = estimate_peak(measure);
    ulp_measure_set_peak(measure, peak);
    const double assumed = measure->sweep->peak;
    if (!check_all(measure, &peak, error))
        return false;
    ulp_measure_set_peak(measure, peak);
    /* A pole that the samples missed moves the floor, and with it the worst scaled error. */
    return measure->sweep->peak <= assumed * 1.001 || check_all(measure, &peak, error);
}
