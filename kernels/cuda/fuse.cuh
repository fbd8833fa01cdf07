// Texture: each thread of the block fuses all the cameras at some of the tile's pixels.
#pragma once

#include "kernels/cuda/invert.cuh"

// A camera's share goes over its first plane. The texture's planes are dealt out among the cameras,
// whose warps then add them to the frame.
template <int Colours>
TP_INLINE SharedPlane &texture_plane(CameraPlanes<Colours> *planes, int cameras, int channel)
{
    return planes[channel % cameras].at[1 + channel / cameras];
}

// `Count` neighbouring floats of a plane.
template <int Count>
struct alignas(Count * sizeof(float)) Floats {
    float at[Count];

    TP_INLINE static Floats &in(SharedPlane &plane, int index)
    {
        return reinterpret_cast<Floats &>(plane[index]);
    }
};

// Fuses `Count` pixels at once. `corners` has each camera's first pixel if some camera misses part
// of the tile or is dazzled, and is null otherwise.
template <int Colours, int Count>
TP_INLINE void fuse_pixels(const tp_pass &pass, int cameras, CameraPlanes<Colours> *planes,
                           const int2 *corners, int index)
{
    using Some = Floats<Count>;
    tp_witnesses pixels[Count];
    TP_FOR_CAMERAS (c, cameras) {
        TP_UNROLL
        for (int k = 0; k < Colours; k++) {
            const Some values = Some::in(planes[c].at[Colours == 1 ? 0 : Colours + k], index);
            TP_UNROLL
            for (int i = 0; i < Count; i++) {
                pixels[i].signature[c][k] =
                    Colours == 1 ? tp_mono_signature(&pass.fusion, values.at[i]) : values.at[i];
            }
        }
    }

    float share[Count][TP_CAMERA_LIMIT];
    Some texture[Colours + 1] = {};
    TP_UNROLL
    for (int i = 0; i < Count; i++) {
        pixels[i].partly_seen = corners != nullptr;
        if (corners) {
            const int2 at = SharedPlane::position_of(index + i);
            TP_FOR_CAMERAS (c, cameras) {
                float brightest = planes[c].at[0][index + i];
                TP_UNROLL
                for (int k = 1; k < Colours; k++) {
                    brightest = fmaxf(brightest, planes[c].at[k][index + i]);
                }
                tp_add_witness(&pass, c, static_cast<float>(corners[c].x + at.x),
                               static_cast<float>(corners[c].y + at.y), brightest, &pixels[i]);
            }
        }
        texture[Colours].at[i] =
            tp_weigh_cameras(&pass.fusion, &pixels[i], cameras, Colours, share[i]);
    }

    TP_FOR_CAMERAS (c, cameras) {
        Some shares;
        TP_UNROLL
        for (int k = 0; k < Colours; k++) {
            const Some values = Some::in(planes[c].at[k], index);
            TP_UNROLL
            for (int i = 0; i < Count; i++) {
                shares.at[i] = share[i][c];
                texture[k].at[i] += share[i][c] * values.at[i];
            }
        }
        Some::in(planes[c].at[0], index) = shares;
    }
    TP_UNROLL
    for (int k = 0; k <= Colours; k++) {
        Some::in(texture_plane(planes, cameras, k), index) = texture[k];
    }
}

// `Cameras` is 0 where the count is not known at compile time.
template <int Colours, int Cameras>
TP_INLINE void fuse(const tp_pass &pass, CameraPlanes<Colours> *planes, const int2 *corners,
                    int thread)
{
    const int cameras = Cameras > 0 ? Cameras : pass.cameras;
    if (Cameras > 0 && !corners) {
        constexpr int count = Cameras <= 4 ? 2 : 1;
#pragma unroll 1
        for (int index = count * thread; index < TP_TILE_SIZE; index += count * 32 * cameras) {
            fuse_pixels<Colours, count>(pass, cameras, planes, nullptr, index);
        }
    } else {
#pragma unroll 1
        for (int index = thread; index < TP_TILE_SIZE; index += 32 * cameras) {
            fuse_pixels<Colours, 1>(pass, cameras, planes, corners, index);
        }
    }
}

// A warp writes one plane as a windowed tile.
TP_INLINE void write_windowed(SharedPlane &plane, float *tile)
{
#pragma unroll 1
    for (int index = lane_index(); index < TP_TILE_SIZE; index += 32) {
        const int2 at = SharedPlane::position_of(index);
        tile[16 * at.y + at.x] =
            plane[index] * tp_blend(static_cast<float>(at.x)) * tp_blend(static_cast<float>(at.y));
    }
}
