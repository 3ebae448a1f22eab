#include "diagnosis/wording.h"

#include "probe/sweep/rules.h"

#include <glib/gi18n.h>
#include <math.h>

bool ulp_sweep_is_rough_but_allowed(const UlpSweep *sweep)
{
    return ulp_tally_is_rough_but_allowed(&sweep->total, &sweep->limit, sweep->flush_allowed);
}

const char *ulp_allowed_sentence(UlpApi api)
{
    return ulp_limits_are_rough(api) ? _("The specification allows that.")
                                     : _("The documented limits of its functions allow that.");
}

void ulp_finding_add_limit(UlpFinding *finding, const UlpLimit *limit, UlpLimitVerdict verdict,
                           bool allowed)
{
    g_autofree char *bound = ulp_limit_describe(limit);
    const bool is_rough = allowed && finding->grade > ULP_ACCURATE;
    if (is_rough && verdict == ULP_LIMIT_WITHIN)
        ulp_finding_add_detail(finding,
                               _("That is rough, but allowed, so the driver is not at fault. The "
                                 "specification’s limit is: %s."),
                               bound);
    else if (is_rough && verdict == ULP_LIMIT_NONE && bound != NULL)
        ulp_finding_add_detail(finding,
                               _("The specification promises nothing for that input, so the driver "
                                 "is not at fault. Its limit is: %s."),
                               bound);
    else if (is_rough && verdict == ULP_LIMIT_NONE)
        ulp_finding_add_detail(
            finding, _("The specification sets no limit for this, so the driver is not at fault."));
    else if (verdict == ULP_LIMIT_WITHIN)
        ulp_finding_add_detail(
            finding,
            limit->relaxed ? _("It stays within the documented limit under these flags: %s.")
                           : _("It stays within the documented limit: %s."),
            bound);
    else if (verdict == ULP_LIMIT_EXCEEDED && limit->by_device_version)
        ulp_finding_add_detail(
            finding,
            _("It exceeds the limit for these flags in the device's OpenCL version (%s), which the "
              "conformance suite goes by. "
              "A program built as OpenCL C 1.x, as this one is, is promised nothing under them."),
            bound);
    else if (verdict == ULP_LIMIT_EXCEEDED && limit->not_guaranteed)
        ulp_finding_add_detail(finding,
                               _("It exceeds the documented bound (%s), which its makers took from "
                                 "tests and do not guarantee."),
                               bound);
    else if (verdict == ULP_LIMIT_EXCEEDED)
        ulp_finding_add_detail(finding,
                               _("It exceeds the documented limit (%s), so it is worth reporting "
                                 "to the driver's makers."),
                               bound);
    else if (limit->or_formula && finding->grade > ULP_ACCURATE)
        ulp_finding_add_detail(
            finding,
            _("These flags permit a shortcut for this function that has no accuracy limit."));
}

void ulp_finding_add_meaning(UlpFinding *finding)
{
    const char *meaning = ulp_cause_meaning(finding->cause);
    if (meaning != NULL && ulp_finding_evidence(finding) == ULP_EVIDENCE_POSSIBLE)
        ulp_finding_add_detail(finding, _("This would explain it: %s"), meaning);
    else if (meaning != NULL)
        ulp_finding_add_detail(finding, "%s", meaning);
}

char *ulp_formula_label(const char *text)
{
    enum {
        LONGEST = 60
    };
    g_autofree char *line = g_strstrip(g_strdelimit(g_strdup(text), "\r\n\t", ' '));
    if (g_utf8_strlen(line, -1) <= LONGEST)
        return g_steal_pointer(&line);
    g_autofree char *start = g_utf8_substring(line, 0, LONGEST - 1);
    return g_strconcat(start, "…", NULL);
}

int ulp_digits_kept(UlpType type, double error)
{
    return (int)CLAMP(round(-log10(error)), 0, ulp_format(type)->digits);
}
