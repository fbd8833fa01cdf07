/* Primitives for code whose lanes read memory and meet. cuda/vectors.cuh gives them for a warp. */
#ifndef TP_CPU_VECTORS_H
#define TP_CPU_VECTORS_H

#include "kernels/math/placement.h"

#define TP_ROLLED _Pragma("GCC unroll 1")
#define TP_UNROLL_LONG _Pragma("GCC unroll 8")
#define TP_UNROLL_OUTER TP_ROLLED /* around a loop that is unrolled */

enum { TP_WIDTH = TP_LANES };

TP_INLINE tp_vf tp_lane_numbers(void)
{
    static const float numbers[16] = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15};
    return tp_load(numbers);
}

TP_INLINE tp_vf tp_read(const float *from)
{
    return tp_load(from);
}

/* For what the step does not write. In a loop, keep `base` and change `index`. */
TP_INLINE tp_vf tp_read_at(const float *base, int index)
{
    return tp_load(base + index);
}

/* For values that fit. */
TP_INLINE tp_vi tp_to_int(tp_vf x)
{
#if TP_LANES == 1
    return (tp_vi)x;
#else
    return __builtin_convertvector(x, tp_vi);
#endif
}

TP_INLINE tp_vf tp_to_float(tp_vi x)
{
#if TP_LANES == 1
    return (tp_vf)x;
#else
    return __builtin_convertvector(x, tp_vf);
#endif
}

TP_INLINE tp_vf tp_gather(const float *base, tp_vi index)
{
#if TP_LANES == 16
    return _mm512_i32gather_ps((__m512i)index, base, 4);
#elif TP_LANES == 8
    return _mm256_i32gather_ps(base, (__m256i)index, 4);
#elif TP_LANES == 4
    return (tp_vf){base[index[0]], base[index[1]], base[index[2]], base[index[3]]};
#else
    return base[index];
#endif
}

/* Repeats the ends of the row that starts at base[row]. */
TP_INLINE tp_vf tp_read_clamped(const float *base, int row, int first, int length)
{
    if (__builtin_expect(first >= 0 && first + TP_WIDTH <= length, 1)) {
        return tp_load(base + row + first);
    }
    const tp_vf at = tp_max(tp_lane_numbers() + (float)first, tp_splat(0.0f));
    return tp_gather(base + row, tp_to_int(tp_min(at, tp_splat((float)(length - 1)))));
}

#if TP_LANES >= 8
/* The compiler would convert these one by one. `step` is 1, or for bytes 3. */
TP_INLINE __m256i tp_widen_eight(const void *pixels, tp_sample sample, ptrdiff_t first, int step)
{
    const uint8_t *bytes = (const uint8_t *)pixels + (sample == TP_SAMPLE_U16 ? 2 : 1) * first;
    if (step == 3) { /* The halves overlap, so that nothing is read past the last sample. */
        return _mm256_shuffle_epi8(
            _mm256_loadu2_m128i((const void *)(bytes + 6), (const void *)bytes),
            _mm256_setr_epi32(-256, -253, -250, -247, -250, -247, -244, -241));
    }
    if (sample == TP_SAMPLE_U16) {
        return _mm256_cvtepu16_epi32(_mm_loadu_si128((const void *)bytes));
    }
    return _mm256_cvtepu8_epi32(_mm_loadl_epi64((const void *)bytes));
}
#endif

