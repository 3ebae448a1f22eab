#include "report/user-data.h"

#include "report/wording.h"

#include <glib/gi18n.h>

enum {
    PREVIEW_LINES = 12,
    PREVIEW_CHARACTERS = 800,
};

static void collect(GPtrArray *found, GHashTable *seen, const UlpRequest *request)
{
    for (guint i = 0; i < request->data->len; i++) {
        UlpData *data = request->data->pdata[i];
        if (data->content != NULL && g_hash_table_add(seen, data->content))
            g_ptr_array_add(found, data);
    }
}

GPtrArray *ulp_report_user_data(const UlpReport *report)
{
    GPtrArray *found = g_ptr_array_new();
    g_autoptr(GHashTable) seen = g_hash_table_new(g_bytes_hash, g_bytes_equal);
    for (guint i = 0; i < report->requests->len; i++)
        collect(found, seen, report->requests->pdata[i]);
    for (guint i = 0; i < report->results->len; i++)
        collect(found, seen, ((const UlpResult *)report->results->pdata[i])->request);
    return found;
}

char *ulp_data_preview(const UlpData *data)
{
    size_t size = 0;
    const char *bytes = data->content != NULL ? g_bytes_get_data(data->content, &size) : NULL;
    if (size == 0)
        return g_strdup("");
    if (!g_utf8_validate_len(bytes, size, NULL)) {
        g_autofree char *amount = g_format_size(size);
        return g_strdup_printf(_("Binary data, %s"), amount);
    }
    const char *end = bytes;
    for (int lines = 0, count = 0;
         end < bytes + size && lines < PREVIEW_LINES && count < PREVIEW_CHARACTERS; count++) {
        lines += *end == '\n';
        end = g_utf8_next_char(end);
    }
    g_autofree char *head = g_strndup(bytes, end - bytes);
    g_autofree char *shown = ulp_printable(head, false);
    return g_strconcat(shown, end < bytes + size ? "…" : "", NULL);
}
