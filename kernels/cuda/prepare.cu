// Runs a step of the preparation over its grid, with a thread for each column.
#include "kernels/cuda/launch.h"
#include "kernels/math/preparation/lag.h"

namespace
{

constexpr int threads = 256;
constexpr int resident_blocks = 4; // on a multiprocessor; this sets their number of registers

// The warps of a block take neighbouring rows, which share most of what they read.
template <void (*Step)(const tp_preparation *, tp_cell), bool ByVector>
__global__ void __launch_bounds__(threads, resident_blocks)
    prepare_kernel(const __grid_constant__ tp_preparation work, tp_grid grid)
{
    const int x = static_cast<int>(blockIdx.x * blockDim.x + (ByVector ? 0 : threadIdx.x));
    const int y = static_cast<int>(blockIdx.y * blockDim.y + threadIdx.y);
    if (x < grid.columns && y < grid.rows) {
        Step(&work, {x, y, static_cast<int>(blockIdx.z)});
    }
}

} // namespace

cudaError_t tp_launch_preparation(const tp_gpu *gpu, const tp_preparation *work,
                                  tp_preparation_step step, tp_grid grid)
{
#define LIST_KERNEL(name, by_vector)                                                               \
    {prepare_kernel<tp_##name, by_vector>, (by_vector) ? TP_WIDTH : threads},
    const struct {
        void (*kernel)(tp_preparation, tp_grid);
        int columns;
    } steps[] = {TP_PREPARATION_STEPS(LIST_KERNEL)};
    const int columns = steps[step].columns, rows = threads / columns;
    const dim3 blocks((grid.columns + columns - 1) / columns, (grid.rows + rows - 1) / rows,
                      grid.layers);
    steps[step].kernel<<<blocks, dim3(columns, rows), 0, gpu->stream>>>(*work, grid);
    return cudaGetLastError();
}
