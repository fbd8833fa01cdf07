/* The steps from a run's inputs to its results, in order. Each skips what no output needs. */
#ifndef APP_RUN_COMPUTE_H
#define APP_RUN_COMPUTE_H

#include "app/run/state.h"

tp_status run_measure_settings(run_state *run, tp_error *error);

/** Searches for the tiles' disparity, or takes the given one. */
tp_status run_match(run_state *run, tp_error *error);

/** Makes the texture, the correlation and the corrected images. */
tp_status run_process(run_state *run, tp_error *error);

void run_results_free(run_results *results);

#endif
