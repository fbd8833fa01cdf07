/* For steps that a back end calls for each cell of a grid. A vector is a register on the CPU and a
 * warp on the GPU, and its lanes may read memory and meet. */
#ifndef TP_MATH_VECTORS_H
#define TP_MATH_VECTORS_H

#include "kernels/grid.h"
#include "kernels/math/integers.h"

#ifdef __CUDACC__
#include "kernels/cuda/vectors.cuh"
#else
#include "kernels/cpu/vectors.h"
#endif

/* A call's place in a step's grid. */
typedef struct tp_cell {
    int x, y, z;
} tp_cell;

TP_INLINE tp_vf tp_clamp(tp_vf x, float least, float most)
{
    return tp_min(tp_max(x, tp_splat(least)), tp_splat(most));
}

TP_INLINE tp_vf tp_or_zero(tp_vi condition, tp_vf x)
{
    return tp_select(condition, x, tp_splat(0.0f));
}

TP_INLINE tp_vf tp_columns(tp_cell cell)
{
    return tp_lane_numbers() + (float)cell.x;
}

#endif
