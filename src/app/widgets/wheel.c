#include "app/widgets/wheel.h"

enum {
    PIXELS_PER_STEP = 60,
};

/* A controller passes on the events of an axis that it does not listen to. */
static void choose_axes(GtkAdjustment *vertical, GtkEventControllerScroll *controller)
{
    const bool overflows =
        gtk_adjustment_get_upper(vertical) > gtk_adjustment_get_page_size(vertical) + 1;
    const GtkEventControllerScrollFlags others =
        gtk_event_controller_scroll_get_flags(controller) & ~GTK_EVENT_CONTROLLER_SCROLL_VERTICAL;
    gtk_event_controller_scroll_set_flags(
        controller, overflows ? others | GTK_EVENT_CONTROLLER_SCROLL_VERTICAL : others);
}

static gboolean on_scroll(GtkEventControllerScroll *controller, double dx G_GNUC_UNUSED, double dy,
                          GtkScrolledWindow *scroller)
{
    if ((gtk_event_controller_get_current_event_state(GTK_EVENT_CONTROLLER(controller)) &
         GDK_SHIFT_MASK) == 0)
        return GDK_EVENT_PROPAGATE;
    const bool in_pixels =
        gtk_event_controller_scroll_get_unit(controller) == GDK_SCROLL_UNIT_SURFACE;
    GtkAdjustment *horizontal = gtk_scrolled_window_get_hadjustment(scroller);
    gtk_adjustment_set_value(horizontal, gtk_adjustment_get_value(horizontal) +
                                             (in_pixels ? dy : dy * PIXELS_PER_STEP));
    return GDK_EVENT_STOP;
}

void ulp_share_wheel(GtkScrolledWindow *scroller)
{
    GtkAdjustment *vertical = gtk_scrolled_window_get_vadjustment(scroller);
    g_autoptr(GListModel) controllers = gtk_widget_observe_controllers(GTK_WIDGET(scroller));
    for (guint i = 0; i < g_list_model_get_n_items(controllers); i++) {
        g_autoptr(GObject) controller = g_list_model_get_item(controllers, i);
        if (!GTK_IS_EVENT_CONTROLLER_SCROLL(controller))
            continue;
        g_signal_connect_object(vertical, "changed", G_CALLBACK(choose_axes), controller, 0);
        choose_axes(vertical, GTK_EVENT_CONTROLLER_SCROLL(controller));
    }
    GtkEventController *sideways =
        gtk_event_controller_scroll_new(GTK_EVENT_CONTROLLER_SCROLL_VERTICAL);
    g_signal_connect(sideways, "scroll", G_CALLBACK(on_scroll), scroller);
    gtk_widget_add_controller(GTK_WIDGET(scroller), sideways);
}
