// How the tiles of a pass that makes pixels are shared among blocks.
#pragma once

#include <algorithm>

#include "kernels/cuda/occupancy.cuh"
#include "kernels/cuda/wants.cuh"

// Block (x, y) takes the y-th run of column 2 x + parity; or, with nothing to overlap-add, the x-th
// run of the job's tiles.
struct Schedule {
    int long_runs, long_length; // these come first
    int short_length;
    int parity;

    TP_HOST_INLINE int start_of(int run) const
    {
        return run * short_length +
               (run < long_runs ? run : long_runs) * (long_length - short_length);
    }
};

// The steps of one block, and their tiles.
class Run
{
public:
    TP_INLINE Run(const tp_pass &pass, Schedule schedule, bool overlaps)
        : column(2 * static_cast<int>(blockIdx.x) + schedule.parity),
          own(schedule.start_of(static_cast<int>(overlaps ? blockIdx.y : blockIdx.x))),
          begin(overlaps && own > 0 ? own - 1 : own), overlaps_(overlaps)
    {
        const int length = overlaps ? pass.tiles_y : pass.tile_count;
        last_ = min(schedule.start_of(static_cast<int>(overlaps ? blockIdx.y : blockIdx.x) + 1),
                    length);
        end = overlaps && last_ == length ? last_ + 1 : last_; // one more writes the last carry
    }

    // Negative where there is none.
    TP_INLINE int tile_at(const tp_pass &pass, Wants wants, int step) const
    {
        if (step < begin || step >= last_) {
            return -1;
        }
        const int cell = step * pass.tiles_x + column;
        return !overlaps_ ? step : wants(Wants::tile_list) ? __ldg(pass.tile_at + cell) : cell;
    }

    int column;
    int own; // a step before this repeats another block's tile, for its lower half
    int begin, end;

private:
    int last_;
    bool overlaps_;
};

// Long runs repeat fewer tiles, and fill the GPU a whole number of times. Short ones follow, since
// blocks at the frame's edge take longer than others.
inline Schedule plan_runs(int length, int columns, int resident_blocks, int parity)
{
    constexpr int longest = 40, shortest_split = 12; // in tiles
    const int tiles_each = divide_up(columns * length, resident_blocks);
    const int waves = std::max(divide_up(tiles_each, longest), divide_up(columns, resident_blocks));
    const int runs = waves * resident_blocks / columns;
    if (tiles_each < shortest_split * waves) {
        return {0, 0, divide_up(length, runs), parity};
    }
    const int long_length = tiles_each * 9 / (10 * waves);
    return {runs, long_length, long_length / 4, parity};
}
