#include "diagnosis/cause.h"

#include "diagnosis/operation-replay.h"
#include "diagnosis/operation.h"
#include "diagnosis/single-operation.h"
#include "formula/evaluate/exact.h"
#include "formula/evaluate/ieee.h"
#include "model/flags.h"
#include "number/text.h"
#include "probe/formula-kernel.h"
#include "probe/sweep/rules.h"

#include <fenv.h>
#include <float.h>
#include <glib/gi18n.h>
#include <math.h>

enum {
    SHORT_BITS = 12,
};

typedef struct {
    const UlpJob *job;
    UlpDevice *device;
    const UlpFormula *formula;
    const UlpRequest *request;
    const double *row;
    double got;
    double cpu;
    long double exact;
    UlpOperationReplay replay;
    UlpShownCause *shown;
} CauseSearch;

void ulp_shown_cause_clear(UlpShownCause *shown)
{
    g_clear_pointer(&shown->evidence, g_free);
}

long double ulp_gap(double a, double b)
{
    if (ulp_same(a, b))
        return 0;
    return isfinite(a) && isfinite(b) ? fmaxl(fabsl((long double)a - b), DBL_TRUE_MIN) : INFINITY;
}

bool ulp_change_proves(long double before, long double after)
{
    return before > 0 && (after == 0 || (isfinite(before) && after <= before / 100));
}

void ulp_shown_cause_apply(const UlpShownCause *shown, UlpFinding *finding)
{
    /* A function past its limit that leaves the result accurate has changed only last digits. */
    const bool harmless = shown->cause == ULP_CAUSE_TOOLCHAIN && finding->grade == ULP_ACCURATE;
    finding->cause = harmless ? ULP_CAUSE_LIBRARY_ROUNDING : shown->cause;
    if (shown->proved) {
        finding->evidence = ULP_EVIDENCE_PROVED;
    } else if (finding->cause != ULP_CAUSE_UNKNOWN && finding->cause != ULP_CAUSE_NONE) {
        finding->rivals = shown->rivals & ~ULP_CAUSE_BIT(finding->cause);
        finding->deciding_test = g_strdup(shown->deciding_test);
    }
}

UlpShownCause ulp_cause_ill_conditioned(const UlpFormula *formula, UlpType type, const double *row,
                                        double got)
{
    static const UlpArithmetic sound[] = {{0},
                                          {.fused = true},
                                          {.correctly_rounded = true},
                                          {.fused = true, .correctly_rounded = true}};
    UlpShownCause shown = {
        .cause = ULP_CAUSE_ILL_CONDITIONED,
        .rivals = ULP_CAUSE_BIT(ULP_CAUSE_LIBRARY_ROUNDING) | ULP_CAUSE_BIT(ULP_CAUSE_OPTIMIZER),
        .deciding_test = _("Run it in a wider type: the error should shrink with the rounding.")};
    for (size_t i = 0; i < G_N_ELEMENTS(sound); i++) {
        double value = NAN;
        ulp_formula_evaluate(formula, type, sound[i], row, 1, &value);
        shown.proved |= ulp_same(value, got);
    }
    return shown;
}

static bool prove(const CauseSearch *self, UlpCause cause, char *evidence)
{
    *self->shown = (UlpShownCause){.cause = cause, .proved = true};
    self->shown->evidence = evidence;
    return true;
}

/* Leaves the cause just named as only possible. */
static bool weaken(const CauseSearch *self, UlpCauses rivals, const char *deciding_test)
{
    self->shown->proved = false;
    self->shown->rivals = rivals;
    self->shown->deciding_test = deciding_test;
    return true;
}

static const char *test_of_parts(void)
{
    return _("Evaluate each part of the formula alone, with the values that it gets here.");
}

static double on_cpu(const CauseSearch *self, UlpArithmetic arithmetic)
{
    double value = NAN;
    ulp_formula_evaluate(self->formula, self->request->type, arithmetic, self->row, 1, &value);
    return value;
}

