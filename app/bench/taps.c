/* The workloads of the multi-tap correlator: three taps over epochs of a millisecond. */
#include <complex.h>
#include <math.h>
#include <stdlib.h>

#include "app/bench/workload.h"
#include "scenes/random.h"

enum { CALL, HOST, BATCH, CASE_COUNT };
enum { EPOCH_SAMPLES = 25000, CHIPS = 1023, TAPS = 3, CHANNELS = 32, BATCH_EPOCHS = 200 };
enum { CHECKED_EPOCHS = 16 };

typedef struct taps_case {
    tp_context *ctx;
    tp_correlator *correlator;
    tp_taps_job job;
    int channels, taps, epoch_samples;
    double shifts_chips[BENCH_MAX_TAPS];
    void *samples;
    float complex *sums;
    tp_epoch *epochs;
    void *device_samples, *device_sums;
} taps_case;

static float chip_at(int code, int64_t chip)
{
    return synth_hash(code + 1, (chip % CHIPS + CHIPS) % CHIPS) & 1 ? -1 : 1;
}

static tp_status make_correlator(taps_case *run, tp_error *error)
{
    float chips[CHANNELS][CHIPS][2] = {{{0}}};
    tp_code codes[CHANNELS];
    for (int code = 0; code < CHANNELS; code++) {
        for (int i = 0; i < CHIPS; i++) {
            chips[code][i][0] = chip_at(code, i);
        }
        codes[code] = (tp_code){chips[code][0], CHIPS};
    }
    for (int i = 0; i < run->taps; i++) {
        run->shifts_chips[i] = 0.5 * i - 0.25 * (run->taps - 1);
    }
    const tp_correlator_settings settings = {codes, CHANNELS, run->shifts_chips, run->taps};
    return tp_correlator_create(run->ctx, &settings, &run->correlator, error);
}

/* A real or imaginary part. */
static float part_at(const taps_case *run, size_t index)
{
    const double part = synth_uniform(0, index);
    return (float)(run->job.type == TP_IQ_F32 ? part : trunc(INT8_MAX * part));
}

/* All channels work on the same samples, as in a receiver. */
static void make_input(const taps_case *run)
{
#pragma omp parallel for
    for (size_t i = 0; i < 2 * run->job.sample_count; i++) {
        if (run->job.type == TP_IQ_F32) {
            ((float *)run->samples)[i] = part_at(run, i);
        } else if (run->job.type == TP_IQ_I16) {
            ((int16_t *)run->samples)[i] = (int16_t)part_at(run, i);
        } else {
            ((int8_t *)run->samples)[i] = (int8_t)part_at(run, i);
        }
    }
    for (int i = 0; i < (int)run->job.epoch_count; i++) {
        const int code = i % run->channels;
        const double doppler_hz = 310.0 * code - 4700;
        const tp_steady_channel channel = {.code = code,
                                           .code_length = CHIPS,
                                           .sample_rate_hz = 1e3 * run->epoch_samples,
                                           .chip_rate_hz = 1e3 * CHIPS + doppler_hz / 1540,
                                           .frequency_hz = 6e6 + doppler_hz,
                                           .delay_samples = 24000.3 - 701 * code};
        run->epochs[i] = tp_steady_epoch(
            &channel, (int64_t)(i / run->channels) * run->epoch_samples, run->epoch_samples);
    }
}

/* Against the definition in double precision, from the first epoch to the last. */
static void check_taps(const taps_case *run, bench_result *result)
{
    double errors = 0, squares = 0, total = 0;
    const size_t count = run->job.epoch_count, checked = count > 1 ? CHECKED_EPOCHS : 1;
    for (size_t i = 0; i < checked * run->taps; i++) {
        const size_t index = i / run->taps * (count - 1) / (CHECKED_EPOCHS - 1),
                     tap = i % run->taps;
        const tp_epoch *epoch = &run->epochs[index];
        double complex sum = 0;
        for (int n = 0; n < run->epoch_samples; n++) {
            const double at =
                epoch->code_step_chips * n + run->shifts_chips[tap] - epoch->code_phase_chips;
            const size_t first = 2 * (epoch->first_sample + n);
            sum += (part_at(run, first) + I * part_at(run, first + 1)) *
                   cexp(-I * (epoch->carrier_phase_rad + epoch->carrier_step_rad * n)) *
                   chip_at(epoch->code, (int64_t)floor(at));
        }
        errors += pow(cabs(run->sums[index * run->taps + tap] - sum), 2);
        squares += pow(cabs(sum), 2);
    }
    for (size_t i = 0; i < count * run->taps; i++) {
        total += cabsf(run->sums[i]);
    }
    bench_add_check(result, "taps", "error", sqrt(errors / squares), 0, 1e-5);
    bench_add_check(result, "taps", "finite", isfinite(total) != 0, 1, 1);
}

