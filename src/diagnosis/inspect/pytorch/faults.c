#include "diagnosis/inspect/pytorch/faults.h"

#include "diagnosis/arrays/arrays.h"
#include "diagnosis/explain/framework.h"
#include "diagnosis/inspect/pytorch/bound.h"
#include "diagnosis/inspect/pytorch/check.h"
#include "number/text.h"

#include <glib/gi18n.h>
#include <string.h>

/* Of the output's difference, that a fix must remove for its fault to be the main one. */
static const double main_share = 0.5;

static char *text_or_null(const char *text)
{
    return *text != '\0' ? g_strdup(text) : NULL;
}

/* "convolution in the module “conv1” (Conv2d, model.py:12)" */
static char *title_of(const UlpOperatorCall *call)
{
    g_autofree char *name = call->backward
                                ? g_strdup_printf(_("%s of the backward pass"), call->name)
                                : g_strdup(call->name);
    GString *title = g_string_new(NULL);
    if (*call->module != '\0')
        g_string_printf(title, _("%s in the module “%s”"), name, call->module);
    else
        g_string_assign(title, name);
    const bool classed =
        *call->module_class != '\0' && !g_str_equal(call->module_class, call->module);
    if (*call->file != '\0')
        g_string_append_printf(title, " (%s%s%s:%u)", classed ? call->module_class : "",
                               classed ? ", " : "", call->file, call->line);
    return g_string_free(title, FALSE);
}

static UlpFinding *new_finding(const UlpInspection *inspection, const UlpOperatorCall *call,
                               UlpCause cause, UlpGrade grade, const char *predicate)
{
    g_autofree char *title = title_of(call);
    UlpFinding *finding = ulp_finding_new(cause, grade, inspection->result, _("The operator %s %s"),
                                          title, predicate);
    finding->location = (UlpLocation){.module = text_or_null(call->module),
                                      .operator_name = g_strconcat("aten.", call->name, NULL),
                                      .file = text_or_null(call->file),
                                      .line = call->line};
    if (*call->library != '\0')
        ulp_finding_add_detail(finding, _("Within the package, the line is %s."), call->library);
    if (call->backward)
        ulp_finding_add_detail(finding, "%s", _("The place is that of the forward call."));
    return finding;
}

static void name_saved(const UlpInspection *inspection, const UlpOperatorCall *call,
                       UlpFinding *finding)
{
    if (call->saved && (inspection->keep != NULL || inspection->runner == NULL))
        ulp_finding_add_detail(
            finding, _("Its inputs and result are in the recording, as operators/%s.*.npy."),
            call->number);
    else if (call->saved)
        ulp_finding_add_detail(finding, "%s", _("Add --keep FOLDER to save its inputs."));
}

static void append_sentence(UlpFinding *finding, const char *sentence)
{
    g_autofree char *summary = finding->summary;
    finding->summary = g_strjoin(" ", summary, sentence, NULL);
}

static bool output_differs(const UlpInspection *inspection)
{
    return inspection->reference != NULL && inspection->whole.grade != ULP_ACCURATE;
}

/* What became of a program that fails as it is; else NULL. */
static const char *ending_of(const UlpInspection *inspection, const UlpProgramRun *run)
{
    return inspection->first->failure == NULL ? NULL
           : run->failure == NULL             ? _("The program then no longer failed.")
                                              : _("The program still failed.");
}

/* For a fault whose fix was not run. */
static void relate_to_output(const UlpInspection *inspection, UlpFinding *finding)
{
    if (inspection->reference == NULL)
        return;
    g_autofree char *lead = output_differs(inspection) ? ulp_inspection_lead(inspection) : NULL;
    if (lead != NULL)
        ulp_finding_add_detail(finding, _("%s Whether this operator is why was not tested."), lead);
    else
        ulp_finding_add_detail(finding, _("What was compared of the output agrees with the %s."),
                               inspection->reference_name);
}

/* Printing a tensor goes past the recorder. */
static UlpShownSpecials shown_specials(const UlpInspection *inspection)
{
    const UlpProgramRun *first = inspection->first;
    g_autofree char *printed = NULL;
    if (first != NULL && first->outputs->len > 0 && *inspection->runner->outputs == NULL)
        g_file_get_contents(((const UlpData *)first->outputs->pdata[0])->path, &printed, NULL,
                            NULL);
    const bool differs = inspection->whole.special > 0;
    const char *text = printed != NULL ? printed : "";
    return (UlpShownSpecials){differs || g_regex_match_simple("nan", text, G_REGEX_CASELESS, 0),
                              differs || g_regex_match_simple("inf", text, G_REGEX_CASELESS, 0)};
}

