// Overlap-add. A block walks along a row of tiles and carries each tile's right half to the next.
// Even rows are stored and odd rows added in a second launch, so every sum has one order.
#pragma once

#include "kernels/cuda/invert.cuh"
#include "kernels/cuda/stored.cuh"

// A warp's view of the frame: each lane has four pixels of one row of the tile's left half.
class OverlapAdder
{
public:
    TP_INLINE OverlapAdder(const tp_pass &pass, int tile_y)
    {
        const int row = lane_index() / 2, y = 8 * tile_y - 4 + row;
        row_start_ = y >= 0 && y < pass.height ? y * pass.width : -1;
        adds_ = tile_y % 2 == 1 && !tp_is_unshared(row, tile_y, pass.tiles_y);
        along_y_ =
            tp_is_unshared(row, tile_y, pass.tiles_y) ? 1.0f : tp_blend(static_cast<float>(row));
        TP_UNROLL
        for (int i = 0; i < 4; i++) {
            rising_[i] = along_y_ * tp_blend(static_cast<float>(first_column() + i));
        }
    }

    // A tile that is not `present` adds nothing; one that `repeats` only starts the carry.
    TP_INLINE void move_to(const tp_pass &pass, int tile_x, bool present, bool repeats)
    {
        const int x = 8 * tile_x - 4 + first_column();
        at_ = row_start_ + x;
        count_ = repeats || row_start_ < 0 || x < 0 ? 0 : min(pass.width - x, 4);
        present_ = present;
        TP_UNROLL
        for (int i = 0; i < 4; i++) {
            left_[i] = tp_is_unshared(0, tile_x, pass.tiles_x) ? along_y_ : rising_[i];
            right_[i] = tp_is_unshared(8, tile_x, pass.tiles_x) ? along_y_ : along_y_ - rising_[i];
        }
    }

    TP_INLINE void add(const SharedPlane &plane, float4 &carry, float *frame) const
    {
        float4 left = {}, right = {};
        if (present_) {
            left = plane.quads[SharedPlane::index_of(lane_index() / 2, lane_index() % 2)];
            right = plane.quads[SharedPlane::index_of(lane_index() / 2, lane_index() % 2 + 2)];
        }
        const float4 sum = {carry.x + left.x * left_[0], carry.y + left.y * left_[1],
                            carry.z + left.z * left_[2], carry.w + left.w * left_[3]};
        carry = {right.x * right_[0], right.y * right_[1], right.z * right_[2],
                 right.w * right_[3]};
        float *to = frame + at_;
        if (count_ == 4 && is_aligned(to, 4)) {
            write_aligned(to, sum);
        } else if (count_ > 0) {
            write_some(to, sum, count_, adds_);
        }
    }

private:
    TP_INLINE static int first_column()
    {
        return 4 * (lane_index() % 2);
    }

    TP_INLINE void write_aligned(float *to, float4 sum) const
    {
        if (!adds_) {
            *reinterpret_cast<float4 *>(to) = sum;
            return;
        }
#if __CUDA_ARCH__ >= 900
        atomicAdd(reinterpret_cast<float4 *>(to), sum);
#else
        write_some(to, sum, 4, true);
#endif
    }

    // Nothing else writes these pixels; an atomic add just spares the wait for a load.
    TP_INLINE static void write_some(float *to, float4 sum, int count, bool adds)
    {
        const float values[4] = {sum.x, sum.y, sum.z, sum.w};
        TP_UNROLL
        for (int i = 0; i < 4; i++) {
            if (i < count && adds) {
                atomicAdd(to + i, values[i]);
            } else if (i < count) {
                to[i] = values[i];
            }
        }
    }

    int row_start_, at_ = 0, count_ = 0;
    bool adds_, present_ = false;
    float along_y_, rising_[4], left_[4] = {}, right_[4] = {};
};
