/* An OpenCL driver that goes wrong as it loads, in the way that FAULT names. */
#include <signal.h>
#include <stdio.h>
#include <unistd.h>

typedef enum {
    FAULT_CRASH,
    FAULT_HANG,
    FAULT_EMPTY,
} Fault;

__attribute__((constructor)) static void load(void)
{
    const Fault fault = FAULT;
    puts("a driver's chatter");
    fflush(stdout);
    if (fault == FAULT_CRASH)
        raise(SIGKILL);
    if (fault == FAULT_HANG)
        for (;;)
            pause();
}
