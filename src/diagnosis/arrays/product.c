/* Operations in which each value is one sum of products: matmul, conv2d, sum and mean. */
#include "config.h"

#include "base/error.h"
#include "diagnosis/arrays/operation.h"
#include "diagnosis/arrays/summation.h"

#include <glib/gi18n.h>
#include <math.h>
#include <string.h>

static bool refuse_shapes(const UlpArray *a, const UlpArray *b, const char *reason, GError **error)
{
    g_autofree char *a_shape = ulp_shape_text(&a->shape);
    g_autofree char *b_shape = ulp_shape_text(&b->shape);
    return ulp_fail(error, ULP_ERROR_INPUT, _("“%s” is %s and “%s” is %s. %s"), a->label, a_shape,
                    b->label, b_shape, reason);
}

/* The length of the last axis, or of the one before it. A vector has the same for both. */
static size_t matrix_side(const UlpArrayShape *shape, bool last)
{
    return shape->lengths[shape->rank - (last || shape->rank == 1 ? 1 : 2)];
}

bool ulp_matmul_set_up(UlpOperation *operation, GError **error)
{
    const UlpArrayShape *a = &operation->left->shape;
    const UlpArrayShape *b = &operation->right->shape;
    operation->class = &ulp_product_class;
    if (a->rank == 0 || b->rank == 0 ||
        matrix_side(a, !operation->left_transposed) != matrix_side(b, operation->right_transposed))
        return refuse_shapes(operation->left, operation->right,
                             _("Their inner dimensions must be equal."), error);
    operation->length = matrix_side(a, !operation->left_transposed);
    operation->rows = a->rank > 1 ? matrix_side(a, operation->left_transposed) : 1;
    operation->columns = b->rank > 1 ? matrix_side(b, !operation->right_transposed) : 1;
    operation->left_batches = *a;
    operation->left_batches.rank = MAX(a->rank, 2) - 2;
    operation->right_batches = *b;
    operation->right_batches.rank = MAX(b->rank, 2) - 2;
    UlpArrayShape *shape = &operation->shape;
    *shape = operation->left_batches;
    if (!ulp_shape_broadcast(shape, &operation->right_batches))
        return refuse_shapes(operation->left, operation->right,
                             _("Their batch dimensions do not broadcast."), error);
    operation->batch_shape = *shape;
    operation->batches = ulp_shape_count(shape, 0, shape->rank);
    if (a->rank > 1)
        shape->lengths[shape->rank++] = operation->rows;
    if (b->rank > 1)
        shape->lengths[shape->rank++] = operation->columns;
    UlpArrayShape with_bias = *shape;
    if (operation->bias != NULL &&
        (!ulp_shape_broadcast(&with_bias, &operation->bias->shape) ||
         ulp_shape_count(&with_bias, 0, with_bias.rank) != ulp_shape_count(shape, 0, shape->rank)))
        return refuse_shapes(operation->right, operation->bias,
                             _("The bias must broadcast to the product's shape."), error);
    return true;
}

/* The filters become the rows, and the windows of the image the columns. */
bool ulp_conv2d_set_up(UlpOperation *operation, GError **error)
{
    const UlpArray *image = operation->left;
    const UlpArray *filters = operation->right;
    const size_t *x = image->shape.lengths;
    const size_t *w = filters->shape.lengths;
    const size_t margin = 2 * operation->padding;
    if (image->shape.rank != 4 || filters->shape.rank != 4 || x[1] != w[1] ||
        x[2] + margin < w[2] || x[3] + margin < w[3])
        return refuse_shapes(image, filters,
                             _("conv2d takes batch × channels × height × width, and filters × "
                               "channels × height × width that fit into it. It has no groups."),
                             error);
    if (operation->bias != NULL && operation->bias->count != w[0])
        return refuse_shapes(filters, operation->bias,
                             _("The bias needs one value for each filter."), error);
    const size_t height = (x[2] + margin - w[2]) / operation->stride + 1;
    const size_t width = (x[3] + margin - w[3]) / operation->stride + 1;
    operation->class = &ulp_product_class;
    operation->left = filters;
    operation->right = image;
    operation->shape = (UlpArrayShape){4, {x[0], w[0], height, width}};
    operation->batches = x[0];
    operation->rows = w[0];
    operation->columns = height * width;
    operation->length = w[1] * w[2] * w[3];
    return true;
}

static void copy_vector(const UlpArray *array, size_t start, size_t step, size_t length, double *to)
{
    for (size_t k = 0; k < length; k++)
        to[k] = ulp_array_at(array, start + k * step);
}

