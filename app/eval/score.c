#include "app/eval/score.h"

#include <math.h>

const float score_thresholds_px[SCORE_THRESHOLD_COUNT] = {0.5f, 1.0f, 2.0f};

static void count_known(const value_map *map, const value_map *truth, score *result)
{
    size_t known = 0;
    for (size_t i = 0; i < value_map_count(map); i++) {
        result->scored += !isnan(truth->values[i]);
        known += !isnan(truth->values[i]) && !isnan(map->values[i]);
    }
    result->density_percent = 100.0 * known / result->scored;
}

/* Lists the finite errors in `errors`, and returns their number. */
static size_t subtract(value_map *map, const value_map *truth, score_holes holes, float *errors,
                       score *result)
{
    size_t count = 0;
    for (size_t i = 0; i < value_map_count(map); i++) {
        map->values[i] = fabsf(map->values[i] - truth->values[i]);
        if (!isnan(map->values[i])) {
            errors[count++] = map->values[i];
        } else if (!isnan(truth->values[i]) && holes != SCORE_HOLES_SKIPPED) {
            map->values[i] = INFINITY;
            result->missing++;
        }
    }
    return count;
}

static double sum_of_squares(const float *errors, size_t count)
{
    double sum = 0;
    for (size_t i = 0; i < count; i++) {
        sum += (double)errors[i] * errors[i];
    }
    return sum;
}

static void summarise(float *errors, size_t count, score *result)
{
    for (int t = 0; t < SCORE_THRESHOLD_COUNT; t++) {
        size_t bad = result->missing;
        for (size_t i = 0; i < count; i++) {
            bad += errors[i] > score_thresholds_px[t];
        }
        result->bad_percent[t] = 100.0 * bad / (count + result->missing);
    }
    double sum = 0;
    for (size_t i = 0; i < count; i++) {
        sum += errors[i];
    }
    result->mean_px = sum / count;
    result->rms_px = sqrt(sum_of_squares(errors, count) / count);
    result->median_px = tp_quantile(errors, count, 0.5);

    const size_t kept = count - count * SCORE_TRIMMED_PERCENT / 100;
    if (kept < count) {
        tp_select_rank(errors, (ptrdiff_t)count, (ptrdiff_t)kept);
    }
    result->trimmed_rms_px = sqrt(sum_of_squares(errors, kept) / kept);
}

tp_status score_map(value_map *map, const value_map *truth, score_holes holes, score *result,
                    tp_error *error)
{
    *result = (score){0};
    value_map errors;
    const tp_status status = value_map_copy(map, &errors, error);
    if (status != TP_OK) {
        return status;
    }
    count_known(map, truth, result);
    for (int y = 0; holes == SCORE_HOLES_FILLED && y < map->rows; y++) {
        fill_with_background(map->values + (size_t)y * map->columns, map->columns);
    }
    summarise(errors.values, subtract(map, truth, holes, errors.values, result), result);
    value_map_free(&errors);
    return TP_OK;
}
