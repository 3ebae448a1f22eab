/* Runs the formula and kernels/screen.h in turn over a vast plan. */
#include "probe/sweep/batches.h"
#include "probe/sweep/periodic.h"
#include "probe/sweep/reference.h"
#include "probe/sweep/screen-layout.h"

enum {
    /* A CPU driver runs a group as vectors, one after another. With one, it reads in order. */
    CPU_GROUP = 16,
    SMALL_GROUP = 64,
    MOST_LAUNCHES_AT_ONCE = 64,
};

typedef enum {
    PIECES,
    SERIES,
    TILES,
    RECORDS,
    RESULTS,
    BUFFER_COUNT
} BufferName;

typedef struct {
    const UlpMeasure *measure;
    UlpScreenLayout layout;
    UlpProgram *program;
    UlpBuffer *buffers[BUFFER_COUNT];
} Screen;

static void screen_clear(Screen *screen)
{
    ulp_screen_layout_clear(&screen->layout);
    g_clear_pointer(&screen->program, ulp_program_unref);
    for (size_t i = 0; i < BUFFER_COUNT; i++)
        ulp_buffer_free(screen->buffers[i]);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Screen, screen_clear)

static size_t group_size(const UlpDeviceInfo *device)
{
    if (!device->gpu)
        return CPU_GROUP;
    return device->max_group_size >= SCREEN_LARGEST_GROUP ? SCREEN_LARGEST_GROUP : SMALL_GROUP;
}

bool ulp_screen_suits(const UlpSweep *sweep)
{
    const UlpDeviceInfo *info = sweep->device;
    return (info->api == ULP_API_OPENCL || info->api == ULP_API_CUDA) &&
           info->max_group_size >= group_size(info) && ulp_pieces_suit(sweep->binding) &&
           !ulp_request_is(sweep->request, "judge", "host") &&
           !ulp_request_is(sweep->request, "judge", "device-f64");
}

/* OpenCL drivers may build one program at a time, so there one serves all functions. */
static UlpBuild screen_build(const UlpDevice *device, const UlpBinding *binding)
{
    const bool periodic =
        ulp_binding_is_angle_at(binding, 1) || ulp_device_info(device)->api == ULP_API_OPENCL;
    return (UlpBuild){.file = "kernels/screen.h",
                      .text = periodic ? "#define WITH_PERIODIC 1\n" : "#define WITH_PERIODIC 0\n",
                      .fma = ULP_FMA_OFF,
                      .type = ULP_F32};
}

void ulp_screen_prepare(UlpDevice *device, const UlpBinding *binding)
{
    const UlpBuild build = screen_build(device, binding);
    ulp_device_prepare(device, &build);
}

UlpProgram *ulp_screen_build(UlpDevice *device, const UlpBinding *binding,
                             GCancellable *cancellable, GError **error)
{
    const UlpBuild build = screen_build(device, binding);
    return ulp_device_build(device, &build, cancellable, error);
}

static bool add_buffer(Screen *screen, BufferName name, size_t size, gconstpointer content,
                       GError **error)
{
    screen->buffers[name] = ulp_buffer_new(screen->measure->device, size, content,
                                           screen->measure->job->cancellable, error);
    return screen->buffers[name] != NULL;
}

static bool send_layout(Screen *screen, GError **error)
{
    const GArray *pieces = screen->layout.pieces;
    const GArray *tiles = screen->layout.tiles;
    g_autofree ScreenPiece *models = g_new(ScreenPiece, pieces->len);
    for (guint i = 0; i < pieces->len; i++)
        models[i] = g_array_index(pieces, UlpPiece, i).model;
    const ScreenSeries series = ulp_periodic_series();
    return add_buffer(screen, PIECES, pieces->len * sizeof *models, models, error) &&
           add_buffer(screen, SERIES, sizeof series, &series, error) &&
           add_buffer(screen, TILES, tiles->len * sizeof(ScreenTile), tiles->data, error) &&
           add_buffer(screen, RECORDS, tiles->len * sizeof(ScreenRecord), NULL, error);
}

static bool run_launches(size_t first, size_t count, gpointer context, double *seconds,
                         GError **error)
{
    const Screen *screen = context;
    const UlpMeasure *measure = screen->measure;
    UlpBuffer *const *buffers = screen->buffers;
    const size_t group = group_size(measure->sweep->device);
    g_autofree UlpLaunch *launches = g_new(UlpLaunch, 2 * count);
    for (size_t i = 0; i < count; i++) {
        const UlpScreenLaunch *launch =
            &g_array_index(screen->layout.launches, UlpScreenLaunch, first + i);
        launches[2 * i] = ulp_measure_launch(measure, buffers[RESULTS], launch->span);
        launches[2 * i + 1] = (UlpLaunch){
            screen->program,
            "screen_tiles",
            launch->tile_count * group,
            group,
            {ulp_buffer_argument(buffers[RESULTS]), ulp_uint_argument(launch->span.first_bits),
             ulp_buffer_argument(buffers[PIECES]), ulp_buffer_argument(buffers[SERIES]),
             ulp_buffer_argument(buffers[TILES]), ulp_buffer_argument(buffers[RECORDS]),
             ulp_uint_argument(launch->first_tile)}};
    }
    return ulp_device_launch(measure->device, launches, 2 * count, seconds,
                             measure->job->cancellable, error);
}

bool ulp_screen(const UlpMeasure *measure, UlpUnsettled *unsettled, double *peak, GError **error)
{
    g_auto(Screen) screen = {.measure = measure};
    if (!ulp_screen_lay_out(measure, &screen.layout, error))
        return false;
    if (screen.layout.tiles->len > 0) {
        const UlpBatches batches = {.job = measure->job,
                                    .device = measure->device,
                                    .steps = screen.layout.launches->len,
                                    .most_at_once = MOST_LAUNCHES_AT_ONCE,
                                    .run = run_launches,
                                    .context = &screen,
                                    .results = &screen.buffers[RESULTS],
                                    .results_size = screen.layout.widest_launch * sizeof(float)};
        if (!send_layout(&screen, error))
            return false;
        screen.program = ulp_screen_build(measure->device, measure->sweep->binding,
                                          measure->job->cancellable, error);
        if (screen.program == NULL || !ulp_batches_run(&batches, error))
            return false;
    }
    return ulp_screen_read(measure, &screen.layout, screen.buffers[RECORDS], unsettled, peak,
                           error);
}
