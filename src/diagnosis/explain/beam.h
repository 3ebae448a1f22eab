/* Evaluates a formula in every way that a suspicion allows. Ways that agree on all the values still
 * needed are merged, which keeps their number small; beyond a bound, the unlikeliest are dropped.
 */
#pragma once

#include "diagnosis/explain/printed.h"
#include "diagnosis/explain/suspect.h"

typedef struct {
    const UlpSubject *subject;
    UlpPrinted got;
    GCancellable *cancellable;
    size_t work_left; /* in operations tried */
    bool cut_short;
} UlpHunt;

/* Takes `work` from what is left; false, and cut short, if there was not so much. */
bool ulp_hunt_spend(UlpHunt *hunt, size_t work);

/* The way to the user's value with the fewest twists, or NULL. `active`, unless NULL, gets whether
 * the suspect changed any value at all. */
UlpExplanation *ulp_beam_search(UlpHunt *hunt, const UlpSuspect *suspect, bool *active);
