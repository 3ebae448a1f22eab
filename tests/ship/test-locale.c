/* A user's locale changes the language, and never a number, a kernel or a report. */
#include "support/command.h"
#include "support/devices.h"

#include <glib/gstdio.h>
#include <locale.h>

#define COMMA_LOCALE "de_DE.UTF-8"

/* Few machines have the locale installed, so it is compiled into the build folder. */
static bool make_comma_locale(void)
{
    g_autofree char *folder = g_test_build_filename(G_TEST_BUILT, "ship", "locales", NULL);
    g_autofree char *path = g_build_filename(folder, COMMA_LOCALE, NULL);
    g_mkdir_with_parents(folder, 0755);
    g_setenv("LOCPATH", folder, TRUE);
    if (!g_file_test(path, G_FILE_TEST_IS_DIR)) {
        const char *command[] = {"localedef", "-i", "de_DE", "-f", "UTF-8", path, NULL};
        g_spawn_sync(NULL, (char **)command, NULL, G_SPAWN_SEARCH_PATH, NULL, NULL, NULL, NULL,
                     NULL, NULL);
    }
    if (setlocale(LC_NUMERIC, COMMA_LOCALE) == NULL) {
        g_rmdir(path);
        g_test_skip("localedef cannot make " COMMA_LOCALE);
        return false;
    }
    g_assert_cmpstr(localeconv()->decimal_point, ==, ",");
    setlocale(LC_NUMERIC, "C");
    return true;
}

static char *without_timings(const char *json)
{
    g_autoptr(GRegex) timing = g_regex_new("\"[a-z_]*seconds\": *[^,\n]*", 0, 0, NULL);
    return g_regex_replace_literal(timing, json, -1, 0, "", 0, NULL);
}

static void assert_same_output(const char *variables, const char *line)
{
    g_autoptr(TestCommand) plain = test_cli("LC_ALL=C.UTF-8 %s", line);
    g_autoptr(TestCommand) comma = test_cli("LC_ALL=" COMMA_LOCALE " %s %s", variables, line);
    g_assert_cmpint(plain->status, <, 2);
    g_assert_cmpint(comma->status, ==, plain->status);
    g_autofree char *expected = without_timings(plain->out);
    g_autofree char *got = without_timings(comma->out);
    g_assert_cmpstr(got, ==, expected);
}

/* A report holds the kernel that was run. */
static void test_reports(UlpDevice *device, TestBackEnd back_end G_GNUC_UNUSED)
{
    static const char *const commands[] = {
        "eval 'x*1.5 + 0.125' --set x=2.7",
        "sweep 'exp(0.75*x)' --range -0.5:1.5 --samples 500",
    };
    for (size_t i = 0; i < G_N_ELEMENTS(commands) && make_comma_locale(); i++) {
        g_autofree char *line =
            g_strdup_printf("%s --device %s --json", commands[i], ulp_device_info(device)->id);
        assert_same_output("LANGUAGE=de", line);
    }
}

/* The stand-alone program holds the kernel as a driver gets it. */
static void test_kernel_source(UlpDevice *device, TestBackEnd back_end G_GNUC_UNUSED)
{
    if (!make_comma_locale())
        return;
    g_autofree char *report = g_test_build_filename(G_TEST_BUILT, "ship", "locale.json", NULL);
    g_autofree char *program = g_test_build_filename(G_TEST_BUILT, "ship", "locale.c", NULL);
    g_autoptr(TestCommand) saved = test_cli("eval 'x*1.5' --set x=2.7 --device %s --save '%s'",
                                            ulp_device_info(device)->id, report);
    g_assert_cmpint(saved->status, ==, 0);
    const char *const locales[] = {"C.UTF-8", COMMA_LOCALE};
    g_auto(GStrv) sources = g_new0(char *, G_N_ELEMENTS(locales) + 1);
    for (size_t i = 0; i < G_N_ELEMENTS(locales); i++) {
        g_autoptr(TestCommand) exported =
            test_cli("LC_ALL=%s LANGUAGE=en export '%s' '%s'", locales[i], report, program);
        g_assert_cmpint(exported->status, ==, 0);
        g_assert_true(g_file_get_contents(program, &sources[i], NULL, NULL));
    }
    g_assert_cmpstr(sources[0], ==, sources[1]);
}

/* With English messages, any difference in the text is one of numbers. */
static void test_text(void)
{
    if (make_comma_locale())
        assert_same_output("LANGUAGE=en", "eval 'x*1.5 + 0.125' --set x=2.7 --device cpu");
}

static void test_catalogues(void)
{
    g_autofree char *list = g_test_build_filename(G_TEST_DIST, "..", "po", "LINGUAS", NULL);
    g_autofree char *text = NULL;
    g_assert_true(g_file_get_contents(list, &text, NULL, NULL));
    g_auto(GStrv) languages = g_strsplit(g_strstrip(text), "\n", -1);
    if (*languages == NULL)
        g_test_skip("there is no catalogue");
    for (char **language = languages; *language != NULL && make_comma_locale(); language++) {
        g_autoptr(TestCommand) help =
            test_cli("LC_ALL=" COMMA_LOCALE " LANGUAGE=%s --help", *language);
        test_assert_contains(help->out, "ulpscope-cli");
        g_assert_null(strstr(help->out, "Exit status"));
    }
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    test_add_on_devices("/locale/reports", TEST_CPU | TEST_POCL | TEST_CUDA | TEST_GCC,
                        test_reports);
    test_add_on_devices("/locale/kernel-source", TEST_POCL | TEST_CUDA, test_kernel_source);
    g_test_add_func("/locale/text", test_text);
    g_test_add_func("/locale/catalogues", test_catalogues);
    return g_test_run();
}
