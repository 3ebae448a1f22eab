/* Text that grows a sentence at a time. */
#pragma once

#include <glib.h>

/* Replaces `*text` by itself, the separator and the sentence; by the sentence alone if it is NULL.
 */
void ulp_text_append(char **text, const char *separator, const char *format, va_list arguments)
    G_GNUC_PRINTF(3, 0);
