#include "diagnosis/checkup/measuring.h"

#include "base/error.h"
#include "base/parallel.h"

enum {
    /* The rest of a row is given up after so many failures one after the other. */
    MAX_FAILURES_IN_A_ROW = 4,
    MAX_HANGS = 3,
    /* A program costs the compiler about as much as four of its kernels. */
    FEWEST_CELLS_IN_A_SHARE = 6,
    MOST_SHARES = 16,
    /* From here on, starting one more worker costs little beside its share. */
    CELLS_IN_A_LONG_SHARE = 128,
};

typedef struct {
    UlpRow *row;
    const UlpTestedFunction *function;
} CellPlace;

static UlpSweepCell *cell_at(CellPlace place)
{
    return &place.row->cells[place.function->index];
}

static bool is_pending(const UlpSweepCell *cell, const UlpTestedFunction *function, UlpPass pass,
                       bool every)
{
    return cell->failure == NULL && cell->sweeps[pass] == NULL &&
           (pass != ULP_PASS_EVERY || every || function->needs_every_input);
}

/* CellPlace: those with a pass still to do, row by row. */
static GArray *pending_cells(const GPtrArray *rows, const GPtrArray *functions, bool every)
{
    GArray *places = g_array_new(FALSE, FALSE, sizeof(CellPlace));
    for (guint r = 0; r < rows->len; r++) {
        for (guint f = 0; f < functions->len; f++) {
            const CellPlace place = {rows->pdata[r], functions->pdata[f]};
            if (is_pending(cell_at(place), place.function, ULP_PASS_BITS, every) ||
                is_pending(cell_at(place), place.function, ULP_PASS_EVERY, every))
                g_array_append_val(places, place);
        }
    }
    return places;
}

/* How many builds can run at once: on threads of one worker, or in a worker each. */
static unsigned most_shares(const UlpSweepCache *cache, unsigned cells)
{
    const UlpDeviceInfo *info = cache->info;
    const unsigned processors = MIN(g_get_num_processors(), MOST_SHARES);
    if (!ulp_api(info->api)->serial_builds)
        return processors;
    /* A spare one uses the time in which the others wait for the disk, or have ended early. */
    const unsigned wanted = processors + (cells / (processors + 1) >= CELLS_IN_A_LONG_SHARE);
    /* A CPU driver's memory is the host's, of which a worker takes about a third of a GiB. */
    return MAX(info->gpu ? ulp_device_spare_workers(cache->device)
                         : (unsigned)MIN(wanted, info->memory >> 30),
               1);
}

static UlpDevice *worker_for(UlpSweepCache *cache, unsigned share, unsigned shares)
{
    if (shares == 1 || !ulp_api(cache->info->api)->serial_builds)
        return cache->device;
    /* A GPU's first worker builds what it takes to try every input. */
    const unsigned index = share + cache->info->gpu;
    while (cache->workers->len <= index)
        g_ptr_array_add(cache->workers, ulp_device_isolate(cache->device));
    return cache->workers->pdata[index];
}

void ulp_cells_prepare(UlpSweepCache *cache, const GPtrArray *rows, const GPtrArray *functions)
{
    g_autoptr(GArray) places = pending_cells(rows, functions, false);
    for (guint i = places->len; i-- > 0;)
        if (cell_at(g_array_index(places, CellPlace, i))->worker != NULL)
            g_array_remove_index(places, i);
    if (places->len == 0 || cache->given_up != NULL)
        return;
    /* Consecutive cells have the same flags and type, so a share needs few programs. */
    const unsigned shares =
        CLAMP(places->len / FEWEST_CELLS_IN_A_SHARE, 1, most_shares(cache, places->len));
    g_debug("%s: %u cells in %u shares, from “%s”", cache->info->id, places->len, shares,
            g_array_index(places, CellPlace, 0).row->flags);
    for (unsigned share = 0; share < shares; share++) {
        UlpDevice *worker = worker_for(cache, share, shares);
        g_autoptr(GPtrArray) requests = ulp_request_array_new();
        for (guint i = share * places->len / shares; i < (share + 1) * places->len / shares; i++) {
            const CellPlace place = g_array_index(places, CellPlace, i);
            cell_at(place)->worker = worker;
            g_ptr_array_add(requests, ulp_sweep_cache_request(cache, place.row, place.function,
                                                              ULP_PASS_USUAL));
        }
        ulp_sweep_prepare_all(worker, requests, 1);
    }
}

/* The cells of one worker. PoCL compiles each kernel again at its first launch, and a worker runs
 * one launch at a time, so only lanes run side by side. */
typedef struct {
    UlpDevice *worker;
    GArray *places;
    bool stopped; /* by a failure */
} Lane;

typedef struct {
    UlpSweepCache *cache;
    const GPtrArray *functions;
    const UlpJob *job;
    bool every;
    size_t total;
    GArray *lanes;

    /* Under the cache's lock. */
    UlpCellsHooks hooks; /* `alongside` becomes NULL when it has ended */
    size_t done;
    GPtrArray *failed_rows;
} CellBatch;

