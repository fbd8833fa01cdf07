// Runs a step of the search over its grid, with a warp for each call.
#include "kernels/cuda/launch.h"
#include "kernels/math/search/choice.h"
#include "kernels/math/search/rectify.h"
#include "kernels/math/search/results.h"

namespace
{

constexpr int warps = 4;

template <void (*Step)(const tp_search *, tp_cell), bool ByVector>
__global__ void __launch_bounds__(32 * warps)
    step_kernel(const __grid_constant__ tp_search search, int columns)
{
    // The shuffle tells the compiler that the whole warp has the same value.
    const int warp = __shfl_sync(0xffffffffU, static_cast<int>(threadIdx.y), 0);
    const int x = (static_cast<int>(blockIdx.x) * warps + warp) * (ByVector ? TP_WIDTH : 1);
    if (x < columns) {
        Step(&search, {x, static_cast<int>(blockIdx.y), static_cast<int>(blockIdx.z)});
    }
}

} // namespace

cudaError_t tp_launch_step(const tp_gpu *gpu, const tp_search *search, tp_step step, tp_grid grid)
{
#define LIST_KERNEL(name, by_vector)                                                               \
    {step_kernel<tp_##name, by_vector>, (by_vector) ? TP_WIDTH : 1},
    const struct {
        void (*kernel)(tp_search, int);
        int columns_per_warp;
    } steps[] = {TP_SEARCH_STEPS(LIST_KERNEL)};
    const int per_block = warps * steps[step].columns_per_warp;
    const dim3 blocks((grid.columns + per_block - 1) / per_block, grid.rows, grid.layers);
    steps[step].kernel<<<blocks, dim3(32, warps), 0, gpu->stream>>>(*search, grid.columns);
    return cudaGetLastError();
}
