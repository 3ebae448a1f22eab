#include "base/error.h"

GQuark ulp_error_quark(void)
{
    return g_quark_from_static_string("ulp-error");
}

bool ulp_fail(GError **error, UlpErrorCode code, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_propagate_error(error, g_error_new_valist(ULP_ERROR, code, format, arguments));
    va_end(arguments);
    return false;
}
