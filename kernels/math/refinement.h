/* Sub-pixel disparity of one tile: Newton steps on the phase slope, then the result's quality. */
#ifndef TP_MATH_REFINEMENT_H
#define TP_MATH_REFINEMENT_H

#include "kernels/math/consensus.h"

enum { TP_MOST_REFINEMENTS = 5 };

/* Lengths are in pixels of the longest baseline. */
#define TP_SETTLED_STEP 0.1f /* what is left after such a step is a few hundredths of it */
#define TP_LONGEST_STEP 1.0f
#define TP_FURTHEST_MOVE 1.6f
#define TP_LARGEST_SIGMA 0.5f
#define TP_LEAST_STRENGTH 0.05f

/* The weighted sum of squares of the cameras' phase errors, as a function of disparity. */
TP_INLINE tp_vf tp_slope_of(const tp_wave_consensus *wave)
{
    return -(wave->lever.x * wave->lag.x + wave->lever.y * wave->lag.y);
}

TP_INLINE tp_vf tp_stiffness_of(const tp_wave_consensus *wave, const tp_team *team)
{
    return tp_between(wave->lever, team->spread, wave->frequency);
}

typedef struct tp_newton_step {
    float move_px, curvature;
} tp_newton_step;

/* The true curvature goes by cos(phase error), and the slope by its sine. Far from the peak
 * 3 sin / (2 + cos) is nearer the error than their ratio, but at the peak noise would shorten it.
 */
TP_INLINE tp_newton_step tp_find_step(const tp_pass *pass, const tp_planes *planes,
                                      const tp_team *team, bool is_far)
{
    tp_vf slope = tp_splat(0.0f), true_curvature = slope, peak_curvature = slope;
    TP_FOR_PARTS (part, TP_BIN_PARTS) {
        const tp_consensus both = tp_find_consensus(pass, planes, team, part);
        TP_FOR_PARTS (half, 2) {
            const tp_wave_consensus *wave = &both.halves[half];
            const tp_vf stiffness = wave->weight * tp_stiffness_of(wave, team);
            slope += wave->weight * tp_slope_of(wave);
            true_curvature += stiffness * wave->shared_power;
            peak_curvature += stiffness * wave->power;
        }
    }
    const float here = tp_total(true_curvature), at_peak = tp_total(peak_curvature);
    const float curvature = is_far ? (here + 2.0f * at_peak) / 3.0f : fmaxf(here, 0.5f * at_peak);
    const tp_newton_step step = {tp_total(slope) / curvature, here};
    return step;
}

typedef struct tp_quality {
    float sigma_px, strength;
} tp_quality;

/* The noise is the part of each bin's slope that the step does not explain. So it is the tile's
 * own, includes aliasing and occlusion, and ignores differences of exposure. */
TP_INLINE tp_quality tp_find_quality(const tp_pass *pass, const tp_planes *planes,
                                     const tp_team *team, tp_newton_step step,
                                     tp_bin texture[TP_BIN_PARTS])
{
    tp_vf noise = tp_splat(0.0f), weights = noise, gain = noise;
    tp_strength_sums strength = {noise, noise};
    TP_FOR_PARTS (part, TP_BIN_PARTS) {
        const tp_consensus both = tp_find_consensus(pass, planes, team, part);
        tp_complex weighted[2];
        TP_FOR_PARTS (half, 2) {
            const tp_wave_consensus *wave = &both.halves[half];
            const tp_vf mean_power = tp_power(wave->mean);
            const tp_vf rest =
                tp_slope_of(wave) - step.move_px * tp_stiffness_of(wave, team) * mean_power;
            const tp_vf reach = tp_between(wave->lever, team->spread, wave->lever);
            const tp_vf rest_gain = reach * mean_power;
            const tp_vf weight = tp_select(reach > 1e-3f * (team->spread.xx + team->spread.yy),
                                           wave->weight * wave->weight, tp_splat(0.0f));
            noise += weight * rest * (rest * tp_reciprocal(tp_max(rest_gain, tp_splat(TP_TINY))));
            weights += weight;
            gain += weight * rest_gain;
            tp_add_strength(pass, wave, part, &strength);

            const tp_vf root = wave->weight * tp_rsqrt(wave->weight + TP_TINY);
            weighted[half].re = root * wave->mean.re;
            weighted[half].im = root * wave->mean.im;
        }
        texture[part].plus = weighted[0];
        texture[part].minus = weighted[1];
    }
    const float noise_power = TP_WINDOW_REDUNDANCY * tp_total(noise) / tp_total(weights);
    const tp_quality quality = {
        sqrtf((noise_power / step.curvature) * (tp_total(gain) / step.curvature)),
        tp_strength(&strength)};
    return quality;
}

typedef struct tp_moments {
    tp_vf mass, x, y;
} tp_moments;

