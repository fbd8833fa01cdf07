// A warp's outputs in pixels: its camera's images and weights, and its share of the texture.
#pragma once

#include "kernels/cuda/fuse.cuh"
#include "kernels/cuda/overlap.cuh"

template <int Colours, int Cameras>
class PixelWriter
{
public:
    using Row = OverlapAdder::Row;

    TP_INLINE PixelWriter(const OverlapAdder &adder, int camera, CameraPlanes<Colours> &own)
        : adder_(adder), camera_(camera), own_(own)
    {
    }

    TP_INLINE void add_images(const tp_pass &pass, Wants wants, const Row &row)
    {
        adder_.add<Colours>(pass, wants, row, own_.at, images_, pass.images, camera_ * Colours);
    }

    TP_INLINE void add_fused(const tp_pass &pass, Wants wants, const Row &row)
    {
        TP_UNROLL
        for (int i = 0; i < dealt_planes; i++) {
            if (wants(Wants::texture) && channel(pass, i) <= Colours) {
                adder_.add<1>(pass, wants, row, &own_.at[1 + i], &texture_[i], pass.texture,
                              channel(pass, i));
            }
        }
        if (wants(Wants::weights)) {
            adder_.add<1>(pass, wants, row, &own_.at[0], &weight_, pass.weights, camera_);
        }
    }

    TP_INLINE void write_tiles(const tp_pass &pass, size_t tile) const
    {
        for (int i = 0; pass.texture_tiles && channel(pass, i) <= Colours; i++) {
            const size_t plane = tile * (Colours + 1) + channel(pass, i);
            write_windowed(own_.at[1 + i], pass.texture_tiles + plane * TP_TILE_SIZE);
        }
        if (pass.weight_tiles) {
            const size_t plane = tile * pass.cameras + camera_;
            write_windowed(own_.at[0], pass.weight_tiles + plane * TP_TILE_SIZE);
        }
    }

private:
    static constexpr int dealt_planes = Colours / (Cameras > 0 ? Cameras : 1) + 1;

    // The i-th of the texture's planes that texture_plane() deals to this camera.
    TP_INLINE int channel(const tp_pass &pass, int i) const
    {
        return camera_ + i * (Cameras > 0 ? Cameras : pass.cameras);
    }

    const OverlapAdder &adder_;
    int camera_;
    CameraPlanes<Colours> &own_;
    float4 images_[Colours] = {}, texture_[dealt_planes] = {}, weight_ = {};
};
