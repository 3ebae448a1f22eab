#include "probe/sweep/exhaustive/flushes.h"

#include "base/parallel.h"
#include "probe/sweep/exhaustive/underflow.h"
#include "probe/sweep/reference.h"

#include <math.h>
#include <stdatomic.h>

enum {
    PARTS_OF_A_SPAN = 16,
    BLOCK = 1024,
    /* Where more than one result in so many needs the reference, the host's checker is as quick. */
    INPUTS_PER_SUSPECT = 128,
};

/* From here on, no flush within a formula moves a result by more than the usual few ULP. */
static const float least_unaffected = 0x1p-102F;

typedef struct {
    const UlpMeasure *measure;
    const UlpInputRange *spans;
    atomic_bool *doubted; /* for each span */
    _Atomic uint64_t evaluated;
} FlushSearch;

typedef struct {
    const UlpRules *rules;
    atomic_bool *doubted;
    bool only_zeros; /* no other result can be a flush */
    size_t suspects, most_suspects;
    size_t evaluated;
} FlushPart;

static bool is_flush(const UlpRules *rules, double x, double got)
{
    UlpEstimate exact;
    UlpTally tally = {0};
    ulp_binding_estimate(rules->binding, ULP_F32, &x, 1, &exact);
    ulp_estimate_refine(rules->binding, ULP_F32, x, got, 0x1p-10, &exact);
    ulp_rules_check(rules, x, got, exact.value, &tally);
    return tally.counts[ULP_MISMATCH_FLUSHED] > 0;
}

static void evaluate(const UlpBinding *binding, UlpArithmetic arithmetic, const double *inputs,
                     size_t count, double *outputs)
{
    g_autofree double *rows = ulp_formula_input_count(binding->formula) > 1
                                  ? ulp_binding_rows(binding, inputs, count)
                                  : NULL;
    ulp_formula_evaluate(binding->formula, ULP_F32, arithmetic, rows != NULL ? rows : inputs, count,
                         outputs);
}

/* It overwrites `inputs` and `got`. */
static void compare_with_cpu(FlushPart *part, double *inputs, double *got, size_t count)
{
    double plain[BLOCK];
    evaluate(part->rules->binding, (UlpArithmetic){0}, inputs, count, plain);
    part->evaluated += count;
    size_t different = 0;
    for (size_t i = 0; i < count; i++) {
        if (got[i] != plain[i] && !(isnan(got[i]) && isnan(plain[i]))) {
            inputs[different] = inputs[i];
            plain[different] = plain[i];
            got[different++] = got[i];
        }
    }
    if (different == 0)
        return;
    /* Libraries differ in the last digit at many inputs, and those must not cost the reference. */
    double flushed[BLOCK];
    evaluate(part->rules->binding, (UlpArithmetic){.flushed = true}, inputs, different, flushed);
    for (size_t i = 0; i < different; i++)
        if ((got[i] == 0 ||
             ulp_is_flushed_result(ULP_F32, inputs[i], got[i], plain[i], flushed[i])) &&
            (++part->suspects > part->most_suspects || is_flush(part->rules, inputs[i], got[i])))
            *part->doubted = true;
}

static void visit_results(UlpInputRange span, const float *results, gpointer context)
{
    FlushPart *part = context;
    /* A span keeps to one exponent. */
    const bool is_subnormal = (span.first_bits & 0x7f800000U) == 0;
    for (uint32_t next = 0; next < span.count && !*part->doubted;) {
        double inputs[BLOCK];
        double got[BLOCK];
        size_t count = 0;
        for (; next < span.count && count < BLOCK; next++) {
            if (part->only_zeros ? results[next] == 0
                                 : is_subnormal || !isfinite(results[next]) ||
                                       fabsf(results[next]) < least_unaffected) {
                inputs[count] = ulp_from_bits(ULP_F32, span.first_bits + next);
                got[count++] = results[next];
            }
        }
        if (count > 0)
            compare_with_cpu(part, inputs, got, count);
    }
}

static bool search_part(size_t index, gpointer context, GError **error)
{
    FlushSearch *search = context;
    const UlpInputRange span = search->spans[index / PARTS_OF_A_SPAN];
    const uint32_t first = span.count * (index % PARTS_OF_A_SPAN) / PARTS_OF_A_SPAN;
    const uint32_t end = span.count * (index % PARTS_OF_A_SPAN + 1) / PARTS_OF_A_SPAN;
    const UlpRules *rules = &search->measure->rules;
    const UlpUnderflow underflow = ulp_underflow_in_span(rules->binding, span);
    FlushPart part = {rules, &search->doubted[index / PARTS_OF_A_SPAN],
                      underflow == ULP_UNDERFLOW_IN_RESULT,
                      .most_suspects = (end - first) / INPUTS_PER_SUSPECT};
    const bool ok =
        *part.doubted || underflow == ULP_UNDERFLOW_TO_ZERO ||
        ulp_measure_visit(search->measure, (UlpInputRange){span.first_bits + first, end - first},
                          visit_results, &part, error);
    search->evaluated += part.evaluated;
    return ok;
}

bool ulp_flushes_rule_out(const UlpMeasure *measure, const UlpInputRange *spans, size_t count,
                          bool *unflushed, GError **error)
{
    g_autofree atomic_bool *doubted = g_new(atomic_bool, count);
    for (size_t i = 0; i < count; i++)
        atomic_init(&doubted[i], !unflushed[i]);
    FlushSearch search = {measure, spans, doubted, 0};
    const bool ok = ulp_parallel_for(count * PARTS_OF_A_SPAN, 0, search_part, &search,
                                     measure->job->cancellable, error);
    for (size_t i = 0; i < count; i++)
        unflushed[i] = ok && !doubted[i];
    g_debug("%s: the search for flushes evaluated %" G_GUINT64_FORMAT " inputs",
            ulp_formula_text(measure->rules.binding->formula), (uint64_t)search.evaluated);
    return ok;
}
