/* Checks measured disparities against the rendered truth. */
#ifndef APP_BENCH_DEPTH_CHECKS_H
#define APP_BENCH_DEPTH_CHECKS_H

#include "app/bench/workload.h"
#include "app/run/value_map.h"

/** The limits are for the standard workloads; `scale` widens them for smaller scenes, which are
 *  mostly edges. Each map is replaced with its errors, and the truth is NaN where it is not scored.
 *  These return TP_OK, whether the checks pass or not, or TP_ERR_MEMORY. */
tp_status bench_check_pixels(value_map *disparity, const value_map *confidence,
                             const value_map *truth, double scale, bool has_pole,
                             bench_result *result, tp_error *error);

tp_status bench_check_tiles(value_map *disparity, const value_map *sigma, const value_map *strength,
                            const value_map *truth, double scale, bench_result *result,
                            tp_error *error);

#endif
