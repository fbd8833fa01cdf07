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
    int y_offset, sum_offsets[2], room; /* these include the gaps */
} tp_tile_shape;

/* The samples that a column takes in one turn. Zeros follow them. */
typedef struct tp_sample_run {
    const char *first;
    int count, step_bytes;
} tp_sample_run;

TP_HOST_INLINE uint32_t tp_count_columns(const tp_sweep *sweep)
{
    return sweep->channels * sweep->groups.count * sweep->width;
}

TP_HOST_INLINE tp_tile_shape tp_shape_tile(const tp_sweep *sweep, int columns)
{
    const int depth = sweep->depth, slice = columns * sweep->plan.length.value;
    const int turns = ((int)sweep->groups.size + depth - 1) / depth;
    const int segments = tp_spaced(depth * slice, sweep->plan.gap_shift);
    const int samples = tp_spaced(sweep->polarisations * depth * slice, sweep->plan.gap_shift);
    const int pair = turns > 1 ? tp_spaced(slice, sweep->plan.gap_shift) : 0;
    const tp_tile_shape shape = {slice,
                                 sweep->polarisations * depth * slice,
                                 turns,
                                 segments,
                                 {pair ? samples : 0, pair ? samples + pair : segments},
                                 samples + (sweep->out.planes + 1) / 2 * pair};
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

/* Likewise with the output's planes, and whether it has factors. */
#define TP_CALL_FOR_PLANES(sweep, function, ...)                                                   \
    if ((sweep)->out.planes == 1) {                                                                \
        function(1, false, __VA_ARGS__);                                                           \
    } else if ((sweep)->out.planes == 2) {                                                         \
        function(2, (sweep)->out.factor != NULL, __VA_ARGS__);                                     \
    } else if ((sweep)->out.factor) {                                                              \
        function(4, true, __VA_ARGS__);                                                            \
    } else {                                                                                       \
        function(4, false, __VA_ARGS__);                                                           \
    }

TP_INLINE tp_sample_run tp_find_run(const tp_sweep *sweep, tp_column column, int turn)
{
    const int segment = turn * sweep->depth, left = column.segments - segment;
    const int rows = sweep->in.factor
                         ? (sweep->in.length - column.x + sweep->width - 1) / sweep->width
                         : sweep->plan.length.value;
    const tp_sample_run run = {left > 0 ? column.from + segment * sweep->in.segment_bytes +
                                              column.x * sweep->in.sample_bytes
                                        : column.from,
                               (left < sweep->depth ? left : sweep->depth) * rows,
                               sweep->width * sweep->in.sample_bytes};
    return run;
}

/* The number in its segment of a column's sample, which chooses its factor. */
TP_INLINE int tp_sample_at(const tp_sweep *sweep, tp_column column, int row)
{
    return row * sweep->width + column.x;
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

/* `factor` may be NULL. */
TP_INLINE void tp_unpack_sample(const tp_sweep *sweep, const tp_tile_shape *shape, int bits,
                                int polarisations, const tp_vi *words, const tp_complex *factor,
                                tp_complex *tile, int cell)
{
    TP_UNROLL
    for (int i = 0; i < polarisations; i++) {
        const tp_complex sample = {tp_unpack_part(words, bits, 2 * i, sweep->in.lowest),
                                   tp_unpack_part(words, bits, 2 * i + 1, sweep->in.lowest)};
        tile[tp_spaced(cell, sweep->plan.gap_shift) + i * shape->y_offset] =
            factor ? tp_multiply(sample, *factor) : sample;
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
    const int gap_shift = sweep->plan.gap_shift;
    const bool has_y = sweep->polarisations == 2;
    const bool has_pairs = mode != TP_DETECT_TOTAL && has_y;
    TP_CREW_EACH (i, shape->slice) {
        tp_complex *own = tile + tp_spaced(i, gap_shift);
        tp_complex sums[2] = {turn ? own[shape->sum_offsets[0]] : zero,
                              turn && has_pairs ? own[shape->sum_offsets[1]] : zero};
        tp_detect(mode, own[0], has_y ? own[shape->y_offset] : zero, sums);
        for (int segment = 1; segment < sweep->depth; segment++) {
            const tp_complex *x = own + tp_spaced(segment * shape->slice, gap_shift);
            tp_detect(mode, x[0], has_y ? x[shape->y_offset] : zero, sums);
        }
        own[shape->sum_offsets[0]] = sums[0];
        if (has_pairs) {
            own[shape->sum_offsets[1]] = sums[1];
        }
    }
    tp_crew_sync();
}

/* Adds the transforms of a turn's segments to the sums. */
TP_INLINE void tp_detect_turn(const tp_sweep *sweep, const tp_tile_shape *shape, int turn,
                              tp_complex *tile)
{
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

/* The bins that a column keeps: their numbers in the segment are `first`, `first` + `step`... */
typedef struct tp_bin_run {
    int first, step, count;
} tp_bin_run;

TP_INLINE tp_bin_run tp_find_bins(const tp_sweep *sweep, tp_column column)
{
    const int rows = sweep->plan.length.value, width = sweep->width;
    const int kept = sweep->out.length == rows * width
                         ? rows
                         : (sweep->out.length - column.x + width - 1) / width;
    const tp_bin_run run = {sweep->out.is_transposed ? column.x * rows : column.x,
                            sweep->out.is_transposed ? 1 : width, column.segments ? kept : 0};
    return run;
}

TP_INLINE float *tp_bin_address(const tp_sweep_output *out, tp_column column, int bin)
{
    const int place = (out->is_reversed ? out->length - bin : bin) + out->shift;
    return column.to + (place < out->length ? place : place - out->length) * out->layout.bin;
}

/* `factor` may be NULL. */
TP_INLINE tp_complex tp_finish_pair(const tp_sweep *sweep, const tp_tile_shape *shape,
                                    const tp_complex *tile, int cell, int pair,
                                    const tp_complex *factor)
{
    const tp_complex sum = tile[tp_spaced(cell, sweep->plan.gap_shift) + shape->sum_offsets[pair]];
    const tp_complex turned = factor ? tp_multiply(sum, *factor) : sum;
    return tp_complex_of(turned.re * sweep->out.scales[pair][0],
                         turned.im * sweep->out.scales[pair][1]);
}

/* Whether a bin's four planes can be written as one aligned piece. */
TP_INLINE bool tp_planes_adjoin(const tp_sweep_output *out)
{
    return out->layout.plane == 1 && out->layout.bin % 4 == 0;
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