static UlpFinding *explain_overflow(const UlpInspection *inspection, const UlpOperatorCall *call)
{
    const bool narrow = call->largest < ulp_format(ULP_BF16)->largest / 2;
    const bool harmless = call->absorbed && !call->escaped && inspection->reference != NULL &&
                          !output_differs(inspection);
    g_autofree char *predicate =
        g_strdup_printf(_("overflows %s in %.0f of %.0f values, which should be as large as %s."),
                        call->type, call->overflowed, call->count, ulp_brief(call->largest).text);
    UlpFinding *finding = new_finding(
        inspection, call, narrow ? ULP_CAUSE_REDUCED_PRECISION : ULP_CAUSE_ILL_CONDITIONED,
        harmless ? ULP_DEGRADED : ULP_BROKEN, predicate);
    finding->evidence = ULP_EVIDENCE_PROVED;
    if (call->absorbed)
        ulp_finding_add_detail(finding, "%s",
                               _("A later operator turns the infinity into a finite number."));
    ulp_finding_set_fix(
        finding, "", ULP_FMA_DEFAULT, ULP_TESTED_ON_NOTHING,
        !narrow ? _("Rewrite this step so that its values stay in range, or do it in float64.")
        : call->backward
            ? _("Use bfloat16 or float32 here, or scale the loss with torch.amp.GradScaler.")
            : _("Do this step in float32 or bfloat16, outside any autocast to float16."));
    return finding;
}

/* The zero need not be in the place of the NaN, so this is no proof. */
static void suspect_underflow(const UlpInspection *inspection, const UlpOperatorCall *call,
                              UlpFinding *finding)
{
    const UlpOperatorCall *origin = ulp_operator_log_find(inspection->operators, call->zeroed);
    if (origin == NULL ||
        !g_regex_match_simple("^(div|reciprocal|rsqrt|log(2|10)?)_?$", call->name, 0, 0))
        return;
    g_autofree char *title = title_of(origin);
    g_autofree char *sentence =
        g_strdup_printf(_("It is given a 0 from %s, where %s underflows float16."), title,
                        ulp_brief(origin->vanished).text);
    append_sentence(finding, sentence);
    finding->cause = ULP_CAUSE_REDUCED_PRECISION;
    finding->rivals = ULP_CAUSE_BIT(ULP_CAUSE_DIFFERENT_INPUTS);
    finding->deciding_test = g_strdup(_("Do this step in a wider type, and inspect it again."));
    ulp_finding_set_fix(finding, "", ULP_FMA_DEFAULT, ULP_TESTED_ON_NOTHING,
                        _("Do this step in float32 or bfloat16, outside any autocast to float16."));
}

static UlpFinding *explain_nan(const UlpInspection *inspection, const UlpOperatorCall *call)
{
    UlpFinding *finding = new_finding(inspection, call, ULP_CAUSE_UNKNOWN, ULP_BROKEN,
                                      call->input_inf ? _("makes a NaN from infinite inputs.")
                                                      : _("makes a NaN from finite inputs."));
    if (call->undefined > 0)
        append_sentence(finding, _("The CPU does too in f64, so look at what it is given."));
    else if (call->measured)
        append_sentence(finding, _("The CPU does not in f64."));
    const UlpOperatorCall *origin = ulp_operator_log_find(inspection->operators, call->origin);
    g_autofree char *title = origin != NULL ? title_of(origin) : NULL;
    if (title != NULL)
        ulp_finding_add_detail(finding, _("The infinity comes from %s."), title);
    return finding;
}

static UlpFinding *explain_inner_overflow(const UlpInspection *inspection,
                                          const UlpOperatorCall *call)
{
    g_autofree char *predicate = g_strdup_printf(
        _("makes %.0f of %.0f values infinite, though the exact ones fit %s. The CPU does too in "
          "f32, but not in f64."),
        call->lost, call->count, call->type);
    UlpFinding *finding = new_finding(inspection, call, ULP_CAUSE_UNKNOWN, ULP_BROKEN, predicate);
    ulp_finding_set_fix(
        finding, "", ULP_FMA_DEFAULT, ULP_TESTED_ON_NOTHING,
        _("Rewrite this step so that its values stay in range, or do it in float64."));
    return finding;
}

