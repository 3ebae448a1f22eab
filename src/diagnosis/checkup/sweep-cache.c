#include "diagnosis/checkup/sweep-cache.h"

#include "base/error.h"
#include "diagnosis/checkup/grid-reading.h"
#include "model/flags.h"
#include "probe/behaviour/flag-sets.h"

#include <glib/gi18n.h>

/* As many as Ansel's probe takes, so that the figures are the same. */
#define IMAGE_SAMPLES "200000"
#define LINEAR_SAMPLES "8192"
/* 32 in each binade of f32, and 4 in each of f64. */
#define BIT_SAMPLES "16384"

static void add_functions(UlpSweepCache *cache, const UlpScope *scope, UlpType type)
{
    const GPtrArray *entries = scope->entries;
    const UlpFact *range = scope->application != NULL
                               ? ulp_application_fact_about(scope->application, "range",
                                                            scope->version, ulp_format(type)->name)
                               : NULL;
    for (guint i = 0; i < entries->len && ulp_device_info_has_type(cache->info, type); i++) {
        const UlpCatalogueEntry *entry = entries->pdata[i];
        const bool is_native = entry->families == ULP_FAMILY_NATIVE;
        if (is_native && type != ULP_F32)
            continue;
        g_autoptr(UlpFormula) formula = ulp_formula_parse(entry->formula, NULL);
        UlpTestedFunction *function = g_new(UlpTestedFunction, 1);
        *function = (UlpTestedFunction){
            .index = cache->functions->len,
            .entry_index = i,
            .entry = entry,
            .type = type,
            .use = scope->application != NULL
                       ? ulp_application_use(scope->application, scope->version, entry, type)
                       : ULP_USE_ALWAYS,
            .program_range = range != NULL ? range->value : NULL,
            .is_native = is_native,
            .is_one_operation = ulp_formula_operation(formula) != NULL,
            .is_smooth = ulp_formula_is_smooth(formula)};
        g_ptr_array_add(cache->functions, function);
    }
}

UlpSweepCache *ulp_sweep_cache_new(const UlpJob *job, UlpDevice *device, const UlpScope *scope)
{
    UlpSweepCache *cache = g_new(UlpSweepCache, 1);
    *cache = (UlpSweepCache){.job = ulp_job_quiet(job),
                             .device = device,
                             .info = ulp_device_info(device),
                             .functions = g_ptr_array_new_with_free_func(g_free),
                             .rows = g_ptr_array_new(),
                             .workers =
                                 g_ptr_array_new_with_free_func((GDestroyNotify)ulp_device_unref)};
    g_mutex_init(&cache->lock);
    g_ptr_array_add(cache->workers, ulp_device_ref(device));
    if (scope->f32)
        add_functions(cache, scope, ULP_F32);
    if (scope->f64)
        add_functions(cache, scope, ULP_F64);
    return cache;
}

static void row_free(UlpRow *row, size_t count)
{
    for (UlpSweepCell *cell = row->cells; cell < row->cells + count; cell++) {
        for (UlpPass pass = 0; pass < ULP_PASS_COUNT; pass++)
            g_clear_pointer(&cell->sweeps[pass], ulp_sweep_free);
        g_clear_pointer(&cell->beyond_range, ulp_sweep_free);
        g_clear_error(&cell->failure);
    }
    g_free(row->cells);
    g_free(row->flags);
    g_free(row);
}

void ulp_sweep_cache_free(UlpSweepCache *cache)
{
    for (guint i = 0; i < cache->rows->len; i++)
        row_free(cache->rows->pdata[i], cache->functions->len);
    g_ptr_array_unref(cache->rows);
    g_ptr_array_unref(cache->workers);
    g_ptr_array_unref(cache->functions);
    g_clear_error(&cache->given_up);
    g_mutex_clear(&cache->lock);
    g_free(cache);
}

UlpRow *ulp_sweep_cache_row(UlpSweepCache *cache, const char *flags, UlpFma fma)
{
    for (guint i = 0; i < cache->rows->len; i++) {
        UlpRow *row = cache->rows->pdata[i];
        if (row->fma == fma && ulp_flag_sets_equal(cache->info->api, row->flags, flags))
            return row;
    }
    UlpRow *row = g_new(UlpRow, 1);
    *row = (UlpRow){g_strdup(flags), fma, g_new0(UlpSweepCell, cache->functions->len)};
    const UlpApi api = cache->info->api;
    const bool fast =
        (ulp_flags_parse(api, flags, NULL) & ulp_flags_of_role(api, ULP_FLAG_ROLE_FAST_MATH)) != 0;
    for (guint i = 0; i < cache->functions->len; i++) {
        const UlpUse use = ((const UlpTestedFunction *)cache->functions->pdata[i])->use;
        row->cells[i].unused = use == ULP_USE_NEVER || (use == ULP_USE_WITH_FAST_MATH && !fast);
    }
    g_ptr_array_add(cache->rows, row);
    return row;
}

