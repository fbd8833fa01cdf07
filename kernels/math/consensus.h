/* How one tile's cameras differ from their sum, bin by bin. Measuring each camera against the sum
 * is measuring all pairs, at a cost that is linear in the number of cameras. */
#ifndef TP_MATH_CONSENSUS_H
#define TP_MATH_CONSENSUS_H

#include "kernels/math/correlation.h"
#include "kernels/math/placement.h"
#include "kernels/math/planes.h"

#define TP_TINY 1e-30f

/* The window makes neighbouring bins' noise alike, which adds this factor to a sum's variance. */
#define TP_WINDOW_REDUNDANCY 2.25f

#define TP_WINDOW_RATE2 ((float)(TP_PI * TP_PI / 256)) /* its frequency, squared */

/* Aliases and occlusions make cameras disagree by more than noise. Such a bin counts half when the
 * power of their mean is this many times that of their differences from it. Two cameras have
 * too few differences to tell. */
#define TP_AGREEMENT_MARGIN 8.0f

/* A symmetric 2x2 matrix. */
typedef struct tp_tensor {
    float xx, xy, yy;
} tp_tensor;

/* The cameras that count in a tile. */
typedef struct tp_team {
    int tile, cameras; /* of the whole rig */
    unsigned members;  /* a bit for each camera */
    float count;
    tp_tensor spread;                 /* the second moments of their positions... */
    float mean_u, mean_v;             /* ...about their mean */
    tp_vf whitening[TP_BIN_PARTS][2]; /* on plus and minus: what undoes their kernels' gain */
} tp_team;

/* One frequency, and what the team sees of it. Powers are of one camera. */
typedef struct tp_wave_consensus {
    tp_vector frequency;
    tp_vector lever;    /* the frequency, as far as its phase tells of a shift */
    tp_complex mean;    /* of the cameras */
    tp_vector lag;      /* the sum of position x Im(conj(mean) z) */
    tp_vf power;        /* the mean of |z|^2: signal and noise */
    tp_vf shared_power; /* the mean of Re(conj(za) zb) over the pairs: signal alone */
    tp_vf weight;       /* 0 to 1: how far the mean is from being noise */
} tp_wave_consensus;

typedef struct tp_consensus {
    tp_wave_consensus halves[2]; /* plus and minus */
} tp_consensus;

TP_INLINE bool tp_is_member(const tp_team *team, int camera)
{
    return (team->members >> camera & 1) != 0;
}

/* Green's kernel stands for the three. NULL if there is none. */
TP_INLINE const float *tp_kernel_of(const tp_pass *pass, int camera, int tile)
{
    const float *bins = pass->sources[camera].kernel_bins;
    const int kernel = bins ? tp_place(pass, camera, pass->colours / 2, tile).kernel : -1;
    return kernel < 0 ? NULL : bins + (size_t)kernel * TP_TILE_SIZE;
}

/* Sharpening raises noise and aliases with the detail, but the weights take noise as white. So
 * the kernels' RMS gain is divided out again. What makes the cameras alike remains. */
TP_INLINE void tp_find_whitening(const tp_pass *pass, tp_team *team)
{
    const tp_vf one = tp_splat(1.0f);
    tp_vf excess[TP_BIN_PARTS][2];
    TP_FOR_PARTS (part, TP_BIN_PARTS) {
        excess[part][0] = excess[part][1] = tp_splat(0.0f);
    }
    bool has_kernels = false;
    for (int camera = 0; camera < team->cameras; camera++) {
        const float *kernel =
            tp_is_member(team, camera) ? tp_kernel_of(pass, camera, team->tile) : NULL;
        if (kernel) {
            has_kernels = true;
            TP_FOR_PARTS (part, TP_BIN_PARTS) {
                TP_FOR_PARTS (half, 2) {
                    const float *re = kernel + 2 * half * TP_BINS;
                    const tp_complex gain = {tp_gain_in_part(re, part),
                                             tp_gain_in_part(re + TP_BINS, part)};
                    excess[part][half] += tp_power(gain) - 1.0f;
                }
            }
        }
    }
    TP_FOR_PARTS (part, TP_BIN_PARTS) {
        TP_FOR_PARTS (half, 2) {
            team->whitening[part][half] = one;
            if (has_kernels) {
                const tp_vf power = 1.0f + excess[part][half] * tp_divide(1.0f, team->count);
                team->whitening[part][half] = tp_rsqrt(tp_max(power, tp_splat(1.0f)));
            }
        }
    }
}

TP_INLINE tp_bin tp_undo_gain(const tp_team *team, int part, tp_bin z)
{
    const tp_vf plus = team->whitening[part][0], minus = team->whitening[part][1];
    const tp_bin white = {{plus * z.plus.re, plus * z.plus.im},
                          {minus * z.minus.re, minus * z.minus.im}};
    return white;
}

TP_INLINE tp_team tp_empty_team(int tile, int cameras, unsigned members)
{
    const tp_team team = {tile, cameras, members,           0.0f, {0.0f, 0.0f, 0.0f},
                          0.0f, 0.0f,    {{tp_splat(0.0f)}}};
    return team;
}

TP_INLINE tp_team tp_form_team(const tp_pass *pass, int tile, int cameras, unsigned members)
{
    tp_team team = tp_empty_team(tile, cameras, members);
    float mean_u = 0.0f, mean_v = 0.0f;
    for (int camera = 0; camera < cameras; camera++) {
        if (tp_is_member(&team, camera)) {
            team.count += 1.0f;
            const tp_sight sight = tp_sight_of(pass, camera, tile);
            mean_u += sight.u;
            mean_v += sight.v;
        }
    }
    const float share = tp_divide(1.0f, team.count + TP_TINY);
    team.mean_u = mean_u * share;
    team.mean_v = mean_v * share;
    for (int camera = 0; camera < cameras; camera++) {
        if (tp_is_member(&team, camera)) {
            const tp_sight sight = tp_sight_of(pass, camera, tile);
            const float u = sight.u - team.mean_u, v = sight.v - team.mean_v;
            team.spread.xx += u * u;
            team.spread.xy += u * v;
            team.spread.yy += v * v;
        }
    }
    tp_find_whitening(pass, &team);
    return team;
}

