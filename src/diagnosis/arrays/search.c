#include "diagnosis/arrays/search.h"

#include "base/parallel.h"

#include <limits.h>
#include <math.h>
#include <string.h>

enum {
    SAMPLED_CELLS = 32,
    MOST_TERMS = 600 * 1000 * 1000, /* tried on single cells; a few seconds */
    MOST_CONFIRMATIONS = 48,
    TILE = 8,         /* values that share an order, where a result has several */
    FEWEST_TILES = 4, /* that an order does not give by chance */
    MOST_TILE_ORDERS = 4,
    MOST_TILE_CONFIRMATIONS = 6,
};

typedef struct {
    UlpRegion cell;
    UlpOperands *operands; /* for the layout last tried; or NULL */
} Witness;

typedef struct {
    const UlpOperation *operation;
    const UlpArray *result;
    GCancellable *cancellable;
    UlpArrayFit *fit;
    GArray *witnesses; /* Witness: first those that confirmations found, then the sample */
    guint learned;
    double *values; /* of one cell */
    size_t terms;
    size_t best_score;
} Search;

static int input_precision(const UlpArrayModel *model)
{
    return model->layout.inputs != NULL ? model->layout.inputs->format.precision : INT_MAX;
}

UlpCauses ulp_model_departures(const UlpArrayModel *model, const UlpArrayModel *other)
{
    const int own = ulp_model_sum_precision(model);
    const int others = ulp_model_sum_precision(other);
    const bool coarser = input_precision(model) <= input_precision(other) &&
                         model->layout.inputs != other->layout.inputs;
    UlpCauses causes = 0;
    if (coarser || own < others || model->partials > other->partials ||
        ulp_format(model->output)->precision < ulp_format(other->output)->precision)
        causes |= ULP_CAUSE_BIT(ULP_CAUSE_REDUCED_PRECISION);
    if (own > others)
        causes |= ULP_CAUSE_BIT(ULP_CAUSE_WIDER_PRECISION);
    if (model->arithmetic.flushed != other->arithmetic.flushed)
        causes |= ULP_CAUSE_BIT(ULP_CAUSE_FLUSH_TO_ZERO);
    if (model->arithmetic.fused != other->arithmetic.fused)
        causes |= ULP_CAUSE_BIT(ULP_CAUSE_FMA_CONTRACTION);
    if (model->arithmetic.correctly_rounded != other->arithmetic.correctly_rounded)
        causes |= ULP_CAUSE_BIT(ULP_CAUSE_LIBRARY_ROUNDING);
    if (model->reciprocal != other->reciprocal)
        causes |= ULP_CAUSE_BIT(ULP_CAUSE_APPROXIMATE_DIVIDE);
    if (!ulp_order_equal(&model->order, &other->order) || model->bias != other->bias ||
        model->layout.core != other->layout.core ||
        model->layout.channels != other->layout.channels)
        causes |= ULP_CAUSE_BIT(ULP_CAUSE_OPERATION_ORDER);
    return causes;
}

static bool passes(Search *search, const UlpArrayModel *model, guint index)
{
    const UlpOperation *operation = search->operation;
    Witness *witness = &g_array_index(search->witnesses, Witness, index);
    if (witness->operands == NULL ||
        !ulp_layout_equal(&witness->operands->layout, &model->layout)) {
        g_clear_pointer(&witness->operands, ulp_operands_free);
        witness->operands = ulp_operands_new(operation, witness->cell, model->layout);
    }
    search->terms += witness->operands->length + model->order.lanes;
    operation->class->compute(operation, witness->operands, model, search->values);
    for (size_t i = 0; i < operation->per_cell; i++) {
        if (!ulp_operation_same(operation, search->values[i],
                                ulp_array_at(search->result, witness->operands->indices[i])))
            return false;
    }
    return true;
}

/* Goes on after a miss while the model does better than chance, to find the closest one. */
static bool passes_witnesses(Search *search, const UlpArrayModel *model)
{
    for (guint i = 0; i < search->learned; i++) {
        if (!passes(search, model, i))
            return false;
    }
    size_t hits = 0;
    size_t misses = 0;
    const bool ranks = search->learned == 0 && !search->fit->complete;
    for (guint i = search->learned; i < search->witnesses->len && misses <= (ranks ? hits / 3 : 0);
         i++)
        *(passes(search, model, i) ? &hits : &misses) += 1;
    if (ranks && hits > search->best_score) {
        search->best_score = hits;
        search->fit->model = *model;
    }
    return misses == 0;
}

