/* `kernel`: the user's own kernel or compute shader, under other flags, conditions and devices. */
#include "base/error.h"
#include "diagnosis/examples.h"
#include "diagnosis/kernel/check.h"
#include "diagnosis/kernel/setup.h"
#include "model/flags.h"
#include "probe/difference/data.h"
#include "probe/kernel/binding.h"
#include "probe/kernel/declarations.h"
#include "probe/kernel/source.h"

static bool may_run_on(const UlpRequest *request, const UlpDeviceInfo *info, UlpApi api,
                       GError **error)
{
    if (info->api != api)
        return ulp_fail(
            error, ULP_ERROR_INPUT,
            _("This kernel is written for %s, which %s (%s) does not run. Choose another device."),
            ulp_api_title(api), info->id, info->name);
    return !info->drives_display || ulp_request_switch(request, "risk-display") ||
           ulp_fail(
               error, ULP_ERROR_INPUT,
               _("%s may draw your display. A kernel that never ends or writes out of bounds can "
                 "freeze the screen or end your session. Save your work, then add --risk-display."),
               info->name);
}

/* The device that was asked for, else the first GPU that runs the language, else any that does. */
static UlpDevice *find_device(UlpJob *job, const UlpRequest *request, UlpApi api, GError **error)
{
    const char *id = request->device;
    if (id == NULL) {
        g_autoptr(GPtrArray) devices =
            ulp_machine_list(job->machine, NULL, NULL, job->cancellable, error);
        if (devices == NULL)
            return NULL;
        const UlpDeviceInfo *best = NULL;
        for (guint i = 0; i < devices->len; i++) {
            const UlpDeviceInfo *info = ulp_device_info(devices->pdata[i]);
            if (info->api == api && (best == NULL || info->gpu > best->gpu))
                best = info;
        }
        if (best == NULL) {
            ulp_fail(error, ULP_ERROR_UNSUPPORTED,
                     _("This kernel is written for %s, and no such device was found."),
                     ulp_api_title(api));
            return NULL;
        }
        id = best->id;
    }
    UlpDevice *device = ulp_job_device(job, id, error);
    return device != NULL && may_run_on(request, ulp_device_info(device), api, error) ? device
                                                                                      : NULL;
}

/* The other devices to run it on (UlpDevice). */
static GPtrArray *find_others(UlpJob *job, const UlpRequest *request, const UlpDevice *own,
                              GError **error)
{
    const UlpApi api = ulp_device_info(own)->api;
    const char *against = ulp_request_get(request, "against");
    g_autoptr(GPtrArray) others = g_ptr_array_new();
    if (against != NULL) {
        UlpDevice *device = ulp_job_device(job, against, error);
        if (device == NULL || !may_run_on(request, ulp_device_info(device), api, error))
            return NULL;
        g_ptr_array_add(others, device);
    }
    if (!ulp_request_switch(request, "all-devices"))
        return g_steal_pointer(&others);
    g_autoptr(GPtrArray) devices =
        ulp_machine_list(job->machine, NULL, NULL, job->cancellable, error);
    for (guint i = 0; devices != NULL && i < devices->len; i++) {
        UlpDevice *device = devices->pdata[i];
        UlpDeviceInfo *info = ulp_device_info(device);
        if (device == own || info->api != api || g_ptr_array_find(others, device, NULL))
            continue;
        if (!may_run_on(request, info, api, error))
            return NULL;
        ulp_report_add_device(job->report, info);
        g_ptr_array_add(others, device);
    }
    return devices != NULL ? g_steal_pointer(&others) : NULL;
}

/* A launch in too few dimensions leaves a sound kernel's output unwritten. */
static bool check_dimensions(const UlpKernelCheck *check, GError **error)
{
    const UlpKernelLaunch *launch = check->harness->launch;
    const unsigned needed = ulp_kernel_dimensions(launch->files, launch->kernel).of_launch;
    bool unwritten = false;
    for (guint i = 0; i < check->findings->len; i++) {
        const UlpFinding *finding = check->findings->pdata[i];
        unwritten |= finding->cause == ULP_CAUSE_UNWRITTEN_OUTPUT;
    }
    return !unwritten || needed <= launch->grid.dimensions ||
           ulp_fail(error, ULP_ERROR_INPUT,
                    needed == 2 ? _("The kernel needs a second dimension of threads. Give it as in "
                                    "--threads 640x480, or leave --threads out.")
                                : _("The kernel needs a third dimension of threads. Give it as in "
                                    "--threads 64x64x16, or leave --threads out."));
}

