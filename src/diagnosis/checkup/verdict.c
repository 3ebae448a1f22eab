#include "diagnosis/checkup/verdict.h"

#include "diagnosis/checkup/every-input.h"
#include "diagnosis/checkup/evidence.h"
#include "diagnosis/checkup/system/untested.h"
#include "model/flags.h"
#include "probe/behaviour/remarks.h"

#include <glib/gi18n.h>

static void add_failures(const UlpCheckup *checkup, const UlpRow *row, UlpReport *report)
{
    const UlpSweepCache *cache = checkup->cache;
    g_autoptr(GPtrArray) failed = g_ptr_array_new();
    for (guint i = 0; i < cache->functions->len; i++) {
        const UlpSweepCell *cell = &row->cells[i];
        /* An untried cell says nothing against its flags, but it rules out a clean verdict. */
        const bool missing = row == checkup->row_in_use && cell->untried;
        if (!cell->unused && (ulp_cell_has_failed(cell) || missing))
            g_ptr_array_add(failed, cache->functions->pdata[i]);
    }
    if (failed->len == 0)
        return;
    g_autofree char *device_title = ulp_sweep_cache_row_title(cache, row);
    g_autofree char *names = ulp_tested_functions_list(failed, 0, 4);
    g_autoptr(UlpFinding) finding = ulp_finding_new(
        ULP_CAUSE_TOOLCHAIN, ULP_BROKEN, NULL,
        _("On %s, the driver failed, so %s could not be tested."), device_title, names);
    finding->evidence = ULP_EVIDENCE_PROVED;
    finding->in_force = row == checkup->row_in_use;
    ulp_finding_add_detail(
        finding, "%s", row->cells[((UlpTestedFunction *)failed->pdata[0])->index].failure->message);
    if (cache->given_up != NULL)
        ulp_finding_add_detail(finding, "%s",
                               _("The driver hung too often, so the check-up ended early."));
    ulp_report_add_finding(report, finding);
}

static bool uses_type(const UlpCheckup *checkup, UlpType type)
{
    return checkup->application == NULL ||
           ulp_application_uses_type(checkup->application, checkup->scope->version, type);
}

static void add_false_claims(const UlpCheckup *checkup, bool in_force, UlpReport *report)
{
    for (UlpType type = ULP_F32; type != ULP_TYPE_COUNT; type = ulp_type_wider(type)) {
        if (checkup->surveys[type] == NULL)
            continue;
        g_autoptr(GArray) remarks = ulp_survey_remarks(checkup->surveys[type]);
        for (guint i = 0; i < remarks->len; i++) {
            const UlpRemark *remark = &g_array_index(remarks, UlpRemark, i);
            if (remark->kind != ULP_REMARK_FALSE_CLAIM ||
                (remark->in_force && uses_type(checkup, type)) != in_force)
                continue;
            g_autoptr(UlpFinding) finding =
                ulp_finding_new(remark->cause, ULP_DEGRADED, NULL, "%s", remark->text);
            finding->evidence = ULP_EVIDENCE_PROVED;
            finding->in_force = in_force;
            ulp_report_add_finding(report, finding);
        }
    }
}

/* Those of f32, or else of f64; NULL if there are none. */
static char *hazards_in_use(const UlpCheckup *checkup)
{
    char *hazards = NULL;
    for (UlpType type = ULP_F32; type != ULP_TYPE_COUNT && hazards == NULL;
         type = ulp_type_wider(type))
        if (checkup->surveys[type] != NULL && uses_type(checkup, type))
            hazards =
                ulp_answers_hazards(&checkup->surveys[type]->trials[ULP_TRIAL_ASKED].answers, type);
    return hazards;
}

/* Of those that the program uses; NULL if none of them was measured. */
static const UlpSweep *least_accurate(const UlpCheckup *checkup)
{
    const UlpSweep *worst = NULL;
    for (guint i = 0; i < checkup->cache->functions->len; i++) {
        const UlpSweep *sweep = checkup->row_in_use->cells[i].sweeps[ULP_PASS_USUAL];
        if (sweep != NULL && !checkup->row_in_use->cells[i].unused &&
            (worst == NULL || sweep->total.worst[ULP_METRIC_GRADED].size >
                                  worst->total.worst[ULP_METRIC_GRADED].size))
            worst = sweep;
    }
    return worst;
}