/* Whether a step of the CPU's evaluation signals one of the exceptions, whatever the result. */
static bool raises(const CauseSearch *self, int exceptions)
{
    feclearexcept(exceptions);
    on_cpu(self, (UlpArithmetic){0});
    return fetestexcept(exceptions) != 0;
}

static bool on_device(const CauseSearch *self, const char *flags, UlpFma fma, double *value,
                      GError **error)
{
    g_autoptr(UlpRequest) other = ulp_request_with(self->request, flags, fma);
    return ulp_formula_run(self->device, self->formula, other, self->row, 1, value, NULL,
                           self->job->cancellable, error);
}

static bool uses(const CauseSearch *self, const char *operation)
{
    return g_strv_contains(ulp_formula_operations(self->formula), operation);
}

static bool divides(const CauseSearch *self)
{
    return uses(self, "divide") || uses(self, "reciprocal");
}

static bool uses_library(const CauseSearch *self)
{
    return ulp_formula_uses_library(self->formula);
}

/* Whether the compiler may regroup without being asked to. FMA off then stops that too. */
static bool may_regroup(const CauseSearch *self)
{
    const UlpApi api = ulp_device_info(self->device)->api;
    return ulp_api_is_relaxed(api) && self->request->fma == ULP_FMA_DEFAULT &&
           ulp_flags_may_regroup(api, self->request->flags);
}

/* Whether fusing is the only way to differ. Otherwise it may match the last digit by chance. */
static bool can_only_fuse(const CauseSearch *self)
{
    return ulp_device_info(self->device)->api == ULP_API_CPU ||
           (*ulp_request_flags(self->request) == '\0' && !may_regroup(self) &&
            !ulp_formula_may_be_approximated(self->formula));
}

/* Beside a function or a branch, the exception may come from elsewhere, or not reach the result. */
static bool blame_conversion(const CauseSearch *self)
{
    prove(self, ULP_CAUSE_INVALID_CONVERSION,
          g_strdup(_("On the CPU, a conversion in this formula is out of range.")));
    if (!ulp_formula_may_be_approximated(self->formula) && !uses(self, "compare"))
        return true;
    return weaken(
        self, ULP_CAUSE_BIT(ULP_CAUSE_NAN_HANDLING) | ULP_CAUSE_BIT(ULP_CAUSE_LIBRARY_ROUNDING),
        _("Clamp the number to the integer's range before converting it, and run it again."));
}

static bool is_as_fused(const CauseSearch *self)
{
    return ulp_same(self->got, on_cpu(self, (UlpArithmetic){.fused = true}));
}

static bool is_reproduced_on_cpu(const CauseSearch *self)
{
    const double expected = ulp_round(self->request->type, self->exact);
    if (uses(self, "cast") && !ulp_same(self->got, expected) && !isnan(self->cpu) &&
        raises(self, FE_INVALID))
        return blame_conversion(self);
    if (ulp_same(self->got, self->cpu))
        return prove(self, ULP_CAUSE_NONE, NULL);
    return is_as_fused(self) && can_only_fuse(self) &&
           prove(
               self, ULP_CAUSE_FMA_CONTRACTION,
               g_strdup(_("The CPU gives the same bits when it fuses each product into its sum.")));
}

static bool is_as_flushed(const CauseSearch *self)
{
    return ulp_same(self->got, on_cpu(self, (UlpArithmetic){.flushed = true})) ||
           (!is_as_fused(self) &&
            ulp_same(self->got, on_cpu(self, (UlpArithmetic){.fused = true, .flushed = true})));
}

/* A zero comes about in many ways, so the same bits prove a flush only where there is no other. */
static bool blame_flush(const CauseSearch *self, UlpCauses rivals)
{
    prove(self, ULP_CAUSE_FLUSH_TO_ZERO,
          g_strdup(_("The CPU gives the same bits when it takes subnormal numbers as zero.")));
    if (is_as_fused(self))
        return weaken(self, rivals | ULP_CAUSE_BIT(ULP_CAUSE_FMA_CONTRACTION),
                      _("Run it again with --fma off."));
    return rivals == 0 ||
           weaken(self, rivals,
                  _("Scale the inputs up, so that no number is subnormal, and run it again."));
}

