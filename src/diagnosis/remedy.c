#include "diagnosis/remedy.h"

#include "diagnosis/guilt.h"

#include <glib/gi18n.h>

typedef struct {
    const UlpRequest *request;
    UlpRemedyTest test;
    gpointer context;
} Trial;

static bool try_settings(const Trial *trial, const char *options, UlpFma fma, bool *shows,
                         GError **error)
{
    g_autoptr(UlpRequest) other = ulp_request_copy(trial->request);
    ulp_request_set_flags(other, options);
    other->fma = fma;
    return trial->test(other, trial->context, shows, error);
}

static bool try_options(const char *options, gpointer context, bool *shows, GError **error)
{
    const Trial *trial = context;
    return try_settings(trial, options, trial->request->fma, shows, error);
}

static void offer(UlpFinding *finding, UlpApi api, const char *options, UlpFma fma,
                  const char *summary)
{
    UlpFix *fix = ulp_finding_set_fix(finding, options, fma, true, summary);
    g_autofree char *all = ulp_flags_with_fma(api, options, fma);
    const char *pragma = ulp_fma_pragma(api, fma);
    if (pragma != NULL)
        fix->snippet = *all != '\0' ? g_strjoin("\n", all, pragma, NULL) : g_strdup(pragma);
    else if (*all != '\0')
        fix->snippet = g_steal_pointer(&all);
}

static bool try_stricter(const UlpDeviceInfo *device, const Trial *trial, UlpFinding *finding,
                         GError **error)
{
    const UlpRequest *request = trial->request;
    const char *flags = ulp_request_flags(request);
    const char *option = ulp_flag(ULP_FLAG_CL_CORRECTLY_ROUNDED)->option;
    g_autofree char *exact = g_strstrip(g_strjoin(" ", flags, option, NULL));
    const bool can_round = ulp_flag_unsupported(ULP_FLAG_CL_CORRECTLY_ROUNDED, device) == NULL &&
                           strstr(flags, option) == NULL;
    const bool can_unfuse = request->fma != ULP_FMA_OFF;
    const struct {
        bool possible;
        const char *options;
        UlpFma fma;
        const char *summary;
    } steps[] = {
        {can_unfuse, flags, ULP_FMA_OFF, _("Turn fused multiply-add off.")},
        {can_round, exact, request->fma, _("Ask for correctly rounded division and square root.")},
        {can_round && can_unfuse, exact, ULP_FMA_OFF,
         _("Turn fused multiply-add off, and ask for correctly rounded division and square root.")},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(steps) && finding->fix == NULL; i++) {
        bool shows = true;
        if (steps[i].possible &&
            !try_settings(trial, steps[i].options, steps[i].fma, &shows, error))
            return false;
        if (!shows)
            offer(finding, device->api, steps[i].options, steps[i].fma, steps[i].summary);
    }
    return true;
}

bool ulp_remedy_find(const UlpDeviceInfo *device, const UlpRequest *request, UlpRemedyTest test,
                     gpointer context, UlpFinding *finding, GError **error)
{
    Trial trial = {request, test, context};
    g_auto(UlpGuilt) guilt = {0};
    if (!ulp_guilt_find(device->api, ulp_request_flags(request), try_options, &trial, &guilt,
                        error))
        return false;
    if (*guilt.guilty != NULL)
        finding->guilty_flags = g_strdupv(guilt.guilty);
    /* Turning FMA off gives up less than dropping the flags that let the compiler use it. */
    if ((guilt.cure == NULL || finding->cause == ULP_CAUSE_FMA_CONTRACTION) &&
        !try_stricter(device, &trial, finding, error))
        return false;
    if (guilt.cure == NULL || finding->fix != NULL)
        return true;
    g_autofree char *guilty = g_strjoinv(" ", guilt.guilty);
    g_autofree char *summary =
        *guilt.cure != '\0'
            ? g_strdup_printf(_("Build without %s. The flags below passed the same test."), guilty)
            : g_strdup(_("Build without these flags."));
    offer(finding, device->api, guilt.cure, request->fma, summary);
    return true;
}
