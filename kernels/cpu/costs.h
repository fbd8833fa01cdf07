/* Primitives for the search's costs, which are bytes, and their sums, which have 16 bits. Whole
 * numbers add up alike in any order. cuda/costs.cuh gives them for a warp. */
#ifndef TP_CPU_COSTS_H
#define TP_CPU_COSTS_H

#include "kernels/math/vectors.h"

/* tp_vs is a vector of labels' sums. Its arithmetic must stay between 0 and 65535. */
#if TP_LANES == 1
enum { TP_LABEL_WIDTH = 1 };
typedef uint16_t tp_vs;
#else
enum { TP_LABEL_WIDTH = 2 * TP_LANES };
typedef uint16_t tp_vs __attribute__((vector_size(4 * TP_LANES)));
typedef uint8_t tp_vb __attribute__((vector_size(2 * TP_LANES)));
#endif

/* Hardware overlaps the loads of a loop's rounds. */
#define TP_STEPS_AT_ONCE(vectors) 1

TP_INLINE tp_vs tp_splat_sums(int value)
{
    return (uint16_t)value + (tp_vs){0};
}

/* These take the vector at base[index], and how many labels are left from there. Only a warp can be
 * wider than that. */
TP_INLINE tp_vs tp_read_bytes(const uint8_t *base, int index, int left)
{
    (void)left;
#if TP_LANES == 16
    return (tp_vs)_mm512_cvtepu8_epi16(_mm256_loadu_si256((const void *)(base + index)));
#elif TP_LANES == 8
    return (tp_vs)_mm256_cvtepu8_epi16(_mm_loadu_si128((const void *)(base + index)));
#elif TP_LANES == 4
    tp_vb bytes;
    memcpy(&bytes, base + index, sizeof bytes);
    return __builtin_convertvector(bytes, tp_vs);
#else
    return base[index];
#endif
}

TP_INLINE void tp_write_bytes(uint8_t *base, int index, int left, tp_vs x)
{
    (void)left;
#if TP_LANES == 8
    _mm_storeu_si128((void *)(base + index),
                     _mm_packus_epi16(_mm256_castsi256_si128((__m256i)x),
                                      _mm256_extracti128_si256((__m256i)x, 1)));
#elif TP_LANES == 1
    base[index] = (uint8_t)x;
#else
    const tp_vb bytes = __builtin_convertvector(x, tp_vb);
    memcpy(base + index, &bytes, sizeof bytes);
#endif
}

TP_INLINE int32_t tp_read_penalty(const float *jumps, int index)
{
    int32_t penalty;
    memcpy(&penalty, jumps + index, sizeof penalty);
    return penalty;
}

/* Of `count` costs that will be read, as many tolls that will be written, and a penalty. */
TP_INLINE void tp_prefetch(const uint8_t *costs, const uint8_t *tolls, const float *jump, int count)
{
    __builtin_prefetch(jump);
    for (int i = 0; i < count; i += 64) {
        __builtin_prefetch(costs + i);
        __builtin_prefetch(tolls + i);
    }
}

TP_INLINE tp_vs tp_label_numbers(void)
{
    static const uint8_t numbers[32] = {0,  1,  2,  3,  4,  5,  6,  7,  8,  9,  10,
                                        11, 12, 13, 14, 15, 16, 17, 18, 19, 20, 21,
                                        22, 23, 24, 25, 26, 27, 28, 29, 30, 31};
    return tp_read_bytes(numbers, 0, TP_LABEL_WIDTH);
}

TP_INLINE tp_vs tp_lesser(tp_vs a, tp_vs b)
{
#if TP_LANES == 1
    return a < b ? a : b;
#elif defined(__aarch64__)
    return vminq_u16(a, b);
#elif TP_LANES == 4
    return a - (tp_vs)_mm_subs_epu16((__m128i)a, (__m128i)b);
#elif TP_LANES == 8
    return (tp_vs)_mm256_min_epu16((__m256i)a, (__m256i)b);
#else
    return (tp_vs)_mm512_min_epu16((__m512i)a, (__m512i)b);
#endif
}

