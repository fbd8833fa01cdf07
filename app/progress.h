/* What a command of many scenes tells on standard error. It serves one thread at a time. */
#ifndef APP_PROGRESS_H
#define APP_PROGRESS_H

#include "app/input/warnings.h"

typedef struct progress {
    char label[40]; /**< Names the shard, or is empty. */
    int total;      /**< Of the shard's scenes. */
    int earlier, made, failed, warned;
    double first_s, shown_s; /**< When the work began, and when it was last shown. */
    bool is_terminal, has_open_line;
} progress;

/** Call it when the scenes begin to flow, so that the rate leaves out the start. */
void progress_start(progress *shown);

void progress_add_made(progress *shown, const char *name, const input_warnings *warnings);

void progress_add_failed(progress *shown, const char *name, const char *reason);

/** Clears the terminal's line, for other text. */
void progress_clear(progress *shown);

#endif
