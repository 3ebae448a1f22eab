/* The wrapped calls, each of which can be made to crash, hang, print, fail or do nothing. */
#include "driver.h"

#include <signal.h>
#include <stdatomic.h>
#include <stdio.h>
#include <sys/resource.h>
#include <unistd.h>

/* A call's status, unless the real driver is to answer. */
typedef enum {
    PROCEED = 1,
    SKIP = CL_SUCCESS,
    FAIL = CL_OUT_OF_RESOURCES,
    NO_MEMORY = CL_OUT_OF_HOST_MEMORY,
} Outcome;

static GMutex lock;
static GHashTable *program_texts; /* cl_program: its source, then its options */

static void remember(cl_program program, const char *text, bool append)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&lock);
    const char *before = append ? g_hash_table_lookup(program_texts, program) : NULL;
    g_hash_table_insert(program_texts, program,
                        g_strjoin("\n", before != NULL ? before : "", text, NULL));
}

static bool is_chosen(cl_program program)
{
    const char *wanted = g_getenv("TEST_DRIVER_WHEN");
    if (wanted == NULL)
        return true;
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&lock);
    const char *text = g_hash_table_lookup(program_texts, program);
    return text != NULL && strstr(text, wanted) != NULL;
}

static Outcome act(const char *call, const char *action)
{
    const char *witness = g_getenv("TEST_DRIVER_WITNESS");
    if (witness != NULL) {
        g_autofree char *process = g_strdup_printf("%d", getpid());
        g_file_set_contents_full(witness, process, -1, G_FILE_SET_CONTENTS_CONSISTENT, 0600, NULL);
    }
    if (g_str_equal(action, "crash")) {
        setrlimit(RLIMIT_CORE, &(struct rlimit){0});
        /* Some drivers catch the signal. */
        signal(SIGSEGV, SIG_DFL);
        raise(SIGSEGV);
    }
    if (g_str_equal(action, "hang"))
        for (;;)
            pause();
    if (g_str_equal(action, "print")) {
        dprintf(STDOUT_FILENO, "The test driver speaks in %s.\n", call);
        dprintf(STDERR_FILENO, "The test driver speaks in %s.\n", call);
        return PROCEED;
    }
    if (g_str_equal(action, "no-memory"))
        return NO_MEMORY;
    if (!g_str_equal(action, "fail") && !g_str_equal(action, "skip"))
        g_error("The test driver has no action named %s", action);
    return g_str_equal(action, "fail") ? FAIL : SKIP;
}

static Outcome intercept(const char *call, atomic_uint *calls, cl_program program)
{
    if (!is_chosen(program))
        return PROCEED;
    const unsigned time = ++*calls;
    g_auto(GStrv) items = driver_list("TEST_DRIVER_CALLS");
    for (char **item = items; *item != NULL; item++) {
        g_auto(GStrv) parts = g_strsplit(*item, ":", 3);
        if (g_strv_length(parts) >= 2 && g_str_equal(parts[0], call) &&
            (parts[2] == NULL || g_ascii_strtoull(parts[2], NULL, 10) == time))
            return act(call, parts[1]);
    }
    return PROCEED;
}

static void *refuse(Outcome outcome, cl_int *status)
{
    if (status != NULL)
        *status = outcome != SKIP ? outcome : FAIL;
    return NULL;
}

