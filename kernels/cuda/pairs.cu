// The fused kernel for passes that make no pixels. A warp takes a whole tile, one camera after
// another and then every pair, so it never waits for another warp.
#include <algorithm>

#include "kernels/cuda/convert.cuh"
#include "kernels/cuda/correlate.cuh"
#include "kernels/cuda/occupancy.cuh"

namespace
{

constexpr int most_warps = 4;      // in a block
constexpr int resident_warps = 20; // on a multiprocessor; this sets their number of registers

// In shared memory each warp has its correlated planes and then a surface of the same size.
TP_HOST_INLINE int planes_per_warp(const tp_pass &pass)
{
    static_assert(sizeof(StoredFragment) == sizeof(SharedBins));
    return pass.cameras * pass.correlated_planes + 1;
}

template <tp_layout Layout>
__global__ void __launch_bounds__(32 * most_warps, resident_warps / most_warps)
    pairs_kernel(const __grid_constant__ tp_pass pass, const tp_cuda_tables *tables, Wants wants)
{
    constexpr int colours = colours_of(Layout);
    extern __shared__ SharedBins shared_bins[];
    SharedBins *planes = shared_bins + warp_index() * planes_per_warp(pass);
    auto &surface = reinterpret_cast<StoredFragment &>(planes[planes_per_warp(pass) - 1]);

    // Neighbouring tiles are in hand at the same time, since they share pixels and kernels.
    const int stride = static_cast<int>(gridDim.x * blockDim.y);
    Placements<Layout> placements;
    int step = 0;
    for (int tile = static_cast<int>(blockIdx.x * blockDim.y) + warp_index();
         tile < pass.tile_count; tile += stride) {
        const Matrix forward = tables->forward[lane_index()];
        for (int camera = 0; camera < pass.cameras; camera++) {
            if (step == 0) {
                const int ahead = camera + lane_g(), later = tile + ahead / pass.cameras * stride;
                placements.find(pass, ahead % pass.cameras, later < pass.tile_count ? later : -1);
            }
            const Windows<Layout> windows = placements.get(step);
            step = (step + 1) % placements.steps;

            Bins z[colours];
            find_spectra(pass, wants, forward, camera, tile, windows, z);
            if (wants(Wants::spectra)) {
                write_spectra<colours>(pass, camera, tile, z);
            }
            share_spectra<colours>(pass, wants, z, camera, planes);
        }
        const SurfaceWriter writer(pass, *tables, surface);
        correlate_pairs<colours>(pass, wants, writer, planes, tile, 0, 1);
    }
}

template <tp_layout Layout>
cudaError_t launch(const tp_gpu &gpu, const tp_pass &pass)
{
    const auto kernel = pairs_kernel<Layout>;
    const size_t warp_bytes = planes_per_warp(pass) * sizeof(SharedBins);
    const int warps = std::min(most_warps, static_cast<int>(gpu.shared_bytes / warp_bytes));
    const size_t shared_bytes = warps * warp_bytes;
    int resident_blocks;
    const cudaError_t result = prepare(gpu, kernel, warps, shared_bytes, resident_blocks);
    if (result != cudaSuccess || pass.tile_count == 0) {
        return result;
    }
    const int blocks = std::min(divide_up(pass.tile_count, warps), resident_blocks);
    kernel<<<blocks, dim3(32, warps), shared_bytes, gpu.stream>>>(pass, gpu.tables, Wants(pass));
    return cudaGetLastError();
}

} // namespace

cudaError_t tp_launch_pairs(const tp_gpu *gpu, const tp_pass *pass)
{
    return pass->layout == TP_LAYOUT_MONO  ? launch<TP_LAYOUT_MONO>(*gpu, *pass)
           : pass->layout == TP_LAYOUT_RGB ? launch<TP_LAYOUT_RGB>(*gpu, *pass)
                                           : launch<TP_LAYOUT_BAYER>(*gpu, *pass);
}
