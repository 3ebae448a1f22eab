/* A plot as a picture to keep. Nothing here needs a display, and the same plot gives the same
 * bytes. These draw the plot, so make one for the purpose rather than passing the one on screen. */
#pragma once

#include "plot/plot.h"

typedef enum {
    ULP_PICTURE_PNG,
    ULP_PICTURE_SVG,
    ULP_PICTURE_PDF,
} UlpPictureFormat;

/* By the name's ending, in either case. */
bool ulp_picture_format_of(const char *path, UlpPictureFormat *format);

/* Zeros ask for the defaults: 960 wide, the natural height, and one pixel of a PNG for each. */
typedef struct {
    int width, height;
    double scale; /* PNG only: 2 gives the same picture with twice the pixels each way */
} UlpPictureSize;

/* These fail with ULP_ERROR_INPUT for a size that is too small or too large. `size` may be NULL. */
cairo_surface_t *ulp_plot_to_surface(UlpPlot *plot, const UlpPictureSize *size, GError **error);
GBytes *ulp_plot_to_picture(UlpPlot *plot, UlpPictureFormat format, const UlpPictureSize *size,
                            GError **error);

/* Atomic; the format follows from the name. */
bool ulp_plot_save(UlpPlot *plot, const char *path, const UlpPictureSize *size, GError **error);
