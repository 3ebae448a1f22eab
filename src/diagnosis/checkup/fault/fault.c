#include "diagnosis/checkup/fault/fault.h"

#include "diagnosis/checkup/measuring.h"
#include "diagnosis/fix/search.h"
#include "diagnosis/wording.h"
#include "probe/behaviour/flag-sets.h"

static void fault_free(UlpFault *fault)
{
    g_ptr_array_unref(fault->functions);
    g_strfreev(fault->minimal_flags);
    g_free(fault);
}

const UlpSweep *ulp_fault_sweep(const UlpFault *fault, size_t index)
{
    const UlpTestedFunction *function = fault->functions->pdata[index];
    return ulp_cell_worst_sweep(&fault->row->cells[function->index]);
}

UlpGrade ulp_fault_grade(const UlpFault *fault)
{
    return ulp_fault_sweep(fault, 0)->promised_grade;
}

static bool is_allowed(const UlpRow *row, const UlpTestedFunction *function)
{
    for (UlpPass pass = 0; pass < ULP_PASS_COUNT; pass++) {
        const UlpSweep *sweep = row->cells[function->index].sweeps[pass];
        if (sweep != NULL && !ulp_sweep_is_rough_but_allowed(sweep))
            return false;
    }
    return true;
}

bool ulp_fault_is_allowed(const UlpFault *fault)
{
    return is_allowed(fault->row, fault->functions->pdata[0]);
}

static bool has_flags(const UlpFault *fault, GStrv minimal_flags)
{
    if (fault->minimal_flags == NULL || minimal_flags == NULL)
        return fault->minimal_flags == minimal_flags;
    return g_strv_equal((const char *const *)fault->minimal_flags,
                        (const char *const *)minimal_flags);
}

/* Adds the function to the fault that matches `prototype`, or to a new copy of it. */
static void add_to_fault(GPtrArray *faults, const UlpFault *prototype, UlpTestedFunction *function)
{
    UlpFault *target = NULL;
    for (guint i = 0; i < faults->len; i++) {
        UlpFault *fault = faults->pdata[i];
        if (!has_flags(fault, prototype->minimal_flags))
            continue;
        if (g_ptr_array_find(fault->functions, function, NULL))
            return;
        const UlpTestedFunction *first = fault->functions->pdata[0];
        if (fault->row == prototype->row && fault->unfixable == prototype->unfixable &&
            first->type == function->type && first->is_native == function->is_native &&
            ulp_fault_is_allowed(fault) == is_allowed(prototype->row, function))
            target = fault;
    }
    if (target == NULL) {
        target = g_memdup2(prototype, sizeof *prototype);
        target->minimal_flags = g_strdupv(prototype->minimal_flags);
        target->functions = g_ptr_array_new();
        g_ptr_array_add(faults, target);
    }
    g_ptr_array_add(target->functions, function);
}

static int compare(double a, double b)
{
    return (a > b) - (a < b);
}

/* Within a grade, everyday inputs matter more than extreme ones. */
static int worst_function_first(gconstpointer a, gconstpointer b, gpointer context)
{
    const UlpRow *row = context;
    const UlpSweepCell *cells[] = {&row->cells[(*(UlpTestedFunction *const *)a)->index],
                                   &row->cells[(*(UlpTestedFunction *const *)b)->index]};
    const UlpSweep *first = ulp_cell_worst_sweep(cells[0]);
    const UlpSweep *second = ulp_cell_worst_sweep(cells[1]);
    int order = compare(second->promised_grade, first->promised_grade);
    if (order == 0)
        order = compare(second == cells[1]->sweeps[ULP_PASS_USUAL],
                        first == cells[0]->sweeps[ULP_PASS_USUAL]);
    if (order == 0)
        order = compare(second->total.worst[ULP_METRIC_GRADED].size,
                        first->total.worst[ULP_METRIC_GRADED].size);
    return order;
}

/* The flags in use first, then by grade, then what a flag fixes, then f32 before f64, since most
 * GPU programs use f32. */
static int worst_first(gconstpointer a, gconstpointer b)
{
    const UlpFault *first = *(UlpFault *const *)a;
    const UlpFault *second = *(UlpFault *const *)b;
    int order = compare(second->in_force, first->in_force);
    if (order == 0)
        order = compare(ulp_fault_grade(second), ulp_fault_grade(first));
    if (order == 0)
        order = compare(ulp_fault_is_allowed(first), ulp_fault_is_allowed(second));
    if (order == 0)
        order = compare(first->unfixable, second->unfixable);
    if (order == 0)
        order = compare(ulp_fault_sweep(first, 0)->request->type,
                        ulp_fault_sweep(second, 0)->request->type);
    return order;
}

static GPtrArray *sorted(GPtrArray *faults)
{
    for (guint i = 0; i < faults->len; i++) {
        UlpFault *fault = faults->pdata[i];
        g_ptr_array_sort_with_data(fault->functions, worst_function_first, fault->row);
    }
    g_ptr_array_sort(faults, worst_first);
    return faults;
}

