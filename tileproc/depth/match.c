/* Disparity per tile and per pixel: scout, align, search, refine and enlarge. */
#include <math.h>

#include "tileproc/depth/refine.h"
#include "tileproc/depth/scout.h"
#include "tileproc/depth/search_view.h"
#include "tileproc/stages/lag.h"
#include "tileproc/stages/locate.h"
#include "tileproc/stages/prepare.h"

/* Pixels times labels. The search holds five bytes for each. */
#define SEARCH_BUDGET 72e6

#define NOISY_SHARE 0.125f /* of the contrast */

#define NEGLIGIBLE_MISALIGNMENT_PX 0.1f /* to the search */

/* A coarser scout cannot place the tiles well enough to measure the alignment. */
enum { COARSEST_ALIGNING_SCALE = 4 };

typedef struct matcher {
    tp_context *ctx;
    const tp_match_job *job;
    tp_pass pass;
    tp_search search;
    tp_match_report report;
} matcher;

static tp_grid tile_grid(const tp_search *s)
{
    return (tp_grid){s->tiles_x, s->tiles_y, 1};
}

static bool needs_correcting(const tp_pass *pass)
{
    bool needs = pass->layout == TP_LAYOUT_BAYER;
    for (int i = 0; i < pass->cameras; i++) {
        needs |= pass->sources[i].kernel_bins || pass->sources[i].kernel_offsets;
    }
    return needs;
}

/* Refining divides the kernels' gain out again, but the search sees their images as they are. */
static bool sharpens_noise(const tp_pass *pass, const tp_settings *settings)
{
    bool sharpens = false;
    for (int i = 0; i < pass->cameras; i++) {
        sharpens |= pass->sources[i].kernel_bins != NULL;
    }
    return sharpens && settings->noise > NOISY_SHARE * settings->contrast;
}

static tp_status correct_images(matcher *m, tp_error *error)
{
    tp_context *ctx = m->ctx;
    void *images;
    const size_t floats = tp_output_floats(ctx, &(tp_job){0}, TP_OUTPUT_IMAGES);
    TP_TRY(tp_reserve(ctx, TP_SLOT_OUTPUTS + TP_OUTPUT_IMAGES, floats * sizeof(float), &images,
                      error));
    m->search.corrected = m->search.images = images;
    tp_pass pass = m->pass;
    if (!needs_correcting(&pass)) {
        return tp_run_step(
            ctx, &m->search, TP_STEP_import,
            (tp_grid){pass.width, tp_cells_along(pass.height, TP_WARPED_ROWS), pass.cameras},
            error);
    }
    pass.images = images;
    pass.filters += sharpens_noise(&pass, &ctx->settings) ? TP_SOFTER_FILTERS : 0;
    return tp_check_device(ctx, ctx->device->ops->run_pass(ctx->device, &pass), error);
}

static tp_status rectify_images(matcher *m, tp_error *error)
{
    tp_search *s = &m->search;
    if (!s->is_warped) {
        return TP_OK;
    }
    void *images;
    const size_t floats = (size_t)s->frame_width * s->frame_height * s->cameras * s->colours;
    TP_TRY(tp_reserve(m->ctx, TP_SLOT_RECTIFIED, floats * sizeof(float), &images, error));
    s->images = images;
    return tp_run_step(
        m->ctx, s, TP_STEP_rectify,
        (tp_grid){s->frame_width, tp_cells_along(s->frame_height, TP_WARPED_ROWS), s->cameras},
        error);
}

static size_t lay_out_tiles(tp_search *s, tp_arena arena)
{
    float **const arrays[] = {&s->main.rough_px,  &s->main.disparity_px, &s->main.sigma_px,
                              &s->main.strength,  &s->minor.rough_px,    &s->minor.disparity_px,
                              &s->minor.sigma_px, &s->minor.strength,    &s->foreground_px,
                              &s->background_px};
    for (size_t i = 0; i < sizeof arrays / sizeof *arrays; i++) {
        *arrays[i] = tp_take(&arena, (size_t)s->tiles_x * s->tiles_y);
    }
    return arena.used;
}

