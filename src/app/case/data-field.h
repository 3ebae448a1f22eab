/* Takes one set of the user's numbers, typed, pasted, dropped or opened, and shows what was read.
 *
 * Signal: void changed(UlpDataField *, gpointer) */
#pragma once

#include "app/case/editor.h"
#include "import/reader.h"
#include "model/request.h"

#define ULP_TYPE_DATA_FIELD (ulp_data_field_get_type())
G_DECLARE_FINAL_TYPE(UlpDataField, ulp_data_field, ULP, DATA_FIELD, GtkBox)

/* `name` is the parameter's. Pasted text is called by the title in results. */
UlpDataField *ulp_data_field_new(const char *name, const char *title, const char *hint);

/* Where the second of two files that are dropped together goes. */
void ulp_data_field_set_next(UlpDataField *self, UlpDataField *next);

const char *ulp_data_field_name(UlpDataField *self);
bool ulp_data_field_is_empty(UlpDataField *self);

/* Adds its data, if it has any. A file is only named: see ulp_request_load_files(). */
void ulp_data_field_read(UlpDataField *self, UlpRequest *request);
/* NULL empties it. */
void ulp_data_field_write(UlpDataField *self, const UlpData *data);

/* Reads the data in the background, and then says what it found or why it could not. */
void ulp_data_field_preview(UlpDataField *self, const UlpRequest *request, size_t position);
