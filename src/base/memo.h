/* Lets threads that need the same result work it out once. It keeps the latest few. */
#pragma once

#include <gio/gio.h>

typedef struct UlpMemo UlpMemo;

UlpMemo *ulp_memo_new(unsigned most_kept);
void ulp_memo_free(UlpMemo *memo);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(UlpMemo, ulp_memo_free)

/* The value for `key`, waiting while another thread works on it. NULL leaves the work to the
 * caller, who must then settle the key. */
GBytes *ulp_memo_claim(UlpMemo *memo, const char *key);

/* Takes a reference to `value`. NULL passes the work on to whoever waits. */
void ulp_memo_settle(UlpMemo *memo, const char *key, GBytes *value);
