#include "app/widgets/reveal.h"

enum {
    REVEALED_HEIGHT = 150,
    FRAMES_FOR_LAYOUT = 2,
};

static gboolean on_frame(GtkWidget *widget, GdkFrameClock *clock G_GNUC_UNUSED, gpointer context)
{
    int *frames_left = context;
    if ((*frames_left)-- > 0)
        return G_SOURCE_CONTINUE;
    GtkWidget *scroller = gtk_widget_get_ancestor(widget, GTK_TYPE_SCROLLED_WINDOW);
    graphene_rect_t bounds;
    if (scroller != NULL && gtk_widget_get_visible(widget) &&
        gtk_widget_compute_bounds(widget, scroller, &bounds)) {
        GtkAdjustment *position =
            gtk_scrolled_window_get_vadjustment(GTK_SCROLLED_WINDOW(scroller));
        const double hidden =
            bounds.origin.y + REVEALED_HEIGHT - gtk_adjustment_get_page_size(position);
        gtk_adjustment_set_value(position, gtk_adjustment_get_value(position) + MAX(hidden, 0));
    }
    return G_SOURCE_REMOVE;
}

void ulp_reveal(GtkWidget *widget)
{
    int *frames_left = g_new(int, 1);
    *frames_left = FRAMES_FOR_LAYOUT;
    gtk_widget_add_tick_callback(widget, on_frame, frames_left, g_free);
}
