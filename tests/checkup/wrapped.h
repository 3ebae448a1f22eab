/* Running the product on the test driver, whose variables driver/driver.h describes. */
#pragma once

#include "support/devices.h"

/* Words for the start of a test_cli() line. They make the test driver the only OpenCL driver, so
 * that it is opencl:0, wrapped around that of `back_end`. NULL, with the test marked as skipped, if
 * the back end is absent. */
char *test_wrapped(TestBackEnd back_end);

/* The same for this process and its children, for machines that are made from now on. */
bool test_wrap_here(TestBackEnd back_end);
