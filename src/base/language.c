#include "base/language.h"

#include "config.h"

#include <glib.h>
#include <libintl.h>
#include <locale.h>

/* In a build folder, the catalogues are in po/, beside the programs' folder. */
static char *catalogue_folder(void)
{
    g_autofree char *program = g_file_read_link("/proc/self/exe", NULL);
    g_autofree char *folder = g_path_get_dirname(program != NULL ? program : "/");
    g_autofree char *built = g_build_filename(folder, "..", "po", NULL);
    return g_file_test(built, G_FILE_TEST_IS_DIR) ? g_steal_pointer(&built)
                                                  : g_strdup(ULP_LOCALE_DIR);
}

void ulp_language_init(bool translate)
{
    setlocale(LC_ALL, "");
    setlocale(LC_NUMERIC, "C");
    if (!translate)
        setlocale(LC_MESSAGES, "C");
    g_autofree char *catalogues = catalogue_folder();
    bindtextdomain(GETTEXT_PACKAGE, catalogues);
    bind_textdomain_codeset(GETTEXT_PACKAGE, "UTF-8");
    textdomain(GETTEXT_PACKAGE);
}
