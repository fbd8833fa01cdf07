// Overlap-add. A block walks down a column of tiles and carries each tile's lower half to the next.
// Even columns are stored and odd ones added in a second launch, so every sum has one order.
// Neighbouring blocks write neighbouring pixels at about the same time, so that cache lines fill
// before they are evicted; walking along rows sends each line to memory several times.
#pragma once

#include "kernels/cuda/invert.cuh"

// A warp's view of the frame: each lane has four pixels of one row of the tile's upper half.
class OverlapAdder
{
public:
    TP_INLINE OverlapAdder(const tp_pass &pass, Wants wants, int tile_x)
        : x_(8 * tile_x - 4 + 4 * lane_t())
    {
        const bool is_unshared = tp_is_unshared(4 * lane_t(), tile_x, pass.tiles_x);
        const int count = x_ < 0 ? 0 : max(min(pass.width - x_, 4), 0);
        mode_ = count | (tile_x % 2 == 1 && !is_unshared ? adds : 0) |
                (count == 4 && wants(Wants::aligned_rows) ? as_vector : 0);
        TP_UNROLL
        for (int i = 0; i < 4; i++) {
            along_x_[i] = is_unshared ? 1.0f : tp_blend(static_cast<float>(4 * lane_t() + i));
        }
    }

    struct Row {
        int at, mode;
        float upper, lower;
    };

    // A tile that `repeats` only starts the carry.
    TP_INLINE Row row(const tp_pass &pass, int tile_y, bool repeats) const
    {
        const int y = 8 * tile_y - 4 + lane_g();
        const float rising = tp_blend(static_cast<float>(lane_g()));
        return {y * pass.width + x_, repeats || y < 0 || y >= pass.height ? 0 : mode_,
                tp_is_unshared(0, tile_y, pass.tiles_y) ? 1.0f : rising,
                tp_is_unshared(8, tile_y, pass.tiles_y) ? 1.0f : 1.0f - rising};
    }

    // Adds `Count` planes to as many consecutive planes of the frame.
    template <int Count>
    TP_INLINE void add(const tp_pass &pass, const Row &row, SharedPlane *planes, float4 *carries,
                       float *frames, int first_frame) const
    {
        float4 sums[Count];
        TP_UNROLL
        for (int k = 0; k < Count; k++) {
            const float4 upper = planes[k].row(lane_g()), lower = planes[k].row(lane_g() + 8);
            const float4 carry = carries[k];
            sums[k] = {(carry.x + upper.x * row.upper) * along_x_[0],
                       (carry.y + upper.y * row.upper) * along_x_[1],
                       (carry.z + upper.z * row.upper) * along_x_[2],
                       (carry.w + upper.w * row.upper) * along_x_[3]};
            carries[k] = {lower.x * row.lower, lower.y * row.lower, lower.z * row.lower,
                          lower.w * row.lower};
        }
        const ptrdiff_t size = pass.width * pass.height;
        float *to = frames + (first_frame * size + row.at);
        if (row.mode & as_vector) {
            TP_UNROLL
            for (int k = 0; k < Count; k++) {
                write_vector(to + k * size, sums[k], row.mode);
            }
        } else if (row.mode & count_bits) {
            TP_UNROLL
            for (int k = 0; k < Count; k++) {
                write_floats(to + k * size, sums[k], row.mode);
            }
        }
    }

private:
    enum Mode { count_bits = 7, adds = 8, as_vector = 16 };

    TP_INLINE static void write_vector(float *to, float4 sum, int mode)
    {
        if (!(mode & adds)) {
            *reinterpret_cast<float4 *>(to) = sum;
        } else {
#if __CUDA_ARCH__ >= 900 && CUDART_VERSION >= 12010
            atomicAdd(reinterpret_cast<float4 *>(to), sum);
#else
            write_floats(to, sum, mode);
#endif
        }
    }

    // Nothing else writes these pixels; an atomic add just spares the wait for a load.
    TP_INLINE static void write_floats(float *to, float4 sum, int mode)
    {
        const float values[4] = {sum.x, sum.y, sum.z, sum.w};
        TP_UNROLL
        for (int i = 0; i < 4; i++) {
            if (i < (mode & count_bits) && (mode & adds)) {
                atomicAdd(to + i, values[i]);
            } else if (i < (mode & count_bits)) {
                to[i] = values[i];
            }
        }
    }

    int x_, mode_;
    float along_x_[4];
};
