/* Fills the cells of a sweep cache, on as many workers as the driver's compiler can keep busy.
 * `rows` hold UlpRow, and `functions` UlpTestedFunction. */
#pragma once

#include "diagnosis/checkup/sweep-cache.h"

/* Gives each unmeasured cell a worker, and starts the builds without waiting. */
void ulp_cells_prepare(UlpSweepCache *cache, const GPtrArray *rows, const GPtrArray *functions);

/* Any member may be NULL. */
typedef struct {
    /* Gets the share of the cells that is done, about once for each row, but not while `alongside`
     * runs. It is called from any thread, and no cell changes until it returns. */
    void (*progress)(double fraction, gpointer context);
    /* Runs once, beside the cells' first tries. It may try every input of a row that is otherwise
     * measured. It fails only when cancelled. */
    bool (*alongside)(gpointer context, GError **error);
    gpointer context;
    /* The rows that get a first try: `rows`, and others that may be needed later. A failure leaves
     * those unmeasured, so that their hangs do not make the check-up give up. */
    const GPtrArray *first_rows;
} UlpCellsHooks;

/* A driver's failure goes into the cell; these fail only when cancelled. */
bool ulp_cells_measure(UlpSweepCache *cache, const GPtrArray *rows, const GPtrArray *functions,
                       UlpCellsHooks hooks, GError **error);
bool ulp_row_measure(UlpSweepCache *cache, UlpRow *row, const GPtrArray *functions, GError **error);
/* The same, with every input as well. For f32. `job` stands in for the cache's. */
bool ulp_row_measure_every(UlpSweepCache *cache, const UlpJob *job, UlpRow *row,
                           const GPtrArray *functions, GError **error);