static UlpFinding *explain_special(const UlpInspection *inspection, const UlpOperatorCall *call)
{
    if (call->overflowed > 0)
        return explain_overflow(inspection, call);
    if (ulp_operator_overflows_within(call))
        return explain_inner_overflow(inspection, call);
    UlpFinding *finding =
        call->nan ? explain_nan(inspection, call)
                  : new_finding(
                        inspection, call, ULP_CAUSE_UNKNOWN, ULP_DEGRADED,
                        _("makes an infinity from finite inputs. The CPU does too in f64, so look "
                          "at what it is given."));
    if (!call->input_inf && call->stray == 0)
        suspect_underflow(inspection, call, finding);
    return finding;
}

/* Replaces the advice on a float16 overflow, if a run shows that autocast chose that type. */
static bool try_bfloat16(UlpInspection *inspection, const UlpOperatorCall *call,
                         UlpFinding *finding, GError **error)
{
    /* torch.autocast hands its dtype to this function. */
    static const char setting[] =
        "torch.set_autocast_dtype = lambda device, dtype: torch._C.set_autocast_dtype("
        "device, torch.bfloat16 if dtype == torch.float16 else dtype)";
    if (inspection->runner == NULL || finding->cause != ULP_CAUSE_REDUCED_PRECISION ||
        call->overflowed == 0 || !g_str_equal(call->type, "float16"))
        return true;
    ulp_inspection_step(inspection, _("Running it with any autocast in bfloat16…"));
    g_autoptr(UlpProgramRun) run = ulp_operators_run(inspection, setting, NULL, error);
    if (run == NULL)
        return false;
    g_autoptr(UlpOperatorLog) log = ulp_operator_log_read(run->recording);
    UlpOperatorCall wider = *call;
    wider.type = "bfloat16";
    if (run->failure != NULL || ulp_operator_log_match(log, &wider) == NULL ||
        ulp_operator_first_special(log, (UlpShownSpecials){0}) != NULL)
        return true;
    UlpFix *fix = ulp_finding_set_fix(finding, "", ULP_FMA_DEFAULT, ULP_TESTED_ON_PROGRAM,
                                      _("Give torch.autocast bfloat16 in place of float16. It has "
                                        "the range of float32, but 3 bits fewer than float16."));
    fix->snippet = g_strdup("dtype=torch.bfloat16");
    fix->verified = true;
    ulp_finding_add_detail(finding, "%s",
                           _("The program was run with autocast in bfloat16, and no overflow or "
                             "NaN was then found."));
    if (ending_of(inspection, run) != NULL)
        ulp_finding_add_detail(finding, "%s", ending_of(inspection, run));
    return true;
}

/* Runs `explain` on the saved part of the call. NULL if there is none, or no answer. */
static UlpReport *explain_part(const UlpInspection *inspection, const UlpOperatorCall *call)
{
    if (*call->formula == '\0' || strchr(call->number, '/') != NULL ||
        strchr(call->parts, '/') != NULL)
        return NULL;
    g_autoptr(UlpRequest) request = ulp_request_new("explain");
    ulp_request_set(request, "formula", call->formula);
    g_auto(GStrv) names = g_strsplit(call->parts, " ", -1);
    for (guint i = 0; names[i] != NULL; i++) {
        g_autofree char *path = g_strdup_printf("%s/%s.part-%s.npy", inspection->operators->folder,
                                                call->number, names[i]);
        const bool is_result = g_str_equal(names[i], "got");
        g_autofree char *value = is_result ? g_strdup_printf("data(%u)", i + 1)
                                           : g_strdup_printf("%s=data(%u)", names[i], i + 1);
        ulp_request_add(request, is_result ? "got" : "set", value);
        if (!g_file_test(path, G_FILE_TEST_IS_REGULAR) ||
            !ulp_request_add_file(request, "data", path, NULL))
            return NULL;
    }
    /* The program's data stays out of the inspection's report. */
    g_autoptr(UlpReport) report = ulp_report_new();
    UlpJob job = ulp_job_quiet(inspection->job);
    job.report = report;
    return ulp_explain_arrays(&job, request, NULL) && report->findings->len > 0
               ? g_steal_pointer(&report)
               : NULL;
}

/* Says how the saved part was computed. Returns `explain`'s evidence that its inputs were rounded
 * to TF32, or ULP_EVIDENCE_UNSTATED. */
