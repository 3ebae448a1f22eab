/* The run of a PyTorch program that repeats its operators, and the verdict where none has a fault.
 */
#pragma once

#include "diagnosis/inspect/inspection.h"

/* Runs the program with its operators repeated. `setting` is Python code, or NULL; `keep` is the
 * recording's folder, or NULL. */
UlpProgramRun *ulp_operators_run(const UlpInspection *inspection, const char *setting,
                                 const char *keep, GError **error);

/* These set the inspection's `operators`, if the program has any: by a run, or from what was kept.
 */
bool ulp_operators_check(UlpInspection *inspection, GError **error);
bool ulp_operators_load(UlpInspection *inspection, GError **error);

bool ulp_operators_have_fault(const UlpInspection *inspection);

/* Whether the program gives another output while its operators are checked, so that what those runs
 * show may not hold for it. */
bool ulp_operators_alter_output(const UlpInspection *inspection);

/* Adds the finding for a program whose kernels and operators leave its output unexplained, or
 * whose output was not compared. */
void ulp_operators_conclude(UlpInspection *inspection);

/* Adds to the finding's detail what was and was not repeated. */
void ulp_operators_describe(const UlpInspection *inspection, UlpFinding *finding);

/* Adds the counts and the table of operators to the result. */
void ulp_operators_list(const UlpInspection *inspection);
