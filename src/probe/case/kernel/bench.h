/* Runs a user's kernel, again and again under other conditions, in a worker of its own. */
#pragma once

#include "device/device.h"
#include "probe/case/difference.h"
#include "probe/case/kernel/arguments.h"

/* The conditions of one run. */
typedef struct {
    UlpDevice *device;
    const char *flags;
    UlpFma fma;
    size_t group_size;
    uint32_t poison; /* fills the outputs, and the margin behind every buffer */
} UlpTrial;

typedef struct {
    char *failure; /* translated: why the run gave nothing; or NULL */
    bool timed_out;
    uint8_t *outputs[ULP_MAX_ARGUMENTS]; /* by argument; NULL for those that are no output */
    int overrun;                         /* an output whose margin was written to; or -1 */
} UlpOutcome;

void ulp_outcome_free(UlpOutcome *outcome);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(UlpOutcome, ulp_outcome_free)

/* The caller sets the first part, which must outlive the bench, and zeroes the rest. */
typedef struct {
    const char *source;
    const char *kernel;
    const GArray *arguments; /* UlpKernelArgument */
    size_t items;
    double time_limit; /* seconds for one launch */
    GCancellable *cancellable;

    /* Of the first build. */
    char *log;
    char *assembly;
    bool types_checked;

    const UlpDevice *device;
    UlpDevice *isolated;
} UlpBench;

void ulp_bench_clear(UlpBench *bench);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(UlpBench, ulp_bench_clear)

/* A kernel that crashes or does not end gives an outcome with a failure, and its worker is killed.
 * One that does not build, or does not suit its arguments, is an error. */
UlpOutcome *ulp_bench_run(UlpBench *bench, const UlpTrial *trial, GError **error);

/* How one output of two outcomes compares. */
UlpDifference *ulp_bench_difference(const UlpBench *bench, guint argument, const UlpOutcome *first,
                                    const UlpOutcome *second);
