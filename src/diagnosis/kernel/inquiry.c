#include "diagnosis/kernel/inquiry.h"

#include "number/text.h"

#include <glib/gi18n.h>
#include <math.h>

enum {
    /* A change counts if it is this many times the largest between repeated runs. */
    NOISE_FACTOR = 16,
    LISTED_VALUES = 8,
};

void ulp_change_clear(UlpChange *change)
{
    g_clear_pointer(&change->difference, ulp_difference_free);
}

void ulp_inquiry_start(UlpInquiry *inquiry, const char *title)
{
    inquiry->result = ulp_result_new(inquiry->request, title);
    ulp_request_set_device(inquiry->result->request, ulp_device_info(inquiry->asked.device)->id);
    inquiry->findings = g_ptr_array_new_with_free_func((GDestroyNotify)ulp_finding_unref);
    inquiry->runs = ulp_result_add_table(inquiry->result, "runs", _("Runs"));
    ulp_table_add_column(inquiry->runs, "conditions", _("Conditions"), ULP_KIND_TEXT);
    ulp_table_add_column(inquiry->runs, "outcome", _("Output"), ULP_KIND_TEXT);
    ulp_table_add_column(inquiry->runs, "different", _("Values changed"), ULP_KIND_COUNT);
    ulp_table_add_column(inquiry->runs, "max_difference", _("By up to"), ULP_KIND_MEASURE);
}

void ulp_inquiry_clear(UlpInquiry *inquiry)
{
    g_clear_pointer(&inquiry->result, ulp_result_unref);
    g_clear_pointer(&inquiry->findings, g_ptr_array_unref);
    g_clear_pointer(&inquiry->plotted, ulp_difference_free);
    g_clear_pointer(&inquiry->plotted_names[0], g_free);
    g_clear_pointer(&inquiry->plotted_names[1], g_free);
}

UlpChange ulp_inquiry_change(const UlpInquiry *inquiry, const UlpOutcome *first,
                             const UlpOutcome *second)
{
    const GArray *arguments = inquiry->bench->arguments;
    UlpChange worst = {0};
    for (guint i = 0; i < arguments->len; i++) {
        const UlpKernelArgument *argument = &g_array_index(arguments, UlpKernelArgument, i);
        if (first->outputs[i] == NULL || memcmp(first->outputs[i], second->outputs[i],
                                                argument->count * argument->element.size) == 0)
            continue;
        g_autoptr(UlpDifference) difference =
            ulp_bench_difference(inquiry->bench, i, first, second);
        const UlpGrade grade = ulp_difference_grade(difference);
        const bool within_noise = inquiry->varies &&
                                  grade == ulp_difference_finite_grade(difference) &&
                                  ulp_difference_error(difference) <= NOISE_FACTOR * inquiry->noise;
        if (difference->different > 0 && !within_noise &&
            (worst.difference == NULL || grade > worst.grade)) {
            ulp_change_clear(&worst);
            worst = (UlpChange){g_steal_pointer(&difference), i, grade};
        }
    }
    return worst;
}

void ulp_inquiry_list(UlpInquiry *inquiry, const char *conditions, const char *failure,
                      const UlpChange *change)
{
    const UlpDifference *difference = change != NULL ? change->difference : NULL;
    const char *outcome = failure != NULL ? failure
                          : difference == NULL
                              ? inquiry->varies ? _("as between repeats") : _("the same")
                          : change->grade == ULP_ACCURATE ? _("changed slightly")
                                                          : _("changed");
    const GPtrArray *columns = inquiry->runs->columns;
    ulp_column_add_text(columns->pdata[0], conditions);
    ulp_column_add_text(columns->pdata[1], outcome);
    ulp_column_add(columns->pdata[2], difference != NULL ? (double)difference->different : NAN);
    ulp_column_add(columns->pdata[3], difference != NULL && difference->largest_difference > 0
                                          ? difference->largest_difference
                                          : NAN);
}

bool ulp_inquiry_try(UlpInquiry *inquiry, const UlpTrial *trial, const char *conditions,
                     UlpChange *change, UlpOutcome **outcome, GError **error)
{
    g_autoptr(UlpOutcome) tried = ulp_bench_run(inquiry->bench, trial, NULL);
    if (g_cancellable_set_error_if_cancelled(inquiry->job->cancellable, error))
        return false;
    const bool ran = tried != NULL && tried->failure == NULL;
    const char *failure = tried == NULL            ? _("could not be built or started")
                          : tried->timed_out       ? _("did not end")
                          : tried->failure != NULL ? _("crashed")
                                                   : NULL;
    if (ran)
        *change = ulp_inquiry_change(inquiry, inquiry->outcome, tried);
    ulp_inquiry_list(inquiry, conditions, failure, change);
    if (outcome != NULL && ran)
        *outcome = g_steal_pointer(&tried);
    return true;
}

