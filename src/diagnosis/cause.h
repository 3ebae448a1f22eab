/* Why a device gives what it gives for one row of inputs. A cause is proved if the CPU reproduces
 * the device's bits in only one way, if the device's single operations do, or if one switch removes
 * the difference. Any other is only possible. */
#pragma once

#include "formula/formula.h"
#include "probe/job.h"

typedef struct {
    UlpCause cause;
    char *evidence; /* translated: what shows it; or NULL */
    bool proved;
    bool allowed;              /* a longer formula only magnifies what its operations may give */
    UlpCauses rivals;          /* unless proved */
    const char *deciding_test; /* likewise; translated */
} UlpShownCause;

/* `got` came from `device` under the request's flags, FMA setting and type. May build and run the
 * formula under other settings. Threads may share the job. */
bool ulp_cause_show(const UlpJob *job, UlpDevice *device, const UlpFormula *formula,
                    const UlpRequest *request, const double *row, double got, UlpShownCause *shown,
                    GError **error);

/* For a `got` whose error is of the size that the formula makes of any rounding. */
UlpShownCause ulp_cause_ill_conditioned(const UlpFormula *formula, UlpType type, const double *row,
                                        double got);

/* Gives a finding that has its grade the cause, with its evidence, rivals and deciding test. */
void ulp_shown_cause_apply(const UlpShownCause *shown, UlpFinding *finding);

void ulp_shown_cause_clear(UlpShownCause *shown);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(UlpShownCause, ulp_shown_cause_clear)

/* The distance between two results: 0 only for the same one, and infinite if either is special. */
long double ulp_gap(double a, double b);

/* Whether a change that takes a difference from `before` to `after` removes at least 99 % of it. */
bool ulp_change_proves(long double before, long double after);
