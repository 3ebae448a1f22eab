#include "plot/caption.h"

#include "model/flags.h"

char *ulp_device_caption(const UlpReport *report, const char *id)
{
    const UlpDeviceInfo *device = ulp_report_device(report, id);
    return device != NULL ? ulp_device_info_title(device) : g_strdup(id);
}

char *ulp_result_caption(const UlpReport *report, const UlpResult *result)
{
    const UlpRequest *request = result->request;
    const char *type = ulp_format(request->type)->name;
    g_autofree char *device = ulp_device_caption(report, request->device);
    if (device == NULL)
        return g_strdup(type);
    g_autofree char *flags = ulp_flags_title(ulp_request_flags(request), request->fma);
    return g_strjoin(", ", device, flags, type, NULL);
}
