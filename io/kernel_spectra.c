/* From kernels' spectra back to taps, which is what a kernel file holds. */
#include <math.h>
#include <stdlib.h>

#include "io/input.h"
#include "tileproc/io/kernel_file.h"

enum { SIDE = TP_MAX_KERNEL_SIDE, WAVES = 16, BINS = 64 };

/* Eight cosines and then eight sines at each tap, scaled to undo tp_kernel_spectrum(). */
typedef struct tap_waves {
    double at[WAVES][SIDE + 1]; /* an even length, for vectors */
} tap_waves;

static tap_waves find_waves(void)
{
    tap_waves waves = {0};
    for (int tap = 0; tap < SIDE; tap++) {
        const int distance = tap - SIDE / 2;
        const double angle = M_PI * distance / 16;
        for (int k = 0; k < 8; k++) {
            waves.at[k][tap] = cos(angle) / 8 * cos((2 * k + 1) * angle);
            waves.at[8 + k][tap] = cos(angle) / 8 * sin((2 * k + 1) * angle);
        }
    }
    return waves;
}

/* tp_kernel_spectrum() clears the sines of bin (0, 0). They follow from the other bins, since no
 * tap lies at distance 8, where the sines are 1, -1, 1 and so on. */
static void restore_first_bin(double bins[WAVES][WAVES])
{
    bins[0][8] = bins[8][0] = bins[8][8] = 0;
    for (int k = 1; k < 8; k++) {
        const double sign = k % 2 ? 1 : -1;
        bins[0][8] += sign * bins[0][8 + k];
        bins[8][0] += sign * bins[8 + k][0];
        bins[8][8] += sign * bins[8][8 + k];
    }
}

static void find_taps(const float *spectrum, const tap_waves *waves, float *taps)
{
    double bins[WAVES][WAVES];
    for (int fy = 0; fy < WAVES; fy++) {
        for (int fx = 0; fx < WAVES; fx++) {
            bins[fy][fx] = spectrum[BINS * (2 * (fy / 8) + fx / 8) + 8 * (fy % 8) + fx % 8];
        }
    }
    restore_first_bin(bins);
    for (int y = 0; y < SIDE; y++) {
        double row[WAVES] = {0}, sums[SIDE + 1] = {0};
        for (int fy = 0; fy < WAVES; fy++) {
#pragma omp simd
            for (int fx = 0; fx < WAVES; fx++) {
                row[fx] += waves->at[fy][y] * bins[fy][fx];
            }
        }
        for (int fx = 0; fx < WAVES; fx++) {
#pragma omp simd
            for (int x = 0; x <= SIDE; x++) {
                sums[x] += waves->at[fx][x] * row[fx];
            }
        }
        for (int x = 0; x < SIDE; x++) {
            taps[y * SIDE + x] = (float)sums[x];
        }
    }
}

tp_status tp_write_kernel_spectra(tp_folder *folder, const char *name, const tp_kernels *kernels,
                                  int colours, tp_error *error)
{
    if (kernels->columns < 1 || kernels->rows < 1 || colours < 1) {
        return tp_fail(error, TP_ERR_ARGUMENT, "%s: there are no kernels to write", name);
    }
    const int side = kernels->spectra ? SIDE : 1;
    const size_t count = (size_t)kernels->columns * kernels->rows * colours;
    float *taps = calloc(count, sizeof *taps * side * side);
    if (!taps) {
        return tp_name_file(tp_out_of_memory(error), name, error);
    }
    const tap_waves waves = find_waves();
#pragma omp parallel for
    for (size_t i = 0; i < count; i++) {
        if (kernels->spectra) {
            find_taps(kernels->spectra + i * TP_TILE_FLOATS, &waves, taps + i * SIDE * SIDE);
        } else {
            taps[i] = 1;
        }
    }
    const tp_kernel_taps grid = {
        kernels->columns, kernels->rows, kernels->pitch_px, colours, side, taps, kernels->offsets};
    const tp_status status = tp_write_kernels(folder, name, &grid, error);
    free(taps);
    return status;
}
