#include "cli/report-commands.h"

const Command report_commands[] = {{0}};