static const char *next_step(const UlpCheckup *checkup)
{
    if (!checkup->complete)
        return _("That is a first result, before the check-up’s end.");
    if (checkup->application != NULL && checkup->application->store != ULP_STORE_NONE)
        return _(
            "If a picture still looks wrong, export it with the GPU on and off, and compare the "
            "two under My Case or with “ulpscope-cli compare”.");
    return _("If results still look wrong, save them with the GPU on and off, and compare the two "
             "under My Case or with “ulpscope-cli compare”.");
}

static char *all_accurate(const UlpCheckup *checkup)
{
    const UlpSweepCache *cache = checkup->cache;
    if (cache->info->api == ULP_API_CPU)
        return g_strdup(_("On the CPU, every function tested is accurate."));
    g_autofree char *device = ulp_device_info_title(cache->info);
    if (checkup->application != NULL)
        return g_strdup_printf(
            _("On %s, every function tested that %s uses is accurate with its flags."), device,
            checkup->application->title);
    g_autofree char *device_title = ulp_sweep_cache_row_title(cache, checkup->row_in_use);
    return g_strdup_printf(_("On %s, every function tested is accurate."), device_title);
}

static void add_clean_verdict(const UlpCheckup *checkup, UlpReport *report)
{
    const UlpSweepCache *cache = checkup->cache;
    if (checkup->application != NULL && least_accurate(checkup) == NULL) {
        g_autoptr(UlpFinding) untested = ulp_untested_finding(
            _("%s uses none of the functions that were tested, so this says nothing about it."),
            checkup->application->title);
        ulp_report_add_finding(report, untested);
        return;
    }
    g_autofree char *first = all_accurate(checkup);
    g_autoptr(UlpResult) curve =
        checkup->complete ? ulp_evidence_curve(cache, checkup->cpu, least_accurate(checkup)) : NULL;
    g_autoptr(UlpFinding) finding =
        ulp_finding_new(ULP_CAUSE_NONE, ULP_ACCURATE, curve, "%s %s", first, next_step(checkup));
    ulp_report_add_finding(report, finding);
}

static void add_coverage(const UlpCheckup *checkup, UlpFinding *finding)
{
    const UlpScope *scope = checkup->scope;
    const unsigned count = scope->entries->len;
    const GPtrArray *functions = checkup->cache->functions;
    const bool f64 =
        ((const UlpTestedFunction *)functions->pdata[functions->len - 1])->type == ULP_F64;
    const char *types =
        scope->f32 && f64 ? _("f32 and f64") : ulp_format(f64 ? ULP_F64 : ULP_F32)->name;
    ulp_finding_add_paragraph(
        finding,
        ngettext("%u function was tested in %s.", "%u functions were tested in %s.", count), count,
        types);
    g_autoptr(GPtrArray) complete = ulp_every_input_done(checkup->cache, checkup->row_in_use);
    if (complete->len > 0)
        ulp_finding_add_detail(finding,
                               ngettext("Under the flags in use, %u function was tried at every "
                                        "f32 input; all else was sampled.",
                                        "Under the flags in use, %u functions were tried at "
                                        "every f32 input; all else was sampled.",
                                        complete->len),
                               complete->len);
    else
        ulp_finding_add_detail(finding, "%s",
                               _("Inputs were sampled, evenly and by bit pattern, so a fault at a "
                                 "few inputs can be missed."));
    if (scope->f64 && !checkup->cache->info->f64)
        ulp_finding_add_detail(finding, "%s", _("The device does not support f64."));
    finding->not_tested = g_strdup_printf(
        ngettext("Your program’s own kernels; anything but %u function in %s; inputs that "
                 "were not sampled; image sampling; faults of memory or heat.",
                 "Your program’s own kernels; anything but %u functions in %s; inputs that "
                 "were not sampled; image sampling; faults of memory or heat.",
                 count),
        count, types);
}

static void add_context(const UlpCheckup *checkup, UlpFinding *finding)
{
    if (checkup->stored != NULL && !checkup->flags_given)
        ulp_finding_add_paragraph(finding, "%s", checkup->stored->origin);
    g_autofree char *hazards = hazards_in_use(checkup);
    if (hazards != NULL && finding->grade == ULP_ACCURATE)
        ulp_finding_add_paragraph(
            finding, "%s %s", _("The flags in use also change cases that the grade leaves out."),
            hazards);
    add_coverage(checkup, finding);
}

void ulp_verdict_conclude(const UlpCheckup *checkup, UlpReport *report)
{
    add_failures(checkup, checkup->row_in_use, report);
    add_false_claims(checkup, true, report);
    if (report->findings->len == 0)
        add_clean_verdict(checkup, report);
    if (checkup->complete)
        add_context(checkup, report->findings->pdata[0]);
}

