/* Checking one map of disparity against another, and moving maps into the reference view. A
 * vector's lanes are pixels of a row. */
#ifndef TP_SEARCH_MAPS_H
#define TP_SEARCH_MAPS_H

#include "kernels/math/search/votes.h"

/* Differences in disparity, in the search's units. */
#define TP_AGREEMENT 1.1f
#define TP_OCCLUSION 3.0f

/* Confidences. */
#define TP_LEAST_CONFIRMED 0.02f
#define TP_LEAST_ALONE 0.08f
#define TP_SURE 0.25f

/* A pixel of `from`, and what `second` has where the other camera should see it. */
typedef struct tp_sighting {
    tp_vf disparity_px, confidence;
    tp_vf nearer_by, other_confidence; /* in units; huge, and certain, beyond the other's frame */
} tp_sighting;

TP_INLINE tp_sighting tp_look_across(const tp_search *s, tp_cell cell)
{
    const tp_vf disparity_px = tp_neighbours(s, s->from.disparity_px, cell, 0, 0);
    const tp_vf shift = disparity_px * (1.0f / (float)s->size.scale);
    tp_vf baseline[2];
    tp_find_baseline(s, s->anchor, s->other, tp_columns(cell), tp_splat((float)cell.y), baseline);
    const tp_vf x = tp_columns(cell) - baseline[0] * shift, y = (float)cell.y - baseline[1] * shift;
    const tp_vi at = tp_nearest(s->size, x, y);
    const tp_vi is_inside = (tp_inside(s->size, x, y) > 0.0f) & tp_is_seen(s, s->other, x, y);
    const tp_vf nearer_px = tp_gather(s->second.disparity_px, at) - disparity_px;
    const tp_sighting sighting = {
        disparity_px, tp_neighbours(s, s->from.confidence, cell, 0, 0),
        tp_select(is_inside, nearer_px * (1.0f / s->unit_px), tp_splat(TP_HUGE)),
        tp_select(is_inside, tp_gather(s->second.confidence, at), tp_splat(1.0f))};
    return sighting;
}

/* Keeps the pixels that the other camera confirms. With more than two, one that it cannot see
 * stands if the rest matched it clearly. */
TP_INLINE void tp_cross_check(const tp_search *s, tp_cell cell)
{
    const tp_sighting seen = tp_look_across(s, cell);
    const tp_vf both = tp_min(seen.confidence, seen.other_confidence);
    const tp_vf confirmed =
        tp_or_zero((tp_abs(seen.nearer_by) <= TP_AGREEMENT) & (both > TP_LEAST_CONFIRMED), both);
    const tp_vf alone = tp_or_zero(
        (seen.nearer_by > TP_AGREEMENT) & (seen.confidence > TP_LEAST_ALONE), seen.confidence);
    tp_write_map(s, cell, seen.disparity_px, s->cameras > 2 ? confirmed + alone : confirmed);
}

/* Voting spreads surfaces into what a pair cannot have measured. This takes that back, where the
 * other camera clearly sees something else. */
TP_INLINE void tp_drop_hidden(const tp_search *s, tp_cell cell)
{
    const tp_sighting seen = tp_look_across(s, cell);
    const tp_vi is_hidden =
        (tp_abs(seen.nearer_by) > TP_OCCLUSION) & (seen.other_confidence > TP_SURE);
    tp_write_map(s, cell, seen.disparity_px, tp_select(is_hidden, tp_splat(0.0f), seen.confidence));
}

/* Paths and votes spread surfaces into what the anchor does not see. */
TP_INLINE void tp_drop_unseen(const tp_search *s, tp_cell cell)
{
    const tp_vi is_seen = tp_is_seen(s, s->anchor, tp_columns(cell), tp_splat((float)cell.y));
    tp_write_map(s, cell, tp_read(s->from.disparity_px + tp_at(s, cell, 0)),
                 tp_or_zero(is_seen, tp_read(s->from.confidence + tp_at(s, cell, 0))));
}

