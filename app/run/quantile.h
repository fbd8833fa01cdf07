/* Order statistics. */
#ifndef APP_RUN_QUANTILE_H
#define APP_RUN_QUANTILE_H

#include <stddef.h>

/** The value that `share` of the others lie under, leaving NaN aside; NaN if nothing else is
 *  there. Reorders `values`. */
float quantile(float *values, size_t count, double share);

#endif
