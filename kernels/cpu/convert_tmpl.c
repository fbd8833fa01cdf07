/* Convert: from each camera's pixels, or from stored spectra, to corrected spectra. */
#include "kernels/cpu/prefetch.h"
#include "kernels/cpu/transform.h"
#include "kernels/cpu/vectors.h"
#include "kernels/math/basis.h"
#include "kernels/math/levels.h"

enum { PHASE_COUNT = TP_LANES > 8 ? TP_LANES : 8 };

/* All that follows from a plane's place. Each part is a long chain of dependent steps, so they are
 * made for all colours together, where the processor can overlap them. */
typedef struct aim {
    tp_placement at;
    const float *kernel;
    tp_vf window_x[TP_ROW_VECTORS];
    float window_y[16];
    tp_complex turn_x[PHASE_COUNT / TP_LANES];
    float turn_y[2][PHASE_COUNT];
} aim;

TP_INLINE void take_aim(const tp_cpu_tile *tile, int camera, int colour, aim *plane)
{
    const tp_source *source = &tile->pass->sources[camera];
    const tp_placement at = plane->at;
    plane->kernel =
        source->kernel_bins ? source->kernel_bins + (size_t)at.kernel * TP_TILE_SIZE : NULL;
    const float gain = source->levels.gain[colour] *
                       (tile->pass->layout == TP_LAYOUT_BAYER ? tp_mosaic_gain(colour) : 1.0f);
    for (int x = 0; x < 16; x += TP_LANES) {
        const tp_vf index = tp_load(tile->tables->index + x);
        plane->window_x[x / TP_LANES] = gain * tp_window(index, at.shift_x);
        tp_store(plane->window_y + x, tp_window(index, at.shift_y));
    }
    for (int k = 0; k < PHASE_COUNT; k += TP_LANES) {
        const tp_vf frequency = tp_load(tile->tables->frequency_x + k);
        const tp_complex turn_y = tp_phasor(frequency * at.shift_y);
        plane->turn_x[k / TP_LANES] = tp_phasor(frequency * at.shift_x);
        tp_store(plane->turn_y[0] + k, turn_y.re);
        tp_store(plane->turn_y[1] + k, turn_y.im);
    }
}

/* From readings to windowed counts, in the rows where a colour has samples. */
typedef struct window {
    const aim *plane;
    tp_span rows;
    float white, level;
} window;

TP_INLINE void read_rows(const void *pixels, tp_sample sample, int first, int step, int stride,
                         const window *open, tp_matrix *patch)
{
    for (int y = open->rows.first; y < 16; y += open->rows.step) {
        TP_UNROLL
        for (int i = 0; i < TP_ROW_VECTORS; i++) {
            const int x = i * TP_LANES;
            const tp_vf reading =
                tp_read_samples(pixels, sample, first + y * stride + x * step, step, TP_LANES);
            const tp_vf counts = tp_counts(tp_saturate(reading, tp_splat(open->white)),
                                           tp_splat(open->level), open->plane->window_x[i]);
            tp_store(patch->at + 16 * y + x, counts * open->plane->window_y[y]);
        }
    }
}

TP_INLINE void read_source(const tp_source *source, int first, int step, const window *open,
                           tp_matrix *patch)
{
    if (source->sample == TP_SAMPLE_U8) {
        read_rows(source->pixels, TP_SAMPLE_U8, first, step, source->stride, open, patch);
    } else if (source->sample == TP_SAMPLE_U16) {
        read_rows(source->pixels, TP_SAMPLE_U16, first, step, source->stride, open, patch);
    } else {
        read_rows(source->pixels, TP_SAMPLE_F32, first, step, source->stride, open, patch);
    }
}

