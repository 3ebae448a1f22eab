/* Part of sanitized builds only. What libraries allocate while they load is not counted as a leak:
 * GLib drops its first table of quarks on purpose when it outgrows it, and no suppression can name
 * a function of a library that has neither symbols nor frame pointers. */
#include <sanitizer/lsan_interface.h>

/* Runs before any library's constructor. */
__attribute__((used, section(".preinit_array"))) static void (*const stop_counting)(void) =
    __lsan_disable;

/* Runs after them all, and before the program's own. */
__attribute__((constructor(101))) static void start_counting(void)
{
    __lsan_enable();
}
