/* A frame for content that is wider than its page. */
#pragma once

#include <gtk/gtk.h>

/* Lets `content` scroll sideways where it cannot shrink enough, and is always as tall as the
 * content is at that width. A plain scrolled window ignores the width, and so cuts wrapped text. */
GtkWidget *ulp_side_scroller_new(GtkWidget *content);