static tp_status set_up(matcher *m, tp_error *error)
{
    tp_context *ctx = m->ctx;
    if (ctx->pass.cameras < 2) {
        return tp_fail(error, TP_ERR_ARGUMENT, "disparity needs two cameras, the rig has one");
    }
    TP_TRY(tp_plan_search_view(ctx, error));
    TP_TRY(tp_set_motion(ctx, m->job->motion, error));
    TP_TRY(tp_apply_settings(ctx, m->job->settings, m->job->views, error));
    m->pass = ctx->pass;
    TP_TRY(tp_set_views(ctx, m->job->views, &m->pass, error));
    TP_TRY(tp_undo_lag(ctx, &m->pass, NULL, error));
    TP_TRY(tp_begin_search(ctx, &m->pass, &m->search, error));
    TP_TRY(correct_images(m, error));
    TP_TRY(rectify_images(m, error));
    void *tiles;
    const size_t floats = lay_out_tiles(&m->search, (tp_arena){0});
    TP_TRY(tp_reserve(ctx, TP_SLOT_LAYERS, floats * sizeof(float), &tiles, error));
    lay_out_tiles(&m->search, (tp_arena){.base = tiles});
    return TP_OK;
}

/* From the tiles that `level` has found. */
static tp_status align(matcher *m, const tp_search *level, tp_error *error)
{
    m->report.residual_before_px = m->report.residual_after_px = NAN;
    if (m->job->keep_misalignment) {
        return TP_OK;
    }
    TP_TRY(tp_measure_alignment(m->ctx, &m->pass, level->main.rough_px, &m->report, error));
    float largest_px = 0;
    /* Rounded, so that the back ends' slightly different fits nearly always give one search. */
    for (int i = 0; i < m->pass.cameras; i++) {
        for (int k = 0; k < 2 * TP_ALIGNMENT_TERMS; k++) {
            const int axis = k / TP_ALIGNMENT_TERMS, term = k % TP_ALIGNMENT_TERMS;
            const float found_px = roundf(m->pass.sources[i].alignment[axis][term] * 16) / 16;
            m->search.camera[i].alignment[axis][term] += found_px;
            largest_px = fmaxf(largest_px, fabsf(found_px));
        }
    }
    return largest_px > NEGLIGIBLE_MISALIGNMENT_PX ? rectify_images(m, error) : TP_OK;
}

static tp_range clipped(tp_range range, tp_range limits)
{
    return (tp_range){fminf(fmaxf(range.min_px, limits.min_px), limits.max_px),
                      fminf(fmaxf(range.max_px, limits.min_px), limits.max_px)};
}

/* Leaves the reduced map in m->search.from, and each tile's rough layers. */
static tp_status search(matcher *m, tp_error *error)
{
    tp_context *ctx = m->ctx;
    tp_search *s = &m->search, scout = *s;
    const tp_range *asked = m->job->range;
    const tp_range given =
        asked ? clipped(tp_range_for_search(ctx, *asked), tp_reachable_range(s, 0)) : (tp_range){0};
    tp_survey survey;
    TP_TRY(tp_scout(ctx, &scout, asked ? &given : NULL, &survey, error));
    const tp_range searched = tp_range_for_view(ctx, survey.range);
    m->report.searched = asked && s->is_warped ? clipped(*asked, searched) : searched;
    m->report.outside_share = survey.outside_share;

    const bool aligns_first = scout.size.scale <= COARSEST_ALIGNING_SCALE;
    if (aligns_first || tp_smear_has_parallax(ctx)) {
        TP_TRY(tp_run_step(ctx, &scout, TP_STEP_find_layers, tile_grid(s), error));
    }
    if (tp_smear_has_parallax(ctx)) {
        TP_TRY(tp_undo_lag(ctx, &m->pass, scout.main.rough_px, error));
        TP_TRY(correct_images(m, error));
        TP_TRY(rectify_images(m, error));
    }
    if (aligns_first) {
        TP_TRY(align(m, &scout, error));
    }
    tp_plan_level(s, survey.range, SEARCH_BUDGET);
    if (m->job->is_quick) {
        tp_plan_level(s, survey.range, 0.5 * s->size.width * s->size.height * s->labels);
    }
    TP_TRY(tp_search_level(ctx, s, TP_SLOT_MAP, error));
    if (asked) {
        s->to = s->from;
        s->second = scout.from;
        s->second_size = scout.size;
        s->least_evidence = survey.misses_scene ? 1 : 0;
        TP_TRY(tp_run_step(ctx, s, TP_STEP_restrict_range,
                           (tp_grid){s->size.width, s->size.height, 1}, error));
    }
    TP_TRY(tp_run_step(ctx, s, TP_STEP_find_layers, tile_grid(s), error));
    if (tp_smear_has_parallax(ctx)) {
        TP_TRY(tp_undo_lag(ctx, &m->pass, s->main.rough_px, error));
    }
    return aligns_first ? TP_OK : align(m, s, error);
}

