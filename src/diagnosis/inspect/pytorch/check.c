#include "diagnosis/inspect/pytorch/check.h"

#include "diagnosis/inspect/pytorch/bound.h"
#include "number/text.h"

#include <glib/gi18n.h>
#include <math.h>

enum {
    MOST_ROWS = 10, /* in the table of operators */
    /* Of its largest value, by which a sound 16-bit model's output may be off. */
    NARROW_EPSILONS = 8,
};

/* Of the output's difference. Less may go because PyTorch picks other kernels under the check. */
static const double hidden_share = 0.9;

static const UlpOperatorCall *call_at(const UlpOperatorLog *log, guint index)
{
    return &g_array_index(log->calls, UlpOperatorCall, index);
}

UlpProgramRun *ulp_operators_run(const UlpInspection *inspection, const char *setting,
                                 const char *keep, GError **error)
{
    const UlpRunSetting checked = {
        .operators = inspection->recording->launches > 0 ? ULP_WATCH_GPU : ULP_WATCH_ALL,
        .operator_limit = (guint64)ulp_request_integer(inspection->request, "size-limit") << 20,
        .python = setting,
    };
    return ulp_program_run(inspection->runner, &checked, 0, keep, error);
}

static void adopt(UlpInspection *inspection, const UlpRecording *recording)
{
    g_autoptr(UlpOperatorLog) log = ulp_operator_log_read(recording);
    inspection->python_missed = log->version == NULL;
    guint left_out = 0;
    for (guint i = 0; i < log->calls->len; i++)
        if (ulp_operator_kind(call_at(log, i)->name) == ULP_OPERATOR_AMBIGUOUS)
            ulp_operator_log_leave_out(log, ULP_UNCOVERED_AMBIGUOUS, call_at(log, i)->name);
    for (UlpUncovered reason = 0; reason < ULP_UNCOVERED_COUNT; reason++)
        left_out += log->uncovered[reason]->len;
    if (log->calls->len + left_out > 0 || (log->version != NULL && !log->finished))
        inspection->operators = g_steal_pointer(&log);
}

bool ulp_operators_check(UlpInspection *inspection, GError **error)
{
    const UlpRecording *first = inspection->recording;
    /* The CPU's operators must not stand in for OpenCL kernels that went unseen. */
    if (!first->pytorch_loaded || (first->launches == 0 && first->opencl_loaded))
        return true;
    ulp_inspection_step(inspection, _("Repeating its PyTorch operators on the CPU in f64…"));
    g_autofree char *keep =
        inspection->keep != NULL ? ulp_recording_operators_folder(inspection->keep) : NULL;
    inspection->operator_run = ulp_operators_run(inspection, NULL, keep, error);
    if (inspection->operator_run == NULL)
        return false;
    adopt(inspection, inspection->operator_run->recording);
    return true;
}

bool ulp_operators_have_fault(const UlpInspection *inspection)
{
    const UlpOperatorLog *log = inspection->operators;
    return log != NULL && (ulp_operator_first_special(log, (UlpShownSpecials){0}) != NULL ||
                           ulp_operator_first_beyond(log, ULP_DEGRADED) != NULL);
}

bool ulp_operators_load(UlpInspection *inspection, GError **error)
{
    g_autofree char *folder = ulp_recording_operators_folder(inspection->recording->folder);
    if (!g_file_test(folder, G_FILE_TEST_IS_DIR))
        return true;
    inspection->kept_operators = ulp_recording_read(folder, error);
    if (inspection->kept_operators == NULL)
        return false;
    adopt(inspection, inspection->kept_operators);
    return true;
}

typedef struct {
    guint logged, judged;  /* calls */
    double narrow_epsilon; /* of the least precise type; 0 if none is narrower than f32 */
    bool gpu, nan_came_in;
    const UlpOperatorCall *dropped_nan; /* the first that the program made and then got rid of */
} Summary;

static Summary summarize(const UlpOperatorLog *log)
{
    Summary summary = {0};
    const char *counted = "";
    for (guint i = 0; i < log->calls->len; i++) {
        const UlpOperatorCall *call = call_at(log, i);
        if (ulp_operator_error(call).judged && !g_str_equal(call->number, counted)) {
            summary.judged++;
            counted = call->number;
        }
        summary.logged += i == 0 || !g_str_equal(call->number, call_at(log, i - 1)->number);
        summary.gpu |= call->gpu;
        if (ulp_operator_is_narrow(call))
            summary.narrow_epsilon = fmax(summary.narrow_epsilon, call->epsilon);
        summary.nan_came_in |= call->input_nan && *call->origin == '\0';
        if (summary.dropped_nan == NULL && call->nan && !call->input_nan && call->absorbed)
            summary.dropped_nan = call;
    }
    return summary;
}

