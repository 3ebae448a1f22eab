#include "diagnosis/inspect/pytorch/bound.h"

#include "base/resource.h"

#include <float.h>
#include <math.h>

/* Multiples of a rounding error. TF32 is off by about 6,000 of f32's, times the spread. */
enum {
    OWN_ROUNDINGS = 16,     /* of the result, beyond those of a sum */
    INPUT_ROUNDINGS = 256,  /* of the spread */
    NARROW_ROUNDINGS = 4,   /* of a 16-bit or 8-bit type: inputs, a value on the way, the result */
    NATIVE_ERRORS = 8,      /* the CPU's own, where the formula itself loses digits */
    CONVOLUTION_FACTOR = 2, /* on INPUT_ROUNDINGS */
    ITERATIVE_FACTOR = 16,
    PEAK_FACTOR = 2,
};

/* The reference for f64 is f64 too, so only a loss of many digits shows. */
static const double least_roundoff = 0x1p-40;

typedef struct {
    GRegex *pattern;
    UlpOperatorKind kind;
} Row;

static const GArray *rows(void)
{
    static const char *const kinds[ULP_OPERATOR_KIND_COUNT] = {
        "", "product", "convolution", "compound", "iterative", "unordered", "ambiguous", "scaler"};
    static GArray *table;
    if (g_once_init_enter(&table)) {
        g_autoptr(GPtrArray) read = ulp_resource_rows("data/pytorch-operators.tsv");
        GArray *made = g_array_new(FALSE, FALSE, sizeof(Row));
        for (guint i = 0; i < read->len; i++) {
            char *const *fields = read->pdata[i];
            Row row = {g_regex_new(fields[0], G_REGEX_ANCHORED, 0, NULL), ULP_OPERATOR_PLAIN};
            for (UlpOperatorKind kind = 0; kind < ULP_OPERATOR_KIND_COUNT; kind++)
                row.kind = g_str_equal(fields[1], kinds[kind]) ? kind : row.kind;
            g_assert(row.pattern != NULL && row.kind != ULP_OPERATOR_PLAIN);
            g_array_append_val(made, row);
        }
        g_once_init_leave(&table, made);
    }
    return table;
}

UlpOperatorKind ulp_operator_kind(const char *name)
{
    for (guint i = 0; i < rows()->len; i++) {
        const Row *row = &g_array_index(rows(), Row, i);
        if (g_regex_match(row->pattern, name, 0, NULL))
            return row->kind;
    }
    return ULP_OPERATOR_PLAIN;
}

bool ulp_operator_is_narrow(const UlpOperatorCall *call)
{
    return call->epsilon > FLT_EPSILON;
}

typedef struct {
    double count, first, second, last, longest;
} Shape;

static Shape read_shape(const char *text)
{
    g_auto(GStrv) lengths = g_strsplit(text, "x", -1);
    Shape shape = {1, 1, 1, 1, 1};
    for (guint i = 0; lengths[i] != NULL; i++) {
        shape.last = fmax(g_ascii_strtod(lengths[i], NULL), 1);
        shape.first = i == 0 ? shape.last : shape.first;
        shape.second = i == 1 ? shape.last : shape.second;
        shape.count *= shape.last;
        shape.longest = fmax(shape.longest, shape.last);
    }
    return shape;
}

/* An estimate of how many terms are summed for one value. */
static double count_terms(const UlpOperatorCall *call, UlpOperatorKind kind)
{
    g_auto(GStrv) shapes = g_strsplit(call->shapes, " ", -1);
    const guint inputs = g_strv_length(shapes);
    const bool few = inputs == 2 || inputs == 3;
    if (kind == ULP_OPERATOR_PRODUCT && few)
        return read_shape(shapes[inputs - 2]).last;
    if (kind == ULP_OPERATOR_CONVOLUTION && few) {
        /* The inputs are the image and the filter, after the gradient in a backward call. */
        const Shape front = read_shape(shapes[0]);
        const Shape filter =
            read_shape(shapes[g_str_has_suffix(call->name, "backward") ? inputs - 1 : 1]);
        return call->output > 0 ? front.count / front.second
                                : filter.count / fmin(filter.first, filter.second);
    }
    double terms = 1;
    for (guint i = 0; i < inputs; i++) {
        const Shape shape = read_shape(shapes[i]);
        terms = fmax(terms, fmax(shape.longest, shape.count / fmax(call->count, 1)));
    }
    return terms;
}

/* The CPU may lower the precision of products too. A convolution's third gradient is a plain sum.
 */
static bool cpu_is_yardstick(const UlpOperatorCall *call, UlpOperatorKind kind)
{
    return (kind != ULP_OPERATOR_PRODUCT && kind != ULP_OPERATOR_CONVOLUTION) ||
           (g_str_equal(call->name, "convolution_backward") && call->output == 2);
}