typedef struct {
    const Search *search;
    const UlpArrayModel *model;
    bool stops; /* at the first region with a miss */
    GMutex lock;
    size_t reproduced;
    size_t missed_region; /* the lowest; SIZE_MAX if there is none */
    UlpRegion missed_cell;
    bool *missed_tiles; /* or NULL */
} Confirmation;

static size_t tiles_across(const UlpOperation *operation)
{
    return (operation->columns + TILE - 1) / TILE;
}

/* A tile is part of a row. At the right edge, where that is short, it goes down several rows, and
 * has the number of its part in the first. */
static size_t tile_start(const UlpOperation *operation, size_t part)
{
    const size_t across = tiles_across(operation);
    const bool is_short = (part % across + 1) * TILE > operation->columns;
    return is_short ? part - part / across % TILE * across : part;
}

static bool confirm_region(size_t index, gpointer context, GError **error G_GNUC_UNUSED)
{
    Confirmation *self = context;
    const UlpOperation *operation = self->search->operation;
    g_mutex_lock(&self->lock);
    const bool needless = self->stops && self->missed_region < index;
    g_mutex_unlock(&self->lock);
    if (needless)
        return true;
    const UlpRegion region = ulp_operation_region(operation, index);
    g_autoptr(UlpOperands) operands = ulp_operands_new(operation, region, self->model->layout);
    g_autofree double *values = g_new(double, operands->count);
    operation->class->compute(operation, operands, self->model, values);
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&self->lock);
    for (size_t i = 0; i < operands->count; i++) {
        if (ulp_operation_same(operation, values[i],
                               ulp_array_at(self->search->result, operands->indices[i]))) {
            self->reproduced++;
            continue;
        }
        const size_t cell = i / operation->per_cell;
        const size_t row = region.batch * operation->rows + region.row + cell / region.columns;
        const size_t column = region.column + cell % region.columns;
        if (self->missed_tiles != NULL)
            self->missed_tiles[tile_start(operation,
                                          row * tiles_across(operation) + column / TILE)] = true;
        if (index < self->missed_region) {
            self->missed_region = index;
            self->missed_cell = (UlpRegion){region.batch, region.row + cell / region.columns,
                                            region.column + cell % region.columns, 1, 1};
        }
    }
    return true;
}

static void run_confirmation(Confirmation *self)
{
    g_mutex_init(&self->lock);
    const UlpOperation *operation = self->search->operation;
    ulp_parallel_for(ulp_operation_region_count(operation), ulp_operation_threads(operation),
                     confirm_region, self, self->search->cancellable, NULL);
    g_mutex_clear(&self->lock);
}

/* How many values the model gives; with `stops`, only whether it gives all. */
static size_t confirm(Search *search, const UlpArrayModel *model, bool stops)
{
    Confirmation self = {search, model, stops, .missed_region = SIZE_MAX};
    run_confirmation(&self);
    if (stops && self.missed_region != SIZE_MAX) {
        g_array_prepend_vals(search->witnesses, &(Witness){self.missed_cell, NULL}, 1);
        search->learned++;
    }
    return self.reproduced;
}

/* The causes that `model` would add to the rivals. One that only does more than the model found,
 * to no effect, is no rival. */
static UlpCauses new_rivals(const UlpArrayFit *fit, const UlpArrayModel *model)
{
    const UlpCauses found = ulp_model_departures(&fit->model, &fit->plain);
    const UlpCauses own = ulp_model_departures(model, &fit->plain);
    /* Nor is what a model adds to a rival that gives every value without it. */
    const UlpCauses idle = (own & fit->rivals) != 0 ? ULP_CAUSE_BIT(ULP_CAUSE_FLUSH_TO_ZERO) |
                                                          ULP_CAUSE_BIT(ULP_CAUSE_LIBRARY_ROUNDING)
                                                    : 0;
    return (found & ~own) != 0 ? own & ~found & ~fit->rivals & ~idle : 0;
}

static bool has_other_inputs(const UlpArrayFit *fit, const UlpArrayModel *model)
{
    const UlpInputFormat *found = fit->model.layout.inputs;
    if (fit->other_inputs != NULL || model->layout.inputs == NULL)
        return false;
    if (found == NULL)
        return fit->model.output != fit->plain.output && model->output == fit->plain.output;
    return !g_str_equal(found->format.name, model->layout.inputs->format.name);
}

