/* The spectrometer's work, described in plain data.
 *
 * A segment is the samples of one transform. A sweep sees each as a matrix, `width` wide, and
 * transforms its columns in a tile of fast memory. One sweep does a short transform, from packed
 * integers to summed powers; two do a long one. */
#ifndef TP_KERNELS_SPECTROMETER_H
#define TP_KERNELS_SPECTROMETER_H

#include <stdalign.h>
#include <stdint.h>

#include "kernels/batch.h"

enum {
    TP_LONGEST_COLUMN = 4096,
    TP_LARGEST_RADIX = 16,
    TP_MOST_PASSES = 7,
    TP_FLOAT_BITS = 32, /* of the samples between two sweeps */
};

#define TP_RADICES(X) X(2) X(3) X(4) X(5) X(7) X(8) X(16)

/* From one bin's twiddles to the next: a constant, for short addresses, and no power of two. */
#define TP_TWIDDLE_STRIDE(radix) (TP_LONGEST_COLUMN / (radix) + 16)

typedef struct tp_factor {
    alignas(8) float re;
    float im;
} tp_factor;

/* For numbers whose product with `value` is under 2^31. */
typedef struct tp_divisor {
    int value;
    uint32_t inverse;
} tp_divisor;

TP_SHARED_INLINE tp_divisor tp_divisor_of(int value)
{
    const tp_divisor divisor = {value, 0x80000000U / value + 1};
    return divisor;
}

/* Where a tile keeps a cell. Gaps spread power-of-two strides over banks and cache sets. Such
 * strides share no bits, so each may be spaced by itself and the results added. */
TP_SHARED_INLINE int tp_spaced(int cell, int gap_shift)
{
    return cell + (cell >> gap_shift) + (cell >> 2 * gap_shift);
}

/* One round of butterflies, in place, by decimation in frequency. */
typedef struct tp_radix_pass {
    int radix;
    tp_divisor stride;
    tp_factor roots[TP_LARGEST_RADIX];
    const tp_factor *twiddles; /* [radix - 1][TP_TWIDDLE_STRIDE(radix)] */
} tp_radix_pass;

typedef struct tp_column_plan {
    tp_divisor length;
    int gap_shift, pass_count;
    const uint16_t *rows; /* [bin], where the passes leave it */
    tp_radix_pass passes[TP_MOST_PASSES];
    const tp_factor *filter; /* [row], or NULL; the product with it is transformed again */
} tp_column_plan;

/* A spectrum's segments are summed in float32 in groups, and the groups in float64. Groups are
 * counted from the spectrum's start, so no sum depends on where the stream was cut. */
typedef struct tp_groups {
    uint32_t integration, size, per_spectrum; /* a spectrum's last group may be smaller */
    uint32_t first, count;                    /* to be done; `first` is below `per_spectrum` */
} tp_groups;

/* The segments between the start of the first group's spectrum and a group's start. */
TP_SHARED_INLINE size_t tp_segments_before(const tp_groups *groups, uint32_t group)
{
    const uint32_t place = groups->first + group;
    return (size_t)(place / groups->per_spectrum) * groups->integration +
           (size_t)(place % groups->per_spectrum) * groups->size;
}

TP_SHARED_INLINE uint32_t tp_finished_spectra(const tp_groups *groups)
{
    return (groups->first + groups->count) / groups->per_spectrum;
}

/* Strides are in floats. Each channel's bins follow those of the one before. */
typedef struct tp_spectra_layout {
    float *first;
    size_t spectrum, plane, bin;
} tp_spectra_layout;

typedef struct tp_sweep_input {
    const char *first;
    size_t channel_bytes, segment_bytes;
    int sample_bytes, bits;
    int length;              /* zeros follow this many samples of a segment */
    float lowest;            /* that a part may be */
    const tp_factor *factor; /* [sample], or NULL */
} tp_sweep_input;

/* The planes that are made of X and Y, before they are scaled. */
typedef enum tp_detection {
    TP_DETECT_TOTAL,
    TP_DETECT_FULL_POL,
    TP_DETECT_STOKES,
    TP_DETECT_VOLTAGE,
} tp_detection;

typedef struct tp_sweep_output {
    tp_spectra_layout layout; /* with a spectrum for each group */
    tp_detection mode;
    int planes;
    float scales[2][2];      /* of each plane */
    bool is_transposed;      /* each column's bins follow one another */
    int length;              /* later bins are dropped */
    const tp_factor *factor; /* [bin], or NULL; for voltages */
    bool is_reversed;        /* bins are negated, and then moved on by `shift` */
    int shift;
} tp_sweep_output;

typedef struct tp_sweep {
    tp_sweep_input in;
    tp_sweep_output out;
    tp_groups groups;
    int channels, polarisations, width;
    int depth; /* a power of two: the segments, adjacent in memory, that a tile takes at a time */
    tp_column_plan plan;
} tp_sweep;

/* Adds groups into spectra. `carried` holds the unfinished one between calls. */
typedef struct tp_integration {
    tp_spectra_layout parts, spectra;
    tp_groups groups;
    double *carried; /* [plane][bins] */
    int planes;
    size_t bins; /* of all the channels in hand */
} tp_integration;

typedef struct tp_antenna_sum {
    const float *spectra; /* [rows][antennas][values] */
    const float *weights; /* [antennas] */
    float *sum;           /* [rows][values] */
    size_t rows, values;
    int antennas;
} tp_antenna_sum;

#endif
