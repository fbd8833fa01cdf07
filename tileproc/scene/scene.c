/* Chains the settings, the match, the balance and the fused stages. */
#include "tileproc/scene/scene.h"

#include <math.h>
#include <omp.h>
#include <stdlib.h>

#include "tileproc/lap.h"
#include "tileproc/stages/prepare.h"

typedef struct scene {
    const tp_scene_job *job;
    tp_image views[TP_MAX_CAMERAS]; /* in the back end's memory */
    tp_scene_report report;
    tp_match_report match;
    float *disparity_px; /* of the tiles, in host memory */
    double lap_start_s;
} scene;

tp_job tp_fusion_job(const tp_scene_job *job)
{
    return (tp_job){
        .motion = job->match.motion,
        .pairs = job->pairs,
        .pair_count = job->pair_count,
        .radius = job->radius,
        .outputs = {
            [TP_OUTPUT_TEXTURE] = job->texture, [TP_OUTPUT_CORRELATION] = job->correlation}};
}

static tp_status begin(tp_context *ctx, scene *s, tp_error *error)
{
    const tp_match_job *match = &s->job->match;
    if (s->job->conditioned) {
        TP_TRY(tp_context_recondition(ctx, s->job->conditioned, error));
    }
    for (int i = 0; i < ctx->pass.cameras; i++) {
        tp_image *view = &s->views[i];
        *view = match->views[i];
        TP_TRY(tp_stage_input(ctx, TP_SLOT_VIEWS + i, view->pixels, tp_rows_of(view), &view->pixels,
                              error));
        view->stride_bytes = view->pixels == match->views[i].pixels ? view->stride_bytes : 0;
    }
    if (match->settings) {
        s->report.settings = *match->settings;
        return TP_OK;
    }
    return tp_measure_settings(ctx, match->views, &s->report.settings, error);
}

static tp_status find_disparity(tp_context *ctx, scene *s, bool fuses, tp_error *error)
{
    const tp_scene_job *job = s->job;
    const size_t bytes = sizeof(float) * ctx->pass.tile_count;
    if (job->given_disparity_px) {
        return tp_copy(ctx, s->disparity_px, job->given_disparity_px, bytes, error);
    }
    if (!tp_match_has_output(&job->match) && (!fuses || ctx->pass.cameras == 1)) {
        return TP_OK;
    }
    tp_match_job match = job->match;
    match.views = s->views;
    match.settings = &s->report.settings;
    match.disparity_px = s->disparity_px;
    match.report = &s->match;
    TP_TRY(tp_match(ctx, &match, error));
    if (job->match.report) {
        *job->match.report = s->match;
    }
    return job->match.disparity_px
               ? tp_copy(ctx, job->match.disparity_px, s->disparity_px, bytes, error)
               : TP_OK;
}

/* The balance rests on the known tiles alone. The others then borrow a disparity, since they would
 * have no pixels to fuse. */
static tp_status fuse(tp_context *ctx, scene *s, tp_error *error)
{
    tp_job job = tp_fusion_job(s->job);
    job.views = s->views;
    job.settings = &s->report.settings;
    job.alignment = &s->match.alignment;
    job.tile_disparity_px = s->disparity_px;
    if (ctx->pass.cameras > 1) {
        TP_TRY(tp_balance_cameras(ctx, &job, &s->report.settings, error));
    }
    const float nearest_zero = fminf(fmaxf(0, s->match.searched.min_px), s->match.searched.max_px);
    TP_TRY(
        tp_fill_tiles(s->disparity_px, ctx->pass.tiles_x, ctx->pass.tiles_y, nearest_zero, error));
    return tp_process(ctx, &job, error);
}

static tp_status process(tp_context *ctx, scene *s, tp_error *error)
{
    const bool fuses = s->job->texture || s->job->correlation;
    TP_TRY(begin(ctx, s, error));
    s->report.settings_ms = tp_lap_ms(&s->lap_start_s);
    TP_TRY(find_disparity(ctx, s, fuses, error));
    s->report.match_ms = tp_lap_ms(&s->lap_start_s);
    if (fuses) {
        TP_TRY(fuse(ctx, s, error));
    }
    TP_TRY(tp_wait(ctx, error));
    s->report.process_ms = tp_lap_ms(&s->lap_start_s);
    s->report.saturation = tp_saturation(ctx, &s->report.settings);
    if (s->job->report) {
        *s->job->report = s->report;
    }
    return TP_OK;
}

tp_status tp_process_scene(tp_context *ctx, const tp_scene_job *job, tp_error *error)
{
    if (!ctx || !job) {
        return tp_fail(error, TP_ERR_ARGUMENT, "the context or the job is NULL");
    }
    TP_TRY(tp_check_views(ctx, job->match.views, error));
    scene s = {.job = job,
               .disparity_px = calloc(ctx->pass.tile_count, sizeof(float)),
               .lap_start_s = omp_get_wtime()};
    if (!s.disparity_px) {
        return tp_fail(error, TP_ERR_MEMORY, "out of memory for the tiles' disparity");
    }
    const tp_status status = tp_finish(ctx, process(ctx, &s, error), error);
    free(s.disparity_px);
    return status;
}
