/* One tile's cross-spectra, summed over scenes. Each bin keeps only what its disparity needs of all
 * the pairs: their phase slope, and the power that the cameras share and that they do not.
 *
 * The slope is taken at two disparities, so that its zero needs no model of its gain. It is also
 * taken between the cameras' mean and the sensors' fixed patterns, which is what those add to it.
 * A pattern holds a blur of the scenes too; on one side of the product alone, that is only noise.
 */
#ifndef TP_MATH_ACCUMULATION_H
#define TP_MATH_ACCUMULATION_H

#include "kernels/math/refinement.h"

#define TP_SCENE_SIGMAS 2.5f /* a scene that strays by more, beyond the tolerance, loses weight */
#define TP_DETAIL_RATIO 2.0f /* so does one whose power differs by more from the reference's */
#define TP_LEAST_TRUST 1e-6f
#define TP_LOW_BAND 2.5f /* the squared frequencies at which a scene's power is measured */

TP_INLINE tp_vf tp_rate2(tp_vector frequency)
{
    return frequency.x * frequency.x + frequency.y * frequency.y;
}

TP_INLINE void tp_add_to_part(float sums[TP_BINS], int part, float weight, tp_vf value)
{
    const tp_vf term = tp_select(value * 0.0f == 0.0f, weight * value, tp_splat(0.0f));
    tp_store_part(sums, part, tp_gain_in_part(sums, part) + term);
}

TP_INLINE void tp_add_to(float *sum, float value)
{
    tp_publish(sum, *sum + value);
}

/* One frequency's sums. */
typedef struct tp_summed_wave {
    tp_vf slopes[2][2];
    tp_vf rate2, reach;
    tp_vf shared, mean_noise; /* the powers in the cameras' mean; the first may be negative */
    tp_vf variance;           /* of the slope, if the scenes were one */
    tp_vf signal_share, weight;
} tp_summed_wave;

/* A bin weighs by its signal's share of the mean, over its noise. By chance that share is about one
 * over the root of the independent `scenes`, and at a high frequency chance is the likelier. */
TP_INLINE tp_summed_wave tp_read_sums(const tp_pass *pass, const tp_planes *planes,
                                      const tp_tile_sums *sums, int part, int half, float scenes)
{
    const tp_bin_sums *bins = &sums->halves[half];
    const tp_vector frequency = tp_frequency_in_part(planes, part);
    const tp_vector lever = {tp_lever(frequency.x), tp_lever(half ? -frequency.y : frequency.y)};
    const float per_weight = 1.0f / sums->weight;
    const tp_tensor spread = {sums->spread[0] * per_weight, sums->spread[1] * per_weight,
                              sums->spread[2] * per_weight};
    const float damping = pass->match_damping * sums->weight + TP_TINY;
    const tp_vf noise = tp_max(tp_gain_in_part(bins->unshared, part), tp_splat(0.01f * damping));
    tp_summed_wave wave;
    TP_FOR_PARTS (i, 4) {
        wave.slopes[i / 2][i % 2] = tp_gain_in_part(bins->slopes[i / 2][i % 2], part);
    }
    wave.rate2 = tp_rate2(frequency);
    wave.reach = tp_between(lever, spread, lever) * (1.0f / (spread.xx + spread.yy));
    wave.shared = tp_gain_in_part(bins->shared, part);
    wave.mean_noise = noise * (sums->weight / sums->cameras);
    const tp_vf signal = tp_max(wave.shared, tp_splat(0.0f));
    wave.variance =
        (0.5f * (spread.xx + spread.yy)) * wave.reach * (signal + wave.mean_noise) * noise;
    wave.signal_share = signal * tp_reciprocal(signal + wave.mean_noise);
    const tp_vf chance = (1.0f + wave.rate2) * (0.5f / sqrtf(scenes));
    wave.weight = wave.signal_share * wave.signal_share *
                  tp_reciprocal((wave.signal_share + chance) * (noise + damping));
    return wave;
}

TP_INLINE float tp_scene_count(const tp_tile_sums *sums)
{
    return sums->weight * (sums->weight / sums->squared_weight);
}

