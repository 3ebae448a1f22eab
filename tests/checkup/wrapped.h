/* Running the product on the test driver, whose variables driver/driver.h describes. */
#pragma once

#include <stdbool.h>

/* Words for the start of a test_cli() line. They make the test driver the only GPU driver, so that
 * it is opencl:0, wrapped around PoCL. NULL, with the test marked as skipped, without PoCL. */
char *test_wrapped(void);

/* The same for this process and its children, before any machine is made. False without PoCL. */
bool test_wrap_here(void);
