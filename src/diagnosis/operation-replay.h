/* Per-operation replay: evaluates a formula for one row, with the device's result for each
 * operation run alone. If that gives the device's value, the operations are the cause, and swapping
 * each for the CPU's shows which. If not, the compiler may have rewritten the formula. */
#pragma once

#include "formula/formula.h"
#include "probe/job.h"

typedef enum {
    ULP_REPLAY_UNDECIDED,
    ULP_REPLAY_SAME_BITS, /* the operations give the device's result */
    ULP_REPLAY_NEARLY,    /* they make most of its difference from the CPU's */
    ULP_REPLAY_REWRITTEN, /* another order gives it, or their rounding cannot */
} UlpReplayOutcome;

typedef struct {
    UlpReplayOutcome outcome;
    bool never_fuses; /* under these settings; false if that was not tried */
    /* For SAME_BITS and NEARLY, the operation that matters most. */
    UlpCause cause;
    unsigned node;
    double node_value, node_cpu_value; /* from the same operands */
    bool decisive; /* the CPU's results for the cause's operations remove 99 % of the difference */
    UlpCauses others; /* of the other operations that change the result */
    /* For SAME_BITS: the cause's operations give allowed results, and the others too, or fuse. */
    bool allowed;
} UlpOperationReplay;

/* `got` came from `device` under the request's settings, and is not the CPU's value. */
bool ulp_operation_replay(const UlpJob *job, UlpDevice *device, const UlpFormula *formula,
                          const UlpRequest *request, const double *row, double got,
                          UlpOperationReplay *replay, GError **error);