static tp_status call_taps(tp_context *ctx, const void *job, tp_error *error)
{
    (void)ctx;
    const taps_case *run = job;
    return tp_correlate_taps(run->correlator, &run->job, error);
}

static tp_status time_taps(taps_case *run, bool is_on_host, int repeats, bench_result *result,
                           tp_error *error)
{
    tp_context *ctx = run->ctx;
    const size_t sample_bytes = run->job.sample_count * tp_iq_bytes(run->job.type);
    const size_t floats = run->job.epoch_count * run->taps * 2, sum_bytes = floats * sizeof(float);
    make_input(run);
    tp_status status = make_correlator(run, error);
    if (status == TP_OK && !is_on_host) {
        status = tp_buffer_create(ctx, TP_MEMORY_DEVICE, sample_bytes, &run->device_samples, error);
        status = status
                     ? status
                     : tp_buffer_create(ctx, TP_MEMORY_DEVICE, sum_bytes, &run->device_sums, error);
        status =
            status ? status : tp_copy(ctx, run->device_samples, run->samples, sample_bytes, error);
    }
    run->job.samples = is_on_host ? run->samples : run->device_samples;
    run->job.sums = is_on_host ? (float *)run->sums : run->device_sums;
    run->job.epochs = run->epochs;
    status = status ? status : bench_poison(ctx, run->job.sums, floats, error);
    status = status ? status : bench_time(ctx, repeats, call_taps, run, result, error);
    if (status == TP_OK && !is_on_host) {
        status = tp_copy(ctx, run->sums, run->device_sums, sum_bytes, error);
    }
    if (status == TP_OK) {
        check_taps(run, result);
        /* One for the carrier, and one for each tap. */
        bench_set_work(result, "sample", (double)run->job.epoch_count * run->epoch_samples,
                       1 + run->taps);
        result->memory_bytes = sample_bytes + sum_bytes + tp_context_bytes(ctx);
    }
    return status;
}

static tp_status run_case(const bench_options *options, int which, bench_result *result,
                          tp_error *error)
{
    const size_t epochs =
        which == BATCH ? lround(BATCH_EPOCHS * options->scale * options->scale) : 1;
    taps_case run = {.channels = which == BATCH ? CHANNELS : 1,
                     .taps = bench_value(&options->shape, BENCH_TAPS, TAPS),
                     .epoch_samples = bench_value(&options->shape, BENCH_SAMPLES, EPOCH_SAMPLES),
                     .job.type = bench_value(&options->shape, BENCH_IQ, TP_IQ_F32)};
    run.job.sample_count = epochs * run.epoch_samples;
    run.job.epoch_count = epochs * run.channels;
    run.samples = calloc(run.job.sample_count, tp_iq_bytes(run.job.type));
    run.sums = calloc(run.job.epoch_count * run.taps, sizeof *run.sums);
    run.epochs = calloc(run.job.epoch_count, sizeof *run.epochs);
    tp_status status = TP_ERR_MEMORY;
    if (run.samples && run.sums && run.epochs) {
        status = tp_context_create_plain(&options->backend, &run.ctx, error);
    } else {
        tp_fail(error, status, "out of memory for the samples");
    }
    status = status ? status : time_taps(&run, which == HOST, options->repeats, result, error);
    tp_correlator_destroy(run.correlator);
    tp_buffer_destroy(run.ctx, run.device_samples);
    tp_buffer_destroy(run.ctx, run.device_sums);
    tp_context_destroy(run.ctx);
    free(run.samples);
    free(run.sums);
    free(run.epochs);
    return status;
}

static tp_status run_cases(const bench_workload *workload, const bench_options *options,
                           bench_scene *scene, bench_result *results, tp_error *error)
{
    (void)workload, (void)scene;
    tp_status status = TP_OK;
    for (int i = 0; status == TP_OK && i < CASE_COUNT; i++) {
        status = results[i].wanted ? run_case(options, i, &results[i], error) : TP_OK;
    }
    return status;
}

const bench_workload bench_taps = {.name = "taps",
                                   .keys = BENCH_KEYS(BENCH_TAPS, BENCH_IQ),
                                   .case_count = CASE_COUNT,
                                   .case_names = (const char *const[]){"call", "host", "batch"},
                                   .peer_ms = (const double[]){0.096, 0.096, 0},
                                   .run = run_cases};
