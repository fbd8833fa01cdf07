/* Direct sums and matrix products, in tiles that stay in registers. */
#include "kernels/cpu/stages.h"
#include "kernels/math/integers.h"
#include "kernels/math/vectors.h"

/* A panel of the chip meets a panel of lags within the first-level cache. */
enum {
    TILE = 3, /* lags each way */
    PANEL_WIDTH = 64,
    PANEL_HEIGHT = 32,
    PANEL_LAGS = 16 * TILE,
    MARGIN = TILE - 1,
    WINDOW_WIDTH = PANEL_WIDTH + PANEL_LAGS,
};

typedef struct panel {
    alignas(64) float chip[MARGIN + PANEL_HEIGHT + MARGIN][PANEL_WIDTH];
    alignas(64) float window[PANEL_HEIGHT + PANEL_LAGS][WINDOW_WIDTH];
    float sums[PANEL_LAGS][PANEL_LAGS];
} panel;

/* Copies what a source has of `to`, from (left, top) on, and zeroes the rest. */
static void fill(float *to, tp_extent to_size, const float *from, tp_extent size, int left, int top,
                 int rows)
{
    for (int y = 0; y < to_size.height; y++, to += to_size.width) {
        int kept = 0;
        if (y < rows && top + y < size.height) {
            kept = tp_min_int(size.width - left, to_size.width);
            memcpy(to, from + (size_t)(top + y) * size.width + left, kept * sizeof *to);
        }
        memset(to + kept, 0, (to_size.width - kept) * sizeof *to);
    }
}

/* Lanes run along the chip, so no count of lags wastes any. A row of the window serves all the
 * tile's rows of lags, each with another row of the chip. */
static void add_tile(panel *p, tp_extent part, int u, int v)
{
    tp_vf sums[TILE][TILE] = {0};
    for (int y = 0; y < part.height + MARGIN; y++) {
        for (int x = 0; x < part.width; x += TP_LANES) {
            TP_UNROLL
            for (int i = 0; i < TILE; i++) {
                const tp_vf window = tp_load(&p->window[v + y][u + x + i]);
                TP_UNROLL
                for (int j = 0; j < TILE; j++) {
                    sums[j][i] += window * tp_load(&p->chip[MARGIN + y - j][x]);
                }
            }
        }
    }
    TP_UNROLL
    for (int i = 0; i < TILE * TILE; i++) {
        p->sums[v + i / TILE][u + i % TILE] += tp_lane_sum(sums[i / TILE][i % TILE]);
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
    memset(p.chip, 0, MARGIN * sizeof p.chip[0]);
    for (int top = 0; top < job->chip.height; top += PANEL_HEIGHT) {
        for (int left = 0; left < job->chip.width; left += PANEL_WIDTH) {
            const tp_extent part = {tp_min_int(job->chip.width - left, PANEL_WIDTH),
                                    tp_min_int(job->chip.height - top, PANEL_HEIGHT)};
            fill(p.chip[MARGIN], (tp_extent){PANEL_WIDTH, part.height + MARGIN}, chip, job->chip,
                 left, top, part.height);
            const int rows = part.height + TILE * tp_cells_along(lags.height, TILE) - 1;
            fill(p.window[0], (tp_extent){WINDOW_WIDTH, rows}, window, job->window, left + first_u,
                 top + first_v, rows);
            for (int v = 0; v < lags.height; v += TILE) {
                for (int u = 0; u < lags.width; u += TILE) {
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

static void multiply_rows(tp_products job, int index, int top)
{
    const float *left = row_of(job.left, index, top);
    for (int x = 0; x < job.columns; x += TP_LANES) {
        tp_vf sums[TP_PRODUCT_TILE] = {0};
        for (int k = 0; k < job.depth; k++) {
            const tp_vf right = tp_load(row_of(job.right, index, k) + x);
            TP_UNROLL
            for (int y = 0; y < TP_PRODUCT_TILE; y++) {
                sums[y] += left[(ptrdiff_t)y * job.left.row_stride + k] * right;
            }
        }
        TP_UNROLL
        for (int y = 0; y < TP_PRODUCT_TILE; y++) {
            tp_write_some(row_of(job.out, index, top + y) + x, sums[y], job.columns - x);
        }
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
