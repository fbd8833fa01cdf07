/* The CUDA back end's table. */
#include "kernels/backend.h"

#include <stdio.h>
#include <stdlib.h>

#include "kernels/cuda/fft.h"
#include "kernels/cuda/launch.h"
#include "kernels/math/texture.h"

enum { BATCH_BYTES = 512 << 20, FFT_PRODUCTS = 750, FEW_TILES_EACH = 6 };

typedef struct cuda_device {
    tp_device base;
    int index;
    tp_gpu gpu;
    tp_cufft *cufft;
    cudaEvent_t timer_start, timer_stop, handover;
} cuda_device;

static const char *fault_of(cudaError_t result)
{
    if (result == cudaSuccess) {
        return NULL;
    }
    cudaGetLastError(); /* or the next launch would report it again */
    return result == cudaErrorMemoryAllocation     ? tp_out_of_memory
           : result == cudaErrorInsufficientDriver ? "no NVIDIA driver, or one that is too old"
                                                   : cudaGetErrorString(result);
}

#define CHECK(call)                                                                                \
    do {                                                                                           \
        const char *fault = fault_of(call);                                                        \
        if (fault) {                                                                               \
            return fault;                                                                          \
        }                                                                                          \
    } while (0)

/* The calling thread may have last used another device. A failure shows in the call after. */
static cuda_device *select_device(tp_device *device)
{
    cuda_device *cuda = (cuda_device *)device;
    cudaSetDevice(cuda->index);
    return cuda;
}

static void close_device(tp_device *device)
{
    cuda_device *cuda = select_device(device);
    tp_close_cufft(cuda->cufft);
    cudaFree(cuda->gpu.tables);
    if (cuda->timer_start) {
        cudaEventDestroy(cuda->timer_start);
    }
    if (cuda->timer_stop) {
        cudaEventDestroy(cuda->timer_stop);
    }
    if (cuda->handover) {
        cudaEventDestroy(cuda->handover);
    }
    free(cuda);
}

static const char *allocate(tp_device *device, size_t bytes, bool pinned_host, void **buffer)
{
    select_device(device);
    return fault_of(pinned_host ? cudaMallocHost(buffer, bytes) : cudaMalloc(buffer, bytes));
}

static struct cudaPointerAttributes locate(const void *buffer)
{
    struct cudaPointerAttributes place = {.type = cudaMemoryTypeUnregistered};
    cudaPointerGetAttributes(&place, buffer);
    return place;
}

static void release(tp_device *device, void *buffer)
{
    select_device(device);
    if (locate(buffer).type == cudaMemoryTypeHost) {
        cudaFreeHost(buffer);
    } else {
        cudaFree(buffer);
    }
}

static bool can_reach(tp_device *device, const void *buffer)
{
    const int index = select_device(device)->index;
    const struct cudaPointerAttributes place = locate(buffer);
    return place.type == cudaMemoryTypeManaged ||
           (place.type == cudaMemoryTypeDevice && place.device == index);
}

static bool is_pageable(tp_device *device, const void *buffer)
{
    select_device(device);
    return locate(buffer).type == cudaMemoryTypeUnregistered;
}

static const char *copy(tp_device *device, void *to, const void *from, tp_rows rows)
{
    cudaStream_t stream = select_device(device)->gpu.stream;
    const size_t to_stride = rows.to_stride_bytes ? rows.to_stride_bytes : rows.bytes;
    if (!from) {
        return fault_of(cudaMemset2DAsync(to, to_stride, 0, rows.bytes, rows.count, stream));
    }
    if (rows.from_stride_bytes == rows.bytes && to_stride == rows.bytes) {
        return fault_of(
            cudaMemcpyAsync(to, from, rows.bytes * rows.count, cudaMemcpyDefault, stream));
    }
    return fault_of(cudaMemcpy2DAsync(to, to_stride, from, rows.from_stride_bytes, rows.bytes,
                                      rows.count, cudaMemcpyDefault, stream));
}

static const char *prepare(tp_device *device, const tp_preparation *work, tp_preparation_step step,
                           tp_grid grid)
{
    return fault_of(tp_launch_preparation(&select_device(device)->gpu, work, step, grid));
}

static const char *run_pass(tp_device *device, const tp_pass *pass)
{
    const tp_gpu *gpu = &select_device(device)->gpu;
    /* A warp for each of a few tiles would leave most of the GPU idle. */
    const bool has_many_tiles = pass->tile_count >= FEW_TILES_EACH * gpu->multiprocessors;
    if (!pass->images && !tp_wants_fusion(pass) && (has_many_tiles || !tp_pixels_fit(gpu, pass))) {
        return fault_of(tp_launch_pairs(gpu, pass));
    }
    if (tp_pixels_fit(gpu, pass)) {
        return fault_of(tp_launch_pixels(gpu, pass));
    }
    /* Many colour cameras on a small GPU: each kernel converts for itself. */
    tp_pass pixels = *pass;
    pixels.spectra = pixels.correlation = pixels.cross_spectra = NULL;
    CHECK(tp_launch_pairs(gpu, pass));
    return fault_of(tp_launch_pixels(gpu, &pixels));
}

static const char *run_surfaces(tp_device *device, const tp_pass *pass)
{
    return fault_of(tp_launch_surfaces(&select_device(device)->gpu, pass));
}

static const char *run_refinement(tp_device *device, const tp_pass *pass)
{
    return fault_of(tp_launch_refinement(&select_device(device)->gpu, pass));
}

static const char *run_tracking(tp_device *device, const tp_pass *pass)
{
    return fault_of(tp_launch_tracking(&select_device(device)->gpu, pass));
}

