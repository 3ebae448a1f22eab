#include "base/parallel.h"

#include <malloc.h>
#include <stdatomic.h>

enum {
    /* Nested loops make many threads. With an arena each, they would keep twice the memory. */
    MOST_ARENAS = 8,
};

typedef struct {
    size_t count;
    UlpStep step;
    gpointer context;
    GCancellable *cancellable;
    atomic_size_t next;

    GMutex lock;
    GCond finished;
    unsigned helpers;
    GError *error;
    size_t failed_index;
} Loop;

static void keep_first_error(Loop *loop, size_t index, GError *error)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&loop->lock);
    loop->next = loop->count;
    if (loop->error != NULL && loop->failed_index < index) {
        g_error_free(error);
        return;
    }
    g_clear_error(&loop->error);
    loop->error = error;
    loop->failed_index = index;
}

static void take_steps(Loop *loop)
{
    for (size_t index = loop->next++; index < loop->count; index = loop->next++) {
        GError *error = NULL;
        if (g_cancellable_set_error_if_cancelled(loop->cancellable, &error) ||
            !loop->step(index, loop->context, &error)) {
            keep_first_error(loop, index, error);
            return;
        }
    }
}

static void help(gpointer task, gpointer unused G_GNUC_UNUSED)
{
    Loop *loop = task;
    take_steps(loop);
    g_mutex_lock(&loop->lock);
    loop->helpers--;
    g_cond_signal(&loop->finished);
    g_mutex_unlock(&loop->lock);
}

/* Unbounded, so that a nested loop never waits for a thread that its parent holds. */
static GThreadPool *shared_pool(void)
{
    static GThreadPool *pool;
    if (g_once_init_enter(&pool)) {
#ifdef M_ARENA_MAX
        mallopt(M_ARENA_MAX, MOST_ARENAS);
#endif
        g_thread_pool_set_max_unused_threads((int)g_get_num_processors() * 2);
        g_once_init_leave(&pool, g_thread_pool_new(help, NULL, -1, FALSE, NULL));
    }
    return pool;
}

bool ulp_parallel_for(size_t count, unsigned threads, UlpStep step, gpointer context,
                      GCancellable *cancellable, GError **error)
{
    if (count == 0)
        return true;
    const unsigned helpers = MIN(threads > 0 ? threads : g_get_num_processors(), count) - 1;
    Loop loop = {.count = count,
                 .step = step,
                 .context = context,
                 .cancellable = cancellable,
                 .helpers = helpers};
    g_mutex_init(&loop.lock);
    g_cond_init(&loop.finished);
    for (unsigned i = 0; i < helpers; i++)
        g_thread_pool_push(shared_pool(), &loop, NULL);
    take_steps(&loop);

    g_mutex_lock(&loop.lock);
    while (loop.helpers > 0)
        g_cond_wait(&loop.finished, &loop.lock);
    g_mutex_unlock(&loop.lock);
    g_mutex_clear(&loop.lock);
    g_cond_clear(&loop.finished);
    if (loop.error == NULL)
        return true;
    g_propagate_error(error, loop.error);
    return false;
}
