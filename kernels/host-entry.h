/* How the worker calls a kernel that was compiled for the host. */
#pragma once

#include <stdint.h>

typedef union {
    void *buffer; /* of whatever type the kernel takes */
    uint32_t as_uint;
    float as_f32;
    double as_f64;
} HostArgument;

typedef struct HostGroup HostGroup;

struct HostGroup {
    const HostArgument *arguments;
    uint32_t id;
    uint32_t size;
    uint32_t global_size;
    /* Returns once every item of the group has called it or ended. */
    void (*barrier)(const HostGroup *group);
};

/* Exported as ulp_entry_NAME_BITS_FORCED. It runs the items from `first` up to `end` of one group;
 * where `has_barriers`, each item needs a call, and a stack, of its own. */
typedef struct {
    void (*run)(const HostGroup *group, uint32_t first, uint32_t end);
    int has_barriers;
} HostEntry;
