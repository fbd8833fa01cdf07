/* Sub-pixel disparity of one tile: Newton steps on the phase slope, then the result's quality. */
#ifndef TP_MATH_REFINEMENT_H
#define TP_MATH_REFINEMENT_H

#include "kernels/math/consensus.h"

enum { TP_MOST_REFINEMENTS = 5 };

/* Lengths are in pixels of the longest baseline. */
#define TP_SHORTEST_FIRST_STEP 0.03f /* enough to measure the gain by */
#define TP_SETTLED_STEP 0.07f        /* it leaves a few hundredths of itself */
#define TP_LONGEST_STEP 1.0f
#define TP_LARGEST_SIGMA 0.5f

#define TP_LEAST_STRENGTH 0.02f
#define TP_LEAST_EVIDENCE 3.5f
#define TP_LEAST_GAIN 0.3f
#define TP_MOST_GAIN 1.5f

/* One frequency's pull on the disparity: its stiffness, times its power, times the error. */
TP_INLINE tp_vf tp_slope_of(const tp_wave_consensus *wave)
{
    return -(wave->lever.x * wave->lag.x + wave->lever.y * wave->lag.y);
}

TP_INLINE tp_vf tp_stiffness_of(const tp_wave_consensus *wave, const tp_team *team)
{
    const tp_vector rate = {tp_turn_rate(wave->frequency.x), tp_turn_rate(wave->frequency.y)};
    return tp_between(wave->lever, team->spread, rate);
}

typedef struct tp_newton_step {
    float move_px, curvature;
    tp_consensus parts[TP_BIN_PARTS]; /* that it comes from */
} tp_newton_step;

/* The slope goes by the sine of the phase error and the shared power by its cosine, and
 * 3 sin / (2 + cos) is close to the error itself. */
TP_INLINE void tp_find_step(const tp_pass *pass, const tp_planes *planes, const tp_team *team,
                            tp_newton_step *step)
{
    tp_vf slope = tp_splat(0.0f), curvature = slope;
    TP_FOR_PARTS (part, TP_BIN_PARTS) {
        step->parts[part] = tp_find_consensus(pass, planes, team, part);
        TP_FOR_PARTS (half, 2) {
            const tp_wave_consensus *wave = &step->parts[part].halves[half];
            slope += wave->weight * tp_slope_of(wave);
            curvature += wave->weight * tp_stiffness_of(wave, team) *
                         (wave->shared_power + 2.0f * wave->power);
        }
    }
    step->curvature = tp_total(curvature) * (1.0f / 3.0f);
    step->move_px = tp_divide(tp_total(slope), step->curvature);
}

/* The height of the pairs' mean phase correlation at zero offset, as these two sums' ratio. */
typedef struct tp_strength_sums {
    tp_vf found, perfect;
} tp_strength_sums;

TP_INLINE void tp_add_strength(const tp_pass *pass, const tp_wave_consensus *wave, int part,
                               tp_strength_sums *sums)
{
    const tp_vf is_used = tp_gain_in_part(pass->filters->correlation[0], part);
    const tp_vf gain =
        tp_select(is_used != 0.0f, tp_gain_in_part(pass->filters->surface, part), tp_splat(0.0f));
    sums->found +=
        gain * wave->shared_power * tp_rsqrt(wave->power * wave->power + pass->fat_zero_squared);
    sums->perfect += gain;
}

TP_INLINE float tp_strength(const tp_strength_sums *sums)
{
    return tp_divide(tp_total(sums->found), tp_total(sums->perfect));
}

typedef struct tp_quality {
    float sigma_px, strength, evidence;
} tp_quality;

/* The noise is the part of each bin's slope that the step does not explain. So it is the tile's
 * own, includes aliasing and occlusion, and ignores differences of exposure. */
