// A warp's outputs in pixels: its camera's images and weights, and its share of the texture.
#pragma once

#include "kernels/cuda/fuse.cuh"
#include "kernels/cuda/overlap.cuh"
#include "kernels/cuda/seams.cuh"

// Where a warp writes. It lies in shared memory, since registers are short.
struct Destinations {
    static constexpr int most_slots = 8;
    Seams seams;
    float *frames[most_slots];
};

// Each output plane has a slot: first the images, then the texture, then the weights.
template <int Colours, int Cameras>
class PixelWriter
{
public:
    using Planes = CameraPlanes<Colours>;

    TP_INLINE PixelWriter(const tp_pass &pass, Wants wants, const OverlapAdder &adder, int camera,
                          Planes &planes, Destinations &to)
        : adder_(adder), camera_(camera), planes_(reinterpret_cast<SharedPlane *>(&planes)), to_(to)
    {
        if (lane_index() < slots) {
            const Slot slot = find_slot(pass, wants, lane_index());
            to.frames[lane_index()] =
                slot.frames + static_cast<size_t>(slot.frame) * pass.width * pass.height;
        }
    }

    // A step adds its images, and then what was fused.
    TP_INLINE void add_images(const tp_pass &pass, Wants wants, int tile_y, bool repeats)
    {
        if (has_seams(wants)) {
            to_.seams.before_writing(tile_y);
        }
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
        if (has_seams(wants)) {
            to_.seams.after_writing(tile_y);
        }
    }

    // The frame's last rows have only a carry.
    TP_INLINE void finish(const tp_pass &pass, Wants wants, bool adds_last_rows)
    {
        if (adds_last_rows) {
            add_images(pass, wants, pass.tiles_y, false);
            add_fused(pass, wants, pass.tiles_y, false);
        }
        if (has_seams(wants)) {
            to_.seams.finish();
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
    static_assert(slots <= Destinations::most_slots);

    struct Slot {
        bool is_wanted;
        unsigned plane, frame;
        float *frames;
    };

    TP_INLINE static bool has_seams(Wants wants)
    {
        return wants(Wants::overlap_add) && !wants(Wants::tile_list);
    }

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
        OverlapAdder::add<Count>(wants, row, planes_ + plane, carries_ + slot, to_.frames + slot);
    }

    const OverlapAdder &adder_;
    unsigned camera_;
    SharedPlane *planes_;
    Destinations &to_;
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
