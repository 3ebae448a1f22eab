/* Wrong functions. Every source gets the faults that were asked for, each behind a macro, since
 * only the build knows the options that decide whether it is planted. */
#include "driver.h"

typedef struct {
    const char *name;
    const char *function; /* NULL for a fault that is only an option */
    const char *operands; /* "x" or "x, y" */
    const char *in_f32;   /* NULL leaves the type alone */
    const char *in_f64;
    const char *option; /* for the real compiler */
} Fault;

static const Fault faults[] = {
    {"erf-tiny", "erf", "x", .in_f32 = "fabs(x) < 1e-3f ? 0.0f : erf(x)"},
    {"pow-wrong", "pow", "x, y", .in_f32 = "0.59f * pow(x, y)"},
    {"sqrt-narrow", "sqrt", "x", .in_f64 = "as_double(as_ulong(sqrt(x)) >> 29 << 29)"},
    {"exp-band", "exp", "x", .in_f32 = "x > 40.0f && x < 70.0f ? 0.0f : exp(x)"},
    {"cos-wrong", "cos", "x", .in_f32 = "1.001f * cos(x)"},
    /* Far too small an error to see, but twice what OpenCL allows. */
    {"cbrt-loose", "cbrt", "x", .in_f32 = "isnormal(x) ? as_float(as_uint(cbrt(x)) + 5) : cbrt(x)"},
    /* One input that no sample hits. */
    {"sqrt-needle", "sqrt", "x", .in_f32 = "as_uint(x) == 0x4e6e6b29 ? 1.0f : sqrt(x)"},
    {"flush", .option = "-cl-denorms-are-zero"},
};

static size_t find_fault(const char *name)
{
    for (size_t i = 0; i < G_N_ELEMENTS(faults); i++)
        if (g_strcmp0(faults[i].name, name) == 0)
            return i;
    g_error("The test driver has no fault named %s", name);
}

static void append_overload(GString *text, const Fault *fault, const char *type, const char *body)
{
    g_string_append_printf(text, "__attribute__((overloadable)) %s planted_%s(%s x", type,
                           fault->function, type);
    if (strchr(fault->operands, 'y') != NULL)
        g_string_append_printf(text, ", %s y", type);
    if (body != NULL)
        g_string_append_printf(text, ") { return %s; }\n", body);
    else
        g_string_append_printf(text, ") { return %s(%s); }\n", fault->function, fault->operands);
}

static void append_fault(GString *text, size_t index)
{
    const Fault *fault = &faults[index];
    g_string_append_printf(text, "#if defined(PLANT_%zu) && !defined(PLANTED_%zu)\n", index, index);
    g_string_append_printf(text, "#define PLANTED_%zu\n", index);
    append_overload(text, fault, "float", fault->in_f32);
    g_string_append(text, "#ifdef cl_khr_fp64\n#pragma OPENCL EXTENSION cl_khr_fp64 : enable\n");
    append_overload(text, fault, "double", fault->in_f64);
    g_string_append_printf(text, "#endif\n#undef %s\n#define %s planted_%s\n#endif\n",
                           fault->function, fault->function, fault->function);
}

char *driver_edit_source(const char *source)
{
    GString *text = g_string_new(NULL);
    if (driver_poses("no-f64"))
        g_string_append(text, "#undef cl_khr_fp64\n#undef __opencl_c_fp64\n"
                              "#define double this_device_has_no_double\n");
    g_auto(GStrv) items = driver_list("TEST_DRIVER_FAULTS");
    for (char **item = items; *item != NULL; item++) {
        g_auto(GStrv) parts = g_strsplit(*item, ":", 3);
        const size_t index = find_fault(parts[0]);
        if (faults[index].function != NULL)
            append_fault(text, index);
    }
    g_string_append_printf(text, "#line 1\n%s", source);
    return g_string_free(text, FALSE);
}

static bool applies(char *const *parts, const char *options)
{
    if (parts[1] == NULL)
        return true;
    return strstr(options, parts[1]) != NULL &&
           (parts[2] == NULL || strstr(options, parts[2]) == NULL);
}

static bool is_math_flag(const char *word)
{
    return g_str_has_prefix(word, "-cl-") && !g_str_has_prefix(word, "-cl-std") &&
           !g_str_has_prefix(word, "-cl-kernel");
}

char *driver_edit_options(const char *options)
{
    GString *text = g_string_new(NULL);
    g_auto(GStrv) words = g_strsplit(options, " ", -1);
    for (char **word = words; *word != NULL; word++)
        if (**word != '\0' && !(driver_poses("deaf") && is_math_flag(*word)))
            g_string_append_printf(text, " %s", *word);
    if (driver_poses("no-f64"))
        g_string_append(text, " -cl-single-precision-constant");

    g_auto(GStrv) items = driver_list("TEST_DRIVER_FAULTS");
    for (char **item = items; *item != NULL; item++) {
        g_auto(GStrv) parts = g_strsplit(*item, ":", 3);
        const size_t index = find_fault(parts[0]);
        if (!applies(parts, options))
            continue;
        if (faults[index].option != NULL)
            g_string_append_printf(text, " %s", faults[index].option);
        else
            g_string_append_printf(text, " -DPLANT_%zu", index);
    }
    return g_strchug(g_string_free(text, FALSE));
}
