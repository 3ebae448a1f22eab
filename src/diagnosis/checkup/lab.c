#include "diagnosis/checkup/lab.h"

#include "base/error.h"
#include "base/parallel.h"
#include "diagnosis/checkup/grid-reading.h"
#include "probe/behaviour/flag-sets.h"

#include <glib/gi18n.h>
#include <stdatomic.h>

enum {
    /* The rest of a row is given up after so many failures one after the other. */
    MOST_FAILURES_IN_A_ROW = 4,
    MOST_HANGS = 3,
    MOST_BENCHES = 11,
};

/* As many as Ansel's probe takes, so that the figures are the same. */
#define IMAGE_SAMPLES "200000"
#define LINEAR_SAMPLES "8192"
/* 32 in each binade of f32, and 4 in each of f64. */
#define BIT_SAMPLES "16384"

static void add_subjects(UlpLab *lab, const GPtrArray *entries, UlpType type)
{
    for (guint i = 0; i < entries->len && ulp_device_info_has_type(lab->info, type); i++) {
        const UlpCatalogueEntry *entry = entries->pdata[i];
        g_autoptr(UlpFormula) formula = ulp_formula_parse(entry->formula, NULL);
        UlpSubject *subject = g_new(UlpSubject, 1);
        *subject = (UlpSubject){.index = lab->subjects->len,
                                .function = i,
                                .entry = entry,
                                .type = type,
                                .is_one_operation = ulp_formula_operation(formula) != NULL};
        g_ptr_array_add(lab->subjects, subject);
    }
}

UlpLab *ulp_lab_new(const UlpJob *job, UlpDevice *device, const UlpScope *scope)
{
    UlpLab *lab = g_new(UlpLab, 1);
    *lab = (UlpLab){.job = ulp_job_quiet(job),
                    .device = device,
                    .info = ulp_device_info(device),
                    .subjects = g_ptr_array_new_with_free_func(g_free),
                    .rows = g_ptr_array_new(),
                    .benches = g_ptr_array_new_with_free_func((GDestroyNotify)ulp_device_unref)};
    if (scope->f32)
        add_subjects(lab, scope->entries, ULP_F32);
    if (scope->f64)
        add_subjects(lab, scope->entries, ULP_F64);
    return lab;
}

static void row_free(UlpRow *row, size_t count)
{
    for (UlpCell *cell = row->cells; cell < row->cells + count; cell++) {
        for (UlpPass pass = 0; pass < ULP_PASS_COUNT; pass++)
            g_clear_pointer(&cell->sweeps[pass], ulp_sweep_free);
        g_clear_error(&cell->failure);
    }
    g_free(row->cells);
    g_free(row->flags);
    g_free(row);
}

void ulp_lab_free(UlpLab *lab)
{
    for (guint i = 0; i < lab->rows->len; i++)
        row_free(lab->rows->pdata[i], lab->subjects->len);
    g_ptr_array_unref(lab->rows);
    g_ptr_array_unref(lab->benches);
    g_ptr_array_unref(lab->subjects);
    g_clear_error(&lab->given_up);
    g_free(lab);
}

UlpRow *ulp_lab_row(UlpLab *lab, const char *flags, UlpFma fma)
{
    for (guint i = 0; i < lab->rows->len; i++) {
        UlpRow *row = lab->rows->pdata[i];
        if (row->fma == fma && ulp_flag_sets_equal(lab->info->api, row->flags, flags))
            return row;
    }
    UlpRow *row = g_new(UlpRow, 1);
    *row = (UlpRow){g_strdup(flags), fma, g_new0(UlpCell, lab->subjects->len), lab->device};
    g_ptr_array_add(lab->rows, row);
    return row;
}