static void try_models(Search *search, const GArray *models)
{
    UlpArrayFit *fit = search->fit;
    for (guint i = 0; i < models->len && !g_cancellable_is_cancelled(search->cancellable); i++) {
        const UlpArrayModel *model = &g_array_index(models, UlpArrayModel, i);
        if (fit->complete && new_rivals(fit, model) == 0 && !has_other_inputs(fit, model))
            continue;
        /* The sample of a long sum is small, but still gets a few dozen models. */
        if (search->terms > MAX(MOST_TERMS, 64 * search->operation->length) ||
            search->learned > MOST_CONFIRMATIONS) {
            fit->cut_short = true;
            return;
        }
        if (!passes_witnesses(search, model) ||
            confirm(search, model, true) != search->operation->count)
            continue;
        if (!fit->complete) {
            fit->model = *model;
            fit->complete = true;
            search->terms = 0;
            continue;
        }
        fit->rivals |= new_rivals(fit, model);
        if (has_other_inputs(fit, model))
            fit->other_inputs = model->layout.inputs;
    }
}

/* Where the output's rounding hides the order, the simplest that fits is likeliest to be true. */
static int compare_splits(gconstpointer a, gconstpointer b)
{
    const UlpArrayModel *first = a;
    const UlpArrayModel *second = b;
    return (first->order.run > 0 || first->accumulator == ULP_F64) -
           (second->order.run > 0 || second->accumulator == ULP_F64);
}

static void try_format(Search *search, const UlpFormats *formats, const UlpInputFormat *inputs,
                       bool rare)
{
    const UlpArrayModel base = {.layout.inputs = inputs, .output = formats->output};
    g_autoptr(GArray) models = g_array_new(FALSE, FALSE, sizeof(UlpArrayModel));
    search->operation->class->add_models(search->operation, &base, rare, models);
    if (ulp_format(formats->output)->size < sizeof(float))
        g_array_sort(models, compare_splits);
    try_models(search, models);
}

static void set_tile_witnesses(Search *search, size_t tile)
{
    const UlpOperation *operation = search->operation;
    const size_t across = tiles_across(operation);
    const size_t row = tile / across;
    const size_t first = tile % across * TILE;
    const size_t width = MIN(TILE, operation->columns - first);
    const size_t end = MIN(row + (width < TILE ? TILE : 1), operation->batches * operation->rows);
    g_array_set_size(search->witnesses, 0);
    for (size_t i = 0; i < (end - row) * width; i++) {
        const size_t own = row + i / width;
        const UlpRegion cell = {own / operation->rows, own % operation->rows, first + i % width, 1,
                                1};
        g_array_append_vals(search->witnesses, &(Witness){cell, NULL}, 1);
    }
}

static bool is_cpu_order(const UlpArrayModel *model, const UlpArrayModel *plain)
{
    return (ulp_model_departures(model, plain) & ~ULP_CAUSE_BIT(ULP_CAUSE_OPERATION_ORDER)) == 0 &&
           model->layout.core == NULL && (model->order.lanes == 0 || model->order.unroll > 0) &&
           model->order.run % 32 == 0;
}

/* Finds an order that gives the tile and enough others that are still open, and closes those. */
static const UlpArrayModel *close_tiles(Search *search, const GArray *models, size_t tile,
                                        bool *open, size_t count)
{
    set_tile_witnesses(search, tile);
    for (guint i = 0; i < models->len && search->learned < MOST_TILE_CONFIRMATIONS; i++) {
        const UlpArrayModel *model = &g_array_index(models, UlpArrayModel, i);
        guint passed = 0;
        while (is_cpu_order(model, &search->fit->plain) && passed < search->witnesses->len &&
               passes(search, model, passed))
            passed++;
        if (passed < search->witnesses->len)
            continue;
        g_autofree bool *missed = g_new0(bool, count);
        run_confirmation(&(Confirmation){search, model, .missed_tiles = missed});
        search->learned++;
        size_t closed = 0;
        for (size_t k = 0; k < count; k++)
            closed += open[k] && !missed[k] && tile_start(search->operation, k) == k;
        if (missed[tile] || closed < FEWEST_TILES)
            continue;
        for (size_t k = 0; k < count; k++)
            open[k] = open[k] && missed[k];
        return model;
    }
    return NULL;
}

