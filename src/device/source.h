/* Puts together what a compiler is given. */
#pragma once

#include "device/device.h"

/* The whole text that a compiler of `api` gets for a build: the settings as macros, and the file
 * with the project's headers pasted in. */
char *ulp_source_assemble(UlpApi api, const UlpBuild *build);