static UlpEvidence add_model(const UlpInspection *inspection, const UlpOperatorCall *call,
                             UlpFinding *finding)
{
    g_autoptr(UlpReport) report = explain_part(inspection, call);
    if (report == NULL)
        return ULP_EVIDENCE_UNSTATED;
    const UlpFinding *explained = report->findings->pdata[0];
    const UlpResult *result = explained->results->pdata[0];
    const char *model = ulp_result_text(result, "model");
    const char *format = ulp_result_text(result, "input_format");
    const bool reduced = explained->cause == ULP_CAUSE_REDUCED_PRECISION;
    if (model != NULL)
        ulp_finding_add_detail(finding, _("A block of %.0f values comes out bit for bit as %s."),
                               ulp_result_number(result, "count"), model);
    else if (reduced && format != NULL && !ulp_operator_is_narrow(call))
        ulp_finding_add_detail(finding,
                               _("In a block of %.0f values, rounding the inputs to %s accounts "
                                 "for the error."),
                               ulp_result_number(result, "count"), format);
    return reduced && g_strcmp0(format, "TF32") == 0 ? explained->evidence : ULP_EVIDENCE_UNSTATED;
}

typedef struct {
    bool ran;        /* to its end, and through the same call */
    bool within;     /* that call is now within its bound */
    bool proves;     /* and nearly all of its error went */
    bool mends_rest; /* no call is broken now */
    bool beside;     /* most of the output's difference stays */
    char *sentences; /* translated: what the run showed */
} Trial;

static void trial_clear(Trial *trial)
{
    g_clear_pointer(&trial->sentences, g_free);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Trial, trial_clear)

static void measure_output(UlpInspection *inspection, const UlpProgramRun *run, Trial *trial,
                           GString *text)
{
    /* The fix's run is checked too, and must get no credit for what the check does. */
    if (ulp_operators_alter_output(inspection)) {
        trial->beside = true;
    } else if (inspection->reference != NULL) {
        const UlpGap left = ulp_inspection_measure(inspection, run, _("with TF32 off"));
        const double removed = ulp_gap_removed(&inspection->whole, &left);
        g_autofree char *before = ulp_gap_text(&inspection->whole);
        g_autofree char *after = ulp_gap_text(&left);
        g_string_append_printf(text, _(" The output differed from the %s by %s, and now by %s."),
                               inspection->reference_name, before, after);
        ulp_result_add_number(inspection->result, "removed", NULL, ULP_KIND_MEASURE, removed);
        trial->beside =
            output_differs(inspection) && left.grade != ULP_ACCURATE && removed < main_share;
    } else if (inspection->first->outputs->len > 0 && !inspection->unseeded) {
        const UlpGap moved = ulp_inspection_gap(inspection, inspection->first->outputs, run);
        g_autofree char *size = ulp_gap_text(&moved);
        g_string_append_printf(text, _(" The output moved by %s."), size);
    }
}

static bool try_fix(UlpInspection *inspection, const UlpOperatorCall *call, const char *code,
                    bool may_fail, Trial *trial, GError **error)
{
    ulp_inspection_step(inspection, _("Running it with TF32 off…"));
    g_autoptr(UlpProgramRun) run = ulp_operators_run(inspection, code, NULL, error);
    if (run == NULL)
        return false;
    g_autoptr(UlpOperatorLog) log = ulp_operator_log_read(run->recording);
    const UlpOperatorCall *again = ulp_operator_log_match(log, call);
    trial_clear(trial);
    if ((run->failure != NULL && !may_fail) || again == NULL || !ulp_operator_error(again).judged) {
        trial->sentences = g_strdup_printf(
            _("The program was run with TF32 off, which settled nothing. %s"),
            run->failure != NULL ? run->failure : _("It did not make the same call."));
        return true;
    }
    const UlpOperatorError before = ulp_operator_error(call), after = ulp_operator_error(again);
    trial->ran = true;
    trial->within = after.grade == ULP_ACCURATE;
    trial->proves = trial->within && after.error <= ULP_PROVING_REMAINDER * before.error;
    trial->mends_rest = trial->within && ulp_operator_first_beyond(log, ULP_BROKEN) == NULL;
    GString *text = g_string_new(NULL);
    g_string_printf(text, _("The program was run with TF32 off, and this operator's error was %s."),
                    ulp_brief(after.error).text);
    const UlpOperatorCall *next = ulp_operator_first_beyond(log, ULP_DEGRADED);
    g_autofree char *title = next != NULL ? title_of(next) : NULL;
    if (trial->within && title != NULL)
        g_string_append_printf(text, _(" The first one beyond rounding was then %s."), title);
    else if (trial->within)
        g_string_append(text, _(" No operator was then beyond rounding."));
    if (ending_of(inspection, run) != NULL)
        g_string_append_printf(text, " %s", ending_of(inspection, run));
    else if (trial->within)
        measure_output(inspection, run, trial, text);
    trial->sentences = g_string_free(text, FALSE);
    return true;
}

