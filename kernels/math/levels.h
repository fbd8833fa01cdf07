/* From a sensor's readings to counts. */
#ifndef TP_MATH_LEVELS_H
#define TP_MATH_LEVELS_H

#include "kernels/math/lanes.h"

TP_INLINE tp_vf tp_saturate(tp_vf reading, tp_vf white)
{
    return tp_min(white, reading);
}

TP_INLINE tp_vf tp_counts(tp_vf saturated, tp_vf black, tp_vf gain)
{
    return (saturated - black) * gain;
}

TP_INLINE tp_vf tp_apply_levels(const tp_levels *levels, int colour, tp_vf reading)
{
    return tp_counts(tp_saturate(reading, tp_splat(levels->white[colour])),
                     tp_splat(levels->black[colour]), tp_splat(levels->gain[colour]));
}

#endif
