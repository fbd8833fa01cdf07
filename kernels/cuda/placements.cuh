// Where a warp's tiles lie. That is the same for all its lanes, so they share the work: together
// they place the warp's next eight steps, a step being one tile in one camera.
#pragma once

#include "kernels/cuda/fragment.cuh"
#include "kernels/math/placement.h"

TP_HOST_INLINE constexpr int colours_of(tp_layout layout)
{
    return layout == TP_LAYOUT_MONO ? 1 : 3;
}

// A step reads a window for each colour or, in a mosaic, for each lattice: red, blue, green, green.
template <tp_layout Layout>
struct Windows {
    static constexpr int count = Layout == TP_LAYOUT_BAYER ? 4 : colours_of(Layout);
    static constexpr int channels = Layout == TP_LAYOUT_RGB ? 3 : 1;
    static constexpr int green = Layout == TP_LAYOUT_BAYER ? 2 : count / 2; // or mono

    bool inside;         // all of them lie wholly in the frame
    int first[count];    // if so, the first sample's index; if not, the packed corner
    float2 start[count]; // how far that sample lies beyond the exact edge
    int kernel[count];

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

    TP_INLINE static int pack_corner(tp_placement at)
    {
        return at.top * 65536 + (at.left & 0xffff);
    }

    // Only where not `inside`.
    TP_INLINE tp_placement corner(int window) const
    {
        return {static_cast<int16_t>(first[window]), first[window] >> 16, 0.0f, 0.0f,
                kernel[window]};
    }
};

template <tp_layout Layout>
class Placements
{
public:
    static constexpr int steps = 8;

    // Each group of four lanes passes its own step; a negative tile stands for none.
    TP_INLINE void find(const tp_pass &pass, int camera, int tile)
    {
        using Step = Windows<Layout>;
        const int window = lane_t(), colour = Step::colour_of(window);
        const tp_placement at = tile < 0 ? tp_placement{} : tp_place(&pass, camera, colour, tile);
        const tp_lattice origin = Step::origin_of(pass, at, window);
        outside_ = __ballot_sync(all_lanes, !tp_is_inside(&pass, at));
        first_ = !is_inside(lane_g())
                     ? Step::pack_corner(at)
                     : (at.top + origin.y) * pass.sources[camera].stride +
                           (at.left + origin.x) * Step::channels + colour % Step::channels;
        start_ = {at.shift_x + static_cast<float>(origin.x),
                  at.shift_y + static_cast<float>(origin.y)};
        kernel_ = at.kernel;
    }

    TP_INLINE Windows<Layout> get(int step) const
    {
        Windows<Layout> windows;
        windows.inside = is_inside(step);
        TP_UNROLL
        for (int i = 0; i < Windows<Layout>::count; i++) {
            const int lane = 4 * step + i;
            windows.first[i] = __shfl_sync(all_lanes, first_, lane);
            windows.start[i] = {__shfl_sync(all_lanes, start_.x, lane),
                                __shfl_sync(all_lanes, start_.y, lane)};
            windows.kernel[i] = i < 3 ? __shfl_sync(all_lanes, kernel_, lane) : windows.kernel[2];
        }
        return windows;
    }

private:
    TP_INLINE bool is_inside(int step) const
    {
        return (outside_ >> 4 * step & 15) == 0;
    }

    unsigned outside_ = 0; // a bit a lane
    int first_ = 0, kernel_ = 0;
    float2 start_ = {};
};
