// The spectrometer. A block takes a tile of a sweep, and a thread one value of the sums.
#include <algorithm>

#include "kernels/cuda/occupancy.cuh"
#include "kernels/math/spectrometer/sums.h"
#include "kernels/math/spectrometer/sweep.h"

namespace
{

// A tile of whole segments leaves room for four blocks on a multiprocessor. Other tiles are wider,
// since each of their rows is one short run of memory.
constexpr int narrow_cells = 4096, wide_cells = 8192, resident_blocks = 4;
constexpr int loads_in_flight = 4;

struct tile_job {
    tp_tile_shape shape;
    int column_bits; // a tile has a power of two of columns
};

struct place {
    int column, segment, row;
};

// Gives neighbouring threads neighbours in memory.
TP_INLINE place place_of(int i, bool is_across, int column_bits, tp_divisor length,
                         tp_divisor depth)
{
    const int along = is_across ? i >> column_bits : i;
    const int line = tp_divide(along, length), row = along - line * length.value;
    const int column = tp_divide(line, depth);
    return {is_across ? i & ((1 << column_bits) - 1) : column, line - column * depth.value, row};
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

TP_INLINE tp_complex read_factor(const tp_factor *factors, int index)
{
    const tp_factor factor = factors && index >= 0 ? factors[index] : tp_factor{};
    return {factor.re, factor.im};
}

TP_INLINE void load_tile(int bits, int polarisations, const tp_sweep &sweep, const tile_job &job,
                         const tp_column *columns, int turn, tp_complex *tile)
{
    const int samples = job.shape.cells / polarisations;
    for (int first = static_cast<int>(threadIdx.x); first < samples;
         first += loads_in_flight * tp_crew_threads) {
        alignas(16) int words[loads_in_flight][4] = {};
        int cells[loads_in_flight], numbers[loads_in_flight];
        TP_UNROLL
        for (int i = 0; i < loads_in_flight; i++) {
            // Past the end, threads repeat their first sample.
            const int at = first + i * tp_crew_threads;
            const place own = place_of(at < samples ? at : first, tp_reads_across(&sweep),
                                       job.column_bits, sweep.plan.length, sweep.depth);
            const tp_column column = columns[own.column];
            const int segment = turn * sweep.depth.value + own.segment;
            numbers[i] = tp_sample_at(&sweep, column, segment, own.row);
            cells[i] =
                own.segment * job.shape.slice + own.column * sweep.plan.length.value + own.row;
            if (numbers[i] >= 0) {
                read_words(tp_sample_address(&sweep, column, segment, numbers[i]),
                           bits / 4 * polarisations, words[i]);
            }
        }
        TP_UNROLL
        for (int i = 0; i < loads_in_flight; i++) {
            const tp_complex factor = read_factor(sweep.in.factor, numbers[i]);
            tp_unpack_sample(&sweep, &job.shape, bits, polarisations, words[i], &factor, tile,
                             cells[i]);
        }
    }
}

TP_INLINE void store_sums(const tp_sweep &sweep, const tile_job &job, const tp_column *columns,
                          const tp_complex *tile)
{
    const tp_sweep_output &out = sweep.out;
    TP_CREW_EACH (i, job.shape.slice) {
        const place own = place_of(i, tp_writes_across(&sweep), job.column_bits, sweep.plan.length,
                                   tp_divisor_of(1));
        const tp_column column = columns[own.column];
        const int bin = tp_bin_at(&sweep, column, own.row);
        if (bin < 0) {
            continue;
        }
        const int cell = own.column * sweep.plan.length.value + sweep.plan.rows[own.row];
        const tp_complex factor = read_factor(out.factor, bin);
        const tp_complex first = tp_finish_pair(&sweep, &job.shape, tile, cell, 0, &factor);
        float *to = tp_bin_address(&out, column, bin);
        if (out.planes == 4) {
            const tp_complex second = tp_finish_pair(&sweep, &job.shape, tile, cell, 1, &factor);
            if (out.layout.plane == 1 && out.layout.bin % 4 == 0) {
                *reinterpret_cast<float4 *>(to) = {first.re, first.im, second.re, second.im};
                continue;
            }
            to[2 * out.layout.plane] = second.re;
            to[3 * out.layout.plane] = second.im;
        }
        to[0] = first.re;
        if (out.planes > 1) {
            to[out.layout.plane] = first.im;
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
        tp_take_turn(&sweep, &job.shape, turn, sweep_tile);
    }
    store_sums(sweep, job, columns, sweep_tile);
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
    const int most = std::min(budget / tp_shape_tile(sweep, 1).cells, tp_crew_threads);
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
    const int blocks = divide_up(static_cast<int>(tp_count_columns(sweep)), 1 << bits);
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
