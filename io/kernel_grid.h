/* The rules that every kind of kernel file keeps. */
#ifndef TILEPROC_IO_KERNEL_GRID_H
#define TILEPROC_IO_KERNEL_GRID_H

#include "tileproc/rig.h"

enum { TP_MAX_PITCH_PX = 1000000 };

/** Checks that every pixel of the frame is within half a pitch of a node, and that there are not
 * far too many. A single column or row stands for the whole frame. The message gives the cause
 * alone. */
tp_status tp_check_grid_covers(const tp_kernels *grid, const tp_rig *rig, tp_error *error);

/** The index of the first value that is NaN or infinite, or else `count`. */
size_t tp_find_not_finite(const float *values, size_t count);

#endif
