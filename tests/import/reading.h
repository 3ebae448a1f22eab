/* Reading bytes as the product reads a user's file. */
#pragma once

#include "import/reader.h"

UlpNumbers *test_read(gconstpointer bytes, size_t size, const char *label, UlpImportOptions options,
                      GError **error);

/* Asserts that reading fails as the user's fault, with a message that holds `part`. */
void test_assert_refused(gconstpointer bytes, size_t size, const char *label,
                         UlpImportOptions options, const char *part);