static bool can_only_flush(const CauseSearch *self)
{
    const char *operation = ulp_formula_operation(self->formula);
    return operation == NULL
               ? can_only_fuse(self)
               : !ulp_operation_underflows_by_rounding(ulp_device_info(self->device), self->request,
                                                       operation, self->got, self->exact);
}

/* As on_cpu, but a call of fma rounds its product first. */
static double with_fma_unfused(const CauseSearch *self)
{
    const UlpFormula *formula = self->formula;
    const UlpType type = self->request->type;
    g_autofree long double *values = g_new0(long double, formula->node_count);
    for (size_t i = 0; i < formula->node_count; i++) {
        const UlpNode *node = &formula->nodes[i];
        const long double operands[] = {values[node->operands[0]], values[node->operands[1]]};
        values[i] = ulp_fusion_of(formula, node, false, &(UlpFusion){0})
                        ? ulp_precision_compute(type, node, operands)
                        : ulp_node_evaluate(formula, type, false, self->row, i, values);
    }
    return (double)values[formula->outputs[0]];
}

static bool has_unfused_fma(const CauseSearch *self)
{
    return ulp_api(ulp_device_info(self->device)->api)->optional_fusion && uses(self, "fma") &&
           ulp_same(self->got, with_fma_unfused(self)) &&
           prove(self, ULP_CAUSE_DIFFERENT_DEFINITION,
                 g_strdup(_("The CPU gives the same bits when it rounds fma's product first. This "
                            "device's fma is not fused, which is allowed.")));
}

static bool has_only_f32_digits(const CauseSearch *self)
{
    if (!ulp_has_only_f32_digits(self->request->type, self->got, self->exact))
        return false;
    prove(self, ULP_CAUSE_REDUCED_PRECISION,
          g_strdup(_("The result has only the digits of an f32.")));
    /* A short number, such as 1, comes about in many ways. */
    int exponent = 0;
    const bool is_short = fmod(ldexp(frexp(self->got, &exponent), SHORT_BITS), 1) == 0;
    if (!is_short && self->got == ulp_round(ULP_F32, self->exact))
        return true;
    return weaken(self,
                  ULP_CAUSE_BIT(ULP_CAUSE_RELAXED_FUNCTION) | ULP_CAUSE_BIT(ULP_CAUSE_OPTIMIZER),
                  _("Try other inputs: each result should have only the digits of an f32."));
}

static char *describe_fault(const CauseSearch *self, const char *operation)
{
    bool subnormal = false;
    for (size_t i = 0; i < ulp_formula_input_count(self->formula); i++)
        subnormal |= ulp_is_subnormal(self->request->type, self->row[i]);
    return g_strdup_printf(
        subnormal
            ? _("The driver's %s goes wrong at a subnormal input, one of the very smallest "
                "numbers. Taking that as zero does not give this value.")
            : _("The driver's %s is further off than rounding explains, even without fast math."),
        operation);
}

