/* Part of sanitized builds only. What libraries allocate while they load is not counted as a leak:
 * GLib drops its first table of quarks on purpose when it outgrows it, and no suppression can name
 * a function of a library that has neither symbols nor frame pointers. */

/* From <sanitizer/lsan_interface.h>, which clang-tidy has only with clang's sanitizers. */
void __lsan_disable(void);
void __lsan_enable(void);

/* Runs before any library's constructor. */
__attribute__((used, section(".preinit_array"))) static void (*const stop_counting)(void) =
    __lsan_disable;

/* Runs after them all, and before the program's own. */
__attribute__((constructor(101))) static void start_counting(void)
{
    __lsan_enable();
}
