// The fused kernel for passes that make images or texture. A block takes a run of tiles, one after
// another, with a warp for each camera.
#include "kernels/cuda/runs.cuh"
#include "kernels/cuda/shared_layout.cuh"
#include "kernels/cuda/writer.cuh"

namespace
{

constexpr int resident_warps = 16; // on a multiprocessor; more would spill their registers

constexpr int block_warps(int cameras)
{
    return cameras > 0 ? cameras : TP_CAMERA_LIMIT;
}

// A warp's pairs. Fusion occupies only eight warps, so any others first take as many pairs as last
// that long. Taking turns at the odd pairs evens out the work of the four schedulers.
template <int Colours>
TP_INLINE void correlate_share(const tp_pass &pass, Wants wants, const SurfaceWriter &writer,
                               const SharedBins *planes, int tile, int step, int warp, int warps)
{
    constexpr int fusing = TP_TILE_SIZE / 32,
                  pair_cost = 42; // where fusion costs the cameras squared
    const int idle = wants(Wants::fusion) ? max(warps - fusing, 0) : 0;
    const int spare = idle > 0 ? min(idle * (warps * warps / pair_cost), pass.pair_count) : 0;
    const bool has_spare = idle > 0 && warp >= fusing;
#pragma unroll 1
    for (int round = has_spare ? 0 : 1; round < 2; round++) {
        const int first =
            round == 0 ? warp - fusing
                       : spare + static_cast<int>(static_cast<unsigned>(warp + 2 * step) % warps);
        correlate_pairs<Colours>(pass, wants, writer, planes, tile, first,
                                 round == 0 ? spare : pass.pair_count, round == 0 ? idle : warps);
    }
}

// The tiles of a list are looked up with their placements.
template <tp_layout Layout>
TP_INLINE int tile_of(const tp_pass &pass, Wants wants, const Run &run,
                      const Placements<Layout> &placements, int step)
{
    return wants(Wants::tile_list) && step >= run.begin
               ? __shfl_sync(all_lanes, placements.get(step - run.begin).tile, 0)
               : run.tile_at(pass, wants, step);
}

// What a warp loads a step early.
template <tp_layout Layout>
struct Loads {
    Matrix forward;
    Samples<Layout> samples;
};

// One camera's part of a tile, up to its pixels. Returns whether any of them is dazzled.
template <tp_layout Layout>
TP_INLINE bool transform(const tp_pass &pass, Wants wants, const tp_cuda_tables &tables, int camera,
                         int tile, bool repeats, const Windows<Layout> &windows,
                         Loads<Layout> &loads, SharedBins *correlated,
                         CameraPlanes<colours_of(Layout)> &planes)
{
    constexpr int colours = colours_of(Layout);
    Bins z[colours];
    find_spectra(pass, wants, loads.forward, camera, tile, windows, loads.samples, z);
    if (wants(Wants::spectra) && !repeats) {
        write_spectra<colours>(pass, camera, tile, z);
    }
    if (wants(Wants::pairs)) {
        share_spectra<colours>(pass, wants, z, camera, correlated);
    }
    if (!wants(Wants::images | Wants::fusion)) {
        return false;
    }
    __syncwarp(); // or the compiler starts the next loads so early that registers spill
    return invert<Layout>(pass, camera, wants, tables.inverse.load(), z, planes);
}

// `Cameras` is 0 where the count is not known at compile time.
template <tp_layout Layout, int Cameras, unsigned Always = 0, unsigned Maybe = ~0U>
__global__ void __launch_bounds__(32 * block_warps(Cameras), resident_warps / block_warps(Cameras))
    pixels_kernel(const __grid_constant__ tp_pass pass, const tp_cuda_tables *tables, Wants asked,
                  Schedule schedule)
{
    constexpr int colours = colours_of(Layout);
    const Wants wants = asked.known_as<Always, Maybe>();
    const int cameras = Cameras > 0 ? Cameras : pass.cameras, camera = warp_index();
    __builtin_assume(camera >= 0 && camera < cameras);
    const SharedLayout<Layout> shared(cameras, wants);
    auto *planes = shared_at<CameraPlanes<colours>>(0);
    auto *corners = shared_at<int>(shared.corners); // packed
    auto *surfaces = shared_at<StoredFragment>(shared.surfaces);
    auto *correlated = shared_at<SharedBins>(shared.correlated);
    Placements<Layout> placements(
        shared_at<Windows<Layout>>(shared.placements) + camera * shared.steps, shared.steps);

    const Run run(pass, schedule, wants(Wants::overlap_add));
    Loads<Layout> loads = {};
    auto &adder = *shared_at<OverlapAdder>(shared.adder);
    if (camera == 0) {
        adder.set_up(pass, wants, run.column);
    }
    __syncthreads();
    PixelWriter<colours, Cameras> writer(adder, camera, planes[camera]);
    bool has_carry = false;
    // Each step starts the next one's loads, so the first has no tile.
    for (int step = run.begin - 1; step < run.end; step++) {
        const int ahead = step - run.begin, tile = tile_of(pass, wants, run, placements, step);
        const bool repeats = step < run.own;
        const bool writes = !wants(Wants::tile_list) || tile >= 0 || has_carry;
        has_carry = tile >= 0;

        bool is_partial = false;
        if (tile >= 0) {
            const Windows<Layout> windows = placements.get(ahead);
            is_partial = !windows.inside;
            corners[camera] = windows.inside ? 0 : windows.first[windows.green];
            is_partial |= transform(pass, wants, *tables, camera, tile, repeats, windows, loads,
                                    correlated, planes[camera]);
        } else if (writes) {
            for (SharedPlane &plane : planes[camera].at) {
                plane.store({});
            }
        }
        __syncwarp();
        if (wants(Wants::images) && writes) {
            writer.add_images(pass, wants, adder.row(pass, step, repeats));
        }

        const bool meets = tile >= 0 && wants(Wants::pairs | Wants::fusion);
        if (meets) {
            const SurfaceWriter surface_writer(pass, wants, *tables, surfaces[camera]);
            const bool partly_seen = __syncthreads_or(is_partial);
            if (wants(Wants::pairs) && !repeats) {
                correlate_share<colours>(pass, wants, surface_writer, correlated, tile, step,
                                         camera, cameras);
            }
            if (wants(Wants::fusion)) {
                fuse<colours, Cameras>(pass, wants, planes, partly_seen, corners,
                                       32 * camera + lane_index());
            }
        }
        if (placements.is_due(ahead + 1)) {
            placements.find(pass, camera, run.tile_at(pass, wants, step + 1 + lane_g()));
        }
        if (!wants(Wants::stored_spectra) && tile_of(pass, wants, run, placements, step + 1) >= 0) {
            loads.forward = tables->forward.load();
            loads.samples.read(pass, camera, placements.get(ahead + 1));
        } else {
            loads = {}; // or the old ones would hold their registers all along
        }
        if (meets) {
            __syncthreads();
        }
        if (writes) {
            writer.add_fused(pass, wants, adder.row(pass, step, repeats));
        }
        if (wants(Wants::fused_tiles) && tile >= 0 && !repeats) {
            writer.write_tiles(pass, tile);
        }
        __syncwarp();
    }
}

// Whole frames of the usual outputs, and then all of those with kernels.
constexpr unsigned usual =
    Wants::images | Wants::correlation | Wants::texture | Wants::every_kernel;
constexpr unsigned everything = usual | Wants::aligned_rows;

template <tp_layout Layout, int Cameras>
auto choose_for_count(Wants wants)
{
    return wants.fit<everything, 0>() ? pixels_kernel<Layout, Cameras, everything, 0>
           : wants.fit<Wants::aligned_rows, usual>()
               ? pixels_kernel<Layout, Cameras, Wants::aligned_rows, usual>
               : pixels_kernel<Layout, Cameras>;
}

template <tp_layout Layout>
auto choose_kernel(int cameras, Wants wants)
{
    if constexpr (Layout == TP_LAYOUT_MONO) {
        if (cameras == 16) {
            return choose_for_count<Layout, 16>(wants);
        }
    }
    return cameras == 2   ? choose_for_count<Layout, 2>(wants)
           : cameras == 4 ? choose_for_count<Layout, 4>(wants)
                          : pixels_kernel<Layout, 0>;
}

// A list of tiles is added to cleared frames, so that the rest of the grid costs little.
cudaError_t clear_frames(const tp_gpu &gpu, const tp_pass &pass)
{
    const std::pair<float *, int> outputs[] = {{pass.images, pass.cameras * pass.colours},
                                               {pass.texture, pass.colours + 1},
                                               {pass.weights, pass.cameras}};
    cudaError_t result = cudaSuccess;
    for (const auto &[frames, count] : outputs) {
        if (frames && result == cudaSuccess) {
            result = cudaMemsetAsync(frames, 0, sizeof(float) * count * pass.width * pass.height,
                                     gpu.stream);
        }
    }
    return result;
}

template <tp_layout Layout>
cudaError_t launch(const tp_gpu &gpu, const tp_pass &pass)
{
    const auto kernel = choose_kernel<Layout>(pass.cameras, Wants(pass));
    const size_t shared = SharedLayout<Layout>(pass.cameras, Wants(pass)).end;
    int resident_blocks;
    cudaError_t result = prepare(gpu, kernel, pass.cameras, shared, resident_blocks);

    const bool overlaps = tp_wants_overlap_add(&pass);
    result = result == cudaSuccess && pass.tiles ? clear_frames(gpu, pass) : result;
    const int length = overlaps ? pass.tiles_y : pass.tile_count, launches = overlaps ? 2 : 1;
    for (int parity = 0; parity < launches && length > 0 && result == cudaSuccess; parity++) {
        const int columns = overlaps ? (pass.tiles_x + 1 - parity) / 2 : 1;
        const Schedule schedule = plan_runs(length, columns, resident_blocks, parity);
        const int runs =
            schedule.long_runs +
            divide_up(length - schedule.start_of(schedule.long_runs), schedule.short_length);
        kernel<<<overlaps ? dim3(columns, runs) : dim3(runs), dim3(32, pass.cameras), shared,
                 gpu.stream>>>(pass, gpu.tables, Wants(pass), schedule);
        result = cudaGetLastError();
    }
    return result;
}

} // namespace

bool tp_pixels_fit(const tp_gpu *gpu, const tp_pass *pass)
{
    const Wants wants(*pass);
    const size_t bytes = pass->colours == 1
                             ? SharedLayout<TP_LAYOUT_MONO>(pass->cameras, wants).end
                             : SharedLayout<TP_LAYOUT_BAYER>(pass->cameras, wants).end;
    return bytes <= gpu->shared_bytes;
}

cudaError_t tp_launch_pixels(const tp_gpu *gpu, const tp_pass *pass)
{
    return pass->layout == TP_LAYOUT_MONO  ? launch<TP_LAYOUT_MONO>(*gpu, *pass)
           : pass->layout == TP_LAYOUT_RGB ? launch<TP_LAYOUT_RGB>(*gpu, *pass)
                                           : launch<TP_LAYOUT_BAYER>(*gpu, *pass);
}
