/* From the search's verdict to a result and its findings. */
#pragma once

#include "diagnosis/explain/confirm.h"
#include "diagnosis/explain/search.h"

/* Adds one result and its findings to the report. `witness` may be NULL. With `trust_witness`, a
 * cause that it confirms moves up, and one that it refutes moves down. */
void ulp_report_add_verdict(UlpReport *report, const UlpRequest *request, const UlpSubject *subject,
                            const UlpVerdict *verdict, UlpWitness *witness, bool trust_witness);
