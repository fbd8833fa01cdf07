// The multi-tap correlator. A block takes one part of an epoch and one group of taps, and keeps a
// piece's carrier-free samples in its registers.
#include "kernels/cuda/launch.h"
#include "kernels/math/taps.h"

namespace
{

constexpr int warp_size = 32, warps = 4, threads = warps * warp_size;
constexpr int own_samples = TP_PIECE_SAMPLES / threads;
static_assert(TP_TAP_GROUP <= threads, "a thread looks after each tap");

struct thread_samples {
    tp_complex wiped[own_samples];
    double travel[own_samples];
};

// Past the piece's end a thread takes the last sample's chip, and a sample of zero.
template <tp_tap_format Format>
TP_INLINE void wipe_off(const void *samples, const tp_tap_epoch &epoch, int64_t start, int count,
                        thread_samples &own)
{
    const int thread = static_cast<int>(threadIdx.x);
    uint64_t phase = epoch.carrier_phase + (start + thread) * epoch.carrier_step;
    TP_UNROLL
    for (int i = 0; i < own_samples; i++) {
        const int place = i * threads + thread;
        const int n = static_cast<int>(start) + min(place, count - 1);
        const int64_t at = 2 * (epoch.first_sample + n);
        const float re = tp_read_iq(samples, Format, at), im = tp_read_iq(samples, Format, at + 1);
        const tp_complex sample = {place < count ? re : 0.0f, place < count ? im : 0.0f};
        own.wiped[i] = tp_multiply(sample, tp_phasor(tp_wiping_angle(phase)));
        own.travel[i] = tp_code_travel(epoch.code_step, n);
        phase += threads * epoch.carrier_step;
    }
}

// Over the warp.
TP_INLINE float2 sum_tap(const tp_tap_epoch &epoch, const thread_samples &own, double shift,
                         double passed)
{
    float sum[2] = {0.0f, 0.0f};
    const float *code = epoch.code.chips;
#pragma unroll 1
    for (int plane = 0; plane < epoch.code.planes; plane++) {
        float re = 0.0f, im = 0.0f;
        TP_UNROLL
        for (int i = 0; i < own_samples; i++) {
            const double position = tp_code_position(own.travel[i], shift, epoch.code_phase);
            const float chip = __ldg(code + tp_chip_index(position, passed));
            re += own.wiped[i].re * chip;
            im += own.wiped[i].im * chip;
        }
        tp_add_plane(plane, re, im, sum);
        code += epoch.code.length + TP_CODE_OVERRUN;
    }
    TP_UNROLL
    for (int distance = warp_size / 2; distance > 0; distance /= 2) {
        sum[0] += __shfl_xor_sync(~0U, sum[0], distance);
        sum[1] += __shfl_xor_sync(~0U, sum[1], distance);
    }
    return make_float2(sum[0], sum[1]);
}

template <tp_tap_format Format>
__global__ void __launch_bounds__(threads, 4) parts_kernel(const __grid_constant__ tp_tap_work work)
{
    __shared__ double shifts[TP_TAP_GROUP], passed[TP_TAP_GROUP];
    __shared__ float2 warp_sums[warps][TP_TAP_GROUP];

    const int block = static_cast<int>(blockIdx.x), thread = static_cast<int>(threadIdx.x);
    const int index = block / work.part_count, part = block % work.part_count;
    const tp_tap_epoch epoch = *tp_epoch_of(&work, index);
    const int first_tap = static_cast<int>(blockIdx.y) * TP_TAP_GROUP;
    const int taps = min(work.tap_count - first_tap, static_cast<int>(TP_TAP_GROUP));
    double total_re = 0, total_im = 0;
    for (int64_t start = static_cast<int64_t>(part) * epoch.piece_samples;
         start < epoch.sample_count;
         start += static_cast<int64_t>(TP_PART_LIMIT) * epoch.piece_samples) {
        const int count = tp_piece_length(&epoch, start);
        if (thread < taps) {
            shifts[thread] = work.shifts[first_tap + thread];
            passed[thread] = tp_chips_passed(&epoch, shifts[thread], start, count);
        }
        thread_samples own;
        wipe_off<Format>(work.samples, epoch, start, count, own);
        __syncthreads();
        for (int tap = 0; tap < taps; tap++) {
            const float2 sum = sum_tap(epoch, own, shifts[tap], passed[tap]);
            if (thread % warp_size == 0) {
                warp_sums[thread / warp_size][tap] = sum;
            }
        }
        __syncthreads();
        for (int warp = 0; thread < taps && warp < warps; warp++) {
            total_re += warp_sums[warp][thread].x;
            total_im += warp_sums[warp][thread].y;
        }
    }
    if (thread < taps) {
        double *total =
            tp_part_of(&work, index, part) + 2 * static_cast<size_t>(first_tap + thread);
        total[0] = total_re;
        total[1] = total_im;
    }
}

__global__ void sums_kernel(const __grid_constant__ tp_tap_work work)
{
    const int index = static_cast<int>(blockIdx.x * threads + threadIdx.x);
    if (index < 2 * work.epoch_count * work.tap_count) {
        tp_add_parts(&work, index);
    }
}

} // namespace

cudaError_t tp_launch_taps(const tp_gpu *gpu, const tp_tap_work *work)
{
    void (*const kernels[])(tp_tap_work) = {parts_kernel<TP_TAP_F32>, parts_kernel<TP_TAP_I16>,
                                            parts_kernel<TP_TAP_I8>, parts_kernel<TP_TAP_U8>};
    const dim3 grid(work->epoch_count * work->part_count,
                    (work->tap_count + TP_TAP_GROUP - 1) / TP_TAP_GROUP);
    kernels[work->format]<<<grid, threads, 0, gpu->stream>>>(*work);
    const int floats = 2 * work->epoch_count * work->tap_count;
    sums_kernel<<<(floats + threads - 1) / threads, threads, 0, gpu->stream>>>(*work);
    return cudaGetLastError();
}