/* A scene that strays from the expected disparity shows something else. */
TP_INLINE float tp_trust_in_disparity(const tp_pass *pass, const tp_planes *planes,
                                      const tp_team *team)
{
    tp_newton_step step;
    tp_find_step(pass, planes, team, &step);
    tp_bin texture[TP_BIN_PARTS];
    const float sigma_px = tp_find_quality(pass, team, &step, texture).sigma_px;
    const float beyond_px = fabsf(step.move_px) - pass->accumulation.tolerance_px[team->tile];
    const float stray = fmaxf(beyond_px / sigma_px - TP_SCENE_SIGMAS, 0.0f);
    return 1.0f / (1.0f + stray * stray);
}

/* So does one with far more or less detail than the reference scene, if that has been seen. */
TP_INLINE float tp_trust_in_detail(float detail, float expected)
{
    const float ratio = fminf(detail / expected, expected / detail) * TP_DETAIL_RATIO;
    return ratio < 1.0f ? ratio * ratio : 1.0f;
}

/* One over the power in the tile, so that neither an occlusion's noise nor the strong detail of a
 * passing object outweighs the other scenes. */
TP_INLINE float tp_weigh_scene(const tp_pass *pass, const tp_planes *planes, const tp_team *team)
{
    tp_vf power = tp_splat(0.0f), mean_power = power, bins = power;
    TP_FOR_PARTS (part, TP_BIN_PARTS) {
        const tp_consensus both = tp_find_consensus(pass, planes, team, part);
        TP_FOR_PARTS (half, 2) {
            const tp_wave_consensus *wave = &both.halves[half];
            const tp_vf counts = tp_select(tp_rate2(wave->frequency) < TP_LOW_BAND,
                                           tp_rate2(wave->lever), tp_splat(0.0f));
            power += counts * wave->power;
            mean_power += counts * tp_power(wave->mean);
            bins += counts;
        }
    }
    const float share = 1.0f / tp_total(bins);
    const float detail = tp_total(mean_power) * share + pass->match_damping / team->count;
    float *expected = &pass->accumulation.detail[team->tile];
    if (pass->accumulation.is_reference) {
        tp_publish(expected, detail);
    }
    const float trust =
        tp_trust_in_disparity(pass, planes, team) * tp_trust_in_detail(detail, *expected);
    return fmaxf(trust * trust, TP_LEAST_TRUST) / (tp_total(power) * share + pass->match_damping);
}

/* Where in the tile the detail lies that the sums so far weigh. Noise adds to its mass, evenly. */
TP_INLINE void tp_add_centroid(const tp_pass *pass, const tp_planes *planes, const tp_team *team,
                               tp_tile_sums *sums, float weight)
{
    tp_bin texture[TP_BIN_PARTS];
    tp_vf signal = tp_splat(0.0f), all = signal;
    TP_FOR_PARTS (part, TP_BIN_PARTS) {
        tp_complex weighted[2];
        TP_FOR_PARTS (half, 2) {
            const tp_summed_wave wave =
                tp_read_sums(pass, planes, sums, part, half, tp_scene_count(sums));
            const tp_vf share = wave.weight * sums->weight;
            const tp_vf root = share * tp_rsqrt(share + TP_TINY);
            weighted[half].re = root * tp_gain_in_part(sums->halves[half].mean[0], part);
            weighted[half].im = root * tp_gain_in_part(sums->halves[half].mean[1], part);
            signal += wave.weight * wave.reach * wave.shared;
            all += wave.weight * wave.reach * (wave.shared + wave.mean_noise);
        }
        texture[part].plus = weighted[0];
        texture[part].minus = weighted[1];
    }
    const tp_moments moments = tp_weigh_texture(planes, texture, team->spread);
    const float x = weight * tp_total(moments.x), y = weight * tp_total(moments.y);
    const float *turn = pass->accumulation.turn;
    tp_add_to(&sums->moments[0], turn[0] * x + turn[1] * y);
    tp_add_to(&sums->moments[1], turn[0] * y - turn[1] * x);
    tp_add_to(&sums->mass,
              weight * tp_total(moments.mass) * (tp_total(signal) / (tp_total(all) + TP_TINY)));
}

