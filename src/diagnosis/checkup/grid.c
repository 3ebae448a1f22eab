#include "diagnosis/checkup/grid.h"

#include "diagnosis/checkup/grid-reading.h"
#include "model/flags.h"
#include "number/text.h"

#include <glib/gi18n.h>
#include <math.h>

/* One line of the grid: a row of the device's, or the CPU's. */
typedef struct {
    const UlpSweepCache *cache;
    const UlpRow *row;
} GridLine;

static GArray *lines_of(const UlpCheckup *checkup)
{
    GArray *lines = g_array_new(FALSE, FALSE, sizeof(GridLine));
    if (checkup->cache != checkup->cpu)
        g_array_append_vals(lines, &(GridLine){checkup->cpu, checkup->cpu_row}, 1);
    for (guint i = 0; i < checkup->rows->len; i++)
        g_array_append_vals(lines, &(GridLine){checkup->cache, checkup->rows->pdata[i]}, 1);
    return lines;
}

static void add_line_title(UlpColumn *column, const UlpCheckup *checkup, GridLine line)
{
    g_autofree char *title =
        ulp_grid_row_title(line.cache->info->api, line.row->flags, line.row->fma);
    g_autofree char *marked = g_strdup_printf(_("%s (in use)"), title);
    ulp_column_add_text(column, line.row == checkup->row_in_use ? marked : title);
}

static void add_functions(UlpResult *result, const UlpScope *scope)
{
    UlpTable *table = ulp_result_add_table(result, "functions", NULL);
    UlpColumn *names = ulp_table_add_column(table, "name", _("Function"), ULP_KIND_TEXT);
    UlpColumn *formulas = ulp_table_add_column(table, "formula", _("Formula"), ULP_KIND_TEXT);
    UlpColumn *settings = ulp_table_add_column(table, "set", _("Inputs"), ULP_KIND_TEXT);
    for (guint i = 0; i < scope->entries->len; i++) {
        const UlpCatalogueEntry *entry = scope->entries->pdata[i];
        ulp_column_add_text(names, entry->name);
        ulp_column_add_text(formulas, entry->formula);
        ulp_column_add_text(settings, entry->setting != NULL ? entry->setting : "");
    }
}

typedef struct {
    UlpColumn *row, *function, *grade, *error, *limit, *range, *spacing, *samples;
} CellColumns;

static const char *cell_limit(const UlpSweepCell *cell)
{
    UlpLimitVerdict worst = ULP_LIMIT_NONE;
    for (UlpPass pass = 0; pass < ULP_PASS_COUNT; pass++)
        if (cell->sweeps[pass] != NULL)
            worst = MAX(worst, cell->sweeps[pass]->verdict);
    return ulp_limit_verdict_name(worst);
}

static void add_cell(const CellColumns *columns, size_t row, const UlpTestedFunction *function,
                     const UlpSweepCell *cell)
{
    const UlpSweep *sweep =
        cell->failure == NULL || ulp_cell_is_inaccurate(cell) ? ulp_cell_worst_sweep(cell) : NULL;
    if (sweep == NULL && (cell->failure == NULL || cell->untried))
        return;
    const char *absence = ulp_cell_has_failed(cell) ? ULP_GRID_FAILED : ULP_GRID_UNSUPPORTED;
    const char *range =
        sweep != NULL ? ulp_request_get(sweep->request, "range") : function->entry->range;
    const bool sampled = sweep != NULL && !sweep->exhaustive;
    ulp_column_add(columns->row, row);
    ulp_column_add(columns->function, function->entry_index);
    ulp_column_add_text(columns->grade,
                        sweep != NULL ? ulp_grade_name(sweep->promised_grade) : absence);
    ulp_column_add(columns->error,
                   sweep != NULL ? ulp_trim(sweep->total.worst[ULP_METRIC_GRADED].size) : NAN);
    ulp_column_add_text(columns->limit, cell_limit(cell));
    ulp_column_add_text(columns->range, range);
    ulp_column_add_text(columns->spacing, sweep == NULL    ? "linear"
                                          : !sampled       ? "every"
                                          : sweep->by_bits ? "bits"
                                                           : "linear");
    ulp_column_add(columns->samples,
                   sampled ? ulp_request_integer(sweep->request, "samples") : NAN);
}

