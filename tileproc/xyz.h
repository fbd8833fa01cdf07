/* Sums and products of vectors. */
#ifndef TP_XYZ_H
#define TP_XYZ_H

#include "kernels/math/lens.h"

static inline tp_xyz tp_xyz_of(const double v[3])
{
    return (tp_xyz){v[0], v[1], v[2]};
}

static inline tp_xyz tp_xyz_widen(const float v[3])
{
    return (tp_xyz){v[0], v[1], v[2]};
}

static inline void tp_xyz_store(tp_xyz v, float stored[3])
{
    stored[0] = (float)v.x;
    stored[1] = (float)v.y;
    stored[2] = (float)v.z;
}

/* a + scale b. */
static inline tp_xyz tp_xyz_add(tp_xyz a, double scale, tp_xyz b)
{
    return (tp_xyz){a.x + scale * b.x, a.y + scale * b.y, a.z + scale * b.z};
}

static inline tp_xyz tp_xyz_less(tp_xyz a, tp_xyz b)
{
    return tp_xyz_add(a, -1, b);
}

static inline tp_xyz tp_xyz_times(double scale, tp_xyz v)
{
    return (tp_xyz){scale * v.x, scale * v.y, scale * v.z};
}

static inline double tp_xyz_dot(tp_xyz a, tp_xyz b)
{
    return a.x * b.x + a.y * b.y + a.z * b.z;
}

static inline tp_xyz tp_xyz_cross(tp_xyz a, tp_xyz b)
{
    return (tp_xyz){a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x};
}

static inline double tp_xyz_length(tp_xyz v)
{
    return sqrt(tp_xyz_dot(v, v));
}

#endif