/* The scenes' slope, which leaves the cameras' mean for the pattern's. */
TP_INLINE void tp_add_scene_slopes(const tp_pass *pass, const tp_planes *planes,
                                   const tp_team *team, tp_tile_sums *sums, float weight)
{
    const int probe = pass->accumulation.probe;
    TP_FOR_PARTS (part, TP_BIN_PARTS) {
        const tp_consensus both = tp_find_consensus(pass, planes, team, part);
        TP_FOR_PARTS (half, 2) {
            const tp_wave_consensus *wave = &both.halves[half];
            tp_bin_sums *bins = &sums->halves[half];
            tp_add_to_part(bins->slopes[0][probe], part, weight, tp_slope_of(wave));
            tp_store_part(bins->mean[0], part, wave->mean.re);
            tp_store_part(bins->mean[1], part, wave->mean.im);
            if (probe == 0) {
                tp_add_to_part(bins->shared, part, weight, wave->shared_power);
                tp_add_to_part(bins->unshared, part, weight, wave->power - wave->shared_power);
            }
        }
    }
}

TP_INLINE void tp_add_pattern_slopes(const tp_pass *pass, const tp_planes *planes,
                                     const tp_team *team, tp_tile_sums *sums, float weight)
{
    TP_FOR_PARTS (part, TP_BIN_PARTS) {
        tp_bin by_u = tp_zero_bin(), by_v = by_u;
        for (int camera = 0; camera < pass->cameras; camera++) {
            if (tp_is_member(team, camera)) {
                const tp_bin z = tp_undo_gain(team, part, tp_plane_bin(planes, camera, part));
                const tp_sight sight = tp_sight_of(pass, camera, team->tile);
                by_u = tp_add_scaled(by_u, z, tp_splat(sight.u - team->mean_u));
                by_v = tp_add_scaled(by_v, z, tp_splat(sight.v - team->mean_v));
            }
        }
        const tp_vector frequency = tp_frequency_in_part(planes, part);
        TP_FOR_PARTS (half, 2) {
            tp_bin_sums *bins = &sums->halves[half];
            const tp_complex mean = {tp_gain_in_part(bins->mean[0], part),
                                     tp_gain_in_part(bins->mean[1], part)};
            const tp_vf lag =
                tp_lever(frequency.x) * tp_phase_lead(mean, half ? by_u.minus : by_u.plus) +
                tp_lever(half ? -frequency.y : frequency.y) *
                    tp_phase_lead(mean, half ? by_v.minus : by_v.plus);
            tp_add_to_part(bins->slopes[1][pass->accumulation.probe], part, weight, -lag);
        }
    }
}

TP_INLINE bool tp_opens_scene(const tp_pass *pass)
{
    return pass->accumulation.phase == TP_SUM_SCENE && pass->accumulation.probe == 0;
}

/* Whether tp_accumulate_tile() has a use for the tile. */
TP_INLINE bool tp_is_accumulated(const tp_pass *pass, int tile)
{
    return tp_opens_scene(pass) || pass->accumulation.sums[tile].scene_weight > 0.0f;
}

/* Takes a converted tile, which `members` see. A scene's first pass settles who counts, and how
 * much, for its others. */
TP_INLINE void tp_accumulate_tile(const tp_pass *pass, const tp_planes *planes, unsigned members,
                                  int tile)
{
    tp_tile_sums *sums = &pass->accumulation.sums[tile];
    const bool is_first = tp_opens_scene(pass);
    const tp_team team =
        tp_form_team(pass, tile, pass->cameras, is_first ? members : (unsigned)sums->members);
    if (is_first) {
        const float found = tp_has_baseline(pass, &team) ? tp_weigh_scene(pass, planes, &team) : 0;
        tp_publish(&sums->scene_weight, isfinite(found) ? found : 0.0f);
        tp_publish(&sums->members, (float)members);
    }
    const float weight = sums->scene_weight;
    if (!(weight > 0.0f)) {
        return;
    }
    if (pass->accumulation.phase == TP_SUM_PATTERN) {
        tp_add_pattern_slopes(pass, planes, &team, sums, weight);
        return;
    }
    tp_add_scene_slopes(pass, planes, &team, sums, weight);
    if (is_first) {
        tp_add_to(&sums->weight, weight);
        tp_add_to(&sums->squared_weight, weight * weight);
        tp_add_to(&sums->cameras, weight * team.count);
        tp_add_to(&sums->spread[0], weight * team.spread.xx);
        tp_add_to(&sums->spread[1], weight * team.spread.xy);
        tp_add_to(&sums->spread[2], weight * team.spread.yy);
        tp_add_centroid(pass, planes, &team, sums, weight);
    }
}

#endif