GPtrArray *ulp_faults_provisional(const UlpSweepCache *cache, UlpRow *row_in_use)
{
    GPtrArray *faults = g_ptr_array_new_with_free_func((GDestroyNotify)fault_free);
    g_autoptr(GPtrArray) faulty = ulp_sweep_cache_faulty(cache, row_in_use);
    for (guint i = 0; i < faulty->len; i++)
        add_to_fault(faults, &(UlpFault){.row = row_in_use, .in_force = true}, faulty->pdata[i]);
    return sorted(faults);
}

typedef struct {
    UlpSweepCache *cache;
    UlpFma fma;
    const UlpTestedFunction *function;
    /* Measured together, since their searches mostly try the same flags and share a build. */
    const GPtrArray *faulty_functions;
    UlpPass pass;
} FaultSearch;

static const UlpSweepCell *cell_under(const FaultSearch *search, const char *options,
                                      GError **error)
{
    UlpRow *row = ulp_sweep_cache_row(search->cache, options, search->fma);
    return ulp_row_measure(search->cache, row, search->faulty_functions, error)
               ? &row->cells[search->function->index]
               : NULL;
}

/* Another flag may break the same function in another way, so only the same pass counts. */
static bool shows_under(const char *options, G_GNUC_UNUSED UlpFma fma, gpointer context,
                        bool *shows, GError **error)
{
    const FaultSearch *search = context;
    const UlpSweepCell *cell = cell_under(search, options, error);
    const UlpSweep *sweep = cell != NULL ? cell->sweeps[search->pass] : NULL;
    *shows = sweep != NULL && !cell->unused && sweep->promised_grade > ULP_ACCURATE;
    return cell != NULL;
}

static UlpPass worst_pass(const UlpSweepCell *cell)
{
    UlpPass pass = 0;
    while (cell->sweeps[pass] != ulp_cell_worst_sweep(cell))
        pass++;
    return pass;
}

static bool find_unfixable(const FaultSearch *search, bool *unfixable, GError **error)
{
    g_auto(GStrv) sets = ulp_flag_sets_to_fix(search->cache->info);
    g_autoptr(GPtrArray) alone = g_ptr_array_new();
    g_ptr_array_add(alone, (gpointer)search->function);
    const FaultSearch narrow = {search->cache, search->fma, search->function, alone, search->pass};
    *unfixable = true;
    for (char **options = sets; *unfixable && *options != NULL; options++) {
        const UlpSweepCell *cell = cell_under(&narrow, *options, error);
        if (cell == NULL)
            return false;
        *unfixable = !cell->untried && !ulp_cell_passes(cell);
    }
    return true;
}

static bool add_row_faults(UlpSweepCache *cache, UlpRow *row, bool in_force, GPtrArray *faults,
                           GError **error)
{
    g_autoptr(GPtrArray) faulty_functions = ulp_sweep_cache_faulty(cache, row);
    for (guint i = 0; i < faulty_functions->len; i++) {
        const UlpTestedFunction *function = faulty_functions->pdata[i];
        FaultSearch search = {cache, row->fma, function, faulty_functions,
                              worst_pass(&row->cells[function->index])};
        const UlpSweepCell *plain = cache->given_up != NULL ? cell_under(&search, "", error) : NULL;
        if (cache->given_up != NULL && plain == NULL)
            return false;
        /* No flag can be blamed for what may happen without it. */
        if (plain != NULL && plain->untried) {
            add_to_fault(faults, &(UlpFault){.row = row, .in_force = in_force},
                         faulty_functions->pdata[i]);
            continue;
        }
        g_autoptr(UlpFixSearch) settings =
            ulp_fix_search_new(cache->info, row->flags, row->fma, shows_under, &search);
        g_auto(GStrv) minimal = ulp_fix_search_minimal_flags(settings, error);
        if (minimal == NULL)
            return false;
        UlpFault prototype = {.row = row, .in_force = in_force, .minimal_flags = minimal};
        if (!find_unfixable(&search, &prototype.unfixable, error))
            return false;
        g_autofree char *options = g_strjoinv(" ", minimal);
        UlpRow *minimal_row = ulp_sweep_cache_row(cache, options, row->fma);
        prototype.minimal_row =
            ulp_cell_is_faulty(&minimal_row->cells[function->index]) ? minimal_row : row;
        prototype.row = in_force ? row : prototype.minimal_row;
        add_to_fault(faults, &prototype, faulty_functions->pdata[i]);
    }
    return true;
}

GPtrArray *ulp_faults_find(UlpSweepCache *cache, const GPtrArray *rows, GError **error)
{
    g_autoptr(GPtrArray) faults = g_ptr_array_new_with_free_func((GDestroyNotify)fault_free);
    for (guint i = 0; i < rows->len; i++)
        if (!add_row_faults(cache, rows->pdata[i], i == 0, faults, error))
            return NULL;
    const UlpRow *row_in_use = rows->pdata[0];
    for (guint i = 0; i < faults->len; i++) {
        UlpFault *fault = faults->pdata[i];
        fault->avoided = true;
        for (guint s = 0; s < fault->functions->len; s++)
            fault->avoided &= !ulp_cell_is_faulty(
                &row_in_use->cells[((UlpTestedFunction *)fault->functions->pdata[s])->index]);
    }
    return sorted(g_steal_pointer(&faults));
}
