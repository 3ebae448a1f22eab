/* Makes GLSL of the project's kernels, as far as macros cannot: a shader for each KERNEL, with
 * casts, literals, enums, typedefs and pointers rewritten. A user's shader never passes through
 * here.
 *
 * Beyond kernels/prelude.h, a kernel keeps to these rules:
 *
 *   - A condition is a bool, never an integer; an initializer names every member.
 *   - A GLOBAL pointer becomes an index into the kernel's buffer of the same name. It may be passed
 *     on, kept in a struct and added to, and is read or written only as name[index].
 *   - Any other pointer is a parameter, which becomes a copy, in and out. It is passed as
 *     &name, and used with ->. */
#pragma once

#include <glib.h>

enum {
    /* The push constants start with two uints: the dispatch's first group, and the launch's count.
     */
    TRANSLATED_CONSTANTS = 2,
};

typedef struct {
    char *name;
    char *source;
} TranslatedKernel;

/* What must be done before GLSL's preprocessor can read the source. `defines` go before it. */
char *translate_prepare(const char *source, const char *defines);

/* A TranslatedKernel for each KERNEL in the preprocessor's output. */
GArray *translate_kernels(const char *expanded);