static bool outranks(const UlpFinding *finding, const UlpFinding *other)
{
    if (finding->in_force != other->in_force)
        return finding->in_force;
    return finding->grade > other->grade || finding->cause == ULP_CAUSE_NONE;
}

UlpFinding *ulp_inquiry_find(UlpInquiry *inquiry, UlpCause cause, UlpGrade grade, bool in_force,
                             const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *summary = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    UlpFinding *finding = ulp_finding_new(cause, grade, inquiry->result, "%s", summary);
    finding->in_force = in_force;
    guint place = 0;
    while (place < inquiry->findings->len && !outranks(finding, inquiry->findings->pdata[place]))
        place++;
    g_ptr_array_insert(inquiry->findings, (gint)place, finding);
    return finding;
}

void ulp_inquiry_show(UlpInquiry *inquiry, UlpFinding *finding, UlpChange *change,
                      const char *first_name, const char *second_name)
{
    const UlpDifference *difference = change->difference;
    const UlpWitness *witness = difference->largest_difference > 0 &&
                                        change->grade == ulp_difference_finite_grade(difference)
                                    ? &difference->largest
                                    : &difference->listed[0];
    const UlpType type = difference->shape.type;
    ulp_finding_add_detail(finding,
                           ngettext("Argument %u differs in %zu of its %zu value. At index %zu it "
                                    "is %s (%s) against %s (%s).",
                                    "Argument %u differs in %zu of its %zu values. At index %zu it "
                                    "is %s (%s) against %s (%s).",
                                    difference->shape.count),
                           change->argument + 1, difference->different, difference->shape.count,
                           witness->index, ulp_decimal(type, witness->values[0]).text, first_name,
                           ulp_decimal(type, witness->values[1]).text, second_name);
    ulp_inquiry_plot(inquiry, finding, change, first_name, second_name);
}

void ulp_inquiry_plot(UlpInquiry *inquiry, const UlpFinding *finding, UlpChange *change,
                      const char *first_name, const char *second_name)
{
    if (inquiry->plotted != NULL && !outranks(finding, inquiry->plotted_finding))
        return;
    g_clear_pointer(&inquiry->plotted, ulp_difference_free);
    inquiry->plotted = g_steal_pointer(&change->difference);
    inquiry->plotted_finding = finding;
    for (int i = 0; i < 2; i++) {
        g_free(inquiry->plotted_names[i]);
        inquiry->plotted_names[i] = g_strdup(i == 0 ? first_name : second_name);
    }
}

static void list_outputs(UlpInquiry *inquiry)
{
    const GArray *arguments = inquiry->bench->arguments;
    UlpTable *table =
        ulp_result_add_table(inquiry->result, "outputs", _("The first values of the output"));
    for (guint i = 0; i < arguments->len; i++) {
        const UlpKernelArgument *argument = &g_array_index(arguments, UlpKernelArgument, i);
        if (inquiry->outcome->outputs[i] == NULL)
            continue;
        double values[LISTED_VALUES];
        const size_t count = MIN(argument->count, LISTED_VALUES);
        ulp_element_decode(argument->element, inquiry->outcome->outputs[i], count, values);
        g_autofree char *name = g_strdup_printf("argument_%u", i + 1);
        g_autofree char *label = g_strdup_printf(_("Argument %u"), i + 1);
        const bool whole = argument->element.kind >= ULP_ELEMENT_SIGNED;
        ulp_column_add_all(
            ulp_table_add_column(table, name, label, whole ? ULP_KIND_COUNT : ULP_KIND_FLOAT),
            values, count);
        /* Floats are shown in the result's type, so it must hold them all. */
        if (!whole && argument->element.size == sizeof(double))
            inquiry->result->request->type = ULP_F64;
        if (inquiry->plotted == NULL) {
            inquiry->plotted =
                ulp_bench_difference(inquiry->bench, i, inquiry->outcome, inquiry->outcome);
            inquiry->plotted_names[0] = g_steal_pointer(&label);
        }
    }
}

void ulp_inquiry_finish(UlpInquiry *inquiry)
{
    const UlpBench *bench = inquiry->bench;
    if (inquiry->outcome->failure == NULL) {
        list_outputs(inquiry);
        ulp_difference_draw(inquiry->plotted, (const char *const *)inquiry->plotted_names,
                            inquiry->result);
    }
    if (*bench->log != '\0')
        ulp_result_add_listing(inquiry->result, "log", _("Build log"), bench->log);
    if (*bench->assembly != '\0')
        ulp_result_add_listing(inquiry->result, "ptx", _("Generated PTX"), bench->assembly);
    ulp_report_add_result(inquiry->job->report, inquiry->result);
    for (guint i = 0; i < inquiry->findings->len; i++)
        ulp_report_add_finding(inquiry->job->report, inquiry->findings->pdata[i]);
}
