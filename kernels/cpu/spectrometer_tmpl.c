/* The spectrometer. A thread takes a tile of a sweep, whose columns are the lanes. */
#include <stdlib.h>

#include "kernels/cpu/stages.h"
#include "kernels/math/spectrometer/sums.h"
#include "kernels/math/spectrometer/sweep.h"

/* Rows change between memory's order and the lanes' this many at a time. */
enum { ROWS = 16 };

/* Up to four words of each sample or bin, and its factor. */
typedef struct staged_row {
    union {
        tp_vi words[4];
        tp_complex pairs[2];
        int32_t lanes[4][TP_LANES];
    };
    union {
        tp_complex factor;
        float factor_lanes[2][TP_LANES];
    };
} staged_row;

static int rows_from(int first, int end)
{
    return end - first < ROWS ? end - first : ROWS;
}

TP_INLINE void stage_factor(tp_factor factor, int lane, staged_row *row)
{
    row->factor_lanes[0][lane] = factor.re;
    row->factor_lanes[1][lane] = factor.im;
}

/* Where a segment is one column, all lanes have the same. */
TP_INLINE tp_complex splat_factor(tp_factor factor)
{
    return tp_complex_of(tp_splat(factor.re), tp_splat(factor.im));
}

TP_INLINE void stage_sample(const char *from, int bytes, int lane, staged_row *row)
{
    int32_t words[4] = {0};
    if (bytes < 4) { /* A word that is read after only a part of it was written would stall. */
        words[0] = (uint8_t)from[0] | (uint8_t)from[bytes - 1] << 8;
    } else {
        memcpy(words, from, bytes);
    }
    for (int i = 0; i < (bytes + 3) / 4; i++) {
        row->lanes[i][lane] = words[i];
    }
}

/* Rows `first` on of one column, with zeros past the end of its run. */
TP_INLINE void stage_column(int bytes, tp_sample_run run, int lane, int first, staged_row *staged)
{
    static const char zeros[16];
    if (first + ROWS <= run.count) {
        const char *from = run.first + (size_t)first * run.step_bytes;
        TP_UNROLL
        for (int i = 0; i < ROWS; i++) {
            stage_sample(from + (size_t)i * run.step_bytes, bytes, lane, &staged[i]);
        }
        return;
    }
    for (int i = 0; i < ROWS; i++) {
        stage_sample(first + i < run.count ? run.first + (size_t)(first + i) * run.step_bytes
                                           : zeros,
                     bytes, lane, &staged[i]);
    }
}

/* The same for all lanes, whose samples follow one another. */
TP_INLINE void stage_adjacent(int bytes, tp_sample_run run, int first, staged_row *staged)
{
    for (int i = 0; i < ROWS; i++) {
        const char *from = run.first + (size_t)(first + i) * run.step_bytes;
        /* Rows are pages apart, which the processor does not foresee. */
        for (int line = 0; first + 2 * ROWS <= run.count && line < bytes * TP_LANES; line += 64) {
            __builtin_prefetch(from + (size_t)ROWS * run.step_bytes + line);
        }
        for (int lane = 0; lane < TP_LANES; lane++) {
            stage_sample(from + lane * bytes, bytes, lane, &staged[i]);
        }
    }
}

/* Whether the columns are neighbours in one matrix. */
static bool are_adjacent(const tp_column *columns)
{
    return TP_LANES > 1 && columns[TP_LANES - 1].x == columns[0].x + TP_LANES - 1;
}

