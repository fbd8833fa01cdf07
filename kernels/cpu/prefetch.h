/* Asks early for what a tile will touch: the processor does not foresee so many streams.
 * Everything here must be inlined, because GCC drops a call that only prefetches. */
#ifndef TP_CPU_PREFETCH_H
#define TP_CPU_PREFETCH_H

#include "kernels/cpu/stages.h"
#include "kernels/math/integers.h"
#include "kernels/math/spectrum.h"

enum { TP_AHEAD_PX = 40, TP_OFFSETS_AHEAD_NODES = 3 };

/* In a row of tiles, the lower half of a later one is all that no tile has read. */
TP_INLINE void tp_prefetch_pixels(const tp_pass *pass, int camera, tp_placement at, bool in_rows)
{
    const tp_source *source = &pass->sources[camera];
    const size_t bytes = 1U << source->sample, channels = pass->layout == TP_LAYOUT_RGB ? 3 : 1;
    at.left += in_rows ? TP_AHEAD_PX : 0;
    for (int y = in_rows ? 8 : 0; y < 16 && tp_is_inside(pass, at); y++) {
        const char *row = (const char *)source->pixels +
                          bytes * ((size_t)(at.top + y) * source->stride + channels * at.left);
        __builtin_prefetch(row);
        if (!in_rows) {
            __builtin_prefetch(row + bytes * channels * 15);
        }
    }
}

TP_INLINE void tp_prefetch_floats(const float *first, int count)
{
    for (int i = 0; i < count; i += 16) {
        __builtin_prefetch(first + i);
    }
}

TP_INLINE void tp_prefetch_spectrum(const float *spectra, size_t first)
{
    if (spectra) {
        tp_prefetch_floats(spectra + first, TP_TILE_SIZE);
    }
}

TP_INLINE void tp_prefetch_kernel(const tp_pass *pass, int camera, int kernel, bool in_rows)
{
    const tp_source *source = &pass->sources[camera];
    const int step = in_rows ? pass->colours : 0;
    const int last = source->node_columns * source->node_rows * pass->colours - 1;
    if (source->kernel_offsets) {
        const size_t later = tp_limit(kernel + TP_OFFSETS_AHEAD_NODES * step, 0, last);
        __builtin_prefetch(source->kernel_offsets + later * TP_OFFSET_SIZE);
    }
    tp_prefetch_spectrum(source->kernel_bins,
                         (size_t)tp_limit(kernel + step, 0, last) * TP_TILE_SIZE);
}

/* For a later tile if they come in rows, and else for this one. */
TP_INLINE void tp_prefetch_camera(const tp_cpu_tile *tile, int camera, const tp_placement at[3])
{
    const tp_pass *pass = tile->pass;
    const bool in_rows = pass->tile_count >= pass->tiles_x * pass->tiles_y / 2;
    const int next = tp_min_int(tile->index + 1, pass->tile_count - 1);
    if (!pass->stored_spectra) {
        tp_prefetch_pixels(pass, camera, at[0], in_rows);
    }
    for (int colour = 0; colour < pass->colours; colour++) {
        if (!pass->stored_spectra) {
            // NOLINTNEXTLINE(clang-analyzer-core.CallAndMessage): every colour has been placed
            tp_prefetch_kernel(pass, camera, at[colour].kernel, in_rows);
        }
        tp_prefetch_spectrum(pass->stored_spectra ? pass->stored_spectra : pass->spectra,
                             tp_spectrum_at(pass, camera, colour, next));
    }
}

#endif
