#include "model/table.h"

#include <math.h>

static void column_free(UlpColumn *column)
{
    g_free(column->name);
    g_free(column->label);
    g_array_unref(column->numbers);
    g_ptr_array_unref(column->texts);
    g_free(column);
}

UlpTable *ulp_table_new(const char *name, const char *title)
{
    UlpTable *table = g_new(UlpTable, 1);
    *table = (UlpTable){g_strdup(name), g_strdup(title),
                        g_ptr_array_new_with_free_func((GDestroyNotify)column_free)};
    return table;
}

void ulp_table_free(UlpTable *table)
{
    g_free(table->name);
    g_free(table->title);
    g_ptr_array_unref(table->columns);
    g_free(table);
}

UlpColumn *ulp_table_add_column(UlpTable *table, const char *name, const char *label, UlpKind kind)
{
    UlpColumn *column = g_new(UlpColumn, 1);
    *column = (UlpColumn){.name = g_strdup(name),
                          .label = g_strdup(label),
                          .kind = kind,
                          .numbers = g_array_new(FALSE, FALSE, sizeof(double)),
                          .texts = g_ptr_array_new_with_free_func(g_free)};
    g_ptr_array_add(table->columns, column);
    return column;
}

UlpColumn *ulp_table_column(const UlpTable *table, const char *name)
{
    for (guint i = 0; i < table->columns->len; i++) {
        UlpColumn *column = table->columns->pdata[i];
        if (g_strcmp0(column->name, name) == 0)
            return column;
    }
    return NULL;
}

size_t ulp_table_row_count(const UlpTable *table)
{
    size_t rows = 0;
    for (guint i = 0; i < table->columns->len; i++)
        rows = MAX(rows, ulp_column_length(table->columns->pdata[i]));
    return rows;
}

double ulp_kind_normalize(UlpKind kind, double number)
{
    if (kind == ULP_KIND_BOOLEAN)
        return number != 0;
    if (kind == ULP_KIND_FLOAT)
        return isnan(number) ? NAN : number;
    return isfinite(number) ? number + 0.0 : NAN; /* adding zero drops a zero's sign */
}

void ulp_column_add(UlpColumn *column, double number)
{
    const double kept = ulp_kind_normalize(column->kind, number);
    g_array_append_val(column->numbers, kept);
}

void ulp_column_add_all(UlpColumn *column, const double *numbers, size_t count)
{
    for (size_t i = 0; i < count; i++)
        ulp_column_add(column, numbers[i]);
}

void ulp_column_add_text(UlpColumn *column, const char *text)
{
    g_ptr_array_add(column->texts, g_utf8_make_valid(text != NULL ? text : "", -1));
}

size_t ulp_column_length(const UlpColumn *column)
{
    return column->kind == ULP_KIND_TEXT ? column->texts->len : column->numbers->len;
}

double ulp_column_number(const UlpColumn *column, size_t row)
{
    return row < column->numbers->len ? g_array_index(column->numbers, double, row) : NAN;
}

const char *ulp_column_text(const UlpColumn *column, size_t row)
{
    return row < column->texts->len ? column->texts->pdata[row] : "";
}
