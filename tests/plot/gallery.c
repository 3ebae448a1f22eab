#include "gallery.h"

#include <math.h>

static UlpResult *new_result(const char *title)
{
    g_autoptr(UlpRequest) request = ulp_request_new("gallery");
    ulp_request_set_device(request, "opencl:0");
    ulp_request_set_flags(request, "-cl-fast-relaxed-math");
    return ulp_result_new(request, title);
}

static UlpColumn *column(UlpTable *table, const char *name)
{
    UlpColumn *found = ulp_table_column(table, name);
    return found != NULL ? found : ulp_table_add_column(table, name, name, ULP_KIND_FLOAT);
}

static void series(UlpFigure *figure, const char *label, const char *x, const char *y,
                   UlpStyle style, UlpRole role, int panel)
{
    ulp_figure_add_series(figure, (UlpSeries){label, "data", x, y, NULL, style, role, panel, 0});
}

static void add_panels(UlpFigure *figure)
{
    ulp_figure_add_panel(figure, "CPU");
    ulp_figure_add_panel(figure, "A processor with a long name (OpenCL), -cl-fast-relaxed-math");
}

UlpResult *test_line_result(const double *y, size_t count)
{
    UlpResult *result = new_result("A line");
    ulp_column_add_all(column(ulp_result_add_table(result, "data", NULL), "y"), y, count);
    series(ulp_result_add_figure(result, "Line", NULL, "Index", "Height"), "Line", NULL, "y",
           ULP_STYLE_LINE, ULP_ROLE_DEVICE, 0);
    return result;
}

static UlpResult *error_curves(GRand *random, double largest, double linear_width)
{
    UlpResult *result = new_result("Error against input");
    UlpTable *table = ulp_result_add_table(result, "data", NULL);
    const double decades = linear_width > 0 ? log10(largest) - log10(linear_width) : 0;
    for (int i = 0; i < 512; i++) {
        const double t = i / 255.5 - 1;
        const double x = linear_width > 0
                             ? copysign(pow(10, log10(largest) - decades * (1 - fabs(t))), t)
                             : t * largest;
        ulp_column_add(column(table, "x"), x);
        ulp_column_add(column(table, "cpu"), t > 0.7 ? 0 : g_rand_double_range(random, 3e-8, 7e-8));
        ulp_column_add(column(table, "device"), g_rand_double_range(random, 0.6, 1) *
                                                    (2e-7 + 0.05 * exp(-pow(9 * t + 4, 2))));
        ulp_column_add(column(table, "limit"), 2e-6);
        if (i > 480)
            ulp_column_add(column(table, "nan"), x);
        if (i == 142) {
            ulp_column_add(column(table, "worst_x"), x);
            ulp_column_add(column(table, "worst"), 0.05);
        }
    }
    UlpFigure *figure = ulp_result_add_figure(result, "Error", NULL, "Input x", "Scaled error");
    figure->y.scale = ULP_SCALE_LOG;
    if (linear_width > 0)
        figure->x = (UlpAxis){figure->x.label, ULP_SCALE_SYMLOG, -largest, largest, linear_width};
    add_panels(figure);
    series(figure, NULL, "x", "cpu", ULP_STYLE_LINE, ULP_ROLE_CPU, 0);
    series(figure, NULL, "x", "device", ULP_STYLE_LINE, ULP_ROLE_DEVICE, 1);
    series(figure, "Documented limit", "x", "limit", ULP_STYLE_LINE, ULP_ROLE_LIMIT, 1);
    series(figure, "Worst input", "worst_x", "worst", ULP_STYLE_MARKS, ULP_ROLE_FAULT, 1);
    series(figure, "Wrong NaN", "nan", NULL, ULP_STYLE_TICKS, ULP_ROLE_FAULT, 1);
    ulp_figure_add_guide(figure, (UlpGuide){"degraded", false, 1e-4, ULP_DEGRADED});
    ulp_figure_add_guide(figure, (UlpGuide){"broken", false, 1e-2, ULP_BROKEN});
    return result;
}

static UlpResult *stacked_traces(void)
{
    UlpResult *result = new_result("Two traces & their <difference>");
    UlpTable *table = ulp_result_add_table(result, "data", NULL);
    for (int i = 0; i < 300; i++) {
        const double cpu = -65 + 90 * exp(-pow((i - 110) / 4.0, 2)) + 3 * sin(i / 20.0);
        const double device = cpu + (i > 130 ? 14 * sin((i - 130) / 11.0) : 0);
        ulp_column_add(column(table, "cpu"), cpu);
        ulp_column_add(column(table, "device"), device);
        ulp_column_add(column(table, "exact"), cpu - 9);
        ulp_column_add(column(table, "difference"), device - cpu);
    }
    UlpFigure *figure = ulp_result_add_figure(result, "Trace", "Voltage", "Step", "Voltage (mV)");
    series(figure, "CPU", NULL, "cpu", ULP_STYLE_LINE, ULP_ROLE_CPU, 0);
    series(figure, "Device", NULL, "device", ULP_STYLE_LINE, ULP_ROLE_DEVICE, 0);
    series(figure, "Exact", NULL, "exact", ULP_STYLE_LINE, ULP_ROLE_EXACT, 0);
    ulp_figure_add_guide(figure, (UlpGuide){"First difference", true, 131, ULP_ACCURATE});
    figure = ulp_result_add_figure(result, "Trace", NULL, "Step", "Difference (mV)");
    figure->y.scale = ULP_SCALE_SYMLOG;
    figure->y.linear_width = 1e-3;
    series(figure, NULL, NULL, "difference", ULP_STYLE_POINTS, ULP_ROLE_DEVICE, 0);
    return result;
}

