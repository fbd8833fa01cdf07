// Refine and track: a warp converts its tile again and again until it settles. Each round reads the
// position that the last one wrote. Accumulate: it converts the tile once, and adds it to its sums.
#include "kernels/cuda/convert.cuh"
#include "kernels/cuda/occupancy.cuh"
#include "kernels/math/accumulated.h"
#include "kernels/math/slant.h"
#include "kernels/math/tracking.h"

namespace
{

// Tiles take different times, so blocks are small and the hardware deals them out.
constexpr int warps = 2;
constexpr int resident_warps = 16; // on a multiprocessor; this sets their number of registers
constexpr int slant_threads = 256;

static_assert(warps * TP_CAMERA_LIMIT * sizeof(SharedBins) <= 48 * 1024,
              "a block's shared memory needs no permission");

TP_INLINE int own_tile()
{
    return static_cast<int>(blockIdx.x) * warps + warp_index();
}

TP_INLINE tp_planes own_planes(const tp_pass &pass, const tp_cuda_tables *tables)
{
    extern __shared__ SharedBins shared_bins[];
    return {shared_bins + warp_index() * pass.cameras, tables};
}

// Returns the cameras that see enough of the tile. A lane reads back only the bins that it wrote.
template <tp_layout Layout>
TP_INLINE unsigned convert_to_luma(const tp_pass &pass, const tp_planes &planes, int tile,
                                   const tp_refiner &refiner = {})
{
    constexpr int colours = colours_of(Layout);
    const Matrix forward = planes.tables->forward.load();
    __shared__ Windows<Layout> steps[warps][Placements<Layout>::most_steps];
    Placements<Layout> placements(steps[warp_index()]);
    unsigned members = 0;
#pragma unroll 1
    for (int camera = 0; camera < pass.cameras; camera++) {
        if (placements.is_due(camera)) {
            placements.find(pass, min(camera + lane_g(), pass.cameras - 1), tile);
        }
        if (!tp_must_convert(&pass, &refiner, camera, tile)) {
            members |= refiner.team.members & 1U << camera;
            continue;
        }
        const Windows<Layout> windows = placements.get(camera);
        if (windows.inside || tp_sees_enough(&pass, windows.corner(windows.green), tile)) {
            members |= 1U << camera;
        }
        Bins z[colours];
        convert(pass, forward, camera, windows, z);
        planes.cameras[camera].store(mix<colours>(z, pass.filters->correlation));
    }
    return __shfl_sync(all_lanes, members, 0); // so the compiler knows that all lanes agree
}

// A count of cameras other than 0 unrolls the loops over them.
template <tp_layout Layout, int Cameras>
__global__ void __launch_bounds__(32 * warps, resident_warps / warps)
    refine_kernel(const __grid_constant__ tp_pass pass, const tp_cuda_tables *tables)
{
    const int tile = own_tile();
    if (tile >= pass.tile_count) {
        return;
    }
    const float start_px = __shfl_sync(all_lanes, pass.refinement.disparity_px[tile], 0);
    if (isnan(start_px)) {
        tp_reject_tile(&pass, tile);
        return;
    }
    const tp_planes planes = own_planes(pass, tables);
    tp_refiner refiner = tp_start_refining(start_px, Cameras == 0 ? pass.cameras : Cameras);
    unsigned members;
    do {
        members = convert_to_luma<Layout>(pass, planes, tile, refiner);
    } while (tp_refine_tile(&pass, &planes, members, tile, &refiner));
}

template <tp_layout Layout>
__global__ void track_kernel(const __grid_constant__ tp_pass pass, const tp_cuda_tables *tables)
{
    const int tile = own_tile();
    if (tile >= pass.tile_count) {
        return;
    }
    const tp_planes planes = own_planes(pass, tables);
    tp_tracker tracker = {};
    do {
        convert_to_luma<Layout>(pass, planes, tile);
    } while (tp_track_tile(&pass, &planes, tile, &tracker));
}

template <tp_layout Layout>
__global__ void accumulate_kernel(const __grid_constant__ tp_pass pass,
                                  const tp_cuda_tables *tables)
{
    const int tile = own_tile();
    if (tile < pass.tile_count && tp_is_accumulated(&pass, tile)) {
        const tp_planes planes = own_planes(pass, tables);
        tp_accumulate_tile(&pass, &planes, convert_to_luma<Layout>(pass, planes, tile), tile);
    }
}

__global__ void tend_kernel(const __grid_constant__ tp_pass pass, const tp_cuda_tables *tables)
{
    const int tile = own_tile();
    if (tile < pass.tile_count) {
        const tp_planes planes = own_planes(pass, tables);
        tp_tend_sums(&pass, &planes, tile);
    }
}

__global__ void slant_kernel(const __grid_constant__ tp_pass pass)
{
    const int tile = static_cast<int>(blockIdx.x * blockDim.x + threadIdx.x);
    if (tile < pass.tile_count) {
        tp_centre_estimate(&pass, tile);
    }
}

using Kernel = void (*)(tp_pass, const tp_cuda_tables *);

// `kernels` is by layout.
void launch(const tp_gpu &gpu, const tp_pass &pass, const Kernel (&kernels)[3])
{
    const size_t shared_bytes = sizeof(SharedBins) * warps * pass.cameras;
    kernels[pass.layout]<<<divide_up(pass.tile_count, warps), dim3(32, warps), shared_bytes,
                           gpu.stream>>>(pass, gpu.tables);
}

void centre_estimates(const tp_gpu &gpu, const tp_pass &pass)
{
    slant_kernel<<<divide_up(pass.tile_count, slant_threads), slant_threads, 0, gpu.stream>>>(pass);
}

} // namespace

cudaError_t tp_launch_refinement(const tp_gpu *gpu, const tp_pass *pass)
{
    launch(
        *gpu, *pass,
        {pass->cameras == 2 ? refine_kernel<TP_LAYOUT_MONO, 2> : refine_kernel<TP_LAYOUT_MONO, 0>,
         refine_kernel<TP_LAYOUT_RGB, 0>,
         pass->cameras == 4 ? refine_kernel<TP_LAYOUT_BAYER, 4>
                            : refine_kernel<TP_LAYOUT_BAYER, 0>});
    centre_estimates(*gpu, *pass);
    return cudaGetLastError();
}

cudaError_t tp_launch_tracking(const tp_gpu *gpu, const tp_pass *pass)
{
    launch(
        *gpu, *pass,
        {track_kernel<TP_LAYOUT_MONO>, track_kernel<TP_LAYOUT_RGB>, track_kernel<TP_LAYOUT_BAYER>});
    return cudaGetLastError();
}

cudaError_t tp_launch_accumulation(const tp_gpu *gpu, const tp_pass *pass)
{
    if (pass->accumulation.phase >= TP_CLEAR_SUMS) {
        launch(*gpu, *pass, {tend_kernel, tend_kernel, tend_kernel});
    } else {
        launch(*gpu, *pass,
               {accumulate_kernel<TP_LAYOUT_MONO>, accumulate_kernel<TP_LAYOUT_RGB>,
                accumulate_kernel<TP_LAYOUT_BAYER>});
    }
    if (pass->accumulation.phase == TP_CONCLUDE_SUMS) {
        centre_estimates(*gpu, *pass);
    }
    return cudaGetLastError();
}
