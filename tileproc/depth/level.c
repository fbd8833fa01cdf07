#include "tileproc/depth/level.h"

#include <math.h>

#include "kernels/math/search/planes.h"
#include "tileproc/depth/shutter.h"

enum { OUTER_LABELS = 5, FINE_LABELS = 64, WIDE_VOTE_SPACING = 4 };

/* Pixels times labels. One anchor's paths through so few leave a GPU waiting. */
#define SMALL_VOLUME 12e6

#define MIN_BASELINE 1e-6f
#define NEGLIGIBLE_SLOPE 1e-3f /* of the baselines, from the middle of the frame to its corner */

/* The maps of one level; each pair belongs to the two anchors. */
typedef struct level_maps {
    tp_map chosen[2], voted[2], spare;
} level_maps;

tp_status tp_run_step(tp_context *ctx, const tp_search *search, tp_step step, tp_grid grid,
                      tp_error *error)
{
    return tp_check_device(ctx, ctx->device->ops->run_step(ctx->device, search, step, grid), error);
}

static float distance(const tp_search_camera *camera, float u, float v)
{
    return hypotf(camera->u - u, camera->v - v);
}

/* The longest baseline along either axis. */
static float rig_extent(const tp_search *s)
{
    float extent = 0;
    for (int b = 0; b < s->cameras; b++) {
        for (int a = 0; a < b; a++) {
            extent = fmaxf(extent, fmaxf(fabsf(s->camera[a].u - s->camera[b].u),
                                         fabsf(s->camera[a].v - s->camera[b].v)));
        }
    }
    return extent;
}

static bool is_at_reference(const tp_search *s)
{
    return distance(&s->camera[s->anchor], 0, 0) <= 1e-4f * rig_extent(s);
}

/* The camera nearest the reference view, and one to check it. If the first is not the reference,
 * the other lies opposite, so that between them they see most of what the reference would. */
static void choose_anchors(tp_search *s)
{
    s->anchor = 0;
    for (int i = 1; i < s->cameras; i++) {
        if (distance(&s->camera[i], 0, 0) < 0.999f * distance(&s->camera[s->anchor], 0, 0)) {
            s->anchor = i;
        }
    }
    const tp_search_camera *anchor = &s->camera[s->anchor];
    float least = INFINITY;
    for (int i = 0; i < s->cameras; i++) {
        const float away = distance(&s->camera[i], -anchor->u, -anchor->v);
        if (distance(&s->camera[i], anchor->u, anchor->v) > 0 && away < least) {
            least = away;
            s->other = i;
        }
    }
}

static bool has_slopes(const tp_search *s)
{
    float steepest = 0;
    for (int i = 0; i < 4 * s->cameras; i++) {
        steepest = fmaxf(steepest, fabsf(s->camera[i / 4].baseline_slopes[i / 2 % 2][i % 2]));
    }
    return steepest * 0.5f * (float)(s->frame_width + s->frame_height) >
           NEGLIGIBLE_SLOPE * rig_extent(s);
}

tp_status tp_begin_search(const tp_context *ctx, const tp_pass *pass, tp_search *search,
                          tp_error *error)
{
    *search = ctx->search;
    search->noise = ctx->settings.noise;
    search->contrast = fmaxf(ctx->settings.contrast, 1e-18f);
    for (int i = 0; i < pass->cameras; i++) {
        const tp_source *source = &pass->sources[i];
        tp_search_camera *camera = &search->camera[i];
        camera->pixels = source->pixels;
        camera->stride = source->stride;
        camera->sample = source->sample;
        camera->levels = source->levels;
    }
    tp_allow_for_motion(ctx, search);
    search->has_slopes = has_slopes(search);
    if (rig_extent(search) < MIN_BASELINE) {
        return tp_fail(error, TP_ERR_ARGUMENT,
                       "all cameras are at one position, so there is no disparity to measure");
    }
    choose_anchors(search);
    return TP_OK;
}

tp_range tp_reachable_range(const tp_search *search, float overlap)
{
    const float side_px = fmaxf((float)search->frame_width, (float)search->frame_height);
    const float reach_px = (1 - overlap) * side_px / rig_extent(search);
    return (tp_range){-reach_px, reach_px};
}

/* Labels come in whole vectors. Any to spare go beyond the ends of the range, where they catch the
 * pixels that do not belong in it. */
