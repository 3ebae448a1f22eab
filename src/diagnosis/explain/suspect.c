#include "config.h"

#include "diagnosis/explain/suspect.h"

#include <float.h>
#include <glib/gi18n.h>
#include <math.h>
#include <string.h>

/* The priors rank the causes that fit. They follow how often each is reported: fusing is every
 * GPU's default, while wider arithmetic, which often gives the same digits, takes a slip. */

long double ulp_narrow(const UlpNarrowFormat *format, long double value)
{
    if (format->is_half)
        return ulp_round(ULP_F16, value);
    if (!format->chops || !isfinite(value))
        return ulp_round_short_float(format->precision, value);
    const long double unit = ldexpl(ulp_unit(ULP_F32, value), FLT_MANT_DIG - format->precision);
    return ulp_round(ULP_F32, truncl(value / unit) * unit);
}

UlpLiberties ulp_node_misrounding(const UlpFormula *formula, const UlpNode *node)
{
    if (node->op == ULP_OP_DIVIDE) {
        const UlpNode *divisor = &formula->nodes[node->operands[1]];
        const bool only_scales = divisor->op == ULP_OP_LITERAL && divisor->literal.bits == 1;
        return only_scales ? 0 : ULP_MAY_MISROUND_DIVIDE;
    }
    if (node->op != ULP_OP_CALL || node->function->ulps == 0 ||
        (node->function->traits & ULP_FUNCTION_STEPPED))
        return 0;
    return g_str_has_suffix(node->function->name, "sqrt") ? ULP_MAY_MISROUND_ROOT
                                                          : ULP_MAY_MISROUND_FUNCTION;
}

static UlpLiberties applicable_liberties(const UlpSubject *subject)
{
    const UlpFormula *formula = subject->formula;
    UlpLiberties liberties = ULP_MAY_ZERO_SUBNORMALS | ULP_MAY_MISHANDLE_NAN;
    for (size_t i = 0; i < formula->node_count; i++) {
        const UlpNode *node = &formula->nodes[i];
        liberties |= ulp_node_misrounding(formula, node);
        if (ulp_fusion_of(formula, node, true, &(UlpFusion){0}))
            liberties |= ULP_MAY_FUSE;
        if (subject->chains->at[i] != NULL)
            liberties |= ULP_MAY_REORDER;
        if (node->op == ULP_OP_CAST)
            liberties |= ULP_MAY_MISCONVERT;
    }
    return liberties & ULP_MAY_MISROUND_FUNCTION ? liberties | ULP_MAY_SUBSTITUTE : liberties;
}

static void add(GArray *suspects, UlpSuspect suspect)
{
    g_array_append_val(suspects, suspect);
}

static void add_levels(GArray *suspects, UlpType type)
{
    static const double priors[] = {
        [ULP_LEVEL_THROUGHOUT] = 0.12,
        [ULP_LEVEL_FROM_TYPED] = 0.01,
        [ULP_LEVEL_IN_STATEMENTS] = 0.02,
        [ULP_LEVEL_BY_LITERALS] = 0.03,
    };
    for (UlpLevelScope scope = ULP_LEVEL_THROUGHOUT; scope <= ULP_LEVEL_BY_LITERALS; scope++) {
        const UlpLevel wider = scope == ULP_LEVEL_FROM_TYPED ? ULP_F64 : (UlpLevel)type + 1;
        if (type != ULP_F64 || scope == ULP_LEVEL_THROUGHOUT || scope == ULP_LEVEL_IN_STATEMENTS)
            add(suspects, (UlpSuspect){priors[scope], .level_scope = scope, .level = wider});
    }
    for (UlpLevel level = (UlpLevel)type - 1; level >= ULP_F16; level--)
        add(suspects, (UlpSuspect){level == ULP_F32 ? 0.2 : 0.02,
                                   .level_scope = ULP_LEVEL_THROUGHOUT, .level = level});
}

static void add_narrowings(GArray *suspects, UlpType type)
{
    static const struct {
        UlpNarrowFormat format;
        double prior;
    } formats[] = {
        {{"f32", 24, false, false}, 0.2},
        {{"TF32", 11, false, false}, 0.06},
        {{N_("TF32 (cut, not rounded)"), 11, true, false}, 0.02},
        {{"f16", 11, false, true}, 0.05},
        {{"bf16", 8, false, false}, 0.05},
        {{N_("bf16 (cut, not rounded)"), 8, true, false}, 0.01},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(formats); i++) {
        const UlpNarrowFormat *format = &formats[i].format;
        for (UlpNarrowScope scope = ULP_NARROW_ONE;
             format->precision < ulp_format(type)->precision && scope <= ULP_NARROW_ALL; scope++) {
            const double share = scope == ULP_NARROW_ONE ? 1 : 0.3;
            if (scope != ULP_NARROW_LITERALS || format->precision == FLT_MANT_DIG)
                add(suspects, (UlpSuspect){formats[i].prior * share, .narrow = format,
                                           .narrow_scope = scope});
        }
    }
}

GArray *ulp_suspects_new(const UlpSubject *subject)
{
    static const UlpSuspect singles[] = {
        {3, .liberties = ULP_MAY_MISHANDLE_NAN},       {3, .liberties = ULP_MAY_MISCONVERT},
        {3, .liberties = ULP_MAY_ZERO_SUBNORMALS},     {2, .liberties = ULP_MAY_FUSE},
        {1, .liberties = ULP_MAY_MISROUND_DIVIDE},     {0.95, .liberties = ULP_MAY_MISROUND_ROOT},
        {0.9, .liberties = ULP_MAY_MISROUND_FUNCTION}, {0.4, .liberties = ULP_MAY_REORDER},
        {0.5, .liberties = ULP_MAY_SUBSTITUTE},
    };
    GArray *suspects = g_array_new(FALSE, FALSE, sizeof(UlpSuspect));
    const UlpLiberties applicable = applicable_liberties(subject);
    for (size_t i = 0; i < G_N_ELEMENTS(singles); i++) {
        if (singles[i].liberties & applicable)
            add(suspects, singles[i]);
    }
    add_levels(suspects, subject->type);
    add_narrowings(suspects, subject->type);
    return suspects;
}

bool ulp_suspects_join(const UlpSuspect *first, const UlpSuspect *second, UlpSuspect *both)
{
    const bool levels = first->level_scope != ULP_LEVEL_UNCHANGED;
    if ((first->narrow != NULL && second->narrow != NULL) || (first->pinned && second->pinned) ||
        (levels && second->level_scope != ULP_LEVEL_UNCHANGED))
        return false;
    *both = first->pinned ? *first : *second;
    both->prior = first->prior * second->prior;
    both->liberties = first->liberties | second->liberties;
    const UlpSuspect *narrowing = first->narrow != NULL ? first : second;
    both->narrow = narrowing->narrow;
    both->narrow_scope = narrowing->narrow_scope;
    both->level_scope = (levels ? first : second)->level_scope;
    both->level = (levels ? first : second)->level;
    return true;
}