static bool gives_same_bits(const UlpSweepCache *cache, const UlpRow *a, const UlpRow *b)
{
    for (guint i = 0; i < cache->functions->len; i++) {
        for (UlpPass pass = 0; pass < ULP_PASS_EVERY; pass++) {
            const UlpSweep *first = a->cells[i].sweeps[pass];
            const UlpSweep *second = b->cells[i].sweeps[pass];
            if ((first == NULL) != (second == NULL) ||
                (first != NULL && first->digest != second->digest))
                return false;
        }
    }
    return true;
}

/* The single flags under which no function and no case differs from no flags; "" if none. */
static char *ineffective_flags(const UlpCheckup *checkup, const UlpSurvey *survey)
{
    GString *ineffective = g_string_new(NULL);
    const UlpRow *plain = checkup->rows->pdata[0];
    for (size_t i = ULP_TRIAL_FIRST_OTHER; *plain->flags == '\0' && i < survey->count; i++) {
        const char *flags = survey->trials[i].request->flags;
        if (strchr(flags, ' ') == NULL && ulp_survey_has_no_effect(survey, &survey->trials[i]) &&
            gives_same_bits(checkup->cache, plain,
                            ulp_sweep_cache_row(checkup->cache, flags, plain->fma)))
            g_string_append_printf(ineffective, ineffective->len > 0 ? ", %s" : "%s", flags);
    }
    return g_string_free(ineffective, FALSE);
}

static void add_normal(const UlpCheckup *checkup, const UlpSurvey *survey, UlpReport *report)
{
    g_autoptr(UlpResult) result = ulp_survey_to_result(survey);
    g_autofree char *device = ulp_device_info_title(survey->device);
    g_autoptr(UlpFinding) finding = ulp_finding_new(
        ULP_CAUSE_NONE, ULP_ACCURATE, result,
        _("A last digit that differs between %s and the CPU is normal, and no fault."), device);
    g_autoptr(GArray) remarks = ulp_survey_remarks(survey);
    for (guint i = 0; i < remarks->len; i++)
        if (g_array_index(remarks, UlpRemark, i).kind == ULP_REMARK_NORMAL)
            ulp_finding_add_detail(finding, "%s", g_array_index(remarks, UlpRemark, i).text);
    g_autofree char *ineffective = ineffective_flags(checkup, survey);
    if (*ineffective != '\0')
        ulp_finding_add_detail(finding, _("These flags changed no result here: %s."), ineffective);
    /* Beside a fault, a card marked "accurate" would read as a second verdict. */
    if (ulp_report_grade(report) == ULP_ACCURATE && checkup->cache != checkup->cpu)
        ulp_report_add_finding(report, finding);
    else
        ulp_report_add_result(report, result);
}

static void add_cpu_faults(const UlpCheckup *checkup, UlpReport *report)
{
    g_autoptr(GPtrArray) faulty = ulp_sweep_cache_faulty(checkup->cpu, checkup->cpu_row);
    if (faulty->len == 0 || checkup->cache == checkup->cpu)
        return;
    const UlpSweep *sweep = ulp_cell_worst_sweep(
        &checkup->cpu_row->cells[((UlpTestedFunction *)faulty->pdata[0])->index]);
    g_autoptr(UlpResult) result = ulp_evidence_curve(checkup->cpu, checkup->cpu, sweep);
    g_autofree char *names = ulp_tested_functions_list(faulty, 0, 4);
    g_autoptr(UlpFinding) finding = ulp_finding_new(
        ULP_CAUSE_UNKNOWN, sweep->promised_grade, result,
        _("The CPU’s own C library is inaccurate in %s, so the CPU may be the one that is wrong."),
        names);
    ulp_report_add_finding(report, finding);
}

