/* The luma spectra of one tile in every camera, as the back end holds them, for formulas that run
 * over a whole tile. Bins and pixels each come in parts, a part being one tp_vf; tp_total() sums
 * the lanes and gives all of them the result, so code may branch on it. */
#ifndef TP_MATH_PLANES_H
#define TP_MATH_PLANES_H

#include "kernels/math/basis.h"
#include "kernels/math/spectrum.h"

typedef struct tp_vector {
    tp_vf x, y;
} tp_vector;

typedef struct tp_window_pixel {
    tp_vector at; /* 0 to 15 */
    tp_vf squared_window;
} tp_window_pixel;

#ifdef __CUDACC__
#include "kernels/cuda/planes.cuh"
#else
#include "kernels/cpu/planes.h"
#endif

#endif
