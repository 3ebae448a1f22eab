#include "diagnosis/checkup/fault-finding.h"

#include "diagnosis/cause.h"
#include "diagnosis/checkup/cure.h"
#include "diagnosis/checkup/evidence.h"
#include "diagnosis/checkup/fault-text.h"
#include "model/flags.h"
#include "probe/behaviour/remarks.h"

#include <glib/gi18n.h>

enum {
    /* A curve takes some 70 kB of a report, and figures alone about 2. */
    MOST_CURVES = 3,
    MOST_RESULTS = 8,
};

UlpFinding *ulp_fault_first_finding(const UlpLab *lab, const UlpFault *fault)
{
    g_autofree char *summary = ulp_fault_summary(lab, fault);
    return ulp_finding_new(ULP_CAUSE_UNKNOWN, ulp_fault_grade(fault), NULL, "%s", summary);
}

static void add_results(const UlpExamination *examination, const UlpFault *fault, bool with_curve,
                        UlpFinding *finding)
{
    for (size_t i = 0; i < MIN(fault->subjects->len, MOST_RESULTS); i++) {
        const UlpSweep *sweep = ulp_fault_sweep(fault, i);
        g_autoptr(UlpResult) result =
            i == 0 && with_curve ? ulp_evidence_curve(examination->lab, examination->cpu, sweep)
                                 : ulp_evidence_figures(sweep);
        ulp_finding_add_result(finding, result);
    }
}

/* Where the driver fails meanwhile, the cause stays unknown. */
static void add_cause(const UlpLab *lab, const UlpFault *fault, UlpFinding *finding)
{
    const UlpSweep *sweep = ulp_fault_sweep(fault, 0);
    const UlpWitness *witness = ulp_sweep_witness(sweep, false);
    const UlpFormula *formula = sweep->binding->formula;
    g_autofree double *row = g_new(double, ulp_formula_input_count(formula));
    ulp_binding_row(sweep->binding, witness->input, row);
    g_auto(UlpShownCause) shown = {.cause = ULP_CAUSE_UNKNOWN};
    if (lab->given_up != NULL || !ulp_cause_show(&lab->job, lab->device, formula, sweep->request,
                                                 row, witness->got, &shown, NULL))
        return;
    finding->cause = shown.cause;
    if (shown.evidence != NULL && fault->guilty[0] == NULL)
        ulp_finding_add_detail(finding, "%s", shown.evidence);
}

static char *fix_summary(const UlpExamination *examination, const UlpFault *fault,
                         const UlpCure *cure)
{
    const UlpApplication *application = fault->in_force ? examination->application : NULL;
    const char *flags = cure->row->flags;
    if (application != NULL && g_strcmp0(application->current, flags) == 0)
        return g_strdup_printf(_("Go back to %s’s current default."), application->title);
    if (*flags == '\0' && !fault->in_force)
        return g_strdup_printf(_("Leave %s off."), fault->row->flags);
    if (*flags == '\0')
        return g_strdup(_("Build with no flags."));
    return g_strdup_printf(_("Build with %s instead."), flags);
}

static void add_cure_details(const UlpExamination *examination, const UlpCure *cure,
                             UlpFinding *finding)
{
    ulp_finding_add_paragraph(
        finding, "%s",
        cure->partial ? _("Under the fix, every function was run again, and only those that no "
                          "flag cures were still wrong.")
                      : _("Under the fix, every function was run again, and all were accurate."));
    if (cure->keeping != NULL && *cure->keeping->flags != '\0')
        ulp_finding_add_detail(finding, _("%s keeps more of the flags, and passed as well."),
                               cure->keeping->flags);
    if (examination->stored != NULL && examination->stored->has_switch &&
        finding->fix->steps == NULL)
        ulp_finding_add_detail(finding,
                               _("This version of %s cannot be given these flags, so switch OpenCL "
                                 "off in its preferences."),
                               examination->application->title);
}

