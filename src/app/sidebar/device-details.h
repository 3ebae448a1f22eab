/* The dialog behind a device's ⓘ button. */
#pragma once

#include "model/device-info.h"

#include <gtk/gtk.h>

/* Opens a dialog with all that is known of the device, above the window of `owner`. */
void ulp_show_device_details(GtkWidget *owner, const UlpDeviceInfo *device);
