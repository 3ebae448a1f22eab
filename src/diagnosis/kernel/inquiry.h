/* The examination of a user's kernel: each check runs it under other conditions, and compares the
 * output with that of the run that the user asked for. */
#pragma once

#include "probe/case/kernel/bench.h"
#include "probe/job.h"

typedef struct {
    UlpJob *job;
    const UlpRequest *request;
    UlpBench *bench;
    UlpTrial asked;
    const UlpOutcome *outcome; /* of `asked` */

    UlpResult *result;
    UlpTable *runs;
    GPtrArray *findings; /* UlpFinding: those in force first, then the gravest */

    /* How far repeated runs were apart. Smaller changes under other conditions mean nothing. */
    bool varies;
    UlpGrade noise_grade;
    double noise;

    /* What to plot: the change behind the first finding that has one. */
    UlpDifference *plotted;
    char *plotted_names[2];
    const UlpFinding *plotted_finding;
} UlpInquiry;

/* How two outcomes differ, in the output where they differ most. */
typedef struct {
    UlpDifference *difference; /* NULL where they are the same, or no more apart than the noise */
    guint argument;
    UlpGrade grade;
} UlpChange;

void ulp_change_clear(UlpChange *change);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(UlpChange, ulp_change_clear)

void ulp_inquiry_start(UlpInquiry *inquiry, const char *title);
/* Draws the result, and puts it into the job's report with the findings. */
void ulp_inquiry_finish(UlpInquiry *inquiry);
void ulp_inquiry_clear(UlpInquiry *inquiry);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(UlpInquiry, ulp_inquiry_clear)

/* Neither may have failed. */
UlpChange ulp_inquiry_change(const UlpInquiry *inquiry, const UlpOutcome *first,
                             const UlpOutcome *second);

/* Adds a row to the table of runs. With a `failure`, `change` may be NULL. */
void ulp_inquiry_list(UlpInquiry *inquiry, const char *conditions, const char *failure,
                      const UlpChange *change);

/* Runs a trial, lists it, and compares its output with the asked one. A trial that cannot be built
 * or run is listed so, with no change and `outcome` NULL. Fails only when cancelled. `outcome` may
 * be NULL. */
bool ulp_inquiry_try(UlpInquiry *inquiry, const UlpTrial *trial, const char *conditions,
                     UlpChange *change, UlpOutcome **outcome, GError **error);

/* The inquiry owns the finding. */
UlpFinding *ulp_inquiry_find(UlpInquiry *inquiry, UlpCause cause, UlpGrade grade, bool in_force,
                             const char *format, ...) G_GNUC_PRINTF(5, 6);

/* Takes the change for the plot, unless a graver finding has one. */
void ulp_inquiry_plot(UlpInquiry *inquiry, const UlpFinding *finding, UlpChange *change,
                      const char *first_name, const char *second_name);
/* Also describes it in the finding's detail. */
void ulp_inquiry_show(UlpInquiry *inquiry, UlpFinding *finding, UlpChange *change,
                      const char *first_name, const char *second_name);

/* The checks, in the order in which they run. */
bool ulp_check_repeats(UlpInquiry *inquiry, GError **error);
bool ulp_check_poison(UlpInquiry *inquiry, GError **error);
bool ulp_check_flags(UlpInquiry *inquiry, GError **error);
bool ulp_check_fma(UlpInquiry *inquiry, GError **error);
bool ulp_check_group_sizes(UlpInquiry *inquiry, GError **error);
