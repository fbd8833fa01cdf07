/* Inverse: from spectra to each camera's pixels, and from pixels to overlapping sums. */
#include "kernels/cpu/transform.h"

static void invert_plane(tp_cpu_tile *tile, int camera, int colour)
{
    const tp_filters *filters = tile->pass->filters;
    const tp_spectrum *spectra = tile->spectra[camera];
    const bool is_mosaic = tile->pass->layout == TP_LAYOUT_BAYER;
    tp_matrix coefficients;
    float levels[TP_LANES];
    for (int bin = 0; bin < TP_BINS; bin += TP_LANES) {
        tp_bin z = is_mosaic ? tp_mix(spectra, filters->image[colour], 3, bin)
                             : tp_mix(&spectra[colour], &filters->image[colour][colour], 1, bin);
        if (bin == 0) {
            tp_store(levels, tp_level(z));
            z = tp_add_level(z, tp_in_first_lane(-levels[0]));
        }
        tp_store_coefficients(&coefficients, bin, z);
    }
    tp_transform(&tile->tables->inverse, &coefficients, 16, levels[0],
                 &tile->pixels[camera][colour]);
}

void TP_FOR_ISA(tp_invert)(tp_cpu_tile *tile)
{
    for (int camera = 0; camera < tile->pass->cameras; camera++) {
        for (int colour = 0; colour < tile->pass->colours; colour++) {
            invert_plane(tile, camera, colour);
        }
    }
}

void TP_FOR_ISA(tp_add_to_strip)(const tp_matrix *pixels, const tp_matrix *blend,
                                 const tp_strip_rows *rows, int left)
{
    const tp_strip_rows own = *rows; /* which no store can change */
    TP_UNROLL
    for (int y = 0; y < 16; y++) {
        float *row = (y < 8 ? own.upper : own.lower) + (ptrdiff_t)(y % 8) * own.stride + left;
        for (int x = 0; x < 16; x += TP_LANES) {
            const int i = 16 * y + x;
            tp_store(row + x, tp_load(row + x) + tp_load(pixels->at + i) * tp_load(blend->at + i));
        }
    }
}
