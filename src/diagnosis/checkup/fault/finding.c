#include "diagnosis/checkup/fault/finding.h"

#include "base/parallel.h"
#include "diagnosis/cause.h"
#include "diagnosis/checkup/evidence.h"
#include "diagnosis/checkup/fault/fix.h"
#include "diagnosis/checkup/fault/text.h"
#include "diagnosis/fix/finding.h"
#include "model/flags.h"
#include "probe/behaviour/remarks.h"

#include <glib/gi18n.h>

enum {
    /* A curve takes some 70 kB of a report, and figures alone about 2. */
    MAX_CURVES = 3,
    MAX_RESULTS = 8,
};

UlpFinding *ulp_fault_first_finding(const UlpCheckup *checkup, const UlpFault *fault)
{
    g_autoptr(GString) summary = g_string_new(NULL);
    g_autofree char *symptom = ulp_fault_summary(checkup->cache, fault);
    g_string_append(summary, symptom);
    if (checkup->application != NULL && fault->in_force) {
        g_string_append_c(summary, ' ');
        g_string_append_printf(
            summary, _("It is not shown that this causes the difference that you see in %s."),
            checkup->application->title);
    }
    return ulp_finding_new(ULP_CAUSE_UNKNOWN, ulp_fault_grade(fault), NULL, "%s", summary->str);
}

static void add_results(const UlpCheckup *checkup, const UlpFault *fault, bool with_curve,
                        UlpFinding *finding)
{
    for (size_t i = 0; i < MIN(fault->functions->len, MAX_RESULTS); i++) {
        const UlpSweep *sweep = ulp_fault_sweep(fault, i);
        g_autoptr(UlpResult) result = i == 0 && with_curve
                                          ? ulp_evidence_curve(checkup->cache, checkup->cpu, sweep)
                                          : ulp_evidence_figures(sweep);
        ulp_finding_add_result(finding, result);
    }
}

/* Where the driver fails meanwhile, the cause stays unknown. */
static void add_cause(const UlpSweepCache *cache, const UlpFault *fault, UlpFinding *finding)
{
    const UlpSweep *sweep = ulp_fault_sweep(fault, 0);
    const UlpWitness *witness = ulp_sweep_witness(sweep, false);
    const UlpFormula *formula = sweep->binding->formula;
    g_autofree double *row = g_new(double, ulp_formula_input_count(formula));
    ulp_binding_row(sweep->binding, witness->input, row);
    g_auto(UlpShownCause) shown = {.cause = ULP_CAUSE_UNKNOWN};
    if (cache->given_up != NULL ||
        !ulp_cause_show(&cache->job, ulp_sweep_cache_worker(cache, sweep), formula, sweep->request,
                        row, witness->got, &shown, NULL))
        return;
    /* The CPU's own value is no cause for a wrong one. */
    if (shown.cause != ULP_CAUSE_NONE)
        ulp_shown_cause_apply(&shown, finding);
    if (finding->cause != ULP_CAUSE_UNKNOWN && fault->functions->len > 1) {
        g_autofree char *title = ulp_tested_function_title(fault->functions->pdata[0]);
        ulp_finding_add_paragraph(finding, _("The cause was sought at the worst input of %s."),
                                  title);
    }
    if (shown.evidence != NULL &&
        (fault->minimal_flags[0] == NULL || shown.cause == ULP_CAUSE_TOOLCHAIN))
        ulp_finding_add_detail(finding, "%s", shown.evidence);
}

static char *fix_summary(const UlpCheckup *checkup, const UlpFault *fault,
                         const UlpFixPlan *fix_plan)
{
    const UlpApplication *application = fault->in_force ? checkup->application : NULL;
    const char *flags = fix_plan->row->flags;
    if (application != NULL && g_strcmp0(application->current, flags) == 0)
        return g_strdup_printf(_("Go back to %s’s current default."), application->title);
    if (*flags == '\0' && !fault->in_force)
        return g_strdup_printf(_("Leave %s off."), fault->row->flags);
    if (*flags == '\0')
        return g_strdup(_("Build with no flags."));
    if (ulp_api(checkup->cache->info->api)->own_flags && fault->in_force)
        return g_strdup_printf(_("Give the shader what %s stands for."), flags);
    return g_strdup_printf(_("Build with %s instead."), flags);
}