static UlpResult *bars_and_steps(GRand *random)
{
    static const char *const names[] = {"no flags", "-cl-mad-enable", "-cl-fast-relaxed-math"};
    UlpResult *result = new_result("Bars and histograms");
    UlpTable *table = ulp_result_add_table(result, "data", NULL);
    UlpColumn *name = ulp_table_add_column(table, "name", "Flags", ULP_KIND_TEXT);
    for (size_t i = 0; i < G_N_ELEMENTS(names); i++) {
        ulp_column_add_text(name, names[i]);
        ulp_column_add(column(table, "time"), 1.45 - 0.3 * (double)i);
        ulp_column_add(column(table, "other"), 1.1 - 0.1 * (double)i);
        ulp_column_add(column(table, "spread"), 0.06);
    }
    for (int i = 0; i < 30; i++) {
        ulp_column_add(column(table, "bin"), i / 10.0);
        ulp_column_add(column(table, "a"),
                       400 * exp(-pow((i - 12) / 6.0, 2)) + g_rand_int_range(random, 0, 30));
        ulp_column_add(column(table, "b"),
                       400 * exp(-pow((i - 14) / 6.0, 2)) + g_rand_int_range(random, 0, 30));
    }
    UlpFigure *figure = ulp_result_add_figure(result, "Both", "Time", NULL, "Time (ms)");
    ulp_figure_add_series(figure, (UlpSeries){"Divide", "data", "name", "time", "spread",
                                              ULP_STYLE_BARS, ULP_ROLE_DEVICE, 0, 0});
    series(figure, "Square root", "name", "other", ULP_STYLE_BARS, ULP_ROLE_OTHER, 0);
    ulp_figure_add_guide(figure, (UlpGuide){"As fast as before", false, 1, ULP_ACCURATE});
    figure = ulp_result_add_figure(result, "Both", "Lengths", "Length (m)", "Tracks");
    series(figure, "CPU", "bin", "a", ULP_STYLE_STEPS, ULP_ROLE_CPU, 0);
    series(figure, "Device", "bin", "b", ULP_STYLE_STEPS, ULP_ROLE_DEVICE, 0);
    return result;
}

static UlpResult *map_and_image(void)
{
    UlpResult *result = new_result("A map and an image");
    UlpTable *table = ulp_result_add_table(result, "data", NULL);
    for (int i = 0; i <= 200; i++) {
        const double angle = i * G_PI / 100;
        ulp_column_add(column(table, "ring_x"), 10 * cos(angle));
        ulp_column_add(column(table, "ring_y"), 10 * sin(angle));
        ulp_column_add(column(table, "x"), angle * 1.5 * cos(2 * angle));
        ulp_column_add(column(table, "y"), angle * 1.5 * sin(2 * angle));
    }
    for (int y = 0; y < 32; y++)
        for (int x = 0; x < 96; x++)
            ulp_column_add(column(table, "pixels"),
                           x > 90 && y < 5 ? NAN : pow(10, -5 + 2 * sin(x / 9.0) * cos(y / 7.0)));
    UlpFigure *figure = ulp_result_add_figure(result, "Both", NULL, "x (cm)", "y (cm)");
    figure->equal_aspect = true;
    add_panels(figure);
    series(figure, "Wall", "ring_x", "ring_y", ULP_STYLE_LINE, ULP_ROLE_BACKDROP, ULP_EVERY_PANEL);
    series(figure, NULL, "x", "y", ULP_STYLE_LINE, ULP_ROLE_CPU, 0);
    series(figure, NULL, "y", "x", ULP_STYLE_LINE, ULP_ROLE_DEVICE, 1);
    figure = ulp_result_add_figure(result, "Both", "Where they differ", NULL, "Difference");
    figure->y.scale = ULP_SCALE_LOG;
    ulp_figure_add_series(
        figure,
        (UlpSeries){.table = "data", .y = "pixels", .style = ULP_STYLE_IMAGE, .image_width = 96});
    return result;
}

UlpReport *test_gallery(void)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    UlpReport *report = ulp_report_new();
    g_ptr_array_add(report->results, error_curves(random, 8, 0));
    g_ptr_array_add(report->results, error_curves(random, 3e38, 1e-38));
    g_ptr_array_add(report->results, error_curves(random, 1.7e308, 2.3e-308));
    g_ptr_array_add(report->results, stacked_traces());
    g_ptr_array_add(report->results, bars_and_steps(random));
    g_ptr_array_add(report->results, map_and_image());
    return report;
}
