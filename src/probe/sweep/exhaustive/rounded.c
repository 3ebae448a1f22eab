#include "probe/sweep/exhaustive/rounded.h"

#include "probe/sweep/reference.h"

#include <float.h>
#include <math.h>

void ulp_rounder_init(UlpRounder *rounder, const UlpBinding *binding)
{
    static const char *const names[ULP_STRIP_OPERATION_COUNT] = {
        "add", "subtract", "multiply", "divide", "reciprocal", "sqrt", "fma"};
    rounder->binding = binding;
    rounder->operation = 0;
    while (rounder->operation < ULP_STRIP_OPERATION_COUNT &&
           !g_str_equal(names[rounder->operation], ulp_formula_operation(binding->formula)))
        rounder->operation++;
    for (size_t k = 0; k < ulp_formula_input_count(binding->formula); k++)
        for (size_t i = 0; i < ULP_STRIP; i++)
            rounder->operands[k][i] = (float)binding->inputs[k];
}

void ulp_rounder_strip(UlpRounder *rounder, uint32_t first_bits, float *results)
{
    const UlpBinding *binding = rounder->binding;
    float *inputs = rounder->operands[binding->free_input];
    ulp_strip_count(first_bits, inputs);
    if (rounder->operation < ULP_STRIP_OPERATION_COUNT) {
        ulp_strip_operate(rounder->operation, rounder->operands[0], rounder->operands[1],
                          rounder->operands[2], results);
        return;
    }
    double values[ULP_STRIP];
    for (size_t i = 0; i < ULP_STRIP; i++)
        values[i] = inputs[i];
    g_autofree double *rows = ulp_binding_rows(binding, values, ULP_STRIP);
    ulp_formula_evaluate(binding->formula, ULP_F32, (UlpArithmetic){0}, rows, ULP_STRIP, values);
    for (size_t i = 0; i < ULP_STRIP; i++)
        results[i] = (float)values[i];
}

/* Multiplying the input by 4 changes only the exponent of a product, a quotient or a root, as long
 * as all are normal numbers. So the strips from 1/2 to 2 stand for those of other binades. */
enum {
    PERIOD_START = 0x3f000000,
    PERIOD = 1 << 24,
};

struct UlpChecksums {
    const UlpBinding *binding;
    uint32_t *before; /* the period's checksum before each strip, and at its end; or NULL */
};

static uint32_t checksum_of_strip(UlpRounder *rounder, uint32_t first_bits)
{
    float results[ULP_STRIP];
    ulp_rounder_strip(rounder, first_bits, results);
    return ulp_strip_checksum(results);
}

/* Those operations are monotonic, so the ends tell. A result just short of the smallest normal
 * number may round up to it. */
static bool stays_normal(const UlpBinding *binding, UlpInputRange span)
{
    bool normal = true;
    for (uint32_t end = 0; end < 2; end++) {
        const double x = ulp_from_bits(ULP_F32, span.first_bits + end * (span.count - 1));
        const double size = fabs(ulp_binding_evaluate(binding, ULP_F32, (UlpArithmetic){0}, x));
        normal &= isnormal((float)x) && size > FLT_MIN && size <= FLT_MAX;
    }
    return normal;
}

UlpChecksums *ulp_checksums_new(const UlpBinding *binding)
{
    UlpChecksums *self = g_new(UlpChecksums, 1);
    *self = (UlpChecksums){binding, NULL};
    UlpRounder rounder;
    ulp_rounder_init(&rounder, binding);
    const UlpStripOperation operation = rounder.operation;
    const bool scales = operation == ULP_STRIP_MULTIPLY || operation == ULP_STRIP_DIVIDE ||
                        operation == ULP_STRIP_RECIPROCAL || operation == ULP_STRIP_SQRT;
    if (!scales || !stays_normal(binding, (UlpInputRange){PERIOD_START, PERIOD}))
        return self;
    self->before = g_new0(uint32_t, PERIOD / ULP_STRIP + 1);
    for (uint32_t i = 0; i < PERIOD / ULP_STRIP; i++)
        self->before[i + 1] =
            self->before[i] + checksum_of_strip(&rounder, PERIOD_START + i * ULP_STRIP);
    return self;
}

void ulp_checksums_free(UlpChecksums *self)
{
    g_free(self->before);
    g_free(self);
}

uint32_t ulp_checksums_of(const UlpChecksums *self, UlpInputRange tile)
{
    if (self->before != NULL && stays_normal(self->binding, tile)) {
        const uint32_t first = tile.first_bits % PERIOD;
        return self->before[(first + tile.count) / ULP_STRIP] - self->before[first / ULP_STRIP];
    }
    UlpRounder rounder;
    ulp_rounder_init(&rounder, self->binding);
    uint32_t sum = 0;
    for (uint32_t done = 0; done < tile.count; done += ULP_STRIP)
        sum += checksum_of_strip(&rounder, tile.first_bits + done);
    return sum;
}
