// Runs a step for each chip of a batch, with a block for each.
#include "kernels/cuda/launch.h"
#include "kernels/math/chips/fourier.h"
#include "kernels/math/chips/oversample.h"
#include "kernels/math/chips/zoom.h"

namespace
{

constexpr int resident_blocks = 6; // on a multiprocessor; this sets their number of registers

template <void (*Step)(const tp_chip_work *, int)>
__global__ void __launch_bounds__(tp_crew_threads, resident_blocks)
    chips_kernel(const __grid_constant__ tp_chip_work work)
{
    Step(&work, static_cast<int>(blockIdx.x));
}

} // namespace

cudaError_t tp_launch_chips(const tp_gpu *gpu, const tp_chip_work *work, tp_chip_step step,
                            int crews)
{
#define LIST_KERNEL(name) chips_kernel<tp_##name>,
    void (*const kernels[])(tp_chip_work) = {TP_CHIP_STEPS(LIST_KERNEL)};
    kernels[step]<<<crews, tp_crew_threads, 0, gpu->stream>>>(*work);
    return cudaGetLastError();
}
