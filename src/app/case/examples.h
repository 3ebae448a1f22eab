/* Worked examples. They hold only inputs: every verdict is found afresh. */
#pragma once

#include "model/device-info.h"
#include "model/request.h"

typedef struct UlpCaseExample UlpCaseExample;

struct UlpCaseExample {
    const char *tool;
    const char *name;  /* for `--set example=NAME` */
    const char *title; /* pass through gettext */
    /* NAME, VALUE, and so on. A data parameter's value is its text. A
     * kernel's source is OpenCL C. */
    const char *values[14];
    void (*generate)(UlpRequest *request); /* adds data that is too long to write out; or NULL */
};

/* The last has a NULL tool. */
extern const UlpCaseExample ulp_case_examples[];

/* A kernel comes in the language of `api`. */
UlpRequest *ulp_case_example_request(const UlpCaseExample *example, UlpApi api);
