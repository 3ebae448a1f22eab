#include "run/registry.h"

const UlpProbe *ulp_probe_find(const char *name)
{
    for (const UlpProbe *const *probe = ulp_probes(); *probe != NULL; probe++)
        if (g_strcmp0((*probe)->name, name) == 0)
            return *probe;
    return NULL;
}