static CellColumns add_cell_columns(UlpResult *result)
{
    UlpTable *table = ulp_result_add_table(result, "cells", NULL);
    CellColumns columns;
    columns.row = ulp_table_add_column(table, "row", _("Row"), ULP_KIND_COUNT);
    columns.function = ulp_table_add_column(table, "function", _("Function"), ULP_KIND_COUNT);
    columns.grade = ulp_table_add_column(table, "grade", _("Grade"), ULP_KIND_TEXT);
    columns.error = ulp_table_add_column(table, "error", _("Error"), ULP_KIND_MEASURE);
    columns.limit = ulp_table_add_column(table, "limit", _("Limit"), ULP_KIND_TEXT);
    columns.range = ulp_table_add_column(table, "range", _("Range"), ULP_KIND_TEXT);
    columns.spacing = ulp_table_add_column(table, "spacing", _("Spacing"), ULP_KIND_TEXT);
    columns.samples = ulp_table_add_column(table, "samples", _("Samples"), ULP_KIND_COUNT);
    return columns;
}

static bool covers(const UlpScope *scope, UlpType type)
{
    return type == ULP_F32 ? scope->f32 : scope->f64;
}

static void add_rows_and_cells(UlpResult *result, const UlpCheckup *checkup, const GArray *lines)
{
    UlpTable *table = ulp_result_add_table(result, "rows", NULL);
    UlpColumn *devices = ulp_table_add_column(table, "device", _("Device"), ULP_KIND_TEXT);
    UlpColumn *flags = ulp_table_add_column(table, "flags", _("Flags"), ULP_KIND_TEXT);
    UlpColumn *fma = ulp_table_add_column(table, "fma", _("FMA"), ULP_KIND_TEXT);
    UlpColumn *types = ulp_table_add_column(table, "type", _("Type"), ULP_KIND_TEXT);
    UlpColumn *in_force = ulp_table_add_column(table, "in_force", _("In use"), ULP_KIND_BOOLEAN);
    UlpColumn *supported =
        ulp_table_add_column(table, "supported", _("Supported"), ULP_KIND_BOOLEAN);
    const CellColumns cells = add_cell_columns(result);
    for (UlpType type = ULP_F32; type != ULP_TYPE_COUNT; type = ulp_type_wider(type)) {
        for (guint i = 0; covers(checkup->scope, type) && i < lines->len; i++) {
            const GridLine line = g_array_index(lines, GridLine, i);
            for (guint s = 0; s < line.cache->functions->len; s++) {
                const UlpTestedFunction *function = line.cache->functions->pdata[s];
                if (function->type == type)
                    add_cell(&cells, ulp_column_length(devices), function, &line.row->cells[s]);
            }
            ulp_column_add_text(devices, line.cache->info->id);
            ulp_column_add_text(flags, line.row->flags);
            ulp_column_add_text(fma, ulp_fma_name(line.row->fma));
            ulp_column_add_text(types, ulp_format(type)->name);
            ulp_column_add(in_force, line.row == checkup->row_in_use);
            ulp_column_add(supported, ulp_device_info_has_type(line.cache->info, type));
        }
    }
}

/* "2 broken, 9 degraded" for one type of a line. */
static char *line_summary(GridLine line, UlpType type)
{
    if (!ulp_device_info_has_type(line.cache->info, type))
        return g_strdup(_("not supported"));
    size_t counts[ULP_BROKEN + 1] = {0};
    size_t failed = 0;
    size_t unused = 0;
    bool complete = true;
    bool untried = false;
    for (guint i = 0; i < line.cache->functions->len; i++) {
        const UlpSweep *sweep = ulp_cell_worst_sweep(&line.row->cells[i]);
        if (((const UlpTestedFunction *)line.cache->functions->pdata[i])->type != type)
            continue;
        complete &= sweep != NULL || line.row->cells[i].failure != NULL;
        untried |= line.row->cells[i].untried;
        if (ulp_cell_has_failed(&line.row->cells[i]))
            failed++;
        else if (line.row->cells[i].unused && ulp_cell_is_inaccurate(&line.row->cells[i]))
            unused++;
        else if (sweep != NULL)
            counts[sweep->promised_grade]++;
    }
    GString *text = g_string_new(NULL);
    for (UlpGrade grade = ULP_BROKEN; grade > ULP_ACCURATE; grade--) {
        const char *format = grade == ULP_BROKEN
                                 ? ngettext("%zu broken", "%zu broken", counts[grade])
                                 : ngettext("%zu degraded", "%zu degraded", counts[grade]);
        if (counts[grade] > 0)
            g_string_append_printf(g_string_append(text, text->len > 0 ? ", " : ""), format,
                                   counts[grade]);
    }
    if (failed > 0)
        g_string_append_printf(g_string_append(text, text->len > 0 ? ", " : ""),
                               ngettext("%zu failed", "%zu failed", failed), failed);
    if (text->len == 0 && untried)
        g_string_append(text, _("not tested"));
    if (text->len == 0 && complete && counts[ULP_ACCURATE] > 0)
        g_string_append(text, _("accurate"));
    if (unused > 0)
        g_string_append_printf(g_string_append(text, text->len > 0 ? "; " : ""),
                               ngettext("%zu unused is wrong", "%zu unused are wrong", unused),
                               unused);
    return g_string_free(text, FALSE);
}

