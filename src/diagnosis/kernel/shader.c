/* A shader with what its language may lose by default: the order as written, subnormals and NaN. */
#include "protocol/shader.h"

#include "diagnosis/kernel/check.h"
#include "model/flags.h"
#include "probe/formula-kernel.h"

#include <glib/gi18n.h>
#include <math.h>

static char *with_option(const UlpKernelCheck *check, const char *option)
{
    return g_strchug(g_strjoin(" ", check->asked.flags, option, NULL));
}

static void offer(const UlpKernelCheck *check, UlpFinding *finding, const char *flags, UlpFma fma,
                  const char *summary)
{
    ulp_finding_set_fix(finding, flags, fma, ULP_TESTED_ON_KERNEL, summary)->snippet =
        ulp_settings_snippet(ulp_device_info(check->asked.device)->api, flags, fma);
}

static void leave_possible(const UlpKernelCheck *check, UlpFinding *finding, UlpCause rival)
{
    finding->rivals = check->faults | ULP_CAUSE_BIT(rival);
    finding->deciding_test =
        g_strdup(_("Give the shader’s formulas to “eval”, at the inputs where it differs most."));
}

/* What the device makes of a formula in f32 under the asked flags; NaN if it cannot run it. */
static double evaluate(const UlpKernelCheck *check, const char *text, const double *row)
{
    g_autoptr(UlpFormula) formula = ulp_formula_parse(text, NULL);
    g_autoptr(UlpRequest) request =
        ulp_request_with(check->request, check->asked.flags, check->asked.fma);
    request->type = ULP_F32;
    double value = NAN;
    ulp_formula_run(check->asked.device, formula, request, row, 1, &value, NULL,
                    check->job->cancellable, NULL);
    return value;
}

/* (1 + 2^-12)^2 rounds 2^-24 away, unless it is fused. */
static bool never_fuses(const UlpKernelCheck *check)
{
    return evaluate(check, "a*b + c", (double[]){1 + 0x1p-12, 1 + 0x1p-12, -1 - 0x1p-11}) == 0;
}

/* Whether the `change` that `precise` makes stays where nothing can be fused. */
static bool needs_no_fusion(UlpKernelCheck *check, const UlpKernelOutput *precise,
                            const UlpOutputChange *change)
{
    g_autofree char *flags = with_option(check, ULP_PRECISE_PRODUCTS);
    UlpKernelTrial trial = check->asked;
    trial.flags = flags;
    g_autoptr(UlpKernelOutput) unfused = ulp_kernel_check_output(check, &trial);
    g_auto(UlpOutputChange) rest =
        unfused != NULL ? ulp_kernel_check_compare(check, unfused, precise) : (UlpOutputChange){0};
    return rest.difference != NULL && rest.grade >= change->grade;
}

void ulp_kernel_check_report_imprecise(UlpKernelCheck *check, const UlpKernelOutput *precise,
                                       UlpGrade grade, UlpOutputChange *change)
{
    const bool rewrites = never_fuses(check) || needs_no_fusion(check, precise, change);
    UlpFinding *finding = ulp_kernel_check_add_finding(
        check, rewrites ? ULP_CAUSE_OPTIMIZER : ULP_CAUSE_FMA_CONTRACTION, grade, true, "%s",
        grade == ULP_ACCURATE
            ? _("Without “precise”, the compiler rewrites the arithmetic, as it may. That changes "
                "the last digits.")
            : _("Without “precise”, the compiler rewrites the arithmetic, as it may. In this "
                "shader, that changes more than the last digits."));
    if (rewrites) {
        ulp_kernel_check_prove(check, finding);
    } else {
        /* A precise product is not regrouped either. */
        leave_possible(check, finding, ULP_CAUSE_OPTIMIZER);
    }
    ulp_kernel_check_describe(check, finding, change, _("as asked"), "precise");
    if (grade == ULP_ACCURATE)
        return;
    ulp_finding_add_detail(finding, "%s",
                           _("“precise” gives the arithmetic as written. Whether that is nearer "
                             "the exact value was not tested."));
    offer(check, finding, check->asked.flags, ULP_FMA_OFF,
          _("Declare the variables that hold the results “precise”, in each function. It was run "
            "with all arithmetic precise."));
}