static void read_patch(const tp_pass *pass, int camera, int colour, const aim *plane, tp_span rows,
                       float level, tp_matrix *restrict patch)
{
    const tp_source *source = &pass->sources[camera];
    const window open = {plane, rows, source->levels.white[colour], level};
    const tp_placement at = plane->at;
    const int row_start = at.top * source->stride;
    if (!tp_is_inside(pass, at)) {
        for (int y = rows.first; y < 16; y += rows.step) {
            for (int x = 0; x < 16; x++) {
                patch->at[16 * y + x] =
                    tp_read_mirrored(pass, camera, at.left + x, at.top + y, colour);
            }
        }
        read_rows(patch->at, TP_SAMPLE_F32, 0, 1, 16, &open, patch);
    } else if (pass->layout == TP_LAYOUT_RGB) {
        read_source(source, row_start + 3 * at.left + colour, 3, &open, patch);
    } else {
        read_source(source, row_start + at.left, 1, &open, patch);
    }
}

/* The cosines down the even or the odd rows, in the first eight rows of `cosines`. */
TP_INLINE void transform_down(const tp_basis *forward, const tp_matrix *half, int parity,
                              tp_matrix *cosines)
{
    tp_product(&forward->matrix, half, (tp_span){0, 8, 1}, (tp_span){parity, 8, 2}, 0.0f, cosines);
}

/* Multiplies only where the colour has samples. */
static void analyse_mosaic(const tp_cpu_tile *tile, int camera, int colour, const aim *plane,
                           tp_matrix cosines[2])
{
    const tp_basis *forward = &tile->tables->forward;
    const tp_lattice first = tp_find_lattice(tile->pass, plane->at, colour, 0);
    tp_matrix patch, half;
    read_patch(tile->pass, camera, colour, plane,
               colour == TP_GREEN ? TP_WHOLE_SPAN : (tp_span){first.y, 8, 2},
               tile->pass->sources[camera].levels.black[colour], &patch);
    for (int i = 0; i < (colour == TP_GREEN ? 2 : 1); i++) {
        const tp_lattice own = tp_find_lattice(tile->pass, plane->at, colour, i);
        tp_product(&patch, &forward->transposed, (tp_span){own.y, 8, 2}, (tp_span){own.x, 8, 2},
                   0.0f, &half);
        transform_down(forward, &half, own.y, &cosines[own.y]);
    }
    for (int i = 0; colour != TP_GREEN && i < 128; i += TP_LANES) {
        tp_store(cosines[1 - first.y].at + i, tp_splat(0.0f));
    }
}

/* Returns the level that was taken out. */
static float analyse_plane(const tp_cpu_tile *tile, int camera, int colour, const aim *plane,
                           tp_matrix cosines[2])
{
    const tp_basis *forward = &tile->tables->forward;
    const tp_levels *levels = &tile->pass->sources[camera].levels;
    const float reading =
        tp_read_mirrored(tile->pass, camera, plane->at.left + 8, plane->at.top + 8, colour);
    const tp_vf middle = tp_saturate(tp_splat(reading), tp_splat(levels->white[colour]));
    tp_matrix patch, half;
    read_patch(tile->pass, camera, colour, plane, TP_WHOLE_SPAN, tp_first_lane(middle), &patch);
    tp_product(&patch, &forward->transposed, TP_WHOLE_SPAN, TP_WHOLE_SPAN, 0.0f, &half);
    for (int parity = 0; parity < 2; parity++) {
        transform_down(forward, &half, parity, &cosines[parity]);
    }
    return tp_first_lane(tp_apply_levels(levels, colour, middle));
}

/* The sine of frequency 7 - k is the cosine of k on even rows, and its negative on odd ones. */
static void shift_vertically(const aim *plane, const tp_matrix cosines[2],
                             tp_matrix *restrict coefficients)
{
    const float *even = cosines[0].at, *odd = cosines[1].at;
    for (int i = 0; i < 128; i += TP_LANES) {
        const int opposite = i ^ 7 * 16;
        tp_vf cosine = tp_load(even + i) + tp_load(odd + i);
        tp_vf sine = tp_load(even + opposite) - tp_load(odd + opposite);
        tp_rotate(
            &cosine, &sine,
            (tp_complex){tp_splat(plane->turn_y[0][i / 16]), tp_splat(plane->turn_y[1][i / 16])});
        tp_store(coefficients->at + i, cosine);
        tp_store(coefficients->at + 128 + i, sine);
    }
}

