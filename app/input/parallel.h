/* A loop over tasks that can fail, on all threads. */
#ifndef APP_INPUT_PARALLEL_H
#define APP_INPUT_PARALLEL_H

#include <pthread.h>
#include <stdbool.h>

#include "tileproc/status.h"

typedef tp_status parallel_task(void *context, int index, tp_error *error);

/** Runs tasks 0 to `count` - 1. Reports the lowest that failed, whichever failed soonest. */
tp_status parallel_for(int count, parallel_task *task, void *context, tp_error *error);

/** A task on a thread of its own or, if there is none to be had, on the caller's. */
typedef struct parallel_aside {
    pthread_t thread;
    bool is_apart;
} parallel_aside;

parallel_aside parallel_start(void *(*task)(void *), void *context);

void parallel_join(parallel_aside aside);

#endif
