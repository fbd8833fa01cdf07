/* Order statistics. */
#ifndef APP_RUN_QUANTILE_H
#define APP_RUN_QUANTILE_H

#include <stddef.h>

/** Moves the `rank` smallest values, none NaN, to the front, and returns the next one. */
float select_rank(float *values, ptrdiff_t count, ptrdiff_t rank);

/** The value that `share` of the others lie under, leaving NaN aside; NaN if nothing else is
 *  there. Reorders `values`. */
float quantile(float *values, size_t count, double share);

#endif
