#include "model/report.h"

static void problem_free(UlpProblem *problem)
{
    g_free(problem->driver);
    g_free(problem->summary);
    g_free(problem);
}

UlpReport *ulp_report_new(void)
{
    UlpReport *report = g_atomic_rc_box_new(UlpReport);
    *report = (UlpReport){
        .system = g_ptr_array_new_with_free_func((GDestroyNotify)ulp_setting_free),
        .requests = ulp_request_array_new(),
        .devices = g_ptr_array_new_with_free_func((GDestroyNotify)ulp_device_info_unref),
        .problems = g_ptr_array_new_with_free_func((GDestroyNotify)problem_free),
        .results = g_ptr_array_new_with_free_func((GDestroyNotify)ulp_result_unref),
        .findings = g_ptr_array_new_with_free_func((GDestroyNotify)ulp_finding_unref),
    };
    return report;
}

UlpReport *ulp_report_copy(const UlpReport *report)
{
    UlpReport *copy = ulp_report_new();
    copy->note = g_strdup(report->note);
    ulp_report_append(copy, report);
    return copy;
}

UlpReport *ulp_report_ref(UlpReport *report)
{
    return g_atomic_rc_box_acquire(report);
}

static void report_clear(UlpReport *report)
{
    g_free(report->note);
    g_ptr_array_unref(report->system);
    g_ptr_array_unref(report->requests);
    g_ptr_array_unref(report->devices);
    g_ptr_array_unref(report->problems);
    g_ptr_array_unref(report->results);
    g_ptr_array_unref(report->findings);
}

void ulp_report_unref(UlpReport *report)
{
    g_atomic_rc_box_release_full(report, (GDestroyNotify)report_clear);
}

void ulp_report_add_system(UlpReport *report, const char *name, const char *value)
{
    for (guint i = 0; i < report->system->len; i++) {
        const UlpSetting *setting = report->system->pdata[i];
        if (g_str_equal(setting->name, name))
            return;
    }
    g_ptr_array_add(report->system, ulp_setting_new(name, value));
}

void ulp_report_add_device(UlpReport *report, UlpDeviceInfo *device)
{
    ulp_device_info_ref(device);
    for (guint i = 0; i < report->devices->len; i++) {
        UlpDeviceInfo *listed = report->devices->pdata[i];
        if (g_str_equal(listed->id, device->id)) {
            report->devices->pdata[i] = device;
            ulp_device_info_unref(listed);
            return;
        }
    }
    g_ptr_array_add(report->devices, device);
}

void ulp_report_add_problem(UlpReport *report, UlpCause cause, const char *driver,
                            const char *summary)
{
    for (guint i = 0; i < report->problems->len; i++) {
        const UlpProblem *listed = report->problems->pdata[i];
        if (g_str_equal(listed->driver, driver) && g_str_equal(listed->summary, summary))
            return;
    }
    UlpProblem *problem = g_new(UlpProblem, 1);
    *problem = (UlpProblem){cause, g_strdup(driver), g_strdup(summary)};
    g_ptr_array_add(report->problems, problem);
}

void ulp_report_add_result(UlpReport *report, UlpResult *result)
{
    if (!g_ptr_array_find(report->results, result, NULL))
        g_ptr_array_add(report->results, ulp_result_ref(result));
}

void ulp_report_add_finding(UlpReport *report, UlpFinding *finding)
{
    for (guint i = 0; i < finding->results->len; i++)
        ulp_report_add_result(report, finding->results->pdata[i]);
    if (!g_ptr_array_find(report->findings, finding, NULL))
        g_ptr_array_add(report->findings, ulp_finding_ref(finding));
}

void ulp_report_append(UlpReport *report, const UlpReport *other)
{
    for (guint i = 0; i < other->system->len; i++) {
        const UlpSetting *setting = other->system->pdata[i];
        ulp_report_add_system(report, setting->name, setting->value);
    }
    for (guint i = 0; i < other->requests->len; i++)
        g_ptr_array_add(report->requests, ulp_request_copy(other->requests->pdata[i]));
    for (guint i = 0; i < other->devices->len; i++)
        ulp_report_add_device(report, other->devices->pdata[i]);
    for (guint i = 0; i < other->problems->len; i++) {
        const UlpProblem *problem = other->problems->pdata[i];
        ulp_report_add_problem(report, problem->cause, problem->driver, problem->summary);
    }
    for (guint i = 0; i < other->results->len; i++)
        ulp_report_add_result(report, other->results->pdata[i]);
    for (guint i = 0; i < other->findings->len; i++)
        ulp_report_add_finding(report, other->findings->pdata[i]);
}

const UlpDeviceInfo *ulp_report_device(const UlpReport *report, const char *id)
{
    for (guint i = 0; i < report->devices->len; i++) {
        const UlpDeviceInfo *device = report->devices->pdata[i];
        if (g_strcmp0(device->id, id) == 0)
            return device;
    }
    return NULL;
}

UlpGrade ulp_report_grade(const UlpReport *report)
{
    UlpGrade worst = ULP_ACCURATE;
    for (guint i = 0; i < report->findings->len; i++) {
        const UlpFinding *finding = report->findings->pdata[i];
        if (finding->in_force)
            worst = MAX(worst, finding->grade);
    }
    return worst;
}
