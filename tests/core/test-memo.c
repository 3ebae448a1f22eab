#include "base/memo.h"
#include "base/parallel.h"

#include <stdatomic.h>

enum {
    THREADS = 8,
};

typedef struct {
    UlpMemo *memo;
    atomic_uint attempts, answers;
} Contest;

/* The first to get the work gives up. */
static bool contend(size_t index G_GNUC_UNUSED, gpointer context, GError **error G_GNUC_UNUSED)
{
    Contest *contest = context;
    g_autoptr(GBytes) value = ulp_memo_claim(contest->memo, "key");
    if (value == NULL) {
        g_usleep(10 * G_TIME_SPAN_MILLISECOND);
        value = contest->attempts++ > 0 ? g_bytes_new_static("yes", 4) : NULL;
        ulp_memo_settle(contest->memo, "key", value);
    }
    contest->answers += value != NULL && g_str_equal(g_bytes_get_data(value, NULL), "yes");
    return true;
}

static void test_work_is_done_once(void)
{
    g_autoptr(UlpMemo) memo = ulp_memo_new(1);
    Contest contest = {.memo = memo};
    ulp_parallel_for(THREADS, THREADS, contend, &contest, NULL, NULL);
    g_assert_cmpuint(contest.attempts, ==, 2);
    g_assert_cmpuint(contest.answers, ==, THREADS - 1);
}

static void test_oldest_goes(void)
{
    g_autoptr(UlpMemo) memo = ulp_memo_new(2);
    const char *const keys[] = {"a", "b", "c"};
    for (size_t i = 0; i < G_N_ELEMENTS(keys); i++) {
        g_assert_null(ulp_memo_claim(memo, keys[i]));
        g_autoptr(GBytes) value = g_bytes_new_static(keys[i], 2);
        ulp_memo_settle(memo, keys[i], value);
    }
    g_autoptr(GBytes) kept = ulp_memo_claim(memo, "b");
    g_assert_cmpstr(g_bytes_get_data(kept, NULL), ==, "b");
    g_assert_null(ulp_memo_claim(memo, "a"));
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/memo/work-is-done-once", test_work_is_done_once);
    g_test_add_func("/memo/oldest-goes", test_oldest_goes);
    return g_test_run();
}
