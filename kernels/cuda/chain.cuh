// A kernel that is launched into a chain starts while the one before it drains, which spares a
// couple of microseconds. It must call join_chain() before it touches memory.
#pragma once

#include "kernels/cuda/launch.h"

__device__ __forceinline__ void join_chain()
{
#if __CUDA_ARCH__ >= 900
    cudaGridDependencySynchronize();
#endif
}

// As with any launch, a failure is left for cudaGetLastError().
template <typename Kernel, typename... Arguments>
void launch_chained(const tp_gpu &gpu, Kernel kernel, dim3 blocks, dim3 threads,
                    size_t shared_bytes, const Arguments &...arguments)
{
    cudaLaunchAttribute overlap = {};
    overlap.id = cudaLaunchAttributeProgrammaticStreamSerialization;
    overlap.val.programmaticStreamSerializationAllowed = 1;
    const cudaLaunchConfig_t config = {blocks,     threads,  shared_bytes,
                                       gpu.stream, &overlap, gpu.can_chain ? 1U : 0U};
    cudaLaunchKernelEx(&config, kernel, arguments...);
}
