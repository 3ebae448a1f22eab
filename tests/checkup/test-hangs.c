/* What a check-up may say of the cells that it gave up on. A real hang would need a time-out, which
 * a busy machine can set off anywhere, so these tests set the cache's state themselves. */
#include "base/error.h"
#include "checkup/checking.h"
#include "checkup/wrapped.h"
#include "diagnosis/checkup/checkup.h"
#include "diagnosis/checkup/measuring.h"

#define CRASHING "-cl-opt-disable"
#define FAULTY "-cl-mad-enable"

static bool wrapped;

typedef struct {
    UlpJob job;
    UlpScope scope;
    UlpSweepCache *cpu;
    UlpCheckup *checkup;
} Fixture;

static void set_up(Fixture *self, gconstpointer data G_GNUC_UNUSED)
{
    if (!wrapped) {
        g_test_skip("no pocl driver on this machine");
        return;
    }
    self->job = (UlpJob){.machine = test_machine()};
    self->scope = (UlpScope){
        .entries = g_ptr_array_new(), .f32 = true, .exhaustive_entries = g_ptr_array_new()};
    g_ptr_array_add(self->scope.entries, (gpointer)ulp_catalogue_find("cos"));
    self->cpu = ulp_sweep_cache_new(&self->job, ulp_machine_find(test_machine(), "cpu", NULL, NULL),
                                    &self->scope);
    g_autoptr(UlpRequest) request = test_request("check", NULL, FAULTY, "inputs", "sampled", NULL);
    self->checkup =
        ulp_checkup_new(&self->job, ulp_machine_find(test_machine(), "opencl:0", NULL, NULL),
                        self->cpu, request, &self->scope, 0);
}

static void tear_down(Fixture *self, gconstpointer data G_GNUC_UNUSED)
{
    if (!wrapped)
        return;
    ulp_checkup_free(self->checkup);
    ulp_sweep_cache_free(self->cpu);
    g_ptr_array_unref(self->scope.entries);
    g_ptr_array_unref(self->scope.exhaustive_entries);
}

static void give_up(UlpReport *report G_GNUC_UNUSED, double fraction G_GNUC_UNUSED,
                    gpointer context)
{
    UlpSweepCache *cache = context;
    if (cache->given_up == NULL)
        cache->given_up = g_error_new_literal(ULP_ERROR, ULP_ERROR_TIMEOUT, "It hung.");
}

static void untried_flags_get_no_blame(Fixture *self, gconstpointer data G_GNUC_UNUSED)
{
    if (!wrapped)
        return;
    self->checkup->on_stage = give_up;
    self->checkup->listener = self->checkup->cache;
    g_autoptr(UlpReport) report = ulp_checkup_run(self->checkup, NULL);
    g_assert_cmpuint(report->findings->len, ==, 1);
    const UlpFinding *finding = test_finding(report, 0);
    g_assert_cmpint(finding->grade, ==, ULP_DEGRADED);
    g_assert_null(finding->guilty_flags);
    test_assert_contains(finding->summary, "hung too often to find the cause");
    test_assert_contains(finding->detail, "hung too often to find a fix");
    g_assert_null(test_cell_grade(test_grid(report), "cos", ULP_F32, ""));
}

static void a_spare_row_is_not_retried(Fixture *self, gconstpointer data G_GNUC_UNUSED)
{
    if (!wrapped)
        return;
    UlpSweepCache *cache = self->checkup->cache;
    UlpRow *spare = ulp_sweep_cache_row(cache, CRASHING, ULP_FMA_DEFAULT);
    g_autoptr(GPtrArray) needed = g_ptr_array_new();
    g_ptr_array_add(needed, self->checkup->row_in_use);
    g_autoptr(GPtrArray) all = g_ptr_array_copy(needed, NULL, NULL);
    g_ptr_array_add(all, spare);
    g_assert_true(ulp_cells_measure(cache, needed, cache->functions,
                                    (UlpCellsHooks){.first_rows = all}, NULL));
    g_assert_true(cache->has_failed);
    g_assert_null(spare->cells[0].failure);
    g_assert_true(ulp_cell_is_faulty(&self->checkup->row_in_use->cells[0]));

    g_assert_true(ulp_row_measure(cache, spare, cache->functions, NULL));
    g_assert_true(ulp_cell_has_failed(&spare->cells[0]));
}

int main(int argc, char **argv)
{
    test_checkup_init(&argc, &argv);
    wrapped = test_wrap_here();
    g_setenv("TEST_DRIVER_POSE", "deaf", TRUE);
    g_setenv("TEST_DRIVER_FAULTS", "cos-wrong:mad-enable", TRUE);
    g_setenv("TEST_DRIVER_CALLS", "clBuildProgram:crash", TRUE);
    g_setenv("TEST_DRIVER_WHEN", CRASHING, TRUE);
    g_test_add("/hangs/untried-flags-get-no-blame", Fixture, NULL, set_up,
               untried_flags_get_no_blame, tear_down);
    g_test_add("/hangs/a-spare-row-is-not-retried", Fixture, NULL, set_up,
               a_spare_row_is_not_retried, tear_down);
    return g_test_run();
}