TP_INLINE void load_tile(int bits, int polarisations, const tp_sweep *sweep,
                         const tp_tile_shape *shape, const tp_column *columns, int turn,
                         tp_complex *tile)
{
    const int bytes = bits / 4 * polarisations, rows = sweep->depth * shape->slice;
    const bool is_packed = are_adjacent(columns) && bytes == sweep->in.sample_bytes;
    const tp_factor *factors = bits == TP_FLOAT_BITS ? NULL : sweep->in.factor;
    tp_sample_run runs[TP_LANES];
    for (int lane = 0; lane < TP_LANES; lane++) {
        runs[lane] = tp_find_run(sweep, columns[lane], turn);
    }
    staged_row staged[ROWS] = {0};
    for (int first = 0; first < rows; first += ROWS) {
        if (is_packed && first + ROWS <= runs[TP_LANES - 1].count) {
            stage_adjacent(bytes, runs[0], first, staged);
        } else {
            for (int lane = 0; lane < TP_LANES; lane++) {
                stage_column(bytes, runs[lane], lane, first, staged);
            }
        }
        for (int i = 0; factors && sweep->width == 1 && i < rows_from(first, sweep->in.length);
             i++) {
            staged[i].factor = splat_factor(factors[first + i]);
        }
        for (int lane = 0; factors && sweep->width > 1 && lane < TP_LANES; lane++) {
            for (int i = 0; i < rows_from(first, runs[lane].count); i++) {
                stage_factor(factors[tp_sample_at(sweep, columns[lane], first + i)], lane,
                             &staged[i]);
            }
        }
        for (int i = 0; i < rows_from(first, rows); i++) {
            tp_unpack_sample(sweep, shape, bits, polarisations, staged[i].words,
                             factors ? &staged[i].factor : NULL, tile, first + i);
        }
    }
}

TP_INLINE void write_bin(int planes, size_t plane_stride, const staged_row *row, int lane,
                         float *to)
{
    for (int plane = 0; plane < planes; plane++) {
        memcpy(to + plane * plane_stride, &row->lanes[plane][lane], sizeof *to);
    }
}

TP_INLINE void write_column(int planes, const tp_sweep_output *out, tp_column column,
                            tp_bin_run bins, int lane, int first, const staged_row *staged)
{
    const int rows = rows_from(first, bins.count);
    /* Between two sweeps, a column is one run of memory. */
    if (planes == 4 && out->is_transposed) {
        float *to = tp_bin_address(out, column, bins.first + first);
        for (int i = 0; first + 3 * ROWS <= bins.count && i < 4 * ROWS; i += 16) {
            __builtin_prefetch(to + 4 * 2 * ROWS + i, 1);
        }
        for (int i = 0; i < rows; i++) {
            write_bin(planes, 1, &staged[i], lane, to + 4 * i);
        }
        return;
    }
    for (int i = 0; i < rows; i++) {
        float *to = tp_bin_address(out, column, bins.first + (first + i) * bins.step);
        if (planes == 4 && tp_planes_adjoin(out)) {
            write_bin(planes, 1, &staged[i], lane, to);
        } else {
            write_bin(planes, out->layout.plane, &staged[i], lane, to);
        }
    }
}

/* Writes all lanes of a row, whose bins follow one another unless the shift wraps among them. */
TP_INLINE void write_adjacent(int planes, const tp_sweep_output *out, tp_column column, int bin,
                              const staged_row *row)
{
    float *to = tp_bin_address(out, column, bin);
    if (out->layout.bin == 1 &&
        tp_bin_address(out, column, bin + TP_LANES - 1) == to + TP_LANES - 1) {
        for (int plane = 0; plane < planes; plane++) {
            memcpy(to + plane * out->layout.plane, row->lanes[plane], sizeof(tp_vf));
        }
        return;
    }
    for (int lane = 0; lane < TP_LANES; lane++) {
        write_bin(planes, out->layout.plane, row, lane, tp_bin_address(out, column, bin + lane));
    }
}

