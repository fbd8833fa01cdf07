/* Bounds on plain integers, for the host too. */
#ifndef TP_MATH_INTEGERS_H
#define TP_MATH_INTEGERS_H

#include "kernels/math/lanes.h"

TP_INLINE int tp_min_int(int a, int b)
{
    return a < b ? a : b;
}

TP_INLINE int tp_max_int(int a, int b)
{
    return a > b ? a : b;
}

TP_INLINE int tp_limit(int value, int least, int most)
{
    return value < least ? least : value > most ? most : value;
}

TP_INLINE int tp_clamp_index(int index, int count)
{
    return tp_limit(index, 0, count - 1);
}

#endif
