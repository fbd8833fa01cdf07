/* One disparity per tile: find the range, sweep it, and refine. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "tileproc/depth/refine.h"
#include "tileproc/depth/sweep.h"
#include "tileproc/stages/prepare.h"

#define MIN_STRENGTH 0.05f
#define MIN_LEAD 0.045f /* of the winning score over its rival */
#define MIN_BASELINE 1e-6f

static float longest_baseline(const tp_pass *pass)
{
    float longest = 0;
    for (int i = 0; i < pass->pair_count; i++) {
        const tp_source *first = &pass->sources[pass->pairs[i] % 16];
        const tp_source *second = &pass->sources[pass->pairs[i] / 16];
        longest = fmaxf(longest, hypotf(first->u - second->u, first->v - second->v));
    }
    return longest;
}

static float full_score(const tp_context *ctx, const tp_pass *pass)
{
    tp_filters filters;
    tp_design_filters(ctx, &ctx->settings, &filters);
    float sum = 0;
    for (int bin = 0; bin < TP_BINS; bin++) {
        sum += filters.correlation[0][bin] != 0 ? filters.surface[bin] : 0;
    }
    return 2 * sum * (float)pass->pair_count;
}

/* Noise and repeating patterns give several peaks of about one height. */
static void reject_ambiguous(tp_matcher *matcher)
{
    for (int tile = 0; tile < matcher->pass.tile_count; tile++) {
        if (matcher->score[tile] < matcher->rival_score[tile] + MIN_LEAD) {
            matcher->disparity_px[tile] = NAN;
        }
    }
}

static tp_status refine(const tp_match_job *job, tp_matcher *matcher, tp_alignment *alignment,
                        tp_error *error)
{
    tp_context *ctx = matcher->ctx;
    const size_t tiles = matcher->pass.tile_count, bytes = sizeof(float) * tiles;
    void *buffer;
    TP_TRY(tp_reserve(ctx, TP_SLOT_POSITIONS, 3 * bytes, &buffer, error));
    float *staged = buffer;
    const tp_tile_depth depth = {staged, staged + tiles, staged + 2 * tiles};
    TP_TRY(tp_copy(ctx, depth.disparity_px, matcher->disparity_px, bytes, error));
    if (!job->keep_misalignment) {
        TP_TRY(tp_measure_alignment(ctx, &matcher->pass, depth.disparity_px, alignment, error));
    }
    TP_TRY(tp_refine_tiles(ctx, &matcher->pass, depth, error));
    if (job->sigma_px) {
        TP_TRY(tp_copy(ctx, job->sigma_px, depth.sigma_px, bytes, error));
    }
    TP_TRY(tp_copy(ctx, matcher->score, depth.strength, bytes, error));
    return tp_copy(ctx, matcher->disparity_px, depth.disparity_px, bytes, error);
}

static void reject_poor_matches(tp_matcher *matcher, tp_range range)
{
    const float slack_px = matcher->pass.match_step_px;
    for (int tile = 0; tile < matcher->pass.tile_count; tile++) {
        const float disparity_px = matcher->disparity_px[tile];
        if (matcher->score[tile] >= MIN_STRENGTH && disparity_px >= range.min_px - slack_px &&
            disparity_px <= range.max_px + slack_px) {
            matcher->score[tile] = fminf(matcher->score[tile], 1);
        } else {
            matcher->disparity_px[tile] = NAN;
            matcher->score[tile] = 0;
        }
    }
}

static tp_status set_up(tp_context *ctx, const tp_match_job *job, tp_matcher *matcher,
                        tp_error *error)
{
    TP_TRY(tp_apply_settings(ctx, job->settings, job->views, error));
    tp_pass *pass = &matcher->pass;
    *pass = ctx->pass;
    TP_TRY(tp_set_pairs(NULL, 0, pass, error));
    const float baseline = longest_baseline(pass);
    if (baseline < MIN_BASELINE) {
        return tp_fail(error, TP_ERR_ARGUMENT,
                       "all cameras are at one position, so there is no disparity to measure");
    }
    pass->match_step_px = 1 / baseline;
    matcher->full_score = full_score(ctx, pass);
    return tp_set_views(ctx, job->views, pass, error);
}

/* No two cameras overlap beyond this, so a mistaken range cannot take for ever. */
static tp_range within_reach(const tp_pass *pass, tp_range range)
{
    const float reach_px = (float)(pass->width + pass->height) * pass->match_step_px;
    return (tp_range){fminf(fmaxf(range.min_px, -reach_px), reach_px),
                      fminf(fmaxf(range.max_px, -reach_px), reach_px)};
}

static tp_status match(const tp_match_job *job, tp_matcher *matcher, tp_error *error)
{
    TP_TRY(set_up(matcher->ctx, job, matcher, error));
    tp_range range;
    if (job->range) {
        range = within_reach(&matcher->pass, *job->range);
    } else {
        TP_TRY(tp_find_range(matcher, &range, error));
    }
    TP_TRY(tp_sweep(matcher, range, error));
    reject_ambiguous(matcher);
    tp_alignment alignment = {0};
    TP_TRY(refine(job, matcher, &alignment, error));
    reject_poor_matches(matcher, range);
    if (job->strength) {
        memcpy(job->strength, matcher->score, sizeof(float) * matcher->pass.tile_count);
    }
    if (job->report) {
        *job->report = (tp_match_report){.searched = range, .alignment = alignment};
    }
    return TP_OK;
}

tp_status tp_match(tp_context *ctx, const tp_match_job *job, tp_error *error)
{
    if (!ctx || !job || !job->disparity_px) {
        return tp_fail(error, TP_ERR_ARGUMENT, "the context, the job or its disparity is NULL");
    }
    const tp_range *range = job->range;
    if (range &&
        !(isfinite(range->min_px) && isfinite(range->max_px) && range->min_px <= range->max_px)) {
        return tp_fail(error, TP_ERR_ARGUMENT,
                       "the disparity range is %g to %g, expected finite numbers, the least first",
                       range->min_px, range->max_px);
    }
    const size_t tiles = ctx->pass.tile_count;
    float *memory = malloc(sizeof(float) * tiles * (TP_MATCH_SIZE + 2));
    if (!memory) {
        return tp_fail(error, TP_ERR_MEMORY, "out of memory for matching %zu tiles", tiles);
    }
    tp_matcher matcher = {.ctx = ctx,
                          .columns = ctx->pass.tiles_x,
                          .rows = ctx->pass.tiles_y,
                          .matches = memory + 2 * tiles,
                          .disparity_px = job->disparity_px,
                          .score = memory,
                          .rival_score = memory + tiles};
    const tp_status status = tp_finish(ctx, match(job, &matcher, error), error);
    free(memory);
    return status;
}
