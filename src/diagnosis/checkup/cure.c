#include "diagnosis/checkup/cure.h"

#include "diagnosis/guilt.h"
#include "probe/behaviour/flag-sets.h"
#include "probe/formula-kernel.h"

#include <math.h>

enum {
    TIMED_FUNCTIONS = 8,
    TIMED_INPUTS = 1 << 18,
    TIMED_RUNS = 3,
};

typedef struct {
    UlpLab *lab;
    const UlpRow *sick;
    GPtrArray *curable;  /* every subject that ran, and that some flag set gets right */
    GPtrArray *suspects; /* those of them that are wrong now */
} Search;

static bool any_spoilt(const Search *search, UlpRow *row, const GPtrArray *subjects, bool *spoilt,
                       GError **error)
{
    if (!ulp_lab_measure(search->lab, row, subjects, error))
        return false;
    *spoilt = false;
    for (guint i = 0; i < subjects->len; i++) {
        const UlpCell *cell = &row->cells[((const UlpSubject *)subjects->pdata[i])->index];
        *spoilt |= cell->failure != NULL || ulp_cell_is_faulty(cell);
    }
    return true;
}

/* Most candidates fall at the suspects. The rest must not spoil another function instead. */
static bool fails_under(const char *options, gpointer context, bool *fails, GError **error)
{
    const Search *search = context;
    UlpRow *row = ulp_lab_row(search->lab, options, search->sick->fma);
    return any_spoilt(search, row, search->suspects, fails, error) &&
           (*fails || any_spoilt(search, row, search->curable, fails, error));
}

/* Sets `found` if it is still NULL and the options are accurate. */
static bool try_options(Search *search, const char *options, UlpRow **found, GError **error)
{
    bool fails = true;
    if (*found == NULL && options != NULL && !fails_under(options, search, &fails, error))
        return false;
    if (!fails)
        *found = ulp_lab_row(search->lab, options, search->sick->fma);
    return true;
}

/* Where leaving flags out does not help, another flag may. */
static bool try_other_flags(Search *search, UlpRow **found, GError **error)
{
    g_auto(GStrv) sets = ulp_flag_sets(search->lab->info);
    for (char **options = sets; *options != NULL; options++) {
        g_autofree char *both = g_strstrip(g_strjoin(" ", search->sick->flags, *options, NULL));
        if (!try_options(search, both, found, error) ||
            !try_options(search, *options, found, error))
            return false;
    }
    return true;
}

static bool is_incurable(const GPtrArray *faults, const UlpSubject *subject)
{
    for (guint i = 0; i < faults->len; i++) {
        const UlpFault *fault = faults->pdata[i];
        if (fault->incurable && g_ptr_array_find(fault->subjects, subject, NULL))
            return true;
    }
    return false;
}

bool ulp_cure_find(UlpLab *lab, UlpRow *sick, const GPtrArray *faults, const char *preferred,
                   UlpCure *cure, GError **error)
{
    g_autoptr(GPtrArray) curable = g_ptr_array_new();
    g_autoptr(GPtrArray) suspects = g_ptr_array_new();
    *cure = (UlpCure){.cost = NAN};
    for (guint i = 0; i < lab->subjects->len; i++) {
        UlpSubject *subject = lab->subjects->pdata[i];
        if (is_incurable(faults, subject)) {
            cure->partial = true;
        } else if (sick->cells[i].failure == NULL) {
            g_ptr_array_add(curable, subject);
            if (ulp_cell_is_faulty(&sick->cells[i]))
                g_ptr_array_add(suspects, subject);
        }
    }
    if (suspects->len == 0)
        return true;

    Search search = {lab, sick, curable, suspects};
    g_auto(UlpGuilt) guilt = {0};
    if (!try_options(&search, preferred, &cure->row, error) ||
        !ulp_guilt_find(lab->info->api, sick->flags, fails_under, &search, &guilt, error) ||
        !try_options(&search, guilt.cure, &cure->keeping, error))
        return false;
    if (cure->row == NULL || cure->row == cure->keeping)
        cure->row = g_steal_pointer(&cure->keeping);
    if (!try_other_flags(&search, &cure->row, error))
        return false;
    if (cure->row != NULL)
        cure->cost = ulp_cure_cost(lab, sick, cure->row, suspects);
    return true;
}

static double *timed_inputs(const UlpSweep *sweep)
{
    const size_t width = ulp_formula_input_count(sweep->binding->formula);
    double *inputs = g_new(double, width *TIMED_INPUTS);
    for (size_t i = 0; i < TIMED_INPUTS; i++) {
        const double x = sweep->low + (sweep->high - sweep->low) * i / TIMED_INPUTS;
        ulp_binding_row(sweep->binding, ulp_round(sweep->request->type, x), &inputs[i * width]);
    }
    return inputs;
}

/* The two take turns, and each keeps its best run: other load only ever adds time. */
static bool add_times(const UlpLab *lab, const UlpSweep *const sweeps[2], double totals[2])
{
    g_autofree double *inputs = timed_inputs(sweeps[0]);
    g_autofree double *outputs = g_new(double, TIMED_INPUTS);
    double best[2] = {INFINITY, INFINITY};
    for (size_t run = 0; run < (size_t)2 * TIMED_RUNS; run++) {
        const UlpSweep *sweep = sweeps[run % 2];
        double seconds = 0;
        if (!ulp_formula_run(lab->device, sweep->binding->formula, sweep->request, inputs,
                             TIMED_INPUTS, outputs, &seconds, lab->job.cancellable, NULL))
            return false;
        best[run % 2] = fmin(best[run % 2], seconds);
    }
    totals[0] += best[0];
    totals[1] += best[1];
    return true;
}

double ulp_cure_cost(const UlpLab *lab, const UlpRow *before, const UlpRow *after,
                     const GPtrArray *subjects)
{
    double totals[2] = {0, 0};
    for (guint i = 0; i < MIN(subjects->len, TIMED_FUNCTIONS); i++) {
        const size_t index = ((const UlpSubject *)subjects->pdata[i])->index;
        const UlpSweep *const sweeps[] = {before->cells[index].sweeps[ULP_PASS_USUAL],
                                          after->cells[index].sweeps[ULP_PASS_USUAL]};
        if (sweeps[0] == NULL || sweeps[1] == NULL || !add_times(lab, sweeps, totals))
            return NAN;
    }
    return totals[0] > 0 ? totals[1] / totals[0] : NAN;
}
