/* A folder for a test program's files, made on first use and removed when the program ends. */
#pragma once

const char *test_scratch_folder(void);

/* Removes all that is in it. */
void test_scratch_empty(void);

/* A path in it. The string, and all that is in the folder, go when the test case ends. */
const char *test_scratch(const char *name);
