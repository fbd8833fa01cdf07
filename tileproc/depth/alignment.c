/* Measures the cameras' misalignment on probe tiles that are spread over the frame. */
#include <math.h>
#include <stdlib.h>

#include "tileproc/depth/alignment_fit.h"
#include "tileproc/depth/refine.h"
#include "tileproc/stages/locate.h"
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
    tp_sight sights[MOST_PROBES * TP_MAX_CAMERAS]; /* [probe][camera] */
    float disparity_px[];                          /* of every tile */
} survey;

static void find_centre(tp_tile tile, tp_sight sight, float disparity_px, float centre_px[2])
{
    centre_px[0] = (float)(8 * tile.x + 4) + (sight.x - sight.u * disparity_px);
    centre_px[1] = (float)(8 * tile.y + 4) + (sight.y - sight.v * disparity_px);
}

/* Leaves its sights as those of the next probe. */
static bool is_seen_by_all(const tp_context *ctx, survey *probes, tp_tile tile)
{
    const tp_pass *pass = &ctx->pass;
    const float disparity_px = probes->disparity_px[tile.y * pass->tiles_x + tile.x];
    for (int camera = 0; !isnan(disparity_px) && camera < pass->cameras; camera++) {
        tp_sight *sight = &probes->sights[probes->count * pass->cameras + camera];
        *sight = tp_sight_on_host(ctx, camera, tile, disparity_px);
        float at[2];
        find_centre(tile, *sight, disparity_px, at);
        if (!(at[0] >= MARGIN_PX && at[0] <= (float)(pass->width - MARGIN_PX) &&
              at[1] >= MARGIN_PX && at[1] <= (float)(pass->height - MARGIN_PX))) {
            return false;
        }
    }
    return !isnan(disparity_px);
}

/* Takes the first usable tile of a cell, if it has one. */
static void add_probe(const tp_context *ctx, tp_tile first, tp_tile end, survey *probes)
{
    for (tp_tile tile = first; tile.y < end.y; tile.y++) {
        for (tile.x = first.x; tile.x < end.x; tile.x++) {
            if (is_seen_by_all(ctx, probes, tile)) {
                probes->sent.tiles[probes->count++] = tile;
                return;
            }
        }
    }
}

static void choose_probes(const tp_context *ctx, survey *probes)
{
    const tp_pass *pass = &ctx->pass;
    const int tiles_x = pass->tiles_x, tiles_y = pass->tiles_y;
    const double spacing = fmax(sqrt((double)tiles_x * tiles_y / MOST_PROBES), 1);
    const int columns = (int)fmin(ceil(tiles_x / spacing), MOST_PROBES);
    const int rows = MOST_PROBES / columns < tiles_y ? MOST_PROBES / columns : tiles_y;
    probes->count = 0;
    for (int y = 0; y < rows; y++) {
        for (int x = 0; x < columns; x++) {
            add_probe(ctx, (tp_tile){x * tiles_x / columns, y * tiles_y / rows},
                      (tp_tile){(x + 1) * tiles_x / columns, (y + 1) * tiles_y / rows}, probes);
        }
    }
    for (int camera = 0; camera < pass->cameras; camera++) {
        for (int i = 0; i < probes->count; i++) {
            const tp_tile tile = probes->sent.tiles[i];
            find_centre(tile, probes->sights[i * pass->cameras + camera],
                        probes->disparity_px[tile.y * tiles_x + tile.x],
                        probes->sent.centres_px + 2 * ((size_t)camera * probes->count + i));
        }
    }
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
    TP_TRY(tp_queue_copy(ctx, staged, &probes->sent, tp_one_row(bytes), error));
    TP_TRY(tp_check_device(ctx, ctx->device->ops->run_tracking(ctx->device, &tracking), error));
    return tp_copy(ctx, &probes->received, staged, bytes, error);
}

static tp_status measure(tp_context *ctx, tp_pass *pass, const float *tile_disparity_px,
                         survey *probes, tp_match_report *report, tp_error *error)
{
    TP_TRY(tp_copy(ctx, probes->disparity_px, tile_disparity_px, sizeof(float) * pass->tile_count,
                   error));
    choose_probes(ctx, probes);
    const tp_probes results = {.count = probes->count,
                               .expected_px = probes->sent.centres_px,
                               .found_px = probes->received.centres_px,
                               .sights = probes->sights,
                               .tracks = probes->received.tracks};
    tp_alignment *alignment = &report->alignment;
    *alignment = (tp_alignment){0};
    TP_TRY(tp_set_alignment(alignment, pass, error));
    tp_fit_summary fit = {.change_px = probes->count > 0 ? INFINITY : 0};
    for (int round = 0; round < MOST_ROUNDS && fit.change_px > SETTLED_PX; round++) {
        TP_TRY(track(ctx, pass, probes, error));
        TP_TRY(tp_fit_alignment(pass, &results, alignment, &fit, error));
        TP_TRY(tp_set_alignment(alignment, pass, error));
        report->residual_before_px = round == 0 ? fit.before_px : report->residual_before_px;
        report->residual_after_px = fit.after_px;
    }
    return TP_OK;
}

tp_status tp_measure_alignment(tp_context *ctx, tp_pass *pass, const float *tile_disparity_px,
                               tp_match_report *report, tp_error *error)
{
    survey *probes = malloc(sizeof *probes + sizeof(float) * pass->tile_count);
    if (!probes) {
        return tp_fail(error, TP_ERR_MEMORY, "out of memory for measuring the cameras' alignment");
    }
    const tp_status status = measure(ctx, pass, tile_disparity_px, probes, report, error);
    free(probes);
    return status;
}
