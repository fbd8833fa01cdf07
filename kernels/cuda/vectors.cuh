// A warp as one vector of 32 lanes, for code whose lanes read memory and meet.
#pragma once

#include "kernels/math/placement.h"

#define TP_ROLLED _Pragma("unroll 1")
#define TP_UNROLL_LONG TP_UNROLL // so that long arrays stay in registers
#define TP_UNROLL_OUTER TP_UNROLL

enum { TP_WIDTH = 32 };

TP_INLINE float tp_lane_numbers()
{
    return static_cast<float>(threadIdx.x);
}

TP_INLINE float tp_read(const float *from)
{
    return from[threadIdx.x];
}

// One instruction, where the compiler would regroup the sum into several of 64 bits.
template <typename T>
TP_INLINE T *tp_offset(T *base, int index)
{
    T *sum = nullptr;
    asm("mad.wide.s32 %0, %1, %2, %3;" : "=l"(sum) : "r"(index), "n"(sizeof(T)), "l"(base));
    return sum;
}

template <typename T>
TP_INLINE T *tp_own_element(T *base, int index)
{
    return tp_offset(tp_offset(base, static_cast<int>(threadIdx.x)), index);
}

TP_INLINE float tp_read_at(const float *base, int index)
{
    return __ldg(tp_own_element(base, index));
}

TP_INLINE float tp_gather(const float *base, int index)
{
    return __ldg(tp_offset(base, index));
}

TP_INLINE float tp_gather_near(const float *base, int index, int /*count*/)
{
    return tp_gather(base, index);
}

TP_INLINE float tp_read_clamped(const float *base, int row, int first, int length)
{
    const int column = min(max(first + static_cast<int>(threadIdx.x), 0), length - 1);
    return tp_gather(tp_offset(base, column), row);
}

TP_INLINE float tp_add_pairs(float a, float b)
{
    const int lane = static_cast<int>(threadIdx.x);
    const bool is_odd = lane % 2 == 1;
    const float sum = (is_odd ? b : a) + __shfl_xor_sync(0xffffffffU, is_odd ? a : b, 1);
    return __shfl_sync(0xffffffffU, sum, 2 * lane + lane / 16);
}

TP_INLINE float tp_add_if(bool condition, float sum, float x)
{
    asm("{.reg .pred p; setp.ne.s32 p, %2, 0; @p add.rn.ftz.f32 %0, %0, %1;}"
        : "+f"(sum)
        : "f"(x), "r"(static_cast<int>(condition)));
    return sum;
}

TP_INLINE float tp_read_samples(const void *pixels, tp_sample sample, int first, int step,
                                int count)
{
    const int lane = static_cast<int>(threadIdx.x);
    return lane < count ? tp_read_sample(pixels, sample, first + lane * step) : 0.0f;
}

TP_INLINE void tp_write(float *to, float x)
{
    to[threadIdx.x] = x;
}

TP_INLINE void tp_write_some(float *to, float x, int count)
{
    if (static_cast<int>(threadIdx.x) < count) {
        tp_write(to, x);
    }
}

TP_INLINE void tp_sync_lanes()
{
    __syncwarp();
}

TP_INLINE bool tp_any(bool condition)
{
    return __any_sync(0xffffffffU, condition);
}

TP_INLINE int tp_to_int(float x)
{
    return static_cast<int>(x);
}

TP_INLINE float tp_to_float(int x)
{
    return static_cast<float>(x);
}

TP_INLINE float tp_round(float x)
{
    return rintf(x);
}

TP_INLINE float tp_abs(float x)
{
    return fabsf(x);
}
