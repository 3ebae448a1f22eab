/* Runs single operations of a formula on a device, each in a kernel of its own. */
#pragma once

#include "formula/graph.h"
#include "probe/job.h"

typedef struct UlpGauge UlpGauge;

typedef struct {
    double value;
    UlpCause cause; /* `none` if the value is the CPU's */
} UlpReading;

/* Keeps the pointers, and starts the builds. `values` holds the CPU's value of each node. NULL if
 * the formula has too many operations to run them while the user waits. */
UlpGauge *ulp_gauge_new(const UlpJob *job, UlpDevice *device, const UlpFormula *formula,
                        const UlpRequest *request, const long double *values);

/* False if the device failed at any point, since when readings have been the CPU's. */
bool ulp_gauge_check(const UlpGauge *gauge, GError **error);

void ulp_gauge_free(UlpGauge *gauge);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(UlpGauge, ulp_gauge_free)

/* What the device makes of a node other than an input, given the `values` of the nodes before it.
 * An operation that every device rounds alike is not run. */
UlpReading ulp_gauge_read(UlpGauge *gauge, unsigned index, const long double *values);

/* Whether the device fuses a product into a sum at all, under the request's settings. */
bool ulp_gauge_fuses(UlpGauge *gauge);

/* Whether it is, or has, a divide, a root or a library function. */
bool ulp_node_may_be_approximated(const UlpNode *node);
bool ulp_formula_may_be_approximated(const UlpFormula *formula);
