/* Lane primitives on the CPU. TP_LANES is the width that this file is being compiled for; only this
 * file, vectors.h and costs.h know about intrinsics. */
#ifndef TP_CPU_LANES_H
#define TP_CPU_LANES_H

#include <math.h>
#include <stdint.h>
#include <string.h>

#ifndef TP_LANES
#define TP_LANES 1
#endif

#define TP_INLINE static inline __attribute__((always_inline))
#define TP_HOST_INLINE static inline
#define TP_UNROLL _Pragma("GCC unroll 16")
/* NOLINTNEXTLINE(bugprone-macro-parentheses): `camera` is being declared */
#define TP_FOR_CAMERAS(camera, count) for (int camera = 0; (camera) < (count); (camera)++)

#if TP_LANES == 1
typedef float tp_vf;
typedef int32_t tp_vi;
typedef uint32_t tp_vu;
#else
typedef float tp_vf __attribute__((vector_size(4 * TP_LANES)));
typedef int32_t tp_vi __attribute__((vector_size(4 * TP_LANES)));
typedef uint32_t tp_vu __attribute__((vector_size(4 * TP_LANES)));
#endif

#if TP_LANES == 1
#define TP_MIN(a, b) ((a) < (b) ? (a) : (b))
#define TP_MAX(a, b) ((a) > (b) ? (a) : (b))
#elif defined(__aarch64__)
#include <arm_neon.h>
#define TP_MIN vminq_f32
#define TP_MAX vmaxq_f32
#else
#include <immintrin.h>
#if TP_LANES == 4
#define TP_MIN _mm_min_ps
#define TP_MAX _mm_max_ps
#define TP_RSQRT_ESTIMATE _mm_rsqrt_ps
#elif TP_LANES == 8
#define TP_MIN _mm256_min_ps
#define TP_MAX _mm256_max_ps
#define TP_RSQRT_ESTIMATE _mm256_rsqrt_ps
#else
#define TP_MIN _mm512_min_ps
#define TP_MAX _mm512_max_ps
#define TP_RSQRT_ESTIMATE _mm512_rsqrt14_ps
#endif
#endif

typedef union tp_lane_bits {
    tp_vf real;
    tp_vi integer;
} tp_lane_bits;

TP_INLINE tp_vi tp_bits(tp_vf x)
{
    return (tp_lane_bits){.real = x}.integer;
}

TP_INLINE tp_vf tp_from_bits(tp_vi bits)
{
    return (tp_lane_bits){.integer = bits}.real;
}

TP_INLINE tp_vf tp_splat(float value)
{
    return value - (tp_vf){0};
}

TP_INLINE tp_vf tp_load(const float *from)
{
    tp_vf x;
    memcpy(&x, from, sizeof x);
    return x;
}

TP_INLINE void tp_store(float *to, tp_vf x)
{
    memcpy(to, &x, sizeof x);
}

TP_INLINE float tp_first_lane(tp_vf x)
{
    float first;
    memcpy(&first, &x, sizeof first);
    return first;
}

TP_INLINE float tp_lane_sum(tp_vf x)
{
    float lanes[TP_LANES];
    tp_store(lanes, x);
    TP_UNROLL
    for (int half = TP_LANES / 2; half > 0; half /= 2) {
        for (int lane = 0; lane < half; lane++) {
            lanes[lane] += lanes[lane + half];
        }
    }
    return lanes[0];
}

/* Elements from `index` on of an 8x8 block inside a matrix that is 16 wide. */
TP_INLINE tp_vf tp_load_block(const float *block, int index)
{
    const float *from = block + 2 * index - index % 8;
#if TP_LANES == 16
    return _mm512_insertf32x8(_mm512_castps256_ps512(_mm256_loadu_ps(from)),
                              _mm256_loadu_ps(from + 16), 1);
#else
    return tp_load(from);
#endif
}

/* Likewise into two blocks side by side. A row stored in halves would stall whatever loads it. */
TP_INLINE void tp_store_blocks(float *blocks, int index, tp_vf left, tp_vf right)
{
    float *to = blocks + 2 * index - index % 8;
#if TP_LANES == 16
    tp_store(to, _mm512_shuffle_f32x4(left, right, _MM_SHUFFLE(1, 0, 1, 0)));
    tp_store(to + 16, _mm512_shuffle_f32x4(left, right, _MM_SHUFFLE(3, 2, 3, 2)));
#else
    tp_store(to, left);
    tp_store(to + 8, right);
#endif
}

TP_INLINE tp_vf tp_select(tp_vi condition, tp_vf yes, tp_vf no)
{
#if TP_LANES == 1
    return condition ? yes : no;
#else
    return tp_from_bits((condition & tp_bits(yes)) | (~condition & tp_bits(no)));
#endif
}

TP_INLINE tp_vf tp_min(tp_vf a, tp_vf b)
{
    return TP_MIN(a, b);
}

TP_INLINE tp_vf tp_max(tp_vf a, tp_vf b)
{
    return TP_MAX(a, b);
}

TP_INLINE tp_vf tp_reciprocal(tp_vf x)
{
    return 1.0f / x;
}

/* For x > 0. */
TP_INLINE tp_vf tp_rsqrt(tp_vf x)
{
#if TP_LANES == 1
    return 1.0f / sqrtf(x);
#elif defined(__aarch64__)
    return 1.0f / vsqrtq_f32(x);
#else
    const tp_vf estimate = TP_RSQRT_ESTIMATE(x);
    return estimate * (1.5f - 0.5f * (x * estimate) * estimate);
#endif
}

/* Adding this leaves a float's nearest integer in its low bits. */
#define TP_ROUNDER 12582912.0f

/* For x <= 0, to 4e-6. Stops at 2^-60, well clear of slow denormals. */
TP_INLINE tp_vf tp_exp2(tp_vf x)
{
    const tp_vf bounded = tp_max(x, tp_splat(-60.0f));
    const float biased_rounder = TP_ROUNDER + 127.0f; /* which leaves a float's exponent */
    const tp_vf rounded = bounded + biased_rounder;
    const tp_vf f = bounded - (rounded - biased_rounder);
    const tp_vf mantissa =
        1.0f + f * (0.693124193f + f * (0.240240986f + f * (0.0559064252f + f * 0.00958285332f)));
    return mantissa * tp_from_bits((tp_vi)((tp_vu)tp_bits(rounded) << 23));
}

/* To 3e-7 within a few turns of zero. */
TP_INLINE tp_vf tp_sin(tp_vf x)
{
    const tp_vf rounded = x * (float)(1 / TP_PI) + TP_ROUNDER;
    const tp_vf r = x - (rounded - TP_ROUNDER) * (float)TP_PI;
    const tp_vf s = r * r;
    const tp_vf sine =
        r +
        r * s * (-0.166666567f + s * (8.33301712e-3f + s * (-1.98066147e-4f + s * 2.60005e-6f)));
    return tp_from_bits(tp_bits(sine) ^ (tp_vi)((tp_vu)tp_bits(rounded) << 31));
}

TP_INLINE tp_vf tp_cos(tp_vf x)
{
    return tp_sin(x + (float)(TP_PI / 2));
}

/* Replaces the four lowest bits of the mantissa. */
TP_INLINE tp_vf tp_with_low_bits(tp_vf x, int bits)
{
    return tp_from_bits((tp_bits(x) & ~15) | bits);
}

#endif
