#include "diagnosis/fix/finding.h"

#include <glib/gi18n.h>

static char *describe(UlpApi api, const UlpFoundFix *found, GStrv minimal)
{
    if (found->kind == ULP_FIX_KEEP_SUBNORMALS)
        return g_strdup(_("Ask the device to keep subnormal numbers."));
    if (found->kind == ULP_FIX_KEEP_SPECIALS)
        return g_strdup(_("Ask the device to keep NaN, infinity and -0."));
    if (found->kind == ULP_FIX_FMA_OFF && ulp_api_is_relaxed(api))
        return g_strdup(
            _("Have the arithmetic done as it is written, neither fused nor regrouped."));
    if (found->kind == ULP_FIX_FMA_OFF)
        return g_strdup(_("Turn fused multiply-add off."));
    if (found->kind == ULP_FIX_CORRECT_ROUNDING)
        return g_strdup(_("Ask for correctly rounded division and square root."));
    if (found->kind == ULP_FIX_CORRECT_ROUNDING_FMA_OFF)
        return g_strdup(_("Turn fused multiply-add off, and ask for correctly rounded division and "
                          "square root."));
    if (*found->flags == '\0')
        return g_strdup(_("Build without these flags."));
    g_autofree char *names = g_strjoinv(" ", minimal);
    return g_strdup_printf(_("Build without %s. The flags below passed the same test."), names);
}

static void offer_forms(const UlpFoundFix *found, const UlpFormTrial *trial, UlpFinding *finding)
{
    g_autoptr(GString) summary = g_string_new(NULL);
    const UlpSafeForm *forms = ulp_safe_forms();
    for (unsigned i = 0; forms[i].operation != NULL; i++)
        if ((found->forms >> i & 1) != 0)
            g_string_append_printf(summary, "%s ", _(forms[i].advice));
    const size_t count = ulp_form_trial_count(trial);
    if (count == 1)
        g_string_append(
            summary,
            _("With the code below, the result is accurate. Other inputs were not tried."));
    else
        g_string_append_printf(
            summary,
            ngettext("With the code below, the formula was accurate at %zu input.",
                     "With the code below, the formula was accurate at %zu inputs.", count),
            count);
    ulp_finding_set_fix(finding, found->flags, found->fma, ULP_TESTED_ON_FORMULA, summary->str)
        ->snippet = ulp_safe_forms_glsl(found->forms);
}

bool ulp_finding_search_safe_form(const UlpDeviceInfo *device, const char *flags, UlpFma fma,
                                  UlpFormTrial *forms, UlpFinding *finding, GError **error)
{
    g_autoptr(UlpFixSearch) search = ulp_fix_search_new(device, flags, fma, NULL, NULL);
    ulp_fix_search_allow_forms(search, forms);
    UlpFoundFix found;
    if (!ulp_fix_search_run(search, (const UlpFixKind[]){ULP_FIX_SAFE_FORMS, ULP_FIX_NONE}, &found,
                            error))
        return false;
    if (found.kind != ULP_FIX_NONE)
        offer_forms(&found, forms, finding);
    return true;
}

bool ulp_finding_search_fix(const UlpDeviceInfo *device, const char *flags, UlpFma fma,
                            UlpFaultTest test, gpointer context, UlpFormTrial *forms,
                            UlpFinding *finding, GError **error)
{
    static const UlpFixKind flags_first[] = {ULP_FIX_FEWER_FLAGS,
                                             ULP_FIX_FMA_OFF,
                                             ULP_FIX_CORRECT_ROUNDING,
                                             ULP_FIX_CORRECT_ROUNDING_FMA_OFF,
                                             ULP_FIX_KEEP_SUBNORMALS,
                                             ULP_FIX_KEEP_SPECIALS,
                                             ULP_FIX_NONE};
    /* Turning FMA off gives up less than dropping the flags that let the compiler use it. */
    static const UlpFixKind fma_first[] = {ULP_FIX_FMA_OFF, ULP_FIX_CORRECT_ROUNDING,
                                           ULP_FIX_CORRECT_ROUNDING_FMA_OFF, ULP_FIX_FEWER_FLAGS,
                                           ULP_FIX_NONE};
    /* Only the control is sure to keep a NaN, though other settings may happen to. */
    static const UlpFixKind specials_first[] = {ULP_FIX_FEWER_FLAGS, ULP_FIX_KEEP_SPECIALS,
                                                ULP_FIX_FMA_OFF, ULP_FIX_NONE};
    const bool loses_specials =
        finding->cause == ULP_CAUSE_NAN_HANDLING && ulp_api_is_relaxed(device->api);
    const UlpFixKind *kinds = finding->cause == ULP_CAUSE_FMA_CONTRACTION ? fma_first
                              : loses_specials                            ? specials_first
                                                                          : flags_first;
    g_autoptr(UlpFixSearch) search = ulp_fix_search_new(device, flags, fma, test, context);
    g_auto(GStrv) minimal = ulp_fix_search_minimal_flags(search, error);
    UlpFoundFix found;
    if (minimal == NULL || !ulp_fix_search_run(search, kinds, &found, error))
        return false;
    if (*minimal != NULL)
        finding->guilty_flags = g_strdupv(minimal);
    if (found.kind == ULP_FIX_NONE)
        return ulp_finding_search_safe_form(device, flags, fma, forms, finding, error);
    g_autofree char *summary = describe(device->api, &found, minimal);
    ulp_finding_set_fix(finding, found.flags, found.fma, ULP_TESTED_ON_FORMULA, summary)->snippet =
        ulp_settings_snippet(device->api, found.flags, found.fma);
    return true;
}
