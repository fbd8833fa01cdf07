// The spectrometer. A block takes a tile of a sweep, and a thread one value of the sums.
#include <algorithm>

#include "kernels/cuda/occupancy.cuh"
#include "kernels/math/spectrometer/sums.h"
#include "kernels/math/spectrometer/sweep.h"

namespace
{

// Where each row of a tile is one short run of memory, the tile is made wider.
constexpr int narrow_cells = 4096, wide_cells = 8192, resident_blocks = 3;

struct tile_job {
    tp_tile_shape shape;
    int column_bits; // a tile has a power of two of columns
};

// A thread keeps to one column, and takes every `step`th row of it.
struct share {
    int column, first, step;
};

// Gives neighbouring threads neighbours in memory.
TP_INLINE share share_of(const tile_job &job, bool is_across)
{
    const int thread = static_cast<int>(threadIdx.x), step = tp_crew_threads >> job.column_bits;
    return is_across
               ? share{thread & ((1 << job.column_bits) - 1), thread >> job.column_bits, step}
               : share{(thread << job.column_bits) / tp_crew_threads, thread & (step - 1), step};
}

TP_INLINE void read_words(const char *from, int bytes, int *words)
{
    if (bytes == 16) {
        *reinterpret_cast<int4 *>(words) = __ldg(reinterpret_cast<const int4 *>(from));
    } else if (bytes == 8) {
        *reinterpret_cast<int2 *>(words) = __ldg(reinterpret_cast<const int2 *>(from));
    } else {
        words[0] = bytes == 4   ? __ldg(reinterpret_cast<const int *>(from))
                   : bytes == 2 ? __ldg(reinterpret_cast<const short *>(from))
                                : __ldg(reinterpret_cast<const unsigned char *>(from));
    }
}

TP_INLINE tp_complex read_factor(const tp_factor *factor)
{
    const float2 parts = __ldg(reinterpret_cast<const float2 *>(factor));
    return {parts.x, parts.y};
}

template <int LoadsInFlight, bool HasFactors>
TP_INLINE void load_share(int bits, int polarisations, const tp_sweep &sweep, const tile_job &job,
                          const tp_column *columns, int turn, tp_complex *tile)
{
    const share own = share_of(job, tp_reads_across(&sweep));
    const tp_column column = columns[own.column];
    const tp_sample_run run = tp_find_run(&sweep, column, turn);
    const tp_divisor length = sweep.plan.length;
    for (int first = own.first; first < sweep.depth * length.value;
         first += LoadsInFlight * own.step) {
        alignas(16) int words[LoadsInFlight][4] = {};
        tp_complex factors[LoadsInFlight] = {};
        TP_UNROLL
        for (int i = 0, row = first; i < LoadsInFlight; i++, row += own.step) {
            if (row < run.count) {
                read_words(run.first + row * run.step_bytes, bits / 4 * polarisations, words[i]);
                if (HasFactors) {
                    factors[i] = read_factor(sweep.in.factor + tp_sample_at(&sweep, column, row));
                }
            }
        }
        TP_UNROLL
        for (int i = 0, row = first; i < LoadsInFlight; i++, row += own.step) {
            const int cell = own.column * length.value + row +
                             tp_divide(row, length) * (job.shape.slice - length.value);
            if (row < sweep.depth * length.value) {
                tp_unpack_sample(&sweep, &job.shape, bits, polarisations, words[i],
                                 HasFactors ? &factors[i] : nullptr, tile, cell);
            }
        }
    }
}

TP_INLINE void load_tile(int bits, int polarisations, const tp_sweep &sweep, const tile_job &job,
                         const tp_column *columns, int turn, tp_complex *tile)
{
    if (bits != TP_FLOAT_BITS && sweep.in.factor) {
        load_share<2, true>(bits, polarisations, sweep, job, columns, turn, tile);
    } else {
        load_share<8, false>(bits, polarisations, sweep, job, columns, turn, tile);
    }
}

TP_INLINE void store_sums(int planes, bool has_factors, const tp_sweep &sweep, const tile_job &job,
                          const tp_column *columns, const tp_complex *tile)
{
    constexpr int batch = 4; // whose tables are read together
    const tp_sweep_output &out = sweep.out;
    const share own = share_of(job, tp_writes_across(&sweep));
    const tp_column column = columns[own.column];
    const tp_bin_run bins = tp_find_bins(&sweep, column);
    for (int first = own.first; first < bins.count; first += batch * own.step) {
        int cells[batch];
        tp_complex factors[batch];
        TP_UNROLL
        for (int i = 0; i < batch; i++) {
            const int k = min(first + i * own.step, bins.count - 1);
            cells[i] = own.column * sweep.plan.length.value + __ldg(sweep.plan.rows + k);
            factors[i] =
                has_factors ? read_factor(out.factor + bins.first + k * bins.step) : tp_complex{};
        }
        TP_UNROLL
        for (int i = 0, k = first; i < batch; i++, k += own.step) {
            if (k >= bins.count) {
                break;
            }
            alignas(16) tp_complex pairs[2];
            for (int pair = 0; 2 * pair < planes; pair++) {
                pairs[pair] = tp_finish_pair(&sweep, &job.shape, tile, cells[i], pair,
                                             has_factors ? &factors[i] : nullptr);
            }
            float *to = tp_bin_address(&out, column, bins.first + k * bins.step);
            if (planes == 4 && tp_planes_adjoin(&out)) {
                *reinterpret_cast<float4 *>(to) = *reinterpret_cast<float4 *>(pairs);
                continue;
            }
            for (int plane = 0; plane < planes; plane++) {
                to[plane * out.layout.plane] =
                    plane % 2 ? pairs[plane / 2].im : pairs[plane / 2].re;
            }
        }
    }
}

__global__ void __launch_bounds__(tp_crew_threads, resident_blocks)
    sweep_kernel(const __grid_constant__ tp_sweep sweep, const __grid_constant__ tile_job job)
{
    extern __shared__ tp_complex sweep_tile[];
    auto *columns = reinterpret_cast<tp_column *>(sweep_tile + job.shape.room);
    TP_CREW_EACH (i, 1 << job.column_bits) {
        columns[i] = tp_find_column(&sweep, (blockIdx.x << job.column_bits) + i);
    }
    __syncthreads();
    for (int turn = 0; turn < job.shape.turns; turn++) {
        TP_CALL_FOR_FORMAT(&sweep, load_tile, sweep, job, columns, turn, sweep_tile)
        __syncthreads();
        tp_transform_columns(&sweep.plan, false, sweep_tile, job.shape.cells);
        tp_detect_turn(&sweep, &job.shape, turn, sweep_tile);
    }
    TP_CALL_FOR_PLANES(&sweep, store_sums, sweep, job, columns, sweep_tile)
}

template <typename Job, void (*Sum)(const Job *, size_t, size_t, int)>
__global__ void sums_kernel(const __grid_constant__ Job job, size_t rows, size_t values)
{
    const size_t i = static_cast<size_t>(blockIdx.x) * blockDim.x + threadIdx.x;
    if (i < rows * values) {
        Sum(&job, i / values, i % values, 1);
    }
}

template <typename Job, void (*Sum)(const Job *, size_t, size_t, int)>
cudaError_t launch_sums(const tp_gpu *gpu, const Job *job, size_t rows, size_t values)
{
    const size_t blocks = (rows * values + tp_crew_threads - 1) / tp_crew_threads;
    sums_kernel<Job, Sum><<<blocks, tp_crew_threads, 0, gpu->stream>>>(*job, rows, values);
    return cudaGetLastError();
}

} // namespace

