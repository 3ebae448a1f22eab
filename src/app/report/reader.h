/* The Report page of a saved report: its note and findings, replay, and comparison with another. */
#pragma once

#include "model/report.h"

#include <adwaita.h>

#define ULP_TYPE_READER (ulp_reader_get_type())
G_DECLARE_FINAL_TYPE(UlpReader, ulp_reader, ULP, READER, AdwBin)

/* Once it is in the window of a saved report. */
void ulp_reader_start(UlpReader *self);

/* What the dialog for comparing does with its answer. */
void ulp_reader_compare(GtkWidget *reader, const char *path);
