/* The expected values are those of scipy.stats.ks_2samp, in SciPy 1.10.1. */
#include "probe/simulation/statistics.h"

#include <glib.h>
#include <math.h>

static void test_shifted_samples(void)
{
    static const struct {
        size_t count;
        double shift, statistic, p_value;
    } cases[] = {
        {10, 0.25, 0.3, 0.7869297884777761},        {100, 0.1, 0.1, 0.7020569828664881},
        {1000, 0.03, 0.032, 0.6854967337920594},    {1000, 0.15, 0.151, 2.3211878296314437e-10},
        {10000, 0.012, 0.0121, 0.4568717692969701}, {50, 2, 1.0, 1.9823306042836678e-29},
    };
    for (size_t c = 0; c < G_N_ELEMENTS(cases); c++) {
        const size_t count = cases[c].count;
        g_autofree double *a = g_new(double, count);
        g_autofree double *b = g_new(double, count);
        for (size_t i = 0; i < count; i++) {
            a[i] = (double)(i * 7919 % 10007) / 10007;
            b[i] = (double)(i * 4001 % 9973) / 9973 + cases[c].shift;
        }
        ulp_sort(a, count);
        ulp_sort(b, count);
        const UlpKsTest test = ulp_ks_test(a, b, count);
        g_assert_cmpfloat_with_epsilon(test.statistic, cases[c].statistic, 1e-15);
        g_assert_cmpfloat_with_epsilon(test.p_value / cases[c].p_value, 1, 1e-12);
    }
}

static void test_ties(void)
{
    static const double a[] = {1, 2, 2, 3, 3, 3, 4, 7};
    static const double b[] = {2, 3, 4, 4, 5, 5, 6, 7};
    const UlpKsTest test = ulp_ks_test(a, b, G_N_ELEMENTS(a));
    g_assert_cmpfloat(test.statistic, ==, 0.5);
    g_assert_cmpfloat_with_epsilon(test.p_value, 0.2826728826728826, 1e-14);

    const UlpKsTest same = ulp_ks_test(a, a, G_N_ELEMENTS(a));
    g_assert_cmpfloat(same.statistic, ==, 0);
    g_assert_cmpfloat(same.p_value, ==, 1);
}

/* At this size SciPy approximates. */
static void test_a_million(void)
{
    const size_t count = 1000000;
    g_autofree double *a = g_new(double, count);
    g_autofree double *b = g_new(double, count);
    for (size_t i = 0; i < count; i++) {
        a[i] = (double)i / count;
        b[i] = (i + 1500.5) / count;
    }
    const UlpKsTest test = ulp_ks_test(a, b, count);
    g_assert_cmpfloat_with_epsilon(test.statistic, 0.001501, 1e-15);
    g_assert_cmpfloat_with_epsilon(test.p_value, 0.20971366867847663, 5e-4);
}

static void test_nan_sorts_last(void)
{
    double a[] = {NAN, 2, NAN, 1};
    static const double b[] = {1, 2, 3, 4};
    ulp_sort(a, G_N_ELEMENTS(a));
    g_assert_cmpfloat(a[1], ==, 2);
    g_assert_cmpfloat(ulp_ks_test(a, b, G_N_ELEMENTS(a)).statistic, ==, 0.5);
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/statistics/shifted-samples", test_shifted_samples);
    g_test_add_func("/statistics/ties", test_ties);
    g_test_add_func("/statistics/a-million", test_a_million);
    g_test_add_func("/statistics/nan-sorts-last", test_nan_sorts_last);
    return g_test_run();
}
