/* What the user should know about a run that succeeded. */
#ifndef APP_RUN_WARNINGS_H
#define APP_RUN_WARNINGS_H

#include "tileproc/rig.h"

/** Three for each image, and those of the rig and the search. */
enum { RUN_MAX_WARNINGS = 3 * TP_MAX_CAMERAS + 8 };

typedef struct run_warnings {
    tp_error lines[RUN_MAX_WARNINGS];
    int count;
} run_warnings;

void run_warn(run_warnings *warnings, const char *format, ...)
    __attribute__((format(printf, 2, 3)));

#endif