static void gather_matmul(const UlpOperation *operation, UlpOperands *operands)
{
    const UlpRegion *region = &operands->region;
    const size_t length = operands->length;
    const size_t a =
        operation->rows * length *
        ulp_shape_source(&operation->left_batches, &operation->batch_shape, region->batch);
    const size_t b =
        operation->columns * length *
        ulp_shape_source(&operation->right_batches, &operation->batch_shape, region->batch);
    for (size_t i = 0; i < region->rows; i++)
        copy_vector(
            operation->left, a + (region->row + i) * (operation->left_transposed ? 1 : length),
            operation->left_transposed ? operation->rows : 1, length, operands->left + i * length);
    for (size_t j = 0; j < region->columns; j++)
        copy_vector(operation->right,
                    b + (region->column + j) * (operation->right_transposed ? length : 1),
                    operation->right_transposed ? 1 : operation->columns, length,
                    operands->right + j * length);
}

static void gather_conv2d(const UlpOperation *operation, UlpOperands *operands)
{
    const UlpRegion *region = &operands->region;
    const size_t *w = operation->left->shape.lengths;
    const size_t *x = operation->right->shape.lengths;
    const size_t together = MAX(operands->layout.channels, 1);
    const size_t taps = w[2] * w[3];
    const size_t width = operation->shape.lengths[3];
    for (size_t k = 0; k < operands->length; k++) {
        const size_t channel = k / (together * taps) * together + k % together;
        const size_t tap = k / together % taps;
        if (channel >= w[1])
            continue;
        for (size_t i = 0; i < region->rows; i++)
            operands->left[i * operands->length + k] =
                ulp_array_at(operation->left, ((region->row + i) * w[1] + channel) * taps +
                                                  (operation->flipped ? taps - 1 - tap : tap));
        for (size_t j = 0; j < region->columns; j++) {
            /* Before the image, these wrap around to beyond it. */
            const size_t down =
                (region->column + j) / width * operation->stride + tap / w[3] - operation->padding;
            const size_t across =
                (region->column + j) % width * operation->stride + tap % w[3] - operation->padding;
            if (down < x[2] && across < x[3])
                operands->right[j * operands->length + k] =
                    ulp_array_at(operation->right,
                                 ((region->batch * x[1] + channel) * x[2] + down) * x[3] + across);
        }
    }
}

static void gather(const UlpOperation *operation, UlpOperands *operands)
{
    const UlpRegion *region = &operands->region;
    if (operation->function == ULP_ARRAY_MATMUL) {
        gather_matmul(operation, operands);
    } else if (operation->function == ULP_ARRAY_CONV2D) {
        gather_conv2d(operation, operands);
    } else {
        for (size_t i = 0; i < region->rows; i++)
            copy_vector(operation->left, ulp_operation_vector_start(operation, region->row + i),
                        operation->inner, operands->length, operands->left + i * operands->length);
        for (size_t k = 0; k < operands->length; k++)
            operands->right[k] = 1;
    }
    for (size_t i = 0; i < region->rows; i++) {
        double *terms = operands->left + i * operands->length;
        memset(terms, 0, operation->dropped_first * sizeof *terms);
        memset(terms + operands->length - operation->dropped_last, 0,
               operation->dropped_last * sizeof *terms);
    }
    for (size_t i = 0; i < operands->count; i++) {
        const size_t row = region->row + i / region->columns;
        const size_t index = (region->batch * operation->rows + row) * operation->columns +
                             region->column + i % region->columns;
        operands->indices[i] = index;
        if (operation->bias != NULL)
            operands->biases[i] =
                ulp_array_at(operation->bias, operation->function == ULP_ARRAY_CONV2D
                                                  ? row
                                                  : ulp_shape_source(&operation->bias->shape,
                                                                     &operation->shape, index));
    }
}

static UlpTerms terms_of(const UlpOperands *operands, size_t value)
{
    const size_t row = value / operands->region.columns * operands->length;
    const size_t column = value % operands->region.columns * operands->length;
    const bool scaled = operands->left_scales != NULL;
    return (UlpTerms){operands->left + row,
                      operands->right + column,
                      scaled ? operands->left_scales + row : NULL,
                      scaled ? operands->right_scales + column : NULL,
                      operands->length,
                      operands->biases != NULL ? &operands->biases[value] : NULL};
}

