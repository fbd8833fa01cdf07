/* From the reduced map to the reference view's tiles and pixels. */
#ifndef TP_SEARCH_RESULTS_H
#define TP_SEARCH_RESULTS_H

#include "kernels/math/search/maps.h"

enum { TP_TILE_PROBES_ALONG = 6, TP_TILE_PROBES = TP_TILE_PROBES_ALONG * TP_TILE_PROBES_ALONG };

#define TP_ROUGH_SIGMA                                                                             \
    0.033f /* in units: a tile less certain than this adds little to its pixels */

TP_INLINE tp_vf tp_or_nan(tp_vi condition, tp_vf x)
{
    return tp_select(condition, x, tp_splat(NAN));
}

TP_INLINE tp_vi tp_is_known(tp_vf x)
{
    return tp_abs(x) < TP_HUGE;
}

TP_INLINE tp_vf tp_read_tiles(const tp_search *s, const float *tiles, tp_cell cell)
{
    return tp_read_clamped(tiles, cell.y * s->tiles_x, cell.x, s->tiles_x);
}

TP_INLINE void tp_write_tiles(const tp_search *s, float *tiles, tp_cell cell, tp_vf x)
{
    tp_write_some(tiles + (size_t)cell.y * s->tiles_x + cell.x, x, s->tiles_x - cell.x);
}

/* A point of the reference view, in the view that is searched. */
typedef struct tp_spot {
    tp_vf x_px, y_px, gain;
} tp_spot;

TP_INLINE tp_spot tp_find_spot(const tp_search *s, tp_vf x_px, tp_vf y_px)
{
    tp_spot spot = {x_px, y_px, tp_splat(1.0f)};
    if (s->is_warped) {
        const tp_warp_cell at = tp_find_warp_cell(&s->from_view, x_px, y_px);
        spot.x_px = tp_read_warp(&s->from_view, TP_WARP_X, at);
        spot.y_px = tp_read_warp(&s->from_view, TP_WARP_Y, at);
        spot.gain = tp_read_warp(&s->from_view, TP_WARP_EXTRA, at);
    }
    return spot;
}

TP_INLINE tp_vf tp_view_disparity(const tp_search *s, tp_spot spot, tp_vf searched_px)
{
    return spot.gain * (searched_px + s->offset_px) - s->view_offset_px;
}

TP_HOST_INLINE float tp_view_unit_px(const tp_search *s)
{
    return s->typical_gain * s->unit_px;
}

/* A triangle, about as wide as the tile's window. */
TP_INLINE float tp_probe_weight(int pixel)
{
    return (float)(pixel < 8 ? pixel : 15 - pixel) - 0.5f;
}

/* Probes the map under each tile's window. A tile holds two surfaces if its near and far pixels are
 * well apart with few between them, which a slant has. Lanes are tiles. */
