// Where a warp's tiles lie. That is the same for all its lanes, so they share the work: together
// they place the warp's next eight steps, a step being one tile in one camera.
#pragma once

#include "kernels/cuda/fragment.cuh"
#include "kernels/math/placement.h"

TP_HOST_INLINE constexpr int colours_of(tp_layout layout)
{
    return layout == TP_LAYOUT_MONO ? 1 : 3;
}

TP_INLINE int pack_corner(tp_placement at)
{
    return at.top * 65536 + (at.left & 0xffff);
}

TP_INLINE tp_placement unpack_corner(int packed)
{
    return {static_cast<int16_t>(packed), packed >> 16};
}

// A step reads a window for each colour or, in a mosaic, for each lattice: red, blue, green, green.
template <tp_layout Layout>
struct alignas(16) Windows {
    static constexpr int count = Layout == TP_LAYOUT_BAYER ? 4 : colours_of(Layout);
    static constexpr int channels = Layout == TP_LAYOUT_RGB ? 3 : 1;
    static constexpr int green = Layout == TP_LAYOUT_BAYER ? 2 : count / 2; // or mono

    int inside;       // all of them lie wholly in the frame
    int first_kernel; // of their node
    int tile;
    alignas(16) int first[count];    // the first sample's index; unless `inside`, the packed corner
    alignas(16) float2 start[count]; // how far that sample lies beyond the exact edge

    TP_INLINE static int colour_of(int window)
    {
        const int in_mosaic = window == 0 ? TP_RED : window == 1 ? TP_BLUE : TP_GREEN;
        return Layout == TP_LAYOUT_BAYER ? in_mosaic : window % count;
    }

    TP_INLINE static tp_lattice origin_of(const tp_pass &pass, tp_placement at, int window)
    {
        return Layout == TP_LAYOUT_BAYER ? tp_find_lattice(&pass, at, colour_of(window), window & 1)
                                         : tp_lattice{0, 0};
    }

    // Only where not `inside`.
    TP_INLINE tp_placement corner(int window) const
    {
        return unpack_corner(first[window]);
    }
};

template <tp_layout Layout>
class Placements
{
public:
    static constexpr int most_steps = 8;

    // `steps` is the warp's own, in shared memory. `count` is a power of two.
    TP_INLINE explicit Placements(Windows<Layout> *steps, int count = most_steps)
        : steps_(steps), count_(count)
    {
    }

    // Whether a step needs a new find().
    TP_INLINE bool is_due(int step) const
    {
        return (step & (count_ - 1)) == 0;
    }

    // Each group of four lanes passes its own step; a negative tile stands for none.
    TP_INLINE void find(const tp_pass &pass, int camera, int tile)
    {
        using Step = Windows<Layout>;
        const int window = lane_t(), colour = Step::colour_of(window);
        const tp_placement at = tile < 0 ? tp_placement{} : tp_place(&pass, camera, colour, tile);
        const tp_lattice origin = Step::origin_of(pass, at, window);
        const bool inside =
            (__ballot_sync(all_lanes, !tp_is_inside(&pass, at)) >> 4 * lane_g() & 15) == 0;
        // A window that misses the frame has no node, and any will do for it.
        int kernel = max(at.kernel - colour, 0);
        for (int other = 1; other < Step::count; other *= 2) {
            kernel = max(kernel, __shfl_xor_sync(all_lanes, kernel, other));
        }
        __syncwarp();
        Step &own = steps_[lane_g()];
        if (window < Step::count && lane_g() < count_) {
            own.first[window] = !inside ? pack_corner(at)
                                        : (at.top + origin.y) * pass.sources[camera].stride +
                                              (at.left + origin.x) * Step::channels +
                                              colour % Step::channels;
            own.start[window] = {at.shift_x + static_cast<float>(origin.x),
                                 at.shift_y + static_cast<float>(origin.y)};
        }
        if (window == 0 && lane_g() < count_) {
            own.inside = inside;
            own.first_kernel = kernel;
            own.tile = tile;
        }
        __syncwarp();
    }

    TP_INLINE const Windows<Layout> &get(int step) const
    {
        return steps_[step & (count_ - 1)];
    }

private:
    Windows<Layout> *steps_;
    int count_;
};
