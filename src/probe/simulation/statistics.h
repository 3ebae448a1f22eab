/* Statistics for comparing two simulations. */
#pragma once

#include <stddef.h>

/* Ascending, with NaNs last. */
void ulp_sort(double *values, size_t count);

typedef struct {
    double statistic; /* the largest gap between the two cumulative distributions */
    double p_value;
} UlpKsTest;

/* The two-sided Kolmogorov-Smirnov test on two sorted samples of one size, with its exact p-value
 * for continuous data. */
UlpKsTest ulp_ks_test(const double *a, const double *b, size_t count);
