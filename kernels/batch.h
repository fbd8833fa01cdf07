/* Sums, products and transforms of many equal arrays, described in plain data. */
#ifndef TP_KERNELS_BATCH_H
#define TP_KERNELS_BATCH_H

#include <stdbool.h>
#include <stddef.h>

typedef struct tp_extent {
    int width, height;
} tp_extent;

#ifdef __CUDACC__
#define TP_SHARED_INLINE __host__ __device__ static inline
#else
#define TP_SHARED_INLINE static inline
#endif

TP_SHARED_INLINE size_t tp_area(tp_extent size)
{
    return (size_t)size.width * size.height;
}

/* sums(u, v) = sum of chip(x, y) window(x + u, y + v), for each of `count` packed pairs. */
typedef struct tp_sums {
    const float *chips, *windows;
    float *sums;
    int count;
    tp_extent chip, window, lags;
} tp_sums;

enum { TP_PRODUCT_TILE = 8 };

typedef struct tp_matrices {
    float *first; /* on 16 bytes, as is each row */
    int row_stride;
    size_t stride; /* from one matrix to the next; 0 if all share one */
} tp_matrices;

/* out = left right. The sizes are multiples of TP_PRODUCT_TILE, and a vector may be read beyond
 * the end of `right`. */
typedef struct tp_products {
    tp_matrices left, right, out;
    int count, rows, depth, columns;
} tp_products;

/* Unscaled Fourier transforms between [count][height][width] real values, of even width, and
 * [count][height][width / 2 + 1] complex ones. The inverse spoils its input. */
typedef struct tp_transforms {
    float *values, *spectra;
    int count;
    tp_extent size;
    bool is_inverse;
} tp_transforms;

#endif
