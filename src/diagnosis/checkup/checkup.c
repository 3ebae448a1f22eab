#include "diagnosis/checkup/checkup.h"

#include "base/parallel.h"
#include "diagnosis/checkup/every-input.h"
#include "diagnosis/checkup/fault/finding.h"
#include "diagnosis/checkup/grid.h"
#include "diagnosis/checkup/match.h"
#include "diagnosis/checkup/measuring.h"
#include "diagnosis/checkup/verdict.h"
#include "probe/behaviour/flag-sets.h"

#include <glib/gi18n.h>
#include <math.h>

/* Every input is tried if that ends within this time from the start, or makes measuring at most
 * 25 % longer. */
static const double target_seconds = 7;

/* The grid's share of the progress bar. */
static const double grid_share = 0.8;

static void add_rows(UlpCheckup *self)
{
    g_auto(GStrv) sets = ulp_flag_sets(self->cache->info);
    const bool all = !ulp_request_switch(self->request, "in-force-only");
    for (char **options = sets; all && *options != NULL; options++)
        g_ptr_array_add(self->rows, ulp_sweep_cache_row(self->cache, *options, self->request->fma));
    if (!g_ptr_array_find(self->rows, self->row_in_use, NULL))
        g_ptr_array_add(self->rows, self->row_in_use);
}

UlpCheckup *ulp_checkup_new(const UlpJob *job, UlpDevice *device, UlpSweepCache *cpu,
                            const UlpRequest *request, const UlpScope *scope, unsigned gpu_index)
{
    const UlpDeviceInfo *info = ulp_device_info(device);
    UlpCheckup *self = g_new(UlpCheckup, 1);
    *self = (UlpCheckup){
        .request = ulp_request_copy(request),
        .scope = scope,
        .application = scope->application,
        .flags_given = request->flags != NULL,
        .cache = device == cpu->device ? cpu : ulp_sweep_cache_new(job, device, scope),
        .rows = g_ptr_array_new(),
        .cpu = cpu,
        .started = g_get_monotonic_time(),
    };
    ulp_request_set_device(self->request, info->id);
    if (self->application != NULL)
        self->stored = ulp_application_read(self->application, scope->version, info, gpu_index);
    if (scope->version != 0) {
        g_autofree char *version =
            g_strdup_printf("%u.%u", scope->version / 100, scope->version % 100);
        ulp_request_set(self->request, "program-version", version);
    }
    if (!self->flags_given)
        ulp_request_set_flags(self->request, self->stored != NULL ? self->stored->flags : "");

    self->row_in_use = ulp_sweep_cache_row(self->cache, self->request->flags, request->fma);
    self->cpu_row =
        self->cache == cpu ? self->row_in_use : ulp_sweep_cache_row(cpu, "", ULP_FMA_OFF);
    add_rows(self);
    return self;
}

void ulp_checkup_free(UlpCheckup *self)
{
    for (UlpType type = ULP_F32; type != ULP_TYPE_COUNT; type = ulp_type_wider(type))
        g_clear_pointer(&self->surveys[type], ulp_survey_free);
    if (self->cache != self->cpu)
        ulp_sweep_cache_free(self->cache);
    g_clear_pointer(&self->stored, ulp_application_flags_free);
    g_ptr_array_unref(self->rows);
    ulp_request_free(self->request);
    g_free(self);
}

static double elapsed(const UlpCheckup *self)
{
    return (double)(g_get_monotonic_time() - self->started) / G_USEC_PER_SEC;
}

static void log_stage(const UlpCheckup *self, const char *stage)
{
    g_debug("%s: %s after %.3f s", self->cache->info->id, stage, elapsed(self));
}

/* The grid, then all that `rest` holds. */
static UlpReport *with_grid(const UlpCheckup *self, const UlpReport *rest)
{
    UlpReport *report = ulp_report_new();
    g_autoptr(UlpResult) grid = ulp_grid_result(self, ulp_report_grade(rest));
    ulp_report_add_device(report, ulp_device_info(self->cache->device));
    ulp_report_add_device(report, ulp_device_info(self->cpu->device));
    ulp_report_add_result(report, grid);
    ulp_report_append(report, rest);
    return report;
}

static void publish(const UlpCheckup *self, double fraction)
{
    g_autoptr(UlpReport) verdict = ulp_report_new();
    g_autoptr(GPtrArray) faults = ulp_faults_provisional(self->cache, self->row_in_use);
    if (faults->len > 0) {
        g_autoptr(UlpFinding) finding = ulp_fault_first_finding(self, faults->pdata[0]);
        ulp_report_add_finding(verdict, finding);
    }
    ulp_verdict_conclude(self, verdict);
    g_autoptr(UlpReport) report = with_grid(self, verdict);
    self->on_stage(report, fraction, self->listener);
}

static void prepare_every_input(const UlpCheckup *self)
{
    if (!ulp_request_is(self->request, "inputs", "sampled") &&
        self->scope->exhaustive_entries->len == 0)
        ulp_every_input_prepare(self->cache, self->row_in_use);
}

