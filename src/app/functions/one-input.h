/* Evaluates the swept formula at one input, which the user types or picks from the plot. */
#pragma once

#include "model/request.h"

#include <gtk/gtk.h>

#define ULP_TYPE_ONE_INPUT (ulp_one_input_get_type())
G_DECLARE_FINAL_TYPE(UlpOneInput, ulp_one_input, ULP, ONE_INPUT, GtkBox)

/* Follows a finished sweep, whose input `varied` is the one to set. Evaluates anew. */
void ulp_one_input_follow(UlpOneInput *self, const UlpRequest *sweep, const char *varied);

/* "" for none. */
void ulp_one_input_set_text(UlpOneInput *self, const char *value);
void ulp_one_input_pick(UlpOneInput *self, double value);