static void set_labels(tp_search *s, tp_range range, float step_px)
{
    const float first = roundf(range.min_px / step_px);
    const int needed = (int)fmaxf(ceilf(range.max_px / step_px - first), 1);
    s->label_stride = (needed + TP_ROW_MULTIPLE - 1) / TP_ROW_MULTIPLE * TP_ROW_MULTIPLE;
    const int spare = s->label_stride - needed;
    s->has_outer_labels = spare >= OUTER_LABELS;
    s->labels = s->has_outer_labels ? needed + OUTER_LABELS : s->label_stride;
    const int below = (s->labels - needed) / 2;
    s->first_px = (first - (float)below) * step_px;
    s->step_px = step_px;
}

static bool fits(const tp_search *s, double budget)
{
    return s->labels <= TP_LABEL_LIMIT &&
           (double)s->size.width * s->size.height * s->label_stride <= budget;
}

void tp_plan_level(tp_search *search, tp_range range, double budget)
{
    int scale = 1;
    do {
        const int width = (search->frame_width + scale - 1) / scale;
        search->size =
            (tp_level_size){scale, width, (search->frame_height + scale - 1) / scale,
                            (width + TP_ROW_MULTIPLE - 1) / TP_ROW_MULTIPLE * TP_ROW_MULTIPLE};
        search->unit_px = (float)scale / rig_extent(search);
        set_labels(search, range, search->unit_px);
        scale *= 2;
    } while (!fits(search, budget));

    /* A short range has room for half steps. */
    set_labels(search, range, search->unit_px / 2);
    if (search->labels > FINE_LABELS || !fits(search, budget)) {
        set_labels(search, range, search->unit_px);
    }
}

static bool is_fractional(const tp_search *s, float baseline)
{
    const float shift = baseline * s->step_px / (float)s->size.scale;
    return fabsf(shift - roundf(shift)) * (fabsf(s->first_px) / s->step_px + (float)s->labels) >
           0.1f;
}

/* Half-pixel phases are needed only along axes where a label moves a camera by a fraction. */
static void choose_phases(tp_search *s)
{
    const tp_search_camera a = s->camera[s->anchor], b = s->camera[s->other];
    for (int i = 0; i < s->cameras; i++) {
        tp_search_camera *camera = &s->camera[i];
        const bool x = is_fractional(s, camera->u - a.u) || is_fractional(s, camera->u - b.u);
        const bool y = is_fractional(s, camera->v - a.v) || is_fractional(s, camera->v - b.v);
        camera->phases = s->has_slopes ? 15 : 1 | x << 1 | y << 2 | (x && y) << 3;
    }
}

static tp_map take_map(tp_arena *arena, size_t plane)
{
    float *disparity_px = tp_take(arena, plane);
    return (tp_map){disparity_px, tp_take(arena, plane)};
}

/* How many of the two anchors are matched at once. */
static int count_sides(const tp_search *s)
{
    return (double)tp_plane_floats(s) * s->label_stride <= SMALL_VOLUME ? 2 : 1;
}

static size_t lay_out(tp_search *s, tp_arena arena, level_maps *maps)
{
    const size_t plane = tp_plane_floats(s), phases = plane * s->cameras * TP_PHASES;
    const size_t sides = count_sides(s), labels = sides * s->label_stride;
    s->reduced = tp_take(&arena, plane * s->cameras * tp_reduced_planes(s->colours));
    /* Comparing reads up to a vector beyond either end of these two, and ignores it. */
    s->census = tp_take(&arena, phases);
    s->gradients = tp_take(&arena, phases);

    s->moves = (tp_move *)tp_take(&arena, labels * s->cameras * sizeof(tp_move) / sizeof(float));
    s->jumps = tp_take(&arena, sides * plane * TP_LINES);
    s->costs = (uint8_t *)tp_take(&arena, plane * labels / 4);
    s->tolls = (uint8_t *)tp_take(&arena, plane * labels / 4 * TP_LINES);
    s->shifted = tp_take(&arena, phases);
    for (int i = 0; i < 2; i++) {
        maps->chosen[i] = take_map(&arena, plane);
    }
    for (int i = 0; i < 2; i++) {
        maps->voted[i] = take_map(&arena, plane);
    }
    maps->spare = take_map(&arena, plane);
    return arena.used;
}

static tp_status run_on_pixels(tp_context *ctx, const tp_search *s, tp_step step, int layers,
                               tp_error *error)
{
    return tp_run_step(ctx, s, step, (tp_grid){s->size.width, s->size.height, layers}, error);
}

