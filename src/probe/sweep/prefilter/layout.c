#include "probe/sweep/prefilter/layout.h"

#include "base/parallel.h"
#include "probe/sweep/exhaustive/batches.h"
#include "probe/sweep/exhaustive/rounded.h"

/* A GPU needs thousands of groups to be busy. A CPU is fastest while the results stay cached. */
enum {
    TILES_A_GPU_UNIT = 8,
    TILES_A_CPU_UNIT = 16,
    /* Where a driver does not count them. It fills a large GPU, and is still short on a small one.
     */
    ASSUMED_GPU_UNITS = 32,
};

typedef struct {
    const UlpMeasure *measure;
    GArray *columns[ULP_SWEEP_COLUMNS];
} Cuts;

static bool cut_column(size_t column, gpointer context, GError **error G_GNUC_UNUSED)
{
    Cuts *cuts = context;
    const UlpInputRange span = ulp_plan_span(&cuts->measure->plan, column);
    if (span.count > 0)
        cuts->columns[column] = ulp_pieces_cut(&cuts->measure->rules, column, span);
    return true;
}

static int compare_columns(gconstpointer a, gconstpointer b)
{
    const uint32_t first = g_array_index(*(GArray *const *)a, UlpPiece, 0).span.first_bits;
    const uint32_t second = g_array_index(*(GArray *const *)b, UlpPiece, 0).span.first_bits;
    return (first > second) - (first < second);
}

size_t ulp_prefilter_launch_width(const UlpDeviceInfo *device)
{
    const size_t assumed = device->gpu ? ASSUMED_GPU_UNITS : g_get_num_processors();
    const size_t units = device->compute_units > 0 ? device->compute_units : assumed;
    const size_t wanted =
        units * PREFILTER_TILE * (size_t)(device->gpu ? TILES_A_GPU_UNIT : TILES_A_CPU_UNIT);
    return MAX(MIN(wanted, ulp_batches_largest_results(device) / sizeof(float)), PREFILTER_TILE);
}

static void add_tile(UlpPrefilterLayout *layout, PrefilterTile tile, size_t width)
{
    GArray *launches = layout->launches;
    UlpPrefilterLaunch *last =
        launches->len > 0 ? &g_array_index(launches, UlpPrefilterLaunch, launches->len - 1) : NULL;
    if (last == NULL || last->span.first_bits + last->span.count != tile.first_bits ||
        last->span.count + tile.count > width) {
        g_array_append_vals(launches,
                            &(UlpPrefilterLaunch){{tile.first_bits, 0}, layout->tiles->len, 0}, 1);
        last = &g_array_index(launches, UlpPrefilterLaunch, launches->len - 1);
    }
    last->span.count += tile.count;
    last->tile_count++;
    layout->widest_launch = MAX(layout->widest_launch, last->span.count);
    g_array_append_val(layout->tiles, tile);
}

static void add_tiles(UlpPrefilterLayout *layout, size_t width)
{
    for (guint i = 0; i < layout->pieces->len; i++) {
        const UlpPiece *piece = &g_array_index(layout->pieces, UlpPiece, i);
        const UlpInputRange span = piece->span;
        /* A short gap costs less than ending the launch would. */
        if (piece->model.kind == PIECE_SKIPPED &&
            (span.count > PREFILTER_TILE || span.count % PREFILTER_LARGEST_GROUP != 0))
            continue;
        for (uint32_t done = 0; done < span.count; done += PREFILTER_TILE)
            add_tile(
                layout,
                (PrefilterTile){i, span.first_bits + done, MIN(span.count - done, PREFILTER_TILE)},
                width);
    }
}

typedef struct {
    const UlpChecksums *checksums;
    const UlpPrefilterLayout *layout;
} ChecksumPass;

static bool checksum_tile(size_t index, gpointer context, GError **error G_GNUC_UNUSED)
{
    const ChecksumPass *pass = context;
    const UlpPrefilterLayout *layout = pass->layout;
    const PrefilterTile *tile = &g_array_index(layout->tiles, PrefilterTile, index);
    if (g_array_index(layout->pieces, UlpPiece, tile->piece).model.has_checksum)
        layout->checksums[index] =
            ulp_checksums_of(pass->checksums, (UlpInputRange){tile->first_bits, tile->count});
    return true;
}

bool ulp_prefilter_lay_out(const UlpMeasure *measure, UlpPrefilterLayout *layout, GError **error)
{
    Cuts cuts = {.measure = measure};
    const bool ok =
        ulp_parallel_for(ULP_SWEEP_COLUMNS, 0, cut_column, &cuts, measure->job->cancellable, error);
    g_autoptr(GPtrArray) columns = g_ptr_array_new_with_free_func((GDestroyNotify)g_array_unref);
    guint piece_count = 0;
    for (size_t column = 0; column < ULP_SWEEP_COLUMNS; column++) {
        if (cuts.columns[column] != NULL) {
            g_ptr_array_add(columns, cuts.columns[column]);
            piece_count += cuts.columns[column]->len;
        }
    }
    g_ptr_array_sort(columns, compare_columns);
    *layout = (UlpPrefilterLayout){g_array_sized_new(FALSE, FALSE, sizeof(UlpPiece), piece_count),
                                   g_array_new(FALSE, FALSE, sizeof(PrefilterTile)),
                                   g_array_new(FALSE, FALSE, sizeof(UlpPrefilterLaunch)), 0, NULL};
    for (guint i = 0; i < columns->len; i++) {
        const GArray *pieces = columns->pdata[i];
        g_array_append_vals(layout->pieces, pieces->data, pieces->len);
    }
    add_tiles(layout, ulp_prefilter_launch_width(measure->sweep->device));
    layout->checksums = g_new0(uint32_t, layout->tiles->len);
    if (!ok || !measure->rules.must_round)
        return ok;
    g_autoptr(UlpChecksums) checksums = ulp_checksums_new(measure->sweep->binding);
    return ulp_parallel_for(layout->tiles->len, 0, checksum_tile,
                            &(ChecksumPass){checksums, layout}, measure->job->cancellable, error);
}

void ulp_prefilter_layout_clear(UlpPrefilterLayout *layout)
{
    g_clear_pointer(&layout->pieces, g_array_unref);
    g_clear_pointer(&layout->tiles, g_array_unref);
    g_clear_pointer(&layout->launches, g_array_unref);
    g_clear_pointer(&layout->checksums, g_free);
}