static void suspect_long_sum(const UlpOperatorCall *call, UlpFinding *finding)
{
    finding->cause =
        ulp_operator_is_narrow(call) ? ULP_CAUSE_REDUCED_PRECISION : ULP_CAUSE_OPERATION_ORDER;
    finding->rivals = ULP_CAUSE_BIT(ULP_CAUSE_DIFFERENT_DEFINITION);
    append_sentence(finding, _("It may add up many terms in the result's own type."));
    finding->deciding_test = g_strdup(_("Do this step in a wider type, and inspect it again."));
}

/* On CUDA, the fused product and GELU take the tanh form, which is off by up to 5e-4 (PyTorch's
 * aten/src/ATen/native/cuda/Blas.cpp). */
static void suspect_gelu(UlpFinding *finding)
{
    finding->cause = ULP_CAUSE_DIFFERENT_DEFINITION;
    finding->rivals = ULP_CAUSE_BIT(ULP_CAUSE_REDUCED_PRECISION);
    append_sentence(finding, _("It may be its GELU: the GPU's fused form uses tanh, and the CPU's "
                               "uses erf."));
    finding->deciding_test =
        g_strdup(_("Call torch.backends.mha.set_fastpath_enabled(False), and inspect it again."));
}

/* The second fix is for versions that lack the first one's switches, and for programs that read the
 * older ones, which PyTorch refuses once the two kinds disagree. */
static bool blame_tf32(UlpInspection *inspection, const UlpOperatorCall *call, UlpFinding *finding,
                       UlpEvidence modelled, Trial *outcome, GError **error)
{
    static const char *const fixes[] = {"TF32", "allow_tf32"};
    g_autoptr(UlpFinding) advice =
        ulp_finding_new(ULP_CAUSE_REDUCED_PRECISION, ULP_DEGRADED, NULL, "%s", "");
    g_auto(Trial) trial = {0};
    bool older = false;
    for (size_t i = 0; i < G_N_ELEMENTS(fixes) && !trial.ran && inspection->runner != NULL; i++) {
        older = i > 0;
        ulp_framework_suggest_fix("pytorch", fixes[i], advice);
        const bool may_fail = inspection->first->failure != NULL && i + 1 == G_N_ELEMENTS(fixes);
        if (!try_fix(inspection, call, advice->fix->snippet, may_fail, &trial, error))
            return false;
    }
    if (trial.sentences != NULL)
        ulp_finding_add_detail(finding, "%s", trial.sentences);
    if (!trial.within)
        relate_to_output(inspection, finding);
    /* TF32 in the saved block accounts for no error that is large, or that stays without it. */
    if (!trial.within &&
        (trial.ran || modelled == ULP_EVIDENCE_UNSTATED || finding->grade == ULP_BROKEN)) {
        if (call->fused_gelu && call->gpu && finding->grade != ULP_BROKEN)
            suspect_gelu(finding);
        else if (trial.ran && modelled == ULP_EVIDENCE_UNSTATED &&
                 ulp_operator_error(call).long_sum)
            suspect_long_sum(call, finding);
        return true;
    }
    if (!trial.ran)
        ulp_framework_suggest_fix("pytorch", fixes[0], advice);
    finding->cause = ULP_CAUSE_REDUCED_PRECISION;
    finding->grade = ULP_DEGRADED;
    if (trial.proves || modelled == ULP_EVIDENCE_PROVED)
        finding->evidence = ULP_EVIDENCE_PROVED;
    finding->rivals = ULP_CAUSE_BIT(ULP_CAUSE_OPERATION_ORDER);
    append_sentence(finding, finding->evidence == ULP_EVIDENCE_PROVED
                                 ? _("It rounds its inputs to TF32.")
                                 : _("It probably rounds its inputs to TF32."));
    if (trial.beside)
        append_sentence(finding, _("That is not the main reason why the output differs."));
    /* The run sets the switches before each operator, which undoes flags(). That function reads the
     * older ones, so only the second fix gets through it. */
    UlpFix *fix = ulp_finding_set_fix(
        finding, "", ULP_FMA_DEFAULT, trial.ran ? ULP_TESTED_ON_PROGRAM : ULP_TESTED_ON_NOTHING,
        older && trial.ran
            ? _("Turn TF32 off with these lines, in place of any that turn it on. Give "
                "allow_tf32=False to any torch.backends.cudnn.flags(), which turns it on "
                "otherwise.")
            : _("Turn TF32 off with these lines, in place of any that turn it on."));
    fix->snippet = g_strdup(advice->fix->snippet);
    fix->verified = trial.within;
    *outcome = (Trial){.mends_rest = trial.mends_rest, .beside = trial.beside};
    return true;
}

