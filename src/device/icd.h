/* Finds the OpenCL drivers that are registered, as the loaders would. */
#pragma once

#include <glib.h>

typedef struct {
    char *library;
    char *origin; /* the ICD file, or the variable */
} UlpIcd;

/* UlpIcd, without duplicates: those of OCL_ICD_FILENAMES, then those of OCL_ICD_VENDORS or else
 * /etc/OpenCL/vendors, sorted by file name. */
GArray *ulp_icd_list(void);
