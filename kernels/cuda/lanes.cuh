// Lane primitives on the GPU: one float a thread, and the special function unit.
#pragma once

#include <cmath>

#define TP_INLINE __device__ __forceinline__
#define TP_HOST_INLINE __host__ __device__ __forceinline__
#define TP_UNROLL _Pragma("unroll")

// Unrolled to the limit, so that arrays indexed by camera stay in registers.
// NOLINTBEGIN(bugprone-macro-parentheses): `camera` is being declared
#define TP_FOR_CAMERAS(camera, count)                                                              \
    TP_UNROLL                                                                                      \
    for (int camera = 0; (camera) < TP_CAMERA_LIMIT; (camera)++)                                   \
        if ((camera) < (count))
// NOLINTEND(bugprone-macro-parentheses)

using tp_vf = float;
using tp_vi = int;

TP_INLINE int tp_bits(float x)
{
    return __float_as_int(x);
}

TP_INLINE float tp_from_bits(int bits)
{
    return __int_as_float(bits);
}

TP_INLINE float tp_splat(float value)
{
    return value;
}

TP_INLINE float tp_first_lane(float x)
{
    return x;
}

TP_INLINE float tp_select(bool condition, float yes, float no)
{
    return condition ? yes : no;
}

TP_INLINE float tp_min(float a, float b)
{
    return fminf(a, b);
}

TP_INLINE float tp_max(float a, float b)
{
    return fmaxf(a, b);
}

TP_INLINE float tp_reciprocal(float x)
{
    return __fdividef(1.0f, x);
}

TP_INLINE float tp_rsqrt(float x)
{
    return rsqrtf(x);
}

TP_INLINE float tp_exp2(float x)
{
    return exp2f(x);
}

TP_INLINE float tp_sin(float x)
{
    return __sinf(x);
}

TP_INLINE float tp_cos(float x)
{
    return __cosf(x);
}

TP_INLINE float tp_with_low_bits(float x, int bits)
{
    // (x & mask) | bits, which the compiler would make two instructions.
    int result;
    asm("lop3.b32 %0, %1, %2, %3, 0xea;"
        : "=r"(result)
        : "r"(__float_as_int(x)), "r"(~15), "r"(bits));
    return __int_as_float(result);
}