static tp_status describe_cameras(tp_context *ctx, tp_search *s, tp_error *error)
{
    choose_phases(s);
    TP_TRY(run_on_pixels(ctx, s, TP_STEP_reduce, s->cameras, error));
    TP_TRY(run_on_pixels(ctx, s, TP_STEP_shift, s->cameras * TP_PHASES, error));
    return run_on_pixels(ctx, s, TP_STEP_describe, s->cameras * TP_PHASES, error);
}

/* Writes `sides` maps, which lie one after the other from s->to. */
static tp_status match_sides(tp_context *ctx, const tp_search *s, int sides, tp_error *error)
{
    const int starts = s->size.width < s->size.height ? s->size.height : s->size.width + 1;
    TP_TRY(tp_run_step(ctx, s, TP_STEP_aim, (tp_grid){s->label_stride, 1, sides}, error));
    TP_TRY(run_on_pixels(ctx, s, TP_STEP_compare, sides, error));
    TP_TRY(run_on_pixels(ctx, s, TP_STEP_pool_across, sides, error));
    TP_TRY(run_on_pixels(ctx, s, TP_STEP_pool_down, sides, error));
    TP_TRY(run_on_pixels(ctx, s, TP_STEP_price_jumps, sides, error));
    TP_TRY(tp_run_step(ctx, s, TP_STEP_walk, (tp_grid){starts, 1, sides * TP_LINES}, error));
    return run_on_pixels(ctx, s, TP_STEP_choose, sides, error);
}

static tp_status transform_map(tp_context *ctx, tp_search *s, tp_step step, tp_map to,
                               tp_error *error)
{
    s->to = to;
    const tp_status status = run_on_pixels(ctx, s, step, 1, error);
    s->from = to;
    return status;
}

static tp_status clean_map(tp_context *ctx, tp_search *s, const level_maps *maps, int anchor,
                           tp_map to, tp_error *error)
{
    s->from = maps->chosen[anchor];
    s->second = maps->chosen[1 - anchor];
    TP_TRY(transform_map(ctx, s, TP_STEP_cross_check, to, error));
    s->spacing = WIDE_VOTE_SPACING;
    TP_TRY(transform_map(ctx, s, TP_STEP_vote, maps->spare, error));
    s->spacing = 1;
    TP_TRY(transform_map(ctx, s, TP_STEP_vote, to, error));
    if (s->is_warped) {
        TP_TRY(transform_map(ctx, s, TP_STEP_drop_unseen, to, error));
    }
    return s->cameras == 2 ? transform_map(ctx, s, TP_STEP_drop_hidden, to, error) : TP_OK;
}

static void swap_anchors(tp_search *s)
{
    const int anchor = s->anchor;
    s->anchor = s->other;
    s->other = anchor;
}

tp_status tp_search_level(tp_context *ctx, tp_search *search, tp_slot slot, tp_error *error)
{
    tp_search *s = search;
    level_maps maps;
    void *work, *kept;
    const size_t floats = lay_out(s, (tp_arena){0}, &maps);
    TP_TRY(tp_reserve(ctx, TP_SLOT_SEARCH, floats * sizeof(float), &work, error));
    TP_TRY(tp_reserve(ctx, slot, 2 * tp_plane_floats(s) * sizeof(float), &kept, error));
    lay_out(s, (tp_arena){.base = work}, &maps);
    const tp_map result = take_map(&(tp_arena){.base = kept}, tp_plane_floats(s));

    TP_TRY(describe_cameras(ctx, s, error));
    for (int i = 0; i < 2; i++) {
        s->from = s->to = maps.chosen[i];
        if (i % count_sides(s) == 0) {
            TP_TRY(match_sides(ctx, s, count_sides(s), error));
        }
        if (s->is_warped) {
            TP_TRY(run_on_pixels(ctx, s, TP_STEP_drop_unseen, 1, error));
        }
        swap_anchors(s);
    }
    if (is_at_reference(s)) {
        return clean_map(ctx, s, &maps, 0, result, error);
    }
    for (int i = 0; i < 2; i++) {
        TP_TRY(clean_map(ctx, s, &maps, i, maps.voted[i], error));
        swap_anchors(s);
    }
    s->from = maps.voted[0];
    s->second = maps.voted[1];
    TP_TRY(transform_map(ctx, s, TP_STEP_project, maps.spare, error));
    return transform_map(ctx, s, TP_STEP_drop_lone, result, error);
}
