#include "calib/kernels/spot.h"

#include <stdlib.h>

#include "kernels/math/integers.h"
#include "tileproc/fit/robust.h"
#include "tileproc/quantile.h"

static const double least_peak = 10;      /* over the noise */
static const double most_at_border = 0.3; /* of the peak */
static const double reach_per_width = 4;  /* of the radius at half the peak */
static const double least_reach_px = 3;

/* Takes off the median of the cell's corners, and returns their noise. */
static double remove_background(float *cell, int side, float *corners)
{
    const double middle = (side - 1) / 2.0;
    size_t count = 0;
    for (int y = 0; y < side; y++) {
        for (int x = 0; x < side; x++) {
            if (pow(x - middle, 2) + pow(y - middle, 2) >=
                fmin(side * side / 3.5, 2 * middle * middle)) {
                corners[count++] = cell[y * side + x];
            }
        }
    }
    const float background = tp_quantile(corners, count, 0.5);
    for (int i = 0; i < side * side; i++) {
        cell[i] -= background;
    }
    for (size_t i = 0; i < count; i++) {
        corners[i] = (corners[i] - background) * (corners[i] - background);
    }
    return tp_robust_deviation(corners, count, 1);
}

/* Normalises the samples, and finds their centroid as a place in the square. */
static bool find_moments(tp_spot *spot, double noise, double centroid[2])
{
    const int side = spot->side;
    double total = 0, sums[2] = {0, 0}, square = 0;
    for (int i = 0; i < side * side; i++) {
        const int x = i % side, y = i / side;
        const double sample = spot->samples[i];
        total += sample;
        sums[0] += sample * x;
        sums[1] += sample * y;
        square += sample * (x * x + y * y);
    }
    centroid[0] = sums[0] / total;
    centroid[1] = sums[1] / total;
    const double spread =
        fmax((square / total - centroid[0] * centroid[0] - centroid[1] * centroid[1]) / 2, 0.1);
    for (int i = 0; i < side * side; i++) {
        const int x = i % side, y = i / side;
        const double r2 = pow(x - centroid[0], 2) + pow(y - centroid[1], 2);
        spot->samples[i] /= (float)total;
        spot->centroid_variance += pow(noise / total, 2) * r2;
        spot->blur_variance += pow(noise / total * (r2 / 2 - spread), 2) / (4 * spread);
    }
    return total > 0;
}

/* Far from the peak there is only noise, which would pull on the centroid. */
static bool cut_square(const tp_spread_grid *grid, const float *cell, int side, int peak,
                       tp_spot *spot, int first[2])
{
    int bright = 0;
    for (int i = 0; i < side * side; i++) {
        const bool is_border = i % side % (side - 1) == 0 || i / side % (side - 1) == 0;
        spot->is_cut_off |= is_border && cell[i] > most_at_border * cell[peak];
        bright += cell[i] > cell[peak] / 2;
    }
    const int reach =
        (int)ceil(reach_per_width * sqrt(bright / M_PI) + least_reach_px * grid->oversampling);
    spot->side = 1 + tp_limit(2 * reach, 0, side - 1);
    first[0] = tp_limit(peak % side - reach, 0, side - spot->side);
    first[1] = tp_limit(peak / side - reach, 0, side - spot->side);
    spot->samples = calloc((size_t)spot->side * spot->side + 1, sizeof *spot->samples);
    for (int i = 0; spot->samples && i < spot->side * spot->side; i++) {
        spot->samples[i] = cell[(first[1] + i / spot->side) * side + first[0] + i % spot->side];
    }
    return spot->samples != NULL;
}

bool tp_measure_spot(const tp_spread_grid *grid, float *cell, int side, tp_spot *spot)
{
    *spot = (tp_spot){0};
    int peak = 0, first[2];
    for (int i = 0; i < side * side; i++) {
        if (!isfinite(cell[i])) {
            return true;
        }
        peak = cell[i] > cell[peak] ? i : peak;
    }
    const double noise = remove_background(cell, side, cell + side * side);
    if (!(cell[peak] > least_peak * noise)) {
        return true;
    }
    if (!cut_square(grid, cell, side, peak, spot, first)) {
        return false;
    }
    double centroid[2];
    if (!find_moments(spot, noise, centroid)) {
        free(spot->samples);
        *spot = (tp_spot){0};
        return true;
    }
    for (int axis = 0; axis < 2; axis++) {
        spot->first_px[axis] = -centroid[axis] / grid->oversampling;
        spot->centroid_px[axis] =
            (first[axis] + centroid[axis] - grid->origin) / grid->oversampling;
    }
    spot->centroid_variance /= grid->oversampling * grid->oversampling;
    spot->blur_variance /= grid->oversampling * grid->oversampling;
    return true;
}
