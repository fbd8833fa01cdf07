// The fused kernel for passes that make images or texture. A block takes a run of tiles, one after
// another, with a warp for each camera.
#include "kernels/cuda/correlate.cuh"
#include "kernels/cuda/occupancy.cuh"
#include "kernels/cuda/writer.cuh"

namespace
{

// Block (x, y) takes the y-th run of column 2 x + parity; or, with nothing to overlap-add, the x-th
// run of the job's tiles.
struct Schedule {
    int run_length;
    int parity;
};

// The steps of one block, and their tiles.
class Run
{
public:
    TP_INLINE Run(const tp_pass &pass, Schedule schedule, bool overlaps)
        : column(2 * static_cast<int>(blockIdx.x) + schedule.parity),
          own(static_cast<int>(overlaps ? blockIdx.y : blockIdx.x) * schedule.run_length),
          begin(overlaps && own > 0 ? own - 1 : own), overlaps_(overlaps)
    {
        const int length = overlaps ? pass.tiles_y : pass.tile_count;
        last_ = min(own + schedule.run_length, length);
        end = overlaps && last_ == length ? last_ + 1 : last_; // one more writes the last carry
    }

    // Negative where there is none.
    TP_INLINE int tile_at(const tp_pass &pass, int step) const
    {
        if (step >= last_) {
            return -1;
        }
        const int cell = step * pass.tiles_x + column;
        return !overlaps_ ? step : pass.tile_at ? __ldg(pass.tile_at + cell) : cell;
    }