static void convert_plane(const tp_cpu_tile *tile, int camera, int colour, const aim *plane,
                          tp_spectrum *spectrum)
{
    tp_matrix cosines[2], coefficients;
    float level = 0.0f;
    if (tile->pass->layout == TP_LAYOUT_BAYER) {
        analyse_mosaic(tile, camera, colour, plane, cosines);
    } else {
        level = analyse_plane(tile, camera, colour, plane, cosines);
    }
    shift_vertically(plane, cosines, &coefficients);

    const float *kernel = plane->kernel;
    for (int first = 0; first < PHASE_COUNT; first += TP_LANES) {
        const tp_complex phasor = plane->turn_x[first / TP_LANES];
        for (int bin = first; bin < TP_BINS; bin += PHASE_COUNT) {
            const float *c = coefficients.at;
            tp_quadrants q = {tp_load_block(c, bin), tp_load_block(c + 8, bin),
                              tp_load_block(c + 128, bin), tp_load_block(c + 136, bin)};
            tp_rotate(&q.cc, &q.sc, phasor);
            tp_rotate(&q.cs, &q.ss, phasor);
            tp_bin z = tp_bin_from_quadrants(q);
            if (bin == 0) {
                z = tp_add_level(z, tp_in_first_lane(level));
            }
            tp_store_bin(spectrum->at, bin, kernel ? tp_convolve(z, tp_load_bin(kernel, bin)) : z);
        }
    }
}

static void place_camera(const tp_cpu_tile *tile, int camera, tp_placement at[3])
{
    for (int colour = 0; colour < tile->pass->colours; colour++) {
        at[colour] = tp_place(tile->pass, camera, colour, tile->index);
    }
}

static void convert_placed(tp_cpu_tile *tile, int camera, const tp_placement placed[3])
{
    const tp_pass *pass = tile->pass;
    aim planes[3];
    for (int colour = 0; colour < pass->colours && !pass->stored_spectra; colour++) {
        planes[colour].at = placed[colour];
        if (planes[colour].at.kernel >= 0) {
            take_aim(tile, camera, colour, &planes[colour]);
        }
    }
    for (int colour = 0; colour < pass->colours; colour++) {
        const tp_placement at = placed[colour];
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
            convert_plane(tile, camera, colour, &planes[colour], spectrum);
        }

        for (int bin = 0; pass->spectra && !tile->is_repeat && bin < TP_BINS; bin += TP_LANES) {
            tp_export_bin(pass->spectra + stored_at, bin, tp_load_bin(spectrum->at, bin));
        }
    }
}

void TP_FOR_ISA(tp_convert_camera)(tp_cpu_tile *tile, int camera)
{
    tp_placement placed[3];
    place_camera(tile, camera, placed);
    tp_prefetch_camera(tile, camera, placed);
    convert_placed(tile, camera, placed);
}

/* All cameras wait for their tables at once, and each fetches the next one's data as it works. */
void TP_FOR_ISA(tp_convert)(tp_cpu_tile *tile)
{
    const tp_pass *pass = tile->pass;
    tp_placement placed[TP_CAMERA_LIMIT][3];
    for (int camera = 0; camera < pass->cameras; camera++) {
        place_camera(tile, camera, placed[camera]);
    }
    tp_prefetch_camera(tile, 0, placed[0]);
    for (int camera = 0; camera < pass->cameras; camera++) {
        if (camera + 1 < pass->cameras) {
            tp_prefetch_camera(tile, camera + 1, placed[camera + 1]);
        }
        convert_placed(tile, camera, placed[camera]);
    }
}
