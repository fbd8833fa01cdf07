#include "app/input/parallel.h"

tp_status parallel_for(int count, parallel_task *task, void *context, tp_error *error)
{
    tp_status status = TP_OK;
    int first_failure = count;
#pragma omp parallel for schedule(dynamic)
    for (int i = 0; i < count; i++) {
        tp_error reason;
        const tp_status outcome = task(context, i, &reason);
#pragma omp critical
        if (outcome != TP_OK && i < first_failure) {
            first_failure = i;
            status = outcome;
            *error = reason;
        }
    }
    return status;
}

parallel_aside parallel_start(void *(*task)(void *), void *context)
{
    parallel_aside aside;
    aside.is_apart = pthread_create(&aside.thread, NULL, task, context) == 0;
    if (!aside.is_apart) {
        task(context);
    }
    return aside;
}

void parallel_join(parallel_aside aside)
{
    if (aside.is_apart) {
        pthread_join(aside.thread, NULL);
    }
}
