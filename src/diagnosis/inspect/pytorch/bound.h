/* Whether rounding accounts for what a PyTorch operator gave; see docs/pytorch.md. */
#pragma once

#include "number/grade.h"
#include "probe/program/operators.h"

/* data/pytorch-operators.tsv has their meaning. */
typedef enum {
    ULP_OPERATOR_PLAIN,
    ULP_OPERATOR_PRODUCT,
    ULP_OPERATOR_CONVOLUTION,
    ULP_OPERATOR_COMPOUND,
    ULP_OPERATOR_ITERATIVE,
    ULP_OPERATOR_UNORDERED,
    ULP_OPERATOR_AMBIGUOUS,
    ULP_OPERATOR_SCALER,
    ULP_OPERATOR_KIND_COUNT,
} UlpOperatorKind;

UlpOperatorKind ulp_operator_kind(const char *name);

/* The errors are shares of the exact result's norm; or, if only single values are beyond the
 * bound, of its largest value. */
typedef struct {
    UlpOperatorKind kind;
    bool judged;
    bool local; /* only single values are beyond the bound */
    double error, bound;
    bool long_sum; /* the worst order of summing could be this far off */
    UlpGrade grade;
} UlpOperatorError;

UlpOperatorError ulp_operator_error(const UlpOperatorCall *call);

/* Whether it takes or gives a type with fewer digits than f32. */
bool ulp_operator_is_narrow(const UlpOperatorCall *call);

/* Whether it gives an infinity for a result that is in range, as a norm does whose squares are not.
 */
bool ulp_operator_overflows_within(const UlpOperatorCall *call);

/* What the program's output holds. */
typedef struct {
    bool nan, inf;
} UlpShownSpecials;

/* The first call whose overflow or NaN the program did not mean; else the first whose exact
 * infinity, as in 1/0, left the program; or NULL. */
const UlpOperatorCall *ulp_operator_first_special(const UlpOperatorLog *log,
                                                  UlpShownSpecials shown);

/* The first call whose error has at least this grade; or NULL. */
const UlpOperatorCall *ulp_operator_first_beyond(const UlpOperatorLog *log, UlpGrade grade);
