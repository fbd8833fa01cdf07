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

// Fuses `Count` pixels at once. It is `partly_seen` if some camera misses part of the tile or is
// dazzled; only then are the cameras' packed `corners` read.
template <int Colours, int Count>
TP_INLINE void fuse_pixels(const tp_pass &pass, Wants wants, int cameras,
                           CameraPlanes<Colours> *planes, bool partly_seen, const int *corners,
                           int index)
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
        pixels[i].partly_seen = partly_seen;
        if (partly_seen) {
            const int2 at = SharedPlane::position_of(index + i);
            TP_FOR_CAMERAS (c, cameras) {
                float brightest = planes[c].at[0][index + i];
                TP_UNROLL
                for (int k = 1; k < Colours; k++) {
                    brightest = fmaxf(brightest, planes[c].at[k][index + i]);
                }
                const tp_placement corner = unpack_corner(corners[c]);
                tp_add_witness(&pass, c, static_cast<float>(corner.left + at.x),
                               static_cast<float>(corner.top + at.y), brightest, &pixels[i]);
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
        if (wants(Wants::weights | Wants::fused_tiles)) {
            Some::in(planes[c].at[0], index) = shares;
        }
    }
    TP_UNROLL
    for (int k = 0; k <= Colours; k++) {
        Some::in(texture_plane(planes, cameras, k), index) = texture[k];
    }
}

template <int Colours, int Count>
TP_INLINE void fuse_tile(const tp_pass &pass, Wants wants, int cameras,
                         CameraPlanes<Colours> *planes, bool partly_seen, const int *corners,
                         int thread)
{
    __builtin_assume(thread >= 0 && thread < 32 * cameras);
#pragma unroll 1
    for (int first = 0; first < TP_TILE_SIZE; first += Count * 32 * cameras) {
        if (first + Count * thread < TP_TILE_SIZE) {
            fuse_pixels<Colours, Count>(pass, wants, cameras, planes, partly_seen, corners,
                                        first + Count * thread);
        }
    }
}

// Each count has its own code, as loops that are unrolled for sixteen cameras are slow for fewer.
template <int Colours, int Least, int Most>
TP_INLINE void fuse_any_count(const tp_pass &pass, Wants wants, CameraPlanes<Colours> *planes,
                              bool partly_seen, const int *corners, int thread)
{
    constexpr int middle = (Least + Most) / 2;
    if constexpr (Least == Most) {
        fuse_tile<Colours, 1>(pass, wants, Least, planes, partly_seen, corners, thread);
    } else if (pass.cameras <= middle) {
        fuse_any_count<Colours, Least, middle>(pass, wants, planes, partly_seen, corners, thread);
    } else {
        fuse_any_count<Colours, middle + 1, Most>(pass, wants, planes, partly_seen, corners,
                                                  thread);
    }
}

// `Cameras` is 0 where the count is not known at compile time.
template <int Colours, int Cameras>
TP_INLINE void fuse(const tp_pass &pass, Wants wants, CameraPlanes<Colours> *planes,
                    bool partly_seen, const int *corners, int thread)
{
    if constexpr (Cameras == 0) {
        fuse_any_count<Colours, 1, TP_CAMERA_LIMIT>(pass, wants, planes, partly_seen, corners,
                                                    thread);
    } else if (partly_seen) {
        fuse_tile<Colours, 1>(pass, wants, Cameras, planes, true, corners, thread);
    } else {
        fuse_tile<Colours, Cameras <= 4 ? 2 : 1>(pass, wants, Cameras, planes, false, corners,
                                                 thread);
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
