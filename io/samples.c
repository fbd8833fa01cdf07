#include "io/samples.h"

#include <math.h>
#include <string.h>

const char tp_rounding_warning[] =
    "whole numbers beyond 16777216 were rounded to the 24 significant bits of a float";

tp_pixel_type tp_decoded_type(tp_sample_coding coding)
{
    if (coding.kind != TP_UNSIGNED || coding.bits > 16) {
        return TP_PIXEL_F32;
    }
    return coding.bits > 8 ? TP_PIXEL_U16 : TP_PIXEL_U8;
}

/* The samples whose low bits share bytes. */
static size_t mipi_group(int bits)
{
    return bits == 12 ? 2 : 4;
}

size_t tp_coded_bytes(tp_sample_coding coding, size_t count)
{
    if (coding.packing == TP_PACK_GIGE) {
        return (count + 1) / 2 * 3;
    }
    const size_t group = coding.packing == TP_PACK_MIPI ? mipi_group(coding.bits) : 1;
    return ((count + group - 1) / group * group * coding.bits + 7) / 8;
}

/* Sample `index` of a stream of bits. */
static inline uint64_t field(const uint8_t *from, size_t index, int bits, tp_packing packing)
{
    const size_t position = index * bits;
    uint64_t word;
    memcpy(&word, from + position / 8, sizeof word);
    return packing == TP_PACK_MSB ? __builtin_bswap64(word) << (position % 8) >> (64 - bits)
                                  : (word >> (position % 8)) & (UINT64_MAX >> (64 - bits));
}

static void decode_mipi(const uint8_t *from, size_t count, int bits, uint16_t *to)
{
    const size_t group = mipi_group(bits);
    const int low_bits = bits - 8;
    for (size_t first = 0; first < count; first += group, from += group * bits / 8) {
        uint64_t low = field(from + group, 0, (int)group * low_bits, TP_PACK_LSB);
        for (size_t i = 0; i < group && first + i < count; i++, low >>= low_bits) {
            to[first + i] = (uint16_t)(from[i] << low_bits | (low & ((1U << low_bits) - 1)));
        }
    }
}

static void decode_gige(const uint8_t *from, size_t count, int bits, uint16_t *to)
{
    const int low_bits = bits - 8;
    for (size_t i = 0; i < count; i++) {
        const uint8_t *pair = from + i / 2 * 3;
        const int low = pair[1] >> (i % 2 * 4) & ((1 << low_bits) - 1);
        to[i] = (uint16_t)(pair[i % 2 * 2] << low_bits | low);
    }
}

static void decode_words(tp_sample_coding coding, const uint8_t *from, size_t count, uint16_t *to)
{
    if (coding.packing == TP_PACK_MIPI) {
        decode_mipi(from, count, coding.bits, to);
    } else if (coding.packing == TP_PACK_GIGE) {
        decode_gige(from, count, coding.bits, to);
    } else {
        for (size_t i = 0; i < count; i++) {
            to[i] = (uint16_t)field(from, i, coding.bits, coding.packing);
        }
    }
}

/* IEEE 754's layout, in fewer bits than a float's. */
static inline float small_float(uint32_t code, int exponent_bits, int fraction_bits)
{
    const uint32_t top = (1U << exponent_bits) - 1, one = 1U << fraction_bits;
    const uint32_t exponent = code >> fraction_bits & top, fraction = code % one;
    float size = fraction ? NAN : INFINITY;
    if (exponent < top) {
        const uint32_t unit_code = ((exponent ? exponent : 1) + 127 - top / 2 - fraction_bits)
                                   << 23;
        float unit;
        memcpy(&unit, &unit_code, sizeof unit);
        size = unit * (float)(exponent ? one + fraction : fraction);
    }
    return copysignf(size, 0.5f - (float)(code >> (exponent_bits + fraction_bits)));
}

static float float_of(uint64_t code, int bits)
{
    if (bits == 64) {
        double wide;
        memcpy(&wide, &code, sizeof wide);
        return (float)wide;
    }
    if (bits == 32) {
        float value;
        memcpy(&value, &code, sizeof value);
        return value;
    }
    return bits == 24 ? small_float((uint32_t)code, 7, 16) : small_float((uint32_t)code, 5, 10);
}

static bool decode_floats(tp_sample_coding coding, const uint8_t *from, size_t count, float *to)
{
    const uint64_t sign = (uint64_t)1 << (coding.bits - 1);
    bool exact = true;
    for (size_t i = 0; i < count; i++) {
        const uint64_t code = field(from, i, coding.bits, coding.packing);
        if (coding.kind == TP_FLOAT) {
            to[i] = float_of(code, coding.bits);
        } else if (coding.kind == TP_SIGNED) {
            const int64_t whole = (int64_t)((code ^ sign) - sign);
            to[i] = (float)whole;
            exact &= to[i] < 0x1p63f && (int64_t)to[i] == whole;
        } else {
            to[i] = (float)code;
            exact &= to[i] < 0x1p64f && (uint64_t)to[i] == code;
        }
    }
    return exact;
}

bool tp_decode_samples(tp_sample_coding coding, const uint8_t *from, size_t count, void *to)
{
    const tp_pixel_type type = tp_decoded_type(coding);
    const bool is_native = (coding.packing == TP_PACK_LSB || coding.bits == 8) &&
                           (size_t)coding.bits == 8 * tp_sample_bytes(type) &&
                           (type != TP_PIXEL_F32 || coding.kind == TP_FLOAT);
    if (is_native) {
        memcpy(to, from, count * tp_sample_bytes(type));
    } else if (type == TP_PIXEL_F32) {
        return decode_floats(coding, from, count, to);
    } else if (type == TP_PIXEL_U16) {
        decode_words(coding, from, count, to);
    } else {
        for (size_t i = 0; i < count; i++) {
            ((uint8_t *)to)[i] = (uint8_t)field(from, i, coding.bits, coding.packing);
        }
    }
    return true;
}
