/* The lane type that all formulas are written over, and its few primitives.
 *
 * tp_vf is a float on the GPU and one register of floats on the CPU. Lanes never talk to each
 * other, and code does not branch on them: it compares, and calls tp_select(). */
#ifndef TP_MATH_LANES_H
#define TP_MATH_LANES_H

#include "kernels/pass.h"

#define TP_PI 3.14159265358979323846

#ifdef __CUDACC__
#include "kernels/cuda/lanes.cuh"
#else
#include "kernels/cpu/lanes.h"
#endif

#endif
