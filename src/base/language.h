/* The user's language, with numbers that read the same in every locale. */
#pragma once

#include <stdbool.h>

/* Call first in main(). Takes the user's locale but keeps the decimal point, so that printf and
 * strtod mean the same everywhere. Without `translate`, messages stay English. */
void ulp_language_init(bool translate);
