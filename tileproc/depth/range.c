/* Finds the range of disparities in a scene. */
#include <math.h>
#include <stdlib.h>

#include "tileproc/depth/sweep.h"
#include "tileproc/stages/prepare.h"

enum {
    WANTED_PROBES = 3000,
    PROBES_PER_STRAY = 500, /* one in so many clear matches, at either end, is not believed */
    MARGIN_STEPS = 6,
};

#define WIDEST_SHIFT 0.4f  /* of the frame's longer side, either way */
#define CLEAR_LEAD 1.8f    /* times the rival's score */
#define MARGIN_SHARE 0.15f /* of the span that the probes found */

static int compare_floats(const void *a, const void *b)
{
    const float first = *(const float *)a, second = *(const float *)b;
    return (first > second) - (first < second);
}

/* The span of the probes that matched without a rival; `matches` serves as scratch space. */
static tp_range span_of_probes(tp_matcher *probes, tp_range widest)
{
    float *sorted = probes->matches;
    int clear = 0;
    for (int i = 0; i < probes->pass.tile_count; i++) {
        if (probes->score[i] > CLEAR_LEAD * probes->rival_score[i]) {
            sorted[clear++] = probes->disparity_px[i];
        }
    }
    if (clear == 0) {
        return widest;
    }
    qsort(sorted, clear, sizeof *sorted, compare_floats);
    const int strays = clear / PROBES_PER_STRAY;
    const float least_px = sorted[strays], most_px = sorted[clear - 1 - strays];
    const float margin_px =
        MARGIN_SHARE * (most_px - least_px) + MARGIN_STEPS * probes->pass.match_step_px;
    return (tp_range){least_px - margin_px, most_px + margin_px};
}

tp_status tp_find_range(const tp_matcher *matcher, tp_range *range, tp_error *error)
{
    const tp_pass *pass = &matcher->pass;
    const int spacing = (int)fmaxf(sqrtf((float)pass->tile_count / WANTED_PROBES), 1);
    tp_matcher probes = *matcher;
    probes.columns = (pass->tiles_x + spacing - 1) / spacing;
    probes.rows = (pass->tiles_y + spacing - 1) / spacing;
    const int count = probes.columns * probes.rows;
    tp_tile *tiles = malloc(count * sizeof *tiles);
    if (!tiles) {
        return tp_fail(error, TP_ERR_MEMORY, "out of memory for finding the disparity range");
    }
    for (int i = 0; i < count; i++) {
        tiles[i] = (tp_tile){i % probes.columns * spacing, i / probes.columns * spacing};
    }

    const float longer_px = fmaxf((float)pass->width, (float)pass->height);
    const float reach_px = ceilf(WIDEST_SHIFT * longer_px) * pass->match_step_px;
    const tp_range widest = {-reach_px, reach_px};
    tp_status status = tp_set_tiles(probes.ctx, tiles, count, &probes.pass, error);
    if (status == TP_OK) {
        status = tp_sweep(&probes, widest, error);
    }
    if (status == TP_OK) {
        *range = span_of_probes(&probes, widest);
    }
    free(tiles);
    return status;
}
