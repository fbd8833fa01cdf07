// Direct sums. A block brings a chip and its window through shared memory a panel at a time. A
// thread keeps a run of neighbouring lags in registers, for its share of the chip's rows.
#include <algorithm>

#include <cuda_pipeline_primitives.h>

#include "kernels/cuda/occupancy.cuh"

namespace
{

constexpr int most_threads = 320;
constexpr int panel_side = 64; // of the chip, at most
constexpr int most_lag_rows = 48;
constexpr int most_runs = 3;

// Searches have an odd number of lags, and loads are aligned if runs start four apart. So a run has
// 4 n + 1 lags, and shares its last with the next.
struct layout {
    int run_lags, chunk; // a thread takes `chunk` pixels of the chip at once
    int lag_rows, runs;  // of a block
    int shares;          // of the chip's rows
    int blocks_across, blocks_down;
    tp_extent panel, window_panel;
    int chip_pitch, window_pitch;
};

// Starts copying a part of `from`, with zeros where that ends.
__device__ void stage(float *to, int pitch, tp_extent part, const float *from, tp_extent size,
                      int left, int top)
{
    const bool is_aligned = size.width % 4 == 0 && reinterpret_cast<size_t>(from) % 16 == 0;
    const int fours = part.width / 4;
    for (int i = static_cast<int>(threadIdx.x); i < fours * part.height;
         i += static_cast<int>(blockDim.x)) {
        const int y = i / fours, x = 4 * (i % fours);
        float *target = &to[y * pitch + x];
        const int kept = top + y < size.height ? size.width - left - x : 0;
        const float *source = from + static_cast<size_t>(top + y) * size.width + left + x;
        if (is_aligned && kept > 0) {
            __pipeline_memcpy_async(target, source, 4 * sizeof(float));
            continue;
        }
        for (int j = 0; j < 4; j++) {
            if (j < kept) {
                __pipeline_memcpy_async(target + j, source + j, sizeof(float));
            } else {
                target[j] = 0.0f;
            }
        }
    }
}

template <int Count>
__device__ __forceinline__ void load(float (&to)[Count], const float *from)
{
#pragma unroll
    for (int i = 0; i < Count; i += 4) {
        const float4 four = *reinterpret_cast<const float4 *>(from + i);
        to[i] = four.x, to[i + 1] = four.y, to[i + 2] = four.z, to[i + 3] = four.w;
    }
}

template <int Lags, int Chunk>
__device__ __forceinline__ void add_chunk(float (&sums)[Lags], const float *chip_row,
                                          const float *window_row)
{
    float chip[Chunk], window[Chunk + Lags - 1];
    load(chip, chip_row);
    load(window, window_row);
#pragma unroll
    for (int x = 0; x < Chunk; x++) {
#pragma unroll
        for (int lag = 0; lag < Lags; lag++) {
            sums[lag] += chip[x] * window[x + lag];
        }
    }
}

// Adds up the shares, which are [share][run][lag row][lag], and writes the block's lags.
__device__ void write_sums(const tp_sums &job, const layout &plan, const float *shares, float *sums,
                           int first_u, int first_v)
{
    const int count = plan.runs * plan.lag_rows * plan.run_lags;
    for (int i = static_cast<int>(threadIdx.x); i < count; i += static_cast<int>(blockDim.x)) {
        const int lag = i % plan.run_lags, row = i / plan.run_lags;
        const int u = first_u + row / plan.lag_rows * (plan.run_lags - 1) + lag;
        const int v = first_v + row % plan.lag_rows;
        const bool is_repeat = lag == 0 && u > 0;
        if (u < job.lags.width && v < job.lags.height && !is_repeat) {
            float sum = 0.0f;
            for (int share = 0; share < plan.shares; share++) {
                sum += shares[share * count + i];
            }
            sums[static_cast<size_t>(v) * job.lags.width + u] = sum;
        }
    }
}

template <int Lags, int Chunk>
__global__ void __launch_bounds__(most_threads, 3) sums_kernel(const tp_sums job, const layout plan)
{
    extern __shared__ float4 shared[];
    auto *chip_panel = reinterpret_cast<float *>(shared);
    float *window_panel = &chip_panel[static_cast<ptrdiff_t>(plan.panel.height) * plan.chip_pitch];
    const size_t index = blockIdx.x;
    const float *chip = job.chips + index * job.chip.width * job.chip.height;
    const float *window = job.windows + index * job.window.width * job.window.height;
    const int first_u = static_cast<int>(blockIdx.y) * plan.runs * (Lags - 1);
    const int first_v = static_cast<int>(blockIdx.z) * plan.lag_rows;
    const int thread = static_cast<int>(threadIdx.x);
    const int v = thread % plan.lag_rows, u = thread / plan.lag_rows % plan.runs * (Lags - 1);
    const int share = thread / plan.lag_rows / plan.runs;

    float sums[Lags] = {};
    for (int top = 0; top < job.chip.height; top += plan.panel.height) {
        for (int left = 0; left < job.chip.width; left += plan.panel.width) {
            stage(chip_panel, plan.chip_pitch, plan.panel, chip, job.chip, left, top);
            stage(window_panel, plan.window_pitch, plan.window_panel, window, job.window,
                  left + first_u, top + first_v);
            __pipeline_commit();
            __pipeline_wait_prior(0);
            __syncthreads();
            const int width = min(plan.panel.width, job.chip.width - left);
            const int height = min(plan.panel.height, job.chip.height - top);
            for (int y = share; y < height; y += plan.shares) {
#pragma unroll 1
                for (int x = 0; x < width; x += Chunk) {
                    add_chunk<Lags, Chunk>(sums, &chip_panel[y * plan.chip_pitch + x],
                                           &window_panel[(v + y) * plan.window_pitch + u + x]);
                }
            }
            __syncthreads();
        }
    }
#pragma unroll
    for (int lag = 0; lag < Lags; lag++) {
        chip_panel[thread * Lags + lag] = sums[lag];
    }
    __syncthreads();
    write_sums(job, plan, chip_panel, job.sums + index * job.lags.width * job.lags.height, first_u,
               first_v);
}

// Rows that are an odd number of 16 bytes apart share no bank.
int pitch_for(int width)
{
    return width | 4;
}

// The number of shares that keeps the most lanes busy.
int choose_shares(int threads_each, int rows)
{
    int best = 1, least_cost = INT_MAX;
    for (int shares = 1; shares <= rows && shares * threads_each <= most_threads; shares++) {
        const int warps = divide_up(shares * threads_each, 32);
        const int cost = std::max(warps, 4) * divide_up(rows, shares);
        if (cost < least_cost) {
            best = shares, least_cost = cost;
        }
    }
    return best;
}

layout plan_sums(const tp_sums &job)
{
    layout plan = {};
    int least_cost = INT_MAX;
    for (const int run_lags : {9, 17, 21}) {
        const int runs = std::max(divide_up(job.lags.width - 1, run_lags - 1), 1);
        const int blocks = divide_up(runs, most_runs), runs_each = divide_up(runs, blocks);
        const int cost = blocks * runs_each * (run_lags + 4); // loads cost about four lags
        if (cost < least_cost) {
            least_cost = cost;
            plan.run_lags = run_lags, plan.runs = runs_each, plan.blocks_across = blocks;
        }
    }
    plan.blocks_down = divide_up(job.lags.height, most_lag_rows);
    plan.lag_rows = divide_up(job.lags.height, plan.blocks_down);
    plan.chunk = divide_up(job.chip.width, 16) % 2 ? 16 : 32;
    plan.panel = {std::min(divide_up(job.chip.width, plan.chunk) * plan.chunk, panel_side),
                  divide_up(job.chip.height, divide_up(job.chip.height, panel_side))};
    plan.window_panel = {plan.panel.width + plan.runs * (plan.run_lags - 1),
                         plan.panel.height + plan.lag_rows - 1};
    plan.chip_pitch = pitch_for(plan.panel.width);
    plan.window_pitch = pitch_for(plan.window_panel.width);
    plan.shares = choose_shares(plan.runs * plan.lag_rows, plan.panel.height);
    return plan;
}

template <int Lags>
auto kernel_for(int chunk)
{
    return chunk == 16 ? sums_kernel<Lags, 16> : sums_kernel<Lags, 32>;
}

} // namespace

cudaError_t tp_launch_sums(const tp_gpu *gpu, const tp_sums *job)
{
    const layout plan = plan_sums(*job);
    const auto kernel = plan.run_lags == 9    ? kernel_for<9>(plan.chunk)
                        : plan.run_lags == 17 ? kernel_for<17>(plan.chunk)
                                              : kernel_for<21>(plan.chunk);
    const int threads = plan.shares * plan.runs * plan.lag_rows;
    const int panels =
        plan.panel.height * plan.chip_pitch + plan.window_panel.height * plan.window_pitch;
    const size_t shared_bytes = sizeof(float) * std::max(panels, threads * plan.run_lags);
    const cudaError_t allowed = allow_shared_memory(*gpu, kernel);
    if (allowed != cudaSuccess) {
        return allowed;
    }
    const dim3 blocks(job->count, plan.blocks_across, plan.blocks_down);
    kernel<<<blocks, threads, shared_bytes, gpu->stream>>>(*job, plan);
    return cudaGetLastError();
}
