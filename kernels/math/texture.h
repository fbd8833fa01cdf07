/* Texture fusion, pixel by pixel. */
#ifndef TP_MATH_TEXTURE_H
#define TP_MATH_TEXTURE_H

#include "kernels/math/lanes.h"

#define TP_WEIGHT_FLOOR 1e-4f  /* keeps a mean defined where no cameras agree */
#define TP_UNSEEN_WEIGHT 1e-9f /* the same, where no camera sees the pixel */

/* A saturated camera counts less than a lone one, and more than one that does not see the pixel. */
#define TP_DAZZLED_WEIGHT 1e-6f

#define TP_LEAST_VOTE 1e-16f /* below this, cameras rank by their number */

TP_HOST_INLINE bool tp_wants_fusion(const tp_pass *pass)
{
    return pass->texture || pass->weights || pass->texture_tiles || pass->weight_tiles;
}

TP_HOST_INLINE bool tp_wants_overlap_add(const tp_pass *pass)
{
    return pass->images || pass->texture || pass->weights;
}

TP_INLINE tp_vf tp_blur3(tp_vf before, tp_vf centre, tp_vf after)
{
    return before + after + 2.0f * centre;
}

/* Colours are smoothed 3x3: red and blue with [1 2 1] both ways, and green, which a mosaic samples
 * twice as densely, with a cross. This is what a pixel gives to the rows above and below it. */
TP_INLINE tp_vf tp_column_term(int colour, tp_vf pixel, tp_vf row_blur)
{
    return colour == TP_GREEN ? pixel : row_blur;
}

/* Of that filter. */
TP_INLINE float tp_smoothing_gain(int colour)
{
    return colour == TP_GREEN ? 8.0f : 16.0f;
}

/* From the column terms of three rows, and the middle row's blur. */
TP_INLINE tp_vf tp_smooth(int colour, tp_vf above, tp_vf centre, tp_vf below, tp_vf row_blur)
{
    return tp_blur3(above, centre, colour == TP_GREEN ? below + row_blur : below);
}

/* A smoothed colour, with that gain, as cameras compare it: a square root makes shot noise level.
 */
TP_INLINE tp_vf tp_colour_signature(const tp_fusion *fusion, int colour, tp_vf smoothed)
{
    const float gain = tp_smoothing_gain(colour);
    const tp_vf root = tp_rsqrt(tp_max(smoothed, tp_splat(gain * fusion->shot_floor)));
    return smoothed * (fusion->scale[colour] * sqrtf(1.0f / gain)) * root;
}

TP_INLINE tp_vf tp_mono_signature(const tp_fusion *fusion, tp_vf pixel)
{
    return pixel * fusion->scale[0];
}

/* 1 for a pixel inside a camera's frame. */
TP_INLINE tp_vf tp_visibility(const tp_pass *pass, tp_vf x, tp_vf y)
{
    const tp_vf margin =
        tp_min(tp_min(x, (float)(pass->width - 1) - x), tp_min(y, (float)(pass->height - 1) - y));
    return tp_select(margin >= 0.0f, tp_splat(1.0f), tp_splat(TP_UNSEEN_WEIGHT));
}

/* One pixel as every camera has it. */
typedef struct tp_witnesses {
    tp_vf signature[TP_CAMERA_LIMIT][3];
    bool partly_seen; /* some camera may miss the pixel, or be dazzled; else the rest is not read */
    tp_vf visibility[TP_CAMERA_LIMIT];
    tp_vf dazzled; /* how many cameras are, which is no sign of a wrong match */
} tp_witnesses;

/* For each camera in turn, from its place of the pixel and its brightest colour there. */
TP_INLINE void tp_add_witness(const tp_pass *pass, int camera, tp_vf x, tp_vf y, tp_vf brightest,
                              tp_witnesses *pixel)
{
    const tp_vf in_frame = tp_visibility(pass, x, y);
    const tp_vf excess = (brightest - pass->fusion.dazzling[camera]) * pass->fusion.loss_per_count;
    const tp_vf lost =
        in_frame * tp_min(tp_max(excess, tp_splat(0.0f)), tp_splat(1.0f - TP_DAZZLED_WEIGHT));
    pixel->visibility[camera] = in_frame - lost;
    pixel->dazzled = camera == 0 ? lost : pixel->dazzled + lost;
}

TP_INLINE tp_vf tp_squared_distance(const tp_vf a[3], const tp_vf b[3], int colours)
{
    tp_vf sum = (a[0] - b[0]) * (a[0] - b[0]);
    for (int k = 1; k < colours; k++) {
        sum += (a[k] - b[k]) * (a[k] - b[k]);
    }
    return sum;
}

TP_INLINE void tp_discount_unseen(const tp_witnesses *pixel, int cameras, tp_vf *weight)
{
    if (pixel->partly_seen) {
        TP_FOR_CAMERAS (c, cameras) {
            weight[c] *= pixel->visibility[c];
        }
    }
}

