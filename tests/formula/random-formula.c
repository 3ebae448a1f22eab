#include "random-formula.h"

#include "formula/function.h"

#include <math.h>

#define PICK(random, array) (array)[g_rand_int_range(random, 0, G_N_ELEMENTS(array))]

char *random_formula(GRand *random, int depth)
{
    static const char *const leaves[] = {"x", "x", "x", "y", "y", "1", "2", "0.1", "2.4", "pi"};
    static const char *const operators[] = {"+", "-", "*", "/", "+", "-", "*", "/", "<", "&&"};
    static const char *const prefixes[] = {"-", "-", "(float)", "(int)", "!"};
    if (depth == 0 || g_rand_int_range(random, 0, 8) == 0)
        return g_strdup(PICK(random, leaves));

    g_autofree char *a = random_formula(random, depth - 1);
    g_autofree char *b = random_formula(random, depth - 1);
    const int kind = g_rand_int_range(random, 0, 20);
    if (kind == 0)
        return g_strdup_printf("(%s > y ? %s : x)", a, b);
    if (kind == 1)
        return g_strdup_printf("(%s%s)", PICK(random, prefixes), a);
    if (kind < 10)
        return g_strdup_printf("(%s %s %s)", a, PICK(random, operators), b);
    int count = 0;
    while (ulp_functions()[count].name != NULL)
        count++;
    const UlpFunction *function = &ulp_functions()[g_rand_int_range(random, 0, count)];
    return function->arity == 1 ? g_strdup_printf("%s(%s)", function->name, a)
                                : g_strdup_printf("%s(%s, %s)", function->name, a, b);
}

double random_input(GRand *random, UlpType type)
{
    static const double special[] = {0, -0.0, 1, -1, 2, 0.5, 800, -800, INFINITY, -INFINITY, NAN};
    const int kind = g_rand_int_range(random, 0, 8);
    if (kind == 0)
        return PICK(random, special);
    if (kind > 2)
        return ulp_round(type, g_rand_double_range(random, -8, 8));
    const uint64_t high = g_rand_int(random);
    const uint64_t bits = high << 32 | g_rand_int(random);
    const double value = ulp_from_bits(type, bits >> (64 - 8 * ulp_format(type)->size));
    return isnan(value) ? NAN : value;
}
