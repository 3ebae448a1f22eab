#include "diagnosis/wording.h"

#include <glib/gi18n.h>
#include <math.h>

const char *ulp_cause_meaning(UlpCause cause)
{
    switch (cause) {
    case ULP_CAUSE_LIBRARY_ROUNDING:
        return _("Math libraries may differ in the last digits; only a comparison, a floor or a "
                 "long simulation makes that matter.");
    case ULP_CAUSE_FMA_CONTRACTION:
        return _("The device fuses a multiplication into an addition and rounds once, where the "
                 "CPU rounds twice.");
    case ULP_CAUSE_FLUSH_TO_ZERO:
        return _("The device takes the very smallest numbers (subnormals) as zero.");
    case ULP_CAUSE_APPROXIMATE_DIVIDE:
        return _("The device divides approximately.");
    case ULP_CAUSE_APPROXIMATE_SQRT:
        return _("The device takes square roots approximately.");
    case ULP_CAUSE_RELAXED_FUNCTION:
        return _("The device uses a rougher version of a math function.");
    case ULP_CAUSE_ILL_CONDITIONED:
        return _("Even correctly rounded operations lose this much here, so no flag can help: "
                 "rewrite the formula, or use a wider type.");
    case ULP_CAUSE_REDUCED_PRECISION:
        return _("Part of the formula is computed with fewer digits.");
    case ULP_CAUSE_INVALID_CONVERSION:
        return _("A number that does not fit an integer type may become anything: clamp it first.");
    case ULP_CAUSE_NAN_HANDLING:
        return _("The compiler assumes that no value is NaN or infinite.");
    case ULP_CAUSE_UNWRITTEN_OUTPUT:
        return _("The driver did not run the kernel for every input.");
    case ULP_CAUSE_OPTIMIZER:
        return _("The compiler rewrites the arithmetic.");
    case ULP_CAUSE_UNKNOWN:
        return _("Nothing that was tried shows what causes the difference.");
    default:
        return NULL;
    }
}

void ulp_finding_add_limit(UlpFinding *finding, const UlpLimit *limit, UlpLimitVerdict verdict)
{
    g_autofree char *bound = ulp_limit_describe(limit);
    if (verdict == ULP_LIMIT_WITHIN)
        ulp_finding_add_detail(finding,
                               limit->relaxed ? _("It stays within what these flags permit: %s.")
                                              : _("It stays within the documented limit: %s."),
                               bound);
    else if (verdict == ULP_LIMIT_EXCEEDED && limit->by_device_version)
        ulp_finding_add_detail(
            finding,
            _("It exceeds the limit for these flags in the device's OpenCL version (%s), which the "
              "conformance suite goes by. "
              "A program built as OpenCL C 1.x, as this one is, is promised nothing under them."),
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
