/* How the screen goes through a vast plan: its pieces, their tiles, and the launches of those. */
#pragma once

#include "probe/sweep/measure.h"
#include "probe/sweep/pieces.h"

/* One launch of the formula, and the tiles that cover its results. */
typedef struct {
    UlpSpan span;
    uint32_t first_tile, tile_count;
} UlpScreenLaunch;

/* Each is in the order of the inputs' bits. */
typedef struct {
    GArray *pieces;   /* UlpPiece */
    GArray *tiles;    /* ScreenTile */
    GArray *launches; /* UlpScreenLaunch */
    size_t widest_launch;
    uint32_t *checksums; /* for each tile that is summed, the CPU's */
} UlpScreenLayout;

/* Fails only when cancelled. */
bool ulp_screen_lay_out(const UlpMeasure *measure, UlpScreenLayout *layout, GError **error);
void ulp_screen_layout_clear(UlpScreenLayout *layout);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(UlpScreenLayout, ulp_screen_layout_clear)

/* Fills the sweep's columns from a ScreenRecord for each tile, as ulp_screen does. */
bool ulp_screen_read(const UlpMeasure *measure, const UlpScreenLayout *layout, UlpBuffer *records,
                     UlpUnsettled *unsettled, double *peak, GError **error);
