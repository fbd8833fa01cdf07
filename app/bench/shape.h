/* How a variant, such as quad.all:cameras=3,type=u8, differs from the case that it is named after.
 */
#ifndef APP_BENCH_SHAPE_H
#define APP_BENCH_SHAPE_H

#include <stdbool.h>

typedef enum bench_key {
    BENCH_CAMERAS,
    BENCH_WIDTH,
    BENCH_HEIGHT,
    BENCH_SENSOR,
    BENCH_TYPE,
    BENCH_KERNELS,
    BENCH_MEASURE,
    BENCH_RADIUS,
    BENCH_TILES,
    BENCH_CHIP,
    BENCH_SEARCH,
    BENCH_ALONG,
    BENCH_LENGTH,
    BENCH_CHANNELS,
    BENCH_MODE,
    BENCH_BITS,
    BENCH_TAPS,
    BENCH_SAMPLES,
    BENCH_IQ,
    BENCH_KEY_COUNT
} bench_key;

/** The set of the keys from `first` to `last`. */
#define BENCH_KEYS(first, last) ((2 << (last)) - (1 << (first)))

/** All zeros changes nothing. */
typedef struct bench_shape {
    bool is_given[BENCH_KEY_COUNT];
    int values[BENCH_KEY_COUNT];
} bench_shape;

static inline int bench_value(const bench_shape *shape, bench_key key, int standard)
{
    return shape->is_given[key] ? shape->values[key] : standard;
}

/** Reads KEY=VALUE,... with keys of the given set, or ends in a usage error. */
bench_shape bench_parse_shape(const char *text, int keys);

#endif
