/* Shorthand for filling a result's tables. */
#pragma once

#include "model/result.h"

/* Append a cell to the named column, which the first cell creates. */
void ulp_table_put(UlpTable *table, const char *name, const char *label, UlpKind kind,
                   double number);
void ulp_table_put_text(UlpTable *table, const char *name, const char *label, const char *text);

/* A table that is only drawn, with the columns "x" and "y". Adds it to the figure as `series`. */
UlpTable *ulp_figure_add_points(UlpFigure *figure, UlpResult *result, UlpSeries series);
void ulp_points_add(UlpTable *points, double x, double y);