static bool examine(UlpKernelCheck *check, const GPtrArray *others, bool typed, GError **error)
{
    const UlpKernelLaunch *launch = check->harness->launch;
    const UlpKernelOutput *outcome = check->outcome;
    g_autofree char *title = g_strdup_printf(_("Kernel %s"), launch->kernel);
    ulp_kernel_check_start(check, title);
    ulp_result_add_text(check->result, "kernel", NULL, launch->kernel);
    ulp_result_add_text(check->result, "outcome", NULL,
                        outcome->timed_out         ? "timed-out"
                        : outcome->failure != NULL ? "crashed"
                                                   : "finished");
    ulp_kernel_describe_launch(launch, check->result);
    if (outcome->failure == NULL && ulp_kernel_launch_is_made_up(launch) && outcome->overrun < 0 &&
        !ulp_kernel_wrote(launch, outcome))
        ulp_kernel_check_add_finding(check, ULP_CAUSE_UNKNOWN, ULP_DEGRADED, true, "%s",
                                     _("The kernel changed no output, so nothing was tested."));
    else if (!ulp_kernel_check_run(check, others, error))
        return false;
    if (check->harness->interruption != NULL) {
        g_propagate_error(error, g_error_copy(check->harness->interruption));
        return false;
    }
    if (!check_dimensions(check, error))
        return false;
    const UlpDeviceInfo *info = ulp_device_info(check->asked.device);
    if (info->max_loop_rounds > 0 && check->findings->len > 0)
        ulp_finding_add_detail(
            check->findings->pdata[0],
            _("This driver ends a thread’s loops early after %zu rounds in all."),
            (size_t)info->max_loop_rounds);
    if (!typed && check->findings->len > 0)
        ulp_finding_add_detail(
            check->findings->pdata[0], "%s",
            _("This driver does not tell what the buffers hold, so their types were not checked."));
    ulp_kernel_qualify_findings(check);
    ulp_kernel_check_finish(check);
    return true;
}

static UlpApi api_of(const GPtrArray *files)
{
    const char *source = ulp_source_file(files, 0)->text;
    g_autoptr(GArray) own = ulp_kernel_declarations(source);
    const UlpApi api = ulp_kernel_source_api(source);
    for (guint i = 1; own->len == 0 && i < files->len; i++) {
        const char *header = ulp_source_file(files, i)->text;
        g_autoptr(GArray) declared = ulp_kernel_declarations(header);
        if (declared->len > 0)
            return ulp_kernel_source_api(header);
    }
    return api;
}

static bool run(UlpJob *job, const UlpRequest *given, GError **error)
{
    if (given->fma == ULP_FMA_FORCED)
        return ulp_fail(error, ULP_ERROR_INPUT,
                        _("FMA cannot be forced on your own kernel. Set it to default or off, and "
                          "write fma() where you want one."));
    g_autoptr(UlpRequest) request = ulp_request_copy(given);
    g_auto(UlpKernelLaunch) launch = {.files =
                                          ulp_kernel_read_files(request, job->cancellable, error)};
    UlpDevice *device =
        launch.files != NULL ? find_device(job, request, api_of(launch.files), error) : NULL;
    g_autoptr(GPtrArray) others = device != NULL ? find_others(job, request, device, error) : NULL;
    g_auto(UlpHarness) harness = {.launch = &launch,
                                  .time_limit = ulp_request_number(request, "time-limit"),
                                  .cancellable = job->cancellable};
    UlpKernelTrial asked = {.device = device,
                            .flags = ulp_request_flags(request),
                            .fma = request->fma,
                            .poison = ULP_POISON};
    g_auto(UlpSignature) signature = {0};
    if (others == NULL || !ulp_kernel_choose(&harness, &launch, &asked, request, error) ||
        !ulp_signature_read(&harness, &asked, &signature, error) ||
        !ulp_kernel_bind(&harness, &launch, &asked, &signature, request, error))
        return false;
    asked.grid = launch.grid;
    g_autoptr(UlpKernelOutput) outcome = ulp_harness_run(&harness, &asked, error);
    g_auto(UlpKernelCheck) check = {.job = job,
                                    .request = request,
                                    .harness = &harness,
                                    .asked = asked,
                                    .outcome = outcome,
                                    .repeats = ulp_request_integer(request, "repeat"),
                                    .skips_checker = ulp_request_switch(request, "no-checker")};
    if (outcome == NULL || !examine(&check, others, ulp_signature_is_typed(&signature), error))
        return false;
    g_ptr_array_add(job->report->requests, ulp_request_copy(request));
    return true;
}

