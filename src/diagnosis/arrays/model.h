/* One way to compute an array: its formats, its hardware and its order. No error is fitted. */
#pragma once

#include "formula/evaluate/ieee.h"
#include "number/fold.h"
#include "number/tensor-core.h"

enum {
    ULP_MOST_PARTS = 1024, /* runs of a sum, and lanes of a run */
};

typedef enum {
    ULP_PARTIALS_WIDE,     /* the runs' sums stay in the accumulator's type */
    ULP_PARTIALS_STORED,   /* each is rounded to the output's */
    ULP_PARTIALS_IN_PLACE, /* their running total is */
} UlpPartials;

typedef enum {
    ULP_BIAS_LAST,
    ULP_BIAS_FIRST,        /* the accumulator starts with it */
    ULP_BIAS_FIRST_RUN,    /* it is added to the first run's sum */
    ULP_BIAS_AFTER_OUTPUT, /* it is added to the rounded product */
    ULP_BIAS_COUNT,
} UlpBiasPlace;

/* The terms are split into consecutive runs. Within a run, `width` terms at a time are dealt to
 * the lanes in turn. All zero is one pass. */
typedef struct {
    unsigned run;   /* terms in each; 0 for all */
    unsigned halve; /* if not 0, the last two runs share their terms, in multiples of this */
    UlpFold run_fold;
    unsigned tile; /* if not 0, a run starts with the terms that fill no whole tile */
    unsigned lanes, width;
    unsigned unroll; /* if not 0, the terms after the last multiple of this go to the first lane */
    unsigned group;  /* if not 0, so many lanes are added in order before the fold */
    bool group_strided; /* those lanes are equally spaced, not neighbours */
    UlpFold lane_fold;
    bool pairwise; /* a run is added as NumPy's sum does, and has no lanes */
} UlpOrder;

/* How the operands are laid out for a model. Models that agree in it share them. */
typedef struct {
    const UlpInputFormat *inputs; /* or NULL */
    const UlpTensorCore *core;    /* or NULL */
    /* Of a convolution: channels that are taken together at each filter position; 0 for one. */
    unsigned channels;
} UlpArrayLayout;

typedef struct {
    UlpArrayLayout layout;
    UlpOrder order;
    UlpType accumulator, output;
    UlpPartials partials;
    UlpBiasPlace bias;
    UlpArithmetic arithmetic;
    bool reciprocal; /* a mean multiplies by 1/n */
} UlpArrayModel;

/* The significant bits that a running sum keeps: its accumulator's, or a tensor core's fewer. */
int ulp_model_sum_precision(const UlpArrayModel *model);
bool ulp_model_has_coarse_core(const UlpArrayModel *model);

bool ulp_layout_equal(const UlpArrayLayout *a, const UlpArrayLayout *b);
bool ulp_order_equal(const UlpOrder *a, const UlpOrder *b);

/* Translated: "in 3 runs of 32". */
char *ulp_order_describe(const UlpOrder *order, size_t length);
