/* A layout for two results that are compared. */
#pragma once

#include <gtk/gtk.h>

/* Lays the children of `box` out in equal columns where there is room, else one below the other. */
void ulp_lay_out_side_by_side(GtkWidget *box);
