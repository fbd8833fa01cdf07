/* Takes the CUDA back end's place in a build without it. */
#include "kernels/backend.h"

const char *tp_open_cuda(int index, void *stream, tp_device **device)
{
    (void)index, (void)stream, (void)device;
    return "this build has no CUDA back end";
}