static void add_summary(UlpResult *result, const UlpCheckup *checkup, const GArray *lines)
{
    UlpTable *table = ulp_result_add_table(result, "summary", _("Functions by flag set"));
    UlpColumn *titles = ulp_table_add_column(table, "flags", _("Flags"), ULP_KIND_TEXT);
    for (guint i = 0; i < lines->len; i++)
        add_line_title(titles, checkup, g_array_index(lines, GridLine, i));
    for (UlpType type = ULP_F32; type != ULP_TYPE_COUNT; type = ulp_type_wider(type)) {
        const char *name = ulp_format(type)->name;
        UlpColumn *column = covers(checkup->scope, type)
                                ? ulp_table_add_column(table, name, name, ULP_KIND_TEXT)
                                : NULL;
        for (guint i = 0; column != NULL && i < lines->len; i++) {
            g_autofree char *text = line_summary(g_array_index(lines, GridLine, i), type);
            ulp_column_add_text(column, text);
        }
    }
}

/* The column headings that Ansel's own probe uses. */
static const char *image_heading(const char *name)
{
    static const char *const headings[][2] = {{"log-curve", "log"},
                                              {"gamma-curve", "pow"},
                                              {"root-curve", "sqrt"},
                                              {"falloff", "divide"}};
    for (size_t i = 0; i < G_N_ELEMENTS(headings); i++)
        if (g_str_equal(headings[i][0], name))
            return headings[i][1];
    return ulp_function_title(name);
}

static void add_image_line(UlpTable *table, GridLine line)
{
    UlpGrade worst = ULP_ACCURATE;
    bool complete = true;
    for (guint i = 0; i < line.cache->functions->len; i++) {
        const UlpTestedFunction *function = line.cache->functions->pdata[i];
        const UlpSweep *sweep = line.row->cells[i].sweeps[ULP_PASS_USUAL];
        UlpColumn *column = ulp_table_column(table, function->entry->name);
        if (column == NULL || function->type != ULP_F32)
            continue;
        ulp_column_add(column, sweep != NULL ? sweep->total.worst[ULP_METRIC_SCALED].size : NAN);
        complete &= sweep != NULL;
        if (sweep != NULL)
            worst = MAX(worst, ulp_cell_worst_sweep(&line.row->cells[i])->promised_grade);
    }
    ulp_column_add_text(ulp_table_column(table, "grade"),
                        complete || worst > ULP_ACCURATE ? ulp_grade_title(worst) : "");
}

/* The eight functions, under the flags that Ansel has shipped and each of their parts. */
static void add_ansel_table(UlpResult *result, const UlpCheckup *checkup, const GArray *lines)
{
    UlpTable *table =
        ulp_result_add_table(result, "ansel", _("Largest scaled error, from -8 to 8 in f32"));
    UlpColumn *titles = ulp_table_add_column(table, "flags", _("Flags"), ULP_KIND_TEXT);
    for (guint i = 0; i < checkup->scope->entries->len; i++) {
        const UlpCatalogueEntry *entry = checkup->scope->entries->pdata[i];
        if ((entry->families & ULP_FAMILY_IMAGE) != 0)
            ulp_table_add_column(table, entry->name, image_heading(entry->name), ULP_KIND_MEASURE);
    }
    const bool has_functions = table->columns->len > 1;
    ulp_table_add_column(table, "grade", _("Grade"), ULP_KIND_TEXT);
    const UlpFlags shipped = ulp_flags_closure(
        ulp_flags_parse(checkup->application->api, checkup->application->riskiest, NULL));
    for (guint i = 0; has_functions && i < lines->len; i++) {
        const GridLine line = g_array_index(lines, GridLine, i);
        if (line.row != checkup->row_in_use &&
            (ulp_flags_parse(checkup->application->api, line.row->flags, NULL) & ~shipped) != 0)
            continue;
        add_line_title(titles, checkup, line);
        add_image_line(table, line);
    }
}

