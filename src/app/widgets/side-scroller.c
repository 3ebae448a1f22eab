#include "app/widgets/side-scroller.h"

#include "app/widgets/wheel.h"

#include <adwaita.h>

static GtkWidget *content_of(GtkWidget *frame)
{
    GtkScrolledWindow *scroller = GTK_SCROLLED_WINDOW(gtk_widget_get_first_child(frame));
    return gtk_viewport_get_child(GTK_VIEWPORT(gtk_scrolled_window_get_child(scroller)));
}

static GtkSizeRequestMode request_mode(GtkWidget *frame G_GNUC_UNUSED)
{
    return GTK_SIZE_REQUEST_HEIGHT_FOR_WIDTH;
}

static void measure(GtkWidget *frame, GtkOrientation orientation, int for_size, int *minimum,
                    int *natural, int *minimum_baseline, int *natural_baseline)
{
    *minimum_baseline = *natural_baseline = -1;
    gtk_widget_measure(gtk_widget_get_first_child(frame), orientation, -1, minimum, NULL, NULL,
                       NULL);
    int least_width = 0;
    int best_width = 0;
    gtk_widget_measure(content_of(frame), GTK_ORIENTATION_HORIZONTAL, -1, &least_width, &best_width,
                       NULL, NULL);
    if (orientation == GTK_ORIENTATION_HORIZONTAL) {
        *natural = MAX(*minimum, best_width);
        return;
    }
    int height = 0;
    gtk_widget_measure(content_of(frame), orientation,
                       for_size < 0 ? best_width : MAX(for_size, least_width), &height, NULL, NULL,
                       NULL);
    *minimum = *natural = MAX(*minimum, height);
}

static void allocate(GtkWidget *frame, int width, int height, int baseline)
{
    gtk_widget_allocate(gtk_widget_get_first_child(frame), width, height, baseline, NULL);
}

GtkWidget *ulp_side_scroller_new(GtkWidget *content)
{
    GtkWidget *scroller = g_object_new(GTK_TYPE_SCROLLED_WINDOW, "child", content,
                                       "vscrollbar-policy", GTK_POLICY_EXTERNAL, NULL);
    ulp_share_wheel(GTK_SCROLLED_WINDOW(scroller));
    gtk_widget_add_css_class(scroller, "side-scroller");
    GtkWidget *frame = g_object_new(ADW_TYPE_BIN, "child", scroller, NULL);
    gtk_widget_set_layout_manager(frame, gtk_custom_layout_new(request_mode, measure, allocate));
    return frame;
}
