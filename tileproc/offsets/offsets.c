/* Puts the steps of math/chips/ in order, a batch of chips at a time. */
#include <assert.h>
#include <limits.h>
#include <math.h>

#include "tileproc/arena.h"
#include "tileproc/offsets/sums.h"
#include "tileproc/offsets/weights.h"
#include "tileproc/stages/prepare.h"

static_assert(sizeof(tp_chip) == sizeof(tp_chip_place) &&
                  sizeof(tp_offset) == sizeof(tp_chip_result) &&
                  (int)TP_OFFSET_UNCERTAIN == TP_CHIP_UNCERTAIN &&
                  (int)TP_DERAMP_GIVEN == TP_RAMP_GIVEN,
              "the kernels' types mirror the public ones");

/* Among the lags of a search, noise alone hardly ever reaches this many standard deviations. */
#define CHANCE_DEVIATIONS 5.0

typedef struct stages {
    tp_chip_work rough, last;
    bool has_rough;
    tp_sum_method method;
    tp_oversampling_weights weights;
} stages;

static tp_status check_image(const tp_image *image, const char *name, tp_error *error)
{
    if (!image->pixels || image->width < 1 || image->height < 1) {
        return tp_fail(error, TP_ERR_ARGUMENT, "the %s image has no pixels", name);
    }
    if (image->channels < 1 || image->channels > 3 || (unsigned)image->type > TP_PIXEL_F32 ||
        (image->channels == 2 && image->type != TP_PIXEL_F32)) {
        return tp_fail(error, TP_ERR_ARGUMENT,
                       "the %s image has %d channels of pixel type %d, expected mono, RGB or "
                       "complex float",
                       name, image->channels, (int)image->type);
    }
    const tp_rows rows = tp_rows_of(image);
    const size_t sample = tp_sample_bytes(image->type);
    if (rows.from_stride_bytes < rows.bytes || rows.from_stride_bytes % sample ||
        (uintptr_t)image->pixels % sample) {
        return tp_fail(error, TP_ERR_ARGUMENT,
                       "the %s image's stride is %zu bytes, expected at least %zu, and rows that "
                       "start on multiples of %zu",
                       name, image->stride_bytes, rows.bytes, sample);
    }
    return TP_OK;
}

static tp_status check_job(const tp_offsets_job *job, tp_error *error)
{
    TP_TRY(check_image(&job->reference, "reference", error));
    TP_TRY(check_image(&job->secondary, "secondary", error));
    if ((job->reference.channels == 2) != (job->secondary.channels == 2)) {
        return tp_fail(error, TP_ERR_ARGUMENT,
                       "one image is complex and the other real, expected two of a kind");
    }
    if (job->chip_count > INT_MAX) {
        return tp_fail(error, TP_ERR_ARGUMENT, "there are %zu chips, expected at most %d",
                       job->chip_count, INT_MAX);
    }
    if (job->chip_count && (!job->chips || !job->offsets)) {
        return tp_fail(error, TP_ERR_ARGUMENT, "the chips or the offsets are NULL");
    }
    return TP_OK;
}

static tp_status stage_image(tp_context *ctx, const tp_image *image, int side, tp_raster *raster,
                             tp_error *error)
{
    const tp_rows rows = tp_rows_of(image);
    const void *pixels;
    TP_TRY(tp_stage_input(ctx, TP_SLOT_CHIP_IMAGES + side, image->pixels, rows, &pixels, error));
    const size_t stride_bytes = pixels == image->pixels ? rows.from_stride_bytes : rows.bytes;
    *raster = (tp_raster){pixels,          stride_bytes / tp_sample_bytes(image->type),
                          image->width,    image->height,
                          image->channels, (tp_sample)image->type};
    return TP_OK;
}

static tp_extent scaled(tp_extent size, int factor)
{
    return (tp_extent){factor * size.width, factor * size.height};
}

/* A stage that looks `reach` pixels each way. */
static tp_chip_work shape_stage(tp_chip_work work, tp_extent reach, int oversampling, bool is_first)
{
    work.is_first_stage = is_first;
    work.oversampling = oversampling;
    work.cuts[1] =
        (tp_extent){work.cuts[0].width + 2 * reach.width, work.cuts[0].height + 2 * reach.height};
    work.sums = tp_sums_of(scaled(work.cuts[0], oversampling), scaled(work.cuts[1], oversampling));
    for (int side = 0; side < 2 && oversampling > 1; side++) {
        const tp_extent tiles = {tp_cells_along(work.cuts[side].width, TP_PRODUCT_TILE),
                                 tp_cells_along(work.cuts[side].height, TP_PRODUCT_TILE)};
        work.phases[side].padded = scaled(tiles, TP_PRODUCT_TILE);
    }
    return work;
}

