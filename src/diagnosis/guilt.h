/* Which flags cause a fault, found by running it again. More flags is not assumed to be worse. */
#pragma once

#include "model/flags.h"

/* Runs the experiment under an option string, and says whether the fault shows. */
typedef bool (*UlpFaultTest)(const char *options, gpointer context, bool *shows, GError **error);

typedef struct {
    /* The fewest flags, out of those given and those they imply, under which the fault shows. An
     * umbrella flag is among them only if its parts together do not show it. Unknown words count as
     * one flag. Empty if it shows without any. */
    GStrv guilty;
    /* The options that keep most of the given flags, or their parts, without the fault; NULL if it
     * shows under every subset. */
    char *cure;
} UlpGuilt;

/* The fault must show under `options`. Each option string is tested once at most. */
bool ulp_guilt_find(UlpApi api, const char *options, UlpFaultTest test, gpointer context,
                    UlpGuilt *guilt, GError **error);

void ulp_guilt_clear(UlpGuilt *guilt);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(UlpGuilt, ulp_guilt_clear)