TP_INLINE tp_quality tp_find_quality(const tp_pass *pass, const tp_team *team,
                                     const tp_newton_step *step, tp_bin texture[TP_BIN_PARTS])
{
    tp_vf noise = tp_splat(0.0f), weights = noise, gain = noise;
    tp_strength_sums strength = {noise, noise};
    tp_evidence_sums evidence = {noise, noise};
    TP_FOR_PARTS (part, TP_BIN_PARTS) {
        tp_complex weighted[2];
        TP_FOR_PARTS (half, 2) {
            const tp_wave_consensus *wave = &step->parts[part].halves[half];
            const tp_vf mean_power = tp_power(wave->mean);
            const tp_vf rest =
                tp_slope_of(wave) - step->move_px * tp_stiffness_of(wave, team) * mean_power;
            const tp_vf reach = tp_between(wave->lever, team->spread, wave->lever);
            const tp_vf rest_gain = reach * mean_power;
            const tp_vf weight = tp_select(reach > 1e-3f * (team->spread.xx + team->spread.yy),
                                           wave->weight * wave->weight, tp_splat(0.0f));
            noise += weight * rest * (rest * tp_reciprocal(tp_max(rest_gain, tp_splat(TP_TINY))));
            weights += weight;
            gain += weight * rest_gain;
            tp_add_evidence(pass, wave, team->spread, &evidence);
            tp_add_strength(pass, wave, part, &strength);

            const tp_vf root = wave->weight * tp_rsqrt(wave->weight + TP_TINY);
            weighted[half].re = root * wave->mean.re;
            weighted[half].im = root * wave->mean.im;
        }
        texture[part].plus = weighted[0];
        texture[part].minus = weighted[1];
    }
    const float noise_power = TP_WINDOW_REDUNDANCY * tp_divide(tp_total(noise), tp_total(weights));
    const tp_quality quality = {
        sqrtf(tp_divide(noise_power, step->curvature) * tp_divide(tp_total(gain), step->curvature)),
        tp_strength(&strength), tp_evidence(team, &evidence)};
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
        const float x = sqrtf(spread.xx), y = tp_divide(spread.xy, x);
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
                              const tp_newton_step *step, int tile, float disparity_px)
{
    const tp_refinement *out = &pass->refinement;
    tp_bin texture[TP_BIN_PARTS];
    const tp_quality quality = tp_find_quality(pass, team, step, texture);
    if (!(step->curvature > 0.0f && quality.strength >= TP_LEAST_STRENGTH &&
          quality.evidence >= TP_LEAST_EVIDENCE &&
          quality.sigma_px <= TP_LARGEST_SIGMA * out->unit_px &&
          fabsf(step->move_px) <= TP_LARGEST_SIGMA * out->unit_px)) {
        tp_reject_tile(pass, tile);
        return;
    }
    const tp_moments moments = tp_weigh_texture(planes, texture, team->spread);
    const float per_mass = tp_divide(1.0f, tp_total(moments.mass) + TP_TINY);
    tp_publish(&out->estimates[tile].disparity_px, disparity_px);
    tp_publish(&out->estimates[tile].x_px, tp_total(moments.x) * per_mass);
    tp_publish(&out->estimates[tile].y_px, tp_total(moments.y) * per_mass);
    tp_publish(&out->sigma_px[tile], quality.sigma_px);
    tp_publish(&out->strength[tile], fminf(quality.strength, 1.0f));
}

TP_INLINE bool tp_has_baseline(const tp_pass *pass, const tp_team *team)
{
    const float unit_px = pass->refinement.unit_px;
    return (team->spread.xx + team->spread.yy) * unit_px * unit_px > 1e-6f;
}

/* What a round of refinement leaves for the next. */
typedef struct tp_refiner {
    float start_px;
    int round;
    float asked_px, moved_px; /* by the last round's step, and in the end */
    tp_team team;
} tp_refiner;

/* `cameras` is the pass's count. A constant unrolls the loops over them. */
TP_INLINE tp_refiner tp_start_refining(float start_px, int cameras)
{
    const tp_refiner refiner = {start_px, 0, 0.0f, 0.0f, tp_empty_team(0, cameras, 0)};
    return refiner;
}

/* The window of a camera at the reference view stays where the first round put it. */
TP_INLINE bool tp_must_convert(const tp_pass *pass, const tp_refiner *refiner, int camera, int tile)
{
    const tp_sight sight = tp_sight_of(pass, camera, tile);
    return refiner->round == 0 || sight.u != 0.0f || sight.v != 0.0f;
}

/* Noise and a brightness ramp add to the curvature but not to the slope, so a step falls short by
 * a share that depends on the tile. The last move shows how much. */
TP_INLINE float tp_step_gain(const tp_refiner *refiner, float move_px)
{
    return fminf(tp_divide(refiner->asked_px - move_px, refiner->moved_px), TP_MOST_GAIN);
}

/* Takes a tile that was converted at its entry of `disparity_px`, where `members` see it. Either
 * moves that entry and returns true for another round, or writes the tile's results. */
TP_INLINE bool tp_refine_tile(const tp_pass *pass, const tp_planes *planes, unsigned members,
                              int tile, tp_refiner *refiner)
{
    const float unit_px = pass->refinement.unit_px;
    const bool is_first = refiner->round++ == 0;
    if (is_first || members != refiner->team.members) {
        refiner->team = tp_form_team(pass, tile, refiner->team.cameras, members);
    }
    if (!tp_has_baseline(pass, &refiner->team)) {
        tp_reject_tile(pass, tile);
        return false;
    }
    tp_newton_step step;
    tp_find_step(pass, planes, &refiner->team, &step);
    const float gain = is_first ? 1.0f : tp_step_gain(refiner, step.move_px);
    const float length = tp_divide(fabsf(step.move_px), fmaxf(gain, TP_LEAST_GAIN) * unit_px);
    const float allowed =
        fminf(fmaxf(length, is_first ? TP_SHORTEST_FIRST_STEP : 0.0f), TP_LONGEST_STEP);
    refiner->asked_px = step.move_px;
    refiner->moved_px = copysignf(allowed * unit_px, step.move_px);
    const float disparity_px = pass->refinement.disparity_px[tile] + refiner->moved_px;
    if (!isfinite(length) || fabsf(disparity_px - refiner->start_px) > pass->refinement.reach_px) {
        tp_reject_tile(pass, tile);
        return false;
    }
    if ((is_first || length > TP_SETTLED_STEP) && refiner->round < TP_MOST_REFINEMENTS) {
        tp_publish(&pass->refinement.disparity_px[tile], disparity_px);
        return true;
    }
    step.curvature *= gain;
    tp_finish_tile(pass, planes, &refiner->team, &step, tile, disparity_px);
    return false;
}

#endif
