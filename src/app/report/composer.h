/* The Report page of a window that measures: puts a report together, and opens other people's. */
#pragma once

#include <adwaita.h>

#define ULP_TYPE_COMPOSER (ulp_composer_get_type())
G_DECLARE_FINAL_TYPE(UlpComposer, ulp_composer, ULP, COMPOSER, AdwBin)

/* Once it is in a UlpWindow. */
void ulp_composer_start(UlpComposer *self, const char *note);
