/* Convert: from each camera's pixels, or from stored spectra, to corrected spectra. */
#include "kernels/cpu/transform.h"
#include "kernels/math/basis.h"
#include "kernels/math/levels.h"

enum { PHASE_COUNT = TP_LANES > 8 ? TP_LANES : 8 };

/* With constant arguments each of these loops becomes a few vector instructions. */
TP_INLINE void read_row(const void *pixels, tp_sample sample, int first, int step,
                        float *restrict row)
{
    for (int x = 0; x < 16; x++) {
        row[x] = tp_read_sample(pixels, sample, (ptrdiff_t)first + (ptrdiff_t)x * step);
    }
}

TP_INLINE void read_rows(const tp_source *source, int first, int step, tp_span rows,
                         tp_matrix *patch)
{
    const tp_sample sample = source->sample;
    for (int y = rows.first; y < 16; y += rows.step) {
        if (sample == TP_SAMPLE_U8) {
            read_row(source->pixels, TP_SAMPLE_U8, first + y * source->stride, step,
                     patch->at + 16 * y);
        } else if (sample == TP_SAMPLE_U16) {
            read_row(source->pixels, TP_SAMPLE_U16, first + y * source->stride, step,
                     patch->at + 16 * y);
        } else {
            read_row(source->pixels, TP_SAMPLE_F32, first + y * source->stride, step,
                     patch->at + 16 * y);
        }
    }
}

static void read_patch(const tp_pass *pass, int camera, int colour, tp_placement at, tp_span rows,
                       tp_matrix *patch)
{
    const tp_source *source = &pass->sources[camera];
    const int row_start = at.top * source->stride;
    if (!tp_is_inside(pass, at)) {
        for (int y = rows.first; y < 16; y += rows.step) {
            for (int x = 0; x < 16; x++) {
                patch->at[16 * y + x] =
                    tp_read_mirrored(pass, camera, at.left + x, at.top + y, colour);
            }
        }
    } else if (pass->layout == TP_LAYOUT_RGB) {
        read_rows(source, row_start + 3 * at.left + colour, 3, rows, patch);
    } else {
        read_rows(source, row_start + at.left, 1, rows, patch);
    }
}

static void apply_window(const tp_cpu_tables *tables, tp_placement at, tp_span rows, float white,
                         float level, float gain, tp_matrix *patch)
{
    tp_vf window_x[TP_ROW_VECTORS];
    float window_y[16];
    for (int i = 0; i < TP_ROW_VECTORS; i++) {
        const tp_vf index = tp_load(tables->index + i * TP_LANES);
        window_x[i] = gain * tp_window(index, at.shift_x);
        tp_store(window_y + i * TP_LANES, tp_window(index, at.shift_y));
    }
    for (int y = rows.first; y < 16; y += rows.step) {
        for (int i = 0; i < TP_ROW_VECTORS; i++) {
            float *pixels = patch->at + 16 * y + i * TP_LANES;
            const tp_vf reading = tp_saturate(tp_load(pixels), tp_splat(white));
            tp_store(pixels, tp_counts(reading, tp_splat(level), window_x[i]) * window_y[y]);
        }
    }
}

/* Multiplies only where the colour has samples. */
static void analyse_mosaic(const tp_cpu_tile *tile, int camera, int colour, tp_placement at,
                           tp_matrix *coefficients)
{
    const tp_basis *forward = &tile->tables->forward;
    const tp_lattice first = tp_find_lattice(tile->pass, at, colour, 0);
    const tp_span first_rows = {first.y, 8, 2};
    const tp_span rows = colour == TP_GREEN ? TP_WHOLE_SPAN : first_rows;
    tp_matrix patch, half;
    read_patch(tile->pass, camera, colour, at, rows, &patch);
    const tp_levels *levels = &tile->pass->sources[camera].levels;
    apply_window(tile->tables, at, rows, levels->white[colour], levels->black[colour],
                 tp_mosaic_gain(colour) * levels->gain[colour], &patch);
    tp_product(&patch, &forward->transposed, first_rows, (tp_span){first.x, 8, 2}, 0.0f, &half);
    if (colour == TP_GREEN) {
        const tp_lattice second = tp_find_lattice(tile->pass, at, colour, 1);
        tp_product(&patch, &forward->transposed, (tp_span){second.y, 8, 2},
                   (tp_span){second.x, 8, 2}, 0.0f, &half);
        tp_product(&forward->matrix, &half, TP_WHOLE_SPAN, TP_WHOLE_SPAN, 0.0f, coefficients);
    } else {
        tp_product(&forward->matrix, &half, TP_WHOLE_SPAN, first_rows, 0.0f, coefficients);
    }
}

