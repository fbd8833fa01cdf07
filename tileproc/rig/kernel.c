/* From a kernel's taps to its spectrum. */
#include <string.h>

#include "kernels/pass.h"
#include "tileproc/rig.h"

/* cos(n pi / 16), for n = 0 to 8. A rig has 100,000s of kernels, and every wave is one of these. */
static const float cosines[9] = {1.0f,         0.980785280f, 0.923879533f,
                                 0.831469612f, 0.707106781f, 0.555570233f,
                                 0.382683432f, 0.195090322f, 0.0f};

static float cosine_of_sixteenths(int n)
{
    const int turn = n & 31, half = turn > 16 ? 32 - turn : turn;
    return half > 8 ? -cosines[16 - half] : cosines[half];
}

/* The window weakens a tap at distance d by cos(pi d / 16), so that is divided out. */
static void find_waves(int distance, float waves[16])
{
    const float gain = 1.0f / cosine_of_sixteenths(distance);
    for (int k = 0; k < 8; k++) {
        waves[k] = gain * cosine_of_sixteenths((2 * k + 1) * distance);
        waves[8 + k] = gain * cosine_of_sixteenths((2 * k + 1) * distance - 8);
    }
}

tp_status tp_kernel_spectrum(const float *taps, int side, float *spectrum, tp_error *error)
{
    if (side < 1 || side > TP_MAX_KERNEL_SIDE || side % 2 == 0) {
        return tp_fail(error, TP_ERR_ARGUMENT, "a kernel has %d taps a side, expected odd, 1 to %d",
                       side, TP_MAX_KERNEL_SIDE);
    }
    float waves[TP_MAX_KERNEL_SIDE][16], rows[TP_MAX_KERNEL_SIDE][16] = {{0}};
    for (int i = 0; i < side; i++) {
        find_waves(i - side / 2, waves[i]);
    }
    for (int y = 0; y < side; y++) {
        for (int x = 0; x < side; x++) {
#pragma omp simd
            for (int fx = 0; fx < 16; fx++) {
                rows[y][fx] += taps[y * side + x] * waves[x][fx];
            }
        }
    }
    for (int fy = 0; fy < 16; fy++) {
        float sums[16] = {0};
        for (int y = 0; y < side; y++) {
#pragma omp simd
            for (int fx = 0; fx < 16; fx++) {
                sums[fx] += waves[y][fy] * rows[y][fx];
            }
        }
        float *row = spectrum + 2 * TP_BINS * (fy / 8) + 8 * (fy % 8);
        memcpy(row, sums, 8 * sizeof(float));
        memcpy(row + TP_BINS, sums + 8, 8 * sizeof(float));
    }

    /* Bin (0, 0) holds the tile's level. Turned by a lopsided kernel, a thermal frame's 20,000
     * counts would swamp its detail, so there the kernel is only a gain. */
    spectrum[TP_BINS] = spectrum[2 * TP_BINS] = spectrum[3 * TP_BINS] = 0.0f;
    return TP_OK;
}
