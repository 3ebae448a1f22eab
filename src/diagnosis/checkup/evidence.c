#include "diagnosis/checkup/evidence.h"

#include "model/flags.h"

#include <glib/gi18n.h>

UlpResult *ulp_evidence_curve(const UlpLab *lab, const UlpLab *cpu, const UlpSweep *sweep)
{
    if (sweep->exhaustive || lab->given_up != NULL)
        return ulp_sweep_to_result(sweep, NULL);
    g_autoptr(UlpRequest) on_cpu = ulp_request_against(sweep->request);
    g_autoptr(UlpSweep) plotted =
        ulp_sweep_measure(&lab->job, lab->device, sweep->request, ULP_SWEEP_PLOTTED, NULL);
    g_autoptr(UlpSweep) against =
        plotted != NULL && lab != cpu
            ? ulp_sweep_measure(&cpu->job, cpu->device, on_cpu, ULP_SWEEP_PLOTTED, NULL)
            : NULL;
    return ulp_sweep_to_result(plotted != NULL ? plotted : sweep, against);
}

UlpResult *ulp_evidence_figures(const UlpSweep *sweep)
{
    UlpResult *result = ulp_sweep_to_result(sweep, NULL);
    g_ptr_array_set_size(result->listings, 0);
    return result;
}

char *ulp_subjects_list(const GPtrArray *subjects, size_t first, size_t most)
{
    const size_t count = subjects->len - first;
    const size_t before_and = count > most ? most - 1 : MAX(count, 2) - 1;
    g_autoptr(GString) start = g_string_new(NULL);
    for (size_t i = 0; i < before_and; i++) {
        g_autofree char *title = ulp_subject_title(subjects->pdata[first + i]);
        g_string_append_printf(start, i > 0 ? ", %s" : "%s", title);
    }
    const size_t left = count - before_and;
    if (left == 0)
        return g_strdup(start->str);
    if (left > 1)
        return g_strdup_printf(ngettext("%s and %zu more", "%s and %zu more", left), start->str,
                               left);
    g_autofree char *last = ulp_subject_title(subjects->pdata[subjects->len - 1]);
    /* Translators: the end of a list of functions, such as "erf, exp" and "pow". */
    return g_strdup_printf(_("%s and %s"), start->str, last);
}

char *ulp_settings_snippet(UlpApi api, const char *flags, UlpFma fma)
{
    g_autofree char *options = ulp_flags_with_fma(api, flags, fma);
    const char *pragma = ulp_fma_pragma(api, fma);
    g_autofree char *lines = g_strstrip(g_strjoin("\n", options, pragma, NULL));
    return *lines != '\0' ? g_steal_pointer(&lines) : NULL;
}