/* A forked worker, as of a DataLoader, ends without giving its count. */
static double count_calls(const UlpOperatorLog *log, const Summary *summary)
{
    return fmax(log->seen, summary->logged);
}

static bool was_cut_short(const UlpInspection *inspection)
{
    return !inspection->operators->finished ||
           (inspection->operator_run != NULL && inspection->operator_run->failure != NULL);
}

/* Random and ambiguous operators have no one right result, so they leave nothing open. */
static bool is_complete(const UlpInspection *inspection, const Summary *summary)
{
    bool complete = summary->judged > 0 && !was_cut_short(inspection);
    for (UlpUncovered reason = ULP_UNCOVERED_COMPILED; reason < ULP_UNCOVERED_COUNT; reason++)
        complete &= inspection->operators->uncovered[reason]->len == 0;
    return complete;
}

static void conclude_uncompared(UlpInspection *inspection, const Summary *summary)
{
    const bool complete = is_complete(inspection, summary);
    UlpFinding *finding = ulp_inspection_add_finding(
        inspection, complete ? ULP_CAUSE_NONE : ULP_CAUSE_UNKNOWN,
        complete ? ULP_ACCURATE : ULP_DEGRADED, "%s",
        !complete ? _("There is no verdict: not all of the program's PyTorch operators could be "
                      "checked. No fault was seen in the others.")
        : summary->gpu
            ? _("Each PyTorch operator that was repeated on the CPU in f64 is within rounding.")
            : _("The program ran no operator on a GPU. Each one that was repeated in f64 is "
                "within rounding."));
    ulp_finding_add_detail(finding, "%s",
                           inspection->unseeded
                               ? _("Its output was not compared, since it draws random numbers "
                                   "without a seed. Call torch.manual_seed to have that done.")
                               : _("Whether its output is right was not tested."));
}

/* In one array, the small values that cancellation leaves are as far off as the large ones. Printed
 * numbers may have nothing to do with each other, so each must be close too. */
static bool differs_within(const UlpInspection *inspection, double of_peak, double of_each)
{
    const UlpDifference *difference = inspection->comparison->difference;
    const bool one_array = g_strv_length(inspection->runner->outputs) == 1;
    return inspection->whole.special == 0 && inspection->whole.flushed == 0 &&
           difference->largest_difference <= of_peak * difference->peak &&
           (one_array || inspection->whole.error <= of_each);
}

static void conclude_difference(UlpInspection *inspection, const Summary *summary)
{
    const UlpOperatorLog *log = inspection->operators;
    const bool sound = ulp_operator_first_beyond(log, ULP_DEGRADED) == NULL;
    UlpCause cause = ULP_CAUSE_ILL_CONDITIONED;
    UlpGrade grade = inspection->whole.grade;
    const char *reading = _("The program may magnify rounding errors, break a tie in another way, "
                            "or compute something else there.");
    const char *test = _("Run both sides in f64, and see whether the difference goes.");
    const double digits = ulp_grade_threshold(ULP_F32, ULP_DEGRADED);
    if (sound && is_complete(inspection, summary) &&
        differs_within(inspection, digits, 10 * digits)) {
        cause = ULP_CAUSE_OPERATION_ORDER;
        grade = ULP_ACCURATE;
        reading = _("Against the output's largest value, that is only in the last digits.");
    } else if (summary->gpu && log->uncovered[ULP_UNCOVERED_RANDOM]->len > 0) {
        cause = ULP_CAUSE_DIFFERENT_INPUTS;
        reading = _("It draws random numbers on the GPU, where the same seed gives other numbers "
                    "than on the CPU.");
        test =
            _("Draw them on the CPU and move them over, turn dropout off, and inspect it again.");
    } else if (!is_complete(inspection, summary)) {
        cause = ULP_CAUSE_UNKNOWN;
        reading = _("The cause may lie in an operator that could not be checked.");
        test = _("Run it without the parts that were not checked, and inspect it again.");
    } else if (summary->narrow_epsilon > 0) {
        const double usual =
            NARROW_EPSILONS * fmin(summary->narrow_epsilon, (double)ulp_unit(ULP_BF16, 1));
        if (sound && differs_within(inspection, usual, usual))
            grade = MIN(grade, ULP_DEGRADED);
        cause = ULP_CAUSE_REDUCED_PRECISION;
        reading = _("Some operators work in 16 bits or fewer, and their rounding may add up.");
        test = _("Turn autocast off, keep the model in float32, and inspect it again.");
    }
    g_autofree char *lead = ulp_inspection_lead(inspection);
    UlpFinding *finding =
        ulp_inspection_add_finding(inspection, cause, grade, "%s %s", lead, reading);
    if (sound)
        ulp_finding_add_detail(finding, "%s",
                               _("No operator that was repeated is beyond rounding."));
    finding->rivals = ULP_CAUSE_BIT(ULP_CAUSE_DIFFERENT_CODE) |
                      ULP_CAUSE_BIT(ULP_CAUSE_DIFFERENT_DEFINITION) |
                      ULP_CAUSE_BIT(ULP_CAUSE_DIFFERENT_INPUTS) |
                      ULP_CAUSE_BIT(grade == ULP_ACCURATE ? ULP_CAUSE_LIBRARY_ROUNDING
                                                          : ULP_CAUSE_ILL_CONDITIONED);
    finding->deciding_test = g_strdup(test);
}