static tp_chip_work describe(const tp_offset_settings *s, bool is_complex)
{
    const int reach = s->zoom_side / (2 * s->oversampling);
    return (tp_chip_work){
        .search = {s->search_px[0], s->search_px[1]},
        .cuts = {{s->chip_px[0], s->chip_px[1]}},
        .planes = is_complex && s->deramp != TP_DERAMP_AMPLITUDE ? 2 : 1,
        .ramp_source = (tp_ramp_source)s->deramp,
        .ramp_x = s->ramp_rad_px[0],
        .ramp_y = s->ramp_rad_px[1],
        .zoom_reach = {reach < s->search_px[0] ? reach : s->search_px[0],
                       reach < s->search_px[1] ? reach : s->search_px[1]},
        .zoom_factor = s->zoom_factor,
        .snr_radius = s->snr_radius,
        /* Fisher's transformation makes a correlation of noise normal. */
        .chance_peak = (float)tanh(CHANCE_DEVIATIONS / sqrt(s->chip_px[0] * s->chip_px[1] - 3)),
        .min_snr = s->min_snr,
        .min_peak = s->min_peak,
        .max_variance = s->max_variance_px2};
}

/* With a line to spare after the array. */
static void *take(tp_arena *room, size_t count, size_t bytes_each)
{
    return tp_take(room, count * bytes_each / sizeof(float) + 1 + TP_LINE_FLOATS);
}

static size_t phase_floats(const tp_chip_work *work, int side)
{
    return work->planes * tp_area(scaled(work->phases[side].padded, work->oversampling));
}

/* Only the states, which come first, outlive a stage. Returns the bytes. */
static size_t place_arrays(tp_chip_work *work, void *first, int batch)
{
    tp_arena room = {first};
    tp_sums *sums = &work->sums;
    work->states = take(&room, batch, sizeof *work->states);
    sums->chips = work->amplitudes[0] = take(&room, batch, tp_area(sums->chip) * sizeof(float));
    sums->windows = work->amplitudes[1] = take(&room, batch, tp_area(sums->window) * sizeof(float));
    sums->sums = take(&room, batch, tp_area(sums->lags) * sizeof(float));
    for (int side = 0; side < 2; side++) {
        work->phases[side].values = take(&room, batch, phase_floats(work, side) * sizeof(float));
    }
    /* For the sums under the chip, or the ramp's phasors, or a round of the zoom. */
    const size_t row = sums->window.width + sums->lags.width + TP_ZOOM_POINTS;
    work->scratch_stride = 2 * (row * sums->lags.height + sums->window.height);
    work->scratch = take(&room, batch, work->scratch_stride * sizeof *work->scratch);
    return room.used * sizeof(float);
}

static size_t place_stages(stages *plan, void *first, int batch)
{
    const size_t rough = plan->has_rough ? place_arrays(&plan->rough, first, batch) : 0;
    const size_t last = place_arrays(&plan->last, first, batch);
    return rough > last ? rough : last;
}

static tp_status multiply(tp_context *ctx, const tp_products *product, tp_error *error)
{
    return tp_check_device(ctx, ctx->device->ops->multiply(ctx->device, product), error);
}

/* From phase 0 to the other phases across, and from all of those to the other phases down. */
static tp_status oversample(tp_context *ctx, const tp_chip_work *work,
                            const tp_oversampling_weights *weights, int side, tp_error *error)
{
    const int width = work->phases[side].padded.width, height = work->phases[side].padded.height;
    const int others = work->oversampling - 1, count = work->sums.count;
    const int plane = work->oversampling * width, row = work->planes * plane;
    float *values = work->phases[side].values;
    const size_t stride = phase_floats(work, side);
    const tp_products across = {.left = {values, plane, stride},
                                .right = {weights->across[side], others * width},
                                .out = {values + width, plane, stride},
                                .count = count,
                                .rows = work->planes * height,
                                .depth = width,
                                .columns = others * width};
    const tp_products down = {.left = {weights->down[side], height},
                              .right = {values, row, stride},
                              .out = {values + (size_t)height * row, row, stride},
                              .count = count,
                              .rows = others * height,
                              .depth = height,
                              .columns = row};
    TP_TRY(multiply(ctx, &across, error));
    return multiply(ctx, &down, error);
}