static void add_fix_plan_details(const UlpCheckup *checkup, const UlpFixPlan *fix_plan,
                                 UlpFinding *finding)
{
    if (checkup->application != NULL)
        ulp_finding_add_paragraph(
            finding,
            fix_plan->partial
                ? _("Under the fix, Ulpscope’s tests of the functions that %s uses were run again, "
                    "and only those that no flag fixes were still wrong. The program itself was "
                    "not run.")
                : _("Under the fix, Ulpscope’s tests of the functions that %s uses were run again, "
                    "and all passed. The program itself was not run."),
            checkup->application->title);
    else
        ulp_finding_add_paragraph(
            finding, "%s",
            fix_plan->partial
                ? _("Under the fix, every function was run again, and only those that no "
                    "flag fixes were still wrong.")
                : _("Under the fix, every function was run again, and all were accurate."));
    const bool has_switch = checkup->application != NULL && checkup->stored->switch_key != NULL;
    if (!has_switch && fix_plan->most_kept != NULL && *fix_plan->most_kept->flags != '\0')
        ulp_finding_add_detail(finding, _("%s keeps more of the flags, and passed as well."),
                               fix_plan->most_kept->flags);
    if (has_switch && finding->fix->steps == NULL)
        ulp_finding_add_detail(finding,
                               _("This version of %s cannot be given these flags, so switch OpenCL "
                                 "off in its preferences."),
                               checkup->application->title);
}

/* Flags under which every function is accurate may still break other code. */
static void add_fix_plan_hazards(const UlpCheckup *checkup, const UlpFixPlan *fix_plan,
                                 UlpFinding *finding)
{
    const UlpSweepCache *cache = checkup->cache;
    g_autoptr(UlpRequest) request =
        ulp_sweep_cache_request(cache, fix_plan->row, cache->functions->pdata[0], ULP_PASS_USUAL);
    const UlpSurvey *survey = checkup->surveys[request->type];
    const UlpAnswers *known = survey != NULL && request->fma == ULP_FMA_DEFAULT
                                  ? ulp_survey_answers(survey, fix_plan->row->flags)
                                  : NULL;
    UlpAnswers answers;
    if (known == NULL &&
        !ulp_cases_answer(cache->device, request, &answers, cache->job.cancellable, NULL))
        return;
    g_autofree char *hazards = ulp_answers_hazards(known != NULL ? known : &answers, request->type);
    if (hazards == NULL)
        return;
    g_autofree char *before = finding->fix->summary;
    finding->fix->summary =
        g_strjoin(" ", before,
                  *fix_plan->row->flags != '\0' ? _("These flags are still not harmless.")
                                                : _("Other hazards remain even without flags."),
                  hazards, NULL);
}

/* False if there is none for the fault's worst function. */
static bool add_safe_form(const UlpSweepCache *cache, const UlpFault *fault, UlpFinding *finding)
{
    const UlpSweep *sweep = ulp_fault_sweep(fault, 0);
    g_autoptr(UlpFormTrial) trial =
        ulp_form_trial_of_sweep(&cache->job, cache->device, sweep, false);
    if (trial == NULL || cache->given_up != NULL ||
        !ulp_finding_search_safe_form(cache->info, ulp_request_flags(sweep->request),
                                      sweep->request->fma, trial, finding, NULL) ||
        finding->fix == NULL)
        return false;
    finding->fix->tested_on = ULP_TESTED_ON_PROBE;
    if (fault->functions->len > 1)
        ulp_finding_add_paragraph(
            finding, "%s",
            _("The fix is for the first of these functions. “sweep” looks for that of another."));
    return true;
}