/* OpenBLAS has a kernel for each shape of tile, and they add in different orders. */
static void try_tile_orders(Search *search)
{
    const UlpOperation *operation = search->operation;
    UlpArrayFit *fit = search->fit;
    g_autoptr(GArray) models = g_array_new(FALSE, FALSE, sizeof(UlpArrayModel));
    const UlpArrayModel base = {.output = fit->plain.output};
    operation->class->add_models(operation, &base, false, models);
    operation->class->add_models(operation, &base, true, models);
    const size_t count = operation->batches * operation->rows * tiles_across(operation);
    g_autofree bool *open = g_new(bool, count);
    memset(open, true, count);
    search->learned = 0;
    size_t tile = 0;
    for (unsigned orders = 1; orders <= MOST_TILE_ORDERS; orders++) {
        const UlpArrayModel *model = close_tiles(search, models, tile, open, count);
        if (model == NULL)
            return;
        while (tile < count && !open[tile])
            tile++;
        if (tile == count) {
            *fit = (UlpArrayFit){fit->plain, *model, .complete = true,
                                 .tile_orders = orders > 1 ? orders : 0};
            return;
        }
    }
}

static UlpArrayModel plain_model(const UlpOperation *operation, UlpType type)
{
    g_autoptr(GArray) models = g_array_new(FALSE, FALSE, sizeof(UlpArrayModel));
    operation->class->add_models(operation, &(UlpArrayModel){.output = type}, false, models);
    return g_array_index(models, UlpArrayModel, 0);
}

static void clear_witness(gpointer data)
{
    Witness *witness = data;
    g_clear_pointer(&witness->operands, ulp_operands_free);
}

bool ulp_array_search(const UlpOperation *operation, const UlpArray *result,
                      const UlpFormats *formats, GCancellable *cancellable, UlpArrayFit *fit,
                      GError **error)
{
    g_autoptr(GArray) sample = ulp_operation_sample(operation, SAMPLED_CELLS);
    g_autoptr(GArray) witnesses = g_array_new(FALSE, FALSE, sizeof(Witness));
    g_array_set_clear_func(witnesses, clear_witness);
    for (guint i = 0; i < sample->len; i++)
        g_array_append_vals(witnesses, &(Witness){g_array_index(sample, UlpRegion, i), NULL}, 1);
    g_autofree double *values = g_new(double, operation->per_cell);
    Search search = {operation, result, cancellable, fit, witnesses, .values = values};
    *fit = (UlpArrayFit){.plain = plain_model(operation, formats->type)};
    fit->model = fit->plain;

    /* Cancellation, too, leaves values that a narrower format holds. And a formula's overflow looks
     * like that of rounded inputs. */
    if (formats->output != formats->type || operation->formula != NULL)
        try_format(&search, &(UlpFormats){.output = formats->type}, NULL, false);
    for (int rare = 0; rare < 2 && !fit->complete; rare++) {
        try_format(&search, formats, formats->inputs, rare);
        if (formats->inputs != NULL && !rare)
            try_format(&search, formats, NULL, false);
        for (size_t i = 0; i < ULP_INPUT_FORMAT_COUNT; i++) {
            if ((formats->plausible >> i & 1) != 0 && &ulp_input_formats[i] != formats->inputs)
                try_format(&search, formats, &ulp_input_formats[i], rare);
        }
    }
    /* Where a product only picks out values, TF32 leaves them looking like a result in f16. */
    const bool is_product = operation->class == &ulp_product_class && operation->right != NULL;
    if (fit->complete && is_product && fit->model.output == ULP_F16 && formats->type == ULP_F32)
        for (size_t i = ULP_INPUT_TF32; i <= ULP_INPUT_TF32_CUT; i++)
            try_format(&search, &(UlpFormats){.output = ULP_F32}, &ulp_input_formats[i], false);
    if (!fit->complete && operation->function == ULP_ARRAY_MATMUL && formats->inputs == NULL &&
        operation->columns >= TILE && ulp_format(formats->output)->size >= sizeof(float))
        try_tile_orders(&search);
    if (fit->complete && fit->model.arithmetic.fused) {
        UlpArrayModel unfused = fit->model;
        unfused.arithmetic.fused = false;
        fit->needs_fusing =
            fit->model.layout.core == NULL && confirm(&search, &unfused, true) != operation->count;
    }
    fit->reproduced = fit->complete ? operation->count : confirm(&search, &fit->model, false);
    return !g_cancellable_set_error_if_cancelled(cancellable, error);
}
