/* What to draw, by naming a result's columns. src/plot decides how it looks. Labels and titles are
 * translated plain text. */
#pragma once

#include "number/grade.h"

#include <glib.h>

typedef enum {
    ULP_SCALE_LINEAR,
    ULP_SCALE_LOG,    /* zero is drawn on the lower edge */
    ULP_SCALE_SYMLOG, /* linear within `linear_width` of zero, logarithmic beyond */
} UlpScale;

typedef struct {
    char *label; /* with its unit */
    UlpScale scale;
    double low, high; /* NaN: fit the data */
    double linear_width;
} UlpAxis;

typedef enum {
    ULP_STYLE_LINE,   /* NaN breaks the line */
    ULP_STYLE_POINTS, /* dots */
    ULP_STYLE_MARKS,  /* a few large symbols for events: spikes, the worst input */
    ULP_STYLE_TICKS,  /* marks along the top edge, with no `y`: where a result was NaN */
    ULP_STYLE_STEPS,  /* a histogram's outline; `x` holds the bins' centres */
    ULP_STYLE_BARS,   /* where `x` is a text column, its cells name the bars */
    ULP_STYLE_IMAGE,  /* `y` holds pixels, row by row from the top, shaded on the y axis's scale */
} UlpStyle;

/* Whose data it is. A role has the same colour and dash in every figure. */
typedef enum {
    ULP_ROLE_OTHER, /* each such series gets a look of its own */
    ULP_ROLE_CPU,   /* or whichever device stands in for it */
    ULP_ROLE_DEVICE,
    ULP_ROLE_EXACT,
    ULP_ROLE_LIMIT,
    ULP_ROLE_FAULT,
    ULP_ROLE_BACKDROP, /* faint scenery, such as a detector's outline */
} UlpRole;

enum {
    ULP_EVERY_PANEL = -1,
};

typedef struct {
    const char *label; /* NULL keeps it out of the legend */
    const char *table;
    const char *x;      /* a column; NULL stands for the row's index */
    const char *y;      /* a column */
    const char *spread; /* a column of half-widths for error bars, or NULL */
    UlpStyle style;
    UlpRole role;
    int panel; /* an index into the figure's panels, or ULP_EVERY_PANEL */
    int image_width;
} UlpSeries;

/* A labelled line across every panel. With a grade worse than accurate, it is the lower edge of
 * that grade's band. */
typedef struct {
    const char *label;
    bool vertical;
    double position;
    UlpGrade grade;
} UlpGuide;

typedef struct {
    /* Figures of one view are shown together, one below the other. The first figure's view is
     * shown first, and the others are one click away. Translated and short. */
    char *view;
    char *title;
    UlpAxis x, y;
    bool equal_aspect;
    GPtrArray *panels; /* char *: headings of side-by-side panels on shared axes; empty for one */
    GArray *series;    /* UlpSeries */
    GArray *guides;    /* UlpGuide */
    GStringChunk *strings; /* owns the text of the series and guides */
} UlpFigure;

/* With linear axes that fit the data. */
UlpFigure *ulp_figure_new(const char *view, const char *title, const char *x_label,
                          const char *y_label);
void ulp_figure_free(UlpFigure *figure);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(UlpFigure, ulp_figure_free)

/* These copy their text. */
void ulp_figure_add_panel(UlpFigure *figure, const char *heading);
void ulp_figure_add_series(UlpFigure *figure, UlpSeries series);
void ulp_figure_add_guide(UlpFigure *figure, UlpGuide guide);
