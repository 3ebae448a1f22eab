/* Gives each target its seeds, among them all that fuzzing has found, and mutations of them. */
#include "fuzz/target.h"

#include <locale.h>

enum {
    RANDOM_SEED = 754,
    /* For each target. Long inputs take longer, so they get fewer mutations. */
    MUTATED_BYTES = 2 << 20,
    MOST_MUTATIONS = 4000,
    LONGEST_PIECE = 24,
};

static GPtrArray *read_seeds(const FuzzTarget *target)
{
    g_autofree char *folder =
        g_test_build_filename(G_TEST_DIST, "fuzz", "seeds", target->name, NULL);
    g_autoptr(GDir) entries = g_dir_open(folder, 0, NULL);
    g_assert_nonnull(entries);
    GSList *paths = NULL;
    for (const char *name; (name = g_dir_read_name(entries)) != NULL;)
        paths = g_slist_insert_sorted(paths, g_build_filename(folder, name, NULL),
                                      (GCompareFunc)strcmp);
    GPtrArray *seeds = g_ptr_array_new_with_free_func((GDestroyNotify)g_bytes_unref);
    for (const GSList *path = paths; path != NULL; path = path->next) {
        char *content = NULL;
        size_t size = 0;
        g_assert_true(g_file_get_contents(path->data, &content, &size, NULL));
        g_ptr_array_add(seeds, g_bytes_new_take(content, size));
        /* What fuzzing has found may be refused. */
        const bool accepted = target->run((const uint8_t *)content, size);
        if (!accepted && strstr(path->data, "/found-") == NULL)
            g_error("%s is refused", (const char *)path->data);
    }
    g_slist_free_full(paths, g_free);
    return seeds;
}

static size_t below(GRand *random, size_t limit)
{
    return (size_t)g_rand_int_range(random, 0, (gint32)MAX(limit, 1));
}

static GString *pick(GRand *random, const GPtrArray *seeds)
{
    size_t size = 0;
    const char *bytes = g_bytes_get_data(seeds->pdata[below(random, seeds->len)], &size);
    return g_string_new_len(bytes, (gssize)size);
}

static void mutate(GRand *random, const GPtrArray *seeds, GString *input)
{
    static const char *const extremes[] = {"0",     "-1",  "4294967296", "18446744073709551616",
                                           "1e999", "nan", "null",       "\xff"};
    const size_t at = below(random, input->len);
    const size_t length = below(random, MIN(input->len - at, LONGEST_PIECE) + 1);
    g_autoptr(GString) other = pick(random, seeds);
    const size_t from = below(random, other->len);
    switch (below(random, 5)) {
    case 0:
        if (at < input->len)
            input->str[at] = (char)(input->str[at] ^ 1 << below(random, 8));
        break;
    case 1:
        g_string_erase(input, (gssize)at, (gssize)length);
        break;
    case 2:
        g_string_insert(input, (gssize)at, extremes[below(random, G_N_ELEMENTS(extremes))]);
        break;
    case 3:
        g_string_insert_len(input, (gssize)at, other->str + from,
                            (gssize)MIN(length, other->len - from));
        break;
    default:
        g_string_truncate(input, at);
    }
}

static void test_target(gconstpointer data)
{
    const FuzzTarget *target = data;
    g_autoptr(GPtrArray) seeds = read_seeds(target);
    g_autoptr(GRand) random = g_rand_new_with_seed(RANDOM_SEED);
    size_t tried = 0;
    size_t accepted = 0;
    for (size_t bytes = 0; bytes < MUTATED_BYTES && tried < MOST_MUTATIONS; tried++) {
        g_autoptr(GString) input = pick(random, seeds);
        for (size_t changes = 1 + below(random, 2); changes > 0; changes--)
            mutate(random, seeds, input);
        accepted += target->run((const uint8_t *)input->str, input->len);
        bytes += input->len;
    }
    g_test_message("%zu of %zu mutations were accepted", accepted, tried);
    g_assert_cmpuint(accepted, >, 0);
    g_assert_cmpuint(accepted, <, tried);
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    setlocale(LC_CTYPE, "C.UTF-8");
    for (const FuzzTarget *target = fuzz_targets; target->name != NULL; target++) {
        g_autofree char *path = g_strconcat("/fuzz/", target->name, NULL);
        g_test_add_data_func(path, target, test_target);
    }
    return g_test_run();
}