/* A sweep of the cell that is worse at inputs for which the flags promise nothing; or NULL. */
static const UlpSweep *exempt_sweep(const UlpSweepCell *cell)
{
    for (UlpPass pass = 0; pass < ULP_PASS_COUNT; pass++)
        if (cell->sweeps[pass] != NULL &&
            cell->sweeps[pass]->grade > cell->sweeps[pass]->promised_grade)
            return cell->sweeps[pass];
    return NULL;
}

static void add_exempt(UlpResult *result, const UlpCheckup *checkup)
{
    UlpTable *table = ulp_result_add_table(
        result, "exempt", _("Wrong where the flags in use promise nothing (not graded)"));
    UlpColumn *names = ulp_table_add_column(table, "function", _("Function"), ULP_KIND_TEXT);
    UlpColumn *inputs = ulp_table_add_column(table, "input", _("Input"), ULP_KIND_TEXT);
    UlpColumn *got = ulp_table_add_column(table, "got", _("Device"), ULP_KIND_TEXT);
    UlpColumn *expected = ulp_table_add_column(table, "due", _("Expected"), ULP_KIND_TEXT);
    for (guint i = 0; i < checkup->cache->functions->len; i++) {
        const UlpTestedFunction *function = checkup->cache->functions->pdata[i];
        const UlpSweep *sweep = exempt_sweep(&checkup->row_in_use->cells[i]);
        if (sweep == NULL)
            continue;
        const UlpWitness *witness = ulp_sweep_witness(sweep, true);
        g_autofree char *title = ulp_tested_function_title(function);
        ulp_column_add_text(names, title);
        ulp_column_add_text(inputs, ulp_decimal(function->type, witness->input).text);
        ulp_column_add_text(got, ulp_decimal(function->type, witness->got).text);
        ulp_column_add_text(
            expected, ulp_decimal(function->type, ulp_round(function->type, witness->exact)).text);
    }
}

static void add_application_lines(UlpResult *result, const UlpCheckup *checkup)
{
    g_autofree char *lines =
        ulp_application_lines(checkup->application, checkup->stored, checkup->accurate->flags);
    g_autofree char *title =
        g_strdup_printf(_("Passed these tests, as a line for %s"), checkup->stored->path);
    if (lines != NULL)
        ulp_result_add_listing(result, "setting", title, lines)->prominent = true;
}

UlpResult *ulp_grid_result(const UlpCheckup *checkup, UlpGrade grade)
{
    UlpResult *result = ulp_result_new(checkup->request, _("Check-up"));
    const UlpApplication *application = checkup->application;
    const double seconds = (double)(g_get_monotonic_time() - checkup->started) / G_USEC_PER_SEC;
    ulp_result_add_text(result, "grade", NULL, ulp_grade_name(grade));
    ulp_result_add_number(result, "exhaustive", NULL, ULP_KIND_BOOLEAN,
                          ulp_request_is(checkup->request, "inputs", "every"));
    ulp_result_add_number(result, "first_verdict_seconds", NULL, ULP_KIND_TIMING,
                          checkup->first_verdict_seconds);
    ulp_result_add_number(result, "seconds", NULL, ULP_KIND_TIMING, seconds);

    g_autoptr(GArray) lines = lines_of(checkup);
    if (application != NULL && application->store == ULP_STORE_ANSEL && checkup->scope->f32)
        add_ansel_table(result, checkup, lines);
    add_summary(result, checkup, lines);
    add_exempt(result, checkup);
    add_functions(result, checkup->scope);
    add_rows_and_cells(result, checkup, lines);
    if (application != NULL && checkup->stored->path != NULL && checkup->accurate != NULL)
        add_application_lines(result, checkup);
    return result;
}