TP_INLINE void store_sums(int planes, bool has_factors, const tp_sweep *sweep,
                          const tp_tile_shape *shape, const tp_column *columns,
                          const tp_complex *tile)
{
    const tp_sweep_output out = sweep->out; /* which no store can change */
    const bool is_packed = are_adjacent(columns) && tp_writes_across(sweep);
    tp_bin_run bins[TP_LANES];
    for (int lane = 0; lane < TP_LANES; lane++) {
        bins[lane] = tp_find_bins(sweep, columns[lane]);
    }
    staged_row staged[ROWS];
    for (int first = 0; first < shape->slice; first += ROWS) {
        for (int i = first + ROWS; is_packed && i < first + 2 * ROWS && i < bins[0].count; i++) {
            __builtin_prefetch(tp_bin_address(&out, columns[0], bins[0].first + i * bins[0].step),
                               1, 2);
        }
        for (int i = 0; has_factors && sweep->width == 1 && i < ROWS; i++) {
            staged[i].factor = splat_factor(out.factor[first + i < out.length ? first + i : 0]);
        }
        for (int lane = 0; has_factors && sweep->width > 1 && lane < TP_LANES; lane++) {
            const tp_bin_run own = bins[lane];
            for (int i = 0; i < ROWS; i++) {
                const int bin = first + i < own.count ? own.first + (first + i) * own.step : 0;
                stage_factor(out.factor[bin], lane, &staged[i]);
            }
        }
        for (int i = 0; i < rows_from(first, shape->slice); i++) {
            for (int pair = 0; 2 * pair < planes; pair++) {
                staged[i].pairs[pair] =
                    tp_finish_pair(sweep, shape, tile, sweep->plan.rows[first + i], pair,
                                   has_factors ? &staged[i].factor : NULL);
            }
        }
        const bool is_whole = is_packed && first + ROWS <= bins[TP_LANES - 1].count;
        for (int i = 0; is_whole && i < ROWS; i++) {
            write_adjacent(planes, &out, columns[0], bins[0].first + (first + i) * bins[0].step,
                           &staged[i]);
        }
        for (int lane = 0; !is_whole && lane < TP_LANES; lane++) {
            write_column(planes, &out, columns[lane], bins[lane], lane, first, staged);
        }
    }
}

static void sweep_tile(const tp_sweep *restrict sweep, uint32_t first, tp_complex *restrict tile)
{
    const tp_tile_shape shape = tp_shape_tile(sweep, 1);
    tp_tile_shape kept = shape;
    kept.slice = sweep->plan.filter ? sweep->out.length : shape.slice;
    tp_column columns[TP_LANES];
    for (int lane = 0; lane < TP_LANES; lane++) {
        columns[lane] = tp_find_column(sweep, first + lane);
    }
    for (int turn = 0; turn < shape.turns; turn++) {
        TP_CALL_FOR_FORMAT(sweep, load_tile, sweep, &shape, columns, turn, tile)
        tp_transform_columns(&sweep->plan, false, tile, shape.cells);
        if (sweep->plan.filter) {
            tp_transform_columns(&sweep->plan, true, tile, shape.cells);
        }
        tp_detect_turn(sweep, &kept, turn, tile);
    }
    TP_CALL_FOR_PLANES(sweep, store_sums, sweep, &kept, columns, tile)
}

bool TP_FOR_ISA(tp_run_sweep)(const tp_sweep *sweep, int threads)
{
    const uint32_t columns = tp_count_columns(sweep);
    bool is_done = true;
#pragma omp parallel num_threads(threads) reduction(&& : is_done)
    {
        tp_complex *tile = aligned_alloc(sizeof *tile, tp_shape_tile(sweep, 1).room * sizeof *tile);
        is_done = tile;
#pragma omp for schedule(guided)
        for (uint32_t first = 0; first < columns; first += TP_LANES) {
            if (tile) {
                sweep_tile(sweep, first, tile);
            }
        }
        free(tile);
    }
    return is_done;
}

static int run_from(size_t first, size_t end)
{
    return end - first < TP_LONGEST_RUN ? (int)(end - first) : TP_LONGEST_RUN;
}

void TP_FOR_ISA(tp_run_integration)(const tp_integration *job, int threads)
{
    const size_t rows = tp_integration_rows(job);
#pragma omp parallel for num_threads(threads) collapse(2)
    for (size_t row = 0; row < rows; row++) {
        for (size_t bin = 0; bin < job->bins; bin += TP_LONGEST_RUN) {
            tp_integrate(job, row, bin, run_from(bin, job->bins));
        }
    }
}

void TP_FOR_ISA(tp_run_antenna_sum)(const tp_antenna_sum *job, int threads)
{
#pragma omp parallel for num_threads(threads) collapse(2)
    for (size_t row = 0; row < job->rows; row++) {
        for (size_t value = 0; value < job->values; value += TP_LONGEST_RUN) {
            tp_sum_antennas(job, row, value, run_from(value, job->values));
        }
    }
}
