/* Running the product on the test driver, whose variables driver/driver.h describes. */
#pragma once

#include "support/devices.h"

/* Words for the start of a test_cli() line. They make the test driver the only GPU driver, so that
 * it is opencl:0, wrapped around PoCL. NULL, with the test marked as skipped, without PoCL. */
char *test_wrapped(void);

/* The same for this process and its children, for machines that are made from now on. */
bool test_wrap_here(void);
