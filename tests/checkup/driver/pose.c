/* The device as the test wants it described. */
#include "driver.h"

char *driver_pose(const char *name)
{
    g_auto(GStrv) items = driver_list("TEST_DRIVER_POSE");
    for (char **item = items; *item != NULL; item++) {
        g_auto(GStrv) parts = g_strsplit(*item, "=", 2);
        if (g_strcmp0(parts[0], name) == 0)
            return g_strdup(parts[1] != NULL ? parts[1] : "");
    }
    return NULL;
}

bool driver_poses(const char *name)
{
    g_autofree char *value = driver_pose(name);
    return value != NULL;
}

cl_int driver_device_ids(cl_platform_id platform, cl_device_type type, cl_uint room,
                         cl_device_id *devices, cl_uint *count)
{
    if (driver_poses("gpu") && type == CL_DEVICE_TYPE_CPU)
        return CL_DEVICE_NOT_FOUND;
    return driver_real.clGetDeviceIDs(platform, driver_poses("gpu") ? CL_DEVICE_TYPE_ALL : type,
                                      room, devices, count);
}

static cl_int answer(const void *content, size_t length, size_t room, void *value, size_t *size)
{
    if (size != NULL)
        *size = length;
    if (value != NULL && room < length)
        return CL_INVALID_VALUE;
    if (value != NULL)
        memcpy(value, content, length);
    return CL_SUCCESS;
}

static char *extensions_without_f64(cl_device_id device)
{
    size_t length = 0;
    driver_real.clGetDeviceInfo(device, CL_DEVICE_EXTENSIONS, 0, NULL, &length);
    g_autofree char *all = g_malloc0(length + 1);
    driver_real.clGetDeviceInfo(device, CL_DEVICE_EXTENSIONS, length, all, NULL);
    GString *kept = g_string_new(all);
    g_string_replace(kept, "cl_khr_fp64", "", 0);
    return g_string_free(kept, FALSE);
}

cl_int driver_device_info(cl_device_id device, cl_device_info name, size_t room, void *value,
                          size_t *size)
{
    g_autofree char *posed_name = driver_pose("name");
    g_autofree char *posed_vendor = driver_pose("vendor");
    if (name == CL_DEVICE_NAME && posed_name != NULL)
        return answer(posed_name, strlen(posed_name) + 1, room, value, size);
    if (name == CL_DEVICE_VENDOR_ID && posed_vendor != NULL) {
        const cl_uint vendor = (cl_uint)g_ascii_strtoull(posed_vendor, NULL, 0);
        return answer(&vendor, sizeof vendor, room, value, size);
    }
    if (name == CL_DEVICE_TYPE && driver_poses("gpu")) {
        const cl_device_type type = CL_DEVICE_TYPE_GPU;
        return answer(&type, sizeof type, room, value, size);
    }
    if (name == CL_DEVICE_VERSION && driver_poses("1.1"))
        return answer("OpenCL 1.1 ", sizeof "OpenCL 1.1 ", room, value, size);
    if (name == CL_DEVICE_COMPILER_AVAILABLE && driver_poses("no-compiler"))
        return answer(&(cl_bool){CL_FALSE}, sizeof(cl_bool), room, value, size);
    if (name == CL_DEVICE_MAX_WORK_ITEM_SIZES && driver_poses("narrow"))
        return answer((size_t[3]){DRIVER_NARROW_GROUP, 1, 1}, sizeof(size_t[3]), room, value, size);
    if (name == CL_DEVICE_DOUBLE_FP_CONFIG && driver_poses("no-f64")) {
        const cl_device_fp_config none = 0;
        return answer(&none, sizeof none, room, value, size);
    }
    if (name == CL_DEVICE_EXTENSIONS && driver_poses("no-f64")) {
        g_autofree char *extensions = extensions_without_f64(device);
        return answer(extensions, strlen(extensions) + 1, room, value, size);
    }
    return driver_real.clGetDeviceInfo(device, name, room, value, size);
}