/* Double holds the products of narrower types exactly, and adds them closely enough. */
static UlpReference reference_of(const UlpOperation *operation, const UlpTerms *terms)
{
    const bool in_f64 = operation->type == ULP_F64;
    const bool truncates = operation->right != NULL && !in_f64;
    const double bias = terms->bias != NULL ? *terms->bias : 0;
    double running = bias;
    double running_squares = bias * bias;
    double sizes = fabs(bias);
    double peak = sizes;
    for (size_t k = 0; k < terms->length; k++) {
        const double product = terms->a[k] * terms->b[k];
        running += product;
        running_squares += product * product;
        sizes += fabs(product);
        peak = fabs(running) > peak ? fabs(running) : peak;
    }
    long double sum = in_f64 ? bias : running;
    long double squares = in_f64 ? sum * sum : running_squares;
    for (size_t k = 0; k < terms->length && in_f64; k++) {
        const long double product = (long double)terms->a[k] * terms->b[k];
        sum += product;
        squares += product * product;
    }
    /* Errors to nearest add up like a random walk. A tensor core cuts, so its errors add up.
     * The bound for any order, `worst`, is far larger and would hide TF32. */
    const double n = (double)terms->length;
    const double scale = (double)sqrtl(squares);
    if (ulp_operation_sums_exactly(operation, sizes) && bias == trunc(bias))
        return (UlpReference){sum, scale, 0, 0};
    const double worst = (truncates ? 2 : 1) * (n + 1) * sizes;
    const double usual = (2 + 2 * sqrt(n) + (truncates ? n / 4 : 0)) * (peak + scale);
    return (UlpReference){sum, scale, fmin(usual, worst), worst};
}

static void reference(const UlpOperation *operation, const UlpOperands *operands,
                      UlpReference *references)
{
    const double n = (double)operation->length;
    for (size_t i = 0; i < operands->count; i++) {
        const UlpTerms terms = terms_of(operands, i);
        const UlpReference sum = reference_of(operation, &terms);
        const double division = 2 * fabs((double)sum.exact);
        references[i] =
            operation->function != ULP_ARRAY_MEAN
                ? sum
                : (UlpReference){sum.exact / n, sum.scale / n, (sum.usual + division) / n,
                                 (sum.worst + division) / n};
        /* ReLU makes no error, and enlarges none. */
        if (operation->rectified && sum.exact < 0)
            references[i].exact = 0;
    }
}

static void compute(const UlpOperation *operation, const UlpOperands *operands,
                    const UlpArrayModel *model, double *values)
{
    const double n = (double)operation->length;
    for (size_t i = 0; i < operands->count; i++) {
        const UlpTerms terms = terms_of(operands, i);
        double sum = ulp_sum_products(model, &terms);
        if (operation->function == ULP_ARRAY_MEAN)
            sum =
                ulp_round(model->accumulator,
                          model->reciprocal ? sum * ulp_round(model->accumulator, 1 / n) : sum / n);
        values[i] = operation->rectified && sum < 0 ? 0 : ulp_round(model->output, sum);
    }
}

/* With each place of the bias and each form of the mean. */
static void add_endings(const UlpOperation *operation, UlpArrayModel model, bool rare,
                        GArray *models)
{
    const size_t length = ulp_operation_length(operation, &model.layout);
    const UlpBiasPlace end = operation->bias == NULL             ? ULP_BIAS_FIRST
                             : model.output == model.accumulator ? ULP_BIAS_AFTER_OUTPUT
                                                                 : ULP_BIAS_COUNT;
    for (model.bias = ULP_BIAS_LAST; model.bias < end; model.bias++)
        ulp_add_orders(&model, length, rare, models);
    if (operation->function == ULP_ARRAY_MEAN && (length & (length - 1)) != 0) {
        model.bias = ULP_BIAS_LAST;
        model.reciprocal = true;
        ulp_add_orders(&model, length, rare, models);
    }
}

/* A convolution may also go through the filter with the channels innermost. */
static void add_layouts(const UlpOperation *operation, UlpArrayModel model, bool rare,
                        GArray *models)
{
    add_endings(operation, model, rare, models);
    if (operation->function != ULP_ARRAY_CONV2D)
        return;
    const unsigned channels = (unsigned)operation->left->shape.lengths[1];
    if (operation->length == channels)
        return;
    for (unsigned tile = 4; tile <= 64; tile *= 2) {
        model.layout.channels = tile;
        if (tile != channels && (tile < channels || model.layout.core != NULL))
            add_endings(operation, model, rare, models);
    }
    model.layout.channels = channels;
    add_endings(operation, model, rare, models);
}

