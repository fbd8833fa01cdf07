#include "app/bench/shape.h"

#include <string.h>

#include "app/bench/workload.h"
#include "app/cli.h"

/* A value is a number in a range, or its index among the names. */
static const struct {
    const char *name;
    int min, max;
    const char *names[7];
} all_keys[BENCH_KEY_COUNT] = {
    [BENCH_CAMERAS] = {"cameras", 2, TP_MAX_CAMERAS},
    [BENCH_WIDTH] = {"width", BENCH_MIN_SIDE, TP_MAX_SIDE},
    [BENCH_HEIGHT] = {"height", BENCH_MIN_SIDE, TP_MAX_SIDE},
    [BENCH_SENSOR] = {"sensor", .names = {"mono", "RGB", "RGGB", "GRBG", "GBRG", "BGGR"}},
    [BENCH_TYPE] = {"type", .names = {"u8", "u16", "f32"}},
    [BENCH_KERNELS] = {"kernels", .names = {"no", "yes"}},
    [BENCH_MEASURE] = {"settings", .names = {"given", "measured"}},
    [BENCH_RADIUS] = {"radius", 1, TP_MAX_RADIUS},
    [BENCH_TILES] = {"tiles", 1, 100},
    [BENCH_CHIP] = {"chip", 32, 256},
    [BENCH_SEARCH] = {"search", 8, 128},
    [BENCH_ALONG] = {"along", 1, 320},
    [BENCH_LENGTH] = {"length", 1, 1 << 20},
    [BENCH_CHANNELS] = {"channels", 1, 1024},
    [BENCH_MODE] = {"mode", .names = {"total", "stokes"}},
    [BENCH_BITS] = {"bits", .names = {"4", "8", "16"}},
    [BENCH_TAPS] = {"taps", 1, BENCH_MAX_TAPS},
    [BENCH_SAMPLES] = {"samples", 100, 1000000},
    [BENCH_IQ] = {"iq", .names = {"f32", "i16", "i8"}},
};

bench_shape bench_parse_shape(const char *text, int keys)
{
    const char *names[BENCH_KEY_COUNT + 1] = {0};
    bench_key named[BENCH_KEY_COUNT];
    for (int key = 0, count = 0; key < BENCH_KEY_COUNT; key++) {
        if (keys >> key & 1) {
            named[count] = key;
            names[count++] = all_keys[key].name;
        }
    }
    char copy[BENCH_NAME_BYTES];
    snprintf(copy, sizeof copy, "%s", text);
    bench_shape shape = {0};
    char *rest = NULL;
    for (char *name = strtok_r(copy, ",", &rest); name; name = strtok_r(NULL, ",", &rest)) {
        char *given = name + strcspn(name, "=");
        if (*given) {
            *given++ = '\0';
        }
        const bench_key key = named[cli_choice("a variant's key", name, names)];
        shape.is_given[key] = true;
        shape.values[key] = all_keys[key].max
                                ? cli_integer(name, given, all_keys[key].min, all_keys[key].max)
                                : cli_choice(name, given, all_keys[key].names);
    }
    return shape;
}
