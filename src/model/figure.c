#include "model/figure.h"

#include <math.h>

static UlpAxis fitted_axis(const char *label)
{
    return (UlpAxis){.label = g_strdup(label), .low = NAN, .high = NAN, .linear_width = 1};
}

UlpFigure *ulp_figure_new(const char *view, const char *title, const char *x_label,
                          const char *y_label)
{
    UlpFigure *figure = g_new(UlpFigure, 1);
    *figure = (UlpFigure){.view = g_strdup(view),
                          .title = g_strdup(title),
                          .x = fitted_axis(x_label),
                          .y = fitted_axis(y_label),
                          .panels = g_ptr_array_new_with_free_func(g_free),
                          .series = g_array_new(FALSE, FALSE, sizeof(UlpSeries)),
                          .guides = g_array_new(FALSE, FALSE, sizeof(UlpGuide)),
                          .strings = g_string_chunk_new(256)};
    return figure;
}

void ulp_figure_free(UlpFigure *figure)
{
    g_free(figure->view);
    g_free(figure->title);
    g_free(figure->x.label);
    g_free(figure->y.label);
    g_ptr_array_unref(figure->panels);
    g_array_unref(figure->series);
    g_array_unref(figure->guides);
    g_string_chunk_free(figure->strings);
    g_free(figure);
}

static const char *keep(UlpFigure *figure, const char *text)
{
    return text != NULL ? g_string_chunk_insert(figure->strings, text) : NULL;
}

void ulp_figure_add_panel(UlpFigure *figure, const char *heading)
{
    g_ptr_array_add(figure->panels, g_strdup(heading));
}

void ulp_figure_add_series(UlpFigure *figure, UlpSeries series)
{
    series.label = keep(figure, series.label);
    series.table = keep(figure, series.table);
    series.x = keep(figure, series.x);
    series.y = keep(figure, series.y);
    series.spread = keep(figure, series.spread);
    g_array_append_val(figure->series, series);
}

void ulp_figure_add_guide(UlpFigure *figure, UlpGuide guide)
{
    guide.label = keep(figure, guide.label);
    g_array_append_val(figure->guides, guide);
}
