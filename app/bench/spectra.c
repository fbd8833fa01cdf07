/* The spectrometer's workloads: total power of 64 channels of 2 x 2^20 8-bit samples. */
#include <complex.h>
#include <math.h>
#include <stdlib.h>

#include "app/bench/workload.h"
#include "scenes/random.h"

enum { CHANNELS = 64, SAMPLES = 1 << 20, PARTS = 4, CHECKED_BINS = 8 };

static const tp_product products[] = {{1024, 1024}, {8, 128}, {SAMPLES, 1}};

typedef struct recording {
    int channels, bits;
    const void *samples;
    void *block; /* the same, on the device */
    tp_spectrometer *spectrometer;
    tp_context *ctx;
    size_t spectrum_floats;
    float *spectra; /* where deliveries go; NULL while they are timed */
} recording;

static tp_status keep_spectra(void *user, const tp_delivery *delivery, tp_error *error)
{
    const recording *own = user;
    return own->spectra ? tp_copy(own->ctx, own->spectra + delivery->first * own->spectrum_floats,
                                  delivery->spectra,
                                  delivery->count * own->spectrum_floats * sizeof(float), error)
                        : TP_OK;
}

static tp_status call_spectrometer(tp_context *ctx, const void *job, tp_error *error)
{
    (void)ctx;
    const recording *own = job;
    tp_spectrometer_reset(own->spectrometer);
    const tp_status status = tp_spectrometer_push(own->spectrometer, own->block, SAMPLES, error);
    return status ? status : tp_spectrometer_flush(own->spectrometer, error);
}

/* A real or imaginary part, not yet scaled. */
static int part_at(const recording *own, size_t index)
{
    if (own->bits == 4) {
        return (int8_t)(((const uint8_t *)own->samples)[index / 2] << index % 2 * 4) >> 4;
    }
    return own->bits == 8 ? ((const int8_t *)own->samples)[index]
                          : ((const int16_t *)own->samples)[index];
}

static double full_scale(const recording *own)
{
    return own->bits == 16 ? INT16_MAX : INT8_MAX;
}

/* One value of the total power, by the definition and in double precision. */
static double direct_power(const recording *own, tp_product product, size_t index)
{
    const int length = product.fft_length, bin = (int)((index + (length + 1) / 2) % length);
    const size_t channel = index / length % own->channels, spectrum = index / own->spectrum_floats;
    size_t at = PARTS * (channel * SAMPLES + spectrum * length * product.integration);
    const double complex step = cexp(-2 * M_PI * I * bin / length);
    double power = 0;
    for (int segment = 0; segment < product.integration; segment++) {
        double complex x = 0, y = 0, phase = 1 / full_scale(own);
        for (int t = 0; t < length; t++, at += PARTS, phase *= step) {
            x += (part_at(own, at) + I * part_at(own, at + 1)) * phase;
            y += (part_at(own, at + 2) + I * part_at(own, at + 3)) * phase;
        }
        power += creal(x * conj(x) + y * conj(y));
    }
    return power;
}

/* The total power is each spectrum's first plane. */
static void check_spectra(const recording *own, tp_product product, size_t count,
                          bench_result *result)
{
    const size_t plane = (size_t)own->channels * product.fft_length;
    double errors = 0, squares = 0, total = 0;
    for (int i = 0; i < CHECKED_BINS; i++) {
        const size_t chosen = synth_hash(2, i) % (count * plane);
        const size_t index = chosen / plane * own->spectrum_floats + chosen % plane;
        const double power = direct_power(own, product, index);
        errors += pow(own->spectra[index] - power, 2);
        squares += power * power;
    }
    for (size_t spectrum = 0; spectrum < count; spectrum++) {
        for (size_t i = 0; i < plane; i++) {
            total += own->spectra[spectrum * own->spectrum_floats + i];
        }
    }
    const size_t used = count * product.fft_length * product.integration;
    int64_t energy = 0;
#pragma omp parallel for reduction(+ : energy)
    for (size_t channel = 0; channel < (size_t)own->channels; channel++) {
        for (size_t i = 0; i < PARTS * used; i++) {
            const int64_t part = part_at(own, channel * PARTS * SAMPLES + i);
            energy += part * part;
        }
    }
    const double parseval = (double)energy * product.fft_length / pow(full_scale(own), 2);
    bench_add_check(result, "bins", "error", sqrt(errors / squares), 0, 1e-5);
    bench_add_check(result, "total", "error", fabs(total / parseval - 1), 0, 1e-6);
    bench_set_work(result, "sample", (double)used * own->channels, 1);
}