/* With one operation there is nothing else to blame, and only its kind is in question. */
static bool is_one_operation(const CauseSearch *self)
{
    const UlpOperationResult result = {ulp_formula_operation(self->formula),
                                       self->row,
                                       ulp_formula_input_count(self->formula),
                                       self->exact,
                                       self->got,
                                       on_cpu(self, (UlpArithmetic){.flushed = true})};
    if (result.name == NULL)
        return false;
    const UlpCause cause = ulp_operation_cause_on(self->job, self->device, self->formula,
                                                  self->request, self->row, &result);
    switch (cause) {
    case ULP_CAUSE_APPROXIMATE_DIVIDE:
        return prove(self, cause, g_strdup(_("The quotient is not the correctly rounded one.")));
    case ULP_CAUSE_APPROXIMATE_SQRT:
        return prove(self, cause, g_strdup(_("The root is not the correctly rounded one.")));
    case ULP_CAUSE_LIBRARY_ROUNDING:
        return prove(self, cause,
                     g_strdup_printf(_("Each library rounds %s in its own way."), result.name));
    case ULP_CAUSE_RELAXED_FUNCTION:
        return prove(self, cause,
                     g_strdup_printf(
                         ulp_limits_are_rough(ulp_device_info(self->device)->api)
                             ? _("The device's %s is further off than rounding explains.")
                             : _("The device's %s is further off than its ordinary one would be."),
                         result.name));
    case ULP_CAUSE_DIFFERENT_DEFINITION:
        return prove(
            self, cause,
            g_strdup_printf(_("For these operands, GLSL leaves the result of %s to the driver."),
                            result.name));
    case ULP_CAUSE_FLUSH_TO_ZERO:
        return prove(self, cause,
                     g_strdup(_("The CPU comes within rounding of it when it takes subnormal "
                                "numbers as zero."))) &&
               weaken(self, ULP_CAUSE_BIT(ULP_CAUSE_TOOLCHAIN),
                      _("Scale the inputs up, so that no number is subnormal, and run it again."));
    case ULP_CAUSE_TOOLCHAIN:
        return prove(self, cause, describe_fault(self, result.name));
    default:
        return false;
    }
}

static bool is_replayed(const CauseSearch *self)
{
    const UlpOperationReplay *replay = &self->replay;
    const UlpType type = self->request->type;
    const bool same = replay->outcome == ULP_REPLAY_SAME_BITS;
    if ((!same && replay->outcome != ULP_REPLAY_NEARLY) || replay->cause == ULP_CAUSE_UNKNOWN)
        return false;
    g_autofree char *operation = ulp_node_text(self->formula, replay->node);
    prove(
        self, replay->cause,
        g_strdup_printf(same ? _("Run one by one, the operations give the same bits. “%s” matters "
                                 "most: it gives %s where the CPU gives %s.")
                             : _("Run one by one, the operations make most of the difference. “%s” "
                                 "matters most: it gives %s where the CPU gives %s."),
                        operation, ulp_decimal(type, replay->node_value).text,
                        ulp_decimal(type, replay->node_cpu_value).text));
    self->shown->allowed = replay->allowed;
    return replay->decisive ||
           weaken(self, replay->others | (same ? 0 : ULP_CAUSE_BIT(ULP_CAUSE_OPTIMIZER)),
                  test_of_parts());
}

static bool has_special_input(const CauseSearch *self)
{
    bool special = false;
    for (size_t i = 0; i < ulp_formula_input_count(self->formula); i++)
        special |= !isfinite(self->row[i]);
    return special;
}

static bool has_special_values(const CauseSearch *self)
{
    return has_special_input(self) || !isfinite(ulp_round(self->request->type, self->exact)) ||
           raises(self, FE_INVALID | FE_DIVBYZERO | FE_OVERFLOW);
}

/* A compiler that assumes finite values may drop the store of one that it knows not to be. */
static bool blame_unwritten(const CauseSearch *self, GError **error)
{
    const UlpRequest *request = self->request;
    const UlpPermitted permitted =
        ulp_flags_permitted(ulp_device_info(self->device)->api, request->flags);
    double without = self->got;
    if ((permitted & ULP_MAY_ASSUME_FINITE) != 0 && has_special_values(self) &&
        !on_device(self, "", request->fma, &without, error))
        return false;
    if (ulp_is_unwritten(request->type, without))
        return prove(self, ULP_CAUSE_UNWRITTEN_OUTPUT,
                     g_strdup(_("The output still holds what was there before the kernel ran.")));
    prove(self, ULP_CAUSE_NAN_HANDLING,
          g_strdup(_("The result is not stored at all. Without the flags, it is.")));
    return weaken(self, ULP_CAUSE_BIT(ULP_CAUSE_UNWRITTEN_OUTPUT), test_of_parts());
}