static tp_status refine_layer(matcher *m, const tp_tile_layer *layer, tp_error *error)
{
    const tp_tile_depth tiles = {layer->disparity_px, layer->sigma_px, layer->strength,
                                 0.7f * m->search.unit_px * m->search.typical_gain};
    return tp_refine_tiles(m->ctx, &m->pass, tiles, error);
}

static tp_status write_tiles(matcher *m, tp_error *error)
{
    const tp_match_job *job = m->job;
    const tp_search *s = &m->search;
    TP_TRY(refine_layer(m, &s->main, error));
    TP_TRY(refine_layer(m, &s->minor, error));
    TP_TRY(tp_run_step(m->ctx, s, TP_STEP_finish_tiles, tile_grid(s), error));

    float *const wanted[] = {job->disparity_px, job->sigma_px, job->strength, job->foreground_px,
                             job->background_px};
    const float *const found[] = {s->main.disparity_px, s->main.sigma_px, s->main.strength,
                                  s->foreground_px, s->background_px};
    for (size_t i = 0; i < sizeof wanted / sizeof *wanted; i++) {
        if (wanted[i]) {
            TP_TRY(tp_collect_output(m->ctx, wanted[i], found[i], m->pass.tile_count, error));
        }
    }
    return TP_OK;
}

static tp_status write_pixels(matcher *m, tp_error *error)
{
    tp_context *ctx = m->ctx;
    tp_search *s = &m->search;
    float *disparity_px = m->job->pixel_disparity_px, *confidence = m->job->pixel_confidence;
    if (!disparity_px && !confidence) {
        return TP_OK;
    }
    const size_t floats = (size_t)s->view_width * s->view_height;
    TP_TRY(tp_stage_output(ctx, TP_SLOT_OUTPUTS + TP_OUTPUT_TEXTURE, disparity_px, floats,
                           &s->to.disparity_px, error));
    TP_TRY(tp_stage_output(ctx, TP_SLOT_OUTPUTS + TP_OUTPUT_WEIGHTS, confidence, floats,
                           &s->to.confidence, error));
    TP_TRY(tp_run_step(ctx, s, TP_STEP_enlarge,
                       (tp_grid){s->view_width, tp_cells_along(s->view_height, TP_WARPED_ROWS), 1},
                       error));
    TP_TRY(tp_collect_output(ctx, disparity_px, s->to.disparity_px, floats, error));
    return tp_collect_output(ctx, confidence, s->to.confidence, floats, error);
}

static tp_status match(matcher *m, tp_error *error)
{
    TP_TRY(set_up(m, error));
    TP_TRY(search(m, error));
    TP_TRY(write_tiles(m, error));
    TP_TRY(write_pixels(m, error));
    if (m->job->report) {
        *m->job->report = m->report;
    }
    return tp_wait(m->ctx, error);
}

bool tp_match_has_output(const tp_match_job *job)
{
    return job->disparity_px || job->sigma_px || job->strength || job->foreground_px ||
           job->background_px || job->pixel_disparity_px || job->pixel_confidence || job->report;
}

static tp_status check_job(const tp_match_job *job, tp_error *error)
{
    if (!tp_match_has_output(job)) {
        return tp_fail(error, TP_ERR_ARGUMENT, "the job has no output");
    }
    return tp_check_range(job->range, error);
}

tp_status tp_match(tp_context *ctx, const tp_match_job *job, tp_error *error)
{
    if (!ctx || !job) {
        return tp_fail(error, TP_ERR_ARGUMENT, "the context or the job is NULL");
    }
    TP_TRY(tp_check_has_rig(ctx, error));
    TP_TRY(check_job(job, error));
    return tp_finish(ctx, match(&(matcher){.ctx = ctx, .job = job}, error), error);
}
