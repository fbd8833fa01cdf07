// How the tiles of a pass that makes pixels are shared among blocks.
#pragma once

#include <algorithm>
#include <climits>
#include <cmath>

#include "kernels/cuda/fragment.cuh"
#include "kernels/cuda/occupancy.cuh"
#include "kernels/cuda/wants.cuh"

// Block (x, y) takes the y-th run of a column; or, with nothing to overlap-add, the x-th run of
// the job's tiles.
struct Schedule {
    int length, runs;  // the tiles of a column, and its parts
    int taper;         // the tiles that are left fall as this power of the runs that are left
    int report_period; // see seams.cuh
    unsigned run_share = UINT_MAX / runs; // in 2^-32

    // No run is empty.
    TP_INLINE int start_of(int run) const
    {
        const unsigned left = (runs - run) * run_share;
        unsigned share = taper > 1 ? __umulhi(left, left) : left;
        share = taper > 2 ? __umulhi(share, left) : share;
        return run == 0 ? 0
                        : length - (runs - run) - static_cast<int>(__umulhi(share, length - runs));
    }
};

// The steps of one block, and their tiles.
class Run
{
public:
    TP_INLINE Run(const tp_pass &pass, Schedule schedule, bool overlaps)
        : column(column_of(static_cast<int>(blockIdx.x), pass.tiles_x)), overlaps_(overlaps)
    {
        const int run = static_cast<int>(overlaps ? blockIdx.y : blockIdx.x);
        own = schedule.start_of(run);
        begin = overlaps && own > 0 ? own - 1 : own;
        end = schedule.start_of(run + 1);
    }

    // Negative where there is none.
    TP_INLINE int tile_at(const tp_pass &pass, Wants wants, int step) const
    {
        if (step >= end) {
            return -1;
        }
        const int cell = step * pass.tiles_x + column;
        return !overlaps_ ? step : wants(Wants::tile_list) ? __ldg(pass.tile_at + cell) : cell;
    }

    TP_INLINE bool ends_frame(const tp_pass &pass) const
    {
        return overlaps_ && end == pass.tiles_y;
    }

    int column;
    int own; // a step before this repeats another block's tile, for its lower half
    int begin, end;

private:
    // 0, 2, 1, 4, 3 and so on, as seams.cuh needs.
    TP_INLINE static int column_of(int block, int columns)
    {
        return block % 2 == 0 ? max(block - 1, 0) : min(block + 1, columns - 1);
    }

    bool overlaps_;
};

// Each run repeats a tile, so they start long; and they end short, so that all blocks finish
// together. A small pass is quicker in equal runs that all fit in the GPU at once.
inline Schedule plan_runs(int length, int columns, int cameras, int resident_blocks)
{
    constexpr int taper = 3, report_period = 2;
    const double runs_at_once = static_cast<double>(resident_blocks) / columns;
    const double tiles_each = length / runs_at_once;
    const double waves = std::max(1.2 * std::pow(tiles_each, 0.25), 1.1 * taper);
    const int most_runs = std::min(length, TP_SEAM_WORDS / (columns * cameras));
    const auto count = [&](double runs) {
        return std::clamp(static_cast<int>(runs), 1, most_runs);
    };

    const int equal_runs = count(runs_at_once);
    constexpr double edge_cost = 1.15; // of a block at the frame's edge, beside others
    if (runs_at_once >= 1 && edge_cost * divide_up(length, equal_runs) < tiles_each + waves) {
        return {length, equal_runs, 1, 1};
    }
    return {length, count(waves * runs_at_once + 0.5), taper, report_period};
}
