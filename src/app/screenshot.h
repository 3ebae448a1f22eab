/* The --screenshot option. */
#pragma once

#include "app/window.h"

/* Shows the window, runs the main loop until its page has its result, and saves a PNG of it. Fails
 * too if the options' device is missing or the page shows an error, though the picture is saved. */
bool ulp_take_screenshot(UlpWindow *window, const UlpOptions *options, GError **error);

/* Runs the main loop until nothing runs in the window's session, and all has been drawn. */
void ulp_window_wait_until_settled(GtkWindow *window);
