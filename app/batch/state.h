/* Everything that one batch knows. */
#ifndef APP_BATCH_STATE_H
#define APP_BATCH_STATE_H

#include <pthread.h>

#include "app/batch/shard.h"
#include "app/input/sequence.h"
#include "app/progress.h"
#include "app/run/state.h"

typedef struct batch_task {
    int scene; /**< In the sequence. */
    tp_stamp inputs;
} batch_task;

typedef struct batch_state {
    run_request request; /**< Its paths are the whole sequence's, and its folder is the top one. */
    tp_stamp settings;
    shard shard;
    input_sequence sequence;
    batch_task *tasks; /**< The shard's scenes that are not finished. */
    int task_count;

    run_state first;    /**< The first of them that can be read, which lends the others its rig. */
    tp_options backend; /**< The request's, with nothing left to choose. */
    int worker_threads; /**< For each worker's own loops. */

    pthread_mutex_t queue_lock; /**< Held while the queue is made. */
    tp_queue *queue;
    pthread_mutex_t own_rig_lock; /**< Held by a scene that needs a rig of its own. */

    pthread_mutex_t lock; /**< Of the rest. */
    int next_task;
    progress progress;
    tp_status status; /**< Of a failure that ends the batch. */
    tp_error error;
} batch_state;

#endif
