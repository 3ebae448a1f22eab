#include "probe/sweep/reference.h"

#include <math.h>

double *ulp_binding_rows(const UlpBinding *binding, const double *xs, size_t count)
{
    const size_t width = ulp_formula_input_count(binding->formula);
    double *rows = g_new(double, count *width + 1);
    for (size_t i = 0; i < count; i++)
        ulp_binding_row(binding, xs[i], rows + i * width);
    return rows;
}

double ulp_binding_evaluate(const UlpBinding *binding, UlpType type, UlpArithmetic arithmetic,
                            double x)
{
    g_autofree double *row = ulp_binding_rows(binding, &x, 1);
    double value = NAN;
    ulp_formula_evaluate(binding->formula, type, arithmetic, row, 1, &value);
    return value;
}

long double ulp_binding_exact(const UlpBinding *binding, UlpType type, double x)
{
    g_autofree double *row = ulp_binding_rows(binding, &x, 1);
    return ulp_formula_exact(binding->formula, type, row);
}

void ulp_binding_estimate(const UlpBinding *binding, UlpType type, const double *xs, size_t count,
                          UlpEstimate *estimates)
{
    g_autofree double *rows =
        ulp_formula_input_count(binding->formula) > 1 ? ulp_binding_rows(binding, xs, count) : NULL;
    ulp_formula_estimate(binding->formula, type, false, rows != NULL ? rows : xs, count, estimates);
}

static bool is_good_enough(UlpType type, double got, double share, const UlpEstimate *estimate)
{
    if (estimate->doubt == 0)
        return true;
    if (!isfinite(estimate->value))
        return false;
    const long double distance = isfinite(got) ? fabsl(got - estimate->value) : 0;
    return estimate->doubt <= share * MAX(ulp_unit(type, estimate->value), distance);
}

void ulp_estimate_refine(const UlpBinding *binding, UlpType type, double x, double got,
                         double share, UlpEstimate *estimate)
{
    if (is_good_enough(type, got, share, estimate))
        return;
    g_autofree double *row = ulp_binding_rows(binding, &x, 1);
    if (type != ULP_F64)
        ulp_formula_estimate(binding->formula, type, true, row, 1, estimate);
    if (!is_good_enough(type, got, share, estimate))
        *estimate = (UlpEstimate){ulp_formula_exact(binding->formula, type, row), 0};
}

bool ulp_binding_is_plain_at(const UlpBinding *binding, double x)
{
    const char *operation = ulp_formula_operation(binding->formula);
    if (operation == NULL || !ulp_formula_is_smooth(binding->formula))
        return false;
    /* These single out whole numbers: as their poles, or as the only exponents that they take. */
    if (g_str_has_suffix(operation, "gamma"))
        return x > 0;
    if (strstr(operation, "pow") != NULL || g_str_equal(operation, "rootn"))
        return binding->free_input == 0 ||
               (binding->inputs[0] > 0 && !g_str_has_suffix(operation, "n"));
    return !g_str_has_suffix(operation, "pi") || *operation == 'a' || fabs(x) < 0.25;
}