/* `repeated`: an earlier finding has the same fix, with its steps. */
static void add_fix(const UlpCheckup *checkup, const UlpFault *fault, const UlpFixPlan *fix_plan,
                    bool repeated, UlpFinding *finding)
{
    if (fault->unfixable && ((const UlpTestedFunction *)fault->functions->pdata[0])->is_native) {
        ulp_finding_add_paragraph(finding, "%s",
                                  _("No flag changes them. Only the plain functions in their "
                                    "place, or another device, would."));
        return;
    }
    if (!fault->unfixable && fix_plan->row == NULL && checkup->cache->given_up != NULL) {
        ulp_finding_add_paragraph(finding, "%s", _("The driver hung too often to find a fix."));
        return;
    }
    if (fault->unfixable || fix_plan->row == NULL) {
        if (!add_safe_form(checkup->cache, fault, finding))
            ulp_finding_add_paragraph(
                finding, "%s",
                ulp_fault_is_allowed(fault)
                    ? _("Where you need more digits, write the function out in the shader.")
                    : _("No flag set is accurate here, so there is no fix to "
                        "offer. Update the driver, or run the program on another device."));
        return;
    }
    g_autofree char *summary = fix_summary(checkup, fault, fix_plan);
    UlpFix *fix = ulp_finding_set_fix(finding, fix_plan->row->flags, fix_plan->row->fma,
                                      ULP_TESTED_ON_PROBE, summary);
    if (repeated)
        return;
    fix->cost = fix_plan->cost;
    add_fix_plan_hazards(checkup, fix_plan, finding);
    if (!fault->in_force)
        return;
    fix->snippet = ulp_settings_snippet(checkup->cache->info->api, fix->flags, fix->fma);
    if (checkup->application != NULL)
        ulp_application_explain_fix(checkup->application, checkup->stored, fix);
    /* Given flags are not the file's, and in a replay they may be a stranger's. */
    if (checkup->flags_given)
        g_clear_pointer(&fix->settings_file, g_free);
    add_fix_plan_details(checkup, fix_plan, finding);
}

/* Finds the fix for the row of fault number `index`, or reuses that of an earlier fault. */
static bool find_fix_plan(UlpCheckup *checkup, const GPtrArray *faults, size_t index,
                          UlpFixPlan *plans, bool *repeated, GError **error)
{
    const UlpFault *fault = faults->pdata[index];
    for (size_t i = 0; i < index; i++) {
        const UlpFault *earlier = faults->pdata[i];
        *repeated = earlier->row == fault->row && !earlier->unfixable;
        if (*repeated) {
            plans[index] = plans[i];
            return true;
        }
    }
    const UlpApplication *application = fault->in_force ? checkup->application : NULL;
    UlpFixPlan *fix_plan = &plans[index];
    if (!ulp_fix_plan_find(checkup->cache, fault->row, faults,
                           application != NULL ? application->current : NULL, fix_plan, error))
        return false;
    if (fault->in_force)
        checkup->accurate = fix_plan->partial ? NULL : fix_plan->row;
    return true;
}

typedef struct {
    const UlpCheckup *checkup;
    const GPtrArray *faults;
    const UlpFixPlan *plans;
    const bool *repeated;
    GPtrArray *findings; /* one for each fault */
} FaultWriting;

/* It only reads the cache, so the faults' causes are sought side by side. */
static bool complete_finding(size_t index, gpointer context, GError **error G_GNUC_UNUSED)
{
    const FaultWriting *writing = context;
    const UlpCheckup *checkup = writing->checkup;
    const UlpFault *fault = writing->faults->pdata[index];
    UlpFinding *finding = writing->findings->pdata[index];
    finding->in_force = fault->in_force;
    finding->guilty_flags = g_strdupv(fault->minimal_flags);
    const bool leads =
        index == 0 || ((const UlpFault *)writing->faults->pdata[index - 1])->in_force;
    add_results(checkup, fault, leads && index < MAX_CURVES, finding);
    ulp_fault_add_details(checkup->cache, fault, finding);
    add_cause(checkup->cache, fault, finding);
    add_fix(checkup, fault, &writing->plans[index], writing->repeated[index], finding);
    return true;
}

UlpReport *ulp_fault_findings(UlpCheckup *checkup, const GPtrArray *faults, GError **error)
{
    g_autoptr(UlpReport) report = ulp_report_new();
    g_autofree UlpFixPlan *plans = g_new0(UlpFixPlan, faults->len);
    g_autofree bool *repeated = g_new0(bool, faults->len);
    g_autoptr(GPtrArray) findings =
        g_ptr_array_new_with_free_func((GDestroyNotify)ulp_finding_unref);
    for (guint i = 0; i < faults->len; i++) {
        const UlpFault *fault = faults->pdata[i];
        if (!fault->unfixable && !find_fix_plan(checkup, faults, i, plans, &repeated[i], error))
            return NULL;
        g_ptr_array_add(findings, ulp_fault_first_finding(checkup, fault));
    }
    FaultWriting writing = {checkup, faults, plans, repeated, findings};
    /* A driver that has failed may do so again, and take another fault's runs with it. */
    if (!ulp_parallel_for(faults->len, checkup->cache->has_failed ? 1 : 0, complete_finding,
                          &writing, checkup->cache->job.cancellable, error))
        return NULL;
    for (guint i = 0; i < findings->len; i++)
        ulp_report_add_finding(report, findings->pdata[i]);
    return g_steal_pointer(&report);
}
