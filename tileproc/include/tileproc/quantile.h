/* Order statistics. */
#ifndef TILEPROC_QUANTILE_H
#define TILEPROC_QUANTILE_H

#include <stddef.h>

#include "tileproc/status.h"

/** Moves the `rank` smallest values, none NaN, to the front, and returns the next one. */
TP_API float tp_select_rank(float *values, ptrdiff_t count, ptrdiff_t rank);

/** The value that `share` of the others lie under, leaving NaN aside; NaN if nothing else is
 *  there. Reorders `values`. */
TP_API float tp_quantile(float *values, size_t count, double share);

#endif
