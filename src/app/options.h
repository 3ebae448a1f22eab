/* The `ulpscope` command line. */
#pragma once

#include "device/machine.h"

/* Text is NULL, and numbers are 0, where not given. */
typedef struct {
    GStrv files;
    char *page;
    char *device;
    char *flags;
    bool has_fma;
    UlpFma fma;
    UlpRequest *request; /* what --probe, --formula, --type and --set describe */
    int result;          /* of the report, from 0; or -1 */
    int width, height;
    bool dark;
    char *screenshot;
    double timeout;
    char *nvrtc;
    bool version;
} UlpOptions;

/* `arguments` starts with the program's name. */
UlpOptions *ulp_options_parse(char *const *arguments, GError **error);
UlpOptions *ulp_options_new(void);
void ulp_options_free(UlpOptions *options);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(UlpOptions, ulp_options_free)
