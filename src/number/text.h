/* Single numbers as text, the same in every locale. */
#pragma once

#include "number/format.h"

/* Returned by value, so that `ulp_hex(x).text` can stand in an argument list. */
typedef struct {
    char text[40];
} UlpNumberText;

/* A C hex float, "nan", "inf" or "-inf". */
UlpNumberText ulp_hex(double value);

/* The fewest digits that read back as `value` in `type`. */
UlpNumberText ulp_decimal(UlpType type, double value);

/* An error figure for people, to four digits: "1.931", "2.44e-4". */
UlpNumberText ulp_brief(double value);

/* Rounded to the digits that ulp_brief shows, which keeps plot data short in a report. */
double ulp_trim(double value);

/* Reads a whole string as a decimal or hex float, "nan", "inf", "pi" or a power such as "2^-126",
 * with an optional sign and "f", and rounds it once to `type`. */
bool ulp_number_parse(UlpType type, const char *text, double *value);