/* For a value that depends on the flags, and that no single operation explains. `without` is the
 * device's value without them. */
static UlpCause cause_of_flags(const CauseSearch *self, const char *flags, double without)
{
    const UlpApi api = ulp_device_info(self->device)->api;
    const UlpType type = self->request->type;
    const long double reach = ulp_formula_rounding_bound(self->formula, type, self->row);
    const long double distance = fabsl(self->got - self->exact);
    /* A slight error is not put down to a NaN, which may be in a branch that is not taken. */
    const bool is_slight =
        distance <= reach ||
        ulp_grade_of(type, ulp_scaled_error(self->got, self->exact, 0)) == ULP_ACCURATE;
    const UlpFlagContext context = {.special_values = !is_slight && has_special_values(self),
                                    .no_divide = !divides(self),
                                    .no_root = !uses(self, "sqrt")};
    const UlpCause cause = ulp_cause_of_flags(api, flags, context);
    if (cause != ULP_CAUSE_OPTIMIZER)
        return cause;
    const UlpPermitted approximating =
        ULP_MAY_RELAX_FUNCTIONS | ULP_MAY_APPROXIMATE_DIVIDE | ULP_MAY_APPROXIMATE_SQRT;
    if ((ulp_flags_permitted(api, flags) & approximating) == 0 || self->got == without ||
        !ulp_formula_may_be_approximated(self->formula))
        return ULP_CAUSE_OPTIMIZER;
    /* Reordering moves a result no further than rounding does. A larger error may come from a
     * relaxed function that got other operands than the replay gave it. */
    const bool hides_function = uses_library(self) && reach > 0 && !(distance <= reach);
    return self->replay.outcome == ULP_REPLAY_REWRITTEN && !hides_function ? ULP_CAUSE_OPTIMIZER
                                                                           : ULP_CAUSE_UNKNOWN;
}

/* `without` is the device's value under no flags. */
static bool blame_flags(const CauseSearch *self, const char *flags, double without, char *evidence)
{
    const UlpCause cause = cause_of_flags(self, flags, without);
    prove(self, cause, evidence);
    /* Flags that permit several things prove no more than that the compiler rewrote something. */
    const bool is_specific = cause == ULP_CAUSE_OPTIMIZER ||
                             ulp_cause(cause)->permitted ==
                                 ulp_flags_permitted(ulp_device_info(self->device)->api, flags);
    if (is_specific &&
        ulp_change_proves(ulp_gap(self->got, self->cpu), ulp_gap(without, self->cpu)))
        return true;
    UlpCauses rivals = ULP_CAUSE_BIT(ULP_CAUSE_OPTIMIZER);
    if (!ulp_same(without, self->cpu))
        rivals |= ULP_CAUSE_BIT(uses_library(self) ? ULP_CAUSE_LIBRARY_ROUNDING
                                                   : ULP_CAUSE_FMA_CONTRACTION);
    return weaken(self, rivals, test_of_parts());
}

/* Tries the flags one at a time, those that permit least first, for one that alone gives the
 * device's value. */
static bool try_flags(const CauseSearch *self, bool *found, GError **error)
{
    const UlpApi api = ulp_device_info(self->device)->api;
    const UlpFlags flags = ulp_flags_closure(ulp_flags_parse(api, self->request->flags, NULL));
    double without = NAN;
    if (*ulp_request_flags(self->request) == '\0')
        return true;
    if (!on_device(self, "", self->request->fma, &without, error))
        return false;
    if (ulp_same(without, self->got))
        return true;
    for (int size = 1; size <= ULP_FLAG_COUNT; size++) {
        for (UlpFlagId id = 0; id < ULP_FLAG_COUNT; id++) {
            const char *option = ulp_flag(id)->option;
            double value = NAN;
            if ((flags & ULP_FLAG(id)) == 0 ||
                ulp_flags_count(ulp_flags_closure(ULP_FLAG(id))) != size)
                continue;
            if (!on_device(self, option, self->request->fma, &value, error))
                return false;
            if (ulp_same(value, self->got)) {
                *found = blame_flags(
                    self, option, without,
                    g_strdup_printf(
                        _("%s alone gives this value, and the device gives another without it."),
                        option));
                return true;
            }
        }
    }
    *found = blame_flags(self, self->request->flags, without,
                         g_strdup(_("The device gives another value without the flags.")));
    return true;
}

