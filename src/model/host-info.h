/* Describes the machine that the program runs on, without naming it or its user. */
#pragma once

#include "model/report.h"

/* `cpu`, or what a compiler of the host's has in common with it. */
UlpDeviceInfo *ulp_host_describe(UlpApi api);

/* Fills `system`: versions, and the environment variables that affect drivers. */
void ulp_report_describe_system(UlpReport *report);
