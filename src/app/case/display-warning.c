#include "app/case/display-warning.h"

#include "run/registry.h"

#include <glib/gi18n.h>

static bool runs_on(const UlpProbe *probe, const UlpRequest *request, const char *id)
{
    for (const UlpParameter *each = probe->parameters; each->name != NULL; each++)
        if ((each->role == ULP_PARAMETER_ROLE_ALL_DEVICES &&
             ulp_request_switch(request, each->name)) ||
            (each->kind == ULP_PARAMETER_DEVICE && ulp_request_is(request, each->name, id)))
            return true;
    return g_strcmp0(id, request->device) == 0;
}

const UlpDeviceInfo *ulp_display_at_risk(UlpSession *session, const UlpRequest *request)
{
    const UlpProbe *probe = ulp_probe_find(request->probe);
    if (ulp_probe_parameter_with_role(probe, ULP_PARAMETER_ROLE_RISK_DISPLAY) == NULL)
        return NULL;
    const GPtrArray *devices = ulp_session_devices(session)->devices;
    for (guint i = 0; i < devices->len; i++) {
        const UlpDeviceInfo *device = devices->pdata[i];
        if (device->drives_display && device->api == ulp_session_device(session)->api &&
            runs_on(probe, request, device->id))
            return device;
    }
    return NULL;
}

AdwMessageDialog *ulp_display_warning_new(GtkWidget *owner, const UlpDeviceInfo *device)
{
    AdwMessageDialog *dialog = ADW_MESSAGE_DIALOG(
        adw_message_dialog_new(GTK_WINDOW(gtk_widget_get_root(owner)),
                               _("Run on a GPU That May Draw Your Display?"), NULL));
    adw_message_dialog_format_body(
        dialog,
        _("%s may draw your display. A kernel that never ends or writes out of "
          "bounds can freeze the screen or end your session, so save your work first."),
        device->name);
    adw_message_dialog_add_responses(dialog, "cancel", _("_Cancel"), "run", _("_Run Anyway"), NULL);
    adw_message_dialog_set_response_appearance(dialog, "run", ADW_RESPONSE_DESTRUCTIVE);
    adw_message_dialog_set_default_response(dialog, "cancel");
    adw_message_dialog_set_close_response(dialog, "cancel");
    return dialog;
}