static UlpSweep *measure_pass(CellBatch *batch, CellPlace place, UlpPass pass,
                              const UlpRequest *request, GError **error)
{
    UlpSweepCache *cache = batch->cache;
    g_autoptr(GPtrArray) earlier = g_ptr_array_new();
    g_mutex_lock(&cache->lock);
    for (guint i = 0; i < cache->rows->len; i++) {
        UlpSweep *other = cell_at((CellPlace){cache->rows->pdata[i], place.function})->sweeps[pass];
        if (other != NULL && g_str_equal(ulp_request_get(other->request, "range"),
                                         ulp_request_get(request, "range")))
            g_ptr_array_add(earlier, other);
    }
    g_mutex_unlock(&cache->lock);
    UlpDevice *worker = pass == ULP_PASS_EVERY ? cache->device : cell_at(place)->worker;
    return ulp_sweep_measure_again(batch->job, worker, request, earlier, error);
}

static bool measure_passes(CellBatch *batch, CellPlace place, UlpSweepCell *cell, GError **error)
{
    const UlpTestedFunction *function = place.function;
    for (UlpPass pass = 0; pass < ULP_PASS_COUNT; pass++) {
        if (!is_pending(cell, function, pass, batch->every))
            continue;
        g_autoptr(UlpRequest) request =
            ulp_sweep_cache_request(batch->cache, place.row, function, pass);
        g_autoptr(UlpSweep) sweep = measure_pass(batch, place, pass, request, error);
        if (sweep == NULL)
            return false;
        if (sweep->promised_grade == ULP_ACCURATE || cell->unused ||
            function->program_range == NULL || !ulp_request_is(request, "range", "all")) {
            cell->sweeps[pass] = g_steal_pointer(&sweep);
            continue;
        }
        g_autoptr(UlpRequest) within = ulp_request_copy(request);
        ulp_request_set(within, "range", function->program_range);
        cell->sweeps[pass] = measure_pass(batch, place, pass, within, error);
        if (cell->sweeps[pass] == NULL)
            return false;
        if (cell->sweeps[pass]->promised_grade == ULP_ACCURATE && cell->beyond_range == NULL)
            cell->beyond_range = g_steal_pointer(&sweep);
    }
    return true;
}

/* Other threads see the cell only once all its passes are over. */
static bool measure_cell(CellBatch *batch, CellPlace place, GError **error)
{
    UlpSweepCell cell = *cell_at(place);
    const bool measured = measure_passes(batch, place, &cell, error);
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&batch->cache->lock);
    *cell_at(place) = cell;
    const UlpCellsHooks *hooks = &batch->hooks;
    if (measured && ++batch->done % batch->functions->len == 0 && hooks->progress != NULL &&
        hooks->alongside == NULL)
        hooks->progress((double)batch->done / (double)batch->total, hooks->context);
    return measured;
}

typedef struct {
    CellBatch *batch;
    Lane *lane;
} LaneRun;

static bool try_cell(size_t index, gpointer context, GError **error G_GNUC_UNUSED)
{
    const LaneRun *run = context;
    CellBatch *batch = run->batch;
    const CellPlace place = g_array_index(run->lane->places, CellPlace, index);
    g_mutex_lock(&batch->cache->lock);
    const bool waits = run->lane->stopped || g_ptr_array_find(batch->failed_rows, place.row, NULL);
    g_mutex_unlock(&batch->cache->lock);
    g_autoptr(GError) failure = NULL;
    if (waits || measure_cell(batch, place, &failure))
        return true;
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&batch->cache->lock);
    if (g_error_matches(failure, ULP_ERROR, ULP_ERROR_UNSUPPORTED)) {
        cell_at(place)->failure = g_steal_pointer(&failure);
    } else {
        run->lane->stopped = true;
        g_ptr_array_add(batch->failed_rows, place.row);
    }
    return true;
}

static bool run_alongside(CellBatch *batch, GError **error)
{
    const bool ok = batch->hooks.alongside(batch->hooks.context, error);
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&batch->cache->lock);
    batch->hooks.alongside = NULL;
    return ok;
}

static bool run_lane(size_t index, gpointer context, GError **error)
{
    CellBatch *batch = context;
    if (index == batch->lanes->len)
        return run_alongside(batch, error);
    LaneRun run = {batch, &g_array_index(batch->lanes, Lane, index)};
    /* With two, the worker has a kernel to compile while the host checks the last one. */
    const unsigned threads = MAX(g_get_num_processors() / batch->lanes->len, 2);
    return ulp_parallel_for(run.lane->places->len, threads, try_cell, &run, batch->job->cancellable,
                            error);
}

static void lane_clear(Lane *lane)
{
    g_array_unref(lane->places);
}

