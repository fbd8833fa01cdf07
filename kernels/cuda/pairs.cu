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

// In shared memory each warp has this, and then its correlated planes.
template <tp_layout Layout>
struct WarpHeader {
    Windows<Layout> windows[Placements<Layout>::most_steps];
    StoredFragment surface;
};

template <tp_layout Layout>
TP_HOST_INLINE int bytes_per_warp(const tp_pass &pass)
{
    return sizeof(WarpHeader<Layout>) + pass.cameras * pass.correlated_planes * sizeof(SharedBins);
}

template <tp_layout Layout>
__global__ void __launch_bounds__(32 * most_warps, resident_warps / most_warps)
    pairs_kernel(const __grid_constant__ tp_pass pass, const tp_cuda_tables *tables, Wants wants)
{
    constexpr int colours = colours_of(Layout);
    extern __shared__ uint4 shared_words[];
    auto *header = reinterpret_cast<WarpHeader<Layout> *>(
        shared_words + warp_index() * (bytes_per_warp<Layout>(pass) / sizeof(uint4)));
    auto *planes = reinterpret_cast<SharedBins *>(header + 1);
    Placements<Layout> placements(header->windows);

    // Neighbouring tiles are in hand at the same time, since they share pixels and kernels.
    const int stride = static_cast<int>(gridDim.x * blockDim.y);
    int step = 0;
    for (int tile = static_cast<int>(blockIdx.x * blockDim.y) + warp_index();
         tile < pass.tile_count; tile += stride) {
        const Matrix forward = tables->forward.load();
        for (int camera = 0; camera < pass.cameras; camera++) {
            if (placements.is_due(step)) {
                const int ahead = camera + lane_g(), later = tile + ahead / pass.cameras * stride;
                placements.find(pass, ahead % pass.cameras, later < pass.tile_count ? later : -1);
            }
            const Windows<Layout> windows = placements.get(step++);

            Samples<Layout> samples;
            if (!wants(Wants::stored_spectra)) {
                samples.read(pass, camera, windows);
            }
            Bins z[colours];
            find_spectra(pass, wants, forward, camera, tile, windows, samples, z);
            if (wants(Wants::spectra)) {
                write_spectra<colours>(pass, camera, tile, z);
            }
            share_spectra<colours>(pass, wants, z, camera, planes);
        }
        const SurfaceWriter writer(pass, wants, *tables, header->surface);
        correlate_pairs<colours>(pass, wants, writer, planes, tile, 0, pass.pair_count, 1);
    }
}

template <tp_layout Layout>
cudaError_t launch(const tp_gpu &gpu, const tp_pass &pass)
{
    const auto kernel = pairs_kernel<Layout>;
    const size_t warp_bytes = bytes_per_warp<Layout>(pass);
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