/* a^T m b */
TP_INLINE tp_vf tp_between(tp_vector a, tp_tensor m, tp_vector b)
{
    return a.x * (m.xx * b.x + m.xy * b.y) + a.y * (m.xy * b.x + m.yy * b.y);
}

/* Im(conj(a) b) */
TP_INLINE tp_vf tp_phase_lead(tp_complex a, tp_complex b)
{
    return a.re * b.im - a.im * b.re;
}

/* The window stays where it is when the scene moves, and it is the lowest frequency itself. So that
 * one does not turn at all, and would only add noise. */
TP_INLINE tp_vf tp_lever(tp_vf frequency)
{
    return tp_select(frequency * frequency > 4 * TP_WINDOW_RATE2, frequency, tp_splat(0.0f));
}

/* What is left of a frequency as a rate of turn, for a photograph seen through the window. */
TP_INLINE tp_vf tp_turn_rate(tp_vf frequency)
{
    return frequency - 2 * TP_WINDOW_RATE2 * tp_reciprocal(frequency);
}

TP_INLINE tp_wave_consensus tp_conclude(const tp_pass *pass, const tp_team *team,
                                        tp_vector frequency, tp_complex mean, tp_complex by_u,
                                        tp_complex by_v, tp_vf power)
{
    const tp_vf mean_power = tp_power(mean);
    const float margin = team->count > 2.0f ? TP_AGREEMENT_MARGIN : 0.0f;
    const tp_vf doubt = margin * (power - mean_power) + (pass->match_damping + TP_TINY);
    const tp_wave_consensus wave = {frequency,
                                    {tp_lever(frequency.x), tp_lever(frequency.y)},
                                    mean,
                                    {tp_phase_lead(mean, by_u), tp_phase_lead(mean, by_v)},
                                    power,
                                    (team->count * mean_power - power) *
                                        tp_divide(1.0f, team->count - 1.0f),
                                    mean_power * tp_reciprocal(mean_power + doubt)};
    return wave;
}

/* For a team of at least two. */
TP_INLINE tp_consensus tp_find_consensus(const tp_pass *pass, const tp_planes *planes,
                                         const tp_team *team, int part)
{
    const float share = tp_divide(1.0f, team->count);
    tp_bin mean = tp_zero_bin(), by_u = mean, by_v = mean;
    tp_vf plus_power = tp_splat(0.0f), minus_power = plus_power;
    for (int camera = 0; camera < team->cameras; camera++) {
        if (tp_is_member(team, camera)) {
            const tp_bin z = tp_undo_gain(team, part, tp_plane_bin(planes, camera, part));
            const tp_sight sight = tp_sight_of(pass, camera, team->tile);
            mean = tp_add_scaled(mean, z, tp_splat(share));
            by_u = tp_add_scaled(by_u, z, tp_splat(sight.u));
            by_v = tp_add_scaled(by_v, z, tp_splat(sight.v));
            plus_power += tp_power(z.plus);
            minus_power += tp_power(z.minus);
        }
    }
    const tp_vector plus = tp_frequency_in_part(planes, part), minus = {plus.x, -plus.y};
    const tp_consensus both = {
        {tp_conclude(pass, team, plus, mean.plus, by_u.plus, by_v.plus, share * plus_power),
         tp_conclude(pass, team, minus, mean.minus, by_u.minus, by_v.minus, share * minus_power)}};
    return both;
}

/* Whether the cameras share any detail along some directions, as a sum and its variance by chance.
 * Noise always agrees in some bins, so these weights do not look at the phases. */
typedef struct tp_evidence_sums {
    tp_vf shared, by_chance;
} tp_evidence_sums;

/* A ramp of brightness cannot show a shift, so the bins that hold most of it are left out. */
TP_INLINE void tp_add_evidence(const tp_pass *pass, const tp_wave_consensus *wave,
                               tp_tensor directions, tp_evidence_sums *sums)
{
    const tp_vf rate2 =
        wave->frequency.x * wave->frequency.x + wave->frequency.y * wave->frequency.y;
    const tp_vf facing = tp_between(wave->lever, directions, wave->lever) * tp_reciprocal(rate2);
    const tp_vf scale = tp_reciprocal(wave->power + (4.0f * pass->match_damping + TP_TINY));
    const tp_vf weight =
        tp_select(rate2 > 12 * TP_WINDOW_RATE2, facing * wave->power * scale, tp_splat(0.0f));
    const float least_noise = 0.05f * pass->match_damping; /* or rounding errors would count */
    const tp_vf unshared = weight * (scale * (wave->power - wave->shared_power + least_noise));
    sums->shared += weight * (scale * wave->shared_power);
    sums->by_chance += unshared * unshared;
}

/* In standard deviations. */
TP_INLINE float tp_evidence(const tp_team *team, const tp_evidence_sums *sums)
{
    const float terms = team->count * (team->count - 1.0f);
    const float variance = tp_divide(TP_WINDOW_REDUNDANCY * tp_total(sums->by_chance), terms);
    return tp_total(sums->shared) * tp_first_lane(tp_rsqrt(tp_splat(variance + TP_TINY)));
}

#endif
