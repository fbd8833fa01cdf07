// Products of small matrices. A thread makes one tile, and the cache does the sharing.
#include "kernels/cuda/launch.h"

namespace
{

constexpr int threads = 128;
constexpr int tile = TP_PRODUCT_TILE;

struct alignas(16) four {
    float at[4];
};

__device__ four *four_at(const tp_matrices &matrices, int index, int row, int column)
{
    return reinterpret_cast<four *>(matrices.first + index * matrices.stride +
                                    static_cast<size_t>(row) * matrices.row_stride + column);
}

// A tile's columns are four from each half of the row, so that a warp's loads are contiguous.
__global__ void __launch_bounds__(threads, 3) product_kernel(const tp_products job)
{
    const int across = job.columns / tile, down = job.rows / tile;
    const int id = static_cast<int>(blockIdx.x * threads + threadIdx.x);
    const int x = id % across * 4, top = id / across % down * tile, index = id / across / down;
    if (index >= job.count) {
        return;
    }
    const four *left = four_at(job.left, index, top, 0), *right = four_at(job.right, index, 0, x);
    const ptrdiff_t left_stride = job.left.row_stride / 4, right_stride = job.right.row_stride / 4;
    four sums[tile][2] = {};
    for (int k = 0; k < job.depth; k += 4, left++) {
        four a[tile];
#pragma unroll
        for (int y = 0; y < tile; y++) {
            a[y] = left[y * left_stride];
        }
#pragma unroll
        for (int i = 0; i < 4; i++, right += right_stride) {
            const four b[2] = {right[0], right[across]};
#pragma unroll
            for (int y = 0; y < tile; y++) {
#pragma unroll
                for (int j = 0; j < tile; j++) {
                    sums[y][j / 4].at[j % 4] += a[y].at[i] * b[j / 4].at[j % 4];
                }
            }
        }
    }
#pragma unroll
    for (int y = 0; y < tile; y++) {
        four *out = four_at(job.out, index, top + y, x);
        out[0] = sums[y][0];
        out[across] = sums[y][1];
    }
}

} // namespace

cudaError_t tp_launch_product(const tp_gpu *gpu, const tp_products *job)
{
    const int tiles = job->count * (job->rows / tile) * (job->columns / tile);
    product_kernel<<<tp_cells_along(tiles, threads), threads, 0, gpu->stream>>>(*job);
    return cudaGetLastError();
}
