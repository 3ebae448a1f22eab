/* Finds the settings that take a fault away, by running it again under each. */
#pragma once

#include "model/device-info.h"
#include "model/finding.h"

/* Runs the experiment as `request` says, and tells whether the fault shows. */
typedef bool (*UlpRemedyTest)(const UlpRequest *request, gpointer context, bool *shows,
                              GError **error);

/* Fills the finding's guilty flags, and its fix if any setting proves to be one. It tries fewer
 * flags first, then FMA off and correctly rounded division. The fault must show under `request`. */
bool ulp_remedy_find(const UlpDeviceInfo *device, const UlpRequest *request, UlpRemedyTest test,
                     gpointer context, UlpFinding *finding, GError **error);
