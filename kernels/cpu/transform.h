/* Small matrix products, and bins in and out of memory. */
#ifndef TP_CPU_TRANSFORM_H
#define TP_CPU_TRANSFORM_H

#include "kernels/cpu/stages.h"
#include "kernels/math/spectrum.h"

enum {
    TP_ROW_VECTORS = 16 / TP_LANES,
    TP_BLOCK_ROWS = (TP_LANES + 1) / 2, /* eight sums at once hide a multiply-add's latency */
};

/* Rows or columns of a 16x16 matrix: all of them, the first few, or every other one. */
typedef struct tp_span {
    int first, count, step;
} tp_span;

#define TP_WHOLE_SPAN ((tp_span){0, 16, 1})

TP_INLINE void tp_product_block(const float *a, const float *b, tp_span rows, tp_span terms,
                                float start, float *out)
{
    tp_vf sum[TP_BLOCK_ROWS + 1][TP_ROW_VECTORS];
    TP_UNROLL
    for (int i = 0; i < rows.count * TP_ROW_VECTORS; i++) {
        sum[i / TP_ROW_VECTORS][i % TP_ROW_VECTORS] = tp_splat(start);
    }
    const float *a_term = a + 16 * rows.first + terms.first, *b_row = b + 16 * terms.first;
#pragma GCC unroll 4
    for (int k = 0; k < terms.count * terms.step; k += terms.step) {
        TP_UNROLL
        for (int i = 0; i < rows.count * TP_ROW_VECTORS; i++) {
            const int row = i / TP_ROW_VECTORS, vector = i % TP_ROW_VECTORS;
            sum[row][vector] +=
                a_term[16 * row * rows.step + k] * tp_load(b_row + 16 * k + TP_LANES * vector);
        }
    }
    TP_UNROLL
    for (int i = 0; i < rows.count * TP_ROW_VECTORS; i++) {
        const int row = i / TP_ROW_VECTORS, vector = i % TP_ROW_VECTORS;
        tp_store(out + 16 * (rows.first + row * rows.step) + TP_LANES * vector, sum[row][vector]);
    }
}

/* For each of `rows`: out[row][:] = start + the sum over `terms` of a[row][term] b[term][:].
 * It may go on to the end of a block of rows. */
TP_INLINE void tp_product(const tp_matrix *a, const tp_matrix *b, tp_span rows, tp_span terms,
                          float start, tp_matrix *out)
{
    for (int done = 0; done < rows.count; done += TP_BLOCK_ROWS) {
        const int first = rows.first + done * rows.step;
        if (TP_BLOCK_ROWS > 1 && rows.count - done == TP_BLOCK_ROWS + 1) {
            /* A surface's odd row would be slow by itself. */
            const tp_span last = {first, TP_BLOCK_ROWS + 1, rows.step};
            tp_product_block(a->at, b->at, last, terms, start, out->at);
            break;
        }
        const tp_span block = {first, TP_BLOCK_ROWS, rows.step};
        tp_product_block(a->at, b->at, block, terms, start, out->at);
    }
}

/* The first `rows` rows of start + M X M^T. */
TP_INLINE void tp_transform(const tp_basis *basis, const tp_matrix *x, int rows, float start,
                            tp_matrix *out)
{
    const tp_span wanted = {0, rows, 1};
    tp_matrix half;
    tp_product(&basis->matrix, x, wanted, TP_WHOLE_SPAN, 0.0f, &half);
    tp_product(&half, &basis->transposed, wanted, TP_WHOLE_SPAN, start, out);
}

TP_INLINE tp_bin tp_load_bin(const float *spectrum, int bin)
{
    const float *at = spectrum + bin;
    return (tp_bin){{tp_load(at), tp_load(at + TP_BINS)},
                    {tp_load(at + 2 * TP_BINS), tp_load(at + 3 * TP_BINS)}};
}

TP_INLINE void tp_store_bin(float *spectrum, int bin, tp_bin z)
{
    float *at = spectrum + bin;
    tp_store(at, z.plus.re);
    tp_store(at + TP_BINS, z.plus.im);
    tp_store(at + 2 * TP_BINS, z.minus.re);
    tp_store(at + 3 * TP_BINS, z.minus.im);
}

/* Spectra that the caller sees hold quadrants, laid out as a bin's four parts are. */
TP_INLINE tp_bin tp_import_bin(const float *quadrants, int bin)
{
    const tp_bin q = tp_load_bin(quadrants, bin);
    return tp_bin_from_quadrants((tp_quadrants){q.plus.re, q.plus.im, q.minus.re, q.minus.im});
}

TP_INLINE void tp_export_bin(float *quadrants, int bin, tp_bin z)
{
    const tp_quadrants q = tp_quadrants_from_bin(z);
    tp_store_bin(quadrants, bin, (tp_bin){{q.cc, q.sc}, {q.cs, q.ss}});
}

/* Puts a bin where tp_transform() expects it. */
TP_INLINE void tp_store_coefficients(tp_matrix *coefficients, int bin, tp_bin z)
{
    const tp_quadrants q = tp_doubled_quadrants(z);
    tp_store_blocks(coefficients->at, bin, q.cc, q.sc);
    tp_store_blocks(coefficients->at + 128, bin, q.cs, q.ss);
}

TP_INLINE tp_vf tp_in_first_lane(float value)
{
    return (tp_vf){value};
}

/* The sum of `count` spectra, each through its own filter. */
TP_INLINE tp_bin tp_mix(const tp_spectrum *spectra, const float (*filters)[TP_BINS], int count,
                        int bin)
{
    tp_bin sum = tp_scale(tp_load_bin(spectra[0].at, bin), tp_load(filters[0] + bin));
    for (int k = 1; k < count; k++) {
        sum = tp_add_scaled(sum, tp_load_bin(spectra[k].at, bin), tp_load(filters[k] + bin));
    }
    return sum;
}

#endif
