/* How far a disparity map lies from the truth. */
#ifndef APP_EVAL_SCORE_H
#define APP_EVAL_SCORE_H

#include "app/run/value_map.h"

enum { SCORE_THRESHOLD_COUNT = 3, SCORE_TRIMMED_PERCENT = 10 };
extern const float score_thresholds_px[SCORE_THRESHOLD_COUNT];

/** A figure that has nothing to go by is NaN. */
typedef struct score {
    size_t scored;          /**< Places with a truth. */
    size_t missing;         /**< Those of them that count as bad for want of a value. */
    double density_percent; /**< Those of them that had a value before any filling. */
    double bad_percent[SCORE_THRESHOLD_COUNT];
    double mean_px, median_px, rms_px, trimmed_rms_px;
} score;

typedef enum score_holes {
    SCORE_HOLES_FILLED, /**< Along the rows, with the background. */
    SCORE_HOLES_SKIPPED,
    SCORE_HOLES_BAD,
} score_holes;

/** Scores `map` wherever `truth`, which has its size, is known. Replaces its values with their
 *  errors: infinity where a value is missing, and NaN where nothing is scored.
 *  @return TP_OK or TP_ERR_MEMORY. */
tp_status score_map(value_map *map, const value_map *truth, score_holes holes, score *result,
                    tp_error *error);

#endif
