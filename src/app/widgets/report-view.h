/* Any report, top to bottom: its findings, then one of its results (with a chooser where there are
 * several), then its problems. It does not scroll: put it in a scrolled window. */
#pragma once

#include "app/widgets/result-view.h"

#define ULP_TYPE_REPORT_VIEW (ulp_report_view_get_type())
G_DECLARE_FINAL_TYPE(UlpReportView, ulp_report_view, ULP, REPORT_VIEW, GtkBox)

GtkWidget *ulp_report_view_new(void);

/* Keeps a reference; NULL empties the view. The chosen result's place and view carry over. */
void ulp_report_view_set_report(UlpReportView *self, UlpReport *report);

/* Shows that result of the report. */
void ulp_report_view_select(UlpReportView *self, const UlpResult *result);

UlpResultView *ulp_report_view_result_view(UlpReportView *self);