/* The driver's faults under the flags in use that the program does not meet. */
static void add_unused_faults(const UlpCheckup *checkup, UlpReport *report)
{
    const UlpSweepCache *cache = checkup->cache;
    g_autoptr(GPtrArray) wrong = g_ptr_array_new();
    const UlpSweep *worst = NULL;
    for (guint i = 0; i < cache->functions->len; i++) {
        const UlpSweepCell *cell = &checkup->row_in_use->cells[i];
        if (!cell->unused || !(ulp_cell_is_inaccurate(cell) || ulp_cell_has_failed(cell)))
            continue;
        g_ptr_array_add(wrong, cache->functions->pdata[i]);
        if (ulp_cell_is_inaccurate(cell) &&
            (worst == NULL || ulp_cell_worst_sweep(cell)->promised_grade > worst->promised_grade))
            worst = ulp_cell_worst_sweep(cell);
    }
    if (wrong->len == 0)
        return;
    g_autoptr(UlpResult) result = worst != NULL ? ulp_evidence_figures(worst) : NULL;
    g_autofree char *device = ulp_device_info_title(cache->info);
    g_autofree char *names = ulp_tested_functions_list(wrong, 0, wrong->len);
    g_autoptr(UlpFinding) finding = ulp_finding_new(
        ULP_CAUSE_UNKNOWN, worst != NULL ? worst->promised_grade : ULP_BROKEN, result,
        _("On %s, these are wrong, but do not affect %s, which is not known to call them with "
          "these flags: %s."),
        device, checkup->application->title, names);
    finding->in_force = false;
    ulp_finding_add_detail(finding, "%s",
                           _("For their causes, run the check-up without naming a program."));
    ulp_report_add_finding(report, finding);
}

/* Those that it meets only with arguments that it never has. */
static void add_faults_beyond_range(const UlpCheckup *checkup, UlpReport *report)
{
    const UlpSweepCache *cache = checkup->cache;
    g_autoptr(GPtrArray) wrong = g_ptr_array_new();
    const UlpSweep *worst = NULL;
    const char *range = NULL;
    for (guint i = 0; i < cache->functions->len; i++) {
        const UlpSweepCell *cell = &checkup->row_in_use->cells[i];
        if (cell->beyond_range == NULL || ulp_cell_is_inaccurate(cell))
            continue;
        g_ptr_array_add(wrong, cache->functions->pdata[i]);
        if (worst == NULL || cell->beyond_range->promised_grade > worst->promised_grade) {
            worst = cell->beyond_range;
            range = ((const UlpTestedFunction *)cache->functions->pdata[i])->program_range;
        }
    }
    if (worst == NULL)
        return;
    g_autoptr(UlpResult) result = ulp_evidence_figures(worst);
    g_autofree char *device = ulp_device_info_title(cache->info);
    g_autofree char *names = ulp_tested_functions_list(wrong, 0, wrong->len);
    g_auto(GStrv) ends = g_strsplit(range, ":", 2);
    g_autoptr(UlpFinding) finding = ulp_finding_new(
        ULP_CAUSE_UNKNOWN, worst->promised_grade, result,
        _("On %s, these were wrong only outside %s to %s, which %s is not expected to reach: %s."),
        device, ends[0], ends[1], checkup->application->title, names);
    finding->in_force = false;
    ulp_finding_add_detail(finding, "%s",
                           _("For their causes, run the check-up without naming a program."));
    ulp_report_add_finding(report, finding);
}

static bool holds_sweep(const UlpReport *report, const UlpRequest *request)
{
    for (guint i = 0; i < report->results->len; i++) {
        const UlpRequest *other = ((const UlpResult *)report->results->pdata[i])->request;
        if (other->type == request->type && g_strcmp0(other->flags, request->flags) == 0 &&
            g_strcmp0(ulp_request_get(other, "formula"), ulp_request_get(request, "formula")) == 0)
            return true;
    }
    return false;
}

/* The functions of image processing are kept whatever their grade, for reports to be compared. */
static void add_image_results(const UlpCheckup *checkup, UlpReport *report)
{
    for (guint i = 0; i < checkup->cache->functions->len; i++) {
        const UlpTestedFunction *function = checkup->cache->functions->pdata[i];
        const UlpSweep *sweep = checkup->row_in_use->cells[i].sweeps[ULP_PASS_USUAL];
        if (sweep == NULL || function->type != ULP_F32 ||
            (function->entry->families & ULP_FAMILY_IMAGE) == 0 ||
            holds_sweep(report, sweep->request))
            continue;
        g_autoptr(UlpResult) result = ulp_evidence_figures(sweep);
        ulp_report_add_result(report, result);
    }
}

void ulp_verdict_add_notes(const UlpCheckup *checkup, UlpReport *report)
{
    const UlpSurvey *survey = checkup->surveys[checkup->scope->f32 ? ULP_F32 : ULP_F64];
    add_image_results(checkup, report);
    add_cpu_faults(checkup, report);
    if (survey != NULL)
        add_normal(checkup, survey, report);
    add_faults_beyond_range(checkup, report);
    add_unused_faults(checkup, report);
    add_false_claims(checkup, false, report);
    for (guint i = 0; i < checkup->rows->len; i++)
        if (checkup->rows->pdata[i] != checkup->row_in_use)
            add_failures(checkup, checkup->rows->pdata[i], report);
}
