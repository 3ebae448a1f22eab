#include "reading.h"

#include "base/error.h"

UlpNumbers *test_read(gconstpointer bytes, size_t size, const char *label, UlpImportOptions options,
                      GError **error)
{
    g_autoptr(GInputStream) stream = g_memory_input_stream_new_from_data(bytes, (gssize)size, NULL);
    options.type = ULP_F32;
    return ulp_numbers_read(stream, label, &options, ULP_MOST_VALUES, NULL, error);
}

void test_assert_refused(gconstpointer bytes, size_t size, const char *label,
                         UlpImportOptions options, const char *part)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(UlpNumbers) numbers = test_read(bytes, size, label, options, &error);
    if (g_error_matches(error, ULP_ERROR, ULP_ERROR_INPUT) && strstr(error->message, part) != NULL)
        return;
    g_autofree char *outcome =
        numbers != NULL ? ulp_reader_describe(numbers->reader) : g_strdup(error->message);
    g_autofree char *shown = g_strescape(label, NULL);
    g_test_message("%s: expected a refusal with \"%s\", got: %s", shown, part, outcome);
    g_test_fail();
}
