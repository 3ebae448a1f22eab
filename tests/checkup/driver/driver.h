/* An OpenCL driver for tests. It wraps a real one, and misbehaves as these variables ask:
 *
 * TEST_DRIVER_REAL     the library to wrap
 * TEST_DRIVER_POSE     a list of: gpu, no-f64, deaf (the real compiler gets no math flag),
 *                      name=TEXT, vendor=NUMBER, 1.1 (its version), no-compiler, narrow (groups of
 *                      DRIVER_NARROW_GROUP at most), aborts (events say that kernels failed)
 * TEST_DRIVER_FAULTS   a list of FAULT[:NEEDS[:UNLESS]]: the fault is planted in each program whose
 *                      options hold the text NEEDS and not UNLESS. faults.c has the names.
 * TEST_DRIVER_CALLS    a list of CALL:ACTION[:TIME]. The action is crash, hang, print, fail,
 *                      no-memory, or skip (report success and do nothing, which leaves a launch's
 *                      output unwritten). TIME picks one call, counted from 1 in each process.
 * TEST_DRIVER_WHEN     limits those actions to programs whose options or source hold this text
 * TEST_DRIVER_WITNESS  a file that gets the process's ID just before each action
 *
 * Lists are separated by commas. tests/checkup/wrapped.h sets it all up. */
#pragma once

#define CL_TARGET_OPENCL_VERSION 300
#define CL_USE_DEPRECATED_OPENCL_1_1_APIS
#include <CL/cl_icd.h>
#include <glib.h>
#include <stdbool.h>

enum {
    DRIVER_NARROW_GROUP = 16,
};

/* The wrapped driver's own entry points. */
extern cl_icd_dispatch driver_real;

/* The items of the list in a variable; empty if it is not set. */
GStrv driver_list(const char *variable);

/* calls.c: puts the wrappers into a dispatch table. */
void driver_wrap_calls(cl_icd_dispatch *table);

/* pose.c: the text after "NAME=" in the pose, "" for a plain NAME, or NULL. */
char *driver_pose(const char *name);
bool driver_poses(const char *name);
cl_int driver_device_ids(cl_platform_id platform, cl_device_type type, cl_uint room,
                         cl_device_id *devices, cl_uint *count);
cl_int driver_device_info(cl_device_id device, cl_device_info name, size_t room, void *value,
                          size_t *size);

/* faults.c: what the real compiler gets. */
char *driver_edit_source(const char *source);
char *driver_edit_options(const char *options);