/* The vector that starts at the second label of `low`, or else at its last, and goes on in `high`.
 */
TP_INLINE tp_vs tp_join_labels(tp_vs low, tp_vs high, bool from_second)
{
#if TP_LANES == 1
    return from_second ? high : low;
#elif defined(__aarch64__)
    return from_second ? vextq_u16(low, high, 1) : vextq_u16(low, high, 7);
#elif TP_LANES == 4
    const __m128i a = (__m128i)low, b = (__m128i)high;
    return (tp_vs)(from_second ? _mm_srli_si128(a, 2) | _mm_slli_si128(b, 14)
                               : _mm_srli_si128(a, 14) | _mm_slli_si128(b, 2));
#elif TP_LANES == 8
    const __m256i a = (__m256i)low, b = (__m256i)high,
                  middle = _mm256_permute2x128_si256(a, b, 0x21);
    return (tp_vs)(from_second ? _mm256_alignr_epi8(middle, a, 2)
                               : _mm256_alignr_epi8(b, middle, 14));
#else
    const __m512i a = (__m512i)low, b = (__m512i)high;
    return (tp_vs)(from_second ? _mm512_alignr_epi8(_mm512_alignr_epi64(b, a, 2), a, 2)
                               : _mm512_alignr_epi8(b, _mm512_alignr_epi64(b, a, 6), 14));
#endif
}

/* For each of `own`, the label before it. */
TP_INLINE tp_vs tp_labels_below(tp_vs previous, tp_vs own)
{
    return tp_join_labels(previous, own, false);
}

TP_INLINE tp_vs tp_labels_above(tp_vs own, tp_vs next)
{
    return tp_join_labels(own, next, true);
}

/* In every lane. */
TP_INLINE tp_vs tp_least(tp_vs x)
{
#if TP_LANES >= 8
    __m128i parts[TP_LANES / 4];
    memcpy(parts, &x, sizeof parts);
    TP_UNROLL
    for (int i = 1; i < TP_LANES / 4; i++) {
        parts[0] = _mm_min_epu16(parts[0], parts[i]);
    }
    return tp_splat_sums(_mm_extract_epi16(_mm_minpos_epu16(parts[0]), 0));
#elif TP_LANES == 4
    x = tp_lesser(x, __builtin_shufflevector(x, x, 4, 5, 6, 7, 0, 1, 2, 3));
    x = tp_lesser(x, __builtin_shufflevector(x, x, 2, 3, 0, 1, 6, 7, 4, 5));
    return tp_lesser(x, __builtin_shufflevector(x, x, 1, 0, 3, 2, 5, 4, 7, 6));
#else
    return x;
#endif
}

/* Puts a sum that all labels share into the low half of one of `lanes`. */
TP_INLINE tp_vi tp_keep_in_lane(tp_vi lanes, int lane, tp_vs sum)
{
    tp_vi shared = {0};
    memcpy(&shared, &sum, sizeof sum);
    return tp_bits(
        tp_select(tp_lane_numbers() == (float)lane, tp_from_bits(shared), tp_from_bits(lanes)));
}

/* The rest have a 32-bit word for each pixel. */
TP_INLINE tp_vi tp_is_index(tp_vi index, int count)
{
    return (index >= 0) & (index < count);
}

/* If any lane is wanted, the others may be read too. */
TP_INLINE tp_vi tp_read_words(const float *base, int index, tp_vi is_wanted)
{
    return tp_bits(tp_read_at(base, tp_any(is_wanted) ? index : 0));
}

