/* The commands that start from a saved report. */
#pragma once

#include "cli/command.h"

/* The last has a NULL name. */
extern const Command report_commands[];
