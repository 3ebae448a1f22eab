/* What the check-up's tests share. */
#pragma once

#include "support/command.h"
#include "support/devices.h"

#define OLDER_ANSEL "-cl-fast-relaxed-math -cl-no-signed-zeros -cl-unsafe-math-optimizations"
#define ANSEL_TODAY "-cl-mad-enable -cl-no-signed-zeros"

/* In place of g_test_init(). The home folder and the system's root become empty folders of the
 * program's own, so that neither the user's settings nor the machine's GPUs show. */
void test_checkup_init(int *argc, char ***argv);
void test_checkup_isolate(void);

/* Writes a file below the home folder or the root, with the folders above it. */
void test_write_home(const char *path, const char *content);
void test_write_root(const char *path, const char *content);
/* Empties both. */
void test_checkup_tidy(void);

/* Runs `VARIABLES ulpscope-cli check ARGUMENTS --json`, and asserts its exit status. */
UlpReport *test_check(const char *variables, int status, const char *format, ...)
    G_GNUC_PRINTF(3, 4);

/* These assert that there is one. */
const UlpFinding *test_finding(const UlpReport *report, size_t index);
const UlpResult *test_grid(const UlpReport *report);

/* A cell's "grade" as saved, or NULL if the grid has no such cell. */
const char *test_cell_grade(const UlpResult *grid, const char *function, UlpType type,
                            const char *flags);

void test_assert_guilty(const UlpFinding *finding, const char *flags);
void test_assert_fix(const UlpFinding *finding, const char *flags);
