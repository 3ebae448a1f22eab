#pragma once

#include "model/result.h"

#include <gtk/gtk.h>

/* One of the result's tables, of any length, as a card. Keeps a reference to the result. */
GtkWidget *ulp_table_view_new(UlpResult *result, const UlpTable *table);