static tp_status run_stage(tp_context *ctx, const stages *plan, const tp_chip_work *work,
                           tp_error *error)
{
    const int count = work->sums.count;
    if (work->oversampling == 1) {
        TP_TRY(tp_run_chip_step(ctx, work, TP_CHIPS_cut_amplitudes, count, error));
    } else {
        TP_TRY(tp_run_chip_step(ctx, work, TP_CHIPS_cut_phases, count, error));
        TP_TRY(oversample(ctx, work, &plan->weights, 0, error));
        TP_TRY(oversample(ctx, work, &plan->weights, 1, error));
        TP_TRY(tp_run_chip_step(ctx, work, TP_CHIPS_join_phases, count, error));
    }
    TP_TRY(tp_make_sums(ctx, &work->sums, plan->method, error));
    TP_TRY(tp_run_chip_step(ctx, work, TP_CHIPS_normalise_sums, count, error));
    return work->is_first_stage ? tp_run_chip_step(ctx, work, TP_CHIPS_judge_peak, count, error)
                                : TP_OK;
}

static tp_status run_batches(tp_context *ctx, stages *plan, size_t count, tp_error *error)
{
    const int batch = tp_batch_size(ctx, count, place_stages(plan, NULL, 1));
    void *room;
    TP_TRY(tp_reserve(ctx, TP_SLOT_CHIP_WORK, place_stages(plan, NULL, batch), &room, error));
    place_stages(plan, room, batch);
    tp_chip_work *rough = &plan->rough, *last = &plan->last;
    for (size_t left = count; left > 0; left -= last->sums.count) {
        rough->sums.count = last->sums.count = left < (size_t)batch ? (int)left : batch;
        rough->places = last->places;
        if (plan->has_rough) {
            TP_TRY(run_stage(ctx, plan, rough, error));
        }
        TP_TRY(run_stage(ctx, plan, last, error));
        TP_TRY(tp_run_chip_step(ctx, last, TP_CHIPS_zoom_peak, last->sums.count, error));
        last->places += last->sums.count;
        last->results += last->sums.count;
    }
    return TP_OK;
}

static tp_status find_offsets(tp_context *ctx, const tp_offsets_job *job,
                              const tp_offset_settings *settings, tp_error *error)
{
    tp_chip_work work = describe(settings, job->reference.channels == 2);
    TP_TRY(stage_image(ctx, &job->reference, 0, &work.images[0], error));
    TP_TRY(stage_image(ctx, &job->secondary, 1, &work.images[1], error));
    const size_t floats = job->chip_count * sizeof(tp_offset) / sizeof(float);
    const void *places;
    float *results;
    TP_TRY(tp_stage_input(ctx, TP_SLOT_CHIP_PLACES, job->chips,
                          tp_one_row(job->chip_count * sizeof(tp_chip)), &places, error));
    TP_TRY(
        tp_stage_output(ctx, TP_SLOT_CHIP_RESULTS, (float *)job->offsets, floats, &results, error));
    work.places = places;
    work.results = (tp_chip_result *)results;

    /* Without oversampling, a second stage would repeat the first. */
    const bool has_rough = !settings->is_one_stage && settings->oversampling > 1;
    stages plan = {.rough = shape_stage(work, work.search, 1, true),
                   .last = shape_stage(work, has_rough ? work.zoom_reach : work.search,
                                       settings->oversampling, !has_rough),
                   .has_rough = has_rough,
                   .method = settings->method};
    TP_TRY(tp_prepare_weights(ctx, &plan.last, settings->zoom, &plan.weights, error));
    TP_TRY(run_batches(ctx, &plan, job->chip_count, error));
    return tp_collect_output(ctx, (float *)job->offsets, results, floats, error);
}

tp_status tp_find_offsets(tp_context *ctx, const tp_offsets_job *job, tp_error *error)
{
    if (!ctx || !job) {
        return tp_fail(error, TP_ERR_ARGUMENT, "the context or the job is NULL");
    }
    const tp_offset_settings settings =
        job->settings ? *job->settings : tp_default_offset_settings();
    TP_TRY(tp_offset_settings_check(&settings, error));
    TP_TRY(check_job(job, error));
    return job->chip_count ? tp_finish(ctx, find_offsets(ctx, job, &settings, error), error)
                           : TP_OK;
}
