/* Every f32 of a range: on the device where it can be trusted, and on the host where not. */
#include "base/error.h"
#include "probe/sweep/measure.h"
#include "probe/sweep/reference.h"

#include <math.h>

enum {
    /* Up to here, every input is simply a list of samples. */
    MOST_LISTED = 1 << 20,
    PEAK_SAMPLES = 2048,
    PEAK_ROUNDS = 4,
};

bool ulp_plan_is_vast(const UlpPlan *plan)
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

/* Closes in on the largest sample. The true peak is no less, and is usually this. */
static double foresee_peak(const UlpMeasure *measure)
{
    const UlpBinding *binding = measure->sweep->binding;
    UlpPlan around = measure->plan;
    double peak = 0;
    for (int round = 0; round < PEAK_ROUNDS && around.low < around.high; round++) {
        const UlpPlan samples = ulp_plan_thinned(&around, PEAK_SAMPLES >> round);
        double inputs[PEAK_SAMPLES];
        UlpEstimate estimates[PEAK_SAMPLES];
        ulp_plan_inputs(&samples, 0, samples.count, inputs);
        ulp_binding_estimate(binding, ULP_F32, inputs, samples.count, estimates);
        double largest = 0;
        int64_t summit = samples.first;
        for (size_t i = 0; i < samples.count; i++) {
            const double size = (double)(fabsl(estimates[i].value) - estimates[i].doubt);
            if (size > largest && isfinite(ulp_round(ULP_F32, size)) && !isnan(inputs[i])) {
                largest = size;
                summit = ulp_to_ordinal(ULP_F32, inputs[i]);
            }
        }
        peak = fmax(peak, largest);
        const int64_t reach = 2 * (samples.last - samples.first) / (PEAK_SAMPLES >> round) + 1;
        around.everything = false;
        around.low = ulp_from_ordinal(ULP_F32, MAX(summit - reach, samples.first));
        around.high = ulp_from_ordinal(ULP_F32, MIN(summit + reach, samples.last));
    }
    return peak;
}

static bool judge_all(UlpMeasure *measure, double *peak, GError **error)
{
    UlpSweep *sweep = measure->sweep;
    bool doubtful[ULP_SWEEP_COLUMNS] = {false};
    g_autoptr(GError) failure = NULL;
    sweep->judged_on_device = ulp_judge_suits_device(measure->device, sweep->request) &&
                              ulp_judge_on_device(measure, doubtful, peak, &failure);
    if (failure != NULL && !g_error_matches(failure, ULP_ERROR, ULP_ERROR_UNSUPPORTED) &&
        !g_error_matches(failure, ULP_ERROR, ULP_ERROR_BUILD)) {
        g_propagate_error(error, g_steal_pointer(&failure));
        return false;
    }
    size_t columns[ULP_SWEEP_COLUMNS];
    size_t count = 0;
    size_t used = 0;
    for (size_t column = 0; column < ULP_SWEEP_COLUMNS; column++) {
        if (ulp_plan_span(&measure->plan, column).count == 0)
            continue;
        used++;
        if (!sweep->judged_on_device || doubtful[column])
            columns[count++] = column;
    }
    sweep->judged_on_device = count < used;
    return ulp_judge_on_host(measure, columns, count, peak, error);
}

bool ulp_measure_every_input(UlpMeasure *measure, GError **error)
{
    double peak = foresee_peak(measure);
    ulp_measure_set_peak(measure, peak);
    const double assumed = measure->sweep->peak;
    if (!judge_all(measure, &peak, error))
        return false;
    ulp_measure_set_peak(measure, peak);
    /* A pole that the samples missed moves the floor, and with it the worst scaled error. */
    return measure->sweep->peak <= assumed * 1.001 || judge_all(measure, &peak, error);
}