static bool try_keeping_specials(const CauseSearch *self, bool *found, GError **error)
{
    const char *keep = ulp_role_option(ulp_device_info(self->device), ULP_FLAG_ROLE_KEEP_SPECIALS);
    if (keep == NULL || !has_special_values(self))
        return true;
    g_autofree char *flags = g_strjoin(" ", ulp_request_flags(self->request), keep, NULL);
    double value = NAN;
    if (!on_device(self, flags, self->request->fma, &value, error))
        return false;
    *found = ulp_same(value, self->cpu) &&
             prove(self, ULP_CAUSE_NAN_HANDLING,
                   g_strdup_printf(_("With %s, the device gives the CPU's bits."), keep));
    return true;
}

/* The replay has tried the ways to fuse. */
static bool try_as_written(const CauseSearch *self, bool *found, GError **error)
{
    const UlpRequest *request = self->request;
    const long double difference = ulp_gap(self->got, self->cpu);
    double value = self->got;
    if (!may_regroup(self))
        return true;
    if (!on_device(self, request->flags, ULP_FMA_OFF, &value, error))
        return false;
    *found = ulp_change_proves(difference, ulp_gap(value, self->cpu)) &&
             prove(self, ULP_CAUSE_OPTIMIZER,
                   g_strdup(_("The difference goes away when the compiler must keep to the "
                              "arithmetic as written.")));
    if (*found && !self->replay.never_fuses && uses(self, "multiply") &&
        (uses(self, "add") || uses(self, "subtract")))
        weaken(self, ULP_CAUSE_BIT(ULP_CAUSE_FMA_CONTRACTION),
               _("Run it again with --fma forced, which fuses and keeps the order."));
    return true;
}

/* Where rewriting needs no flag, it shows by what the flags against it change. The one for NaN may
 * stop other rewrites too, so it comes first only for an input that is NaN or infinite. */
static bool try_against_rewriting(const CauseSearch *self, bool *found, GError **error)
{
    if (has_special_input(self))
        return try_keeping_specials(self, found, error) &&
               (*found || try_as_written(self, found, error));
    return try_as_written(self, found, error) &&
           (*found || try_keeping_specials(self, found, error));
}

/* Tries stricter settings, for one that gives the CPU's value. */
static bool try_stricter(const CauseSearch *self, bool *found, GError **error)
{
    const UlpDeviceInfo *info = ulp_device_info(self->device);
    const UlpRequest *request = self->request;
    double value = NAN;
    if (ulp_api_is_relaxed(info->api))
        return try_against_rewriting(self, found, error);
    if (request->fma != ULP_FMA_OFF && !self->replay.never_fuses && uses(self, "multiply") &&
        (uses(self, "add") || uses(self, "subtract"))) {
        if (!on_device(self, request->flags, ULP_FMA_OFF, &value, error))
            return false;
        *found = ulp_same(value, self->cpu) &&
                 prove(self, ULP_CAUSE_FMA_CONTRACTION,
                       g_strdup(_("With FMA off, the device gives the CPU's bits.")));
    }
    const char *option = ulp_role_option(info, ULP_FLAG_ROLE_CORRECT_ROUNDING);
    if (*found || (!divides(self) && !uses(self, "sqrt")) || option == NULL)
        return true;
    g_autofree char *flags = g_strjoin(" ", ulp_request_flags(request), option, NULL);
    if (!on_device(self, flags, request->fma, &value, error))
        return false;
    const UlpCause cause = cause_of_flags(self, option, self->got);
    *found =
        ulp_same(value, self->cpu) &&
        prove(self, cause, g_strdup_printf(_("With %s, the device gives the CPU's bits."), option));
    return true;
}