static bool measure_row_in_use(UlpCheckup *self, GError **error)
{
    const GPtrArray *functions = self->cache->functions;
    g_autoptr(GPtrArray) rows = g_ptr_array_new();
    g_ptr_array_add(rows, self->row_in_use);
    ulp_cells_prepare(self->cache, rows, functions);
    /* These builds would hold up the first verdict in a worker that takes one at a time. */
    if (!ulp_api(self->cache->info->api)->serial_builds || self->cache->workers->len > 1)
        prepare_every_input(self);
    /* The CPU's row computes the reference for all rows, while a GPU's compiler is busy. */
    if (self->cache->info->gpu &&
        !ulp_row_measure(self->cpu, self->cpu_row, self->cpu->functions, error))
        return false;
    if (!ulp_row_measure(self->cache, self->row_in_use, functions, error))
        return false;
    for (guint i = 0; i < functions->len; i++)
        if (self->row_in_use->cells[i].sweeps[ULP_PASS_USUAL] != NULL)
            return true;
    const char *cause = self->row_in_use->cells[0].failure->message;
    const bool from_file = self->stored != NULL && !self->flags_given;
    g_set_error(error, self->row_in_use->cells[0].failure->domain,
                self->row_in_use->cells[0].failure->code, "%s%s%s",
                from_file ? self->stored->origin : "", from_file ? " " : "", cause);
    return false;
}

static void publish_grid(double fraction, gpointer context)
{
    const UlpCheckup *self = context;
    publish(self, grid_share * (1 + fraction * (self->rows->len - 1)) / self->rows->len);
}

/* NULL for a type that is not tested. */
static UlpSurvey *prepare_survey(const UlpCheckup *self, UlpType type)
{
    if (!(type == ULP_F32 ? self->scope->f32 : self->scope->f64) ||
        !ulp_device_info_has_type(self->cache->info, type) || self->cache->given_up != NULL)
        return NULL;
    g_autoptr(GPtrArray) others = g_ptr_array_new();
    for (guint i = 0; type == ULP_F32 && i < self->rows->len; i++)
        g_ptr_array_add(others, ((UlpRow *)self->rows->pdata[i])->flags);
    g_ptr_array_add(others, NULL);
    g_autoptr(UlpRequest) request = ulp_request_copy(self->request);
    request->type = type;
    /* The two types start at opposite ends, to keep more workers busy. */
    const GPtrArray *all = self->cache->workers;
    g_autoptr(GPtrArray) workers = g_ptr_array_new();
    for (guint i = 0; i < all->len; i++)
        g_ptr_array_insert(workers, type == ULP_F32 ? -1 : 0, all->pdata[i]);
    return ulp_survey_new(workers, request, (const char *const *)others->pdata);
}

typedef struct {
    const UlpJob *job;
    UlpSurvey *surveys[2];
} SurveyPair;

/* A failed survey only loses its remarks: the grid has already shown whether the device runs. */
static bool run_survey(size_t index, gpointer context, GError **error G_GNUC_UNUSED)
{
    SurveyPair *pair = context;
    if (pair->surveys[index] != NULL && !ulp_survey_run(pair->job, pair->surveys[index], NULL))
        g_clear_pointer(&pair->surveys[index], ulp_survey_free);
    return true;
}

static void measure_behaviour(UlpCheckup *self, UlpSurvey *in_f32, UlpSurvey *in_f64)
{
    SurveyPair pair = {&self->cache->job, {in_f32, in_f64}};
    ulp_parallel_for(G_N_ELEMENTS(pair.surveys), 0, run_survey, &pair, NULL, NULL);
    self->surveys[ULP_F32] = pair.surveys[0];
    self->surveys[ULP_F64] = pair.surveys[1];
}

static void record_inputs(UlpCheckup *self)
{
    g_autoptr(GPtrArray) done = ulp_every_input_done(self->cache, self->row_in_use);
    g_autoptr(GString) names = g_string_new(NULL);
    for (guint i = 0; i < done->len; i++)
        g_string_append_printf(names, i > 0 ? ",%s" : "%s",
                               ((const UlpTestedFunction *)done->pdata[i])->entry->name);
    ulp_request_set(self->request, "inputs", done->len > 0 ? "every" : "sampled");
    ulp_request_set(self->request, "every-input-of", done->len > 0 ? names->str : NULL);
}

static bool picks_inputs(const UlpCheckup *self)
{
    return ulp_request_is(self->request, "inputs", "auto") &&
           self->scope->exhaustive_entries->len == 0;
}

