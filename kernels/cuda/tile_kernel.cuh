// The fused kernel. A block takes a run of tiles, one after another, with a warp for each camera.
#pragma once

#include "kernels/cuda/correlate.cuh"
#include "kernels/cuda/fuse.cuh"
#include "kernels/cuda/overlap.cuh"

// What a kernel can do beyond converting. Leaving the rest out frees registers.
enum class Work { correlate, match, pixels };

// Block (x, y) takes the x-th run of the job's tiles or, to overlap-add, of row 2 y + row_parity.
struct Schedule {
    int run_length;
    int row_parity;
};

// The start of a block's shared memory. The correlated planes follow, then the cameras' planes.
struct alignas(16) SharedHeader {
    tp_filters filters;
    union {
        int2 corners[TP_CAMERA_LIMIT];
        float match_sums[TP_CAMERA_LIMIT][TP_MATCH_SIZE];
    };
};

TP_HOST_INLINE int correlated_plane_count(const tp_pass &pass)
{
    return tp_wants_pairs(&pass) ? pass.cameras * pass.correlated_planes : 0;
}

// The steps of one block, and their tiles.
class Run
{
public:
    TP_INLINE Run(const tp_pass &pass, Schedule schedule, bool overlaps)
        : row(2 * static_cast<int>(blockIdx.y) + schedule.row_parity),
          own(static_cast<int>(blockIdx.x) * schedule.run_length), begin(own), overlaps_(overlaps)
    {
        const int length = overlaps ? pass.tiles_x : pass.tile_count;
        end = last_ = min(own + schedule.run_length, length);
        if (overlaps) {
            begin -= own > 0;
            end += last_ == length; // to write the last carry
        }
    }

    // Negative where there is none.
    TP_INLINE int tile_at(const tp_pass &pass, int step) const
    {
        if (step >= last_) {
            return -1;
        }
        const int cell = row * pass.tiles_x + step;
        return !overlaps_ ? step : pass.tile_at ? __ldg(pass.tile_at + cell) : cell;
    }

    int row;
    int own; // a step before this repeats another block's tile, for its right half
    int begin, end;

private:
    int last_;
    bool overlaps_;
};

// The placements of a camera's next eight tiles, found together: a lane has one colour of one tile.
template <int Colours>
class Placements
{
public:
    TP_INLINE void get(const tp_pass &pass, const Run &run, int camera, int step, tp_placement *at)
    {
        const int ahead = (step - run.begin) % 8;
        if (ahead == 0) {
            const int tile = run.tile_at(pass, step + lane_g());
            if (tile >= 0) {
                const tp_placement found = tp_place(&pass, camera, lane_t() % Colours, tile);
                corner_ = found.top * 65536 + (found.left & 0xffff);
                shift_ = {found.shift_x, found.shift_y};
                kernel_ = found.kernel;
            }
        }
        TP_UNROLL
        for (int k = 0; k < Colours; k++) {
            const int lane = 4 * ahead + k;
            const int corner = __shfl_sync(all_lanes, corner_, lane);
            at[k] = {static_cast<int16_t>(corner), corner >> 16,
                     __shfl_sync(all_lanes, shift_.x, lane), __shfl_sync(all_lanes, shift_.y, lane),
                     __shfl_sync(all_lanes, kernel_, lane)};
        }
    }

private:
    int corner_ = 0, kernel_ = 0;
    float2 shift_ = {};
};

// A warp's outputs in pixels. `Cameras` is 0 where the count is not known at compile time.
template <int Colours, int Cameras>
class PixelWriter
{
public:
    TP_INLINE PixelWriter(const tp_pass &pass, int camera, int row)
        : adder(pass, row), camera_(camera)
    {
    }

    TP_INLINE void add_images(const tp_pass &pass, const CameraPlanes<Colours> &own)
    {
        TP_UNROLL
        for (int k = 0; k < Colours; k++) {
            adder.add(own.at[k], images_[k], frame(pass, pass.images, camera_ * Colours + k));
        }
    }

    TP_INLINE void add_fused(const tp_pass &pass, const CameraPlanes<Colours> &own)
    {
        TP_UNROLL
        for (int i = 0; i < dealt_planes; i++) {
            if (pass.texture && channel(pass, i) <= Colours) {
                adder.add(own.at[1 + i], texture_[i], frame(pass, pass.texture, channel(pass, i)));
            }
        }
        if (pass.weights) {
            adder.add(own.at[0], weight_, frame(pass, pass.weights, camera_));
        }
    }

    TP_INLINE void write_tiles(const tp_pass &pass, CameraPlanes<Colours> &own, size_t tile) const
    {
        for (int i = 0; pass.texture_tiles && channel(pass, i) <= Colours; i++) {
            write_windowed(own.at[1 + i],
                           pass.texture_tiles +
                               (tile * (Colours + 1) + channel(pass, i)) * TP_TILE_SIZE);
        }
        if (pass.weight_tiles) {
            write_windowed(own.at[0],
                           pass.weight_tiles + (tile * pass.cameras + camera_) * TP_TILE_SIZE);
        }
    }

    OverlapAdder adder;

private:
    static constexpr int dealt_planes = Colours / (Cameras > 0 ? Cameras : 1) + 1;

    // The i-th of the texture's planes that texture_plane() deals to this camera.
    TP_INLINE int channel(const tp_pass &pass, int i) const
    {
        return camera_ + i * pass.cameras;
    }

    TP_INLINE static float *frame(const tp_pass &pass, float *planes, int index)
    {
        return planes + static_cast<size_t>(index) * (pass.width * pass.height);
    }