TP_INLINE void tp_find_layers(const tp_search *s, tp_cell cell)
{
    const float per_px = 1.0f / (float)s->size.scale;
    tp_vf values[TP_TILE_PROBES], weights[TP_TILE_PROBES], known = tp_splat(0.0f);
    tp_vf possible = tp_splat(0.0f);
    const tp_vf centre_x = 8.0f * tp_columns(cell) + 4.0f;
    const tp_vf centre_y = tp_splat((float)(8 * cell.y + 4));
    const tp_spot spot = tp_find_spot(s, centre_x, centre_y);
    const tp_spot left = tp_find_spot(s, centre_x - 1.0f, centre_y);
    const tp_spot above = tp_find_spot(s, centre_x, centre_y - 1.0f);
    TP_UNROLL_LONG
    for (int i = 0; i < TP_TILE_PROBES; i++) {
        const int column = 2 * (i % TP_TILE_PROBES_ALONG) + 2 + i % TP_TILE_PROBES_ALONG / 3;
        const int row = 2 * (i / TP_TILE_PROBES_ALONG) + 2 + i / TP_TILE_PROBES_ALONG / 3;
        const float dx = (float)column - 7.5f, dy = (float)row - 7.5f;
        const tp_vf x_px = spot.x_px + dx * (spot.x_px - left.x_px) + dy * (spot.x_px - above.x_px);
        const tp_vf y_px = spot.y_px + dx * (spot.y_px - left.y_px) + dy * (spot.y_px - above.y_px);
        const tp_vi at = tp_nearest(s->size, x_px * per_px - 0.5f, y_px * per_px - 0.5f);
        const tp_vf window = tp_splat(tp_probe_weight(column) * tp_probe_weight(row));
        values[i] = tp_gather(s->from.disparity_px, at);
        weights[i] = tp_or_zero(tp_gather(s->from.confidence, at) > 0.0f, window);
        known += weights[i];
        possible += window;
    }
    const tp_vf median = tp_weighted_quantile(values, weights, TP_TILE_PROBES, 0.5f);
    const tp_vf far = tp_weighted_quantile(values, weights, TP_TILE_PROBES, 0.1f);
    const tp_vf near = tp_weighted_quantile(values, weights, TP_TILE_PROBES, 0.9f);
    const tp_vf apart = tp_max(near - far, tp_splat(s->unit_px));
    const tp_vf between =
        tp_find_cluster(values, weights, TP_TILE_PROBES, 0.5f * (near + far), 0.3f * apart).weight;
    const tp_vi is_known =
        (known > 0.25f * possible) & (tp_min(spot.gain, tp_min(left.gain, above.gain)) > 0.0f);
    const tp_vi has_two = is_known & (apart > 2.0f * s->unit_px) & (between < 0.08f * known);

    const tp_vf reach = tp_select(has_two, 0.5f * apart, 2.0f * apart);
    const tp_vf opposite = tp_select(near - median < median - far, far, near);
    const tp_vf most = tp_find_cluster(values, weights, TP_TILE_PROBES, median, reach).mean;
    const tp_vf rest = tp_find_cluster(values, weights, TP_TILE_PROBES, opposite, reach).mean;
    const tp_vf main_px = tp_or_nan(is_known, tp_view_disparity(s, spot, most));
    const tp_vf minor_px = tp_or_nan(has_two, tp_view_disparity(s, spot, rest));
    tp_write_tiles(s, s->main.rough_px, cell, main_px);
    tp_write_tiles(s, s->main.disparity_px, cell, main_px);
    tp_write_tiles(s, s->minor.rough_px, cell, minor_px);
    tp_write_tiles(s, s->minor.disparity_px, cell, minor_px);
}

typedef struct tp_layer {
    tp_vf rough_px, disparity_px, sigma_px, strength;
} tp_layer;

/* Where refinement failed, a layer keeps what the pixels gave, and a deviation to match. */
TP_INLINE tp_layer tp_read_layer(const tp_search *s, const tp_tile_layer *tiles, tp_cell cell)
{
    const tp_vf rough_px = tp_read_tiles(s, tiles->rough_px, cell);
    const tp_vf refined_px = tp_read_tiles(s, tiles->disparity_px, cell);
    const tp_layer layer = {
        rough_px, tp_select(tp_is_known(refined_px), refined_px, rough_px),
        tp_select(tp_is_known(refined_px), tp_read_tiles(s, tiles->sigma_px, cell),
                  tp_or_nan(tp_is_known(rough_px), tp_splat(tp_view_unit_px(s)))),
        tp_read_tiles(s, tiles->strength, cell)};
    return layer;
}

/* The lesser layer becomes the tile's own if only it could be refined. */
TP_INLINE void tp_finish_tiles(const tp_search *s, tp_cell cell)
{
    const tp_layer a = tp_read_layer(s, &s->main, cell), b = tp_read_layer(s, &s->minor, cell);
    const tp_vi swaps = (a.strength == 0.0f) & (b.strength > 0.0f);
    tp_sync_lanes(); /* lanes beyond the grid have read its last tile */
    tp_write_tiles(s, s->main.rough_px, cell, tp_select(swaps, b.rough_px, a.rough_px));
    tp_write_tiles(s, s->main.disparity_px, cell, tp_select(swaps, b.disparity_px, a.disparity_px));
    tp_write_tiles(s, s->main.sigma_px, cell, tp_select(swaps, b.sigma_px, a.sigma_px));
    tp_write_tiles(s, s->main.strength, cell, tp_select(swaps, b.strength, a.strength));
    tp_write_tiles(s, s->foreground_px, cell,
                   tp_select(a.disparity_px > b.disparity_px, a.disparity_px, b.disparity_px));
    tp_write_tiles(s, s->background_px, cell,
                   tp_select(a.disparity_px < b.disparity_px, a.disparity_px, b.disparity_px));
}

