#include "model/finding.h"

#include "base/text.h"

#include <math.h>

static const char *const cause_names[] = {
    [ULP_CAUSE_NONE] = "none",
    [ULP_CAUSE_LIBRARY_ROUNDING] = "library-rounding",
    [ULP_CAUSE_FMA_CONTRACTION] = "fma-contraction",
    [ULP_CAUSE_FLUSH_TO_ZERO] = "flush-to-zero",
    [ULP_CAUSE_APPROXIMATE_DIVIDE] = "approximate-divide",
    [ULP_CAUSE_APPROXIMATE_SQRT] = "approximate-sqrt",
    [ULP_CAUSE_RELAXED_FUNCTION] = "relaxed-function",
    [ULP_CAUSE_OPERATION_ORDER] = "operation-order",
    [ULP_CAUSE_NON_ASSOCIATIVE] = "non-associative",
    [ULP_CAUSE_ILL_CONDITIONED] = "ill-conditioned",
    [ULP_CAUSE_REDUCED_PRECISION] = "reduced-precision",
    [ULP_CAUSE_WIDER_PRECISION] = "wider-precision",
    [ULP_CAUSE_INVALID_CONVERSION] = "invalid-conversion",
    [ULP_CAUSE_NAN_HANDLING] = "nan-handling",
    [ULP_CAUSE_REINTERPRETED_BYTES] = "reinterpreted-bytes",
    [ULP_CAUSE_NONDETERMINISM] = "nondeterminism",
    [ULP_CAUSE_UNWRITTEN_OUTPUT] = "unwritten-output",
    [ULP_CAUSE_OPTIMIZER] = "optimizer",
    [ULP_CAUSE_TOOLCHAIN] = "toolchain",
    [ULP_CAUSE_UNKNOWN] = "unknown",
};

const char *ulp_cause_name(UlpCause cause)
{
    return cause_names[cause];
}

bool ulp_cause_parse(const char *name, UlpCause *cause)
{
    for (size_t i = 0; i < G_N_ELEMENTS(cause_names); i++) {
        if (g_str_equal(name, cause_names[i])) {
            *cause = (UlpCause)i;
            return true;
        }
    }
    return false;
}

UlpFinding *ulp_finding_new(UlpCause cause, UlpGrade grade, UlpResult *result, const char *format,
                            ...)
{
    UlpFinding *finding = g_atomic_rc_box_new(UlpFinding);
    va_list arguments;
    va_start(arguments, format);
    *finding = (UlpFinding){
        .cause = cause,
        .grade = grade,
        .in_force = true,
        .summary = g_strdup_vprintf(format, arguments),
        .results = g_ptr_array_new_with_free_func((GDestroyNotify)ulp_result_unref),
    };
    va_end(arguments);
    if (result != NULL)
        ulp_finding_add_result(finding, result);
    return finding;
}

UlpFinding *ulp_finding_ref(UlpFinding *finding)
{
    return g_atomic_rc_box_acquire(finding);
}

static void fix_free(UlpFix *fix)
{
    g_free(fix->flags);
    g_free(fix->summary);
    g_strfreev(fix->steps);
    g_free(fix->snippet);
    g_ptr_array_unref(fix->settings);
    g_free(fix);
}

static void finding_clear(UlpFinding *finding)
{
    g_free(finding->summary);
    g_free(finding->detail);
    g_ptr_array_unref(finding->results);
    g_strfreev(finding->guilty_flags);
    g_clear_pointer(&finding->fix, fix_free);
}

void ulp_finding_unref(UlpFinding *finding)
{
    g_atomic_rc_box_release_full(finding, (GDestroyNotify)finding_clear);
}

void ulp_finding_add_result(UlpFinding *finding, UlpResult *result)
{
    g_ptr_array_add(finding->results, ulp_result_ref(result));
}

void ulp_finding_add_detail(UlpFinding *finding, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    ulp_text_append(&finding->detail, " ", format, arguments);
    va_end(arguments);
}

UlpFix *ulp_finding_set_fix(UlpFinding *finding, const char *flags, UlpFma fma, bool verified,
                            const char *summary)
{
    UlpFix *fix = g_new(UlpFix, 1);
    *fix = (UlpFix){.flags = g_strdup(flags),
                    .fma = fma,
                    .verified = verified,
                    .summary = g_strdup(summary),
                    .settings = g_ptr_array_new_with_free_func((GDestroyNotify)ulp_setting_free),
                    .cost = NAN};
    g_clear_pointer(&finding->fix, fix_free);
    finding->fix = fix;
    return fix;
}