TP_INLINE tp_vf tp_weigh_byte(tp_vf weight, tp_vi word, int byte)
{
#if TP_LANES == 8
    const __m256i low = _mm256_setr_epi32(0, 4, 8, 12, 0, 4, 8, 12);
    const tp_vi picks = (tp_vi)low + (byte - 256); /* the other three pick zero */
    return weight * tp_to_float((tp_vi)_mm256_shuffle_epi8((__m256i)word, (__m256i)picks));
#else
    return weight * tp_to_float(word >> 8 * byte & 255);
#endif
}

/* Rounds each down. */
TP_INLINE tp_vi tp_pack_bytes(const tp_vf values[4])
{
    const tp_vi top = (tp_to_int(values[3]) ^ 128) - 128; /* with the sign that it will have */
    return tp_to_int(values[0]) | tp_to_int(values[1]) << 8 | tp_to_int(values[2]) << 16 |
           top * (1 << 24);
}

/* Gives each of the first `count` lanes its eight words together, `pitch` bytes after the last's.
 */
TP_INLINE void tp_write_by_pixel(uint8_t *to, int pitch, const tp_vi words[8], int count)
{
    int32_t lanes[8][TP_LANES];
    memcpy(lanes, words, sizeof lanes);
    for (int lane = 0; lane < count; lane++) {
        TP_UNROLL
        for (int i = 0; i < 8; i++) {
            memcpy(to + lane * pitch + 4 * i, &lanes[i][lane], 4);
        }
    }
}

/* The sums of the absolute differences of the two low bytes, and of the two high ones. */
TP_INLINE void tp_find_byte_distances(tp_vi a, tp_vi b, tp_vi distances[2])
{
#if TP_LANES == 16
    const __m512i x = (__m512i)a, y = (__m512i)b;
    const tp_vi both = (tp_vi)_mm512_maddubs_epi16(_mm512_subs_epu8(x, y) | _mm512_subs_epu8(y, x),
                                                   _mm512_set1_epi8(1));
#elif TP_LANES == 8
    const __m256i x = (__m256i)a, y = (__m256i)b;
    const tp_vi both = (tp_vi)_mm256_maddubs_epi16(_mm256_subs_epu8(x, y) | _mm256_subs_epu8(y, x),
                                                   _mm256_set1_epi8(1));
#else
    tp_vi both = {0};
    TP_UNROLL
    for (int byte = 0; byte < 4; byte++) {
        const tp_vi difference = (a >> 8 * byte & 255) - (b >> 8 * byte & 255);
        both += ((difference ^ difference >> 31) - (difference >> 31)) << byte / 2 * 16;
    }
#endif
    distances[0] = both & 0xffff;
    distances[1] = both >> 16;
}

/* Leaves out the sign, which only a word that is not wanted can have. */
TP_INLINE tp_vi tp_count_bits(tp_vi bits)
{
    bits &= INT32_MAX;
#if TP_LANES == 8
    const __m256i counts =
        _mm256_broadcastsi128_si256(_mm_setr_epi8(0, 1, 1, 2, 1, 2, 2, 3, 1, 2, 2, 3, 2, 3, 3, 4));
    const __m256i bytes =
        _mm256_add_epi8(_mm256_shuffle_epi8(counts, (__m256i)(bits & 0x0f0f0f0f)),
                        _mm256_shuffle_epi8(counts, (__m256i)(bits >> 4 & 0x0f0f0f0f)));
    return (tp_vi)_mm256_madd_epi16(_mm256_maddubs_epi16(bytes, _mm256_set1_epi8(1)),
                                    _mm256_set1_epi16(1));
#else
    bits -= bits >> 1 & 0x55555555;
    bits = (bits & 0x33333333) + (bits >> 2 & 0x33333333);
    bits = (bits + (bits >> 4)) & 0x0f0f0f0f;
    bits += bits >> 8;
    return (bits + (bits >> 16)) & 63;
#endif
}

TP_INLINE tp_vf tp_inverse_of_count(tp_vf count)
{
    return 1.0f / count;
}

#endif