/* `roundings` is how many the sums may cost. */
static double bound_of(const UlpOperatorCall *call, UlpOperatorKind kind,
                       const UlpOperatorNorms *norms, double roundings)
{
    const double roundoff = fmin(fmax(call->epsilon, least_roundoff), FLT_EPSILON) / 2;
    const double factor = kind == ULP_OPERATOR_CONVOLUTION ? CONVOLUTION_FACTOR : 1;
    const double wide = roundoff * ((OWN_ROUNDINGS + roundings) * norms->size +
                                    (factor * INPUT_ROUNDINGS + roundings) * norms->spread);
    const double narrow = ulp_operator_is_narrow(call)
                              ? NARROW_ROUNDINGS * call->epsilon / 2 * (norms->size + norms->spread)
                              : 0;
    return (kind == ULP_OPERATOR_ITERATIVE ? ITERATIVE_FACTOR : 1) * wide + narrow +
           (cpu_is_yardstick(call, kind) ? NATIVE_ERRORS * norms->native : 0);
}

UlpOperatorError ulp_operator_error(const UlpOperatorCall *call)
{
    UlpOperatorError found = {.kind = ulp_operator_kind(call->name)};
    /* Sorts, maxima and fast convolutions each spread a NaN in their own way. */
    found.judged = call->measured && !call->input_nan && found.kind != ULP_OPERATOR_AMBIGUOUS &&
                   found.kind != ULP_OPERATOR_SCALER;
    if (!found.judged)
        return found;
    const double terms = count_terms(call, found.kind);
    const double whole =
        bound_of(call, found.kind, &call->whole, sqrt(terms)) + call->tiny * sqrt(call->count);
    const double peak =
        PEAK_FACTOR * bound_of(call, found.kind, &call->peak, sqrt(terms)) + call->tiny;
    const bool beyond = call->whole.error > whole;
    found.local = !beyond && call->peak.error > peak;
    const UlpOperatorNorms *norms = found.local ? &call->peak : &call->whole;
    const double size = fmax(norms->size, call->tiny);
    found.error = norms->error / size;
    found.bound = (found.local ? peak : whole) / size;
    found.long_sum = norms->error <= terms * call->epsilon / 2 * (norms->size + norms->spread);
    const double broken = fmax(ulp_grade_threshold(ULP_F32, ULP_BROKEN), 16 * call->epsilon);
    if (call->stray > 0 && !call->input_inf)
        found.grade = ULP_BROKEN;
    else if (beyond || found.local)
        found.grade = call->peak.error > broken * fmax(call->peak.size, call->peak.spread)
                          ? ULP_BROKEN
                          : ULP_DEGRADED;
    return found;
}

/* GradScaler raises the loss until the backward pass overflows, and then skips that step. */
static bool scales_loss(const UlpOperatorLog *log)
{
    for (guint i = 0; i < log->calls->len; i++)
        if (ulp_operator_kind(g_array_index(log->calls, UlpOperatorCall, i).name) ==
            ULP_OPERATOR_SCALER)
            return true;
    return false;
}

const UlpOperatorCall *ulp_operator_first_beyond(const UlpOperatorLog *log, UlpGrade grade)
{
    const bool scaled = scales_loss(log);
    for (guint i = 0; i < log->calls->len; i++) {
        const UlpOperatorCall *call = &g_array_index(log->calls, UlpOperatorCall, i);
        if (ulp_operator_error(call).grade >= grade &&
            !(scaled && call->backward && (call->nan || call->inf)))
            return call;
    }
    return NULL;
}

/* An attention mask of the lowest number becomes -inf in a sum or a cast, and still masks. */
static bool is_mask(const UlpOperatorCall *call)
{
    const UlpType type = g_str_equal(call->type, "float16") ? ULP_F16 : ULP_F32;
    return call->overflowed_up == 0 && call->lowest <= -ulp_format(type)->largest / 2;
}

bool ulp_operator_overflows_within(const UlpOperatorCall *call)
{
    return call->lost > 0 && call->overflowed == 0 && !call->input_inf && !call->input_nan;
}

static bool is_unmeant(const UlpOperatorCall *call, bool shown)
{
    const bool stays = !call->absorbed || call->escaped || shown;
    if (ulp_operator_overflows_within(call))
        return true;
    if (call->overflowed == 0)
        return call->nan && !call->input_nan && stays && (call->stray == 0 || call->input_inf);
    /* 1/inf is a finite 0, but a wrong one where f32 would have held the value. */
    const bool fits_f32 = call->largest < 0.99 * ulp_format(ULP_BF16)->largest;
    return is_mask(call) ? !call->absorbed && call->escaped : stays || fits_f32;
}

static bool is_pole(const UlpOperatorCall *call, bool shown)
{
    return call->measured && call->inf && !call->input_inf && !call->input_nan &&
           call->overflowed == 0 && call->stray == 0 &&
           (call->escaped || (shown && !call->absorbed));
}

const UlpOperatorCall *ulp_operator_first_special(const UlpOperatorLog *log, UlpShownSpecials shown)
{
    const bool scaled = scales_loss(log);
    const UlpOperatorCall *pole = NULL;
    for (guint i = 0; i < log->calls->len; i++) {
        const UlpOperatorCall *call = &g_array_index(log->calls, UlpOperatorCall, i);
        if (scaled && (call->backward || *call->origin != '\0'))
            continue;
        if (is_unmeant(call, shown.nan))
            return call;
        pole = pole == NULL && is_pole(call, shown.inf) ? call : pole;
    }
    return pole;
}
