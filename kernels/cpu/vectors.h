/* Primitives for code whose lanes read memory and meet. cuda/vectors.cuh gives them for a warp. */
#ifndef TP_CPU_VECTORS_H
#define TP_CPU_VECTORS_H

#include "kernels/math/placement.h"

#define TP_ROLLED _Pragma("GCC unroll 1")
#define TP_UNROLL_LONG _Pragma("GCC unroll 4")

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

/* Repeats the ends of a row. */
TP_INLINE tp_vf tp_read_clamped(const float *row, int first, int length)
{
    if (first >= 0 && first + TP_WIDTH <= length) {
        return tp_load(row + first);
    }
    const tp_vf at = tp_max(tp_lane_numbers() + (float)first, tp_splat(0.0f));
    return tp_gather(row, tp_to_int(tp_min(at, tp_splat((float)(length - 1)))));
}

/* Every `step`-th sample from `first`, in the first `count` lanes. */
TP_INLINE tp_vf tp_read_samples(const void *pixels, tp_sample sample, int first, int step,
                                int count)
{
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

/* Costs are whole numbers of 16 bits, so they add up alike in any order. */
#if TP_LANES == 1
typedef uint16_t tp_vcost;
#define TP_CONVERT(x, type) ((type)(x))
#else
typedef uint16_t tp_vcost __attribute__((vector_size(2 * TP_LANES)));
#define TP_CONVERT __builtin_convertvector
#endif

TP_INLINE tp_vf tp_read_costs(const uint16_t *from)
{
#if TP_LANES == 16
    return tp_to_float((tp_vi)_mm512_cvtepu16_epi32(_mm256_loadu_si256((const void *)from)));
#elif TP_LANES == 8
    return tp_to_float((tp_vi)_mm256_cvtepu16_epi32(_mm_loadu_si128((const void *)from)));
#else
    tp_vcost costs;
    memcpy(&costs, from, sizeof costs);
    return tp_to_float(TP_CONVERT(costs, tp_vi));
#endif
}

/* Rounds down. */
TP_INLINE void tp_write_costs(uint16_t *to, tp_vf x)
{
    const tp_vcost costs = TP_CONVERT(tp_to_int(x), tp_vcost);
    memcpy(to, &costs, sizeof costs);
}

/* Other layers of the grid may add to the same place. */
TP_INLINE void tp_add_costs(uint16_t *to, tp_vf x)
{
    tp_write_costs(to, tp_read_costs(to) + x);
}

/* Of `count` costs that will be read, and as many that will be added to. */
TP_INLINE void tp_prefetch(const uint16_t *read, const uint16_t *added, int count)
{
    for (int i = 0; i < count; i += 32) {
        __builtin_prefetch(read + i);
        __builtin_prefetch(added + i);
    }
}

/* Lets every lane read what the others have written. */
TP_INLINE void tp_sync_lanes(void)
{
}

/* Of lanes that are not negative. */
TP_INLINE float tp_least(tp_vf x)
{
#if TP_LANES == 16
    return _mm512_reduce_min_ps(x);
#else
    float lanes[TP_LANES];
    tp_store(lanes, x);
    TP_UNROLL
    for (int half = TP_LANES / 2; half > 0; half /= 2) {
        for (int i = 0; i < half; i++) {
            lanes[i] = lanes[i] < lanes[i + half] ? lanes[i] : lanes[i + half];
        }
    }
    return lanes[0];
#endif
}

/* Of whole numbers. */
TP_INLINE float tp_total(tp_vf x)
{
    int32_t lanes[TP_LANES], total = 0;
    const tp_vi whole = tp_to_int(x);
    memcpy(lanes, &whole, sizeof lanes);
    for (int i = 0; i < TP_LANES; i++) {
        total += lanes[i];
    }
    return (float)total;
}

TP_INLINE bool tp_any(tp_vi condition)
{
    return tp_least(tp_select(condition, tp_splat(0.0f), tp_splat(1.0f))) == 0.0f;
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

/* The sum of the absolute differences of the two lowest bytes. */
TP_INLINE tp_vi tp_byte_distance(tp_vi a, int32_t b)
{
    const tp_vi low = (a & 255) - (b & 255), high = (a >> 8 & 255) - (b >> 8 & 255);
    return ((low ^ low >> 31) - (low >> 31)) + ((high ^ high >> 31) - (high >> 31));
}

/* For bits without the sign. */
TP_INLINE tp_vi tp_count_bits(tp_vi bits)
{
    bits -= bits >> 1 & 0x55555555;
    bits = (bits & 0x33333333) + (bits >> 2 & 0x33333333);
    bits = (bits + (bits >> 4)) & 0x0f0f0f0f;
    bits += bits >> 8;
    return (bits + (bits >> 16)) & 63;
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

#endif
