/* A row of widgets that goes on in the next line when it is full. Children that expand share what
 * is left of their line. In a template, they are its <child> elements. */
#pragma once

#include <gtk/gtk.h>

#define ULP_TYPE_WRAP_BOX (ulp_wrap_box_get_type())
G_DECLARE_FINAL_TYPE(UlpWrapBox, ulp_wrap_box, ULP, WRAP_BOX, GtkWidget)

GtkWidget *ulp_wrap_box_new(void);
void ulp_wrap_box_append(UlpWrapBox *self, GtkWidget *child);
void ulp_wrap_box_clear(UlpWrapBox *self);
