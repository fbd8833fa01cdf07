/* A tile's luma spectra on the CPU. Include it through kernels/math/planes.h. */
#ifndef TP_CPU_PLANES_H
#define TP_CPU_PLANES_H

#include "kernels/cpu/transform.h"

enum { TP_BIN_PARTS = TP_BINS / TP_LANES, TP_PIXEL_PARTS = TP_TILE_SIZE / TP_LANES };

/* NOLINTNEXTLINE(bugprone-macro-parentheses): `part` is being declared */
#define TP_FOR_PARTS(part, count) for (int part = 0; (part) < (count); (part)++)

typedef tp_cpu_tile tp_planes;

TP_INLINE tp_bin tp_plane_bin(const tp_planes *planes, int camera, int part)
{
    return tp_load_bin(planes->correlated[camera][0].at, part * TP_LANES);
}

TP_INLINE tp_vf tp_gain_in_part(const float filter[TP_BINS], int part)
{
    return tp_load(filter + part * TP_LANES);
}

TP_INLINE void tp_store_part(float bins[TP_BINS], int part, tp_vf value)
{
    tp_store(bins + part * TP_LANES, value);
}

TP_INLINE tp_vector tp_frequency_in_part(const tp_planes *planes, int part)
{
    return (tp_vector){tp_gain_in_part(planes->tables->frequency_x, part),
                       tp_gain_in_part(planes->tables->frequency_y, part)};
}

TP_INLINE tp_window_pixel tp_pixel_in_part(const tp_planes *planes, int part)
{
    const tp_cpu_tables *tables = planes->tables;
    const int x = part * TP_LANES % 16, y = part * TP_LANES / 16;
    return (tp_window_pixel){{tp_load(tables->index + x), tp_splat(tables->index[y])},
                             tp_load(tables->blend + x) * tables->blend[y]};
}

/* With the window divided out. */
TP_INLINE void tp_synthesise(const tp_planes *planes, const tp_bin bins[TP_BIN_PARTS],
                             tp_vf pixels[TP_PIXEL_PARTS])
{
    tp_matrix coefficients, values;
    TP_FOR_PARTS (part, TP_BIN_PARTS) {
        tp_store_coefficients(&coefficients, part * TP_LANES, bins[part]);
    }
    tp_transform(&planes->tables->inverse, &coefficients, 16, 0.0f, &values);
    memcpy(pixels, values.at, sizeof values.at);
}

TP_INLINE float tp_total(tp_vf x)
{
    return tp_lane_sum(x);
}

/* Of values that all lanes share. A GPU leaves out the last bit. */
TP_INLINE float tp_divide(float a, float b)
{
    return a / b;
}

/* Stores a value that all lanes share, where all of them can read it back. */
TP_INLINE void tp_publish(float *to, float value)
{
    *to = value;
}

#endif
