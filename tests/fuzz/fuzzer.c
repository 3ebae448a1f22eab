/* libFuzzer's entry points. FUZZ_TARGET names the target; scripts/fuzz sets it all up. */
#include "fuzz/target.h"

#include <locale.h>

int LLVMFuzzerInitialize(int *argc, char ***argv);
int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size);

static const FuzzTarget *target = fuzz_targets;

int LLVMFuzzerInitialize(int *argc G_GNUC_UNUSED, char ***argv G_GNUC_UNUSED)
{
    setlocale(LC_CTYPE, "C.UTF-8");
    g_log_set_always_fatal(G_LOG_LEVEL_CRITICAL | G_LOG_LEVEL_WARNING);
    while (target->name != NULL && g_strcmp0(target->name, g_getenv("FUZZ_TARGET")) != 0)
        target++;
    if (target->name == NULL)
        g_error("FUZZ_TARGET does not name a target");
    return 0;
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
    target->run(bytes, size);
    return 0;
}