/* Adds the squared derivative of the windowed texture along (x, y). */
TP_INLINE void tp_add_gradient(const tp_planes *planes, const tp_bin texture[TP_BIN_PARTS], float x,
                               float y, tp_moments *moments)
{
    tp_bin derivative[TP_BIN_PARTS];
    TP_FOR_PARTS (part, TP_BIN_PARTS) {
        const tp_vector frequency = tp_frequency_in_part(planes, part);
        const tp_vf along_x = x * tp_lever(frequency.x), along_y = y * tp_lever(frequency.y);
        const tp_bin turn = {{tp_splat(0.0f), along_x + along_y},
                             {tp_splat(0.0f), along_x - along_y}};
        derivative[part] = tp_convolve(texture[part], turn);
    }
    tp_vf gradient[TP_PIXEL_PARTS];
    tp_synthesise(planes, derivative, gradient);
    TP_FOR_PARTS (part, TP_PIXEL_PARTS) {
        const tp_window_pixel pixel = tp_pixel_in_part(planes, part);
        const tp_vf mass = pixel.squared_window * gradient[part] * gradient[part];
        moments->mass += mass;
        moments->x += mass * (pixel.at.x - 7.5f);
        moments->y += mass * (pixel.at.y - 7.5f);
    }
}

/* A tile measures the mean of its pixels' disparities, weighted by their squared gradients along
 * the baselines. The Cholesky factor of the spread gives one direction for a row, else two. */
TP_INLINE tp_moments tp_weigh_texture(const tp_planes *planes, const tp_bin texture[TP_BIN_PARTS],
                                      tp_tensor spread)
{
    const float negligible = 1e-3f * (spread.xx + spread.yy);
    tp_moments moments = {tp_splat(0.0f), tp_splat(0.0f), tp_splat(0.0f)};
    if (spread.xx > negligible) {
        const float x = sqrtf(spread.xx), y = spread.xy / x;
        tp_add_gradient(planes, texture, x, y, &moments);
        spread.yy -= y * y;
    }
    if (spread.yy > negligible) {
        tp_add_gradient(planes, texture, 0.0f, sqrtf(spread.yy), &moments);
    }
    return moments;
}

TP_INLINE void tp_reject_tile(const tp_pass *pass, int tile)
{
    tp_publish(&pass->refinement.estimates[tile].disparity_px, NAN);
    tp_publish(&pass->refinement.sigma_px[tile], NAN);
    tp_publish(&pass->refinement.strength[tile], 0.0f);
}

TP_INLINE void tp_finish_tile(const tp_pass *pass, const tp_planes *planes, const tp_team *team,
                              tp_newton_step step, int tile, float disparity_px)
{
    const tp_refinement *out = &pass->refinement;
    tp_bin texture[TP_BIN_PARTS];
    const tp_quality quality = tp_find_quality(pass, planes, team, step, texture);
    if (!(step.curvature > 0.0f && quality.strength >= TP_LEAST_STRENGTH &&
          quality.sigma_px <= TP_LARGEST_SIGMA * out->unit_px)) {
        tp_reject_tile(pass, tile);
        return;
    }
    const tp_moments moments = tp_weigh_texture(planes, texture, team->spread);
    const float per_mass = 1.0f / (tp_total(moments.mass) + TP_TINY);
    tp_publish(&out->estimates[tile].disparity_px, disparity_px);
    tp_publish(&out->estimates[tile].x_px, tp_total(moments.x) * per_mass);
    tp_publish(&out->estimates[tile].y_px, tp_total(moments.y) * per_mass);
    tp_publish(&out->sigma_px[tile], quality.sigma_px);
    tp_publish(&out->strength[tile], fminf(quality.strength, 1.0f));
}

/* Takes a tile that was converted at its entry of `disparity_px`, where `members` see it. Either
 * moves that entry and returns true for another round, or writes the tile's results. */
TP_INLINE bool tp_refine_tile(const tp_pass *pass, const tp_planes *planes, unsigned members,
                              int tile, int round, float start_px)
{
    const float unit_px = pass->refinement.unit_px;
    const tp_team team = tp_form_team(pass, members);
    if (!((team.spread.xx + team.spread.yy) * unit_px * unit_px > 1e-6f)) {
        tp_reject_tile(pass, tile);
        return false;
    }
    const tp_newton_step step = tp_find_step(pass, planes, &team, round == 0);
    const float length = fabsf(step.move_px) / unit_px;
    const float disparity_px =
        pass->refinement.disparity_px[tile] + step.move_px * fminf(TP_LONGEST_STEP / length, 1.0f);
    if (!(fabsf(disparity_px - start_px) <= TP_FURTHEST_MOVE * unit_px)) {
        tp_reject_tile(pass, tile);
        return false;
    }
    if (length > TP_SETTLED_STEP && round + 1 < TP_MOST_REFINEMENTS) {
        tp_publish(&pass->refinement.disparity_px[tile], disparity_px);
        return true;
    }
    tp_finish_tile(pass, planes, &team, step, tile, disparity_px);
    return false;
}

#endif