/* Returns the level that was taken out. */
static float analyse_plane(const tp_cpu_tile *tile, int camera, int colour, tp_placement at,
                           tp_matrix *coefficients)
{
    tp_matrix patch;
    read_patch(tile->pass, camera, colour, at, TP_WHOLE_SPAN, &patch);
    const tp_levels *levels = &tile->pass->sources[camera].levels;
    const float white = levels->white[colour];
    const tp_vf middle = tp_saturate(tp_splat(patch.at[16 * 8 + 8]), tp_splat(white));
    apply_window(tile->tables, at, TP_WHOLE_SPAN, white, tp_first_lane(middle),
                 levels->gain[colour], &patch);
    tp_transform(&tile->tables->forward, &patch, 16, 0.0f, coefficients);
    return tp_first_lane(tp_apply_levels(levels, colour, middle));
}

static void shift_vertically(const tp_cpu_tables *tables, float shift_px, tp_matrix *coefficients)
{
    float cosines[PHASE_COUNT], sines[PHASE_COUNT];
    for (int k = 0; k < PHASE_COUNT; k += TP_LANES) {
        const tp_complex phasor = tp_phasor(tp_load(tables->frequency_x + k) * shift_px);
        tp_store(cosines + k, phasor.re);
        tp_store(sines + k, phasor.im);
    }
    for (int i = 0; i < 128; i += TP_LANES) {
        tp_vf cosine = tp_load(coefficients->at + i), sine = tp_load(coefficients->at + 128 + i);
        tp_rotate(&cosine, &sine, (tp_complex){tp_splat(cosines[i / 16]), tp_splat(sines[i / 16])});
        tp_store(coefficients->at + i, cosine);
        tp_store(coefficients->at + 128 + i, sine);
    }
}

static void convert_plane(const tp_cpu_tile *tile, int camera, int colour, tp_placement at,
                          tp_spectrum *spectrum)
{
    const tp_cpu_tables *tables = tile->tables;
    const float *kernels = tile->pass->sources[camera].kernel_bins;
    const float *kernel = kernels ? kernels + (size_t)at.kernel * TP_TILE_SIZE : NULL;
    for (int i = 0; kernel && i < TP_TILE_SIZE; i += 16) {
        __builtin_prefetch(kernel + i);
    }

    tp_matrix coefficients;
    float level = 0.0f;
    if (tile->pass->layout == TP_LAYOUT_BAYER) {
        analyse_mosaic(tile, camera, colour, at, &coefficients);
    } else {
        level = analyse_plane(tile, camera, colour, at, &coefficients);
    }
    shift_vertically(tables, at.shift_y, &coefficients);

    for (int first = 0; first < PHASE_COUNT; first += TP_LANES) {
        const tp_complex phasor = tp_phasor(tp_load(tables->frequency_x + first) * at.shift_x);
        for (int bin = first; bin < TP_BINS; bin += PHASE_COUNT) {
            const float *c = coefficients.at;
            tp_quadrants q = {tp_load_block(c, bin), tp_load_block(c + 8, bin),
                              tp_load_block(c + 128, bin), tp_load_block(c + 136, bin)};
            tp_rotate(&q.cc, &q.sc, phasor);
            tp_rotate(&q.cs, &q.ss, phasor);
            const tp_bin z =
                tp_add_level(tp_bin_from_quadrants(q), tp_in_first_bin(tables, bin, level));
            tp_store_bin(spectrum->at, bin, kernel ? tp_convolve(z, tp_load_bin(kernel, bin)) : z);
        }
    }
}

void TP_FOR_ISA(tp_convert_camera)(tp_cpu_tile *tile, int camera)
{
    const tp_pass *pass = tile->pass;
    for (int colour = 0; colour < pass->colours; colour++) {
        const tp_placement at = tp_place(pass, camera, colour, tile->index);
        const size_t stored_at = tp_spectrum_at(pass, camera, colour, tile->index);
        tp_spectrum *spectrum = &tile->spectra[camera][colour];
        if (colour == pass->colours / 2) {
            tile->placements[camera] = at;
        }

        if (pass->stored_spectra) {
            for (int bin = 0; bin < TP_BINS; bin += TP_LANES) {
                tp_store_bin(spectrum->at, bin,
                             tp_import_bin(pass->stored_spectra + stored_at, bin));
            }
        } else if (at.kernel < 0) {
            memset(spectrum, 0, sizeof *spectrum);
        } else {
            convert_plane(tile, camera, colour, at, spectrum);
        }

        for (int bin = 0; pass->spectra && !tile->is_repeat && bin < TP_BINS; bin += TP_LANES) {
            tp_export_bin(pass->spectra + stored_at, bin, tp_load_bin(spectrum->at, bin));
        }
    }
}

void TP_FOR_ISA(tp_convert)(tp_cpu_tile *tile)
{
    for (int camera = 0; camera < tile->pass->cameras; camera++) {
        TP_FOR_ISA(tp_convert_camera)(tile, camera);
    }
}