UlpRequest *ulp_sweep_cache_request(const UlpSweepCache *cache, const UlpRow *row,
                                    const UlpTestedFunction *function, UlpPass pass)
{
    const UlpCatalogueEntry *entry = function->entry;
    UlpRequest *request = ulp_request_new("sweep");
    ulp_request_set_device(request, cache->info->id);
    ulp_request_set_flags(request, row->flags);
    request->fma = row->fma;
    request->type = function->type;
    ulp_request_set(request, "formula", entry->formula);
    ulp_request_set(request, "set", entry->setting);

    /* A formula of several operations has no documented domain, so outside its usual range a fault
     * cannot be told from what the flags permit. Its operations are each tested over all inputs.
     * A native function has no documented domain either. */
    const bool everywhere =
        pass != ULP_PASS_USUAL && function->is_one_operation && !function->is_native;
    ulp_request_set(request, "range", everywhere ? "all" : entry->range);
    const bool is_image = (entry->families & ULP_FAMILY_IMAGE) != 0 && function->type == ULP_F32;
    if (pass == ULP_PASS_EVERY) {
        ulp_request_set(request, "exhaustive", "true");
    } else if (pass == ULP_PASS_BITS) {
        ulp_request_set(request, "spacing", "bits");
        ulp_request_set(request, "samples", BIT_SAMPLES);
    } else {
        ulp_request_set(request, "spacing", "linear");
        ulp_request_set(request, "samples", is_image ? IMAGE_SAMPLES : LINEAR_SAMPLES);
    }
    return request;
}

UlpDevice *ulp_sweep_cache_worker(const UlpSweepCache *cache, const UlpSweep *sweep)
{
    for (guint r = 0; r < cache->rows->len; r++) {
        const UlpSweepCell *cells = ((const UlpRow *)cache->rows->pdata[r])->cells;
        for (const UlpSweepCell *cell = cells; cell < cells + cache->functions->len; cell++)
            if (cell->sweeps[ULP_PASS_USUAL] == sweep || cell->sweeps[ULP_PASS_BITS] == sweep)
                return cell->worker;
    }
    return cache->device;
}

GPtrArray *ulp_sweep_cache_faulty(const UlpSweepCache *cache, const UlpRow *row)
{
    GPtrArray *faulty = g_ptr_array_new();
    for (guint i = 0; i < cache->functions->len; i++)
        if (ulp_cell_is_faulty(&row->cells[i]))
            g_ptr_array_add(faulty, cache->functions->pdata[i]);
    return faulty;
}

const UlpSweep *ulp_cell_worst_sweep(const UlpSweepCell *cell)
{
    const UlpSweep *worst = NULL;
    for (UlpPass pass = 0; pass < ULP_PASS_COUNT; pass++) {
        const UlpSweep *sweep = cell->sweeps[pass];
        if (sweep != NULL && (worst == NULL || sweep->promised_grade > worst->promised_grade))
            worst = sweep;
    }
    return worst;
}

bool ulp_cell_is_inaccurate(const UlpSweepCell *cell)
{
    const UlpSweep *worst = ulp_cell_worst_sweep(cell);
    return worst != NULL && worst->promised_grade > ULP_ACCURATE;
}

bool ulp_cell_is_faulty(const UlpSweepCell *cell)
{
    return !cell->unused && ulp_cell_is_inaccurate(cell);
}

bool ulp_cell_passes(const UlpSweepCell *cell)
{
    return cell->unused || (cell->failure == NULL && !ulp_cell_is_inaccurate(cell));
}

bool ulp_cell_has_failed(const UlpSweepCell *cell)
{
    return cell->failure != NULL && !cell->untried &&
           !g_error_matches(cell->failure, ULP_ERROR, ULP_ERROR_UNSUPPORTED);
}

char *ulp_tested_function_title(const UlpTestedFunction *function)
{
    const char *title = ulp_function_title(function->entry->name);
    return function->type == ULP_F32 ? g_strdup(title) : g_strdup_printf(_("%s in f64"), title);
}