static tp_product reshape(tp_product product, const bench_shape *shape)
{
    product.fft_length = bench_value(shape, BENCH_LENGTH, product.fft_length);
    const int most = SAMPLES / product.fft_length;
    product.integration = product.integration < most ? product.integration : most;
    product.mode = shape->values[BENCH_MODE] ? TP_MODE_STOKES : TP_MODE_TOTAL;
    return product;
}

static size_t block_bytes(const recording *own)
{
    return (size_t)own->channels * SAMPLES * PARTS * own->bits / 8;
}

static tp_status time_product(recording *own, tp_product product, int repeats, bench_result *result,
                              tp_error *error)
{
    const tp_spectrometer_settings settings = {.channels = own->channels,
                                               .polarisations = 2,
                                               .bits = own->bits,
                                               .products = {product},
                                               .product_count = 1,
                                               .delivers_on_device = true,
                                               .after = keep_spectra,
                                               .user = own};
    const size_t count = SAMPLES / product.fft_length / product.integration;
    own->spectrum_floats =
        (size_t)own->channels * product.fft_length * tp_spectrum_planes(product.mode, 2);
    float *spectra = calloc(count * own->spectrum_floats, sizeof *spectra);
    if (!spectra) {
        return tp_fail(error, TP_ERR_MEMORY, "out of memory for the spectra");
    }
    own->spectra = NULL;
    tp_status status = tp_spectrometer_create(own->ctx, &settings, &own->spectrometer, error);
    status = status ? status : bench_time(own->ctx, repeats, call_spectrometer, own, result, error);
    own->spectra = spectra;
    status = status ? status : call_spectrometer(own->ctx, own, error);
    if (status == TP_OK) {
        check_spectra(own, product, count, result);
        result->memory_bytes = block_bytes(own) + tp_spectrometer_bytes(own->spectrometer);
    }
    tp_spectrometer_destroy(own->spectrometer);
    free(spectra);
    return status;
}

static tp_status run_cases(const bench_workload *workload, const bench_options *options,
                           bench_scene *scene, bench_result *results, tp_error *error)
{
    (void)scene;
    const bench_shape *shape = &options->shape;
    const int channels = bench_value(shape, BENCH_CHANNELS, CHANNELS);
    recording own = {.channels = (int)ceil(channels * options->scale * options->scale),
                     .bits = 4 << bench_value(shape, BENCH_BITS, 1)};
    const size_t bytes = block_bytes(&own);
    uint64_t *noise = malloc(bytes);
    if (!noise) {
        return tp_fail(error, TP_ERR_MEMORY, "out of memory for the samples");
    }
#pragma omp parallel for
    for (size_t i = 0; i < bytes / sizeof *noise; i++) {
        noise[i] = synth_hash(1, i);
    }
    own.samples = noise;
    tp_status status = tp_context_create_plain(&options->backend, &own.ctx, error);
    status =
        status ? status : tp_buffer_create(own.ctx, TP_MEMORY_DEVICE, bytes, &own.block, error);
    status = status ? status : tp_copy(own.ctx, own.block, noise, bytes, error);
    for (int i = 0; status == TP_OK && i < workload->case_count; i++) {
        if (results[i].wanted) {
            status = time_product(&own, reshape(products[i], shape), options->repeats, &results[i],
                                  error);
        }
    }
    tp_buffer_destroy(own.ctx, own.block);
    tp_context_destroy(own.ctx);
    free(noise);
    return status;
}

const bench_workload bench_spectra = {.name = "spectra",
                                      .keys = BENCH_KEYS(BENCH_LENGTH, BENCH_BITS),
                                      .case_count = 3,
                                      .case_names = (const char *const[]){"1024", "8", "1048576"},
                                      .peer_ms = (const double[]){2.16, 1.61, 4.74},
                                      .run = run_cases};
