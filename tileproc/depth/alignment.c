/* Measures the cameras' misalignment on probe tiles that are spread over the frame. */
#include <math.h>
#include <stdlib.h>

#include "tileproc/depth/alignment_fit.h"
#include "tileproc/depth/refine.h"
#include "tileproc/stages/prepare.h"

enum {
    MOST_PROBES = 1200,
    MOST_ROUNDS = 3,
    MARGIN_PX = 10, /* half a window, and room for it to move */
};

/* After a smaller change than this, another round would only find the same. */
#define SETTLED_PX 0.3f

/* What goes to the back end and comes back, in one piece. `centres_px` is [camera][probe][x, y],
 * and is copied only as far as it is used. */
typedef struct exchange {
    tp_track tracks[MOST_PROBES];
    tp_tile tiles[MOST_PROBES];
    float centres_px[2 * MOST_PROBES * TP_MAX_CAMERAS];
} exchange;

typedef struct survey {
    exchange sent, received;
    int count;
    float disparity_px[]; /* of every tile */
} survey;

static void find_centre(const tp_pass *pass, const survey *probes, tp_tile tile, int camera,
                        float centre_px[2])
{
    const float disparity_px = probes->disparity_px[tile.y * pass->tiles_x + tile.x];
    centre_px[0] = (float)(8 * tile.x + 4) - pass->sources[camera].u * disparity_px;
    centre_px[1] = (float)(8 * tile.y + 4) - pass->sources[camera].v * disparity_px;
}

static bool is_seen_by_all(const tp_pass *pass, const survey *probes, tp_tile tile)
{
    for (int camera = 0; camera < pass->cameras; camera++) {
        float at[2];
        find_centre(pass, probes, tile, camera, at);
        if (!(at[0] >= MARGIN_PX && at[0] <= (float)(pass->width - MARGIN_PX) &&
              at[1] >= MARGIN_PX && at[1] <= (float)(pass->height - MARGIN_PX))) {
            return false;
        }
    }
    return true;
}

/* Takes the first usable tile of a cell, if it has one. */
static void add_probe(const tp_pass *pass, tp_tile first, tp_tile end, survey *probes)
{
    for (tp_tile tile = first; tile.y < end.y; tile.y++) {
        for (tile.x = first.x; tile.x < end.x; tile.x++) {
            if (is_seen_by_all(pass, probes, tile)) {
                probes->sent.tiles[probes->count++] = tile;
                return;
            }
        }
    }
}

static void choose_probes(const tp_pass *pass, survey *probes)
{
    const int tiles_x = pass->tiles_x, tiles_y = pass->tiles_y;
    const double spacing = fmax(sqrt((double)tiles_x * tiles_y / MOST_PROBES), 1);
    const int columns = (int)fmin(ceil(tiles_x / spacing), MOST_PROBES);
    const int rows = MOST_PROBES / columns < tiles_y ? MOST_PROBES / columns : tiles_y;
    probes->count = 0;
    for (int y = 0; y < rows; y++) {
        for (int x = 0; x < columns; x++) {
            add_probe(pass, (tp_tile){x * tiles_x / columns, y * tiles_y / rows},
                      (tp_tile){(x + 1) * tiles_x / columns, (y + 1) * tiles_y / rows}, probes);
        }
    }
    for (int camera = 0; camera < pass->cameras; camera++) {
        for (int i = 0; i < probes->count; i++) {
            find_centre(pass, probes, probes->sent.tiles[i], camera,
                        probes->sent.centres_px + 2 * ((size_t)camera * probes->count + i));
        }
    }
}

static tp_status queue_copy(tp_context *ctx, void *to, const void *from, size_t bytes,
                            tp_error *error)
{
    return tp_check_device(ctx, ctx->device->ops->copy(ctx->device, to, from, tp_one_row(bytes)),
                           error);
}

static tp_status track(tp_context *ctx, const tp_pass *pass, survey *probes, tp_error *error)
{
    void *buffer;
    TP_TRY(tp_reserve(ctx, TP_SLOT_PROBES, sizeof(exchange), &buffer, error));
    exchange *staged = buffer;
    tp_pass tracking = *pass;
    tracking.correlated_planes = 1;
    tracking.tile_count = probes->count;
    tracking.tiles = &staged->tiles[0].x;
    tracking.centres_px = staged->centres_px;
    tracking.tracking = (tp_tracking){.centres_px = staged->centres_px, .tracks = staged->tracks};

    const size_t bytes =
        offsetof(exchange, centres_px) + sizeof(float) * 2 * probes->count * pass->cameras;
    TP_TRY(queue_copy(ctx, staged, &probes->sent, bytes, error));
    TP_TRY(tp_check_device(ctx, ctx->device->ops->run_tracking(ctx->device, &tracking), error));
    return tp_copy(ctx, &probes->received, staged, bytes, error);
}

static tp_status measure(tp_context *ctx, tp_pass *pass, const float *tile_disparity_px,
                         survey *probes, tp_alignment *alignment, tp_error *error)
{
    TP_TRY(tp_copy(ctx, probes->disparity_px, tile_disparity_px, sizeof(float) * pass->tile_count,
                   error));
    choose_probes(pass, probes);
    const tp_probes results = {.count = probes->count,
                               .expected_px = probes->sent.centres_px,
                               .found_px = probes->received.centres_px,
                               .tracks = probes->received.tracks};
    *alignment = (tp_alignment){0};
    TP_TRY(tp_set_alignment(alignment, pass, error));
    float change_px = probes->count > 0 ? INFINITY : 0;
    for (int round = 0; round < MOST_ROUNDS && change_px > SETTLED_PX; round++) {
        TP_TRY(track(ctx, pass, probes, error));
        TP_TRY(tp_fit_alignment(pass, &results, alignment, &change_px, error));
        TP_TRY(tp_set_alignment(alignment, pass, error));
    }
    return TP_OK;
}

tp_status tp_measure_alignment(tp_context *ctx, tp_pass *pass, const float *tile_disparity_px,
                               tp_alignment *alignment, tp_error *error)
{
    survey *probes = malloc(sizeof *probes + sizeof(float) * pass->tile_count);
    if (!probes) {
        return tp_fail(error, TP_ERR_MEMORY, "out of memory for measuring the cameras' alignment");
    }
    const tp_status status = measure(ctx, pass, tile_disparity_px, probes, alignment, error);
    free(probes);
    return status;
}
