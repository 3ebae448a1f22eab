/* The question before a report's own code is run. */
#pragma once

#include <gtk/gtk.h>

/* Shows the risks (UlpRisk) in full, and calls `agreed` only if the user chooses to run them. */
void ulp_ask_consent(GtkWidget *owner, const GPtrArray *risks, void (*agreed)(GtkWidget *owner));
