#include "worker/opencl.h"

#include <glib/gi18n.h>

enum {
    /* From cl_nv_device_attribute_query: set where a watchdog guards the display. */
    DEVICE_KERNEL_EXEC_TIMEOUT = 0x4005,
    LONGEST_NAME = 1024,
};

static GPtrArray *devices;

static char *device_text(cl_device_id id, cl_device_info what)
{
    size_t size = 0;
    if (cl.GetDeviceInfo(id, what, 0, NULL, &size) != CL_SUCCESS)
        return g_strdup("");
    char *text = g_malloc0(size + 1);
    cl.GetDeviceInfo(id, what, size, text, NULL);
    return text;
}

static void copy_device_text(char **field, cl_device_id id, cl_device_info what)
{
    g_autofree char *text = device_text(id, what);
    ulp_device_info_set(field, "%s", text);
}

/* 0 where the driver does not tell. */
static uint64_t device_number(cl_device_id id, cl_device_info what, size_t size)
{
    uint64_t number = 0;
    return cl.GetDeviceInfo(id, what, size, &number, NULL) == CL_SUCCESS ? number : 0;
}

static bool has_extension(cl_device_id id, const char *name)
{
    g_autofree char *text = device_text(id, CL_DEVICE_EXTENSIONS);
    g_auto(GStrv) names = g_strsplit(text, " ", -1);
    return g_strv_contains((const char *const *)names, name);
}

static UlpDeviceInfo *describe(cl_platform_id platform, cl_device_id id)
{
    UlpDeviceInfo *info = ulp_device_info_new(ULP_API_OPENCL);
    char platform_name[LONGEST_NAME] = "";
    cl.GetPlatformInfo(platform, CL_PLATFORM_NAME, sizeof platform_name - 1, platform_name, NULL);
    ulp_device_info_set(&info->platform, "%s", platform_name);
    copy_device_text(&info->name, id, CL_DEVICE_NAME);
    copy_device_text(&info->vendor, id, CL_DEVICE_VENDOR);
    copy_device_text(&info->driver, id, CL_DRIVER_VERSION);
    copy_device_text(&info->compiler, id, CL_DEVICE_OPENCL_C_VERSION);
    copy_device_text(&info->version, id, CL_DEVICE_VERSION);

    g_autofree char *profile = device_text(id, CL_DEVICE_PROFILE);
    const uint64_t single = device_number(id, CL_DEVICE_SINGLE_FP_CONFIG, sizeof(cl_ulong));
    info->gpu = (device_number(id, CL_DEVICE_TYPE, sizeof(cl_ulong)) & CL_DEVICE_TYPE_GPU) != 0;
    info->embedded_profile = g_str_equal(profile, "EMBEDDED_PROFILE");
    info->f16 = has_extension(id, "cl_khr_fp16");
    info->f64 = has_extension(id, "cl_khr_fp64");
    info->subnormals = (single & CL_FP_DENORM) != 0;
    info->correctly_rounded_divide = (single & CL_FP_CORRECTLY_ROUNDED_DIVIDE_SQRT) != 0;
    /* Where the driver does not tell, any GPU may be the one. */
    info->drives_display = has_extension(id, "cl_nv_device_attribute_query")
                               ? device_number(id, DEVICE_KERNEL_EXEC_TIMEOUT, sizeof(cl_bool)) != 0
                               : info->gpu;
    info->compute_units = device_number(id, CL_DEVICE_MAX_COMPUTE_UNITS, sizeof(cl_uint));
    info->max_group_size = device_number(id, CL_DEVICE_MAX_WORK_GROUP_SIZE, sizeof(size_t));
    info->memory = device_number(id, CL_DEVICE_GLOBAL_MEM_SIZE, sizeof(cl_ulong));
    info->max_buffer = device_number(id, CL_DEVICE_MAX_MEM_ALLOC_SIZE, sizeof(cl_ulong));
    info->vendor_id = device_number(id, CL_DEVICE_VENDOR_ID, sizeof(cl_uint));

    if (device_number(id, CL_DEVICE_AVAILABLE, sizeof(cl_bool)) == 0)
        ulp_device_info_set(&info->unusable, _("The driver says that %s is not available."),
                            info->name);
    else if (device_number(id, CL_DEVICE_COMPILER_AVAILABLE, sizeof(cl_bool)) == 0)
        ulp_device_info_set(&info->unusable,
                            _("The OpenCL driver of %s has no compiler. Install the full driver."),
                            info->name);
    return info;
}

static cl_int list_platform(cl_platform_id platform, Listing *listing)
{
    cl_uint count = 0;
    cl_int code = cl.GetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 0, NULL, &count);
    if (code != CL_SUCCESS || count == 0)
        return code;
    g_autofree cl_device_id *ids = g_new0(cl_device_id, count);
    code = cl.GetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, count, ids, NULL);
    for (cl_uint i = 0; i < count && code == CL_SUCCESS; i++) {
        UlpDeviceInfo *info = describe(platform, ids[i]);
        OpenclDevice *device = g_new0(OpenclDevice, 1);
        device->platform = platform;
        device->id = ids[i];
        device->gpu = info->gpu;
        device->since_1_2 = strcmp(info->version, "OpenCL 1.2") >= 0;
        g_mutex_init(&device->lock);
        g_ptr_array_add(devices, device);
        g_ptr_array_add(listing->devices, info);
        if (*info->unusable != '\0')
            listing_fail(listing, ULP_DRIVER_NO_COMPILER, "%s", info->unusable);
    }
    return code;
}

void opencl_list(const char *driver, Listing *listing)
{
    devices = g_ptr_array_new();
    if (!opencl_load(driver, listing))
        return;
    cl_uint count = 0;
    cl_int code = cl.GetPlatformIDs(0, NULL, &count);
    g_autofree cl_platform_id *platforms = g_new0(cl_platform_id, count);
    if (code == CL_SUCCESS && count > 0)
        code = cl.GetPlatformIDs(count, platforms, NULL);
    if (code != CL_SUCCESS)
        count = 0;
    for (cl_uint i = 0; i < count; i++)
        code = list_platform(platforms[i], listing);
    if (devices->len == 0)
        listing_fail(listing, ULP_DRIVER_NO_DEVICE,
                     _("The OpenCL driver %s loads, but finds no device (error %d %s)."), driver,
                     code, opencl_error_name(code));
}

OpenclDevice *opencl_open(unsigned device, GError **error)
{
    OpenclDevice *own = devices->pdata[device];
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&own->lock);
    if (own->queue != NULL)
        return own;
    const cl_context_properties properties[] = {CL_CONTEXT_PLATFORM,
                                                (cl_context_properties)own->platform, 0};
    cl_int code = CL_SUCCESS;
    own->context = cl.CreateContext(properties, 1, &own->id, NULL, NULL, &code);
    if (!opencl_check(code, "clCreateContext", error))
        return NULL;
    own->queue = cl.CreateCommandQueue(own->context, own->id, CL_QUEUE_PROFILING_ENABLE, &code);
    if (opencl_check(code, "clCreateCommandQueue", error))
        return own;
    cl.ReleaseContext(own->context);
    own->queue = NULL;
    return NULL;
}
