#include "sweeps.h"

UlpSweep *test_measure(UlpDevice *device, UlpRequest *request)
{
    g_autoptr(GError) error = NULL;
    const UlpJob job = {.machine = test_machine()};
    UlpSweep *sweep = ulp_sweep_measure(&job, device, request, ULP_SWEEP_TOTALS, &error);
    g_assert_no_error(error);
    ulp_request_free(request);
    return sweep;
}
