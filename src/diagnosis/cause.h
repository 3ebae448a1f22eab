/* Why a device gives what it gives for one row of inputs. A cause is shown, never guessed: the CPU
 * reproduces the device's bits, the device's single operations do, or one switch removes the
 * difference. */
#pragma once

#include "formula/formula.h"
#include "probe/job.h"

typedef struct {
    UlpCause cause;
    char *evidence; /* translated: one sentence on how it was shown; or NULL */
} UlpShownCause;

/* `got` came from `device` under the request's flags, FMA setting and type. May build and run the
 * formula under other settings. Threads may share the job. */
bool ulp_cause_show(const UlpJob *job, UlpDevice *device, const UlpFormula *formula,
                    const UlpRequest *request, const double *row, double got, UlpShownCause *shown,
                    GError **error);

void ulp_shown_cause_clear(UlpShownCause *shown);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(UlpShownCause, ulp_shown_cause_clear)