/* The four samples around a position, and their bilinear weights. */
typedef struct tp_corners {
    tp_vi at[4];
    tp_vf x[4], y[4], weight[4];
} tp_corners;

/* Of a point of a frame, in a coarser grid. */
TP_INLINE tp_corners tp_find_corners(tp_level_size size, tp_vf x_px, tp_vf y_px)
{
    const float per_px = 1.0f / (float)size.scale;
    const tp_vf x = x_px * per_px - 0.5f, y = y_px * per_px - 0.5f;
    const tp_vf left = tp_round(x - 0.499f), top = tp_round(y - 0.499f);
    tp_corners corners;
    TP_UNROLL
    for (int i = 0; i < 4; i++) {
        corners.x[i] = left + (float)(i & 1);
        corners.y[i] = top + (float)(i >> 1);
        corners.at[i] = tp_nearest(size, corners.x[i], corners.y[i]);
        corners.weight[i] = (1.0f - tp_abs(x - corners.x[i])) * (1.0f - tp_abs(y - corners.y[i]));
    }
    return corners;
}

/* How much a pixel looks like a reduced one, in the anchor, if it lay on that one's surface. */
TP_INLINE tp_vf tp_likeness(const tp_search *s, tp_spot spot, tp_vf reduced_x, tp_vf reduced_y,
                            tp_vf disparity_px)
{
    const tp_vf dx = s->camera[s->anchor].u * disparity_px;
    const tp_vf dy = s->camera[s->anchor].v * disparity_px;
    const float per_px = 1.0f / (float)s->size.scale;
    const tp_vi own = tp_nearest(tp_frame_size(s), spot.x_px - 0.5f - dx, spot.y_px - 0.5f - dy);
    const tp_vi theirs = tp_nearest(s->size, reduced_x - dx * per_px, reduced_y - dy * per_px);
    tp_vf distance = tp_splat(0.0f);
    TP_ROLLED
    for (int k = 0; k < s->colours; k++) {
        distance = tp_max(distance, tp_abs(tp_gather(tp_frame(s, s->anchor, k), own) -
                                           tp_gather(tp_reduced_colour(s, s->anchor, k), theirs)));
    }
    return tp_inverse(1.0f + distance * (1.0f / s->contrast));
}

/* What refinement added to the tiles around a pixel, where they lie on its surface. */
TP_INLINE tp_vf tp_tile_correction(const tp_search *s, tp_vf x_px, tp_vf y_px, tp_vf disparity_px)
{
    const tp_level_size tiles = {8, s->tiles_x, s->tiles_y, s->tiles_x};
    const tp_corners corners = tp_find_corners(tiles, x_px, y_px);
    const float unit_px = tp_view_unit_px(s);
    /* The less the search was reduced, the more its own result weighs. Sloping baselines fall
     * between its half pixels, which costs it as much as a reduction. */
    const int coarseness = s->has_slopes && s->size.scale < 4 ? 4 : s->size.scale;
    tp_vf moment = tp_splat(0.0f), total = tp_splat(1.0f / (float)(coarseness * coarseness));
    TP_UNROLL
    for (int i = 0; i < 4; i++) {
        const tp_vf rough_px = tp_read_pixels(s->main.rough_px, tiles, corners.at[i]);
        const tp_vf added_px =
            tp_read_pixels(s->main.disparity_px, tiles, corners.at[i]) - rough_px;
        const tp_vf doubt = tp_read_pixels(s->main.sigma_px, tiles, corners.at[i]) *
                            (1.0f / (TP_ROUGH_SIGMA * unit_px));
        const tp_vf weight = corners.weight[i] * tp_reciprocal(1.0f + doubt * doubt) *
                             tp_closeness(rough_px, disparity_px, tp_splat(0.5f / unit_px));
        moment += tp_or_zero(tp_is_known(added_px), weight * added_px);
        total += tp_or_zero(tp_is_known(added_px), weight);
    }
    return moment * tp_reciprocal(total);
}

