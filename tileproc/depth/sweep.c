#include "tileproc/depth/sweep.h"

#include <math.h>

#define PEAK_STEPS 4.5f /* half the width of a peak */

tp_status tp_measure_tiles(tp_matcher *matcher, tp_error *error)
{
    tp_context *ctx = matcher->ctx;
    tp_pass *pass = &matcher->pass;
    const size_t floats = (size_t)pass->tile_count * TP_MATCH_SIZE;
    TP_TRY(tp_stage_output(ctx, TP_SLOT_MATCHES, matcher->matches, floats, &pass->matches, error));
    TP_TRY(tp_check_device(ctx, ctx->device->ops->run_pass(ctx->device, pass), error));
    TP_TRY(tp_collect_output(ctx, matcher->matches, pass->matches, floats, error));
    return tp_wait(ctx, error);
}

/* The scores of a tile and its eight neighbours, weighted [1 2 1] both ways. */
static void pool_scores(const tp_matcher *matcher, int x, int y, float pooled[TP_MATCH_SCORES])
{
    const int columns[3] = {x > 0 ? x - 1 : x, x, x + 1 < matcher->columns ? x + 1 : x};
    const int rows[3] = {y > 0 ? y - 1 : y, y, y + 1 < matcher->rows ? y + 1 : y};
    const float weights[3] = {0.25f, 0.5f, 0.25f};
    for (int j = 0; j < 3; j++) {
        for (int i = 0; i < 3; i++) {
            const size_t tile = (size_t)rows[j] * matcher->columns + columns[i];
            const float *scores = matcher->matches + tile * TP_MATCH_SIZE + TP_MATCH_SCORE;
            for (int k = 0; k < TP_MATCH_SCORES; k++) {
                pooled[k] += weights[j] * weights[i] * scores[k];
            }
        }
    }
}

static void consider(tp_matcher *matcher, int tile, float disparity_px, float score)
{
    const float best = matcher->score[tile];
    if (disparity_px - matcher->disparity_px[tile] > PEAK_STEPS * matcher->pass.match_step_px) {
        const float loser = score < best ? score : best;
        if (loser > matcher->rival_score[tile]) {
            matcher->rival_score[tile] = loser;
        }
    }
    if (score > best) {
        matcher->score[tile] = score;
        matcher->disparity_px[tile] = disparity_px;
    }
}

/* `first_px` is the disparity of the first score, and `count` of them lie in the range. */
static void keep_best(tp_matcher *matcher, float first_px, int count)
{
    const float per_score = 1.0f / matcher->full_score, step_px = matcher->pass.match_step_px;
    for (int y = 0; y < matcher->rows; y++) {
        for (int x = 0; x < matcher->columns; x++) {
            const int tile = y * matcher->columns + x;
            float pooled[TP_MATCH_SCORES] = {0};
            pool_scores(matcher, x, y, pooled);
            for (int k = 0; k < count; k++) {
                consider(matcher, tile, first_px + (float)k * step_px, pooled[k] * per_score);
            }
        }
    }
}

tp_status tp_sweep(tp_matcher *matcher, tp_range range, tp_error *error)
{
    tp_pass *pass = &matcher->pass;
    for (int tile = 0; tile < pass->tile_count; tile++) {
        matcher->score[tile] = matcher->rival_score[tile] = 0;
        matcher->disparity_px[tile] = NAN;
    }
    const float step_px = pass->match_step_px;
    const int steps = (int)ceilf((range.max_px - range.min_px) / step_px) + 1;
    const int centre = TP_MATCH_SCORES / 2;
    for (int done = 0; done < steps; done += TP_MATCH_SCORES) {
        pass->disparity_px = range.min_px + (float)(done + centre) * step_px;
        TP_TRY(tp_measure_tiles(matcher, error));
        keep_best(matcher, range.min_px + (float)done * step_px,
                  steps - done < TP_MATCH_SCORES ? steps - done : TP_MATCH_SCORES);
    }
    pass->disparity_px = 0;
    return TP_OK;
}