typedef struct {
    UlpFlagRole role;
    UlpCause cause;
    const char *summary, *fix;
} FloatControl;

static bool differ_by(const UlpKernelCheck *check, const UlpKernelOutput *first,
                      const UlpKernelOutput *second, UlpGrade grade)
{
    g_auto(UlpOutputChange) change = ulp_kernel_check_compare(check, first, second);
    return change.difference != NULL && change.grade >= grade;
}

static void report_other_rewrite(UlpKernelCheck *check, const char *option, UlpOutputChange *change)
{
    UlpFinding *finding = ulp_kernel_check_add_finding(
        check, ULP_CAUSE_OPTIMIZER, change->grade, false,
        _("With %s, the compiler rewrites the arithmetic in another way, which changes the output. "
          "With “precise” as well, the change goes away."),
        option);
    leave_possible(check, finding, ULP_CAUSE_FMA_CONTRACTION);
    ulp_kernel_check_describe(check, finding, change, _("as asked"), option);
}

static bool holds(const UlpKernelArgument *argument, const uint8_t *bytes, bool (*is)(double))
{
    if (bytes == NULL || argument->element.kind >= ULP_ELEMENT_SIGNED)
        return false;
    for (size_t i = 0; i < argument->count; i++) {
        double value = 0;
        ulp_element_decode(argument->element, bytes + i * argument->element.size, 1, &value);
        if (is(value))
            return true;
    }
    return false;
}

static bool is_special(double value)
{
    return !isfinite(value) || (value == 0 && signbit(value));
}

static bool is_zero(double value)
{
    return value == 0;
}

static bool is_subnormal_f32(double value)
{
    return ulp_is_subnormal(ULP_F32, value);
}

/* Whether the shader is given a NaN, an infinity or -0, or gives one that the control takes away.
 */
static bool meets_specials(const UlpKernelCheck *check, const UlpOutputChange *change)
{
    const GArray *arguments = check->harness->launch->arguments;
    bool meets = change->difference->sides[0].special.count + change->difference->signed_zeros > 0;
    for (guint i = 0; i < arguments->len && !meets; i++) {
        const UlpKernelArgument *argument = &g_array_index(arguments, UlpKernelArgument, i);
        meets = holds(argument, argument->bytes, is_special);
    }
    return meets;
}

/* The control also picks other code for functions, so its output need not be the better one. */
static void doubt_control(const UlpKernelCheck *check, UlpFinding *finding,
                          const UlpOutputChange *change)
{
    const bool makes_specials = change->difference->sides[1].special.count > 0;
    finding->cause = makes_specials ? ULP_CAUSE_NAN_HANDLING : ULP_CAUSE_OPTIMIZER;
    leave_possible(check, finding, makes_specials ? ULP_CAUSE_OPTIMIZER : ULP_CAUSE_NAN_HANDLING);
    ulp_finding_add_detail(finding, "%s",
                           _("No input is NaN or infinite. Which output is right was not tested."));
    if (!makes_specials)
        return;
    finding->rivals |= ULP_CAUSE_BIT(ULP_CAUSE_DIFFERENT_DEFINITION);
    ulp_finding_add_detail(finding, "%s",
                           _("Look for an operation that GLSL leaves undefined, such as 0/0 or pow "
                             "of a negative number."));
}

/* Under a control, a compiler also picks other rewrites. Only what the control changes where
 * nothing is rewritten is surely its own doing. */
static void report_control(UlpKernelCheck *check, const FloatControl *control, const char *option,
                           const UlpKernelTrial *trial, const UlpKernelOutput *output,
                           UlpOutputChange *change)
{
    UlpKernelTrial plain = check->asked, controlled = *trial;
    plain.fma = controlled.fma = ULP_FMA_OFF;
    g_autoptr(UlpKernelOutput) precise = ulp_kernel_check_output(check, &plain);
    g_autoptr(UlpKernelOutput) both = ulp_kernel_check_output(check, &controlled);
    if (precise == NULL || both == NULL)
        return;
    const bool is_own = differ_by(check, precise, both, change->grade);
    if (!is_own && !differ_by(check, check->outcome, precise, change->grade)) {
        report_other_rewrite(check, option, change);
        return;
    }
    /* The check with FMA off has reported the rewrite. It may have been one that lost a NaN. */
    const bool restores_specials = control->cause == ULP_CAUSE_NAN_HANDLING &&
                                   change->difference->sides[1].special.count > 0 &&
                                   !differ_by(check, output, both, change->grade);
    if (!is_own && !restores_specials)
        return;
    UlpFinding *finding = ulp_kernel_check_add_finding(check, control->cause, change->grade, true,
                                                       "%s", _(control->summary));
    if (control->cause == ULP_CAUSE_NAN_HANDLING && !meets_specials(check, change)) {
        doubt_control(check, finding, change);
    } else {
        if (is_own)
            ulp_kernel_check_prove(check, finding);
        else
            leave_possible(check, finding, ULP_CAUSE_OPTIMIZER);
        offer(check, finding, trial->flags, trial->fma, _(control->fix));
    }
    ulp_kernel_check_describe(check, finding, change, _("as asked"), option);
}