UlpRequest *ulp_lab_request(const UlpLab *lab, const UlpRow *row, const UlpSubject *subject,
                            UlpPass pass)
{
    const UlpCatalogueEntry *entry = subject->entry;
    UlpRequest *request = ulp_request_new("sweep");
    ulp_request_set_device(request, lab->info->id);
    ulp_request_set_flags(request, row->flags);
    request->fma = row->fma;
    request->type = subject->type;
    ulp_request_set(request, "formula", entry->formula);
    ulp_request_set(request, "set", entry->setting);

    /* A longer formula has no documented domain, so far from its usual range nothing would tell a
     * fault from what flags permit. Its operations are tested everywhere, each by itself. */
    const bool everywhere = pass != ULP_PASS_USUAL && subject->is_one_operation;
    ulp_request_set(request, "range", everywhere ? "all" : entry->range);
    const bool is_image = (entry->families & ULP_FAMILY_IMAGE) != 0 && subject->type == ULP_F32;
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

static bool is_due(const UlpRow *row, const UlpSubject *subject, UlpPass pass, bool every)
{
    const UlpCell *cell = &row->cells[subject->index];
    return cell->failure == NULL && cell->sweeps[pass] == NULL &&
           (pass != ULP_PASS_EVERY || every || subject->needs_every_input);
}

void ulp_lab_spread(UlpLab *lab, const GPtrArray *rows)
{
    /* A worker's context takes up to half a gigabyte of the GPU's memory. */
    const uint64_t by_memory = lab->info->memory >> 32;
    const uint64_t room = MIN(MIN(g_get_num_processors() * 3 / 4, by_memory), MOST_BENCHES);
    if (!lab->info->gpu || lab->info->api != ULP_API_OPENCL || room < 2)
        return;
    size_t dealt = 0;
    for (guint i = 0; i < rows->len; i++) {
        UlpRow *row = rows->pdata[i];
        if (!is_due(row, lab->subjects->pdata[0], ULP_PASS_USUAL, false))
            continue;
        if (lab->benches->len < room)
            g_ptr_array_add(lab->benches, ulp_device_isolate(lab->device));
        row->device = lab->benches->pdata[dealt++ % lab->benches->len];
    }
}

void ulp_lab_prepare(const UlpLab *lab, const UlpRow *row, const GPtrArray *subjects)
{
    for (UlpType type = ULP_F32; type <= ULP_F64 && lab->given_up == NULL; type++) {
        g_autoptr(GPtrArray) requests = ulp_request_array_new();
        for (guint i = 0; i < subjects->len; i++) {
            const UlpSubject *subject = subjects->pdata[i];
            if (subject->type == type && is_due(row, subject, ULP_PASS_USUAL, false))
                g_ptr_array_add(requests, ulp_lab_request(lab, row, subject, ULP_PASS_USUAL));
        }
        if (requests->len > 0)
            ulp_sweep_prepare_all(row->device, requests, 1);
    }
}

typedef struct {
    UlpLab *lab;
    UlpRow *row;
    const GPtrArray *subjects;
    bool every;
    atomic_bool troubled;
} Batch;

static bool measure_cell(const Batch *batch, const UlpSubject *subject, GError **error)
{
    const UlpLab *lab = batch->lab;
    UlpCell *cell = &batch->row->cells[subject->index];
    for (UlpPass pass = 0; pass < ULP_PASS_COUNT; pass++) {
        if (!is_due(batch->row, subject, pass, batch->every))
            continue;
        g_autoptr(UlpRequest) request = ulp_lab_request(lab, batch->row, subject, pass);
        g_autoptr(GPtrArray) earlier = g_ptr_array_new();
        for (guint i = 0; i < lab->rows->len; i++) {
            UlpSweep *other = ((UlpRow *)lab->rows->pdata[i])->cells[subject->index].sweeps[pass];
            if (other != NULL)
                g_ptr_array_add(earlier, other);
        }
        cell->sweeps[pass] =
            ulp_sweep_measure_again(&lab->job, batch->row->device, request, earlier, error);
        if (cell->sweeps[pass] == NULL)
            return false;
    }
    return true;
}

static bool try_cell(size_t index, gpointer context, GError **error G_GNUC_UNUSED)
{
    Batch *batch = context;
    const UlpSubject *subject = batch->subjects->pdata[index];
    g_autoptr(GError) failure = NULL;
    if (batch->troubled || measure_cell(batch, subject, &failure))
        return true;
    if (g_error_matches(failure, ULP_ERROR, ULP_ERROR_UNSUPPORTED))
        batch->row->cells[subject->index].failure = g_steal_pointer(&failure);
    else
        batch->troubled = true;
    return true;
}

/* A crash takes down every cell in flight, so only one at a time shows which are to blame. */
static bool finish_one_by_one(const Batch *batch, GError **error)
{
    UlpLab *lab = batch->lab;
    const GError *last = NULL;
    unsigned failures = 0;
    /* A bench may have failed only because it is one worker too many. */
    batch->row->device = lab->device;
    for (guint i = 0; i < batch->subjects->len; i++) {
        const UlpSubject *subject = batch->subjects->pdata[i];
        UlpCell *cell = &batch->row->cells[subject->index];
        if (!is_due(batch->row, subject, ULP_PASS_BITS, false) &&
            !is_due(batch->row, subject, ULP_PASS_EVERY, batch->every))
            continue;
        if (lab->given_up != NULL || failures == MOST_FAILURES_IN_A_ROW) {
            cell->failure = g_error_copy(lab->given_up != NULL ? lab->given_up : last);
            continue;
        }
        failures = measure_cell(batch, subject, &cell->failure) ? 0 : failures + 1;
        last = cell->failure;
        if (g_cancellable_set_error_if_cancelled(lab->job.cancellable, error)) {
            g_clear_error(&cell->failure);
            return false;
        }
        if (g_error_matches(last, ULP_ERROR, ULP_ERROR_TIMEOUT) && ++lab->hangs == MOST_HANGS)
            lab->given_up = g_error_copy(last);
    }
    return true;
}

static bool measure(UlpLab *lab, UlpRow *row, const GPtrArray *subjects, bool every, GError **error)
{
    Batch batch = {lab, row, subjects, every, lab->given_up != NULL};
    ulp_lab_prepare(lab, row, subjects);
    return ulp_parallel_for(subjects->len, 0, try_cell, &batch, lab->job.cancellable, error) &&
           (!batch.troubled || finish_one_by_one(&batch, error));
}

bool ulp_lab_measure(UlpLab *lab, UlpRow *row, const GPtrArray *subjects, GError **error)
{
    return measure(lab, row, subjects, false, error);
}

bool ulp_lab_measure_every(UlpLab *lab, UlpRow *row, const GPtrArray *subjects, GError **error)
{
    return measure(lab, row, subjects, true, error);
}

GPtrArray *ulp_lab_faulty(const UlpLab *lab, const UlpRow *row)
{
    GPtrArray *faulty = g_ptr_array_new();
    for (guint i = 0; i < lab->subjects->len; i++)
        if (ulp_cell_is_faulty(&row->cells[i]))
            g_ptr_array_add(faulty, lab->subjects->pdata[i]);
    return faulty;
}

const UlpSweep *ulp_cell_telling(const UlpCell *cell)
{
    const UlpSweep *telling = NULL;
    for (UlpPass pass = 0; pass < ULP_PASS_COUNT; pass++) {
        const UlpSweep *sweep = cell->sweeps[pass];
        if (sweep != NULL && (telling == NULL || sweep->promised_grade > telling->promised_grade))
            telling = sweep;
    }
    return telling;
}

bool ulp_cell_is_faulty(const UlpCell *cell)
{
    const UlpSweep *telling = ulp_cell_telling(cell);
    return telling != NULL && telling->promised_grade > ULP_ACCURATE;
}

bool ulp_cell_has_failed(const UlpCell *cell)
{
    return cell->failure != NULL &&
           !g_error_matches(cell->failure, ULP_ERROR, ULP_ERROR_UNSUPPORTED);
}

char *ulp_subject_title(const UlpSubject *subject)
{
    const char *title = ulp_function_title(subject->entry->name);
    return subject->type == ULP_F32 ? g_strdup(title) : g_strdup_printf(_("%s in f64"), title);
}
