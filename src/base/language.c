#include "base/language.h"

#include "config.h"

#include <libintl.h>
#include <locale.h>

void ulp_language_init(bool translate)
{
    setlocale(LC_ALL, "");
    setlocale(LC_NUMERIC, "C");
    if (!translate)
        setlocale(LC_MESSAGES, "C");
    bindtextdomain(GETTEXT_PACKAGE, ULP_LOCALE_DIR);
    bind_textdomain_codeset(GETTEXT_PACKAGE, "UTF-8");
    textdomain(GETTEXT_PACKAGE);
}
