/* Direct sums and matrix products, in tiles that stay in registers. */
#include "kernels/cpu/stages.h"
#include "kernels/math/integers.h"
#include "kernels/math/vectors.h"

/* AVX-512 has twice the registers, so its tiles are twice as large. */
enum { WIDE = TP_LANES == 16 ? 2 : 1 };

/* A panel of the chip meets a panel of lags within the first-level cache. */
enum {
    TILE_WIDTH = 3, /* in lags */
    TILE_HEIGHT = 3 * WIDE,
    PANEL_WIDTH = 64,
    PANEL_HEIGHT = 32,
    PANEL_LAGS = 48, /* a multiple of both of the tile's sides */
    WINDOW_WIDTH = PANEL_WIDTH + PANEL_LAGS,
};

typedef struct panel {
    alignas(64) float chip[PANEL_HEIGHT][PANEL_WIDTH];
    alignas(64) float window[PANEL_HEIGHT + PANEL_LAGS][WINDOW_WIDTH];
    float sums[PANEL_LAGS][PANEL_LAGS];
} panel;

/* Copies what a source has of `to`, from (left, top) on, and zeroes the rest. */
static void fill(float *to, tp_extent to_size, const float *from, tp_extent size, int left, int top)
{
    for (int y = 0; y < to_size.height; y++, to += to_size.width) {
        int kept = 0;
        if (top + y < size.height) {
            kept = tp_min_int(size.width - left, to_size.width);
            memcpy(to, from + (size_t)(top + y) * size.width + left, kept * sizeof *to);
        }
        memset(to + kept, 0, (to_size.width - kept) * sizeof *to);
    }
}

/* Lanes run along the chip, so no count of lags wastes any. A row of the window serves all the
 * tile's rows of lags, each with another row of the chip. At an end, some of those are missing. */
TP_INLINE void add_row(const panel *p, tp_extent part, const float *window, int y, bool is_at_end,
                       tp_vf sums[TILE_HEIGHT][TILE_WIDTH])
{
    for (int x = 0; x < part.width; x += TP_LANES) {
        TP_UNROLL
        for (int j = 0; j < TILE_HEIGHT; j++) {
            if (is_at_end && (y < j || y - j >= part.height)) {
                continue;
            }
            TP_UNROLL
            for (int i = 0; i < TILE_WIDTH; i++) {
                sums[j][i] += tp_load(window + x + i) * tp_load(&p->chip[y - j][x]);
            }
        }
    }
}

static void add_tile(panel *p, tp_extent part, int u, int v)
{
    tp_vf sums[TILE_HEIGHT][TILE_WIDTH] = {0};
    for (int y = 0; y < part.height + TILE_HEIGHT - 1; y++) {
        if (y < TILE_HEIGHT - 1 || y >= part.height) {
            add_row(p, part, &p->window[v + y][u], y, true, sums);
        } else {
            add_row(p, part, &p->window[v + y][u], y, false, sums);
        }
    }
    TP_UNROLL
    for (int j = 0; j < TILE_HEIGHT; j++) {
        TP_UNROLL
        for (int i = 0; i < TILE_WIDTH; i++) {
            p->sums[v + j][u + i] += tp_lane_sum(sums[j][i]);
        }
    }
}

static void sum_panel(const tp_sums *job, size_t index, int first_u, int first_v)
{
    const float *chip = job->chips + index * job->chip.width * job->chip.height;
    const float *window = job->windows + index * job->window.width * job->window.height;
    const tp_extent lags = {tp_min_int(job->lags.width - first_u, PANEL_LAGS),
                            tp_min_int(job->lags.height - first_v, PANEL_LAGS)};
    panel p;
    memset(p.sums, 0, sizeof p.sums);
    for (int top = 0; top < job->chip.height; top += PANEL_HEIGHT) {
        for (int left = 0; left < job->chip.width; left += PANEL_WIDTH) {
            const tp_extent part = {tp_min_int(job->chip.width - left, PANEL_WIDTH),
                                    tp_min_int(job->chip.height - top, PANEL_HEIGHT)};
            fill(p.chip[0], (tp_extent){PANEL_WIDTH, part.height}, chip, job->chip, left, top);
            const int rows =
                part.height + TILE_HEIGHT * tp_cells_along(lags.height, TILE_HEIGHT) - 1;
            fill(p.window[0], (tp_extent){WINDOW_WIDTH, rows}, window, job->window, left + first_u,
                 top + first_v);
            for (int v = 0; v < lags.height; v += TILE_HEIGHT) {
                for (int u = 0; u < lags.width; u += TILE_WIDTH) {
                    add_tile(&p, part, u, v);
                }
            }
        }
    }
    for (int v = 0; v < lags.height; v++) {
        memcpy(job->sums + (index * job->lags.height + first_v + v) * job->lags.width + first_u,
               p.sums[v], lags.width * sizeof(float));
    }
}

void TP_FOR_ISA(tp_sum_directly)(const tp_sums *job, int threads)
{
#pragma omp parallel for num_threads(threads) schedule(static) collapse(3)
    for (int index = 0; index < job->count; index++) {
        for (int v = 0; v < job->lags.height; v += PANEL_LAGS) {
            for (int u = 0; u < job->lags.width; u += PANEL_LAGS) {
                sum_panel(job, index, u, v);
            }
        }
    }
}

static float *row_of(tp_matrices matrices, int index, int row)
{
    return matrices.first + index * matrices.stride + (size_t)row * matrices.row_stride;
}

TP_INLINE void multiply_tile(const tp_products *job, int index, int top, int x, int vectors)
{
    const float *left = row_of(job->left, index, top);
    tp_vf sums[TP_PRODUCT_TILE][WIDE] = {0};
    for (int k = 0; k < job->depth; k++) {
        const float *right = row_of(job->right, index, k) + x;
        TP_UNROLL
        for (int y = 0; y < TP_PRODUCT_TILE; y++) {
            TP_UNROLL
            for (int i = 0; i < vectors; i++) {
                sums[y][i] += left[(ptrdiff_t)y * job->left.row_stride + k] *
                              tp_load(right + (ptrdiff_t)i * TP_LANES);
            }
        }
    }
    TP_UNROLL
    for (int y = 0; y < TP_PRODUCT_TILE; y++) {
        TP_UNROLL
        for (int i = 0; i < vectors; i++) {
            const int first = x + i * TP_LANES;
            tp_write_some(row_of(job->out, index, top + y) + first, sums[y][i],
                          job->columns - first);
        }
    }
}

static void multiply_rows(tp_products job, int index, int top)
{
    int x = 0;
    for (; x + (WIDE - 1) * TP_LANES < job.columns; x += WIDE * TP_LANES) {
        multiply_tile(&job, index, top, x, WIDE);
    }
    if (x < job.columns) {
        multiply_tile(&job, index, top, x, 1);
    }
}

void TP_FOR_ISA(tp_multiply_matrices)(const tp_products *job, int threads)
{
#pragma omp parallel for num_threads(threads) schedule(static) collapse(2)
    for (int index = 0; index < job->count; index++) {
        for (int top = 0; top < job->rows; top += TP_PRODUCT_TILE) {
            multiply_rows(*job, index, top);
        }
    }
}
