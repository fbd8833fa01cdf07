/* The workloads of the offsets: whole chips of speckle, and the direct sums alone. */
#include <complex.h>
#include <math.h>
#include <stdlib.h>

#include "app/bench/workload.h"
#include "scenes/random.h"

enum {
    CHIPS_ALONG = 100,
    PERIOD = 509, /* of the speckle; a prime, so that no two chips are alike */
    REACH = 8,    /* of the filter that limits its band */
    SAMPLED_CHIPS = 16,
};

#define BANDWIDTH 0.8
#define COHERENCE 0.8F
static const double shift_px[2] = {-4.6, 2.3};
static const int centroid_bins[2] = {20, 100}; /* of the band, as a radar's Doppler centroid */

static int chips_along(const bench_options *options)
{
    return (int)fmax(round(bench_value(&options->shape, BENCH_ALONG, CHIPS_ALONG) * options->scale),
                     1);
}

static tp_status upload(tp_context *ctx, const void *from, size_t bytes, void **buffer,
                        bench_result *result, tp_error *error)
{
    result->memory_bytes += bytes;
    const tp_status status = tp_buffer_create(ctx, TP_MEMORY_DEVICE, bytes, buffer, error);
    return status || !from ? status : tp_copy(ctx, *buffer, from, bytes, error);
}

/* Filters and shifts the rows of one period, and writes them as columns. */
static void filter_rows(const float complex *from, int axis, double shift, float complex *to)
{
    const int whole = (int)lround(shift);
    float complex taps[2 * REACH + 1];
    for (int i = -REACH; i <= REACH; i++) {
        const double t = i + whole - shift, angle = M_PI * BANDWIDTH * t;
        const double gain = (t == 0 ? 1 : sin(angle) / angle) * (1 + cos(M_PI * t / (REACH + 1)));
        taps[i + REACH] = gain * cexp(2 * M_PI * I * centroid_bins[axis] * t / PERIOD);
    }
#pragma omp parallel for
    for (int i = 0; i < PERIOD * PERIOD; i++) {
        const int x = i % PERIOD, y = i / PERIOD;
        float complex sum = 0;
        for (int k = -REACH; k <= REACH; k++) {
            sum += taps[k + REACH] * from[y * PERIOD + (x - k - whole + PERIOD) % PERIOD];
        }
        to[x * PERIOD + y] = sum;
    }
}

static float complex scatterer(int seed, uint64_t index)
{
    return synth_normal(seed, 2 * index) + I * synth_normal(seed, 2 * index + 1);
}

/* `period` has room for two. */
static void make_speckle(bool is_secondary, int side, float complex *period, float complex *image)
{
    const float own = is_secondary ? sqrtf(1 - COHERENCE * COHERENCE) / COHERENCE : 0;
#pragma omp parallel for
    for (int i = 0; i < PERIOD * PERIOD; i++) {
        period[i] = scatterer(1, i) + own * scatterer(2, i);
    }
    float complex *turned = period + (size_t)PERIOD * PERIOD;
    filter_rows(period, 0, is_secondary * shift_px[0], turned);
    filter_rows(turned, 1, is_secondary * shift_px[1], period);
#pragma omp parallel for
    for (int y = 0; y < side; y++) {
        for (int x = 0; x < side; x++) {
            image[(size_t)y * side + x] = period[y % PERIOD * PERIOD + x % PERIOD];
        }
    }
}

static void check_offsets(const tp_offset *offsets, int count, int chip_px, bench_result *result)
{
    double squares = 0, good = 0;
    for (int i = 0; i < count; i++) {
        squares += pow(offsets[i].dx_px - shift_px[0], 2) + pow(offsets[i].dy_px - shift_px[1], 2);
        good += offsets[i].status == TP_OFFSET_GOOD;
    }
    bench_add_check(result, "offset", "rms_px", sqrt(squares / (2 * count)), 0,
                    0.025 * fmax(64.0 / chip_px, 1));
    bench_add_check(result, "good", "share", good / count, 1, 1);
}

static tp_status call_offsets(tp_context *ctx, const void *job, tp_error *error)
{
    return tp_find_offsets(ctx, job, error);
}

static tp_status time_offsets(tp_context *ctx, const bench_options *options, int which,
                              void *buffers[4], bench_result *result, tp_error *error)
{
    (void)which;
    tp_offset_settings settings = tp_default_offset_settings();
    settings.zoom_factor = 16;
    for (int i = 0; i < 2; i++) {
        settings.chip_px[i] = bench_value(&options->shape, BENCH_CHIP, settings.chip_px[i]);
        settings.search_px[i] = bench_value(&options->shape, BENCH_SEARCH, settings.search_px[i]);
    }
    const int along = chips_along(options), count = along * along;
    const int step = settings.chip_px[0], margin = settings.search_px[0];
    const int side = along * step + 2 * margin;
    const size_t image_bytes = sizeof(float complex) * side * side;
    float complex *image = malloc(image_bytes);
    float complex *period = malloc(2 * sizeof *period * PERIOD * PERIOD);
    tp_chip *chips = calloc(count, sizeof *chips);
    tp_offset *offsets = calloc(count, sizeof *offsets);
    tp_status status = TP_OK;
    if (!image || !period || !chips || !offsets) {
        status = tp_fail(error, TP_ERR_MEMORY, "out of memory for the speckle");
        goto cleanup;
    }
    for (int i = 0; i < count; i++) {
        chips[i] = (tp_chip){margin + i % along * step, margin + i / along * step};
    }
    for (int i = 0; status == TP_OK && i < 2; i++) {
        make_speckle(i, side, period, image);
        status = upload(ctx, image, image_bytes, &buffers[i], result, error);
    }
    const size_t offset_bytes = count * sizeof *offsets;
    status =
        status ? status : upload(ctx, chips, count * sizeof *chips, &buffers[2], result, error);
    status = status ? status : upload(ctx, offsets, offset_bytes, &buffers[3], result, error);
    const tp_offsets_job job = {.reference = {buffers[0], side, side, 2, TP_PIXEL_F32},
                                .secondary = {buffers[1], side, side, 2, TP_PIXEL_F32},
                                .settings = &settings,
                                .chips = buffers[2],
                                .chip_count = count,
                                .offsets = buffers[3]};
    status = status ? status : bench_time(ctx, options->repeats, call_offsets, &job, result, error);
    status = status ? status : tp_copy(ctx, offsets, job.offsets, offset_bytes, error);
    check_offsets(offsets, count, step, result);
    bench_set_work(result, "chip", count, pow(step + 2 * margin, 2));
cleanup:
    free(image);
    free(period);
    free(chips);
    free(offsets);
    return status;
}