/* Every `step`-th sample from `first`, in the first `count` lanes. */
TP_INLINE tp_vf tp_read_samples(const void *pixels, tp_sample sample, int first, int step,
                                int count)
{
    if (count >= TP_LANES && step == 1 && sample == TP_SAMPLE_F32) {
        return tp_load((const float *)pixels + first);
    }
#if TP_LANES >= 8
    if (count >= TP_LANES && (step == 1 || (step == 3 && sample == TP_SAMPLE_U8))) {
        const __m256i low = tp_widen_eight(pixels, sample, first, step);
#if TP_LANES == 16
        const __m256i high = tp_widen_eight(pixels, sample, (ptrdiff_t)first + 8 * step, step);
        return tp_to_float((tp_vi)_mm512_inserti32x8(_mm512_castsi256_si512(low), high, 1));
#else
        return tp_to_float((tp_vi)low);
#endif
    }
#endif
    float lanes[TP_LANES] = {0};
    if (count >= TP_LANES) { /* a constant count makes this a few vector instructions */
        for (int i = 0; i < TP_LANES; i++) {
            lanes[i] = tp_read_sample(pixels, sample, first + (ptrdiff_t)i * step);
        }
        return tp_load(lanes);
    }
    for (int i = 0; i < count; i++) {
        lanes[i] = tp_read_sample(pixels, sample, first + (ptrdiff_t)i * step);
    }
    return tp_load(lanes);
}

TP_INLINE void tp_write(float *to, tp_vf x)
{
    tp_store(to, x);
}

/* The first `count` lanes: at least one, and all if there are fewer. */
TP_INLINE void tp_write_some(float *to, tp_vf x, int count)
{
    if (count >= TP_WIDTH) {
        tp_store(to, x);
    } else {
        memcpy(to, &x, sizeof(float) * count);
    }
}

/* Lets every lane read what the others have written. */
TP_INLINE void tp_sync_lanes(void)
{
}

TP_INLINE bool tp_any(tp_vi condition)
{
#if TP_LANES == 16
    return _mm512_movepi32_mask((__m512i)condition) != 0;
#elif TP_LANES == 8
    return _mm256_movemask_ps((__m256)condition) != 0;
#elif TP_LANES == 4
    return (condition[0] | condition[1] | condition[2] | condition[3]) != 0;
#else
    return condition != 0;
#endif
}

/* The sums of neighbouring lanes: those of `a`, then those of `b`. */
TP_INLINE tp_vf tp_add_pairs(tp_vf a, tp_vf b)
{
    float both[2 * TP_LANES], sums[TP_LANES];
    tp_store(both, a);
    tp_store(both + TP_LANES, b);
    for (int i = 0; i < TP_LANES; i++) {
        sums[i] = both[2 * i] + both[2 * i + 1];
    }
    return tp_load(sums);
}

TP_INLINE tp_vf tp_add_if(tp_vi condition, tp_vf sum, tp_vf x)
{
    return sum + tp_select(condition, x, tp_splat(0.0f));
}

/* To the nearest whole number, within four million. */
TP_INLINE tp_vf tp_round(tp_vf x)
{
    return (x + TP_ROUNDER) - TP_ROUNDER;
}

TP_INLINE tp_vf tp_abs(tp_vf x)
{
    return tp_from_bits(tp_bits(x) & INT32_MAX);
}

/* table[indices[lane]]. It is quicker if they `are_near`: all within the vector, which must be
 * readable, that starts at the first. */
TP_INLINE tp_vf tp_look_up(const float *table, const int32_t *indices, bool are_near)
{
    tp_vi index;
    memcpy(&index, indices, sizeof index);
#if TP_LANES == 16
    if (are_near) {
        return _mm512_permutexvar_ps((__m512i)(index - indices[0]), tp_load(table + indices[0]));
    }
#elif TP_LANES == 8
    if (are_near) {
        return _mm256_permutevar8x32_ps(tp_load(table + indices[0]), (__m256i)(index - indices[0]));
    }
#endif
    (void)are_near;
    return tp_gather(table, index);
}

/* A gather from `count` values whose lanes mostly lie within a vector's length of the first. */
TP_INLINE tp_vf tp_gather_near(const float *base, tp_vi index, int count)
{
    int32_t indices[TP_LANES];
    memcpy(indices, &index, sizeof indices);
    return tp_look_up(base, indices,
                      indices[0] + TP_LANES <= count &&
                          !tp_any(((index - indices[0]) & -TP_LANES) != 0));
}

#endif
