#include "base/memo.h"

struct UlpMemo {
    unsigned most_kept;
    GMutex lock;
    GCond settled;
    GHashTable *claimed; /* keys */
    GHashTable *values;  /* GBytes by key */
    GQueue order;        /* the keys of `values`, oldest first */
};

UlpMemo *ulp_memo_new(unsigned most_kept)
{
    UlpMemo *memo = g_new0(UlpMemo, 1);
    memo->most_kept = most_kept;
    g_mutex_init(&memo->lock);
    g_cond_init(&memo->settled);
    memo->claimed = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    memo->values =
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)g_bytes_unref);
    return memo;
}

void ulp_memo_free(UlpMemo *memo)
{
    g_queue_clear(&memo->order);
    g_hash_table_unref(memo->values);
    g_hash_table_unref(memo->claimed);
    g_cond_clear(&memo->settled);
    g_mutex_clear(&memo->lock);
    g_free(memo);
}

GBytes *ulp_memo_claim(UlpMemo *memo, const char *key)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&memo->lock);
    while (g_hash_table_contains(memo->claimed, key))
        g_cond_wait(&memo->settled, &memo->lock);
    GBytes *value = g_hash_table_lookup(memo->values, key);
    if (value != NULL)
        return g_bytes_ref(value);
    g_hash_table_add(memo->claimed, g_strdup(key));
    return NULL;
}

void ulp_memo_settle(UlpMemo *memo, const char *key, GBytes *value)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&memo->lock);
    g_hash_table_remove(memo->claimed, key);
    if (value != NULL) {
        g_queue_push_tail(&memo->order, g_strdup(key));
        g_hash_table_insert(memo->values, g_queue_peek_tail(&memo->order), g_bytes_ref(value));
    }
    if (memo->order.length > memo->most_kept)
        g_hash_table_remove(memo->values, g_queue_pop_head(&memo->order));
    g_cond_broadcast(&memo->settled);
}