/* No flag is needed for this, and none may be there to stop it. */
static bool may_have_lost_special(const CauseSearch *self)
{
    const UlpApi api = ulp_device_info(self->device)->api;
    if (!ulp_api_is_relaxed(api) || isfinite(self->cpu) || !has_special_values(self))
        return false;
    if ((ulp_flags_permitted(api, self->request->flags) & ULP_MAY_ASSUME_FINITE) != 0)
        return prove(self, ULP_CAUSE_NAN_HANDLING, g_strdup(_("It may do so by default."))) &&
               weaken(self, ULP_CAUSE_BIT(ULP_CAUSE_OPTIMIZER), test_of_parts());
    return prove(
               self, ULP_CAUSE_NAN_HANDLING,
               g_strdup(_("The flag against that binds only the basic operations. If one of those "
                          "loses the value, the driver is at fault."))) &&
           weaken(self, ULP_CAUSE_BIT(ULP_CAUSE_OPTIMIZER) | ULP_CAUSE_BIT(ULP_CAUSE_TOOLCHAIN),
                  _("Give each constant as an input, so that the compiler cannot fold it away."));
}

/* The last resort, for a longer formula whose error is of the size that its functions may have. */
static void try_library_rounding(const CauseSearch *self)
{
    const UlpType type = self->request->type;
    const long double exact = self->exact;
    const double rounded = on_cpu(self, (UlpArithmetic){.correctly_rounded = true});
    const double expected =
        fmax(fmax(ulp_error(type, rounded, exact), ulp_error(type, self->cpu, exact)), 1);
    if (uses_library(self) && ulp_same(self->got, rounded))
        prove(self, ULP_CAUSE_LIBRARY_ROUNDING,
              g_strdup(_("The CPU gives the same bits with correctly rounded functions.")));
    else if (uses_library(self) &&
             (ulp_error(type, self->got, exact) <= ULP_USUAL_ULPS * expected ||
              fabsl(self->got - exact) <=
                  ulp_formula_rounding_bound(self->formula, type, self->row)))
        prove(self, ULP_CAUSE_LIBRARY_ROUNDING,
              g_strdup(_("No setting removes the difference, and it is of the size that another "
                         "math library makes.")));
    else
        prove(self, ULP_CAUSE_UNKNOWN, NULL);
    weaken(self,
           ULP_CAUSE_BIT(ULP_CAUSE_FMA_CONTRACTION) | ULP_CAUSE_BIT(ULP_CAUSE_OPERATION_ORDER),
           test_of_parts());
}

static bool uses_rough_function(const CauseSearch *self)
{
    for (const char *const *name = ulp_formula_operations(self->formula); *name != NULL; name++)
        if (ulp_operation_is_rough(*name))
            return true;
    return false;
}

static bool asks_for_fewer_bits(const CauseSearch *self)
{
    const UlpApi api = ulp_device_info(self->device)->api;
    return (ulp_flags_parse(api, self->request->flags, NULL) &
            ulp_flags_of_role(api, ULP_FLAG_ROLE_LOW_PRECISION)) != 0;
}

/* A function that is as wrong without fast math has not been swapped for a faster one, so its
 * cause is the one that it has there. */
