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
    float noise_power, evidence;
} tp_track_bins;

/* Of the nearest matrix that is positive. */
TP_INLINE tp_tensor tp_damped_inverse(tp_tensor m)
{
    const float per_trace = 1.0f / (m.xx + m.yy);
    const float xx = m.xx * per_trace + TP_TRACK_DAMPING, yy = m.yy * per_trace + TP_TRACK_DAMPING;
    const float xy = copysignf(
        fminf(fabsf(m.xy * per_trace), sqrtf(m.xx * per_trace * (m.yy * per_trace))), m.xy);
    const float scale = per_trace / (xx * yy - xy * xy);
    const tp_tensor inverse = {yy * scale, -xy * scale, xx * scale};
    return inverse;
}

/* Until the windows are near their places, only low frequencies count: the others' phases wrap.
 * A probe may straddle an edge, so a bin on which the cameras differ counts less however strong. */
TP_INLINE tp_vf tp_track_weight(const tp_pass *pass, const tp_wave_consensus *wave, bool is_near)
{
    const tp_vector w = wave->frequency;
    const tp_vf low_pass = tp_exp2((is_near ? 0.0f : -TP_FAR_BLUR_PX2) * (w.x * w.x + w.y * w.y));
    const tp_vf tolerance = 1e-4f * wave->power + (pass->match_damping + TP_TINY);
    return wave->weight * low_pass * tolerance *
           tp_reciprocal(tolerance + wave->power - wave->shared_power);
}

TP_INLINE void tp_gather_track_bins(const tp_pass *pass, const tp_planes *planes,
                                    const tp_team *team, bool is_near, tp_track_bins *bins)
{
    tp_vf xx = tp_splat(0.0f), xy = xx, yy = xx, noise = xx, weights = xx;
    tp_evidence_sums evidence = {xx, xx};
    const tp_tensor across = {team->spread.yy, -team->spread.xy, team->spread.xx};
    TP_FOR_PARTS (part, TP_BIN_PARTS) {
        const tp_consensus both = tp_find_consensus(pass, planes, team, part);
        tp_complex weighted[2];
        TP_FOR_PARTS (half, 2) {
            const tp_wave_consensus *wave = &both.halves[half];
            const tp_vector w = wave->frequency;
            const tp_vf weight = tp_track_weight(pass, wave, is_near);
            const tp_vf mass = weight * tp_power(wave->mean);
            xx += mass * wave->lever.x * tp_turn_rate(w.x);
            xy += mass * wave->lever.x * wave->lever.y;
            yy += mass * wave->lever.y * tp_turn_rate(w.y);
            noise += weight * (wave->power - wave->shared_power);
            weights += weight;
            tp_add_evidence(pass, wave, across, &evidence);
            weighted[half].re = weight * wave->mean.re;
            weighted[half].im = weight * wave->mean.im;
        }
        const tp_bin mean = {weighted[0], weighted[1]};
        bins->mean[part] = tp_undo_gain(team, part, mean); /* on the cameras' behalf */
    }
    const tp_tensor stiffness = {tp_total(xx), tp_total(xy), tp_total(yy)};
    bins->compliance = tp_damped_inverse(stiffness);
    bins->noise_power = fmaxf(tp_total(noise), 0.0f) / tp_total(weights);
    bins->evidence = tp_evidence(team, &evidence);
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
    const tp_team team = tp_form_team(pass, tile, pass->cameras, ~0U);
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
    tp_publish(&track->evidence, was_near && longest_px < TP_FAR_PX ? bins.evidence : 0.0f);
    return false;
}

#endif
