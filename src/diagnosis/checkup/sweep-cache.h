/* One device's sweeps in a check-up, by function and settings. Nothing is measured twice, so the
 * searches for the minimal flag set and for a fix reuse the grid's sweeps. Only measuring.h
 * may use it from several threads. */
#pragma once

#include "diagnosis/checkup/system/known.h"
#include "probe/sweep/sweep.h"

#include <stdatomic.h>

/* One function in one type. */
typedef struct {
    size_t index;       /* among the cache's functions */
    size_t entry_index; /* among the scope's entries */
    const UlpCatalogueEntry *entry;
    UlpType type;
    UlpUse use;                /* by the program; always, without one */
    const char *program_range; /* the arguments that matter to the program; NULL if all do */
    bool is_native;
    bool is_one_operation;
    bool is_smooth;
    atomic_bool needs_every_input; /* samples miss its fault, so they prove nothing */
} UlpTestedFunction;

typedef enum {
    ULP_PASS_USUAL, /* linear samples of the usual range */
    ULP_PASS_BITS,  /* samples by bit pattern, with the special values */
    ULP_PASS_EVERY,
    ULP_PASS_COUNT,
} UlpPass;

typedef struct {
    UlpSweep *sweeps[ULP_PASS_COUNT]; /* NULL where not measured */
    /* A sweep of all inputs that is inaccurate only beyond the program's range; or NULL. Its pass
     * then holds a sweep of that range. */
    UlpSweep *beyond_range;
    GError *failure;
    bool untried; /* `failure` is another cell's, after which the check-up gave up */
    UlpDevice
        *worker; /* the one of the cache's `workers` that builds its kernel; NULL until then */
    bool unused; /* the program does not call the function under the row's flags */
} UlpSweepCell;

typedef struct {
    char *flags;
    UlpFma fma;
    UlpSweepCell *cells; /* one for each function */
} UlpRow;

typedef struct {
    UlpJob job;
    UlpDevice *device;
    const UlpDeviceInfo *info;
    GPtrArray *functions; /* UlpTestedFunction: f32 first; none in a type that the device lacks */
    GPtrArray *rows;      /* UlpRow */
    GPtrArray *workers;   /* UlpDevice: `device`, then the same in more worker processes */
    GError *given_up;     /* set once the driver has hung too often to go on */
    unsigned hangs;
    bool has_failed; /* a cell has, if only at its first try */
    GMutex lock;     /* for the cells, while they are measured */
} UlpSweepCache;

/* What a check-up covers. */
typedef struct {
    GPtrArray *entries; /* UlpCatalogueEntry */
    bool f32, f64;
    GPtrArray *exhaustive_entries; /* UlpCatalogueEntry: those named to be tried at every input */
    const UlpApplication *application; /* whose use decides which faults count; or NULL */
    UlpVersion version;
} UlpScope;

UlpSweepCache *ulp_sweep_cache_new(const UlpJob *job, UlpDevice *device, const UlpScope *scope);
void ulp_sweep_cache_free(UlpSweepCache *cache);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(UlpSweepCache, ulp_sweep_cache_free)

/* The row for these settings, however they are spelt; a new one has empty cells. */
UlpRow *ulp_sweep_cache_row(UlpSweepCache *cache, const char *flags, UlpFma fma);

/* The sweep request for one pass of a cell. */
UlpRequest *ulp_sweep_cache_request(const UlpSweepCache *cache, const UlpRow *row,
                                    const UlpTestedFunction *function, UlpPass pass);

/* The worker that has built the kernel of one of the cache's sweeps. */
UlpDevice *ulp_sweep_cache_worker(const UlpSweepCache *cache, const UlpSweep *sweep);

/* The functions whose cells are faulty. */
GPtrArray *ulp_sweep_cache_faulty(const UlpSweepCache *cache, const UlpRow *row);

/* The sweep of the first pass with the cell's worst grade; NULL if nothing was measured. */
const UlpSweep *ulp_cell_worst_sweep(const UlpSweepCell *cell);
bool ulp_cell_is_inaccurate(const UlpSweepCell *cell);
/* It is inaccurate, and the program uses it. */
bool ulp_cell_is_faulty(const UlpSweepCell *cell);
/* It was tried and could not be measured, although the device claims to support it. */
bool ulp_cell_has_failed(const UlpSweepCell *cell);
/* The program does not use it, or it was measured without a fault. */
bool ulp_cell_passes(const UlpSweepCell *cell);

/* For sentences: "GELU", "sqrt in f64". Translated. */
char *ulp_tested_function_title(const UlpTestedFunction *function);
