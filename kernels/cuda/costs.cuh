// Primitives for the search's costs and their sums; cpu/costs.h says what each does. A thread holds
// two labels in one register.
#pragma once

#include "kernels/math/vectors.h"

enum { TP_LABEL_WIDTH = 64 };

using tp_vs = unsigned;

// A warp waits for each load, so it asks for several rounds' together.
#define TP_STEPS_AT_ONCE(vectors) ((vectors) == 1 ? 8 : (vectors) == 2 ? 4 : (vectors) <= 4 ? 2 : 1)

TP_INLINE unsigned tp_splat_sums(int value)
{
    return value * 0x10001U;
}

TP_INLINE bool tp_holds_labels(int left)
{
    return 2 * static_cast<int>(threadIdx.x) < left;
}

// A lane with no labels reads ones that exist, and adds 512, which is too much for any path.
TP_INLINE unsigned tp_read_bytes(const uint8_t *base, int index, int left)
{
    const int label = tp_holds_labels(left) ? 2 * static_cast<int>(threadIdx.x) : min(left - 2, 0);
    const auto *pair = reinterpret_cast<const uint16_t *>(tp_offset(tp_offset(base, label), index));
    __builtin_assume(__isGlobal(pair));
    return __byte_perm(*pair, tp_holds_labels(left) ? 0 : 2, 0x4140);
}

TP_INLINE void tp_write_bytes(uint8_t *base, int index, int left, unsigned x)
{
    auto *pair = reinterpret_cast<uint16_t *>(
        tp_offset(tp_offset(base, 2 * static_cast<int>(threadIdx.x)), index));
    __builtin_assume(__isGlobal(pair));
    if (tp_holds_labels(left)) {
        *pair = static_cast<uint16_t>(__byte_perm(x, 0, 0x20));
    }
}

TP_INLINE int tp_read_penalty(const float *jumps, int index)
{
    return tp_bits(tp_gather(jumps, index));
}

TP_INLINE void tp_prefetch(const uint8_t * /*costs*/, const uint8_t * /*tolls*/,
                           const float * /*jump*/, int /*count*/)
{
}

TP_INLINE unsigned tp_label_numbers()
{
    return threadIdx.x * 0x20002U + 0x10000U;
}

TP_INLINE unsigned tp_lesser(unsigned a, unsigned b)
{
    return __vminu2(a, b);
}

TP_INLINE unsigned tp_labels_below(unsigned previous, unsigned own)
{
    const int lane = static_cast<int>(threadIdx.x);
    return __byte_perm(__shfl_sync(0xffffffffU, lane == 31 ? previous : own, lane + 31), own,
                       0x5432);
}

TP_INLINE unsigned tp_labels_above(unsigned own, unsigned next)
{
    const int lane = static_cast<int>(threadIdx.x);
    return __byte_perm(own, __shfl_sync(0xffffffffU, lane == 0 ? next : own, lane + 1), 0x5432);
}

TP_INLINE unsigned tp_least(unsigned x)
{
    unsigned least;
    asm volatile("redux.sync.min.u32 %0, %1, 0xffffffff;"
                 : "=r"(least)
                 : "r"(tp_lesser(x, __byte_perm(x, x, 0x1032))));
    return least;
}

TP_INLINE int tp_keep_in_lane(int lanes, int lane, unsigned sum)
{
    return static_cast<int>(threadIdx.x) == lane ? static_cast<int>(sum) : lanes;
}

TP_INLINE bool tp_is_index(int index, int count)
{
    return static_cast<unsigned>(index) < static_cast<unsigned>(count);
}

TP_INLINE int tp_read_words(const float *base, int index, bool is_wanted)
{
    return tp_bits(tp_read_at(base, is_wanted ? index : 0));
}

// Placing a byte in the mantissa of 2^23 is quicker than converting it, and rounds no more often.
TP_INLINE float tp_weigh_byte(float weight, int word, int byte)
{
    return __fmaf_rn(weight, __uint_as_float(__byte_perm(word, 0x4b000000U, 0x7440 + byte)),
                     weight * -0x1p23f);
}

TP_INLINE int tp_pack_bytes(const float values[4])
{
    unsigned bits[4];
    TP_UNROLL
    for (int i = 0; i < 4; i++) {
        bits[i] = __float_as_uint(__fadd_rz(values[i], 0x1p23f));
    }
    return static_cast<int>(__byte_perm(__byte_perm(bits[0], bits[1], 0x40),
                                        __byte_perm(bits[2], bits[3], 0x40), 0x5410));
}

TP_INLINE void tp_write_by_pixel(uint8_t *to, int pitch, const int words[8], int count)
{
    const int lane = static_cast<int>(threadIdx.x);
    if (lane < count) {
        int4 *own = reinterpret_cast<int4 *>(to + lane * pitch);
        own[0] = {words[0], words[1], words[2], words[3]};
        own[1] = {words[4], words[5], words[6], words[7]};
    }
}

TP_INLINE void tp_find_byte_distances(int a, int b, int distances[2])
{
    const unsigned differences = __vabsdiffu4(a, b);
    distances[0] = static_cast<int>(__dp4a(differences, 0x00000101U, 0U));
    distances[1] = static_cast<int>(__dp4a(differences, 0x01010000U, 0U));
}

TP_INLINE int tp_count_bits(int bits)
{
    return __popc(bits);
}

// One Newton step rounds these exactly, with no need of the division's test for extremes.
TP_INLINE float tp_inverse_of_count(float count)
{
    const float estimate = tp_reciprocal(count);
    return __fmaf_rn(estimate, __fmaf_rn(-count, estimate, 1.0f), estimate);
}
