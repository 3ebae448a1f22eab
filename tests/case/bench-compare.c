/* Times `compare` on large files, in which four values out of five differ by an ULP or two.
 * Needs 800 MB in the temporary folder. Takes the path of ulpscope-cli. */
#include "number/format.h"

#include <glib/gstdio.h>
#include <stdio.h>
#include <sys/resource.h>
#include <sys/wait.h>

typedef struct {
    const char *title;
    size_t count;
    const char *npy_layout; /* or NULL for text */
    bool labelled;
} Job;

static void write_file(const char *path, const Job *job, bool nudged)
{
    FILE *file = fopen(path, "wb");
    g_assert_nonnull(file);
    if (job->npy_layout != NULL) {
        fwrite("\x93NUMPY\1\0\x76\0", 1, 10, file);
        fprintf(file, "{'descr': '<f4', %-100s\n", job->npy_layout);
    }
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    for (size_t i = 0; i < job->count; i++) {
        const guint32 draw = g_rand_int(random);
        const guint32 bits = (0x3c000000 + (draw & 0x87ffffff)) + (nudged ? draw % 5 - 2 : 0);
        if (job->npy_layout != NULL)
            fwrite_unlocked(&bits, sizeof bits, 1, file);
        else if (job->labelled)
            fprintf(file, "out[%zu] = %.9g\n", i, ulp_from_bits(ULP_F32, bits));
        else
            fprintf(file, "%.18e\n", ulp_from_bits(ULP_F32, bits));
    }
    g_assert_cmpint(fclose(file), ==, 0);
}

static void measure(const char *program, const char *folder, const Job *job)
{
    g_autofree char *first = g_build_filename(folder, "first", NULL);
    g_autofree char *second = g_build_filename(folder, "second", NULL);
    write_file(first, job, false);
    write_file(second, job, true);
    const char *command[] = {program, "compare", first, second, NULL};
    const gint64 start = g_get_monotonic_time();
    GPid child = 0;
    g_assert_true(g_spawn_async(NULL, (char **)command, NULL,
                                G_SPAWN_DO_NOT_REAP_CHILD | G_SPAWN_STDOUT_TO_DEV_NULL, NULL, NULL,
                                &child, NULL));
    int status = 0;
    struct rusage usage;
    wait4(child, &status, 0, &usage);
    g_assert_true(g_spawn_check_wait_status(status, NULL));
    printf("%-36s %5.2f s  %5.2f s of CPU  %4ld MB\n", job->title,
           (double)(g_get_monotonic_time() - start) / G_USEC_PER_SEC,
           (double)(usage.ru_utime.tv_sec + usage.ru_stime.tv_sec) +
               (double)(usage.ru_utime.tv_usec + usage.ru_stime.tv_usec) / G_USEC_PER_SEC,
           usage.ru_maxrss / 1024);
    g_unlink(first);
    g_unlink(second);
}

int main(int argc, char **argv)
{
    static const Job jobs[] = {
        {"10^8 f32, .npy", 100000000, "'fortran_order': False, 'shape': (100000000,)}", false},
        {"10^4 x 10^4 f32, .npy, Fortran order", 100000000,
         "'fortran_order': True, 'shape': (10000, 10000)}", false},
        {"10^6 numbers as %.18e", 1000000, NULL, false},
        {"10^6 lines of out[i] = %.9g", 1000000, NULL, true},
    };
    g_assert_cmpint(argc, ==, 2);
    g_autofree char *folder = g_dir_make_tmp("ulpscope-bench-XXXXXX", NULL);
    for (size_t i = 0; i < G_N_ELEMENTS(jobs); i++)
        measure(argv[1], folder, &jobs[i]);
    return g_rmdir(folder);
}
