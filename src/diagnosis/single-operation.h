/* Runs single operations of a formula on a device, each in a kernel of its own. */
#pragma once

#include "formula/graph.h"
#include "probe/job.h"

typedef struct UlpOperationRunner UlpOperationRunner;

typedef struct {
    double value;
    UlpCause cause; /* `none` if the value is the CPU's */
    bool allowed;   /* for another value: see ulp_operation_is_allowed */
} UlpOperationValue;

/* Keeps the pointers, and starts the builds. `values` holds the CPU's value of each node. NULL if
 * the formula has too many operations to run them while the user waits. */
UlpOperationRunner *ulp_operation_runner_new(const UlpJob *job, UlpDevice *device,
                                             const UlpFormula *formula, const UlpRequest *request,
                                             const long double *values);

/* False if the device has failed. After a failure, the runner returns the CPU's values. */
bool ulp_operation_runner_check(const UlpOperationRunner *runner, GError **error);

void ulp_operation_runner_free(UlpOperationRunner *runner);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(UlpOperationRunner, ulp_operation_runner_free)

/* The device's result for a node other than an input, given the `values` of earlier nodes. An
 * operation that every device rounds alike is not run. */
UlpOperationValue ulp_operation_runner_run(UlpOperationRunner *runner, unsigned index,
                                           const long double *values);

/* Whether the device fuses a product into a sum at all, under the request's settings. */
bool ulp_operation_runner_fuses(UlpOperationRunner *runner);

/* Whether it is, or has, a divide, a root or a library function. */
bool ulp_node_may_be_approximated(const UlpNode *node);
bool ulp_formula_may_be_approximated(const UlpFormula *formula);
