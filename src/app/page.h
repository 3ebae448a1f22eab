/* A page of the window. To add one, derive from UlpPageView (in a template: parent="UlpPageView",
 * with the content as its "child" property), define `const UlpPageInfo ulp_page_NAME`, and add NAME
 * to Meson's `app_pages`. From `start` on, ulp_session_of() finds the page's session. */
#pragma once

#include "app/session.h"

#include <adwaita.h>

/* A template's resource path, from its path in Meson's `app_resources`: "ui/case/page.ui". */
#define ULP_UI(path) "/io/github/ulpscope/Ulpscope/" path

#define ULP_TYPE_PAGE_VIEW (ulp_page_view_get_type())
G_DECLARE_DERIVABLE_TYPE(UlpPageView, ulp_page_view, ULP, PAGE_VIEW, AdwBin)

/* Every function is optional. */
struct _UlpPageViewClass {
    AdwBinClass parent_class;

    /* Once, when the page has joined its window. There may be no device yet. `draft` is what
     * `draft` gave when the program last ended, or an empty a{sv}: check every entry. */
    void (*start)(UlpPageView *page, GVariant *draft);

    /* The page is in sight, a device is chosen, and the set-up is not the one that it last saw.
     * Never called in a window with a saved report. */
    void (*refresh)(UlpPageView *page);

    /* The user pressed F5 or Ctrl+Enter. Without it, `refresh` is called. */
    void (*run)(UlpPageView *page);

    /* Sets the controls to a request for one of the page's probes. `refresh` follows. The command
     * line's --probe and --set come this way too. */
    void (*open)(UlpPageView *page, const UlpRequest *request);

    /* In a window with a saved report that has a request or a result for one of the page's probes:
     * once, after `start`. The report may hold other pages' results too. Show it and run nothing.
     * A page without this function is replaced there by a plain list of its results. */
    void (*show_saved)(UlpPageView *page, UlpReport *report);

    /* What should come back at the next start, as a floating a{sv} of modest size. */
    GVariant *(*draft)(UlpPageView *page);

    /* Whether closing would lose something of the user's own that `draft` does not keep. */
    bool (*has_unsaved_work)(UlpPageView *page);
};

typedef struct {
    const char *name;  /* for --page: "checkup", "functions", "simulations", "case", "report" */
    const char *title; /* passes through gettext */
    const char *icon;  /* the window has "ulp-NAME-symbolic" for each of those names */
    int position;      /* its UlpPage; pages without probes come after those */
    bool uses_flags;   /* the sidebar shows the flags while it is in sight */
    GType (*get_type)(void);
} UlpPageInfo;

/* Every page, then NULL. */
const UlpPageInfo *const *ulp_pages(void);
/* By name, or as the page of a probe; NULL if there is none. */
const UlpPageInfo *ulp_page_find(const char *name);
const UlpPageInfo *ulp_page_of_probe(const char *probe);

/* The finished report that the page shows, or NULL: what Add to Report, Save and Copy for a Bug
 * Report act on. Keeps a reference, and emits "report-changed". */
void ulp_page_view_set_report(UlpPageView *page, UlpReport *report);
UlpReport *ulp_page_view_report(UlpPageView *page);

/* For a page that uses the flags only at times: hides them in the sidebar, or shows them again. It
 * does not change when `refresh` is called. Emits "flags-hidden-changed". */
void ulp_page_view_set_uses_flags(UlpPageView *page, bool uses_flags);
bool ulp_page_view_hides_flags(UlpPageView *page);
