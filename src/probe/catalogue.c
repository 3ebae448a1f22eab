#include "probe/catalogue.h"

#include "base/resource.h"

#include <stdbool.h>

enum {
    NAME,
    FAMILIES,
    FORMULA,
    RANGE,
    SETTING
};

const UlpCatalogueEntry *ulp_catalogue(void)
{
    static UlpCatalogueEntry *entries;
    static GPtrArray *rows;
    if (g_once_init_enter(&entries)) {
        rows = ulp_resource_rows("data/catalogue.tsv");
        UlpCatalogueEntry *loaded = g_new0(UlpCatalogueEntry, rows->len + 1);
        for (guint i = 0; i < rows->len; i++) {
            const char *const *row = rows->pdata[i];
            const UlpFamily families =
                (strstr(row[FAMILIES], "image") != NULL ? ULP_FAMILY_IMAGE : 0) |
                (strstr(row[FAMILIES], "function") != NULL ? ULP_FAMILY_FUNCTION : 0);
            loaded[i] = (UlpCatalogueEntry){row[NAME], row[FORMULA], row[RANGE], row[SETTING],
                                            families != 0 ? families : ULP_FAMILY_OTHER};
        }
        g_once_init_leave(&entries, loaded);
    }
    return entries;
}

static bool same_but_for_spaces(const char *a, const char *b)
{
    for (;; a++, b++) {
        a += strspn(a, " \t\r\n");
        b += strspn(b, " \t\r\n");
        if (*a != *b || *a == '\0')
            return *a == *b;
    }
}

const UlpCatalogueEntry *ulp_catalogue_find(const char *text)
{
    for (const UlpCatalogueEntry *entry = ulp_catalogue(); entry->name != NULL; entry++)
        if (g_str_equal(text, entry->name) || same_but_for_spaces(text, entry->formula))
            return entry;
    return NULL;
}
