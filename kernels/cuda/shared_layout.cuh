// The shared memory of a block that makes pixels.
#pragma once

#include "kernels/cuda/correlate.cuh"
#include "kernels/cuda/overlap.cuh"

// Where the arrays lie in shared memory, in bytes. The cameras' planes come first.
template <tp_layout Layout>
struct SharedLayout {
    int steps; // that are placed at a time
    int adder, corners, placements, surfaces, correlated, end;

    TP_HOST_INLINE SharedLayout(int cameras, Wants wants)
    {
        constexpr int colours = colours_of(Layout);
        const int correlating = wants(Wants::pairs) ? cameras : 0;
        // The most colour cameras must still fit in the 99 KB of the smallest GPUs.
        steps = colours * cameras == 3 * TP_CAMERA_LIMIT ? 2 : Placements<Layout>::most_steps;
        adder = cameras * sizeof(CameraPlanes<colours>);
        corners = adder + sizeof(OverlapAdder);
        placements = corners + TP_CAMERA_LIMIT * sizeof(int);
        surfaces = placements + cameras * steps * sizeof(Windows<Layout>);
        correlated = surfaces + correlating * sizeof(StoredFragment);
        end = correlated +
              correlating * (wants(Wants::colours_apart) ? colours : 1) * sizeof(SharedBins);
    }
};

template <typename Item>
TP_INLINE Item *shared_at(int bytes)
{
    extern __shared__ uint4 shared_words[];
    return reinterpret_cast<Item *>(reinterpret_cast<char *>(shared_words) + bytes);
}
