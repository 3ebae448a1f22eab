/* Controls for a probe's parameters, made from its descriptor, in a row that wraps. Advanced ones
 * wait in a popover. Data and source parameters get none: they are the page's to ask for.
 *
 * Signal: void changed(UlpControls *, gpointer), once the user has settled on a value. */
#pragma once

#include "probe/probe.h"

#include <gtk/gtk.h>

#define ULP_TYPE_CONTROLS (ulp_controls_get_type())
G_DECLARE_FINAL_TYPE(UlpControls, ulp_controls, ULP, CONTROLS, GtkBox)

/* `skipped` names parameters to leave out, or "type"; it is NULL-terminated, or NULL. */
GtkWidget *ulp_controls_new(const UlpProbe *probe, const char *const *skipped);

/* Gives a reference to the row's end (the type and the advanced options), to be placed elsewhere in
 * the same page. */
GtkWidget *ulp_controls_detach_tail(UlpControls *self);

/* Sets the request's type and those of its parameters that have controls. */
void ulp_controls_read(UlpControls *self, UlpRequest *request);
/* The reverse, without a signal. */
void ulp_controls_write(UlpControls *self, const UlpRequest *request);