/* The first statement of a call that returns a status, and of one that returns an object. */
#define INTERCEPT(call, program)                                                                   \
    static atomic_uint calls;                                                                      \
    const Outcome outcome = intercept(#call, &calls, program);                                     \
    if (outcome != PROCEED)                                                                        \
    return outcome
#define INTERCEPT_CREATION(call, program)                                                          \
    static atomic_uint calls;                                                                      \
    const Outcome outcome = intercept(#call, &calls, program);                                     \
    if (outcome != PROCEED)                                                                        \
    return refuse(outcome, status)

#define EVENTS cl_uint waits, const cl_event *wait_list, cl_event *event

static cl_int get_device_ids(cl_platform_id platform, cl_device_type type, cl_uint room,
                             cl_device_id *devices, cl_uint *count)
{
    INTERCEPT(clGetDeviceIDs, NULL);
    return driver_device_ids(platform, type, room, devices, count);
}

static cl_int get_device_info(cl_device_id device, cl_device_info name, size_t room, void *value,
                              size_t *size)
{
    INTERCEPT(clGetDeviceInfo, NULL);
    return driver_device_info(device, name, room, value, size);
}

static cl_context create_context(const cl_context_properties *properties, cl_uint count,
                                 const cl_device_id *devices,
                                 void (*notify)(const char *, const void *, size_t, void *),
                                 void *data, cl_int *status)
{
    INTERCEPT_CREATION(clCreateContext, NULL);
    return driver_real.clCreateContext(properties, count, devices, notify, data, status);
}

static cl_command_queue create_queue(cl_context context, cl_device_id device,
                                     cl_command_queue_properties properties, cl_int *status)
{
    INTERCEPT_CREATION(clCreateCommandQueue, NULL);
    return driver_real.clCreateCommandQueue(context, device, properties, status);
}

static cl_mem create_buffer(cl_context context, cl_mem_flags flags, size_t size, void *content,
                            cl_int *status)
{
    INTERCEPT_CREATION(clCreateBuffer, NULL);
    return driver_real.clCreateBuffer(context, flags, size, content, status);
}

static cl_program create_program(cl_context context, cl_uint count, const char **strings,
                                 const size_t *lengths, cl_int *status)
{
    INTERCEPT_CREATION(clCreateProgramWithSource, NULL);
    g_autoptr(GString) source = g_string_new(NULL);
    for (cl_uint i = 0; i < count; i++)
        g_string_append_len(source, strings[i],
                            lengths != NULL && lengths[i] > 0 ? (gssize)lengths[i] : -1);
    g_autofree char *edited = driver_edit_source(source->str);
    const char *text = edited;
    cl_program program = driver_real.clCreateProgramWithSource(context, 1, &text, NULL, status);
    remember(program, source->str, false);
    return program;
}

static cl_int build_program(cl_program program, cl_uint count, const cl_device_id *devices,
                            const char *options, void (*notify)(cl_program, void *), void *data)
{
    const char *given = options != NULL ? options : "";
    remember(program, given, true);
    INTERCEPT(clBuildProgram, program);
    g_autofree char *edited = driver_edit_options(given);
    return driver_real.clBuildProgram(program, count, devices, edited, notify, data);
}

static cl_int get_program_info(cl_program program, cl_program_info name, size_t room, void *value,
                               size_t *size)
{
    INTERCEPT(clGetProgramInfo, program);
    return driver_real.clGetProgramInfo(program, name, room, value, size);
}

static cl_kernel create_kernel(cl_program program, const char *name, cl_int *status)
{
    INTERCEPT_CREATION(clCreateKernel, program);
    return driver_real.clCreateKernel(program, name, status);
}

static cl_program program_of(cl_kernel kernel)
{
    cl_program program = NULL;
    driver_real.clGetKernelInfo(kernel, CL_KERNEL_PROGRAM, sizeof(cl_program), &program, NULL);
    return program;
}

static cl_int set_argument(cl_kernel kernel, cl_uint index, size_t size, const void *value)
{
    INTERCEPT(clSetKernelArg, program_of(kernel));
    return driver_real.clSetKernelArg(kernel, index, size, value);
}

static cl_int launch(cl_command_queue queue, cl_kernel kernel, cl_uint dimensions,
                     const size_t *offset, const size_t *items, const size_t *group, EVENTS)
{
    static atomic_uint calls;
    const Outcome outcome = intercept("clEnqueueNDRangeKernel", &calls, program_of(kernel));
    if (outcome < SKIP)
        return outcome;
    if (driver_poses("narrow") && group != NULL && group[0] > DRIVER_NARROW_GROUP)
        return CL_INVALID_WORK_ITEM_SIZE;
    /* The caller may still wait for an event. */
    if (outcome == SKIP)
        return driver_real.clEnqueueMarkerWithWaitList(queue, waits, wait_list, event);
    return driver_real.clEnqueueNDRangeKernel(queue, kernel, dimensions, offset, items, group,
                                              waits, wait_list, event);
}

static cl_int read_buffer(cl_command_queue queue, cl_mem buffer, cl_bool blocking, size_t offset,
                          size_t size, void *content, EVENTS)
{
    INTERCEPT(clEnqueueReadBuffer, NULL);
    return driver_real.clEnqueueReadBuffer(queue, buffer, blocking, offset, size, content, waits,
                                           wait_list, event);
}

static cl_int write_buffer(cl_command_queue queue, cl_mem buffer, cl_bool blocking, size_t offset,
                           size_t size, const void *content, EVENTS)
{
    INTERCEPT(clEnqueueWriteBuffer, NULL);
    return driver_real.clEnqueueWriteBuffer(queue, buffer, blocking, offset, size, content, waits,
                                            wait_list, event);
}

static cl_int fill_buffer(cl_command_queue queue, cl_mem buffer, const void *pattern,
                          size_t pattern_size, size_t offset, size_t size, EVENTS)
{
    INTERCEPT(clEnqueueFillBuffer, NULL);
    return driver_real.clEnqueueFillBuffer(queue, buffer, pattern, pattern_size, offset, size,
                                           waits, wait_list, event);
}

static cl_int finish(cl_command_queue queue)
{
    INTERCEPT(clFinish, NULL);
    return driver_real.clFinish(queue);
}

static cl_int wait_for_events(cl_uint count, const cl_event *events)
{
    INTERCEPT(clWaitForEvents, NULL);
    return driver_real.clWaitForEvents(count, events);
}

static cl_int get_build_info(cl_program program, cl_device_id device, cl_program_build_info name,
                             size_t room, void *value, size_t *size)
{
    INTERCEPT(clGetProgramBuildInfo, program);
    return driver_real.clGetProgramBuildInfo(program, device, name, room, value, size);
}

static cl_int get_group_info(cl_kernel kernel, cl_device_id device, cl_kernel_work_group_info name,
                             size_t room, void *value, size_t *size)
{
    INTERCEPT(clGetKernelWorkGroupInfo, program_of(kernel));
    return driver_real.clGetKernelWorkGroupInfo(kernel, device, name, room, value, size);
}

static cl_int get_argument_info(cl_kernel kernel, cl_uint index, cl_kernel_arg_info name,
                                size_t room, void *value, size_t *size)
{
    INTERCEPT(clGetKernelArgInfo, program_of(kernel));
    return driver_real.clGetKernelArgInfo(kernel, index, name, room, value, size);
}

static cl_int get_event_info(cl_event event, cl_event_info name, size_t room, void *value,
                             size_t *size)
{
    INTERCEPT(clGetEventInfo, NULL);
    const cl_int status = driver_real.clGetEventInfo(event, name, room, value, size);
    if (name == CL_EVENT_COMMAND_EXECUTION_STATUS && value != NULL && driver_poses("aborts"))
        *(cl_int *)value = CL_OUT_OF_RESOURCES;
    return status;
}

static cl_int get_profiling_info(cl_event event, cl_profiling_info name, size_t room, void *value,
                                 size_t *size)
{
    INTERCEPT(clGetEventProfilingInfo, NULL);
    return driver_real.clGetEventProfilingInfo(event, name, room, value, size);
}

static cl_int release_event(cl_event event)
{
    INTERCEPT(clReleaseEvent, NULL);
    return driver_real.clReleaseEvent(event);
}

static cl_int release_kernel(cl_kernel kernel)
{
    INTERCEPT(clReleaseKernel, NULL);
    return driver_real.clReleaseKernel(kernel);
}

static cl_int release_buffer(cl_mem buffer)
{
    INTERCEPT(clReleaseMemObject, NULL);
    return driver_real.clReleaseMemObject(buffer);
}

void driver_wrap_calls(cl_icd_dispatch *table)
{
    program_texts = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    table->clGetDeviceIDs = get_device_ids;
    table->clGetDeviceInfo = get_device_info;
    table->clCreateContext = create_context;
    table->clCreateCommandQueue = create_queue;
    table->clCreateBuffer = create_buffer;
    table->clCreateProgramWithSource = create_program;
    table->clBuildProgram = build_program;
    table->clGetProgramInfo = get_program_info;
    table->clCreateKernel = create_kernel;
    table->clSetKernelArg = set_argument;
    table->clEnqueueNDRangeKernel = launch;
    table->clEnqueueReadBuffer = read_buffer;
    table->clEnqueueWriteBuffer = write_buffer;
    table->clEnqueueFillBuffer = fill_buffer;
    table->clGetProgramBuildInfo = get_build_info;
    table->clGetKernelWorkGroupInfo = get_group_info;
    table->clGetKernelArgInfo = get_argument_info;
    table->clGetEventInfo = get_event_info;
    table->clGetEventProfilingInfo = get_profiling_info;
    table->clReleaseEvent = release_event;
    table->clReleaseKernel = release_kernel;
    table->clReleaseMemObject = release_buffer;
    table->clFinish = finish;
    table->clWaitForEvents = wait_for_events;
}
