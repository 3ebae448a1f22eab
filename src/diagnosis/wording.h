/* Translated sentences that `sweep` and `eval` share. */
#pragma once

#include "model/finding.h"
#include "probe/sweep/sweep.h"

/* Whether nothing in the sweep goes against limits that are rough. */
bool ulp_sweep_is_rough_but_allowed(const UlpSweep *sweep);

/* The sentence that follows a fault which is allowed. */
const char *ulp_allowed_sentence(UlpApi api);

/* Adds whose fault it is, by the vendor's documented limit. `allowed`: rough but allowed. */
void ulp_finding_add_limit(UlpFinding *finding, const UlpLimit *limit, UlpLimitVerdict verdict,
                           bool allowed);

/* Adds what the finding's cause means, worded by its evidence. */
void ulp_finding_add_meaning(UlpFinding *finding);

/* The formula, cut short to fit into a sentence. */
char *ulp_formula_label(const char *text);

/* The decimal digits that a relative error leaves. */
int ulp_digits_kept(UlpType type, double error);