    int camera_;
    float4 images_[Colours] = {}, texture_[dealt_planes] = {}, weight_ = {};
};

template <tp_layout Layout>
TP_INLINE void find_spectra(const tp_pass &pass, const tp_cuda_tables &tables, int camera, int tile,
                            bool repeats, const tp_placement *at, Bins *z)
{
    if (pass.stored_spectra) {
        TP_UNROLL
        for (int k = 0; k < colours_of(Layout); k++) {
            z[k] = import_bins(pass.stored_spectra + tp_spectrum_at(&pass, camera, k, tile));
        }
    } else {
        const Matrix forward = tables.forward[lane_index()];
        convert<Layout>(pass, forward, camera, at, z);
    }
    if (pass.spectra && !repeats) {
        TP_UNROLL
        for (int k = 0; k < colours_of(Layout); k++) {
            export_bins(pass.spectra + tp_spectrum_at(&pass, camera, k, tile), z[k]);
        }
    }
}

TP_INLINE void load_filters(const tp_pass &pass, SharedHeader &header, int thread)
{
    const auto *from = reinterpret_cast<const float4 *>(pass.filters);
    auto *to = reinterpret_cast<float4 *>(&header.filters);
    for (unsigned i = thread; i < sizeof(tp_filters) / sizeof(float4); i += 32 * pass.cameras) {
        to[i] = from[i];
    }
    __syncthreads();
}

TP_INLINE void write_match(const tp_pass &pass, const SharedHeader &header, int thread, size_t tile)
{
    if (thread < TP_MATCH_SIZE) {
        float sum = 0.0f;
        for (int warp = 0; warp < pass.cameras; warp++) {
            sum += header.match_sums[warp][thread];
        }
        pass.matches[tile * TP_MATCH_SIZE + thread] = sum;
    }
}

#ifndef PIXEL_WARPS
#define PIXEL_WARPS 16
#endif
#ifndef CORR_WARPS
#define CORR_WARPS 16
#endif

constexpr int block_warps(int cameras)
{
    return cameras > 0 ? cameras : TP_CAMERA_LIMIT;
}

// How many warps should share a multiprocessor; this sets their number of registers.
constexpr int resident_warps(Work work)
{
    return work == Work::pixels ? PIXEL_WARPS : CORR_WARPS;
}

template <tp_layout Layout, Work Does, int Cameras>
__global__ void __launch_bounds__(32 * block_warps(Cameras),
                                  resident_warps(Does) / block_warps(Cameras))
    tile_kernel(const __grid_constant__ tp_pass pass, const tp_cuda_tables *tables,
                Schedule schedule)
{
    constexpr int colours = colours_of(Layout);
    constexpr bool pixels = Does == Work::pixels;
    const int cameras = Cameras > 0 ? Cameras : pass.cameras;
    const int camera = warp_index(), thread = 32 * camera + lane_index();
    const bool fuses = pixels && tp_wants_fusion(&pass);

    extern __shared__ SharedHeader shared[];
    SharedHeader &header = shared[0];
    auto *correlated = reinterpret_cast<SharedBins *>(shared + 1);
    auto *planes =
        reinterpret_cast<CameraPlanes<colours> *>(correlated + correlated_plane_count(pass));
    load_filters(pass, header, thread);

    const Run run(pass, schedule, pixels && tp_wants_overlap_add(&pass));
    Placements<colours> placements;
    PixelWriter<colours, Cameras> writer(pass, camera, run.row);
    for (int step = run.begin; step < run.end; step++) {
        const int tile = run.tile_at(pass, step);
        const bool present = !pixels || tile >= 0, repeats = pixels && step < run.own;
        const bool pairs = tp_wants_pairs(&pass) && !repeats;
        tp_placement at[colours];
        placements.get(pass, run, camera, step, at);

        if (present) {
            Bins z[colours];
            find_spectra<Layout>(pass, *tables, camera, tile, repeats, at, z);
            const Bins luma = luma_of<colours>(z);
            if (pairs) {
                share_spectra<colours>(pass, header.filters, z, luma, camera, correlated);
            }
            if constexpr (pixels) {
                const Matrix inverse = tables->inverse[lane_index()];
                invert<Layout>(pass, inverse, header.filters, z, luma, planes[camera]);
                if (lane_index() == 0) {
                    header.corners[camera] = {at[colours / 2].left, at[colours / 2].top};
                }
            }
        }
        if constexpr (pixels) {
            __syncwarp();
            writer.adder.move_to(pass, step, present, repeats);
            if (pass.images) {
                writer.add_images(pass, planes[camera]);
            }
        }

        if (present && (pairs || fuses)) {
            const bool partly_seen = __syncthreads_or(!tp_is_inside(&pass, at[colours / 2]));
            if constexpr (Does == Work::match) {
                match_pairs<colours>(pass, header.filters, correlated, camera,
                                     header.match_sums[camera]);
            } else if (pairs) {
                correlate_pairs<colours>(pass, *tables, header.filters, correlated,
                                         cameras - 1 - camera, tile);
            }
            if (fuses) {
                fuse<colours>(pass, cameras, planes, header.corners, partly_seen, thread);
            }
            __syncthreads();
        }

        if constexpr (Does == Work::match) {
            write_match(pass, header, thread, tile);
        } else if constexpr (pixels) {
            writer.add_fused(pass, planes[camera]);
            if (present && !repeats) {
                writer.write_tiles(pass, planes[camera], tile);
            }
            __syncwarp();
        }
    }
}