static bool may_use_tf32(const UlpOperatorCall *call, const UlpOperatorError *found)
{
    return (found->kind == ULP_OPERATOR_PRODUCT || found->kind == ULP_OPERATOR_CONVOLUTION ||
            found->kind == ULP_OPERATOR_COMPOUND) &&
           call->stray == 0 && !ulp_operator_is_narrow(call) &&
           (g_str_equal(call->type, "float32") || g_str_equal(call->type, "complex64"));
}

static UlpFinding *describe_error(const UlpInspection *inspection, const UlpOperatorCall *call,
                                  const UlpOperatorError *found)
{
    const UlpNumberText error = ulp_brief(found->error), bound = ulp_brief(found->bound);
    g_autofree char *predicate =
        call->stray > 0 && !call->input_inf
            ? g_strdup_printf(
                  _("disagrees with the CPU on whether %.0f of %.0f values are finite."),
                  call->stray, call->count)
            : g_strdup_printf(
                  found->local ? _("has single values that are off by %s of its largest, where "
                                   "rounding allows %s.")
                               : _("is off by %s of its result's norm, where rounding allows %s."),
                  error.text, bound.text);
    UlpFinding *finding = new_finding(inspection, call, ULP_CAUSE_UNKNOWN, found->grade, predicate);
    if (found->kind == ULP_OPERATOR_UNORDERED) {
        finding->cause = ULP_CAUSE_NONDETERMINISM;
        finding->grade = ULP_DEGRADED;
        append_sentence(finding, _("If it is given an index twice, either write may come last."));
        finding->deciding_test = g_strdup(_("See whether its indices are all different."));
    } else if (found->long_sum && call->stray == 0 && !may_use_tf32(call, found)) {
        suspect_long_sum(call, finding);
    }
    return finding;
}

static int worst_first(gconstpointer first, gconstpointer second)
{
    return (int)(*(UlpFinding *const *)second)->grade - (int)(*(UlpFinding *const *)first)->grade;
}

bool ulp_operators_find_faults(UlpInspection *inspection, GPtrArray *findings, bool *aside,
                               GError **error)
{
    const UlpOperatorLog *log = inspection->operators;
    const UlpOperatorCall *special = ulp_operator_first_special(log, shown_specials(inspection));
    if (special != NULL) {
        UlpFinding *finding = explain_special(inspection, special);
        g_ptr_array_add(findings, finding);
        if (!try_bfloat16(inspection, special, finding, error))
            return false;
        relate_to_output(inspection, finding);
        name_saved(inspection, special, finding);
    }
    /* TF32 in the first layer must not hide a wrong result further on. */
    const UlpOperatorCall *const calls[] = {ulp_operator_first_beyond(log, ULP_DEGRADED),
                                            ulp_operator_first_beyond(log, ULP_BROKEN)};
    const size_t count = calls[0] == NULL ? 0 : calls[1] == NULL || calls[1] == calls[0] ? 1 : 2;
    Trial outcome = {0};
    for (size_t i = 0; i < count && !outcome.mends_rest; i++) {
        const UlpOperatorError found = ulp_operator_error(calls[i]);
        UlpFinding *finding = describe_error(inspection, calls[i], &found);
        g_ptr_array_add(findings, finding);
        const UlpEvidence modelled = add_model(inspection, calls[i], finding);
        if (i > 0 || !may_use_tf32(calls[i], &found))
            relate_to_output(inspection, finding);
        else if (!blame_tf32(inspection, calls[i], finding, modelled, &outcome, error))
            return false;
        name_saved(inspection, calls[i], finding);
    }
    *aside = outcome.beside && findings->len == 1;
    g_ptr_array_sort(findings, worst_first);
    return !g_cancellable_set_error_if_cancelled(inspection->job->cancellable, error);
}
