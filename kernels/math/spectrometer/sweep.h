/* What a sweep does to one column, sample or bin. The back ends supply the loops. */
#ifndef TP_MATH_SPECTROMETER_SWEEP_H
#define TP_MATH_SPECTROMETER_SWEEP_H

#include "kernels/math/spectrometer/fft.h"

/* The same column of each segment in a group. */
typedef struct tp_column {
    const char *from;
    float *to;
    int segments; /* 0 past the last column */
    int x;
} tp_column;

/* A tile is [polarisation][depth][slice], and its sums are [pair of planes][slice]. They take the
 * place of the first segments, unless a group needs several turns. */
typedef struct tp_tile_shape {
    int slice, cells, turns;
    int sums, pair_stride;
    int room; /* for all of it, gaps included */
} tp_tile_shape;

TP_HOST_INLINE uint32_t tp_count_columns(const tp_sweep *sweep)
{
    return sweep->channels * sweep->groups.count * sweep->width;
}

TP_HOST_INLINE tp_tile_shape tp_shape_tile(const tp_sweep *sweep, int columns)
{
    const int depth = sweep->depth.value, slice = columns * sweep->plan.length.value;
    const int cells = sweep->polarisations * depth * slice;
    const int turns = ((int)sweep->groups.size + depth - 1) / depth;
    const int apart = turns > 1 ? (sweep->out.planes + 1) / 2 * slice : 0;
    const tp_tile_shape shape = {slice,
                                 cells,
                                 turns,
                                 apart ? cells : 0,
                                 apart ? slice : depth * slice,
                                 tp_spaced(cells + apart, sweep->plan.gap_shift)};
    return shape;
}

/* Columns are numbered [channel][group][x]. */
TP_INLINE tp_column tp_find_column(const tp_sweep *sweep, uint32_t number)
{
    tp_column column = {sweep->in.first, sweep->out.layout.first, 0, 0};
    if (number < tp_count_columns(sweep)) {
        const tp_groups *groups = &sweep->groups;
        const uint32_t matrix = number / sweep->width;
        const size_t channel = matrix / groups->count, group = matrix % groups->count;
        const size_t start = tp_segments_before(groups, group);
        column.segments = (int)(tp_segments_before(groups, group + 1) - start);
        column.x = (int)(number % sweep->width);
        column.from += channel * sweep->in.channel_bytes +
                       (start - tp_segments_before(groups, 0)) * sweep->in.segment_bytes;
        column.to += group * sweep->out.layout.spectrum +
                     channel * sweep->out.length * sweep->out.layout.bin;
    }
    return column;
}

/* Calls `function` with the format as constants: the bits of a part, and the polarisations. */
#define TP_CALL_FOR_FORMAT(sweep, function, ...)                                                   \
    switch ((sweep)->in.bits + (sweep)->polarisations) {                                           \
        TP_FORMAT_CASES(4, function, __VA_ARGS__)                                                  \
        TP_FORMAT_CASES(8, function, __VA_ARGS__)                                                  \
        TP_FORMAT_CASES(16, function, __VA_ARGS__)                                                 \
        TP_FORMAT_CASES(TP_FLOAT_BITS, function, __VA_ARGS__)                                      \
    }
#define TP_FORMAT_CASES(bits, function, ...)                                                       \
    case (bits) + 1:                                                                               \
        function(bits, 1, __VA_ARGS__);                                                            \
        break;                                                                                     \
    case (bits) + 2:                                                                               \
        function(bits, 2, __VA_ARGS__);                                                            \
        break;

/* A sample's number in its segment, or -1 for a zero. */
TP_INLINE int tp_sample_at(const tp_sweep *sweep, tp_column column, int segment, int row)
{
    const int sample = row * sweep->width + column.x;
    return segment < column.segments && sample < sweep->in.length ? sample : -1;
}

TP_INLINE const char *tp_sample_address(const tp_sweep *sweep, tp_column column, int segment,
                                        int sample)
{
    return column.from + segment * sweep->in.segment_bytes + sample * sweep->in.sample_bytes;
}

/* Parts are counted re, im, re, im through a sample's words. */
TP_INLINE tp_vf tp_unpack_part(const tp_vi *words, int bits, int part, float lowest)
{
    if (bits == TP_FLOAT_BITS) {
        return tp_from_bits(words[part]);
    }
    const int first_bit = (bits == 4 ? part ^ 1 : part) * bits, sign = 1 << (bits - 1);
    /* In the mantissa of 2^23, and offset so that it is positive. */
    const tp_vi field = words[first_bit / 32] >> first_bit % 32 & (2 * sign - 1);
    return tp_max(tp_from_bits(field ^ (0x4b000000 | sign)) - (0x1p23f + (float)sign),
                  tp_splat(lowest));
}

