// Lays the basis matrices out as fragments.
#include "kernels/cuda/fragment.cuh"
#include "kernels/cuda/launch.h"
#include "kernels/math/basis.h"

namespace
{

template <typename Element>
__device__ void lay_out(StoredMatrix &m, Element element)
{
    m.minus_identity[lane_index()] =
        pack(lane_g() == 2 * lane_t() ? -1.0f : 0.0f, lane_g() == 2 * lane_t() + 1 ? -1.0f : 0.0f);
    for (int h = 0; h < 2; h++) {
        for (int r = 0; r < 2; r++) {
            float high[2], low[2];
            for (int e = 0; e < 2; e++) {
                const double value = element(lane_g() + 8 * r, 8 * h + 2 * lane_t() + e);
                high[e] = __uint_as_float(pack(0.0f, static_cast<float>(value)));
                low[e] = static_cast<float>(value - high[e]);
            }
            (&m.high[lane_index()].x)[2 * h + r] = pack(high[0], high[1]);
            (&m.low[lane_index()].x)[2 * h + r] = pack(low[0], low[1]);
        }
    }
}

__device__ uint2 surface_order(int side)
{
    unsigned words[2] = {};
    for (int i = 0; i < 8; i++) {
        const int value = 32 * i + lane_index();
        if (value < side * side) {
            words[i / 4] |=
                static_cast<unsigned>(StoredFragment::index_of(value / side, value % side))
                << 8 * (i % 4);
        }
    }
    return {words[0], words[1]};
}

__global__ void tables_kernel(tp_cuda_tables *tables)
{
    lay_out(tables->forward,
            [](int row, int column) { return tp_forward_basis(row, pixel_of(column)); });
    lay_out(tables->inverse,
            [](int row, int column) { return tp_inverse_basis(pixel_of(row), column); });
    for (int radius = 1; radius <= TP_RADIUS_LIMIT; radius++) {
        lay_out(tables->surface[radius - 1],
                [=](int row, int column) { return tp_surface_basis(row - radius, column); });
        tables->surface_order[radius - 1][lane_index()] = surface_order(2 * radius + 1);
    }
}

} // namespace

cudaError_t tp_launch_tables(tp_gpu *gpu)
{
    const cudaError_t result = cudaMalloc(&gpu->tables, sizeof *gpu->tables);
    if (result != cudaSuccess) {
        return result;
    }
    tables_kernel<<<1, 32, 0, gpu->stream>>>(gpu->tables);
    return cudaGetLastError();
}