bool ulp_operators_alter_output(const UlpInspection *inspection)
{
    const UlpProgramRun *run = inspection->operator_run;
    if (inspection->runs == NULL || run->failure != NULL)
        return false;
    if (inspection->reference != NULL) {
        const UlpGap left = ulp_inspection_gap(inspection, inspection->reference, run);
        return inspection->whole.grade != ULP_ACCURATE &&
               ulp_gap_removed(&inspection->whole, &left) >= hidden_share;
    }
    /* The check itself changes printed figures of memory, and perhaps 16-bit roundings. */
    return *inspection->runner->outputs != NULL &&
           summarize(inspection->operators).narrow_epsilon == 0 &&
           ulp_inspection_gap(inspection, inspection->first->outputs, run).grade == ULP_BROKEN;
}

static void conclude_altered(UlpInspection *inspection)
{
    const bool compared = inspection->reference != NULL;
    g_autofree char *lead = compared ? ulp_inspection_lead(inspection) : NULL;
    g_autofree char *seen =
        compared ? g_strdup_printf(_("%s Most of that goes while its operators are checked."), lead)
                 : g_strdup(_("The program's output changes while its operators are checked."));
    UlpFinding *finding = ulp_inspection_add_finding(
        inspection, ULP_CAUSE_NONDETERMINISM, compared ? inspection->whole.grade : ULP_DEGRADED,
        "%s %s", seen,
        _("The check waits for the GPU, so the program may read a result before it is ready."));
    finding->rivals = ULP_CAUSE_BIT(ULP_CAUSE_DIFFERENT_CODE) |
                      ULP_CAUSE_BIT(ULP_CAUSE_UNWRITTEN_OUTPUT) |
                      ULP_CAUSE_BIT(ULP_CAUSE_OPERATION_ORDER);
    finding->deciding_test =
        g_strdup(_("Call torch.cuda.synchronize() after each copy with non_blocking=True and each "
                   "use of another stream, and inspect it again."));
}

void ulp_operators_conclude(UlpInspection *inspection)
{
    const Summary summary = summarize(inspection->operators);
    if (ulp_operators_alter_output(inspection))
        conclude_altered(inspection);
    else if (inspection->reference != NULL && inspection->whole.grade != ULP_ACCURATE)
        conclude_difference(inspection, &summary);
    else
        conclude_uncompared(inspection, &summary);
}

static void name_uncovered(const UlpOperatorLog *log, UlpFinding *finding)
{
    static const char *const leads[ULP_UNCOVERED_COUNT] = {
        [ULP_UNCOVERED_RANDOM] = N_("Not checked, since they are random:"),
        [ULP_UNCOVERED_AMBIGUOUS] = N_("Not checked, since more than one result is right:"),
        [ULP_UNCOVERED_COMPILED] = N_("Compiled graphs were not checked:"),
        [ULP_UNCOVERED_GRAPH] = N_("Not checked within a CUDA graph:"),
        [ULP_UNCOVERED_FOREIGN] = N_("Not checked, since they are an extension's:"),
        [ULP_UNCOVERED_LAYOUT] = N_("Not checked on sparse, nested, quantized or wrapped tensors:"),
        [ULP_UNCOVERED_LARGE] = N_("Not checked where they were larger than --size-limit:"),
        [ULP_UNCOVERED_FAILED] = N_("Not checked, since they have no CPU form in f64:"),
    };
    for (UlpUncovered reason = 0; reason < ULP_UNCOVERED_COUNT; reason++) {
        g_autofree char *names = ulp_brief_list(log->uncovered[reason]);
        if (*names != '\0')
            ulp_finding_add_detail(finding, "%s %s.", _(leads[reason]), names);
    }
}

