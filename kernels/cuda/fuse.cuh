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

template <int Colours>
TP_INLINE void read_witnesses(const tp_pass &pass, int cameras, CameraPlanes<Colours> *planes,
                              const int2 *corners, int index, tp_witnesses &pixel)
{
    TP_FOR_CAMERAS (c, cameras) {
        if constexpr (Colours == 1) {
            pixel.signature[c][0] = tp_mono_signature(&pass.fusion, planes[c].at[0][index]);
        } else {
            TP_UNROLL
            for (int k = 0; k < Colours; k++) {
                pixel.signature[c][k] = planes[c].at[Colours + k][index];
            }
        }
    }
    if (pixel.partly_seen) {
        const int2 at = SharedPlane::position_of(index);
        TP_FOR_CAMERAS (c, cameras) {
            pixel.visibility[c] = tp_visibility(&pass, static_cast<float>(corners[c].x + at.x),
                                                static_cast<float>(corners[c].y + at.y));
        }
    }
}

// `corners` has each camera's first pixel.
template <int Colours>
TP_INLINE void fuse(const tp_pass &pass, int cameras, CameraPlanes<Colours> *planes,
                    const int2 *corners, bool partly_seen, int thread)
{
    for (int index = thread; index < TP_TILE_SIZE; index += 32 * cameras) {
        tp_witnesses pixel;
        pixel.partly_seen = partly_seen;
        read_witnesses(pass, cameras, planes, corners, index, pixel);
        float share[TP_CAMERA_LIMIT], texture[Colours + 1] = {};
        texture[Colours] = tp_weigh_cameras(&pass.fusion, &pixel, cameras, Colours, share);
        TP_FOR_CAMERAS (c, cameras) {
            TP_UNROLL
            for (int k = 0; k < Colours; k++) {
                texture[k] += share[c] * planes[c].at[k][index];
            }
            planes[c].at[0][index] = share[c];
        }
        TP_UNROLL
        for (int k = 0; k <= Colours; k++) {
            texture_plane(planes, cameras, k)[index] = texture[k];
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
