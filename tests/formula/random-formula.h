/* Formulas and inputs that try every function, operator and corner. */
#pragma once

#include "number/format.h"

#include <glib.h>

/* Over x and y, at most `depth` operations deep. */
char *random_formula(GRand *random, int depth);

/* An ordinary number, any bit pattern, or a special value. */
double random_input(GRand *random, UlpType type);
