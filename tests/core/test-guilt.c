/* The search for guilty flags, against imagined drivers. */
#include "diagnosis/guilt.h"

#define FAST "-cl-fast-relaxed-math"
#define UNSAFE "-cl-unsafe-math-optimizations"
#define FINITE "-cl-finite-math-only"
#define FLUSH "-cl-denorms-are-zero"
#define HARMLESS "-cl-mad-enable -cl-no-signed-zeros"

typedef struct {
    const char *given;
    const char *needs;  /* the fault shows where these are named or implied... */
    const char *unless; /* ...and this is not named */
    const char *guilty;
    const char *cure;
} Driver;

static const Driver drivers[] = {
    {FAST, FLUSH, NULL, FLUSH, HARMLESS " " FINITE},
    {FAST, FAST, NULL, FAST, FINITE " " UNSAFE},
    {FAST, UNSAFE, NULL, UNSAFE, HARMLESS " " FLUSH " " FINITE},
    {FAST, FLUSH " " FINITE, NULL, FLUSH " " FINITE, UNSAFE},
    {UNSAFE, UNSAFE, FAST, UNSAFE, HARMLESS " " FLUSH},
    {HARMLESS " -DQUICK", "-DQUICK", NULL, "-DQUICK", HARMLESS},
    {FAST, "", NULL, "", NULL},
};

static bool shows_fault(const char *options, gpointer context, bool *shows,
                        GError **error G_GNUC_UNUSED)
{
    const Driver *driver = context;
    g_autofree char *unknown = NULL;
    const UlpFlags needed = ulp_flags_parse(ULP_API_OPENCL, driver->needs, &unknown);
    *shows =
        (ulp_flags_closure(ulp_flags_parse(ULP_API_OPENCL, options, NULL)) & needed) == needed &&
        strstr(options, unknown) != NULL &&
        (driver->unless == NULL || strstr(options, driver->unless) == NULL);
    return true;
}

static void test_drivers(void)
{
    for (size_t i = 0; i < G_N_ELEMENTS(drivers); i++) {
        Driver driver = drivers[i];
        g_auto(UlpGuilt) guilt = {0};
        g_assert_true(
            ulp_guilt_find(ULP_API_OPENCL, driver.given, shows_fault, &driver, &guilt, NULL));
        g_autofree char *guilty = g_strjoinv(" ", guilt.guilty);
        g_assert_cmpstr(guilty, ==, driver.guilty);
        g_assert_cmpstr(guilt.cure, ==, driver.cure);
    }
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/guilt/drivers", test_drivers);
    return g_test_run();
}
