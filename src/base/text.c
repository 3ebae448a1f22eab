#include "base/text.h"

void ulp_text_append(char **text, const char *separator, const char *format, va_list arguments)
{
    g_autofree char *sentence = g_strdup_vprintf(format, arguments);
    g_autofree char *before = *text;
    *text = before != NULL ? g_strjoin(separator, before, sentence, NULL) : g_strdup(sentence);
}
