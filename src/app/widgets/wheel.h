/* The scroll wheel over nested scrolled windows. */
#pragma once

#include <gtk/gtk.h>

/* For a scrolled window within a page. While it has nothing to scroll up or down, the wheel scrolls
 * the page; GTK 4.8 would let it swallow the events. Shift and the wheel scroll it sideways. */
void ulp_share_wheel(GtkScrolledWindow *scroller);
