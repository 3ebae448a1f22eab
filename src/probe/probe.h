/* A probe's descriptor. The command line's options and the window's controls come from it. To
 * register `const UlpProbe ulp_probe_NAME`, add NAME to Meson's `probes` list. All titles and help
 * pass through gettext where they are shown. */
#pragma once

#include "probe/job.h"

typedef enum {
    ULP_PARAMETER_TEXT,
    ULP_PARAMETER_FORMULA,
    ULP_PARAMETER_INTEGER, /* from `minimum` to `maximum` */
    ULP_PARAMETER_NUMBER,  /* from `minimum` to `maximum` */
    ULP_PARAMETER_CHOICE,  /* one of `choices` */
    ULP_PARAMETER_SWITCH,  /* "true" or absent */
    ULP_PARAMETER_DEVICE,  /* an ID */
    ULP_PARAMETER_FLAGS,   /* an option string; unknown flags in a report need the user's consent */
    ULP_PARAMETER_DATA,    /* a file or pasted text: a UlpData of the request */
    ULP_PARAMETER_SOURCE,  /* data that runs as code; in a report, it needs the user's consent */
} UlpParameterKind;

typedef struct {
    const char *value;
    const char *title;
} UlpChoice;

typedef struct {
    const char *name; /* also the option: --name */
    const char *title;
    const char *help;
    UlpParameterKind kind;
    const char *fallback;    /* the default; NULL leaves the parameter absent */
    const char *placeholder; /* in --help: "LO:HI"; NULL for the kind's own */
    double minimum, maximum;
    const UlpChoice *choices; /* the last has a NULL value */
    bool required;
    bool repeated;
    /* Given without an option. Where it is `repeated` too, it takes all that are left; where it is
     * `one_run_each`, the command line makes a request of each. */
    bool positional;
    bool one_run_each;
    bool advanced; /* the window folds its control away */
} UlpParameter;

/* The side that a device is compared with. Keys that start with cpu_ are never affected. */
#define ULP_AGAINST_PARAMETERS                                                                     \
    {.name = "against",                                                                            \
     .title = N_("Compare with"),                                                                  \
     .help = N_("The device to plot in place of the CPU"),                                         \
     .kind = ULP_PARAMETER_DEVICE,                                                                 \
     .advanced = true},                                                                            \
    {                                                                                              \
        .name = "against-flags", .title = N_("Its flags"),                                         \
        .help = N_("Build flags for the device that is compared with"),                            \
        .kind = ULP_PARAMETER_FLAGS, .advanced = true                                              \
    }

typedef enum {
    ULP_PAGE_CHECKUP,
    ULP_PAGE_FUNCTIONS,
    ULP_PAGE_SIMULATIONS,
    ULP_PAGE_CASE,
} UlpPage;

typedef enum {
    /* request->device is an ID by the time the probe runs, and the device has the type. */
    ULP_DEVICE_REQUIRED,
    /* request->device stays as given: NULL, an ID or a word of the probe's own, such as "all". */
    ULP_DEVICE_OPTIONAL,
    ULP_DEVICE_UNUSED,
} UlpDeviceUse;

typedef struct {
    const char *name; /* also the command */
    const char *title;
    const char *help; /* one sentence */
    UlpPage page;
    const UlpParameter *parameters; /* the last has a NULL name */
    UlpDeviceUse device_use;
    bool takes_f16;
    bool prefers_f64;  /* f64 unless the user picks a type; f32 on a device without f64 */
    bool informs_only; /* its findings never make the exit status 1 */
    bool concurrent;   /* it times nothing, so several of its requests may run at once */

    /* Adds results and findings to the job's report. The request has been completed. */
    bool (*run)(UlpJob *job, const UlpRequest *request, GError **error);

    /* Optional: starts the builds that `run` will need, without waiting or failing. */
    void (*prepare)(UlpJob *job, const UlpRequest *request);
    /* Optional: the same for all of a run's requests (UlpRequest) on one device, at once. */
    void (*prepare_all)(UlpDevice *device, const GPtrArray *requests);
} UlpProbe;

/* NULL if there is none. */
const UlpParameter *ulp_probe_parameter(const UlpProbe *probe, const char *name);

/* Checks the request against the descriptor, and adds the defaults. */
bool ulp_probe_complete(const UlpProbe *probe, UlpRequest *request, GError **error);

bool ulp_parameter_is_data(const UlpParameter *parameter);

/* The values of a choice, joined. */
char *ulp_parameter_choices(const UlpParameter *parameter, const char *separator);
