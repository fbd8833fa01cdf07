/* Moves each camera's window of one tile, in two dimensions, until all show the same. */
#ifndef TP_MATH_TRACKING_H
#define TP_MATH_TRACKING_H

#include "kernels/math/consensus.h"

enum { TP_MOST_TRACKINGS = 7 };

#define TP_TRACKED_PX 0.05f /* of a camera's step from the mean */
#define TP_FAR_PX 0.35f
#define TP_LONGEST_TRACK_PX 0.75f
#define TP_FAR_BLUR_PX2 1.0f
#define TP_TRACK_DAMPING 0.01f /* keeps windows from sliding along an edge */

/* What a round of tracking leaves for the next. Start from all zeros. */
typedef struct tp_tracker {
    int round;
    bool is_near;
} tp_tracker;

typedef struct tp_track_bins {
    tp_bin mean[TP_BIN_PARTS]; /* weighted */
    tp_tensor compliance;      /* from a camera's slope to its step */
    float noise_power, strength;
} tp_track_bins;

TP_INLINE tp_tensor tp_damped_inverse(tp_tensor m)
{
    const float per_trace = 1.0f / (m.xx + m.yy);
    const float xx = m.xx * per_trace + TP_TRACK_DAMPING, yy = m.yy * per_trace + TP_TRACK_DAMPING;
    const float xy = m.xy * per_trace, scale = per_trace / (xx * yy - xy * xy);
    const tp_tensor inverse = {yy * scale, -xy * scale, xx * scale};
    return inverse;
}

/* Until the windows are near their places, only low frequencies count: the others' phases wrap. */
TP_INLINE void tp_gather_track_bins(const tp_pass *pass, const tp_planes *planes,
                                    const tp_team *team, bool is_near, tp_track_bins *bins)
{
    const float blur_px2 = is_near ? 0.0f : TP_FAR_BLUR_PX2;
    tp_vf xx = tp_splat(0.0f), xy = xx, yy = xx, noise = xx, weights = xx;
    tp_strength_sums strength = {xx, xx};
    TP_FOR_PARTS (part, TP_BIN_PARTS) {
        const tp_consensus both = tp_find_consensus(pass, planes, team, part);
        tp_complex weighted[2];
        TP_FOR_PARTS (half, 2) {
            const tp_wave_consensus *wave = &both.halves[half];
            const tp_vector w = wave->frequency;
            const tp_vf weight = wave->weight * tp_exp2(-blur_px2 * (w.x * w.x + w.y * w.y));
            const tp_vf mass = weight * tp_power(wave->mean);
            xx += mass * wave->lever.x * w.x;
            xy += mass * wave->lever.x * wave->lever.y;
            yy += mass * wave->lever.y * w.y;
            noise += weight * (wave->power - wave->shared_power);
            weights += weight;
            tp_add_strength(pass, wave, part, &strength);
            weighted[half].re = weight * wave->mean.re;
            weighted[half].im = weight * wave->mean.im;
        }
        bins->mean[part].plus = weighted[0];
        bins->mean[part].minus = weighted[1];
    }
    const tp_tensor stiffness = {tp_total(xx), tp_total(xy), tp_total(yy)};
    bins->compliance = tp_damped_inverse(stiffness);
    bins->noise_power = fmaxf(tp_total(noise), 0.0f) / tp_total(weights);
    bins->strength = tp_strength(&strength);
}

/* Returns the length of the step. */
TP_INLINE float tp_track_camera(const tp_pass *pass, const tp_planes *planes,
                                const tp_track_bins *bins, int camera, int tile)
{
    tp_vector slope = {tp_splat(0.0f), tp_splat(0.0f)};
    TP_FOR_PARTS (part, TP_BIN_PARTS) {
        const tp_bin z = tp_plane_bin(planes, camera, part);
        const tp_vector frequency = tp_frequency_in_part(planes, part);
        const tp_vf plus = tp_phase_lead(bins->mean[part].plus, z.plus);
        const tp_vf minus = tp_phase_lead(bins->mean[part].minus, z.minus);
        slope.x += tp_lever(frequency.x) * (plus + minus);
        slope.y += tp_lever(frequency.y) * (plus - minus);
    }
    const float slope_x = tp_total(slope.x), slope_y = tp_total(slope.y);
    const float x_px = bins->compliance.xx * slope_x + bins->compliance.xy * slope_y;
    const float y_px = bins->compliance.xy * slope_x + bins->compliance.yy * slope_y;
    const float length_px = sqrtf(x_px * x_px + y_px * y_px);
    const float share = fminf(TP_LONGEST_TRACK_PX / length_px, 1.0f);
    float *centre_px = pass->tracking.centres_px + 2 * ((size_t)camera * pass->tile_count + tile);
    tp_publish(&centre_px[0], centre_px[0] + share * x_px);
    tp_publish(&centre_px[1], centre_px[1] + share * y_px);
    return length_px;
}

/* Takes a tile that was converted at its centres, and moves them. Either returns true for another
 * round, or writes the tile's result. Centres become NaN where there is nothing to see. */
TP_INLINE bool tp_track_tile(const tp_pass *pass, const tp_planes *planes, int tile,
                             tp_tracker *tracker)
{
    const tp_team team = {~0U, (float)pass->cameras, {0.0f, 0.0f, 0.0f}};
    const bool was_near = tracker->is_near;
    tp_track_bins bins;
    tp_gather_track_bins(pass, planes, &team, was_near, &bins);
    float longest_px = 0.0f;
    for (int camera = 0; camera < pass->cameras; camera++) {
        longest_px = fmaxf(longest_px, tp_track_camera(pass, planes, &bins, camera, tile));
    }
    tracker->is_near = was_near || longest_px < TP_FAR_PX;
    if (!(was_near && longest_px < TP_TRACKED_PX) && ++tracker->round < TP_MOST_TRACKINGS) {
        return true;
    }
    const float scale = 0.5f * TP_WINDOW_REDUNDANCY * bins.noise_power;
    tp_track *track = &pass->tracking.tracks[tile];
    tp_publish(&track->variance_xx, scale * bins.compliance.xx);
    tp_publish(&track->variance_xy, scale * bins.compliance.xy);
    tp_publish(&track->variance_yy, scale * bins.compliance.yy);
    tp_publish(&track->strength, was_near && longest_px < TP_FAR_PX ? bins.strength : 0.0f);
    return false;
}

#endif
