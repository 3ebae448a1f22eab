/* Typed columns: what a result lists and what its figures draw. */
#pragma once

#include <glib.h>
#include <stdbool.h>

/* The kind of a cell or of a named value. All but text are held as doubles. */
typedef enum {
    ULP_KIND_TEXT,
    ULP_KIND_BOOLEAN,
    ULP_KIND_COUNT,   /* a whole number or an index; NaN is saved as null */
    ULP_KIND_MEASURE, /* an error figure or a ratio; NaN and infinity are saved as null */
    ULP_KIND_TIMING,  /* a measure that differs from run to run, so comparisons pass it over */
    ULP_KIND_FLOAT,   /* an input or output, saved to the bit as a hex float */
} UlpKind;

typedef struct {
    char *name;
    char *label; /* translated, with its unit */
    UlpKind kind;
    bool exported;    /* in a report, its cells stand under `name` among the result's own keys */
    GArray *numbers;  /* double; empty for text */
    GPtrArray *texts; /* char *, never NULL; empty for the other kinds */
} UlpColumn;

typedef struct {
    char *name;
    char *title;        /* translated; NULL for data that is drawn but not listed as text */
    GPtrArray *columns; /* UlpColumn; they may differ in length */
} UlpTable;

UlpTable *ulp_table_new(const char *name, const char *title);
void ulp_table_free(UlpTable *table);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(UlpTable, ulp_table_free)

/* The table owns the column. */
UlpColumn *ulp_table_add_column(UlpTable *table, const char *name, const char *label, UlpKind kind);
/* NULL if there is none. */
UlpColumn *ulp_table_column(const UlpTable *table, const char *name);
/* The length of the longest column. */
size_t ulp_table_row_count(const UlpTable *table);

void ulp_column_add(UlpColumn *column, double number);
void ulp_column_add_all(UlpColumn *column, const double *numbers, size_t count);
void ulp_column_add_text(UlpColumn *column, const char *text);
size_t ulp_column_length(const UlpColumn *column);

/* NaN or "" past the end, and in a column of the other sort. */
double ulp_column_number(const UlpColumn *column, size_t row);
const char *ulp_column_text(const UlpColumn *column, size_t row);

/* `number` as a value of `kind` holds it, which is also what a saved report gives back. */
double ulp_kind_normalize(UlpKind kind, double number);