static const UlpParameter parameters[] = {
    {.name = "source",
     .title = N_("Kernel"),
     .help = N_("A file of OpenCL C or CUDA C++, or a GLSL compute shader"),
     .kind = ULP_PARAMETER_SOURCE,
     .required = true,
     .positional = true},
    {.name = "arg",
     .title = N_("Arguments"),
     .help = N_("In order, or after “NAME: ”: “i32 = 1024”, “in f32[1024] = linear(0, 1)”, "
                "“in f32[] = data(1)”, “out f32[1024]”, “inout f32[1] = 0”, “local f32[64]”, "
                "“out image f32x4[640x480]”. The others are made up"),
     .kind = ULP_PARAMETER_TEXT,
     .placeholder = "ARGUMENT",
     .repeated = true},
    {.name = "header",
     .title = N_("Header"),
     .help = N_("A file that it includes, other than those beside it or found through -I"),
     .kind = ULP_PARAMETER_SOURCE,
     .repeated = true,
     .advanced = true},
    {.name = "data",
     .title = N_("Data"),
     .help = N_("A file of numbers for an argument; the first is data(1)"),
     .kind = ULP_PARAMETER_DATA,
     .repeated = true},
    {.name = "threads",
     .title = N_("Threads"),
     .help = N_("How many threads to start, as in 1024 or 640x480; 0 to go by the arguments"),
     .kind = ULP_PARAMETER_TEXT,
     .fallback = "0",
     .placeholder = "SIZE",
     .advanced = true},
    {.name = "group-size",
     .title = N_("Group size"),
     .help = N_("Threads in a work-group or block, as in 256 or 16x8; 0 for the size that the "
                "kernel requires, or else one that divides them"),
     .kind = ULP_PARAMETER_TEXT,
     .fallback = "0",
     .placeholder = "SIZE",
     .advanced = true},
    {.name = "offset",
     .title = N_("Offset"),
     .help = N_("Where OpenCL's global index starts, as in 16 or 16x8"),
     .kind = ULP_PARAMETER_TEXT,
     .placeholder = "SIZE",
     .advanced = true},
    {.name = "shared",
     .title = N_("Shared memory"),
     .help = N_("Bytes of dynamic shared memory for a CUDA block"),
     .kind = ULP_PARAMETER_INTEGER,
     .placeholder = "BYTES",
     .maximum = 1 << 20,
     .advanced = true},
    {.name = "name",
     .title = N_("Kernel to run"),
     .help = N_("Which kernel to run, where the source has several; a template as in scale<float>"),
     .kind = ULP_PARAMETER_TEXT,
     .placeholder = "NAME",
     .advanced = true},
    {.name = "repeat",
     .title = N_("Runs"),
     .help = N_("How often to run it unchanged, to expose a race"),
     .kind = ULP_PARAMETER_INTEGER,
     .fallback = "10",
     .minimum = 2,
     .maximum = 10000,
     .advanced = true},
    {.name = "no-checker",
     .title = N_("Skip the checker"),
     .help = N_("Do not run it under Oclgrind or compute-sanitizer"),
     .kind = ULP_PARAMETER_SWITCH,
     .advanced = true},
    {.name = "time-limit",
     .title = N_("Time limit (s)"),
     .help = N_("How long one run may take before it is stopped"),
     .kind = ULP_PARAMETER_NUMBER,
     .fallback = "10",
     .placeholder = "SECONDS",
     .minimum = 0.1,
     .maximum = 3600,
     .advanced = true},
    {.name = "against",
     .title = N_("Compare with"),
     .help = N_("Another device to run it on"),
     .kind = ULP_PARAMETER_DEVICE,
     .advanced = true},
    {.name = "all-devices",
     .title = N_("All devices"),
     .help = N_("Also run it on every other device that takes its language"),
     .kind = ULP_PARAMETER_SWITCH,
     .role = ULP_PARAMETER_ROLE_ALL_DEVICES},
    {.name = "risk-display",
     .title = N_("Risk the display"),
     .help = N_("Run it even on a GPU that draws the display"),
     .kind = ULP_PARAMETER_SWITCH,
     .advanced = true,
     .role = ULP_PARAMETER_ROLE_RISK_DISPLAY},
    ULP_IMPORT_PARAMETERS,
    {0},
};

/* Not concurrent: a neighbour's load would count against the time limit. */
static const UlpProbeField fields[] = {
    {"source", .hint = N_("Paste OpenCL C, CUDA or GLSL, or drop a file")},
    {"arg", N_("Arguments, one on each line"),
     "in f32[1024] = linear(0, 1)\nin f32[] = data(1)\nout f32[1024]\ni32 = 1024",
     .refers_to = "data"},
    {0},
};

const UlpProbe ulp_probe_kernel = {
    .name = "kernel",
    .title = N_("Kernel"),
    .help = N_("Runs your own kernel to find races, unwritten output and the flags at fault."),
    .page = ULP_PAGE_CASE,
    .parameters = parameters,
    .device_use = ULP_DEVICE_OPTIONAL,
    .hides_type = true,
    .activity = N_("Running the kernel…"),
    .fields = fields,
    .examples = ulp_kernel_examples,
    .run = run,
};