static GArray *lanes_of(const UlpSweepCache *cache, const GArray *places)
{
    GArray *lanes = g_array_new(FALSE, FALSE, sizeof(Lane));
    g_array_set_clear_func(lanes, (GDestroyNotify)lane_clear);
    for (guint i = 0; i < places->len; i++) {
        const CellPlace place = g_array_index(places, CellPlace, i);
        const UlpSweepCell *cell = cell_at(place);
        UlpDevice *worker = cell->sweeps[ULP_PASS_BITS] == NULL ? cell->worker : cache->device;
        guint lane = 0;
        while (lane < lanes->len && g_array_index(lanes, Lane, lane).worker != worker)
            lane++;
        if (lane == lanes->len)
            g_array_append_vals(
                lanes, &(Lane){worker, g_array_new(FALSE, FALSE, sizeof(CellPlace)), false}, 1);
        g_array_append_val(g_array_index(lanes, Lane, lane).places, place);
    }
    return lanes;
}

/* A crash fails every cell in flight, so they are rerun one at a time to find which cause it. */
static bool finish_one_by_one(CellBatch *batch, const GArray *places, const UlpRow *row,
                              GError **error)
{
    UlpSweepCache *cache = batch->cache;
    const GError *last = NULL;
    unsigned failures = 0;
    for (guint i = 0; i < places->len; i++) {
        const CellPlace place = g_array_index(places, CellPlace, i);
        UlpSweepCell *cell = cell_at(place);
        if (place.row != row)
            continue;
        if (cache->given_up != NULL || failures == MAX_FAILURES_IN_A_ROW) {
            cell->failure = g_error_copy(cache->given_up != NULL ? cache->given_up : last);
            cell->untried = cache->given_up != NULL;
            continue;
        }
        /* An extra worker may have failed for lack of resources, so the first one takes over. */
        cell->worker = cache->device;
        g_autoptr(GError) failure = NULL;
        failures = measure_cell(batch, place, &failure) ? 0 : failures + 1;
        if (g_cancellable_set_error_if_cancelled(batch->job->cancellable, error))
            return false;
        last = cell->failure = g_steal_pointer(&failure);
        if (g_error_matches(last, ULP_ERROR, ULP_ERROR_TIMEOUT) && ++cache->hangs == MAX_HANGS)
            cache->given_up = g_error_copy(last);
    }
    return true;
}

/* Runs the lanes until each has ended or failed, and then finishes the rows that failed. */
static bool run_round(CellBatch *batch, const GPtrArray *rows, const GArray *places, GError **error)
{
    UlpSweepCache *cache = batch->cache;
    g_autoptr(GArray) lanes = batch->lanes = lanes_of(cache, places);
    g_autoptr(GPtrArray) failed_rows = batch->failed_rows = g_ptr_array_new();
    const unsigned tasks = lanes->len + (batch->hooks.alongside != NULL);
    if (cache->given_up == NULL &&
        !ulp_parallel_for(tasks, tasks, run_lane, batch, batch->job->cancellable, error))
        return false;
    cache->has_failed |= failed_rows->len > 0;
    g_autoptr(GArray) left = pending_cells(rows, batch->functions, batch->every);
    for (guint i = 0; i < rows->len; i++)
        if ((cache->given_up != NULL || g_ptr_array_find(failed_rows, rows->pdata[i], NULL)) &&
            !finish_one_by_one(batch, left, rows->pdata[i], error))
            return false;
    return true;
}

static bool measure(CellBatch *batch, const GPtrArray *rows, GError **error)
{
    const GPtrArray *tried = batch->hooks.first_rows != NULL ? batch->hooks.first_rows : rows;
    ulp_cells_prepare(batch->cache, tried, batch->functions);
    bool ok = !g_cancellable_set_error_if_cancelled(batch->job->cancellable, error);
    for (bool finished = false; ok && !finished; tried = rows) {
        g_autoptr(GArray) places = pending_cells(tried, batch->functions, batch->every);
        batch->total = batch->done + places->len;
        finished = places->len == 0;
        ok = (finished && batch->hooks.alongside == NULL) || run_round(batch, rows, places, error);
    }
    return ok;
}

bool ulp_cells_measure(UlpSweepCache *cache, const GPtrArray *rows, const GPtrArray *functions,
                       UlpCellsHooks hooks, GError **error)
{
    CellBatch batch = {cache, functions, &cache->job, .hooks = hooks};
    return measure(&batch, rows, error);
}

static bool measure_row(UlpSweepCache *cache, const UlpJob *job, UlpRow *row,
                        const GPtrArray *functions, bool every, GError **error)
{
    g_autoptr(GPtrArray) rows = g_ptr_array_new();
    g_ptr_array_add(rows, row);
    return measure(&(CellBatch){cache, functions, job, .every = every}, rows, error);
}

bool ulp_row_measure(UlpSweepCache *cache, UlpRow *row, const GPtrArray *functions, GError **error)
{
    return measure_row(cache, &cache->job, row, functions, false, error);
}

bool ulp_row_measure_every(UlpSweepCache *cache, const UlpJob *job, UlpRow *row,
                           const GPtrArray *functions, GError **error)
{
    return measure_row(cache, job, row, functions, true, error);
}
