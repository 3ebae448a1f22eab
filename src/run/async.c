/* Runs on worker threads, with their news brought back to the caller's main context. */
#include "run/run.h"

typedef struct {
    UlpMachine *machine;
    GPtrArray *requests; /* NULL asks for the devices */
    UlpObserver observer;

    /* Only the newest news is kept, so a fast run cannot flood the main loop. */
    GMutex lock;
    bool delivery_due;
    bool finished;
    double progress; /* negative if there is nothing new */
    UlpReport *partial;
} Errand;

static void errand_free(Errand *errand)
{
    ulp_machine_unref(errand->machine);
    g_clear_pointer(&errand->requests, g_ptr_array_unref);
    g_clear_pointer(&errand->partial, ulp_report_unref);
    g_mutex_clear(&errand->lock);
    g_free(errand);
}

static gboolean deliver_news(gpointer data)
{
    GTask *task = data;
    Errand *errand = g_task_get_task_data(task);
    g_mutex_lock(&errand->lock);
    g_autoptr(UlpReport) partial = g_steal_pointer(&errand->partial);
    const double progress = errand->progress;
    const bool finished = errand->finished;
    errand->progress = -1;
    errand->delivery_due = false;
    g_mutex_unlock(&errand->lock);

    const UlpObserver *observer = &errand->observer;
    GCancellable *cancellable = g_task_get_cancellable(task);
    if (!finished && !g_cancellable_is_cancelled(cancellable) && progress >= 0 &&
        observer->progress != NULL)
        observer->progress(progress, observer->context);
    if (!finished && !g_cancellable_is_cancelled(cancellable) && partial != NULL)
        observer->partial(partial, observer->context);
    return G_SOURCE_REMOVE;
}

static void post_news(GTask *task, double progress, UlpReport *partial)
{
    Errand *errand = g_task_get_task_data(task);
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&errand->lock);
    errand->progress = MAX(errand->progress, progress);
    if (partial != NULL) {
        g_clear_pointer(&errand->partial, ulp_report_unref);
        errand->partial = ulp_report_ref(partial);
    }
    if (!errand->delivery_due) {
        errand->delivery_due = true;
        g_autoptr(GSource) source = g_timeout_source_new(30);
        g_task_attach_source(task, source, deliver_news);
    }
}

static void on_progress(double fraction, gpointer task)
{
    post_news(task, fraction, NULL);
}

static void on_partial(UlpReport *report, gpointer task)
{
    post_news(task, -1, report);
}

static void run_errand(GTask *task, gpointer source G_GNUC_UNUSED, gpointer data,
                       GCancellable *cancellable)
{
    Errand *errand = data;
    const UlpObserver relay = {on_progress, errand->observer.partial != NULL ? on_partial : NULL,
                               task};
    g_autoptr(GError) error = NULL;
    UlpReport *report =
        errand->requests != NULL
            ? ulp_run(errand->machine, errand->requests, &relay, cancellable, &error)
            : ulp_run_devices(errand->machine, &relay, cancellable, &error);
    g_mutex_lock(&errand->lock);
    errand->finished = true;
    g_mutex_unlock(&errand->lock);
    /* A task that was cancelled before it began holds an error, which another would leak. */
    if (report != NULL || g_task_had_error(task))
        g_task_return_pointer(task, report, (GDestroyNotify)ulp_report_unref);
    else
        g_task_return_error(task, g_steal_pointer(&error));
}

static void start(UlpMachine *machine, GPtrArray *requests, const UlpObserver *observer,
                  GTask *task)
{
    Errand *errand = g_new(Errand, 1);
    *errand = (Errand){.machine = ulp_machine_ref(machine),
                       .requests = requests,
                       .observer = observer != NULL ? *observer : (UlpObserver){0},
                       .progress = -1};
    g_mutex_init(&errand->lock);
    g_task_set_task_data(task, errand, (GDestroyNotify)errand_free);
    g_task_set_return_on_cancel(task, TRUE);
    g_task_run_in_thread(task, run_errand);
    g_object_unref(task);
}

void ulp_run_async(UlpMachine *machine, const GPtrArray *requests, const UlpObserver *observer,
                   GCancellable *cancellable, GAsyncReadyCallback callback, gpointer user_data)
{
    GPtrArray *copies = ulp_request_array_new();
    for (guint i = 0; i < requests->len; i++)
        g_ptr_array_add(copies, ulp_request_copy(requests->pdata[i]));
    start(machine, copies, observer, g_task_new(NULL, cancellable, callback, user_data));
}

void ulp_run_devices_async(UlpMachine *machine, const UlpObserver *observer,
                           GCancellable *cancellable, GAsyncReadyCallback callback,
                           gpointer user_data)
{
    start(machine, NULL, observer, g_task_new(NULL, cancellable, callback, user_data));
}

UlpReport *ulp_run_finish(GAsyncResult *result, GError **error)
{
    return g_task_propagate_pointer(G_TASK(result), error);
}
