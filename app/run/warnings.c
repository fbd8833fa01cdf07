#include "app/run/warnings.h"

#include <stdarg.h>
#include <stdio.h>

void run_warn(run_warnings *warnings, const char *format, ...)
{
    tp_error *line = &warnings->lines[warnings->count++];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(line->message, sizeof line->message, format, arguments);
    va_end(arguments);
}
