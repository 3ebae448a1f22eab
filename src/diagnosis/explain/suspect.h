/* What is suspected of the arithmetic that gave the user's value. */
#pragma once

#include "diagnosis/explain/subject.h"
#include "diagnosis/explain/twist.h"

/* Each may strike any operation that it applies to, or not. */
typedef enum {
    ULP_MAY_FUSE = 1 << 0,
    ULP_MAY_REORDER = 1 << 1,
    ULP_MAY_ZERO_SUBNORMALS = 1 << 2,
    ULP_MAY_MISROUND_DIVIDE = 1 << 3,
    ULP_MAY_MISROUND_ROOT = 1 << 4,
    ULP_MAY_MISROUND_FUNCTION = 1 << 5,
    ULP_MAY_SUBSTITUTE = 1 << 6,
    ULP_MAY_MISCONVERT = 1 << 7,
    ULP_MAY_MISHANDLE_NAN = 1 << 8,
} UlpLiberties;

typedef struct {
    const char *name; /* pass through gettext */
    int precision;
    bool chops; /* drops the low bits instead of rounding */
    bool is_half;
} UlpNarrowFormat;

typedef enum {
    ULP_NARROW_ONE,      /* any one operand or result */
    ULP_NARROW_INPUTS,   /* any of the inputs */
    ULP_NARROW_STORAGE,  /* all inputs and the result */
    ULP_NARROW_FACTORS,  /* both operands of every product, as tensor cores do */
    ULP_NARROW_LITERALS, /* all of them */
    ULP_NARROW_ALL,
} UlpNarrowScope;

typedef enum {
    ULP_LEVEL_UNCHANGED,
    ULP_LEVEL_THROUGHOUT,
    ULP_LEVEL_FROM_TYPED,    /* and the inputs were never rounded to the type */
    ULP_LEVEL_IN_STATEMENTS, /* each assignment rounds */
    ULP_LEVEL_BY_LITERALS,   /* as in C, where 0.1 makes the rest of its expression double */
} UlpLevelScope;

typedef struct {
    double prior;                  /* how common it is, next to the others */
    const UlpNarrowFormat *narrow; /* or NULL */
    UlpLiberties liberties;
    UlpNarrowScope narrow_scope;
    UlpLevelScope level_scope;
    UlpLevel level;
    bool keeps_level; /* the result is not rounded to the type either */
    /* One function, divide or root whose result is close to `pinned_value`, if `pinned`. */
    bool pinned;
    unsigned pinned_node;
    double pinned_value;
} UlpSuspect;

/* Every single suspect (UlpSuspect) that could touch the subject, but for pinned ones. */
GArray *ulp_suspects_new(const UlpSubject *subject);

/* Both at once; false if they exclude each other. */
bool ulp_suspects_join(const UlpSuspect *first, const UlpSuspect *second, UlpSuspect *both);

long double ulp_narrow(const UlpNarrowFormat *format, long double value);

/* Which of misrounding a divide, a root or a function applies to the node; 0 if it is none of them,
 * or exact everywhere. */
UlpLiberties ulp_node_misrounding(const UlpFormula *formula, const UlpNode *node);
