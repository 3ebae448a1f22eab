/* Loops whose steps run on several threads. */
#pragma once

#include <gio/gio.h>
#include <stdbool.h>

typedef bool (*UlpStep)(size_t index, gpointer context, GError **error);

/* Calls `step` for each index below `count`, on the caller's thread and up to `threads` - 1 others
 * (0: one thread a processor). Indices start in ascending order; none starts after a failure or a
 * cancellation. Returns once all calls have, with the error of the lowest index that failed.
 * Calls may nest. */
bool ulp_parallel_for(size_t count, unsigned threads, UlpStep step, gpointer context,
                      GCancellable *cancellable, GError **error);
