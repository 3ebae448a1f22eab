/* Saved reports from real devices, compiled in. */
#pragma once

#include "model/report.h"

typedef struct {
    const char *name;
    const char *title; /* pass through gettext */
    const char *help;  /* one line; pass through gettext */
} UlpExample;

/* The last has a NULL name. */
const UlpExample *ulp_examples(void);

UlpReport *ulp_example_open(const UlpExample *example, GError **error);
