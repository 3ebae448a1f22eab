/* One way in which one operation departs from the CPU's arithmetic. */
#pragma once

#include "model/finding.h"

typedef enum {
    ULP_TWIST_NONE,
    ULP_TWIST_FUSED,     /* detail: the product's node */
    ULP_TWIST_REORDERED, /* detail: which of the chain's orders */
    ULP_TWIST_REORDERED_FUSED,
    ULP_TWIST_SIMPLIFIED,
    ULP_TWIST_FLUSHED,
    ULP_TWIST_INEXACT_DIVIDE,
    ULP_TWIST_OTHER_DIVIDE, /* name: the formula used in its place */
    ULP_TWIST_INEXACT_ROOT,
    ULP_TWIST_OTHER_ROOT, /* name: the formula used in its place */
    ULP_TWIST_LIBRARY,
    ULP_TWIST_RELAXED,
    ULP_TWIST_OTHER_FUNCTION,   /* name: the formula used in its place */
    ULP_TWIST_NARROWED,         /* name: the format */
    ULP_TWIST_NARROWED_OPERAND, /* name: the format; detail: the operand's node */
    ULP_TWIST_NARROW_ARITHMETIC,
    ULP_TWIST_WIDE_ARITHMETIC,
    ULP_TWIST_SATURATED,
    ULP_TWIST_WRAPPED,
    ULP_TWIST_NAN_COMPARED,
    ULP_TWIST_NAN_KEPT,
    ULP_TWIST_NAN_DROPPED,
    ULP_TWIST_MISREAD_INPUT,  /* name: the type stored; other: the type read */
    ULP_TWIST_MISREAD_OUTPUT, /* likewise */
} UlpTwistKind;

typedef struct {
    UlpTwistKind kind;
    unsigned node;
    unsigned detail;
    const char *name, *other;
} UlpTwist;

/* A way to the user's value. */
typedef struct {
    double likelihood;   /* of that value, times how common the causes are */
    bool fitted;         /* an error's size was chosen to fit, so the match proves less */
    GArray *twists;      /* UlpTwist, in the formula's order */
    long double *values; /* of each node */
    long double result;
} UlpExplanation;

UlpExplanation *ulp_explanation_new(size_t node_count);
void ulp_explanation_free(UlpExplanation *explanation);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(UlpExplanation, ulp_explanation_free)

UlpCause ulp_twist_cause(UlpTwistKind kind);

/* A set with a bit for each UlpCause. */
uint32_t ulp_explanation_causes(const UlpExplanation *explanation);
#define ULP_CAUSE_BIT(cause) (UINT32_C(1) << (cause))

/* The first twist with that cause, or NULL. */
const UlpTwist *ulp_explanation_twist(const UlpExplanation *explanation, UlpCause cause);

/* Whether it takes only the last-digit differences that any two processors may have. */
bool ulp_explanation_is_ordinary(const UlpExplanation *explanation);
