// Overlap-add. A block walks down a column of tiles and carries each tile's lower half to the next.
// Even columns are stored and odd ones added in a second launch, so every sum has one order.
// Neighbouring blocks write neighbouring pixels at about the same time, so that cache lines fill
// before they are evicted; walking along rows sends each line to memory several times.
#pragma once

#include "kernels/cuda/invert.cuh"

// A block's view of the frame: each lane has four pixels of one row of the tile's upper half. It
// lies in shared memory, since registers are short.
class OverlapAdder
{
public:
    // By one warp.
    TP_INLINE void set_up(const tp_pass &pass, Wants wants, int tile_x)
    {
        const int lane = lane_index();
        if (lane >= 16) {
            return;
        }
        const bool is_unshared = tp_is_unshared(lane, tile_x, pass.tiles_x);
        const float blend = tp_blend(static_cast<float>(lane));
        rising_[lane] = blend;
        along_x_[lane] = is_unshared ? 1.0f : blend;
        if (lane % 4 == 0) {
            const int x = 8 * tile_x - 4 + lane;
            const int count = x < 0 ? 0 : max(min(pass.width - x, 4), 0);
            const bool is_second = (tile_x % 2 == 1 && !is_unshared) || wants(Wants::tile_list);
            fours_[lane / 4] = {x, count == 0 ? 0 : count | (is_second ? adds : stores)};
        }
    }

    struct Row {
        int at, mode;
        float upper[4], carried[4]; // the weights of this tile, and of the one above
    };

    // A tile that `repeats` only starts the carry.
    TP_INLINE Row row(const tp_pass &pass, int tile_y, bool repeats) const
    {
        const int y = 8 * tile_y - 4 + lane_g();
        const float rising = tp_is_unshared(0, tile_y, pass.tiles_y)       ? 1.0f
                             : tp_is_unshared(8, tile_y - 1, pass.tiles_y) ? 0.0f
                                                                           : rising_[lane_g()];
        const Four four = fours_[lane_t()];
        Row row = {y * pass.width + four.x, repeats || y < 0 || y >= pass.height ? 0 : four.mode};
        TP_UNROLL
        for (int i = 0; i < 4; i++) {
            row.upper[i] = along_x_[4 * lane_t() + i] * rising;
            row.carried[i] = along_x_[4 * lane_t() + i] * (1.0f - rising);
        }
        return row;
    }

    // Adds `Count` planes to as many consecutive planes of the frame.
    template <int Count>
    TP_INLINE void add(const tp_pass &pass, Wants wants, const Row &row, SharedPlane *planes,
                       float4 *carries, float *frames, int first_frame) const
    {
        const int size = pass.width * pass.height;
        float4 sums[Count];
        float *first = frames + static_cast<ptrdiff_t>(first_frame) * size + row.at, *to[Count];
        TP_UNROLL
        for (int k = 0; k < Count; k++) {
            const float4 upper = planes[k].row(lane_g()), carry = carries[k];
            sums[k] = {carry.x * row.carried[0] + upper.x * row.upper[0],
                       carry.y * row.carried[1] + upper.y * row.upper[1],
                       carry.z * row.carried[2] + upper.z * row.upper[2],
                       carry.w * row.carried[3] + upper.w * row.upper[3]};
            carries[k] = planes[k].row(lane_g(), 8);
            to[k] = k == 0 ? first : to[k - 1] + size;
        }
        if (!wants(Wants::aligned_rows)) {
            TP_UNROLL
            for (int k = 0; k < Count; k++) {
                write_floats(to[k], sums[k], row.mode);
            }
        } else if (row.mode & stores) {
            TP_UNROLL
            for (int k = 0; k < Count; k++) {
                *reinterpret_cast<float4 *>(to[k]) = sums[k];
            }
        } else if (row.mode & adds) {
            TP_UNROLL
            for (int k = 0; k < Count; k++) {
                add_vector(to[k], sums[k]);
            }
        }
    }

private:
    enum Mode { count_bits = 7, adds = 8, stores = 16 };

    TP_INLINE static void add_vector(float *to, float4 sum)
    {
#if __CUDA_ARCH__ >= 900
        atomicAdd(reinterpret_cast<float4 *>(to), sum);
#else
        write_floats(to, sum, adds | 4);
#endif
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

    struct alignas(8) Four {
        int x, mode;
    };

    alignas(16) float along_x_[16], rising_[16];
    Four fours_[4];
};
