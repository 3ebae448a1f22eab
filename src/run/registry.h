/* Every probe of Meson's `probes` list. */
#pragma once

#include "probe/probe.h"

/* Every probe, then NULL. */
const UlpProbe *const *ulp_probes(void);

/* NULL if there is none. */
const UlpProbe *ulp_probe_find(const char *name);
