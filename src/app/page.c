#include "app/page.h"

#include "page-list.h"
#include "run/registry.h"

typedef struct {
    UlpReport *report;
    bool hides_flags;
} UlpPageViewPrivate;

G_DEFINE_ABSTRACT_TYPE_WITH_PRIVATE(UlpPageView, ulp_page_view, ADW_TYPE_BIN)

static guint report_changed;
static guint flags_hidden_changed;

#define DECLARE_PAGE(name) extern const UlpPageInfo ulp_page_##name;
ULP_EACH_PAGE(DECLARE_PAGE)

static int compare_positions(const void *a, const void *b)
{
    return (*(const UlpPageInfo *const *)a)->position - (*(const UlpPageInfo *const *)b)->position;
}

const UlpPageInfo *const *ulp_pages(void)
{
#define LIST_PAGE(name) &ulp_page_##name,
    static const UlpPageInfo *pages[] = {ULP_EACH_PAGE(LIST_PAGE) NULL};
    qsort(pages, G_N_ELEMENTS(pages) - 1, sizeof pages[0], compare_positions);
    return pages;
}

const UlpPageInfo *ulp_page_find(const char *name)
{
    for (const UlpPageInfo *const *page = ulp_pages(); *page != NULL; page++)
        if (g_strcmp0((*page)->name, name) == 0)
            return *page;
    return NULL;
}

const UlpPageInfo *ulp_page_of_probe(const char *probe)
{
    const UlpProbe *descriptor = ulp_probe_find(probe);
    for (const UlpPageInfo *const *page = ulp_pages(); descriptor != NULL && *page != NULL; page++)
        if ((*page)->position == (int)descriptor->page)
            return *page;
    return NULL;
}

void ulp_page_view_set_report(UlpPageView *page, UlpReport *report)
{
    UlpPageViewPrivate *own = ulp_page_view_get_instance_private(page);
    g_autoptr(UlpReport) before = own->report;
    own->report = report != NULL ? ulp_report_ref(report) : NULL;
    g_signal_emit(page, report_changed, 0);
}

UlpReport *ulp_page_view_report(UlpPageView *page)
{
    const UlpPageViewPrivate *own = ulp_page_view_get_instance_private(page);
    return own->report;
}

void ulp_page_view_set_uses_flags(UlpPageView *page, bool uses_flags)
{
    UlpPageViewPrivate *own = ulp_page_view_get_instance_private(page);
    own->hides_flags = !uses_flags;
    g_signal_emit(page, flags_hidden_changed, 0);
}

bool ulp_page_view_hides_flags(UlpPageView *page)
{
    const UlpPageViewPrivate *own = ulp_page_view_get_instance_private(page);
    return own->hides_flags;
}

static void ulp_page_view_finalize(GObject *object)
{
    UlpPageViewPrivate *own = ulp_page_view_get_instance_private(ULP_PAGE_VIEW(object));
    g_clear_pointer(&own->report, ulp_report_unref);
    G_OBJECT_CLASS(ulp_page_view_parent_class)->finalize(object);
}

static void ulp_page_view_class_init(UlpPageViewClass *class)
{
    G_OBJECT_CLASS(class)->finalize = ulp_page_view_finalize;
    report_changed = g_signal_new("report-changed", ULP_TYPE_PAGE_VIEW, G_SIGNAL_RUN_LAST, 0, NULL,
                                  NULL, NULL, G_TYPE_NONE, 0);
    flags_hidden_changed = g_signal_new("flags-hidden-changed", ULP_TYPE_PAGE_VIEW,
                                        G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL, G_TYPE_NONE, 0);
}

static void ulp_page_view_init(UlpPageView *page G_GNUC_UNUSED)
{
}
