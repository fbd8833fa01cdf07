/* Timing the stages of a call. */
#ifndef TP_LAP_H
#define TP_LAP_H

#include <omp.h>

/* The time since `start_s`, which moves on to now. */
static inline double tp_lap_ms(double *start_s)
{
    const double before_s = *start_s;
    *start_s = omp_get_wtime();
    return 1e3 * (*start_s - before_s);
}

#endif