cudaError_t tp_launch_sweep(const tp_gpu *gpu, const tp_sweep *sweep)
{
    const int budget = sweep->width > 1 ? wide_cells : narrow_cells;
    const int columns = static_cast<int>(tp_count_columns(sweep));
    const int most = std::min({budget / tp_shape_tile(sweep, 1).cells, tp_crew_threads,
                               columns / gpu->multiprocessors}); // so that a few fill the GPU
    int bits = 0;
    while (2 << bits <= most) {
        bits++;
    }
    const tile_job job = {tp_shape_tile(sweep, 1 << bits), bits};
    const size_t bytes = job.shape.room * sizeof(tp_complex) + (sizeof(tp_column) << bits);
    const cudaError_t allowed = allow_shared_memory(*gpu, sweep_kernel);
    if (allowed != cudaSuccess) {
        return allowed;
    }
    const int blocks = divide_up(columns, 1 << bits);
    sweep_kernel<<<blocks, tp_crew_threads, bytes, gpu->stream>>>(*sweep, job);
    return cudaGetLastError();
}

cudaError_t tp_launch_integration(const tp_gpu *gpu, const tp_integration *job)
{
    return launch_sums<tp_integration, tp_integrate>(gpu, job, tp_integration_rows(job), job->bins);
}

cudaError_t tp_launch_antenna_sum(const tp_gpu *gpu, const tp_antenna_sum *job)
{
    return launch_sums<tp_antenna_sum, tp_sum_antennas>(gpu, job, job->rows, job->values);
}