static void add_models(const UlpOperation *operation, const UlpArrayModel *base, bool rare,
                       GArray *models)
{
    const UlpInputFormat *inputs = base->layout.inputs;
    const bool in_f64 = inputs == NULL && !ulp_operation_fits(operation, "f32");
    const bool multiplies = operation->right != NULL;
    const bool exact_products =
        inputs != NULL ? inputs->format.precision < 12 : ulp_operation_fits(operation, "TF32");
    UlpArrayModel model = *base;
    model.accumulator = in_f64 || (inputs == NULL && base->output == ULP_F64) ? ULP_F64 : ULP_F32;
    model.arithmetic.fused = multiplies;
    const bool is_tf32 = inputs != NULL && g_str_equal(inputs->format.name, "TF32");
    if (!is_tf32 || !rare)
        add_layouts(operation, model, rare, models);

    const GArray *cores = ulp_tensor_cores();
    for (guint i = 0; i < cores->len && multiplies && model.accumulator == ULP_F32; i++) {
        UlpArrayModel on_core = model;
        const UlpTensorCore *core = on_core.layout.core = &g_array_index(cores, UlpTensorCore, i);
        const char *name = core->inputs->name;
        /* Values that both 16-bit formats hold came from bf16, unless something is in f16.
         * TF32 holds them too, but goes with results in f32. */
        const bool in_f16 = base->output == ULP_F16 || operation->type == ULP_F16;
        const bool is_unlikely =
            (ulp_operation_fits(operation, "bf16") && g_str_equal(name, in_f16 ? "bf16" : "f16")) ||
            (g_str_equal(name, "TF32") && ulp_format(base->output)->size < sizeof(float));
        if (inputs != NULL ? !g_str_equal(inputs->format.name, name)
                           : is_unlikely || !ulp_operation_fits(operation, name))
            continue;
        add_layouts(operation, on_core, rare, models);
        on_core.accumulator = ULP_F16;
        if (base->output == ULP_F16 && g_str_equal(name, "f16") && !rare)
            add_layouts(operation, on_core, false, models);
    }
    model.arithmetic.fused = false;
    if (multiplies && !exact_products)
        add_layouts(operation, model, rare, models);
    if (rare)
        return;
    /* Rounding hides the order of a wider sum, and a narrower one is rare but for a plain loop. */
    for (UlpType type = 0; type < ULP_TYPE_COUNT && !in_f64; type++) {
        UlpArrayModel other = model;
        other.accumulator = type;
        if (type == model.accumulator || (type != ULP_F64 && type != base->output))
            continue;
        g_array_append_val(models, other);
        other.arithmetic.fused = true;
        if (multiplies && type != ULP_F64)
            g_array_append_val(models, other);
    }
}

static char *describe(const UlpOperation *operation, const UlpArrayModel *model)
{
    const UlpTensorCore *core = model->layout.core;
    const char *type = ulp_format(model->accumulator)->name;
    g_autofree char *order =
        ulp_order_describe(&model->order, ulp_operation_length(operation, &model->layout));
    GString *text = g_string_new(NULL);
    if (core != NULL)
        g_string_printf(
            text,
            core->measured
                ? _("%s products summed in %s %s, by tensor cores that take blocks of %u "
                    "(as measured on the %s)")
                : _("%s products summed in %s %s, by tensor cores that take blocks of %u "
                    "(as a paper gives for the %s)"),
            core->inputs->name, type, order, core->block, core->gpu);
    else
        g_string_printf(text,
                        operation->right == NULL  ? _("%s sums %s")
                        : model->arithmetic.fused ? _("%s FMAs %s")
                                                  : _("%s products and sums, not fused, %s"),
                        type, order);
    if (ulp_model_has_coarse_core(model))
        g_string_append_printf(text, _(", which keep only %d bits of a sum"),
                               ulp_model_sum_precision(model));
    if (model->layout.channels > 0)
        g_string_append_printf(text, _(", taking %u channels at each filter position"),
                               model->layout.channels);
    if (model->partials != ULP_PARTIALS_WIDE)
        g_string_append_printf(text, _(", with the runs' sums stored in %s"),
                               ulp_format(model->output)->name);
    if (model->bias != ULP_BIAS_LAST)
        g_string_append(text, model->bias == ULP_BIAS_AFTER_OUTPUT
                                  ? _(", with the bias added after rounding")
                                  : _(", with the bias first"));
    if (model->reciprocal)
        g_string_append(text, _(", times 1/n"));
    if (operation->rectified)
        g_string_append(text, _(", then ReLU"));
    return g_string_free(text, FALSE);
}

const UlpOperationClass ulp_product_class = {gather, reference, compute, add_models, describe};
