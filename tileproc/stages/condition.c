#include "tileproc/stages/condition.h"

#include "kernels/math/integers.h"
#include "kernels/math/levels.h"

static const tp_levels unchanged = {{INFINITY, INFINITY, INFINITY}, {0, 0, 0}, {1, 1, 1}};

/* All its colours saturate at one level, the lowest of them, so that a highlight is white. */
tp_levels tp_find_levels(const tp_context *ctx, const tp_settings *settings, int camera)
{
    const tp_conditioning *own = &ctx->conditioning[camera];
    const tp_balance *balance = settings->is_balanced ? &settings->balance[camera] : NULL;
    const int colours = ctx->pass.colours;
    const bool has_white_balance = colours == 3 && ctx->white_balance[0] > 0;
    tp_levels levels = unchanged;
    double ceiling = INFINITY;
    for (int k = 0; k < colours; k++) {
        const double scale =
            (has_white_balance ? ctx->white_balance[k] : 1) * (balance ? balance->gain[k] : 1);
        const double gain = scale * (own->gain > 0 ? own->gain : 1);
        const double offset = scale * own->offset + (balance ? balance->offset[k] : 0);
        const double full = (double)own->white - own->black[k];
        levels.gain[k] = (float)gain;
        levels.black[k] = (float)(own->black[k] - offset / gain);
        if (own->white != 0) {
            ceiling = fmin(ceiling, gain * full * (1 + own->curvature * full) + offset);
        }
    }
    for (int k = 0; k < colours; k++) {
        levels.white[k] = (float)(levels.black[k] + ceiling / levels.gain[k]);
    }
    return levels;
}

float tp_camera_saturation(const tp_context *ctx, const tp_settings *settings, int camera)
{
    const tp_levels levels = tp_find_levels(ctx, settings, camera);
    return tp_apply_levels(&levels, 0, INFINITY);
}

float tp_saturation(const tp_context *ctx, const tp_settings *settings)
{
    float highest = -INFINITY;
    for (int i = 0; i < ctx->pass.cameras; i++) {
        highest = fmaxf(highest, tp_camera_saturation(ctx, settings, i));
    }
    return highest;
}

static tp_status reserve_frame(tp_context *ctx, tp_slot slot, int width, int height, float **frame,
                               tp_error *error)
{
    const size_t channels = ctx->preparation.channels;
    void *buffer;
    TP_TRY(tp_reserve(ctx, slot, sizeof(float) * channels * width * height, &buffer, error));
    *frame = buffer;
    return TP_OK;
}

static tp_status run_steps(tp_context *ctx, tp_error *error)
{
    const tp_preparation *work = &ctx->preparation;
    const int channels = work->channels, cameras = ctx->pass.cameras;
    tp_grid grids[TP_PREPARATION_STEP_COUNT] = {0};
    for (int i = 0; i < cameras; i++) {
        const tp_frame_work *frame = &work->frames[i];
        tp_grid *samples = &grids[TP_PREPARE_condition], *defects = &grids[TP_PREPARE_mend];
        if (frame->conditioned) {
            const int rows = tp_cells_along(frame->height, TP_CONDITIONED_ROWS);
            *samples = (tp_grid){tp_max_int(samples->columns, frame->width * channels),
                                 tp_max_int(samples->rows, rows), cameras};
        }
        *defects = (tp_grid){tp_max_int(defects->columns, frame->defect_count), 1, cameras};
        if (frame->resampled) {
            grids[TP_PREPARE_resample] = (tp_grid){
                work->width * channels, tp_cells_along(work->height, TP_WARPED_ROWS), cameras};
        }
    }
    for (int step = 0; step < TP_PREPARATION_STEP_COUNT; step++) {
        TP_TRY(tp_run_preparation(ctx, (tp_preparation_step)step, grids[step], error));
    }
    return TP_OK;
}

tp_status tp_condition_views(tp_context *ctx, tp_pass *pass, bool wants_frames, tp_error *error)
{
    wants_frames |= ctx->preparation.tiles.lag_step_s > 0;
    ctx->preparation.noise = ctx->settings.noise + 1e-18f;
    ctx->preparation.sample = pass->sources[0].sample;
    for (int i = 0; i < pass->cameras; i++) {
        tp_source *source = &pass->sources[i];
        tp_frame_work *frame = &ctx->preparation.frames[i];
        source->levels = tp_find_levels(ctx, &ctx->settings, i);
        if (!wants_frames && !frame->gains && !frame->defect_count && frame->curvature == 0 &&
            !frame->warp.nodes) {
            frame->conditioned = NULL;
            continue;
        }
        frame->pixels = source->pixels;
        frame->stride = source->stride;
        frame->levels = source->levels;
        TP_TRY(reserve_frame(ctx, TP_SLOT_CONDITIONED + i, frame->width, frame->height,
                             &frame->conditioned, error));
        if (frame->warp.nodes) {
            TP_TRY(reserve_frame(ctx, TP_SLOT_RESAMPLED + i, pass->width, pass->height,
                                 &frame->resampled, error));
        }
        source->pixels = frame->resampled ? frame->resampled : frame->conditioned;
        source->stride = pass->width * ctx->preparation.channels;
        source->sample = TP_SAMPLE_F32;
        source->levels = unchanged;
    }
    return run_steps(ctx, error);
}

size_t tp_frame_floats(const tp_context *ctx)
{
    return (size_t)ctx->pass.width * ctx->pass.height * ctx->preparation.channels;
}

tp_preparation tp_work_on_frames(const tp_context *ctx, const tp_pass *pass, float *results)
{
    tp_preparation work = ctx->preparation;
    for (int i = 0; i < pass->cameras; i++) {
        tp_frame_work *frame = &work.frames[i];
        frame->width = pass->width;
        frame->height = pass->height;
        frame->conditioned = (float *)pass->sources[i].pixels;
        frame->resampled = results + i * tp_frame_floats(ctx);
    }
    return work;
}
