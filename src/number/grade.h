/* How much an error matters, whatever a vendor allows. */
#pragma once

#include "number/format.h"

/* In order: a greater grade is a worse one. */
typedef enum {
    ULP_ACCURATE,
    ULP_DEGRADED,
    ULP_BROKEN,
} UlpGrade;

const char *ulp_grade_name(UlpGrade grade);  /* as in reports: "degraded" */
const char *ulp_grade_title(UlpGrade grade); /* translated */
bool ulp_grade_parse(const char *name, UlpGrade *grade);

/* |got - exact| / max(|exact|, floor); 0 where the two are equal. */
double ulp_scaled_error(double got, long double exact, double floor);

/* The floors for a sweep whose largest finite |exact| is `peak`. The one that grades is capped,
 * since a huge peak would hide any fault. Nor is it below the type's smallest normal number, where
 * rounding alone would make one. */
double ulp_scaled_floor(double peak);
double ulp_graded_floor(UlpType type, double peak);

/* The graded error above which a result is `grade` (degraded or broken). */
double ulp_grade_threshold(UlpType type, UlpGrade grade);
UlpGrade ulp_grade_of(UlpType type, double graded_error);
