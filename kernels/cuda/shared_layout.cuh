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
    int corner = 0, destinations = 0, placements = 0, surface = 0, correlated = 0, room_bytes = 0;
    int end = 0; // of the last room

    TP_HOST_INLINE constexpr SharedLayout(int cameras, Wants wants)
    {
        constexpr int colours = colours_of(Layout);
        if (colours == 3 && cameras > 14 && !wants(Wants::pairs)) {
            steps = 1;
        }
        corner = CameraPlanes<colours>::count_with(cameras) * sizeof(SharedPlane);
        destinations = corner + alignof(Destinations);
        placements = destinations + sizeof(Destinations);
        surface = placements + steps * sizeof(Windows<Layout>);
        correlated = surface + sizeof(StoredFragment);
        const int spectra = wants(Wants::colours_apart) ? colours : 1;
        room_bytes = wants(Wants::pairs) ? correlated + spectra * sizeof(SharedBins) : surface;
        end = first_room + cameras * room_bytes;
    }
};

static_assert(SharedLayout<TP_LAYOUT_BAYER>(14, Wants()).end <= 99 * 1024 &&
                  SharedLayout<TP_LAYOUT_BAYER>(TP_CAMERA_LIMIT, Wants()).end <= 99 * 1024,
              "without pairs, any count of cameras fits in the smallest GPUs");

static_assert(SharedLayout<TP_LAYOUT_MONO>(1, Wants()).placements % sizeof(uint4) == 0);

// The block's shared memory, as one camera's warp sees it.
template <tp_layout Layout>
class Rooms
{
public:
    using Planes = CameraPlanes<colours_of(Layout)>;

    TP_INLINE Rooms(int cameras, Wants wants, int camera)
        : places_(cameras, wants), first_(address_of(places_.first_room)),
          own_(address_of(places_.first_room + camera * places_.room_bytes))
    {
    }

    TP_INLINE OverlapAdder &adder() const
    {
        return *reinterpret_cast<OverlapAdder *>(first_ - places_.first_room);
    }

    TP_INLINE ByCamera<Planes> planes() const
    {
        return {first_, places_.room_bytes};
    }

    TP_INLINE ByCamera<int> corners() const // packed
    {
        return {first_ + places_.corner, places_.room_bytes};
    }

    TP_INLINE ByCamera<SharedBins> correlated() const
    {
        return {first_ + places_.correlated, places_.room_bytes};
    }

    TP_INLINE Planes &own_planes() const
    {
        return *own<Planes>(0);
    }

    TP_INLINE int &own_corner() const
    {
        return *own<int>(places_.corner);
    }

    TP_INLINE Destinations &own_destinations() const
    {
        return *own<Destinations>(places_.destinations);
    }

    TP_INLINE Placements<Layout> own_placements() const
    {
        return Placements<Layout>(own<Windows<Layout>>(places_.placements), places_.steps);
    }

    TP_INLINE StoredFragment &own_surface() const
    {
        return *own<StoredFragment>(places_.surface);
    }

    TP_INLINE SharedBins *own_correlated() const
    {
        return own<SharedBins>(places_.correlated);
    }

private:
    // The shuffle hides how the address was made, or the compiler would make it again at each use.
    TP_INLINE static char *address_of(int place)
    {
        extern __shared__ uint4 shared_words[];
        const unsigned address = __cvta_generic_to_shared(shared_words) + place;
        return static_cast<char *>(__cvta_shared_to_generic(__shfl_sync(all_lanes, address, 0)));
    }

    template <typename Item>
    TP_INLINE Item *own(int place) const
    {
        return reinterpret_cast<Item *>(own_ + place);
    }

    SharedLayout<Layout> places_;
    char *first_, *own_;
};