static bool confirm_relaxed(const CauseSearch *self, GError **error)
{
    const UlpApi api = ulp_device_info(self->device)->api;
    if (uses_rough_function(self) || (ulp_limits_are_rough(api) && !asks_for_fewer_bits(self)))
        return true;
    g_autofree char *flags = ulp_unrelaxed_flags(api, self->request->flags);
    double value = NAN;
    if (!on_device(self, flags, self->request->fma, &value, error))
        return false;
    const long double error_now = ulp_gap(self->got, self->cpu);
    if (!ulp_same(value, self->got) && !ulp_change_proves(error_now, ulp_gap(value, self->got)))
        return true;
    g_autoptr(UlpRequest) unrelaxed = ulp_request_with(self->request, flags, self->request->fma);
    ulp_shown_cause_clear(self->shown);
    return ulp_cause_show(self->job, self->device, self->formula, unrelaxed, self->row, value,
                          self->shown, error);
}

/* The replay chooses which sums are fused, so it may match a last digit by chance. */
static bool confirm_fused(const CauseSearch *self, GError **error)
{
    double value = self->got;
    if (self->request->fma != ULP_FMA_OFF &&
        !on_device(self, self->request->flags, ULP_FMA_OFF, &value, error))
        return false;
    return ulp_change_proves(ulp_gap(self->got, self->cpu), ulp_gap(value, self->cpu)) ||
           weaken(self, self->replay.others | ULP_CAUSE_BIT(ULP_CAUSE_OPTIMIZER), test_of_parts());
}

/* For a cause that was read from single operations. */
static bool confirm(const CauseSearch *self, GError **error)
{
    if (self->shown->cause == ULP_CAUSE_RELAXED_FUNCTION ||
        (self->shown->cause == ULP_CAUSE_REDUCED_PRECISION && asks_for_fewer_bits(self)))
        return confirm_relaxed(self, error);
    return self->shown->cause != ULP_CAUSE_FMA_CONTRACTION || !self->shown->proved ||
           confirm_fused(self, error);
}

static bool search(CauseSearch *self, GError **error)
{
    if (ulp_is_unwritten(self->request->type, self->got))
        return blame_unwritten(self, error);
    if (is_reproduced_on_cpu(self))
        return true;
    const bool as_flushed = is_as_flushed(self);
    if (as_flushed && can_only_flush(self))
        return blame_flush(self, 0);
    if (!as_flushed && (has_unfused_fma(self) || has_only_f32_digits(self)))
        return true;
    if (is_one_operation(self))
        return confirm(self, error);
    if (!ulp_operation_replay(self->job, self->device, self->formula, self->request, self->row,
                              self->got, &self->replay, error))
        return false;
    if (is_replayed(self))
        return confirm(self, error);
    bool found = false;
    if (!try_stricter(self, &found, error) || (!found && !try_flags(self, &found, error)))
        return false;
    if (!found && as_flushed)
        return blame_flush(self, ULP_CAUSE_BIT(ULP_CAUSE_OPTIMIZER));
    if (!found && !may_have_lost_special(self))
        try_library_rounding(self);
    return true;
}

/* Unless it is told to keep them, a shader promises nothing once a NaN or infinity occurs. */
static bool may_lose_specials(const CauseSearch *self)
{
    const UlpApi api = ulp_device_info(self->device)->api;
    return self->shown->cause == ULP_CAUSE_NAN_HANDLING && ulp_limits_are_rough(api) &&
           (ulp_flags_permitted(api, self->request->flags) & ULP_MAY_ASSUME_FINITE) != 0 &&
           ulp_formula_operation(self->formula) == NULL &&
           !ulp_is_unwritten(self->request->type, self->got);
}

bool ulp_cause_show(const UlpJob *job, UlpDevice *device, const UlpFormula *formula,
                    const UlpRequest *request, const double *row, double got, UlpShownCause *shown,
                    GError **error)
{
    CauseSearch self = {job,
                        device,
                        formula,
                        request,
                        row,
                        got,
                        .exact = ulp_formula_exact(formula, request->type, row),
                        .shown = shown};
    self.cpu = on_cpu(&self, (UlpArithmetic){0});
    if (!search(&self, error))
        return false;
    shown->allowed |= may_lose_specials(&self);
    return true;
}
