/* The list of what else a report holds. */
#pragma once

#include "model/report.h"

#include <gtk/gtk.h>

/* Fills a boxed list with what a report holds beside its results: a preview of each piece of the
 * user's data, and the versions and variables of their system. */
void ulp_list_report_contents(GtkListBox *list, const UlpReport *report);

/* A row that opens to show more rows. Plain text; `subtitle` may be NULL. */
GtkWidget *ulp_expander_row_new(const char *title, const char *subtitle);