/* Each pair votes for both its cameras by how well they agree; the two best form the anchor. */
TP_INLINE void tp_find_anchor(const tp_fusion *fusion, const tp_witnesses *pixel, int cameras,
                              int colours, tp_vf anchor[3])
{
    tp_vf votes[TP_CAMERA_LIMIT];
    TP_FOR_CAMERAS (b, cameras) {
        tp_vf own = tp_splat(TP_LEAST_VOTE); /* in the array, each sum would wait for a store */
        TP_FOR_CAMERAS (a, b) {
            const tp_vf distance =
                tp_squared_distance(pixel->signature[a], pixel->signature[b], colours);
            const tp_vf vote = tp_exp2(distance * fusion->vote_exponent[b * (b - 1) / 2 + a]);
            votes[a] += vote;
            own += vote;
        }
        votes[b] = own;
    }

    /* Votes are ranked without their floor, which would swamp small ones. Dazzled cameras, then
     * unseen ones, come last, and with its camera's number in its lowest bits no vote ties with
     * another. */
    tp_vf ranks[TP_CAMERA_LIMIT];
    TP_FOR_CAMERAS (c, cameras) {
        ranks[c] = votes[c];
        votes[c] += TP_WEIGHT_FLOOR * (float)(cameras > 1 ? cameras - 1 : 1);
    }
    tp_discount_unseen(pixel, cameras, votes);
    tp_vf best = tp_splat(0.0f), second = tp_splat(0.0f);
    TP_FOR_CAMERAS (c, cameras) {
        if (pixel->partly_seen) {
            const tp_vf seen = pixel->visibility[c];
            const tp_vf demoted = 1e-12f * (ranks[c] + tp_select(seen > 2.0f * TP_UNSEEN_WEIGHT,
                                                                 tp_splat(0.1f), tp_splat(0.0f)));
            ranks[c] = seen * tp_select(seen > 2.0f * TP_DAZZLED_WEIGHT, ranks[c], demoted);
        }
        ranks[c] = tp_with_low_bits(ranks[c], TP_CAMERA_LIMIT - 1 - c);
        second = tp_max(second, tp_min(best, ranks[c]));
        best = tp_max(best, ranks[c]);
    }

    tp_vf total = tp_splat(0.0f);
    for (int k = 0; k < colours; k++) {
        anchor[k] = tp_splat(0.0f);
    }
    TP_FOR_CAMERAS (c, cameras) {
        const tp_vf vote = tp_select(ranks[c] >= second, votes[c], tp_splat(0.0f));
        total += vote;
        for (int k = 0; k < colours; k++) {
            anchor[k] += vote * pixel->signature[c][k];
        }
    }
    const tp_vf per_vote = tp_reciprocal(total);
    for (int k = 0; k < colours; k++) {
        anchor[k] *= per_vote;
    }
}

/* Weighs each camera by its distance from the anchor. */
TP_INLINE void tp_find_agreement(const tp_witnesses *pixel, const tp_vf anchor[3], int cameras,
                                 int colours, tp_vf share[TP_CAMERA_LIMIT])
{
    TP_FOR_CAMERAS (c, cameras) {
        share[c] =
            tp_exp2(-tp_squared_distance(pixel->signature[c], anchor, colours)) + TP_WEIGHT_FLOOR;
    }
    tp_discount_unseen(pixel, cameras, share);
}

/* Turns those weights into shares, and returns the pixel's alpha. */
TP_INLINE tp_vf tp_share_out(const tp_fusion *fusion, const tp_witnesses *pixel, int cameras,
                             tp_vf share[TP_CAMERA_LIMIT])
{
    tp_vf total = tp_splat(0.0f), worst = tp_splat(2.0f);
    TP_FOR_CAMERAS (c, cameras) {
        share[c] = tp_with_low_bits(share[c], c);
        total += share[c];
        worst = tp_min(worst, share[c]);
    }

    /* Dust: the further the worst camera falls below the rest, the more weight it hands them. */
    tp_vf worst_gain = tp_reciprocal(total), rest_gain = worst_gain;
    if (cameras > 1) {
        const float others = (float)(cameras - 1);
        const tp_vf worst_to_rest = worst * tp_reciprocal(total - worst);
        const tp_vf ratio = fusion->remove_dust ? others * worst_to_rest : tp_splat(1.0f);
        worst_gain *= ratio;
        rest_gain *= 1.0f + worst_to_rest * (1.0f - ratio);
    }
    TP_FOR_CAMERAS (c, cameras) {
        share[c] *= tp_select(share[c] == worst, worst_gain, rest_gain);
    }
    return (pixel->partly_seen ? total + pixel->dazzled : total) * (1.0f / (float)cameras);
}

/* Two cameras that are not `partly_seen` vote alike, so their anchor is their mean and each has
 * half the weight. Returns the pixel's alpha. */
TP_INLINE tp_vf tp_weigh_pair(const tp_witnesses *pixel, int colours, tp_vf share[TP_CAMERA_LIMIT])
{
    tp_vf anchor[3];
    for (int k = 0; k < colours; k++) {
        anchor[k] = 0.5f * (pixel->signature[0][k] + pixel->signature[1][k]);
    }
    tp_find_agreement(pixel, anchor, 1, colours, share);
    const tp_vf alpha = share[0];
    share[0] = share[1] = tp_splat(0.5f);
    return alpha;
}

/* Gives each camera its share of the pixel's colour, and returns the pixel's alpha. */
TP_INLINE tp_vf tp_weigh_cameras(const tp_fusion *fusion, const tp_witnesses *pixel, int cameras,
                                 int colours, tp_vf share[TP_CAMERA_LIMIT])
{
    tp_vf anchor[3];
    tp_find_anchor(fusion, pixel, cameras, colours, anchor);
    tp_find_agreement(pixel, anchor, cameras, colours, share);
    return tp_share_out(fusion, pixel, cameras, share);
}

#endif
