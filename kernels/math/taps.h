/* The multi-tap correlator's formulas. On the CPU they need -ffp-contract=off. */
#ifndef TP_MATH_TAPS_H
#define TP_MATH_TAPS_H

#include "kernels/math/complex.h"
#include "kernels/taps.h"

TP_HOST_INLINE int tp_count_parts(const tp_tap_epoch *epoch)
{
    const int pieces =
        epoch->sample_count ? (epoch->sample_count - 1) / epoch->piece_samples + 1 : 0;
    return pieces < TP_PART_LIMIT ? pieces : TP_PART_LIMIT;
}

TP_INLINE const tp_tap_epoch *tp_epoch_of(const tp_tap_work *work, int index)
{
    return work->epochs ? &work->epochs[index] : &work->few[index];
}

TP_INLINE double *tp_part_of(const tp_tap_work *work, int epoch, int part)
{
    return work->parts + ((size_t)epoch * work->part_count + part) * work->tap_count * 2;
}

TP_INLINE int tp_piece_length(const tp_tap_epoch *epoch, int64_t start)
{
    const int left = (int)(epoch->sample_count - start);
    return left < epoch->piece_samples ? left : epoch->piece_samples;
}

/* Real and imaginary parts take turns in `index`. */
TP_INLINE float tp_read_iq(const void *samples, tp_tap_format format, int64_t index)
{
    return format == TP_TAP_F32   ? ((const float *)samples)[index]
           : format == TP_TAP_I16 ? (float)((const int16_t *)samples)[index]
           : format == TP_TAP_I8  ? (float)((const int8_t *)samples)[index]
                                  : (float)((const uint8_t *)samples)[index] - 127.5f;
}

/* What undoes a phase, from -pi to pi: the integer has already dropped the whole turns. */
TP_INLINE float tp_wiping_angle(uint64_t phase)
{
    return (float)(int32_t)(phase >> 32) * (float)(-TP_PI / 2147483648.0);
}

/* a n. Fused with the next addition, it would put some samples at an edge on the other chip. */
TP_INLINE double tp_code_travel(double code_step, double sample)
{
#ifdef __CUDACC__
    return __dmul_rn(code_step, sample);
#else
    return code_step * sample;
#endif
}

TP_INLINE double tp_code_position(double travel, double shift, double code_phase)
{
    return travel + shift - code_phase;
}

/* The chips of the whole periods before a piece's lowest chip. */
TP_INLINE double tp_chips_passed(const tp_tap_epoch *epoch, double shift, int64_t start, int count)
{
    const int64_t lowest = epoch->code_step < 0 ? start + count - 1 : start;
    const double travel = tp_code_travel(epoch->code_step, (double)lowest);
    const double chip = floor(tp_code_position(travel, shift, epoch->code_phase));
    const double length = epoch->code.length;
    return floor(chip / length) * length;
}

/* floor(position), less those chips. */
TP_INLINE int32_t tp_chip_index(double position, double passed)
{
#ifdef __CUDACC__
    /* Adding 1.5 x 2^52 leaves the integer in the low bits, and is quicker than a conversion. */
    return __double2loint(__dadd_rd(position, 0x1.8p52 - passed));
#else
    return (int32_t)(floor(position) - passed);
#endif
}

/* Adds the sum against one plane of the code: the second is imaginary. */
TP_INLINE void tp_add_plane(int plane, float re, float im, float sum[2])
{
    sum[0] += plane ? -im : re;
    sum[1] += plane ? re : im;
}

/* Finishes one float of work->sums. */
TP_INLINE void tp_add_parts(const tp_tap_work *work, int index)
{
    const int epoch = index / (2 * work->tap_count), value = index % (2 * work->tap_count);
    const int parts = tp_count_parts(tp_epoch_of(work, epoch));
    double sum = 0;
    for (int part = 0; part < parts; part++) {
        sum += tp_part_of(work, epoch, part)[value];
    }
    work->sums[index] = (float)sum;
}

#endif
