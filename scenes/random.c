#include "scenes/random.h"

float synth_normal(uint64_t seed, uint64_t index)
{
    const uint64_t bits = synth_hash(seed, index);
    const float radius = sqrtf(-2 * logf((float)((bits >> 40) + 1) * 0x1p-24f));
    return radius * cosf((float)(bits & 0xffffff) * (float)(2 * M_PI * 0x1p-24));
}

/* The height at (dx, dy) of a randomly tilted plane through a lattice node. */
static inline float tilt(uint64_t seed, uint64_t node, float dx, float dy)
{
    const uint64_t bits = synth_hash(seed, node);
    return ((float)(int16_t)bits * dx + (float)(int16_t)(bits >> 16) * dy) * 0x1p-15f;
}

/* Perlin's gradient noise, scaled to a standard deviation of about 1. */
static inline float gradient_noise(uint64_t seed, synth_point point)
{
    const int64_t column = (int64_t)point.x - (point.x < 0), row = (int64_t)point.y - (point.y < 0);
    const float dx = (float)(point.x - column), dy = (float)(point.y - row);
    const uint64_t next_row = 1ULL << 32, node = (uint64_t)row * next_row + (uint64_t)column;
    const float right = dx * dx * (3 - 2 * dx), down = dy * dy * (3 - 2 * dy);
    const float top =
        (1 - right) * tilt(seed, node, dx, dy) + right * tilt(seed, node + 1, dx - 1, dy);
    const float bottom = (1 - right) * tilt(seed, node + next_row, dx, dy - 1) +
                         right * tilt(seed, node + next_row + 1, dx - 1, dy - 1);
    return 5.3f * (top + down * (bottom - top));
}

float synth_fractal(uint64_t seed, synth_point point, int octaves, float roughness)
{
    float sum = 0, power = 0, amplitude = 1;
    for (int octave = 0; octave < octaves; octave++) {
        sum += amplitude * gradient_noise(seed + octave, point);
        power += amplitude * amplitude;
        amplitude *= roughness;
        /* Turned as well as doubled, so that the lattices do not line up. */
        point = (synth_point){1.6 * point.x - 1.2 * point.y + 0.3, 1.2 * point.x + 1.6 * point.y};
    }
    return sum / sqrtf(power);
}
