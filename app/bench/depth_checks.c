#include "app/bench/depth_checks.h"

#include <math.h>

#include "app/eval/score.h"

enum { POLE_WIDTH_PX = 12, POLE_MIN_LEAD_PX = 20 };

typedef struct limits {
    double bad_percent, median_px;
} limits;

static const limits pixel_limits = {.bad_percent = 5, .median_px = 0.15};
static const limits tile_limits = {.bad_percent = 10, .median_px = 0.03};

/* An unknown disparity counts as bad: every camera sees the places that are scored. */
static tp_status check_accuracy(value_map *disparity, const value_map *truth, limits most,
                                double scale, bench_result *result, tp_error *error)
{
    score found;
    const tp_status status = score_map(disparity, truth, SCORE_HOLES_BAD, &found, error);
    const double slack = 1 / sqrt(fmin(scale, 1));
    bench_add_check(result, "disparity", "bad_1.0_percent", found.bad_percent[1], 0,
                    slack * most.bad_percent);
    bench_add_check(result, "disparity", "median_error_px", found.median_px, 0,
                    slack * most.median_px);
    return status;
}

/* A weight is 0 to 1, and 0 where the disparity is unknown. */
static void check_weights(const char *name, const value_map *weights, const value_map *disparity,
                          bench_result *result)
{
    size_t wrong = 0;
    for (size_t i = 0; i < value_map_count(weights); i++) {
        const float most = isnan(disparity->values[i]) ? 0.0f : 1.0f;
        wrong += !(weights->values[i] >= 0 && weights->values[i] <= most);
    }
    bench_add_check(result, name, "invalid_values", (double)wrong, 0, 0);
}

/* The pole is what stands well before the truth on both of its sides. */
static double pole_found_percent(const value_map *errors, const value_map *truth, double scale)
{
    const int reach = (int)ceil(POLE_WIDTH_PX * scale) + 1;
    size_t pole = 0, found = 0;
    for (int y = 0; y < truth->rows; y++) {
        for (int x = reach; x < truth->columns - reach; x++) {
            const size_t i = (size_t)y * truth->columns + x;
            const float behind = truth->values[i] - POLE_MIN_LEAD_PX;
            if (truth->values[i - reach] < behind && truth->values[i + reach] < behind) {
                pole++;
                found += errors->values[i] <= 1.0f;
            }
        }
    }
    return 100.0 * found / pole;
}

tp_status bench_check_pixels(value_map *disparity, const value_map *confidence,
                             const value_map *truth, double scale, bool has_pole,
                             bench_result *result, tp_error *error)
{
    check_weights("confidence", confidence, disparity, result);
    const tp_status status = check_accuracy(disparity, truth, pixel_limits, scale, result, error);
    if (has_pole && scale >= 1) {
        bench_add_check(result, "pole", "found_percent",
                        pole_found_percent(disparity, truth, scale), 75, 100);
    }
    return status;
}

tp_status bench_check_tiles(value_map *disparity, const value_map *sigma, const value_map *strength,
                            const value_map *truth, double scale, bench_result *result,
                            tp_error *error)
{
    check_weights("strength", strength, disparity, result);
    size_t wrong = 0;
    for (size_t i = 0; i < value_map_count(sigma); i++) {
        wrong += !isnan(disparity->values[i]) && !(sigma->values[i] > 0);
    }
    bench_add_check(result, "sigma", "invalid_values", (double)wrong, 0, 0);
    return check_accuracy(disparity, truth, tile_limits, scale, result, error);
}
