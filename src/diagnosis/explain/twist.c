#include "diagnosis/explain/twist.h"

UlpExplanation *ulp_explanation_new(size_t node_count)
{
    UlpExplanation *explanation = g_new0(UlpExplanation, 1);
    explanation->twists = g_array_new(FALSE, FALSE, sizeof(UlpTwist));
    explanation->values = g_new0(long double, node_count);
    return explanation;
}

void ulp_explanation_free(UlpExplanation *explanation)
{
    g_array_unref(explanation->twists);
    g_free(explanation->values);
    g_free(explanation);
}

UlpCause ulp_twist_cause(UlpTwistKind kind)
{
    static const UlpCause causes[] = {
        [ULP_TWIST_NONE] = ULP_CAUSE_NONE,
        [ULP_TWIST_FUSED] = ULP_CAUSE_FMA_CONTRACTION,
        [ULP_TWIST_REORDERED] = ULP_CAUSE_OPERATION_ORDER,
        [ULP_TWIST_REORDERED_FUSED] = ULP_CAUSE_FMA_CONTRACTION,
        [ULP_TWIST_SIMPLIFIED] = ULP_CAUSE_OPERATION_ORDER,
        [ULP_TWIST_FLUSHED] = ULP_CAUSE_FLUSH_TO_ZERO,
        [ULP_TWIST_INEXACT_DIVIDE] = ULP_CAUSE_APPROXIMATE_DIVIDE,
        [ULP_TWIST_OTHER_DIVIDE] = ULP_CAUSE_APPROXIMATE_DIVIDE,
        [ULP_TWIST_INEXACT_ROOT] = ULP_CAUSE_APPROXIMATE_SQRT,
        [ULP_TWIST_OTHER_ROOT] = ULP_CAUSE_APPROXIMATE_SQRT,
        [ULP_TWIST_LIBRARY] = ULP_CAUSE_LIBRARY_ROUNDING,
        [ULP_TWIST_RELAXED] = ULP_CAUSE_RELAXED_FUNCTION,
        [ULP_TWIST_OTHER_FUNCTION] = ULP_CAUSE_RELAXED_FUNCTION,
        [ULP_TWIST_NARROWED] = ULP_CAUSE_REDUCED_PRECISION,
        [ULP_TWIST_NARROWED_OPERAND] = ULP_CAUSE_REDUCED_PRECISION,
        [ULP_TWIST_NARROW_ARITHMETIC] = ULP_CAUSE_REDUCED_PRECISION,
        [ULP_TWIST_WIDE_ARITHMETIC] = ULP_CAUSE_WIDER_PRECISION,
        [ULP_TWIST_SATURATED] = ULP_CAUSE_INVALID_CONVERSION,
        [ULP_TWIST_WRAPPED] = ULP_CAUSE_INVALID_CONVERSION,
        [ULP_TWIST_NAN_COMPARED] = ULP_CAUSE_NAN_HANDLING,
        [ULP_TWIST_NAN_KEPT] = ULP_CAUSE_NAN_HANDLING,
        [ULP_TWIST_NAN_DROPPED] = ULP_CAUSE_NAN_HANDLING,
        [ULP_TWIST_MISREAD_INPUT] = ULP_CAUSE_REINTERPRETED_BYTES,
        [ULP_TWIST_MISREAD_OUTPUT] = ULP_CAUSE_REINTERPRETED_BYTES,
    };
    return causes[kind];
}

uint32_t ulp_explanation_causes(const UlpExplanation *explanation)
{
    uint32_t causes = 0;
    for (guint i = 0; i < explanation->twists->len; i++)
        causes |=
            ULP_CAUSE_BIT(ulp_twist_cause(g_array_index(explanation->twists, UlpTwist, i).kind));
    return causes;
}

const UlpTwist *ulp_explanation_twist(const UlpExplanation *explanation, UlpCause cause)
{
    for (guint i = 0; i < explanation->twists->len; i++) {
        const UlpTwist *twist = &g_array_index(explanation->twists, UlpTwist, i);
        if (ulp_twist_cause(twist->kind) == cause)
            return twist;
    }
    return NULL;
}

bool ulp_explanation_is_ordinary(const UlpExplanation *explanation)
{
    const uint32_t ordinary =
        ULP_CAUSE_BIT(ULP_CAUSE_FMA_CONTRACTION) | ULP_CAUSE_BIT(ULP_CAUSE_OPERATION_ORDER) |
        ULP_CAUSE_BIT(ULP_CAUSE_LIBRARY_ROUNDING) | ULP_CAUSE_BIT(ULP_CAUSE_APPROXIMATE_DIVIDE) |
        ULP_CAUSE_BIT(ULP_CAUSE_APPROXIMATE_SQRT);
    return !explanation->fitted && (ulp_explanation_causes(explanation) & ~ordinary) == 0;
}
