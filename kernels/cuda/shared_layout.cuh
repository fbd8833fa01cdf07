// The shared memory of a block that makes pixels.
#pragma once

#include "kernels/cuda/correlate.cuh"
#include "kernels/cuda/writer.cuh"

// Each warp has a room, so that one register finds all that is in it. These are the places there,
// in bytes, after the camera's planes. The rooms follow the block's adder.
template <tp_layout Layout>
struct SharedLayout {
    static constexpr int first_room = sizeof(OverlapAdder);
    int steps = Placements<Layout>::most_steps; // that are placed at a time
    int corner = 0, frames = 0, placements = 0, surface = 0, correlated = 0, room_bytes = 0;
    int end = 0; // of the last room

    TP_HOST_INLINE constexpr SharedLayout(int cameras, Wants wants)
    {
        constexpr int colours = colours_of(Layout);
        if (colours == 3 && cameras > 14 && !wants(Wants::pairs)) {
            steps = 1;
        }
        corner = CameraPlanes<colours>::count_with(cameras) * sizeof(SharedPlane);
        frames = corner + sizeof(uint4);
        placements = frames + most_frames * sizeof(float *);
        surface = placements + steps * sizeof(Windows<Layout>);
        correlated = surface + sizeof(StoredFragment);
        const int planes = wants(Wants::colours_apart) ? colours : 1;
        room_bytes = wants(Wants::pairs) ? correlated + planes * sizeof(SharedBins) : surface;
        end = first_room + cameras * room_bytes;
    }
};

static_assert(SharedLayout<TP_LAYOUT_BAYER>(14, Wants()).end <= 99 * 1024 &&
                  SharedLayout<TP_LAYOUT_BAYER>(TP_CAMERA_LIMIT, Wants()).end <= 99 * 1024,
              "without pairs, any count of cameras fits in the smallest GPUs");

// The shuffle hides how the address was made, or the compiler would make it again at each use.
TP_INLINE char *shared_at(int bytes)
{
    extern __shared__ uint4 shared_words[];
    const unsigned address = __cvta_generic_to_shared(shared_words) + bytes;
    return static_cast<char *>(__cvta_shared_to_generic(__shfl_sync(all_lanes, address, 0)));
}

template <typename Item>
TP_INLINE Item &item_at(char *address)
{
    return *reinterpret_cast<Item *>(address);
}
