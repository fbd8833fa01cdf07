/* The CUDA kernels' launchers. */
#ifndef TP_CUDA_LAUNCH_H
#define TP_CUDA_LAUNCH_H

#include <cuda_runtime_api.h>

#include "kernels/chips.h"
#include "kernels/pass.h"
#include "kernels/preparation.h"
#include "kernels/search.h"
#include "kernels/spectrometer.h"
#include "kernels/taps.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef struct tp_cuda_tables tp_cuda_tables;

typedef struct tp_gpu {
    cudaStream_t stream;
    tp_cuda_tables *tables;
    int multiprocessors;
    size_t shared_bytes; /* the most that one block can have */
} tp_gpu;

/* Allocates and fills gpu->tables; fails if this build has no code for the device. */
cudaError_t tp_launch_tables(tp_gpu *gpu);

cudaError_t tp_launch_preparation(const tp_gpu *gpu, const tp_preparation *work,
                                  tp_preparation_step step, tp_grid grid);

/* For a pass that makes neither images nor texture. */
cudaError_t tp_launch_pairs(const tp_gpu *gpu, const tp_pass *pass);

/* For the others. One that does not correlate always fits in shared memory. */
bool tp_pixels_fit(const tp_gpu *gpu, const tp_pass *pass);
cudaError_t tp_launch_pixels(const tp_gpu *gpu, const tp_pass *pass);

cudaError_t tp_launch_surfaces(const tp_gpu *gpu, const tp_pass *pass);
cudaError_t tp_launch_refinement(const tp_gpu *gpu, const tp_pass *pass);
cudaError_t tp_launch_tracking(const tp_gpu *gpu, const tp_pass *pass);
cudaError_t tp_launch_accumulation(const tp_gpu *gpu, const tp_pass *pass);
cudaError_t tp_launch_step(const tp_gpu *gpu, const tp_search *search, tp_step step, tp_grid grid);

cudaError_t tp_launch_chips(const tp_gpu *gpu, const tp_chip_work *work, tp_chip_step step,
                            int crews);
cudaError_t tp_launch_taps(const tp_gpu *gpu, const tp_tap_work *work);
cudaError_t tp_launch_sums(const tp_gpu *gpu, const tp_sums *job);
cudaError_t tp_launch_product(const tp_gpu *gpu, const tp_products *job);

cudaError_t tp_launch_sweep(const tp_gpu *gpu, const tp_sweep *sweep);
cudaError_t tp_launch_integration(const tp_gpu *gpu, const tp_integration *job);
cudaError_t tp_launch_antenna_sum(const tp_gpu *gpu, const tp_antenna_sum *job);

#ifdef __cplusplus
}
#endif

#endif
