/* The spectrometer's workloads: total power of 64 channels of 2 x 2^20 8-bit samples. */
#include <complex.h>
#include <math.h>
#include <stdlib.h>

#include "app/bench.h"
#include "scenes/random.h"

enum { CHANNELS = 64, SAMPLES = 1 << 20, SAMPLE_BYTES = 4, CHECKED_BINS = 8 };

static const tp_product products[] = {{1024, 1024}, {8, 128}, {SAMPLES, 1}};

typedef struct recording {
    int channels;
    int8_t *samples;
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

/* One value of the output, by the definition and in double precision. */
static double direct_power(const recording *own, tp_product product, size_t index)
{
    const int length = product.fft_length, bin = (int)(index + length / 2) % length;
    const size_t channel = index / length % own->channels, spectrum = index / own->spectrum_floats;
    const int8_t *sample =
        own->samples + SAMPLE_BYTES * (channel * SAMPLES + spectrum * length * product.integration);
    const double complex step = cexp(-2 * M_PI * I * bin / length);
    double power = 0;
    for (int segment = 0; segment < product.integration; segment++) {
        double complex x = 0, y = 0, phase = 1.0 / INT8_MAX;
        for (int t = 0; t < length; t++, sample += SAMPLE_BYTES, phase *= step) {
            x += (sample[0] + I * sample[1]) * phase;
            y += (sample[2] + I * sample[3]) * phase;
        }
        power += creal(x * conj(x) + y * conj(y));
    }
    return power;
}

static void check_spectra(const recording *own, tp_product product, bench_result *result)
{
    const size_t floats = (size_t)own->channels * SAMPLES / product.integration;
    double errors = 0, squares = 0, total = 0;
    for (int i = 0; i < CHECKED_BINS; i++) {
        const size_t index = synth_hash(2, i) % floats;
        const double power = direct_power(own, product, index);
        errors += pow(own->spectra[index] - power, 2);
        squares += power * power;
    }
    for (size_t i = 0; i < floats; i++) {
        total += own->spectra[i];
    }
    int64_t energy = 0;
    for (size_t i = 0; i < (size_t)own->channels * SAMPLES * SAMPLE_BYTES; i++) {
        energy += own->samples[i] * own->samples[i];
    }
    const double parseval = (double)energy * product.fft_length / INT8_MAX / INT8_MAX;
    bench_add_check(result, "bins", "error", sqrt(errors / squares), 0, 1e-5);
    bench_add_check(result, "total", "error", fabs(total / parseval - 1), 0, 1e-6);
}

static tp_status time_product(recording *own, tp_product product, int repeats, bench_result *result,
                              tp_error *error)
{
    const tp_spectrometer_settings settings = {.channels = own->channels,
                                               .polarisations = 2,
                                               .products = {product},
                                               .product_count = 1,
                                               .delivers_on_device = true,
                                               .after = keep_spectra,
                                               .user = own};
    const size_t samples = (size_t)own->channels * SAMPLES;
    float *spectra = calloc(samples / product.integration, sizeof *spectra);
    if (!spectra) {
        return tp_fail(error, TP_ERR_MEMORY, "out of memory for the spectra");
    }
    own->spectrum_floats = (size_t)own->channels * product.fft_length;
    own->spectra = NULL;
    tp_status status = tp_spectrometer_create(own->ctx, &settings, &own->spectrometer, error);
    status = status ? status : bench_time(own->ctx, repeats, call_spectrometer, own, result, error);
    own->spectra = spectra;
    status = status ? status : call_spectrometer(own->ctx, own, error);
    if (status == TP_OK) {
        check_spectra(own, product, result);
        result->memory_bytes = samples * SAMPLE_BYTES + tp_spectrometer_bytes(own->spectrometer);
    }
    tp_spectrometer_destroy(own->spectrometer);
    free(spectra);
    return status;
}

static tp_status run_cases(const bench_workload *workload, const bench_options *options,
                           bench_scene *scene, bench_result *results, tp_error *error)
{
    (void)scene;
    recording own = {.channels = (int)ceil(CHANNELS * options->scale * options->scale)};
    const size_t bytes = (size_t)own.channels * SAMPLES * SAMPLE_BYTES;
    uint64_t *noise = malloc(bytes);
    if (!noise) {
        return tp_fail(error, TP_ERR_MEMORY, "out of memory for the samples");
    }
#pragma omp parallel for
    for (size_t i = 0; i < bytes / sizeof *noise; i++) {
        noise[i] = synth_hash(1, i);
    }
    own.samples = (int8_t *)noise;
    tp_status status = tp_context_create_plain(&options->backend, &own.ctx, error);
    status =
        status ? status : tp_buffer_create(own.ctx, TP_MEMORY_DEVICE, bytes, &own.block, error);
    status = status ? status : tp_copy(own.ctx, own.block, noise, bytes, error);
    for (int i = 0; status == TP_OK && i < workload->case_count; i++) {
        if (results[i].wanted) {
            status = time_product(&own, products[i], options->repeats, &results[i], error);
        }
    }
    tp_buffer_destroy(own.ctx, own.block);
    tp_context_destroy(own.ctx);
    free(noise);
    return status;
}

const bench_workload bench_spectra = {.name = "spectra",
                                      .case_count = 3,
                                      .case_names = (const char *const[]){"1024", "8", "1048576"},
                                      .peer_ms = (const double[]){2.16, 1.61, 4.74},
                                      .run = run_cases};
