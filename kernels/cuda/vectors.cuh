// A warp as one vector of 32 lanes, for code whose lanes read memory and meet.
#pragma once

#include "kernels/math/placement.h"

#define TP_ROLLED _Pragma("unroll 1")
#define TP_UNROLL_LONG TP_UNROLL // so that long arrays stay in registers

enum { TP_WIDTH = 32 };

TP_INLINE float tp_lane_numbers()
{
    return static_cast<float>(threadIdx.x);
}

TP_INLINE float tp_read(const float *from)
{
    return from[threadIdx.x];
}

TP_INLINE float tp_read_clamped(const float *row, int first, int length)
{
    return __ldg(row + min(max(first + static_cast<int>(threadIdx.x), 0), length - 1));
}

TP_INLINE float tp_gather(const float *base, int index)
{
    return __ldg(base + index);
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

TP_INLINE float tp_read_costs(const uint16_t *from)
{
    // Placing the bits in a mantissa is quicker than converting them.
    return __uint_as_float(0x4b000000U | from[threadIdx.x]) - 0x1p23f;
}

TP_INLINE unsigned tp_cost_bits(float x)
{
    return __float_as_uint(__fadd_rz(x, 0x1p23f));
}

TP_INLINE void tp_write_costs(uint16_t *to, float x)
{
    to[threadIdx.x] = static_cast<uint16_t>(tp_cost_bits(x));
}

// Two lanes add as one word; a sum never carries into the next.
TP_INLINE void tp_add_costs(uint16_t *to, float x)
{
    const unsigned own = tp_cost_bits(x), next = __shfl_down_sync(0xffffffffU, own, 1);
    if (threadIdx.x % 2 == 0) {
        atomicAdd(reinterpret_cast<unsigned *>(to + threadIdx.x), __byte_perm(own, next, 0x5410));
    }
}

// An atomic add does not wait for its memory.
TP_INLINE void tp_prefetch(const uint16_t *read, const uint16_t * /*added*/, int count)
{
    if (16 * static_cast<int>(threadIdx.x) < count) {
        asm volatile("prefetch.global.L1 [%0];" : : "l"(read + 16 * threadIdx.x));
    }
}

TP_INLINE void tp_sync_lanes()
{
    __syncwarp();
}

TP_INLINE float tp_least(float x)
{
    unsigned least;
    asm volatile("redux.sync.min.u32 %0, %1, 0xffffffff;" : "=r"(least) : "r"(__float_as_uint(x)));
    return __uint_as_float(least);
}

TP_INLINE float tp_total(float x)
{
    int total;
    asm volatile("redux.sync.add.s32 %0, %1, 0xffffffff;" : "=r"(total) : "r"(static_cast<int>(x)));
    return static_cast<float>(total);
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

TP_INLINE int tp_byte_distance(int a, int b)
{
    return static_cast<int>(__vsadu4(a & 0xffff, b & 0xffff));
}

TP_INLINE int tp_count_bits(int bits)
{
    return __popc(bits);
}
