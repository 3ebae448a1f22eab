/* The program's one application object: the machine, the style, and what opens windows. */
#pragma once

#include "app/window.h"

#define ULP_TYPE_APPLICATION (ulp_application_get_type())
G_DECLARE_FINAL_TYPE(UlpApplication, ulp_application, ULP, APPLICATION, AdwApplication)

/* Sets the environment that GTK should start in. Call it before any thread starts. */
void ulp_application_prepare_environment(void);

/* Register the application before opening windows. */
UlpApplication *ulp_application_new(const UlpMachineOptions *options);

/* A machine with the application's options, and the drivers that are installed now. */
UlpMachine *ulp_application_new_machine(UlpApplication *self);
/* Windows that open from now on use this machine. */
void ulp_application_set_machine(UlpApplication *self, UlpMachine *machine);

/* A window for the saved `report` called `name`, or with NULLs one that measures. It is not yet
 * shown. A screenshot's window neither reads nor writes settings. */
UlpWindow *ulp_application_new_window(UlpApplication *self, const UlpOptions *options,
                                      UlpReport *report, const char *name, GError **error);

/* The same for a report's file, or for NULL. */
UlpWindow *ulp_application_open(UlpApplication *self, const UlpOptions *options, const char *path,
                                GError **error);
