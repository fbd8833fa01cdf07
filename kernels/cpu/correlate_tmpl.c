/* Correlate: from the cameras' spectra to each pair's cross-spectrum or surface. */
#include "kernels/cpu/prefetch.h"
#include "kernels/cpu/transform.h"
#include "kernels/math/correlation.h"

void TP_FOR_ISA(tp_prepare_planes)(tp_cpu_tile *tile)
{
    const tp_pass *pass = tile->pass;
    const bool luma = pass->correlated_planes < pass->colours;
    for (int camera = 0; camera < pass->cameras; camera++) {
        const tp_spectrum *spectra = tile->spectra[camera];
        for (int plane = 0; plane < pass->correlated_planes; plane++) {
            for (int bin = 0; bin < TP_BINS; bin += TP_LANES) {
                const float(*filters)[TP_BINS] = pass->filters->correlation;
                tp_store_bin(tile->correlated[camera][plane].at, bin,
                             luma ? tp_mix(spectra, filters, 3, bin)
                                  : tp_mix(&spectra[plane], &filters[plane], 1, bin));
            }
        }
    }
}

static void find_cross_spectrum(const tp_cpu_tile *tile, int pair, tp_spectrum *cross)
{
    const tp_spectrum *first = tile->correlated[tile->pass->pairs[pair] % 16];
    const tp_spectrum *second = tile->correlated[tile->pass->pairs[pair] / 16];
    const int planes = tile->pass->correlated_planes;
    for (int bin = 0; bin < TP_BINS; bin += TP_LANES) {
        tp_bin sum = tp_zero_bin();
        for (int plane = 0; plane < planes; plane++) {
            sum = tp_add_cross(sum, tp_load_bin(first[plane].at, bin),
                               tp_load_bin(second[plane].at, bin));
        }
        tp_store_bin(cross->at, bin, sum);
    }
}

static void write_surface(const tp_cpu_tile *tile, const tp_spectrum *cross, size_t surface)
{
    const tp_pass *pass = tile->pass;
    const int side = 2 * pass->radius + 1;
    float *to = pass->correlation + surface * side * side;
    tp_prefetch_floats(to, side * side);
    tp_matrix coefficients, values;
    for (int bin = 0; bin < TP_BINS; bin += TP_LANES) {
        tp_store_coefficients(&coefficients, bin,
                              tp_whiten(tp_load_bin(cross->at, bin), pass->fat_zero_squared,
                                        tp_load(pass->filters->surface + bin)));
    }
    tp_transform(&tile->tables->surface[pass->radius - 1], &coefficients, side, 0.0f, &values);

    /* Whole rows are quicker to move; each one's excess is overwritten by the next. */
    float packed[TP_TILE_SIZE];
    for (int y = 0; y < side; y++) {
        memcpy(packed + y * side, values.at + 16 * y, 16 * sizeof(float));
    }
    memcpy(to, packed, sizeof(float) * side * side);
}

void TP_FOR_ISA(tp_correlate)(tp_cpu_tile *tile)
{
    const tp_pass *pass = tile->pass;
    TP_FOR_ISA(tp_prepare_planes)(tile);
    for (int pair = 0; pair < pass->pair_count; pair++) {
        const size_t surface = (size_t)tile->index * pass->pair_count + pair;
        tp_spectrum cross;
        find_cross_spectrum(tile, pair, &cross);
        for (int bin = 0; pass->cross_spectra && bin < TP_BINS; bin += TP_LANES) {
            tp_export_bin(pass->cross_spectra + surface * TP_TILE_SIZE, bin,
                          tp_load_bin(cross.at, bin));
        }
        if (pass->correlation) {
            write_surface(tile, &cross, surface);
        }
    }
}

void TP_FOR_ISA(tp_finish_surface)(tp_cpu_tile *tile)
{
    const float *stored = tile->pass->stored_spectra + (size_t)tile->index * TP_TILE_SIZE;
    tp_spectrum cross;
    for (int bin = 0; bin < TP_BINS; bin += TP_LANES) {
        tp_store_bin(cross.at, bin, tp_import_bin(stored, bin));
    }
    write_surface(tile, &cross, tile->index);
}
