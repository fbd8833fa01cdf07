// Correlation surfaces from stored cross-spectra, a warp for each.
#include "kernels/cuda/correlate.cuh"
#include "kernels/cuda/launch.h"

namespace
{

constexpr int warps = 8;

__global__ void surfaces_kernel(const __grid_constant__ tp_pass pass, const tp_cuda_tables *tables,
                                Wants wants)
{
    __shared__ StoredFragment scratch[warps];
    const int warp = warp_index();
    const size_t surface = blockIdx.x * warps + warp;
    if (surface < static_cast<size_t>(pass.tile_count)) {
        const SurfaceWriter writer(pass, wants, *tables, scratch[warp]);
        writer.write(import_bins(pass.stored_spectra + surface * TP_TILE_SIZE),
                     pass.correlation + surface * writer.area + lane_index());
    }
}

} // namespace

cudaError_t tp_launch_surfaces(const tp_gpu *gpu, const tp_pass *pass)
{
    if (pass->tile_count > 0) {
        surfaces_kernel<<<(pass->tile_count + warps - 1) / warps, dim3(32, warps), 0,
                          gpu->stream>>>(*pass, gpu->tables, Wants(*pass));
    }
    return cudaGetLastError();
}