static const char *run_accumulation(tp_device *device, const tp_pass *pass)
{
    return fault_of(tp_launch_accumulation(&select_device(device)->gpu, pass));
}

static const char *run_step(tp_device *device, const tp_search *search, tp_step step, tp_grid grid)
{
    return fault_of(tp_launch_step(&select_device(device)->gpu, search, step, grid));
}

static const char *run_chips(tp_device *device, const tp_chip_work *work, tp_chip_step step,
                             int crews)
{
    return fault_of(tp_launch_chips(&select_device(device)->gpu, work, step, crews));
}

static const char *sum_taps(tp_device *device, const tp_tap_work *work)
{
    return fault_of(tp_launch_taps(&select_device(device)->gpu, work));
}

static const char *sum_directly(tp_device *device, const tp_sums *job)
{
    return fault_of(tp_launch_sums(&select_device(device)->gpu, job));
}

static const char *multiply(tp_device *device, const tp_products *job)
{
    return fault_of(tp_launch_product(&select_device(device)->gpu, job));
}

static const char *transform(tp_device *device, const tp_transforms *job)
{
    cuda_device *cuda = select_device(device);
    return tp_transform_on_gpu(&cuda->cufft, cuda->gpu.stream, job);
}

static const char *sweep(tp_device *device, const tp_sweep *job)
{
    return fault_of(tp_launch_sweep(&select_device(device)->gpu, job));
}

static const char *integrate(tp_device *device, const tp_integration *job)
{
    return fault_of(tp_launch_integration(&select_device(device)->gpu, job));
}

static const char *sum_antennas(tp_device *device, const tp_antenna_sum *job)
{
    return fault_of(tp_launch_antenna_sum(&select_device(device)->gpu, job));
}

static const char *wait_for_stream(tp_device *device)
{
    return fault_of(cudaStreamSynchronize(select_device(device)->gpu.stream));
}

/* The work on both streams uses the context's memory, so the new one waits for the old. */
static const char *set_stream(tp_device *device, void *stream)
{
    cuda_device *cuda = select_device(device);
    CHECK(cudaEventRecord(cuda->handover, cuda->gpu.stream));
    CHECK(cudaStreamWaitEvent(stream, cuda->handover, 0));
    cuda->gpu.stream = stream;
    return NULL;
}

static const char *start_timer(tp_device *device)
{
    const cuda_device *cuda = select_device(device);
    return fault_of(cudaEventRecord(cuda->timer_start, cuda->gpu.stream));
}

static const char *stop_timer(tp_device *device, double *elapsed_ms)
{
    const cuda_device *cuda = select_device(device);
    float ms = 0;
    CHECK(cudaEventRecord(cuda->timer_stop, cuda->gpu.stream));
    CHECK(cudaEventSynchronize(cuda->timer_stop));
    CHECK(cudaEventElapsedTime(&ms, cuda->timer_start, cuda->timer_stop));
    *elapsed_ms = ms;
    return NULL;
}

static const tp_device_ops cuda_ops = {
    .close = close_device,
    .allocate = allocate,
    .release = release,
    .can_reach = can_reach,
    .is_pageable = is_pageable,
    .copy = copy,
    .prepare = prepare,
    .run_pass = run_pass,
    .run_surfaces = run_surfaces,
    .run_refinement = run_refinement,
    .run_tracking = run_tracking,
    .run_accumulation = run_accumulation,
    .run_step = run_step,
    .run_chips = run_chips,
    .sum_taps = sum_taps,
    .sum_directly = sum_directly,
    .multiply = multiply,
    .transform = transform,
    .sweep = sweep,
    .integrate = integrate,
    .sum_antennas = sum_antennas,
    .wait = wait_for_stream,
    .set_stream = set_stream,
    .start_timer = start_timer,
    .stop_timer = stop_timer,
};

static const char *set_up(cuda_device *cuda)
{
    struct cudaDeviceProp properties;
    CHECK(cudaGetDeviceProperties(&properties, cuda->index));
    if (properties.major < 8) {
        return "its compute capability is below 8.0";
    }
    snprintf(cuda->base.name, sizeof cuda->base.name, "%s", properties.name);
    cuda->gpu.multiprocessors = properties.multiProcessorCount;
    cuda->gpu.shared_bytes = properties.sharedMemPerBlockOptin;
    CHECK(cudaEventCreate(&cuda->timer_start));
    CHECK(cudaEventCreate(&cuda->timer_stop));
    CHECK(cudaEventCreateWithFlags(&cuda->handover, cudaEventDisableTiming));
    CHECK(tp_launch_tables(&cuda->gpu));
    return wait_for_stream(&cuda->base);
}

void *const tp_thread_stream = cudaStreamPerThread;

const char *tp_open_cuda(int index, void *stream, tp_device **device)
{
    CHECK(cudaSetDevice(index));
    cuda_device *cuda = malloc(sizeof *cuda);
    if (!cuda) {
        return tp_out_of_memory;
    }
    *cuda = (cuda_device){.base = {.ops = &cuda_ops,
                                   .batch_bytes = BATCH_BYTES,
                                   .least_batch = 1,
                                   .fft_products = FFT_PRODUCTS},
                          .index = index,
                          .gpu.stream = stream};
    const char *failure = set_up(cuda);
    if (failure) {
        close_device(&cuda->base);
    } else {
        *device = &cuda->base;
    }
    return failure;
}

int tp_count_cuda(void)
{
    int count = 0;
    return cudaGetDeviceCount(&count) == cudaSuccess ? count : 0;
}
