#include "config.h"

#include "diagnosis/arrays/model.h"

#include <glib/gi18n.h>

int ulp_model_sum_precision(const UlpArrayModel *model)
{
    const int precision = ulp_format(model->accumulator)->precision;
    return model->layout.core != NULL ? MIN(precision, model->layout.core->sum_bits + 1)
                                      : precision;
}

bool ulp_model_has_coarse_core(const UlpArrayModel *model)
{
    return ulp_model_sum_precision(model) < ulp_format(model->accumulator)->precision;
}

bool ulp_layout_equal(const UlpArrayLayout *a, const UlpArrayLayout *b)
{
    return a->inputs == b->inputs && a->core == b->core && a->channels == b->channels;
}

bool ulp_order_equal(const UlpOrder *a, const UlpOrder *b)
{
    return a->run == b->run && a->halve == b->halve && a->run_fold == b->run_fold &&
           a->tile == b->tile && a->unroll == b->unroll && a->lanes == b->lanes &&
           a->width == b->width && a->group == b->group && a->group_strided == b->group_strided &&
           a->lane_fold == b->lane_fold && a->pairwise == b->pairwise;
}

char *ulp_order_describe(const UlpOrder *order, size_t length)
{
    static const char *const folds[ULP_FOLD_COUNT] = {
        [ULP_FOLD_SERIAL] = N_("added in order"),    [ULP_FOLD_PAIRS] = N_("added in pairs"),
        [ULP_FOLD_HALVES] = N_("added by halves"),   [ULP_FOLD_SPLIT] = N_("added as a tree"),
        [ULP_FOLD_REVERSE] = N_("added in reverse"),
    };
    if (order->pairwise)
        return g_strdup(_("in NumPy's pairwise order"));
    GString *text = g_string_new(NULL);
    if (order->run == 0)
        g_string_append(text, _("in one pass"));
    else
        g_string_append_printf(
            text, length % order->run == 0 ? _("in %zu runs of %u") : _("in %zu runs of up to %u"),
            (length + order->run - 1) / order->run, order->run);
    if (order->run_fold != ULP_FOLD_SERIAL)
        g_string_append_printf(text, " (%s)", _(folds[order->run_fold]));
    if (order->lanes > 1)
        g_string_append_printf(text, _(", dealt %u at a time to %u partial sums (%s)"),
                               order->width, order->lanes, _(folds[order->lane_fold]));
    if (order->tile > 0)
        g_string_append_printf(text, _(", starting with what fills no tile of %u"), order->tile);
    return g_string_free(text, FALSE);
}