static float noise_at(int side, size_t index)
{
    return (float)synth_uniform(side + 1, index);
}

/* Against sums in double precision, from the first chip to the last. */
static void check_sums(const tp_sums_job *job, const float *sums, bench_result *result)
{
    const size_t chip = job->chip_px[0], window = job->window_px[0], lags = window - chip + 1;
    double errors = 0, squares = 0, total = 0;
    for (size_t i = 0; i < SAMPLED_CHIPS * lags * lags; i++) {
        const size_t u = i % lags, v = i / lags % lags;
        const size_t index = i / (lags * lags) * (job->count - 1) / (SAMPLED_CHIPS - 1);
        double sum = 0;
        for (size_t y = 0; y < chip; y++) {
            for (size_t x = 0; x < chip; x++) {
                sum += (double)noise_at(0, (index * chip + y) * chip + x) *
                       noise_at(1, (index * window + y + v) * window + x + u);
            }
        }
        errors += pow(sums[(index * lags + v) * lags + u] - sum, 2);
        squares += sum * sum;
    }
    for (size_t i = 0; i < job->count * lags * lags; i++) {
        total += sums[i];
    }
    bench_add_check(result, "sums", "error", sqrt(errors / squares), 0, 1e-5);
    bench_add_check(result, "sums", "finite", isfinite(total) != 0, 1, 1);
}

static tp_status call_sums(tp_context *ctx, const void *job, tp_error *error)
{
    return tp_correlate_chips(ctx, job, error);
}

static tp_status time_sums(tp_context *ctx, const bench_options *options, int which,
                           void *buffers[4], bench_result *result, tp_error *error)
{
    static const int all_sides[][2] = {{32, 48}, {64, 104}};
    const int *sides = all_sides[which];
    const size_t count = (size_t)chips_along(options) * chips_along(options);
    const size_t lags = sides[1] - sides[0] + 1, sum_floats = count * lags * lags;
    float *values = malloc(count * sides[1] * sides[1] * sizeof *values);
    if (!values) {
        return tp_fail(error, TP_ERR_MEMORY, "out of memory for the windows");
    }
    tp_status status = TP_OK;
    for (int side = 0; status == TP_OK && side < 2; side++) {
        const size_t floats = count * sides[side] * sides[side];
#pragma omp parallel for
        for (size_t i = 0; i < floats; i++) {
            values[i] = noise_at(side, i);
        }
        status = upload(ctx, values, floats * sizeof *values, &buffers[side], result, error);
    }
    const size_t sum_bytes = sum_floats * sizeof *values;
    status = status ? status : upload(ctx, NULL, sum_bytes, &buffers[2], result, error);
    const tp_sums_job job = {count,         {sides[0], sides[0]}, {sides[1], sides[1]},
                             TP_SUM_DIRECT, buffers[0],           buffers[1],
                             buffers[2]};
    status = status ? status : bench_poison(ctx, job.sums, sum_floats, error);
    status = status ? status : bench_time(ctx, options->repeats, call_sums, &job, result, error);
    status = status ? status : tp_copy(ctx, values, job.sums, sum_bytes, error);
    if (status == TP_OK) {
        check_sums(&job, values, result);
    }
    free(values);
    return status;
}

static tp_status run_cases(const bench_workload *workload, const bench_options *options,
                           bench_scene *scene, bench_result *results, tp_error *error)
{
    (void)scene;
    tp_status status = TP_OK;
    for (int i = 0; status == TP_OK && i < workload->case_count; i++) {
        if (!results[i].wanted) {
            continue;
        }
        tp_context *ctx;
        void *buffers[4] = {0};
        status = tp_context_create_plain(&options->backend, &ctx, error);
        if (status == TP_OK) {
            status = (workload == &bench_offsets ? time_offsets : time_sums)(
                ctx, options, i, buffers, &results[i], error);
            results[i].memory_bytes += tp_context_bytes(ctx);
        }
        for (int j = 0; j < 4; j++) {
            tp_buffer_destroy(ctx, buffers[j]);
        }
        tp_context_destroy(ctx);
    }
    return status;
}

const bench_workload bench_offsets = {.name = "offsets",
                                      .keys = BENCH_KEYS(BENCH_CHIP, BENCH_ALONG),
                                      .case_count = 1,
                                      .case_names = (const char *const[]){"10000"},
                                      .peer_ms = (const double[]){40},
                                      .run = run_cases};

const bench_workload bench_direct = {.name = "direct",
                                     .case_count = 2,
                                     .case_names = (const char *const[]){"32", "64"},
                                     .peer_ms = (const double[]){0.88, 12.3},
                                     .run = run_cases};
