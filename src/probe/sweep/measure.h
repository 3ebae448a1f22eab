/* Inside src/probe/sweep: a sweep while it is being measured. */
#pragma once

#include "probe/formula-program.h"
#include "probe/sweep/plan.h"
#include "probe/sweep/rules.h"

typedef struct {
    const UlpJob *job;
    UlpDevice *device;
    UlpSweep *sweep; /* its columns are being filled with nominees */
    UlpPlan plan;
    UlpRules rules;
    UlpFormulaKernel kernel; /* none on `cpu` */
    UlpSweepDetail detail;
    const GPtrArray *earlier; /* UlpSweep: as for ulp_sweep_measure_again; or NULL */
    const UlpSweep *twin;     /* the one of those that judged the same outputs by the same rules */
} UlpMeasure;

/* Sets the sweep's peak and the rules' floors, unless the request gives a peak of its own. */
void ulp_measure_set_peak(UlpMeasure *measure, double peak);

/* Each fills the columns and sets the peak. The first takes any plan, and the second every f32 of
 * a wide range. */
bool ulp_measure_samples(UlpMeasure *measure, GError **error);
bool ulp_measure_every_input(UlpMeasure *measure, GError **error);

/* Whether that second one is the one for the plan. */
bool ulp_plan_is_vast(const UlpPlan *plan);

/* Sets the grades and their witnesses from the confirmed columns. */
void ulp_measure_grade(UlpMeasure *measure);

/* Judges the inputs of a vast plan's columns on the host's threads, replacing what they held.
 * `peak` grows to the largest |exact| met. */
bool ulp_judge_on_host(const UlpMeasure *measure, const size_t *columns, size_t count, double *peak,
                       GError **error);

/* The same on the device, for all columns. `doubtful` marks those that it could not settle. Fails
 * with ULP_ERROR_UNSUPPORTED or ULP_ERROR_BUILD if the device cannot judge this formula. */
bool ulp_judge_on_device(const UlpMeasure *measure, bool *doubtful, double *peak, GError **error);
UlpProgram *ulp_judge_build(UlpDevice *device, const UlpBinding *binding, GCancellable *cancellable,
                            GError **error);
void ulp_judge_prepare(UlpDevice *device, const UlpBinding *binding);
bool ulp_judge_suits_device(const UlpDevice *device, const UlpRequest *request);

/* The inputs that are set, laid out for a launch that counts through the free one. */
UlpBuffer *ulp_measure_set_inputs(const UlpMeasure *measure, GError **error);