/* Interpolates within a surface, and at an edge takes the side that the pixel looks like. */
TP_INLINE void tp_enlarge_row(const tp_search *s, tp_cell cell, bool is_warped)
{
    const tp_vf x_px = tp_columns(cell) + 0.5f, y_px = tp_splat((float)cell.y + 0.5f);
    const tp_spot unwarped = {x_px, y_px, tp_splat(1.0f)};
    const tp_spot spot = is_warped ? tp_find_spot(s, x_px, y_px) : unwarped;
    const tp_corners corners = tp_find_corners(s->size, spot.x_px, spot.y_px);
    tp_vf values[4], weights[4], confidence = tp_splat(0.0f), known = tp_splat(0.0f);
    tp_vf low = tp_splat(TP_HUGE), high = tp_splat(-TP_HUGE);
    TP_UNROLL
    for (int i = 0; i < 4; i++) {
        const tp_vf theirs = tp_read_pixels(s->from.confidence, s->size, corners.at[i]);
        values[i] = tp_read_pixels(s->from.disparity_px, s->size, corners.at[i]);
        weights[i] = tp_or_zero(theirs > 0.0f, corners.weight[i]);
        confidence += corners.weight[i] * theirs;
        known += weights[i];
        low = tp_min(low, tp_select(weights[i] > 0.0f, values[i], low));
        high = tp_max(high, tp_select(weights[i] > 0.0f, values[i], high));
    }
    const tp_vf reach = tp_splat(3.0f * s->unit_px);
    const tp_vi is_edge = high - low > 0.5f * reach;
    tp_vf centre = 0.5f * (low + high);
    if (tp_any(is_edge)) {
        tp_vf best = tp_splat(0.0f);
        TP_UNROLL
        for (int i = 0; i < 4; i++) {
            const tp_vf likeness = tp_likeness(s, spot, corners.x[i], corners.y[i], values[i]);
            const tp_vf score = tp_or_zero(is_edge, weights[i] * likeness * likeness);
            centre = tp_select(score > best, values[i], centre);
            best = tp_max(best, score);
        }
    }
    const tp_vf rough_px =
        tp_view_disparity(s, spot, tp_find_cluster(values, weights, 4, centre, reach).mean);
    const tp_vf disparity_px = rough_px + tp_tile_correction(s, x_px, y_px, rough_px);
    const tp_vi is_known = (known > 0.4f) & (spot.gain > 0.0f);

    const size_t at = (size_t)cell.y * s->view_width + cell.x;
    const int count = s->view_width - cell.x;
    if (s->to.disparity_px) {
        tp_write_some(s->to.disparity_px + at, tp_or_nan(is_known, disparity_px), count);
    }
    if (s->to.confidence) {
        tp_write_some(s->to.confidence + at,
                      tp_or_zero(is_known, tp_min(confidence, tp_splat(1.0f))), count);
    }
}

/* Without a warp, the rows share all that depends on the column. */
TP_INLINE void tp_enlarge_rows(const tp_search *s, tp_cell cell, bool is_warped)
{
    const int end = tp_min_int((cell.y + 1) * TP_WARPED_ROWS, s->view_height);
    TP_ROLLED
    for (cell.y *= TP_WARPED_ROWS; cell.y < end; cell.y++) {
        tp_enlarge_row(s, cell, is_warped);
    }
}

/* The grid is the reference view, TP_WARPED_ROWS at a time. Either of `to` may be NULL. */
TP_INLINE void tp_enlarge(const tp_search *s, tp_cell cell)
{
    if (s->is_warped) {
        tp_enlarge_rows(s, cell, true);
    } else {
        tp_enlarge_rows(s, cell, false);
    }
}

#endif
