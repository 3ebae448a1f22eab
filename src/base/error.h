/* The one error domain. A message is a whole, translated sentence that names the cause. */
#pragma once

#include <glib.h>
#include <stdbool.h>

#define ULP_ERROR (ulp_error_quark())

typedef enum {
    ULP_ERROR_INPUT,       /* the user's formula, option or file is at fault */
    ULP_ERROR_UNSUPPORTED, /* the device lacks what was asked for */
    ULP_ERROR_BUILD,       /* the device's compiler refused the source or a flag */
    ULP_ERROR_DRIVER,      /* a driver call failed */
    ULP_ERROR_CRASHED,     /* the worker died; the next call starts another */
    ULP_ERROR_TIMEOUT,     /* the worker stopped answering and was killed */
} UlpErrorCode;

GQuark ulp_error_quark(void);

/* Sets `error` and returns false, so that a failure is one statement. */
bool ulp_fail(GError **error, UlpErrorCode code, const char *format, ...) G_GNUC_PRINTF(3, 4);
