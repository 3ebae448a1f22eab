/* The CPU's results for consecutive floats, for an operation that must be correctly rounded. */
#pragma once

#include "probe/sweep/exhaustive/strip.h"
#include "probe/sweep/plan.h"
#include "probe/sweep/rules.h"

typedef struct {
    const UlpBinding *binding;
    UlpStripOperation operation; /* ULP_STRIP_OPERATION_COUNT: one with no vector code */
    float operands[ULP_MOST_OPERANDS][ULP_STRIP];
} UlpRounder;

void ulp_rounder_init(UlpRounder *rounder, const UlpBinding *binding);
void ulp_rounder_strip(UlpRounder *rounder, uint32_t first_bits, float *results);

/* The checksums that the prefilter gets for correct results. */
typedef struct UlpChecksums UlpChecksums;

UlpChecksums *ulp_checksums_new(const UlpBinding *binding);
void ulp_checksums_free(UlpChecksums *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(UlpChecksums, ulp_checksums_free)

/* For whole strips within one binade. Thread-safe. */
uint32_t ulp_checksums_of(const UlpChecksums *self, UlpInputRange tile);
