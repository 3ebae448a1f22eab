#include "diagnosis/checkup/fault/text.h"

#include "diagnosis/checkup/evidence.h"
#include "model/flags.h"
#include "number/text.h"

#include <glib/gi18n.h>
#include <math.h>

enum {
    NAMES_IN_SUMMARY = 4,
};

/* `device_title` includes the flags if they are not those in use. */
static char *symptom(const UlpSweep *sweep, const char *device_title, const char *name)
{
    const UlpType type = sweep->request->type;
    const double error = sweep->total.worst[ULP_METRIC_GRADED].size;
    if (sweep->total.counts[ULP_MISMATCH_UNWRITTEN] > 0)
        return g_strdup_printf(_("On %s, the function %s leaves some results unwritten."),
                               device_title, name);
    if (sweep->by_bits && ulp_is_subnormal(type, ulp_sweep_witness(sweep, false)->input))
        return g_strdup_printf(_("On %s, the function %s is wrong for some subnormal inputs, the "
                                 "very smallest numbers."),
                               device_title, name);
    if (sweep->total.counts[ULP_MISMATCH_SPECIAL] > 0 || error >= 0.9)
        return g_strdup_printf(
            _("On %s, the function %s gives completely wrong results for some inputs."),
            device_title, name);
    if (error >= 0.01)
        return g_strdup_printf(_("On %s, the function %s is wrong by up to %.2g%%."), device_title,
                               name, 100 * error);
    if (ulp_grade_of(type, error) > ULP_ACCURATE)
        return g_strdup_printf(
            ngettext("On %s, the function %s keeps only about %.0f of its %d digit.",
                     "On %s, the function %s keeps only about %.0f of its %d digits.",
                     (unsigned long)ulp_format(type)->digits),
            device_title, name, round(-log10(error)), ulp_format(type)->digits);
    /* The graded error understates errors in results near zero. */
    const UlpWitness *witness = ulp_sweep_witness(sweep, false);
    if (ulp_grade_of(type, ulp_scaled_error(witness->got, witness->exact, 0)) > ULP_ACCURATE)
        return g_strdup_printf(
            _("On %s, the function %s is inaccurate where its result is close to zero."),
            device_title, name);
    return g_strdup_printf(
        _("On %s, the function %s is less accurate than documented, though only slightly."),
        device_title, name);
}

/* NULL if there is nothing to add. */
static char *describe_flags(const UlpSweepCache *cache, const UlpFault *fault)
{
    const bool alone = fault->functions->len == 1;
    g_autofree char *others =
        alone ? NULL : ulp_tested_functions_list(fault->functions, 1, NAMES_IN_SUMMARY);
    if (fault->minimal_flags == NULL && cache->given_up != NULL)
        return g_strdup(_("The driver hung too often to find the cause."));
    if (fault->minimal_flags == NULL)
        return g_strdup(_("The cause and a fix come at the check-up’s end."));
    if (fault->in_force && fault->minimal_flags[0] == NULL && ulp_fault_is_allowed(fault))
        return alone ? NULL : g_strdup_printf(_("The same goes for %s."), others);
    if (fault->unfixable)
        return alone ? g_strdup(_("No flag set fixes that."))
                     : g_strdup_printf(_("No flag set fixes that, nor the same in %s."), others);
    if (!fault->in_force)
        return alone ? g_strdup(_("Your settings avoid that."))
                     : g_strdup_printf(_("Your settings avoid that, in %s too."), others);
    if (fault->minimal_flags[0] == NULL)
        return alone ? g_strdup(_("That happens even without flags."))
                     : g_strdup_printf(_("That happens even without flags, also in %s."), others);

    g_autofree char *flags = g_strjoinv(" ", fault->minimal_flags);
    const unsigned count = g_strv_length(fault->minimal_flags);
    if (alone)
        return g_strdup_printf(ngettext("That comes with the build flag %s.",
                                        "That comes with the build flags %s together.", count),
                               flags);
    return g_strdup_printf(
        ngettext("That comes with the build flag %s, which also affects %s.",
                 "That comes with the build flags %s together, which also affect %s.", count),
        flags, others);
}

char *ulp_fault_summary(const UlpSweepCache *cache, const UlpFault *fault)
{
    g_autofree char *device_title = fault->in_force ? ulp_device_info_title(cache->info)
                                                    : ulp_sweep_cache_row_title(cache, fault->row);
    g_autofree char *name = ulp_tested_function_title(fault->functions->pdata[0]);
    g_autofree char *first = symptom(ulp_fault_sweep(fault, 0), device_title, name);
    if (ulp_fault_is_allowed(fault)) {
        g_autofree char *plain = g_steal_pointer(&first);
        /* Translators: %s is a whole sentence. */
        first = g_strdup_printf(_("Rough, but allowed: %s"), plain);
    }
    if (!fault->in_force && !fault->avoided)
        return g_steal_pointer(&first);
    g_autofree char *second = describe_flags(cache, fault);
    return g_strjoin(" ", first, second, NULL);
}

static void add_witness(const UlpSweep *sweep, UlpFinding *finding)
{
    const UlpType type = sweep->request->type;
    const UlpWitness *witness = ulp_sweep_witness(sweep, false);
    const UlpFormula *formula = sweep->binding->formula;
    g_autofree double *row = g_new(double, ulp_formula_input_count(formula));
    ulp_binding_row(sweep->binding, witness->input, row);
    g_autofree char *inputs = ulp_row_describe(formula, type, row);
    if (sweep->total.counts[ULP_MISMATCH_UNWRITTEN] == 0)
        ulp_finding_add_detail(finding, _("At %s, %s gives %s; expected %s."), inputs,
                               ulp_formula_text(formula), ulp_decimal(type, witness->got).text,
                               ulp_decimal(type, ulp_round(type, witness->exact)).text);
}