void ulp_operators_describe(const UlpInspection *inspection, UlpFinding *finding)
{
    const UlpOperatorLog *log = inspection->operators;
    if (inspection->python_missed)
        ulp_finding_add_detail(finding, "%s",
                               _("It uses PyTorch, but its operators could not be reached. Python "
                                 "must run without -I, -E and -S, and keep the PYTHONPATH that it "
                                 "is given."));
    if (log == NULL)
        return;
    const Summary summary = summarize(log);
    ulp_finding_add_detail(
        finding,
        _("Operator calls that were repeated in f64: %u of %.0f. Integer "
          "results, and kernels launched outside PyTorch's operators, were not."),
        summary.judged, count_calls(log, &summary));
    if (log->seen > summary.logged)
        ulp_finding_add_detail(
            finding, "%s",
            _("Later calls from one place were only sampled. In the others, only "
              "a NaN or an infinity would be seen."));
    if (!summary.gpu && log->calls->len > 0 && finding->cause != ULP_CAUSE_NONE)
        ulp_finding_add_detail(finding, "%s",
                               _("It ran no operator on a GPU, so these are the CPU's."));
    name_uncovered(log, finding);
    if (summary.nan_came_in)
        ulp_finding_add_detail(finding, "%s",
                               _("Some inputs held a NaN that no checked operator made. Calls that "
                                 "take a NaN were not checked."));
    if (summary.dropped_nan != NULL && finding->grade == ULP_ACCURATE)
        ulp_finding_add_detail(finding, _("A NaN from %s at %s:%u was later replaced or left out."),
                               summary.dropped_nan->name, summary.dropped_nan->file,
                               summary.dropped_nan->line);
    if (inspection->first != NULL && inspection->first->failure != NULL)
        ulp_finding_add_detail(finding,
                               _("As it is, the program fails, so its output was not compared. %s"),
                               inspection->first->failure);
    else if (was_cut_short(inspection))
        ulp_finding_add_detail(finding, _("The run that repeats operators was cut short. %s"),
                               inspection->operator_run != NULL &&
                                       inspection->operator_run->failure != NULL
                                   ? inspection->operator_run->failure
                                   : _("Python did not exit in the usual way."));
}

typedef struct {
    const char *name;
    guint results;
    UlpOperatorError worst; /* against its bound */
} Row;

static double share_of_bound(const UlpOperatorError *error)
{
    return error->error > 0 ? error->error / error->bound : 0;
}

static int worst_first(gconstpointer first, gconstpointer second)
{
    const double a = share_of_bound(&((const Row *)first)->worst);
    const double b = share_of_bound(&((const Row *)second)->worst);
    return (a < b) - (a > b);
}

void ulp_operators_list(const UlpInspection *inspection)
{
    const UlpOperatorLog *log = inspection->operators;
    if (log == NULL)
        return;
    g_autoptr(GArray) rows = g_array_new(FALSE, TRUE, sizeof(Row));
    for (guint i = 0; i < log->calls->len; i++) {
        const UlpOperatorError error = ulp_operator_error(call_at(log, i));
        if (!error.judged)
            continue;
        guint at = 0;
        while (at < rows->len &&
               !g_str_equal(g_array_index(rows, Row, at).name, call_at(log, i)->name))
            at++;
        g_array_set_size(rows, MAX(rows->len, at + 1));
        Row *row = &g_array_index(rows, Row, at);
        row->name = call_at(log, i)->name;
        row->results++;
        row->worst = share_of_bound(&error) >= share_of_bound(&row->worst) ? error : row->worst;
    }
    g_array_sort(rows, worst_first);
    g_array_set_size(rows, MIN(rows->len, MOST_ROWS));
    /* An exact result is near no bound. */
    while (rows->len > 1 && g_array_index(rows, Row, rows->len - 1).worst.error == 0)
        g_array_set_size(rows, rows->len - 1);
    UlpResult *result = inspection->result;
    const Summary summary = summarize(log);
    ulp_result_add_text(result, "pytorch", "PyTorch", log->version);
    ulp_result_add_number(result, "operator_calls", _("Operator calls"), ULP_KIND_COUNT,
                          count_calls(log, &summary));
    ulp_result_add_number(result, "repeated", _("Repeated in f64"), ULP_KIND_COUNT, summary.judged);
    UlpTable *table =
        ulp_result_add_table(result, "operators", _("Operators nearest their bounds"));
    UlpColumn *names = ulp_table_add_column(table, "operator", _("Operator"), ULP_KIND_TEXT);
    UlpColumn *counts = ulp_table_add_column(table, "results", _("Results"), ULP_KIND_COUNT);
    UlpColumn *errors = ulp_table_add_column(table, "error", _("Worst error"), ULP_KIND_MEASURE);
    UlpColumn *bounds = ulp_table_add_column(table, "bound", _("Its bound"), ULP_KIND_MEASURE);
    for (guint i = 0; i < rows->len; i++) {
        const Row *row = &g_array_index(rows, Row, i);
        ulp_column_add_text(names, row->name);
        ulp_column_add(counts, row->results);
        ulp_column_add(errors, ulp_trim(row->worst.error));
        ulp_column_add(bounds, ulp_trim(row->worst.bound));
    }
}