static bool measure_every_input(UlpCheckup *self, GError **error)
{
    bool measured = true;
    if (picks_inputs(self))
        measured = ulp_every_input_if_quick(self->cache, self->row_in_use,
                                            fmax(target_seconds - elapsed(self), elapsed(self) / 4),
                                            error);
    else if (ulp_request_is(self->request, "inputs", "every") ||
             self->scope->exhaustive_entries->len > 0)
        measured = ulp_every_input_measure(self->cache, self->row_in_use,
                                           self->scope->exhaustive_entries, error);
    record_inputs(self);
    /* A fault that samples miss may be in the other rows too, so they now try every input of that
     * function. */
    return measured && ulp_cells_measure(self->cache, self->rows, self->cache->functions,
                                         (UlpCellsHooks){0}, error);
}

/* A GPU's fast math is nearly always rough. The search for a fix then tries the flags that it
 * implies, so they are measured with the grid. */
static void add_likely_fix(const UlpCheckup *self, GPtrArray *rows)
{
    UlpSweepCache *cache = self->cache;
    if (!cache->info->gpu || ulp_request_switch(self->request, "in-force-only"))
        return;
    for (UlpFlagId id = 0; id < ULP_FLAG_COUNT; id++) {
        const UlpFlag *flag = ulp_flag(id);
        if (flag->api != cache->info->api || flag->implies == 0 ||
            (flag->permitted & ULP_MAY_RELAX_FUNCTIONS) == 0)
            continue;
        g_autofree char *implied = ulp_flags_to_string(flag->implies, NULL);
        UlpRow *row = ulp_sweep_cache_row(cache, implied, self->request->fma);
        if (!g_ptr_array_find(rows, row, NULL))
            g_ptr_array_add(rows, row);
    }
}

/* A GPU has little else to do while the host compiles. What it leaves gets another chance. */
static bool try_every_input_early(gpointer context, GError **error)
{
    const UlpCheckup *self = context;
    if (!self->cache->info->gpu || !picks_inputs(self) || elapsed(self) >= target_seconds)
        return true;
    const bool ok = ulp_every_input_if_quick(self->cache, self->row_in_use,
                                             target_seconds - elapsed(self), error);
    log_stage(self, "every input, early");
    return ok;
}

static bool measure_rest(UlpCheckup *self, GError **error)
{
    UlpSweepCache *cache = self->cache;
    prepare_every_input(self);
    g_autoptr(GPtrArray) rows = g_ptr_array_copy(self->rows, NULL, NULL);
    add_likely_fix(self, rows);
    ulp_cells_prepare(cache, rows, cache->functions);
    g_autoptr(UlpSurvey) in_f32 = prepare_survey(self, ULP_F32);
    g_autoptr(UlpSurvey) in_f64 = prepare_survey(self, ULP_F64);
    const UlpCellsHooks hooks = {publish_grid, try_every_input_early, self, rows};
    if (!ulp_row_measure(self->cpu, self->cpu_row, self->cpu->functions, error) ||
        !ulp_cells_measure(cache, self->rows, cache->functions, hooks, error))
        return false;
    log_stage(self, "the grid");
    if (cache->given_up == NULL)
        measure_behaviour(self, g_steal_pointer(&in_f32), g_steal_pointer(&in_f64));
    log_stage(self, "behaviour");
    return measure_every_input(self, error);
}

static bool diagnose(UlpCheckup *self, UlpReport *report, GError **error)
{
    g_autoptr(GPtrArray) rows = g_ptr_array_new();
    g_ptr_array_add(rows, self->row_in_use);
    for (guint i = 0; i < self->rows->len; i++)
        if (self->rows->pdata[i] != self->row_in_use)
            g_ptr_array_add(rows, self->rows->pdata[i]);
    g_autoptr(GPtrArray) faults = ulp_faults_find(self->cache, rows, error);
    log_stage(self, "the flags at fault");
    g_autoptr(UlpReport) of_faults =
        faults != NULL ? ulp_fault_findings(self, faults, error) : NULL;
    if (of_faults == NULL)
        return false;

    log_stage(self, "causes and fixes");
    self->complete = true;
    for (guint i = 0; i < of_faults->findings->len; i++)
        if (((UlpFinding *)of_faults->findings->pdata[i])->in_force)
            ulp_report_add_finding(report, of_faults->findings->pdata[i]);
    ulp_verdict_conclude(self, report);
    if (ulp_report_grade(report) == ULP_ACCURATE)
        self->accurate = self->row_in_use;
    if (ulp_request_switch(self->request, "match") && !ulp_match_add(self, report, error))
        return false;
    ulp_verdict_add_notes(self, report);
    ulp_report_append(report, of_faults);
    return !g_cancellable_set_error_if_cancelled(self->cache->job.cancellable, error);
}

UlpReport *ulp_checkup_run(UlpCheckup *self, GError **error)
{
    if (!measure_row_in_use(self, error))
        return NULL;
    self->first_verdict_seconds = elapsed(self);
    log_stage(self, "the first verdict");
    publish_grid(0, self);
    if (!measure_rest(self, error))
        return NULL;
    log_stage(self, "every input");
    publish(self, (grid_share + 1) / 2);

    g_autoptr(UlpReport) report = ulp_report_new();
    return diagnose(self, report, error) ? with_grid(self, report) : NULL;
}
