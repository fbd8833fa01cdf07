// Orders the two writes of each overlap-added pixel. A warp in an even column stores its tiles, and
// reports how far it has come on the seam to either side. The same camera's warp in an odd column
// follows a few tiles behind, and adds to pixels that are still in the cache.
//
// Even columns never wait, and a GPU starts blocks in the order of their indices, where an odd
// column comes after both its neighbours. So every wait ends.
#pragma once

#include <climits>

#include "kernels/cuda/runs.cuh"

// A warp's own, in shared memory. The words are zero before and after each launch.
class Seams
{
public:
    TP_INLINE void set_up(const tp_pass &pass, const Run &run, int period, int camera, int *words)
    {
        const int seam = run.column - lane_index(); // between that column and the next
        if (lane_index() < 2) {
            const bool exists = seam >= 0 && seam < pass.tiles_x - 1;
            const int row = static_cast<int>(blockIdx.y) * pass.cameras + camera;
            words_[lane_index()] = exists ? words + (row * pass.tiles_x + seam) : nullptr;
        }
        if (lane_index() == 0) {
            is_follower_ = run.column % 2 == 1;
            period_ = static_cast<short>(period);
            due_ = run.own;
        }
    }

    TP_INLINE void before_writing(int step)
    {
        if (is_follower_ && step >= due_) {
            set_due(wait_past(step));
        }
    }

    TP_INLINE void after_writing(int step)
    {
        if (!is_follower_ && step >= due_) {
            report(step + 1);
            set_due(step + period_);
        }
    }

    TP_INLINE void finish()
    {
        if (!is_follower_) {
            report(finished);
            return;
        }
        wait_past(finished - 1);
        if (own_word()) {
            *own_word() = 0;
        }
    }

private:
    static constexpr int finished = INT_MAX;

    TP_INLINE int *own_word() const
    {
        return lane_index() < 2 ? words_[lane_index()] : nullptr;
    }

    TP_INLINE void set_due(int step)
    {
        __syncwarp();
        if (lane_index() == 0) {
            due_ = step;
        }
        __syncwarp();
    }

    TP_INLINE void report(int steps) const
    {
        __syncwarp();
        if (int *word = own_word()) {
            asm volatile("st.release.gpu.global.s32 [%0], %1;" ::"l"(word), "r"(steps) : "memory");
        }
    }

    // Only atomic adds follow, which pass the first-level cache by; to acquire would empty it.
    TP_INLINE int wait_past(int step) const
    {
        for (const int *word = own_word();; __nanosleep(200)) {
            int steps = finished;
            if (word) {
                asm volatile("ld.relaxed.gpu.global.s32 %0, [%1];"
                             : "=r"(steps)
                             : "l"(word)
                             : "memory");
            }
            steps = min(__shfl_sync(all_lanes, steps, 0), __shfl_sync(all_lanes, steps, 1));
            if (steps > step) {
                return steps;
            }
        }
    }

    int *words_[2];
    bool is_follower_;
    short period_; // in steps, between reports
    int due_;      // the next step that must wait, or report
};
