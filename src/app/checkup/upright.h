/* Turns its child a quarter to the left, for the headings of narrow columns. */
#pragma once

#include <adwaita.h>

#define ULP_TYPE_UPRIGHT (ulp_upright_get_type())
G_DECLARE_FINAL_TYPE(UlpUpright, ulp_upright, ULP, UPRIGHT, GtkWidget)

GtkWidget *ulp_upright_new(GtkWidget *child);