/* Without the control no run can show a flush, so the data are all that there is to go by. */
static void report_subnormal_input(UlpKernelCheck *check)
{
    const GArray *arguments = check->harness->launch->arguments;
    guint tiny = arguments->len;
    bool has_zeros = false;
    for (guint i = arguments->len; i-- > 0;) {
        const UlpKernelArgument *argument = &g_array_index(arguments, UlpKernelArgument, i);
        if (argument->element.size != sizeof(float))
            continue;
        tiny = holds(argument, argument->bytes, is_subnormal_f32) ? i : tiny;
        has_zeros |= holds(argument, check->outcome->outputs[i], is_zero);
    }
    if (tiny == arguments->len || !has_zeros ||
        evaluate(check, "a*b", (double[]){0x1p-140, 3}) != 0)
        return;
    g_autofree char *title = ulp_kernel_argument_title(arguments, tiny);
    UlpFinding *finding = ulp_kernel_check_add_finding(
        check, ULP_CAUSE_FLUSH_TO_ZERO, ULP_DEGRADED, true,
        _("The output holds zeros, and %s holds subnormal numbers. This device takes those as "
          "zero, and cannot be told to keep them."),
        title);
    finding->deciding_test =
        g_strdup(_("Scale the inputs up, so that no number is subnormal, and run it again."));
}

static bool check_control(UlpKernelCheck *check, const FloatControl *control, GError **error)
{
    const UlpDeviceInfo *info = ulp_device_info(check->asked.device);
    const UlpFlags flag = ulp_flags_of_role(info->api, control->role);
    if ((flag & ~ulp_flags_parse(info->api, check->asked.flags, NULL)) == 0)
        return true;
    const UlpFlagId id = (UlpFlagId)__builtin_ctzll(flag);
    const char *option = ulp_flag(id)->option;
    if (ulp_flag_unsupported(id, info) != NULL) {
        ulp_kernel_check_list_run(check, option, _("not tested: the device lacks it"), NULL);
        if (control->cause == ULP_CAUSE_FLUSH_TO_ZERO)
            report_subnormal_input(check);
        return true;
    }
    g_autofree char *flags = with_option(check, option);
    UlpKernelTrial trial = check->asked;
    trial.flags = flags;
    g_auto(UlpOutputChange) change = {0};
    g_autoptr(UlpKernelOutput) output = NULL;
    if (!ulp_kernel_check_try(check, &trial, option, &change, &output, error))
        return false;
    if (change.difference != NULL)
        report_control(check, control, option, &trial, output, &change);
    return true;
}

bool ulp_check_controls(UlpKernelCheck *check, GError **error)
{
    static const FloatControl controls[] = {
        {ULP_FLAG_ROLE_KEEP_SUBNORMALS, ULP_CAUSE_FLUSH_TO_ZERO,
         N_("The output changes when the device is told to keep subnormal numbers, which it may "
            "otherwise take as zero."),
         N_("Give the shader the execution mode DenormPreserve.")},
        {ULP_FLAG_ROLE_KEEP_SPECIALS, ULP_CAUSE_NAN_HANDLING,
         N_("The output changes when the device is told to keep NaN, infinity and -0, which it may "
            "otherwise assume away."),
         N_("Give the shader the execution mode SignedZeroInfNanPreserve.")},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(controls); i++)
        if (!check_control(check, &controls[i], error))
            return false;
    return true;
}