/* `factor` is read only if the input has factors. */
TP_INLINE void tp_unpack_sample(const tp_sweep *sweep, const tp_tile_shape *shape, int bits,
                                int polarisations, const tp_vi *words, const tp_complex *factor,
                                tp_complex *tile, int cell)
{
    TP_UNROLL
    for (int i = 0; i < polarisations; i++) {
        const tp_complex sample =
            tp_complex_of(tp_unpack_part(words, bits, 2 * i, sweep->in.lowest),
                          tp_unpack_part(words, bits, 2 * i + 1, sweep->in.lowest));
        tile[tp_spaced(cell + i * (shape->cells / 2), sweep->plan.gap_shift)] =
            bits != TP_FLOAT_BITS && sweep->in.factor ? tp_multiply(sample, *factor) : sample;
    }
}

/* Adds one segment's planes to two pairs of sums. */
TP_INLINE void tp_detect(tp_detection mode, tp_complex x, tp_complex y, tp_complex *sums)
{
    const tp_vf xx = x.re * x.re + x.im * x.im, yy = y.re * y.re + y.im * y.im;
    const tp_complex cross = tp_multiply(x, tp_complex_of(y.re, -y.im));
    sums[0] =
        tp_complex_sum(sums[0], mode == TP_DETECT_VOLTAGE    ? x
                                : mode == TP_DETECT_FULL_POL ? tp_complex_of(xx, yy)
                                                             : tp_complex_of(xx + yy, xx - yy));
    sums[1] = tp_complex_sum(sums[1], mode == TP_DETECT_VOLTAGE ? y : cross);
}

TP_INLINE void tp_detect_in_mode(const tp_sweep *sweep, const tp_tile_shape *shape,
                                 tp_detection mode, int turn, tp_complex *tile)
{
    const tp_complex zero = tp_complex_of(tp_splat(0.0f), tp_splat(0.0f));
    const int gap_shift = sweep->plan.gap_shift, y_offset = sweep->depth.value * shape->slice;
    const bool has_y = sweep->polarisations == 2;
    const bool has_pairs = mode != TP_DETECT_TOTAL && has_y;
    TP_CREW_EACH (i, shape->slice) {
        const int first = tp_spaced(shape->sums + i, gap_shift);
        const int second = tp_spaced(shape->sums + shape->pair_stride + i, gap_shift);
        tp_complex sums[2] = {turn ? tile[first] : zero, turn && has_pairs ? tile[second] : zero};
        for (int cell = i; cell < y_offset; cell += shape->slice) {
            tp_detect(mode, tile[tp_spaced(cell, gap_shift)],
                      has_y ? tile[tp_spaced(cell + y_offset, gap_shift)] : zero, sums);
        }
        tile[first] = sums[0];
        if (has_pairs) {
            tile[second] = sums[1];
        }
    }
    tp_crew_sync();
}

/* Transforms the segments that a turn has loaded, and adds them to the sums. */
TP_INLINE void tp_take_turn(const tp_sweep *sweep, const tp_tile_shape *shape, int turn,
                            tp_complex *tile)
{
    tp_transform_columns(&sweep->plan, tile, shape->cells);
    switch (sweep->out.mode) {
    case TP_DETECT_TOTAL:
        tp_detect_in_mode(sweep, shape, TP_DETECT_TOTAL, turn, tile);
        break;
    case TP_DETECT_FULL_POL:
        tp_detect_in_mode(sweep, shape, TP_DETECT_FULL_POL, turn, tile);
        break;
    case TP_DETECT_STOKES:
        tp_detect_in_mode(sweep, shape, TP_DETECT_STOKES, turn, tile);
        break;
    default:
        if (sweep->groups.size > 1) {
            tp_detect_in_mode(sweep, shape, TP_DETECT_VOLTAGE, turn, tile);
        }
    }
}

/* The number in its segment of a column's bin `k`, or -1 if that is dropped. */
TP_INLINE int tp_bin_at(const tp_sweep *sweep, tp_column column, int k)
{
    const int bin = sweep->out.is_transposed ? column.x * sweep->plan.length.value + k
                                             : k * sweep->width + column.x;
    return column.segments && bin < sweep->out.length ? bin : -1;
}

TP_INLINE float *tp_bin_address(const tp_sweep_output *out, tp_column column, int bin)
{
    const int place = (out->is_reversed ? out->length - bin : bin) + out->shift;
    return column.to + (place < out->length ? place : place - out->length) * out->layout.bin;
}

/* `factor` is read only if the output has factors. */
TP_INLINE tp_complex tp_finish_pair(const tp_sweep *sweep, const tp_tile_shape *shape,
                                    const tp_complex *tile, int cell, int pair,
                                    const tp_complex *factor)
{
    const tp_complex sum =
        tile[tp_spaced(shape->sums + pair * shape->pair_stride + cell, sweep->plan.gap_shift)];
    const tp_complex turned = sweep->out.factor ? tp_multiply(sum, *factor) : sum;
    return tp_complex_of(turned.re * sweep->out.scales[pair][0],
                         turned.im * sweep->out.scales[pair][1]);
}

/* Whether neighbours in memory are in neighbouring columns, and not in one. */
TP_INLINE bool tp_reads_across(const tp_sweep *sweep)
{
    return sweep->width > 1;
}

TP_INLINE bool tp_writes_across(const tp_sweep *sweep)
{
    const tp_spectra_layout *layout = &sweep->out.layout;
    return sweep->width > 1 ? !sweep->out.is_transposed : layout->spectrum < layout->bin;
}

#endif