/* The functions may be accurate under flags that still upset other code. */
static void add_cure_hazards(const UlpExamination *examination, const UlpCure *cure,
                             UlpFinding *finding)
{
    const UlpLab *lab = examination->lab;
    g_autoptr(UlpRequest) request =
        ulp_lab_request(lab, cure->row, lab->subjects->pdata[0], ULP_PASS_USUAL);
    UlpAnswers answers;
    if (!ulp_cases_answer(lab->device, request, &answers, lab->job.cancellable, NULL))
        return;
    g_autofree char *hazards = ulp_answers_hazards(&answers, request->type);
    if (hazards == NULL)
        return;
    g_autofree char *before = finding->fix->summary;
    finding->fix->summary =
        g_strjoin(" ", before, _("These flags are still not harmless."), hazards, NULL);
}

/* `repeated`: an earlier finding has the same fix, with its steps. */
static void add_fix(const UlpExamination *examination, const UlpFault *fault, const UlpCure *cure,
                    bool repeated, UlpFinding *finding)
{
    if (fault->incurable || cure->row == NULL) {
        ulp_finding_add_paragraph(
            finding, "%s",
            _("No flag set is accurate here, so there is no fix to "
              "offer. Update the driver, or run the program on another device."));
        return;
    }
    g_autofree char *summary = fix_summary(examination, fault, cure);
    UlpFix *fix = ulp_finding_set_fix(finding, cure->row->flags, cure->row->fma, true, summary);
    if (repeated)
        return;
    fix->cost = cure->cost;
    add_cure_hazards(examination, cure, finding);
    if (!fault->in_force)
        return;
    fix->snippet = ulp_settings_snippet(examination->lab->info->api, fix->flags, fix->fma);
    if (examination->application != NULL)
        ulp_application_explain_fix(examination->application, examination->stored, fix);
    add_cure_details(examination, cure, finding);
}

/* The cure for the row of fault number `index`, unless an earlier fault has found it. */
static bool find_cure(UlpExamination *examination, const GPtrArray *faults, size_t index,
                      UlpCure *cures, bool *repeated, GError **error)
{
    const UlpFault *fault = faults->pdata[index];
    for (size_t i = 0; i < index; i++) {
        const UlpFault *earlier = faults->pdata[i];
        *repeated = earlier->row == fault->row && !earlier->incurable;
        if (*repeated) {
            cures[index] = cures[i];
            return true;
        }
    }
    const UlpApplication *application = fault->in_force ? examination->application : NULL;
    UlpCure *cure = &cures[index];
    if (!ulp_cure_find(examination->lab, fault->row, faults,
                       application != NULL ? application->current : NULL, cure, error))
        return false;
    if (fault->in_force)
        examination->accurate = cure->partial ? NULL : cure->row;
    return true;
}

UlpReport *ulp_fault_findings(UlpExamination *examination, const GPtrArray *faults, GError **error)
{
    g_autoptr(UlpReport) report = ulp_report_new();
    g_autofree UlpCure *cures = g_new0(UlpCure, faults->len);
    for (guint i = 0; i < faults->len; i++) {
        const UlpFault *fault = faults->pdata[i];
        bool repeated = false;
        if (!fault->incurable && !find_cure(examination, faults, i, cures, &repeated, error))
            return NULL;

        g_autoptr(UlpFinding) finding = ulp_fault_first_finding(examination->lab, fault);
        finding->in_force = fault->in_force;
        finding->guilty_flags = g_strdupv(fault->guilty);
        const bool leads = i == 0 || ((const UlpFault *)faults->pdata[i - 1])->in_force;
        add_results(examination, fault, leads && i < MOST_CURVES, finding);
        ulp_fault_add_details(examination->lab, fault, finding);
        add_cause(examination->lab, fault, finding);
        add_fix(examination, fault, &cures[i], repeated, finding);
        ulp_report_add_finding(report, finding);
    }
    return g_steal_pointer(&report);
}
