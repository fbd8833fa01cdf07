/* The steps from a run's inputs to its results, in order. Each skips what no output needs. */
#ifndef APP_RUN_COMPUTE_H
#define APP_RUN_COMPUTE_H

#include "app/run/state.h"

tp_status run_measure_settings(run_state *run, tp_error *error);

/** Searches for the disparity, or takes the given one. */
tp_status run_match(run_state *run, tp_error *error);

/** Makes the texture, the correlation and the corrected images. */
tp_status run_process(run_state *run, tp_error *error);

/** Allocates one of the results' arrays, for the output that the user asked for. */
tp_status run_allocate_output(run_results *results, run_output wanted, tp_output array,
                              size_t floats, tp_error *error);

/** Per pixel if that was measured, else per tile. */
const value_map *run_finest_disparity(const run_results *results);

void run_results_free(run_results *results);

#endif
