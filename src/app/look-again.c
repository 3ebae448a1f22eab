/* Device IDs are numbered in the drivers' order, so a new driver can give an ID another meaning.
 * No result may be filed under the wrong device: a changed machine gets a window of its own. */
#include "app/look-again.h"

#include "app/application.h"

#include <glib/gi18n.h>

typedef struct {
    GWeakRef window;
    GSimpleAction *action;
    UlpMachine *machine;
} Search;

static void search_free(Search *search)
{
    g_weak_ref_clear(&search->window);
    g_object_unref(search->action);
    ulp_machine_unref(search->machine);
    g_free(search);
}

G_DEFINE_AUTOPTR_CLEANUP_FUNC(Search, search_free)

static bool is_same_device(const UlpDeviceInfo *a, const UlpDeviceInfo *b)
{
    return a->api == b->api && g_str_equal(a->name, b->name) &&
           g_str_equal(a->platform, b->platform) && g_str_equal(a->driver, b->driver) &&
           g_str_equal(a->compiler, b->compiler) && g_str_equal(a->unusable, b->unusable);
}

static bool is_unchanged(const UlpReport *before, const UlpReport *now)
{
    if (before->devices->len != now->devices->len || before->problems->len != now->problems->len)
        return false;
    for (guint i = 0; i < now->devices->len; i++)
        if (!is_same_device(before->devices->pdata[i], now->devices->pdata[i]))
            return false;
    for (guint i = 0; i < now->problems->len; i++) {
        const UlpProblem *old = before->problems->pdata[i];
        const UlpProblem *problem = now->problems->pdata[i];
        if (!g_str_equal(old->summary, problem->summary))
            return false;
    }
    return true;
}

static bool lists(const UlpReport *report, const UlpDeviceInfo *device)
{
    for (guint i = 0; i < report->devices->len; i++)
        if (is_same_device(report->devices->pdata[i], device))
            return true;
    return false;
}

/* The first usable device that was not there before, a GPU if there is one; or NULL. */
static const UlpDeviceInfo *newcomer(const UlpReport *before, const UlpReport *now)
{
    const UlpDeviceInfo *best = NULL;
    for (guint i = 0; i < now->devices->len; i++) {
        const UlpDeviceInfo *device = now->devices->pdata[i];
        if (!lists(before, device) && *device->unusable == '\0' &&
            (best == NULL || (device->gpu && !best->gpu)))
            best = device;
    }
    return best;
}

static void replace_window(UlpWindow *window, UlpMachine *machine, const UlpDeviceInfo *found)
{
    UlpApplication *application = ULP_APPLICATION(gtk_window_get_application(GTK_WINDOW(window)));
    g_autoptr(UlpOptions) options = ulp_options_new();
    options->device = found != NULL ? g_strdup(found->id) : NULL;
    ulp_window_remember(window);
    ulp_application_set_machine(application, machine);
    GtkWidget *successor = GTK_WIDGET(ulp_application_open(application, options, NULL, NULL));
    gtk_window_present(GTK_WINDOW(successor));

    g_autofree char *title = found != NULL ? ulp_device_info_title(found) : NULL;
    g_autofree char *text = found != NULL ? g_strdup_printf(_("Found %s"), title)
                                          : g_strdup(_("The drivers have changed"));
    ulp_session_toast(ulp_session_of(successor), text);
    /* It asks first if it holds anything unsaved, and may then stay. */
    gtk_window_close(GTK_WINDOW(window));
}

static void on_listed(GObject *source G_GNUC_UNUSED, GAsyncResult *result, gpointer context)
{
    g_autoptr(Search) search = context;
    g_autoptr(GError) error = NULL;
    g_autoptr(UlpReport) now = ulp_run_finish(result, &error);
    g_autoptr(GtkWindow) window = g_weak_ref_get(&search->window);
    if (window == NULL || gtk_window_get_application(window) == NULL)
        return;
    g_simple_action_set_enabled(search->action, TRUE);
    UlpSession *session = ulp_session_of(GTK_WIDGET(window));
    const UlpReport *before = ulp_session_devices(session);
    if (now == NULL)
        ulp_session_toast(session, error->message);
    else if (is_unchanged(before, now))
        ulp_session_toast(session, _("No new driver or device was found"));
    else
        replace_window(ULP_WINDOW(window), search->machine, newcomer(before, now));
}

static void on_look_again(GSimpleAction *action, GVariant *unused G_GNUC_UNUSED, GtkWindow *window)
{
    Search *search = g_new0(Search, 1);
    g_weak_ref_init(&search->window, window);
    search->action = g_object_ref(action);
    search->machine =
        ulp_application_new_machine(ULP_APPLICATION(gtk_window_get_application(window)));
    g_simple_action_set_enabled(action, FALSE);
    ulp_run_devices_async(search->machine, &(UlpObserver){0}, NULL, on_listed, search);
}

/* The first search must be over, for there to be a list to compare with. */
static void on_devices_changed(UlpSession *session, GSimpleAction *action)
{
    g_simple_action_set_enabled(action, !ulp_session_is_searching(session));
}

void ulp_look_again_attach(UlpWindow *window)
{
    UlpSession *session = ulp_session_of(GTK_WIDGET(window));
    g_autoptr(GSimpleAction) action = g_simple_action_new("look-again", NULL);
    g_signal_connect_object(action, "activate", G_CALLBACK(on_look_again), window, 0);
    g_signal_connect_object(session, "devices-changed", G_CALLBACK(on_devices_changed), action, 0);
    on_devices_changed(session, action);
    g_action_map_add_action(G_ACTION_MAP(window), G_ACTION(action));
}
