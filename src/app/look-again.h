/* The action win.look-again, for a driver that was installed or mended after the start. */
#pragma once

#include "app/window.h"

/* For a window that measures. The action is disabled while it looks. */
void ulp_look_again_attach(UlpWindow *window);
