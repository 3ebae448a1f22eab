#include "diagnosis/checkup/every-input.h"

#include <math.h>

/* Each trial has 16 times the inputs of the one before, and is run only if that one leaves hope: a
 * CPU is ruled out by the first within milliseconds, while a GPU shows its speed only in the last.
 */
static const char *const trial_ranges[] = {"1:1.125", "1:4", "0x1p-16:0x1p16"};

/* What a sweep may cost however few its inputs. */
static const double overhead_seconds = 0.01;

static GPtrArray *f32_subjects(const UlpLab *lab, const UlpRow *row)
{
    GPtrArray *subjects = g_ptr_array_new();
    for (guint i = 0; i < lab->subjects->len; i++) {
        UlpSubject *subject = lab->subjects->pdata[i];
        if (subject->type == ULP_F32 && row->cells[i].failure == NULL)
            g_ptr_array_add(subjects, subject);
    }
    return subjects;
}

/* NaN if it fails. */
static double time_sweep(const UlpLab *lab, UlpRequest *request, const char *range, double *inputs)
{
    ulp_request_set(request, "range", range);
    const gint64 start = g_get_monotonic_time();
    g_autoptr(UlpSweep) sweep =
        ulp_sweep_measure(&lab->job, lab->device, request, ULP_SWEEP_TOTALS, NULL);
    *inputs = sweep != NULL ? (double)sweep->inputs : NAN;
    return sweep != NULL ? (double)(g_get_monotonic_time() - start) / G_USEC_PER_SEC : NAN;
}

bool ulp_every_input_fits(const UlpLab *lab, const UlpRow *row, double seconds)
{
    g_autoptr(GPtrArray) subjects = f32_subjects(lab, row);
    if (subjects->len == 0)
        return false;
    const double each = seconds / subjects->len;
    g_autoptr(UlpRequest) request = ulp_lab_request(lab, row, subjects->pdata[0], ULP_PASS_EVERY);

    /* The first sweep builds the kernel. Builds run side by side, but not on every driver. */
    double inputs = 0;
    const double build =
        time_sweep(lab, request, "1:1.0001", &inputs) / sqrt(g_get_num_processors());
    bool fits = build < each;
    for (size_t i = 0; fits && i < G_N_ELEMENTS(trial_ranges); i++) {
        const double taken = time_sweep(lab, request, trial_ranges[i], &inputs);
        const double overhead = i + 1 < G_N_ELEMENTS(trial_ranges) ? overhead_seconds : 0;
        fits = build + (taken - overhead) * 0x1p32 / inputs < each;
    }
    return fits;
}

bool ulp_every_input_measure(UlpLab *lab, UlpRow *row, GError **error)
{
    g_autoptr(GPtrArray) subjects = f32_subjects(lab, row);
    for (guint i = 0; i < subjects->len; i++) {
        g_autoptr(UlpRequest) request =
            ulp_lab_request(lab, row, subjects->pdata[i], ULP_PASS_EVERY);
        ulp_sweep_prepare(lab->device, request);
    }
    if (!ulp_lab_measure_every(lab, row, subjects, error))
        return false;
    for (guint i = 0; i < subjects->len; i++) {
        UlpSubject *subject = subjects->pdata[i];
        const UlpCell *cell = &row->cells[subject->index];
        subject->needs_every_input = true;
        for (UlpPass pass = 0; pass < ULP_PASS_EVERY; pass++)
            subject->needs_every_input &=
                cell->sweeps[pass] != NULL && cell->sweeps[pass]->promised_grade == ULP_ACCURATE;
        subject->needs_every_input &= ulp_cell_is_faulty(cell);
    }
    return true;
}
