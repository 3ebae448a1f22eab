/* What the prefilter's kernel and the host exchange. Both sides define uint and ulong. */
#pragma once

#include "sweep/shared-rules.h"

enum {
    PREFILTER_LARGEST_GROUP = 256,
    PREFILTER_TILE = 1 << 16, /* the most inputs of one group */

    /* A polynomial's lowest terms are pairs. The others are so small that single floats do. */
    PREFILTER_PAIRED_TERMS = 3,
    PREFILTER_TERMS = 6,
    PREFILTER_PAIRED_SERIES_TERMS = 4,
    PREFILTER_SERIES_TERMS = 8,
};

/* A number of about 46 bits, as the sum of two floats. */
typedef struct {
    float high, low;
} Pair;

enum {
    PIECE_SKIPPED, /* it has no model, and is checked elsewhere */
    PIECE_SPECIAL, /* NaN or one infinity throughout */
    PIECE_POLYNOMIAL,
    PIECE_SINE,
    PIECE_COSINE,
    PIECE_TANGENT,
};

/* What may spare the prefilter from measuring each result of a piece in full. */
enum {
    SHORTCUT_NONE,
    SHORTCUT_FLAT,     /* equal results have equal errors */
    SHORTCUT_IDENTITY, /* so have results that equal their inputs */
    /* The exact value is monotonic and normal, and crosses no floor and no power of two. Nothing is
     * flushed, and the bound is fixed. Each figure then goes by the absolute or relative error. */
    SHORTCUT_MONOTONIC,
};

/* Consecutive inputs with one model of the exact value, and one rule. Sizes are times `scale`. */
typedef struct {
    uint kind;
    uint shortcut;
    uint special_mask, special_bits; /* where an input matches these, */
    uint expected_bits;              /* this NaN or infinity is expected */
    uint flush_bits, flush_mask;     /* a result that matches these was flushed */
    uint has_checksum;               /* the results must be the CPU's, to the bit */
    uint counts_mismatches;          /* any wrong NaN or infinity is a mismatch */

    /* The polynomial's variable is (bits - centre_bits) * step. */
    uint centre_bits;
    float step;
    Pair terms[PREFILTER_TERMS];
    uint turns[3]; /* the angle of one step of the input, in 2^-96 turns, lowest word first */

    float scale;                        /* a power of two */
    float subnormal_scale;              /* that times 2^-149 */
    float least_size;                   /* the ULP is nowhere finer than here */
    float scaled_weight, graded_weight; /* one over each floor */
    /* As rule_allowed_ulps takes them. They are read only where the bound is not a constant. */
    uint bound_varies;
    float ulps, slope, absolute, relative;
    float smooth_slope; /* adds to `ulps` as `slope` does, but not in whole steps */
} PrefilterPiece;

typedef struct {
    Pair terms[PREFILTER_SERIES_TERMS];
} PowerSeries;

/* For r quarter turns: sin / r and cos, in powers of r^2. */
typedef struct {
    PowerSeries sine, cosine;
} PrefilterSeries;

/* One group's part of a piece. The count is a multiple of PREFILTER_LARGEST_GROUP. */
typedef struct {
    uint piece, first_bits, count;
} PrefilterTile;

enum {
    CANDIDATE_ULP,
    CANDIDATE_SCALED,
    CANDIDATE_GRADED,
    CANDIDATE_LIMIT,
    CANDIDATE_PEAK,
    CANDIDATE_FLUSHED,
    CANDIDATE_MISMATCH,
    CANDIDATE_UNCLASSIFIED, /* a result that the prefilter cannot classify */
    CANDIDATE_SPOT_CHECK,   /* an input picked by a hash, for the host to check */
    CANDIDATE_COUNT,
};

/* A result's part in a checksum. It is one to one in the fraction bits, so any single misrounded
 * result shows. A wrong sign or exponent shows as an error. */
#define PREFILTER_SPREAD(bits) ((0x7fffffU & (bits)) * 2654435761U)
#define PREFILTER_MIX(bits) (PREFILTER_SPREAD(bits) ^ PREFILTER_SPREAD(bits) >> 15)

/* The greatest of a tile, or the first of equals. A negative size means none. */
typedef struct {
    float size;
    uint index, got_bits;
} PrefilterCandidate;

typedef struct {
    PrefilterCandidate candidates[CANDIDATE_COUNT];
    uint flushed, mismatches;
    uint checksum;
} PrefilterRecord;