typedef enum {
    KEEPS_LIMIT,
    BREAKS_LIMIT,
    /* It exceeds the device's limit, but was built as OpenCL C 1.x, which promises nothing. */
    BREAKS_NEWER_LIMIT,
    /* It exceeds a bound that the vendor does not guarantee. */
    BREAKS_OBSERVED_BOUND,
} LimitStatus;

static LimitStatus limit_status(const UlpSweepCell *cell)
{
    for (UlpPass pass = 0; pass < ULP_PASS_COUNT; pass++) {
        const UlpSweep *sweep = cell->sweeps[pass];
        if (sweep == NULL || sweep->verdict != ULP_LIMIT_EXCEEDED)
            continue;
        if (sweep->limit.not_guaranteed)
            return BREAKS_OBSERVED_BOUND;
        return sweep->limit.by_device_version ? BREAKS_NEWER_LIMIT : BREAKS_LIMIT;
    }
    return KEEPS_LIMIT;
}

static GPtrArray *functions_with_status(const UlpFault *fault, LimitStatus wanted)
{
    GPtrArray *functions = g_ptr_array_new();
    for (guint i = 0; i < fault->functions->len; i++) {
        UlpTestedFunction *function = fault->functions->pdata[i];
        if (limit_status(&fault->minimal_row->cells[function->index]) == wanted)
            g_ptr_array_add(functions, function);
    }
    return functions;
}

/* The driver is cleared only if a limit was checked, or if a flag lifts it. */
static const char *describe_within_limits(const UlpSweepCache *cache, const UlpFault *fault)
{
    const UlpTestedFunction *function = fault->functions->pdata[0];
    g_autofree char *minimal_flags = g_strjoinv(" ", fault->minimal_flags);
    const UlpPermitted permitted = ulp_flags_permitted(cache->info->api, minimal_flags) &
                                   ~(ULP_MAY_FLUSH | ULP_MAY_IGNORE_ZERO_SIGN);
    if (function->is_native)
        return _("OpenCL sets no limit for the native_ functions, which trade accuracy for speed, "
                 "so the driver breaks no promise.");
    if (permitted == ULP_MAY_NARROW_LITERALS && function->type == ULP_F64 &&
        !function->is_one_operation)
        return _("The flag shortens the formula’s constants, which is what it is for.");
    if (!function->is_one_operation)
        return _("No documented limit applies to a formula of several operations. Only the "
                 "functions in it, tested one by one, can show whether the driver is at fault.");
    if (ulp_fault_is_allowed(fault))
        return _("The specification allows it, so the driver is not at fault.");
    if (permitted == 0)
        return _("No flag excuses this, so it is worth reporting to the driver’s makers.");
    if (ulp_fault_sweep(fault, 0)->verdict == ULP_LIMIT_WITHIN)
        return _("No documented limit is exceeded: the flag is doing what it may do.");
    return _("Under this flag, the documentation sets no limit for this, so the driver breaks no "
             "promise.");
}

static void add_responsibility(const UlpSweepCache *cache, const UlpFault *fault,
                               UlpFinding *finding)
{
    g_autoptr(GPtrArray) breaking = functions_with_status(fault, BREAKS_LIMIT);
    g_autoptr(GPtrArray) newer = functions_with_status(fault, BREAKS_NEWER_LIMIT);
    if (breaking->len > 0) {
        g_autofree char *names = ulp_tested_functions_list(breaking, 0, breaking->len);
        ulp_finding_add_paragraph(
            finding,
            _("The driver exceeds the documented limit for %s, which is a fault "
              "to report to its makers."),
            names);
    }
    if (newer->len > 0) {
        g_autofree char *names = ulp_tested_functions_list(newer, 0, newer->len);
        ulp_finding_add_paragraph(
            finding,
            _("Without -cl-std, kernels are built as OpenCL C 1.x, which "
              "promises nothing under these "
              "flags. By the device’s own version (%s), the driver exceeds the "
              "documented limit for %s, "
              "which is worth reporting to its makers."),
            cache->info->version, names);
    }
    g_autoptr(GPtrArray) observed = functions_with_status(fault, BREAKS_OBSERVED_BOUND);
    if (observed->len > 0) {
        g_autofree char *names = ulp_tested_functions_list(observed, 0, observed->len);
        ulp_finding_add_paragraph(finding,
                                  _("The device exceeds the documented bound for %s, which its "
                                    "makers took from tests and do not guarantee."),
                                  names);
    }
    if (breaking->len + newer->len + observed->len == 0)
        ulp_finding_add_paragraph(finding, "%s", describe_within_limits(cache, fault));
}

void ulp_fault_add_details(const UlpSweepCache *cache, const UlpFault *fault, UlpFinding *finding)
{
    add_witness(ulp_fault_sweep(fault, 0), finding);
    if (fault->functions->len > NAMES_IN_SUMMARY + 1 ||
        (!fault->in_force && fault->functions->len > 1 && !fault->avoided)) {
        g_autofree char *names =
            ulp_tested_functions_list(fault->functions, 0, fault->functions->len);
        ulp_finding_add_detail(finding, _("The fault shows in %s."), names);
    }
    if (fault->minimal_flags != NULL)
        add_responsibility(cache, fault, finding);
}
