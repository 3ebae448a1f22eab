#include "probe/simulation/columns.h"

static UlpColumn *column_of(UlpTable *table, const char *name, const char *label, UlpKind kind)
{
    UlpColumn *column = ulp_table_column(table, name);
    return column != NULL ? column : ulp_table_add_column(table, name, label, kind);
}

void ulp_table_put(UlpTable *table, const char *name, const char *label, UlpKind kind,
                   double number)
{
    ulp_column_add(column_of(table, name, label, kind), number);
}

void ulp_table_put_text(UlpTable *table, const char *name, const char *label, const char *text)
{
    ulp_column_add_text(column_of(table, name, label, ULP_KIND_TEXT), text);
}

UlpTable *ulp_figure_add_points(UlpFigure *figure, UlpResult *result, UlpSeries series)
{
    UlpTable *points = ulp_result_add_table(result, series.table, NULL);
    ulp_table_add_column(points, series.x = "x", figure->x.label, ULP_KIND_MEASURE);
    ulp_table_add_column(points, series.y = "y", figure->y.label, ULP_KIND_MEASURE);
    ulp_figure_add_series(figure, series);
    return points;
}

void ulp_points_add(UlpTable *points, double x, double y)
{
    ulp_column_add(points->columns->pdata[0], x);
    ulp_column_add(points->columns->pdata[1], y);
}
