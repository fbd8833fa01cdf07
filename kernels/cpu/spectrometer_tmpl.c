/* The spectrometer. A thread takes a tile of a sweep, whose columns are the lanes. */
#include <stdlib.h>

#include "kernels/cpu/stages.h"
#include "kernels/math/spectrometer/sums.h"
#include "kernels/math/spectrometer/sweep.h"

/* Rows change between memory's order and the lanes' this many at a time. */
enum { ROWS = 16, PREFETCHED_ROWS = 16 };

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

static int rows_from(const tp_sweep *sweep, int first)
{
    const int left = sweep->plan.length.value - first;
    return left < ROWS ? left : ROWS;
}

TP_INLINE void stage_factor(tp_factor factor, int lane, staged_row *row)
{
    row->factor_lanes[0][lane] = factor.re;
    row->factor_lanes[1][lane] = factor.im;
}

TP_INLINE void stage_sample(const char *from, int bytes, int lane, staged_row *row)
{
    int32_t words[4] = {0};
    memcpy(words, from, bytes);
    for (int i = 0; i < (bytes + 3) / 4; i++) {
        row->lanes[i][lane] = words[i];
    }
}

TP_INLINE void stage_samples(const tp_sweep *sweep, int bytes, tp_column column, int lane,
                             int segment, int first, staged_row *staged)
{
    static const char zeros[16];
    const int rows = rows_from(sweep, first);
    const size_t step = (size_t)sweep->width * sweep->in.sample_bytes;
    if (!sweep->in.factor && tp_sample_at(sweep, column, segment, first + rows - 1) >= 0) {
        const char *from =
            tp_sample_address(sweep, column, segment, tp_sample_at(sweep, column, segment, first));
        for (int i = 0; i < rows; i++) {
            stage_sample(from + i * step, bytes, lane, &staged[i]);
        }
        return;
    }
    for (int i = 0; i < rows; i++) {
        const int sample = tp_sample_at(sweep, column, segment, first + i);
        stage_sample(sample < 0 ? zeros : tp_sample_address(sweep, column, segment, sample), bytes,
                     lane, &staged[i]);
        if (sweep->in.factor) {
            stage_factor(sweep->in.factor[sample < 0 ? 0 : sample], lane, &staged[i]);
        }
    }
}

/* Whether the columns are neighbours in one matrix. */
static bool are_adjacent(const tp_column *columns)
{
    return columns[TP_LANES - 1].x == columns[0].x + TP_LANES - 1 && TP_LANES > 1;
}

TP_INLINE void stage_adjacent(const tp_sweep *sweep, int bytes, tp_column column, int first,
                              staged_row *staged)
{
    const size_t step = (size_t)sweep->width * bytes;
    const char *from = tp_sample_address(sweep, column, 0, tp_sample_at(sweep, column, 0, first));
    const bool has_more = first + ROWS + PREFETCHED_ROWS <= sweep->plan.length.value;
    for (int i = 0; i < rows_from(sweep, first); i++, from += step) {
        /* Rows are pages apart, which the processor does not foresee. */
        for (int line = 0; has_more && line < bytes * TP_LANES; line += 64) {
            __builtin_prefetch(from + PREFETCHED_ROWS * step + line);
        }
        for (int lane = 0; lane < TP_LANES; lane++) {
            stage_sample(from + lane * bytes, bytes, lane, &staged[i]);
        }
    }
}

TP_INLINE void load_tile(int bits, int polarisations, const tp_sweep *sweep,
                         const tp_tile_shape *shape, const tp_column *columns, int turn,
                         tp_complex *tile)
{
    const int bytes = bits / 4 * polarisations;
    const bool is_packed =
        are_adjacent(columns) && !sweep->in.factor && bytes == sweep->in.sample_bytes;
    for (int segment = 0; segment < sweep->depth.value; segment++) {
        for (int first = 0; first < shape->slice; first += ROWS) {
            staged_row staged[ROWS];
            if (is_packed) {
                stage_adjacent(sweep, bytes, columns[0], first, staged);
            }
            for (int lane = 0; !is_packed && lane < TP_LANES; lane++) {
                stage_samples(sweep, bytes, columns[lane], lane,
                              turn * sweep->depth.value + segment, first, staged);
            }
            for (int i = 0; i < rows_from(sweep, first); i++) {
                tp_unpack_sample(sweep, shape, bits, polarisations, staged[i].words,
                                 &staged[i].factor, tile, segment * shape->slice + first + i);
            }
        }
    }
}

TP_INLINE void write_bin(const tp_sweep *sweep, int planes, tp_column column, int lane, int k,
                         const staged_row *row)
{
    const int bin = tp_bin_at(sweep, column, k);
    if (bin >= 0) {
        float *to = tp_bin_address(&sweep->out, column, bin);
        for (int plane = 0; plane < planes; plane++) {
            memcpy(to + plane * sweep->out.layout.plane, &row->lanes[plane][lane], sizeof *to);
        }
    }
}

TP_INLINE void store_sums(int planes, const tp_sweep *sweep, const tp_tile_shape *shape,
                          const tp_column *columns, const tp_complex *tile)
{
    for (int first = 0; first < shape->slice; first += ROWS) {
        const int rows = rows_from(sweep, first);
        staged_row staged[ROWS];
        for (int lane = 0; sweep->out.factor && lane < TP_LANES; lane++) {
            for (int i = 0; i < rows; i++) {
                const int bin = tp_bin_at(sweep, columns[lane], first + i);
                stage_factor(sweep->out.factor[bin < 0 ? 0 : bin], lane, &staged[i]);
            }
        }
        for (int i = 0; i < rows; i++) {
            for (int pair = 0; 2 * pair < planes; pair++) {
                staged[i].pairs[pair] = tp_finish_pair(
                    sweep, shape, tile, sweep->plan.rows[first + i], pair, &staged[i].factor);
            }
        }
        for (int i = 0; tp_writes_across(sweep) && i < rows; i++) {
            for (int lane = 0; lane < TP_LANES; lane++) {
                write_bin(sweep, planes, columns[lane], lane, first + i, &staged[i]);
            }
        }
        for (int lane = 0; !tp_writes_across(sweep) && lane < TP_LANES; lane++) {
            for (int i = 0; i < rows; i++) {
                write_bin(sweep, planes, columns[lane], lane, first + i, &staged[i]);
            }
        }
    }
}

static void sweep_tile(const tp_sweep *restrict sweep, uint32_t first, tp_complex *restrict tile)
{
    const tp_tile_shape shape = tp_shape_tile(sweep, 1);
    tp_column columns[TP_LANES];
    for (int lane = 0; lane < TP_LANES; lane++) {
        columns[lane] = tp_find_column(sweep, first + lane);
    }
    for (int turn = 0; turn < shape.turns; turn++) {
        TP_CALL_FOR_FORMAT(sweep, load_tile, sweep, &shape, columns, turn, tile)
        tp_take_turn(sweep, &shape, turn, tile);
    }
    if (sweep->out.planes == 1) {
        store_sums(1, sweep, &shape, columns, tile);
    } else if (sweep->out.planes == 2) {
        store_sums(2, sweep, &shape, columns, tile);
    } else {
        store_sums(4, sweep, &shape, columns, tile);
    }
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
