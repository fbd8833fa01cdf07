// A warp's outputs in pixels: its camera's images and weights, and its share of the texture.
#pragma once

#include "kernels/cuda/fuse.cuh"
#include "kernels/cuda/overlap.cuh"

constexpr int most_frames = 8; // that one warp writes

// Each of them has a slot: first the images, then the texture, then the weights.
template <int Colours, int Cameras>
class PixelWriter
{
public:
    using Planes = CameraPlanes<Colours>;

    // `planes` and `frames` are the warp's own, in shared memory.
    TP_INLINE PixelWriter(const tp_pass &pass, Wants wants, const OverlapAdder &adder, int camera,
                          SharedPlane *planes, float **frames)
        : adder_(adder), camera_(camera), planes_(planes), frames_(frames)
    {
        if (lane_index() < slots) {
            const Slot slot = find_slot(pass, wants, lane_index());
            frames[lane_index()] =
                slot.frames + static_cast<size_t>(slot.frame) * pass.width * pass.height;
        }
    }

    TP_INLINE void add_images(const tp_pass &pass, Wants wants, int tile_y, bool repeats)
    {
        if (wants(Wants::images)) {
            add<Colours>(wants, adder_.row(pass, tile_y, repeats), 0, 0);
        }
    }

    TP_INLINE void add_fused(const tp_pass &pass, Wants wants, int tile_y, bool repeats)
    {
        const OverlapAdder::Row row = adder_.row(pass, tile_y, repeats);
        TP_UNROLL
        for (int i = Colours; i < slots; i++) {
            const Slot slot = find_slot(pass, wants, i);
            if (slot.is_wanted) {
                add<1>(wants, row, i, slot.plane);
            }
        }
    }

    // Stands in for a tile that a list lacks.
    TP_INLINE void clear(const tp_pass &pass)
    {
#pragma unroll 1
        for (int plane = 0; plane < Planes::count_with(pass.cameras); plane++) {
            planes_[plane].store({});
        }
    }

private:
    static constexpr int dealt_planes = Colours / (Cameras > 0 ? Cameras : least_unknown) + 1;
    static constexpr int weight_slot = Colours + dealt_planes, slots = weight_slot + 1;
    static_assert(slots <= most_frames);

    struct Slot {
        bool is_wanted;
        unsigned plane, frame;
        float *frames;
    };

    TP_INLINE Slot find_slot(const tp_pass &pass, Wants wants, unsigned slot) const
    {
        if (slot < Colours) {
            return {wants(Wants::images), slot, camera_ * Colours + slot, pass.images};
        }
        if (slot == weight_slot) {
            return {wants(Wants::weights), Planes::share, camera_, pass.weights};
        }
        const unsigned dealt = slot - Colours;
        const unsigned channel = camera_ + dealt * (Cameras > 0 ? Cameras : pass.cameras);
        // Where every camera has a channel, the compiler must see that it has.
        constexpr bool is_even_deal = dealt_planes * Cameras == Colours + 1;
        return {wants(Wants::texture) && (is_even_deal || channel <= Colours),
                Planes::texture + dealt, channel, pass.texture};
    }

    template <int Count>
    TP_INLINE void add(Wants wants, const OverlapAdder::Row &row, int slot, int plane)
    {
        OverlapAdder::add<Count>(wants, row, planes_ + plane, carries_ + slot, frames_ + slot);
    }

    const OverlapAdder &adder_;
    unsigned camera_;
    SharedPlane *planes_;
    float *const *frames_; // by slot
    float4 carries_[slots] = {};
};

// The same as windowed tiles.
template <int Colours>
TP_INLINE void write_tiles(const tp_pass &pass, BlockPlanes<Colours> planes, int camera,
                           size_t tile)
{
    for (int channel = camera; pass.texture_tiles && channel <= Colours; channel += pass.cameras) {
        write_windowed(texture_plane(planes, pass.cameras, channel),
                       pass.texture_tiles + (tile * (Colours + 1) + channel) * TP_TILE_SIZE);
    }
    if (pass.weight_tiles) {
        write_windowed(planes[camera].at[CameraPlanes<Colours>::share],
                       pass.weight_tiles + (tile * pass.cameras + camera) * TP_TILE_SIZE);
    }
}
