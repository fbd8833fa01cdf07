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

struct Launch {
    void (*kernel)(tp_search, int);
    int columns_per_warp;
};

// Two of the steps have a kernel for each count of vectors, with no more registers than that needs.
template <int Vectors>
struct Steps {
    TP_INLINE static void tp_walk(const tp_search *search, tp_cell cell)
    {
        tp_walk_vectors(search, cell, Vectors);
    }

    TP_INLINE static void tp_choose(const tp_search *search, tp_cell cell)
    {
        tp_choose_vectors(search, cell, Vectors);
    }

    static Launch find(tp_step step)
    {
#define LIST_KERNEL(name, by_vector)                                                               \
    {step_kernel<tp_##name, by_vector>, (by_vector) ? TP_WIDTH : 1},
        const Launch launches[] = {TP_SEARCH_STEPS(LIST_KERNEL)};
        return launches[step];
    }
};

constexpr Launch (*finders[TP_MOST_VECTORS + 1])(tp_step) = {
    Steps<1>::find, Steps<1>::find, Steps<2>::find, Steps<3>::find, Steps<4>::find,
    Steps<6>::find, Steps<6>::find, Steps<8>::find, Steps<8>::find};

} // namespace

cudaError_t tp_launch_step(const tp_gpu *gpu, const tp_search *search, tp_step step, tp_grid grid)
{
    const Launch launch = finders[tp_count_vectors(search)](step);
    const int per_block = warps * launch.columns_per_warp;
    const dim3 blocks((grid.columns + per_block - 1) / per_block, grid.rows, grid.layers);
    launch.kernel<<<blocks, dim3(32, warps), 0, gpu->stream>>>(*search, grid.columns);
    return cudaGetLastError();
}
