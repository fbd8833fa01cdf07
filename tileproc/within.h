/* The check of a setting against its limits. */
#ifndef TP_WITHIN_H
#define TP_WITHIN_H

#include <math.h>

#include "tileproc/status.h"

/* A count is printed in full. */
static inline int tp_digits_for(double value)
{
    return value == floor(value) ? 15 : 6;
}

/* NaN fails. */
static inline tp_status tp_check_within(const char *name, double value, double least, double most,
                                        tp_error *error)
{
    if (value >= least && value <= most) {
        return TP_OK;
    }
    return tp_fail(error, TP_ERR_ARGUMENT, "%s is %.*g, expected %.*g to %.*g", name,
                   tp_digits_for(value), value, tp_digits_for(least), least, tp_digits_for(most),
                   most);
}

#endif