/* What one camera's map has on a ray of the reference view, if it lies at about `tried_px`. */
TP_INLINE void tp_look_along(const tp_search *s, tp_cell cell, int camera, tp_map map,
                             float tried_px, tp_vf *moment, tp_vf *weight, tp_vf *confidence)
{
    const float shift = tried_px / (float)s->size.scale;
    tp_vf baseline[2];
    tp_find_baseline(s, -1, camera, tp_columns(cell), tp_splat((float)cell.y), baseline);
    const tp_vf x = tp_columns(cell) - baseline[0] * shift, y = (float)cell.y - baseline[1] * shift;
    const tp_vi at = tp_nearest(s->size, x, y);
    const tp_vf found_px = tp_gather(map.disparity_px, at);
    const tp_vf near = tp_inside(s->size, x, y) *
                       tp_closeness(found_px, tp_splat(tried_px), tp_splat(1.0f / s->unit_px));
    if (tp_any(near > 0.0f)) {
        const tp_vf theirs = tp_gather(map.confidence, at);
        *moment += near * theirs * found_px;
        *weight += near * theirs;
        *confidence = tp_max(*confidence, tp_or_zero(near > 0.0f, theirs));
    }
}

/* Brings two cameras' maps into the reference view: each ray stops at the nearest surface. */
TP_INLINE void tp_project(const tp_search *s, tp_cell cell)
{
    tp_vf moment = tp_splat(0.0f), weight = tp_splat(0.0f), confidence = tp_splat(0.0f);
    tp_vf first_hit_px = tp_splat(-TP_HUGE);
    const float last_px = s->first_px + (float)(s->labels - 1) * s->step_px;
    for (int i = 0; last_px - (float)i * s->unit_px >= s->first_px; i++) {
        const float tried_px = last_px - (float)i * s->unit_px;
        tp_vf new_moment = moment, new_weight = weight, new_confidence = confidence;
        tp_look_along(s, cell, s->anchor, s->from, tried_px, &new_moment, &new_weight,
                      &new_confidence);
        tp_look_along(s, cell, s->other, s->second, tried_px, &new_moment, &new_weight,
                      &new_confidence);
        const tp_vf past_hit_px = first_hit_px - tried_px;
        moment = tp_select(past_hit_px < 2.5f * s->unit_px, new_moment, moment);
        weight = tp_select(past_hit_px < 2.5f * s->unit_px, new_weight, weight);
        confidence = tp_select(past_hit_px < 2.5f * s->unit_px, new_confidence, confidence);
        first_hit_px =
            tp_max(first_hit_px, tp_select(weight > 0.0f, tp_splat(tried_px), first_hit_px));
    }
    tp_write_map(s, cell, moment * tp_inverse(weight + 1e-20f), confidence);
}

/* No vote follows the projection, which can leave one pixel far from all of its neighbours. */
TP_INLINE void tp_drop_lone(const tp_search *s, tp_cell cell)
{
    const tp_vf disparity_px = tp_neighbours(s, s->from.disparity_px, cell, 0, 0);
    tp_vf company = tp_splat(0.0f);
    TP_UNROLL
    for (int i = 0; i < 9; i++) {
        const int dx = i % 3 - 1, dy = i / 3 - 1;
        const tp_vf away_px = tp_neighbours(s, s->from.disparity_px, cell, dx, dy) - disparity_px;
        company += tp_or_zero(
            (tp_abs(away_px) < TP_OCCLUSION * s->unit_px) &
                (tp_neighbours(s, s->from.confidence, cell, dx, dy) > 0.0f),
            tp_inside(s->size, tp_columns(cell) + (float)dx, tp_splat((float)(cell.y + dy))));
    }
    tp_write_map(s, cell, disparity_px,
                 tp_or_zero(company > 1.0f, tp_neighbours(s, s->from.confidence, cell, 0, 0)));
}

/* Drops the pixels that a wider, coarser search, in `second`, places well outside this one. */
TP_INLINE void tp_restrict_range(const tp_search *s, tp_cell cell)
{
    const float ratio = (float)s->size.scale / (float)s->second_size.scale;
    const tp_vi at = tp_nearest(s->second_size, (tp_columns(cell) + 0.5f) * ratio - 0.5f,
                                tp_splat(((float)cell.y + 0.5f) * ratio - 0.5f));
    const float half_px = 0.5f * (float)(s->labels - 1) * s->step_px;
    const tp_vf beyond_px =
        tp_abs(tp_gather(s->second.disparity_px, at) - (s->first_px + half_px)) - half_px;
    const tp_vf evidence =
        tp_or_zero(beyond_px > s->unit_px / ratio, tp_gather(s->second.confidence, at));
    const tp_vf confidence = tp_read(s->from.confidence + tp_at(s, cell, 0));
    tp_write_map(s, cell, tp_read(s->from.disparity_px + tp_at(s, cell, 0)),
                 tp_or_zero(confidence > evidence + s->least_evidence, confidence));
}

#endif