    int column;
    int own; // a step before this repeats another block's tile, for its lower half
    int begin, end;

private:
    int last_;
    bool overlaps_;
};

// Shared memory has this, then the cameras' planes and, to correlate, their surfaces and spectra.
struct alignas(16) SharedHeader {
    int2 corners[TP_CAMERA_LIMIT];
};

template <int Colours>
size_t shared_bytes(const tp_pass &pass)
{
    const size_t for_pairs = sizeof(StoredFragment) + pass.correlated_planes * sizeof(SharedBins);
    return sizeof(SharedHeader) +
           pass.cameras * (sizeof(CameraPlanes<Colours>) + (tp_wants_pairs(&pass) ? for_pairs : 0));
}

constexpr int resident_warps = 16; // on a multiprocessor; more would spill their registers

constexpr int block_warps(int cameras)
{
    return cameras > 0 ? cameras : TP_CAMERA_LIMIT;
}

// `Cameras` is 0 where the count is not known at compile time.
template <tp_layout Layout, int Cameras>
__global__ void __launch_bounds__(32 * block_warps(Cameras), resident_warps / block_warps(Cameras))
    pixels_kernel(const __grid_constant__ tp_pass pass, const tp_cuda_tables *tables, Wants wants,
                  Schedule schedule)
{
    constexpr int colours = colours_of(Layout);
    const int cameras = Cameras > 0 ? Cameras : pass.cameras, camera = warp_index();
    extern __shared__ SharedHeader shared_header[];
    SharedHeader &header = shared_header[0];
    auto *planes = reinterpret_cast<CameraPlanes<colours> *>(&header + 1);
    auto *surfaces = reinterpret_cast<StoredFragment *>(planes + cameras);
    auto *correlated = reinterpret_cast<SharedBins *>(surfaces + cameras);

    const Run run(pass, schedule, wants(Wants::overlap_add));
    Placements<Layout> placements;
    PixelWriter<colours, Cameras> writer(pass, wants, camera, run.column, planes[camera]);
    for (int step = run.begin; step < run.end; step++) {
        const int tile = run.tile_at(pass, step), ahead = (step - run.begin) & 7;
        const bool repeats = step < run.own, correlates = wants(Wants::pairs) && !repeats;
        if (ahead == 0) {
            placements.find(pass, camera, run.tile_at(pass, step + lane_g()));
        }
        const Windows<Layout> windows = placements.get(ahead);

        bool is_partial = !windows.inside;
        if (tile >= 0) {
            if (lane_index() == 0) {
                const tp_placement at = windows.corner(windows.green);
                header.corners[camera] = windows.inside ? int2{} : int2{at.left, at.top};
            }
            const Matrix forward = tables->forward[lane_index()];

            Bins z[colours];
            find_spectra(pass, wants, forward, camera, tile, windows, z);
            if (wants(Wants::spectra) && !repeats) {
                write_spectra<colours>(pass, camera, tile, z);
            }

            if (correlates) {
                share_spectra<colours>(pass, wants, z, camera, correlated);
            }
            const Matrix inverse = tables->inverse[lane_index()];
            is_partial |= invert<Layout>(pass, camera, wants, inverse, z, planes[camera]);
        } else {
            for (SharedPlane &plane : planes[camera].at) {
                plane.store({});
            }
        }
        __syncwarp();
        const auto row = writer.adder.row(pass, step, repeats);
        if (wants(Wants::images)) {
            writer.add_images(pass, row);
        }

        if (tile >= 0 && wants(Wants::pairs | Wants::fusion)) {
            const SurfaceWriter surface_writer(pass, *tables, surfaces[camera]);
            const bool partly_seen = __syncthreads_or(is_partial);
            if (correlates) {
                // Taking turns at the odd pairs evens out the work of the four schedulers.
                correlate_pairs<colours>(pass, wants, surface_writer, correlated, tile,
                                         (camera + 2 * step) % cameras, cameras);
            }
            if (wants(Wants::fusion)) {
                fuse<colours, Cameras>(pass, planes, partly_seen ? header.corners : nullptr,
                                       32 * camera + lane_index());
            }
            __syncthreads();
        }
        writer.add_fused(pass, wants, row);
        if (wants(Wants::fused_tiles) && tile >= 0 && !repeats) {
            writer.write_tiles(pass, tile);
        }
        __syncwarp();
    }
}

// Long runs repeat fewer tiles. Short ones fill the last wave of blocks better, and keep
// neighbouring columns in step.
int choose_run_length(int length, int columns, int resident_blocks)
{
    constexpr int start_cost = 2, longest = 48; // in tiles
    int best = 1, best_cost = INT_MAX;
    for (int run = 1; run <= longest; run++) {
        const int waves = divide_up(columns * divide_up(length, run), resident_blocks);
        if (waves * (run + start_cost) < best_cost) {
            best_cost = waves * (run + start_cost);
            best = run;
        }
    }
    return best;
}

template <tp_layout Layout>
auto choose_kernel(int cameras)
{
    if constexpr (Layout == TP_LAYOUT_MONO) {
        if (cameras == 16) {
            return pixels_kernel<Layout, 16>;
        }
    }
    return cameras == 2   ? pixels_kernel<Layout, 2>
           : cameras == 4 ? pixels_kernel<Layout, 4>
                          : pixels_kernel<Layout, 0>;
}

template <tp_layout Layout>
cudaError_t launch(const tp_gpu &gpu, const tp_pass &pass)
{
    const auto kernel = choose_kernel<Layout>(pass.cameras);
    const size_t shared = shared_bytes<colours_of(Layout)>(pass);
    int resident_blocks;
    cudaError_t result = prepare(gpu, kernel, pass.cameras, shared, resident_blocks);

    const bool overlaps = tp_wants_overlap_add(&pass);
    const int length = overlaps ? pass.tiles_y : pass.tile_count, launches = overlaps ? 2 : 1;
    for (int parity = 0; parity < launches && length > 0 && result == cudaSuccess; parity++) {
        const int columns = overlaps ? (pass.tiles_x + 1 - parity) / 2 : 1;
        const int run = choose_run_length(length, columns, resident_blocks);
        const int runs = divide_up(length, run);
        kernel<<<overlaps ? dim3(columns, runs) : dim3(runs), dim3(32, pass.cameras), shared,
                 gpu.stream>>>(pass, gpu.tables, Wants(pass), {run, parity});
        result = cudaGetLastError();
    }
    return result;
}

} // namespace

bool tp_pixels_fit(const tp_gpu *gpu, const tp_pass *pass)
{
    return (pass->colours == 1 ? shared_bytes<1>(*pass) : shared_bytes<3>(*pass)) <=
           gpu->shared_bytes;
}

cudaError_t tp_launch_pixels(const tp_gpu *gpu, const tp_pass *pass)
{
    return pass->layout == TP_LAYOUT_MONO  ? launch<TP_LAYOUT_MONO>(*gpu, *pass)
           : pass->layout == TP_LAYOUT_RGB ? launch<TP_LAYOUT_RGB>(*gpu, *pass)
                                           : launch<TP_LAYOUT_BAYER>(*gpu, *pass);
}
