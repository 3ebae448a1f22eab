/* Faults as findings: what is wrong, whose fault it is, and the fix. */
#pragma once

#include "diagnosis/checkup/examination.h"
#include "diagnosis/checkup/fault.h"

/* The first verdict on a fault, before its cause is known. It runs nothing. */
UlpFinding *ulp_fault_first_finding(const UlpLab *lab, const UlpFault *fault);

/* A report with a finding for each of the `faults` (UlpFault). It shows their causes, and finds and
 * proves their fixes. Where the fix in force leaves nothing wrong, it becomes `accurate`. */
UlpReport *ulp_fault_findings(UlpExamination *examination, const GPtrArray *faults, GError **error);
