/* What the loader sees. The real driver's objects are handed out as they are, and the dispatch
 * table that they all share is patched, so calls that are not wrapped need no code here. */
#include "driver.h"

#include <dlfcn.h>
#include <sys/mman.h>
#include <unistd.h>

cl_icd_dispatch driver_real;

static cl_platform_id real_platform;

GStrv driver_list(const char *variable)
{
    const char *text = g_getenv(variable);
    return g_strsplit(text != NULL ? text : "", ",", -1);
}

static void patch(cl_icd_dispatch *table)
{
    const uintptr_t page = (uintptr_t)sysconf(_SC_PAGESIZE);
    const uintptr_t start = (uintptr_t)table & ~(page - 1);
    if (mprotect((void *)start, (uintptr_t)(table + 1) - start, PROT_READ | PROT_WRITE) != 0)
        g_error("The test driver cannot patch the real driver's dispatch table");
    driver_real = *table;
    driver_wrap_calls(table);
}

static cl_platform_id open_real_platform(void)
{
    const char *path = g_getenv("TEST_DRIVER_REAL");
    void *library = path != NULL ? dlopen(path, RTLD_NOW | RTLD_LOCAL) : NULL;
    if (library == NULL)
        return NULL;
    const cl_api_clGetExtensionFunctionAddress find =
        (cl_api_clGetExtensionFunctionAddress)dlsym(library, "clGetExtensionFunctionAddress");
    const cl_api_clGetPlatformIDs list =
        find != NULL ? (cl_api_clGetPlatformIDs)find("clIcdGetPlatformIDsKHR") : NULL;
    cl_platform_id platform = NULL;
    if (list == NULL || list(1, &platform, NULL) != CL_SUCCESS)
        return NULL;
    patch(*(cl_icd_dispatch **)platform);
    return platform;
}

static cl_int list_platforms(cl_uint room, cl_platform_id *platforms, cl_uint *count)
{
    static gsize opened;
    if (g_once_init_enter(&opened)) {
        real_platform = open_real_platform();
        g_once_init_leave(&opened, 1);
    }
    if (count != NULL)
        *count = real_platform != NULL;
    if (platforms != NULL && room > 0)
        platforms[0] = real_platform;
    return real_platform != NULL ? CL_SUCCESS : CL_PLATFORM_NOT_FOUND_KHR;
}

static cl_int platform_info(cl_platform_id platform, cl_platform_info name, size_t room,
                            void *value, size_t *size)
{
    return driver_real.clGetPlatformInfo(platform, name, room, value, size);
}

__attribute__((visibility("default"))) void *clGetExtensionFunctionAddress(const char *func_name)
{
    if (g_str_equal(func_name, "clIcdGetPlatformIDsKHR"))
        return (void *)list_platforms;
    return g_str_equal(func_name, "clGetPlatformInfo") ? (void *)platform_info : NULL;
}
