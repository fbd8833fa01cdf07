// A crew is a block.
#pragma once

constexpr int tp_crew_warps = 8;
constexpr int tp_crew_threads = 32 * tp_crew_warps;

// Keeps several turns' loads in flight.
#define TP_READ_AHEAD _Pragma("unroll 8")
#define TP_UNROLL_AROUND_SUMS TP_UNROLL

// NOLINTBEGIN(bugprone-macro-parentheses): these names are being declared
#define TP_CREW_EACH(i, count)                                                                     \
    for (int i = static_cast<int>(threadIdx.x); i < (count); i += tp_crew_threads)
#define TP_CREW_EACH_ALIKE TP_CREW_EACH
// The threads run on from one row into the next, so that no width leaves any idle.
#define TP_CREW_GRID(x, y, width, height)                                                          \
    _Pragma("unroll 4") for (int at = static_cast<int>(threadIdx.x), x = at % (width),             \
                             y = at / (width);                                                     \
                             at < (width) * (height);                                              \
                             at += tp_crew_threads, tp_step_on(x, y, width))
#define TP_CREW_SUM_GRID(x, y, width, height, ...) TP_CREW_GRID (x, y, width, height)
// NOLINTEND(bugprone-macro-parentheses)

constexpr int TP_CREW_RUN = 1;

TP_INLINE int tp_run_length(int /*left*/)
{
    return TP_CREW_RUN;
}

TP_INLINE void tp_step_on(int &x, int &y, int width)
{
    x += tp_crew_threads % width;
    y += tp_crew_threads / width + (x >= width ? 1 : 0);
    x -= x >= width ? width : 0;
}

// Reads what no thread of this step writes, so the load may pass stores.
TP_INLINE float tp_input(const float *from)
{
    return __ldg(from);
}

TP_INLINE void tp_crew_sync()
{
    __syncthreads();
}

TP_INLINE bool tp_crew_leads()
{
    return threadIdx.x == 0;
}

// Takes each warp's result, and combines them in one order in every thread.
template <typename T, typename Combine>
TP_INLINE T tp_combine_warps(T own, Combine combine)
{
    __shared__ T results[tp_crew_warps];
    __syncthreads();
    if (threadIdx.x % 32 == 0) {
        results[threadIdx.x / 32] = own;
    }
    __syncthreads();
    T all = results[0];
    for (int warp = 1; warp < tp_crew_warps; warp++) {
        all = combine(all, results[warp]);
    }
    return all;
}

TP_INLINE float tp_crew_total(float part)
{
    for (int lane = 16; lane > 0; lane /= 2) {
        part += __shfl_xor_sync(~0U, part, lane);
    }
    return tp_combine_warps(part, [](float a, float b) { return a + b; });
}

TP_INLINE tp_best tp_crew_best(tp_best own)
{
    for (int lane = 16; lane > 0; lane /= 2) {
        own = tp_better(
            own, {__shfl_xor_sync(~0U, own.value, lane), __shfl_xor_sync(~0U, own.index, lane)});
    }
    return tp_combine_warps(own, [](tp_best a, tp_best b) { return tp_better(a, b); });
}
