/* The saved request records which functions were tried at every input, so that a replay repeats
 * them whatever the other machine's speed. */
#include "diagnosis/checkup/every-input.h"

#include "base/deadline.h"
#include "diagnosis/checkup/measuring.h"

#include <math.h>

/* What the trial may take to build its kernels. */
static const double most_build_seconds = 1.5;

/* About the CPU time that a CPU driver needs for one function. If its cores cannot meet the
 * deadline at that rate, the trial is skipped. */
static const double core_seconds = 16;

static void mark_missed_by_samples(const UlpRow *row, const GPtrArray *functions)
{
    for (guint i = 0; i < functions->len; i++) {
        UlpTestedFunction *function = functions->pdata[i];
        const UlpSweepCell *cell = &row->cells[function->index];
        bool missed = ulp_cell_is_faulty(cell);
        for (UlpPass pass = 0; pass < ULP_PASS_EVERY; pass++)
            missed &= cell->sweeps[pass]->promised_grade == ULP_ACCURATE;
        function->needs_every_input = missed;
    }
}

static bool can_try(const UlpRow *row, const UlpTestedFunction *function)
{
    return function->type == ULP_F32 && row->cells[function->index].failure == NULL;
}

bool ulp_every_input_measure(UlpSweepCache *cache, UlpRow *row, const GPtrArray *entries,
                             GError **error)
{
    g_autoptr(GPtrArray) functions = g_ptr_array_new();
    for (guint i = 0; i < cache->functions->len; i++) {
        UlpTestedFunction *function = cache->functions->pdata[i];
        if (can_try(row, function) &&
            (entries->len == 0 || g_ptr_array_find((GPtrArray *)entries, function->entry, NULL)))
            g_ptr_array_add(functions, function);
    }
    if (!ulp_row_measure_every(cache, &cache->job, row, functions, error))
        return false;
    mark_missed_by_samples(row, functions);
    return true;
}

/* NaN if it fails, or takes longer than `most` seconds. */
static double time_sweep(const UlpSweepCache *cache, UlpRequest *request, const char *range,
                         double most)
{
    g_autoptr(UlpDeadline) deadline = ulp_deadline_new(cache->job.cancellable, most);
    g_autoptr(GTimer) timer = g_timer_new();
    UlpJob job = cache->job;
    job.cancellable = ulp_deadline_cancellable(deadline);
    ulp_request_set(request, "range", range);
    g_autoptr(UlpSweep) sweep =
        ulp_sweep_measure(&job, cache->device, request, ULP_SWEEP_TOTALS, NULL);
    return sweep != NULL ? g_timer_elapsed(timer, NULL) : NAN;
}

static bool fits(const UlpSweepCache *cache, const UlpRow *row, const GPtrArray *functions,
                 double seconds)
{
    const UlpDeviceInfo *info = cache->info;
    if (!info->gpu && (!ulp_api_is_driver(info->api) ||
                       core_seconds * functions->len > seconds * (double)info->compute_units))
        return false;
    g_autoptr(UlpRequest) request =
        ulp_sweep_cache_request(cache, row, functions->pdata[0], ULP_PASS_EVERY);
    const double left =
        seconds - time_sweep(cache, request, "1:1.25", fmin(most_build_seconds, seconds));
    /* A lone sweep spends half its time on the host. Concurrent ones overlap that with the GPU. */
    const double overlap = info->gpu ? 2 : 1;
    return left > 0 &&
           !isnan(time_sweep(cache, request, "all", left * fmin(overlap / functions->len, 1)));
}

/* Smooth single operations only, and those not done yet. For a formula that cancels or has steps,
 * the device cannot check all its own results, and the host would take minutes over the rest. */
static GPtrArray *quick_functions(const UlpSweepCache *cache, const UlpRow *row)
{
    GPtrArray *functions = g_ptr_array_new();
    for (guint i = 0; i < cache->functions->len; i++) {
        UlpTestedFunction *function = cache->functions->pdata[i];
        if (can_try(row, function) && function->is_one_operation && !function->is_native &&
            function->is_smooth && row->cells[i].sweeps[ULP_PASS_EVERY] == NULL)
            g_ptr_array_add(functions, function);
    }
    return functions;
}

void ulp_every_input_prepare(const UlpSweepCache *cache, const UlpRow *row)
{
    g_autoptr(GPtrArray) functions = quick_functions(cache, row);
    if (functions->len == 0 || !cache->info->gpu || cache->given_up != NULL)
        return;
    g_autoptr(GPtrArray) requests = ulp_request_array_new();
    for (guint i = 0; i < functions->len; i++)
        g_ptr_array_add(requests,
                        ulp_sweep_cache_request(cache, row, functions->pdata[i], ULP_PASS_EVERY));
    ulp_sweep_prepare_all(cache->device, requests, 1);
}

bool ulp_every_input_if_quick(UlpSweepCache *cache, UlpRow *row, double seconds, GError **error)
{
    g_autoptr(GPtrArray) functions = quick_functions(cache, row);
    GCancellable *outer = cache->job.cancellable;
    g_autoptr(UlpDeadline) deadline = ulp_deadline_new(outer, seconds);
    if (functions->len > 0 && cache->given_up == NULL && fits(cache, row, functions, seconds)) {
        UlpJob job = cache->job;
        job.cancellable = ulp_deadline_cancellable(deadline);
        ulp_row_measure_every(cache, &job, row, functions, NULL);
        /* Nobody asked for this pass, so its failure must not count against the device. */
        for (guint i = 0; i < functions->len; i++) {
            UlpSweepCell *cell =
                &row->cells[((const UlpTestedFunction *)functions->pdata[i])->index];
            g_clear_error(&cell->failure);
            cell->untried = false;
        }
        mark_missed_by_samples(row, functions);
    }
    return !g_cancellable_set_error_if_cancelled(outer, error);
}

GPtrArray *ulp_every_input_done(const UlpSweepCache *cache, const UlpRow *row)
{
    GPtrArray *done = g_ptr_array_new();
    for (guint i = 0; i < cache->functions->len; i++)
        if (row->cells[i].sweeps[ULP_PASS_EVERY] != NULL)
            g_ptr_array_add(done, cache->functions->pdata[i]);
    return done;
}
