#include "tileproc/status.h"

#include <stdarg.h>
#include <stdio.h>

tp_status tp_fail(tp_error *error, tp_status status, const char *format, ...)
{
    if (error) {
        tp_error formatted; /* the arguments may point into *error */
        va_list arguments;
        va_start(arguments, format);
        vsnprintf(formatted.message, sizeof formatted.message, format, arguments);
        va_end(arguments);
        *error = formatted;
    }
    return status;
}

const char *tp_version(void)
{
    return TP_VERSION;
}
