// Chooses the fused kernel's variant and schedule for a pass.
#include "kernels/cuda/launch.h"
#include "kernels/cuda/tile_kernel.cuh"

namespace
{

using Kernel = void (*)(tp_pass, const tp_cuda_tables *, Schedule);

static_assert(sizeof(tp_pass) + 64 <= 4096, "a pass fits in a kernel's parameters");

bool wants_pixels(const tp_pass &pass)
{
    return pass.images || tp_wants_fusion(&pass);
}

template <tp_layout Layout>
Kernel kernel_for_layout(const tp_pass &pass)
{
    if (pass.matches) {
        return tile_kernel<Layout, Work::match, 0>;
    }
    if (!wants_pixels(pass)) {
        return pass.cameras == 4 ? tile_kernel<Layout, Work::correlate, 4>
                                 : tile_kernel<Layout, Work::correlate, 0>;
    }
    return pass.cameras == 2   ? tile_kernel<Layout, Work::pixels, 2>
           : pass.cameras == 4 ? tile_kernel<Layout, Work::pixels, 4>
                               : tile_kernel<Layout, Work::pixels, 0>;
}

Kernel kernel_for(const tp_pass &pass)
{
    return pass.layout == TP_LAYOUT_MONO  ? kernel_for_layout<TP_LAYOUT_MONO>(pass)
           : pass.layout == TP_LAYOUT_RGB ? kernel_for_layout<TP_LAYOUT_RGB>(pass)
                                          : kernel_for_layout<TP_LAYOUT_BAYER>(pass);
}

size_t shared_bytes(const tp_pass &pass)
{
    const size_t planes = pass.colours == 1 ? sizeof(CameraPlanes<1>) : sizeof(CameraPlanes<3>);
    return sizeof(SharedHeader) + correlated_plane_count(pass) * sizeof(SharedBins) +
           (wants_pixels(pass) ? pass.cameras * planes : 0);
}

int divide_up(int a, int b)
{
    return (a + b - 1) / b;
}

// Long runs repeat fewer tiles; short ones fill the last wave of blocks better.
int choose_run_length(int length, int rows, int resident_blocks)
{
    constexpr int start_cost = 2, longest = 48; // in tiles
    int best = 1;
    long best_cost = LONG_MAX;
    for (int run = 1; run <= longest; run++) {
        const long waves = divide_up(rows * divide_up(length, run), resident_blocks);
        if (waves * (run + start_cost) < best_cost) {
            best_cost = waves * (run + start_cost);
            best = run;
        }
    }
    return best;
}

cudaError_t launch(const tp_gpu &gpu, const tp_pass &pass)
{
    const Kernel kernel = kernel_for(pass);
    const size_t shared = shared_bytes(pass);
    int blocks_each = 0;
    cudaError_t result = cudaFuncSetAttribute(kernel, cudaFuncAttributeMaxDynamicSharedMemorySize,
                                              static_cast<int>(gpu.shared_bytes));
    if (result == cudaSuccess) {
        result = cudaOccupancyMaxActiveBlocksPerMultiprocessor(&blocks_each, kernel,
                                                               32 * pass.cameras, shared);
    }

    const bool overlaps = tp_wants_overlap_add(&pass);
    const int length = overlaps ? pass.tiles_x : pass.tile_count;
    for (int parity = 0; parity <= overlaps && length > 0 && result == cudaSuccess; parity++) {
        const int rows = overlaps ? (pass.tiles_y + 1 - parity) / 2 : 1;
        const int run = choose_run_length(length, rows, max(blocks_each, 1) * gpu.multiprocessors);
        kernel<<<dim3(divide_up(length, run), rows), dim3(32, pass.cameras), shared, gpu.stream>>>(
            pass, gpu.tables, {run, parity});
        result = cudaGetLastError();
    }
    return result;
}

} // namespace

cudaError_t tp_launch_pass(const tp_gpu *gpu, const tp_pass *pass)
{
    if (shared_bytes(*pass) <= gpu->shared_bytes) {
        return launch(*gpu, *pass);
    }
    // Many colour cameras on a small GPU: pairs and pixels each convert for themselves.
    tp_pass pairs = *pass, pixels = *pass;
    pairs.images = pairs.texture = pairs.weights = nullptr;
    pairs.texture_tiles = pairs.weight_tiles = pairs.spectra = nullptr;
    pixels.correlation = pixels.cross_spectra = nullptr;
    const cudaError_t result = launch(*gpu, pairs);
    return result == cudaSuccess ? launch(*gpu, pixels) : result;
}
