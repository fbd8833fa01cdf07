/* tileproc taps: a multi-tap correlator over a recording, a block of epochs at a time. */
#include <errno.h>
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "app/commands.h"
#include "app/taps/files.h"

/* A block has at least one epoch of every channel, and otherwise keeps within these. */
enum { BLOCK_BYTES = 8 << 20, BLOCK_ROWS = 1 << 18 };
enum { MAX_EPOCH_ROWS = 1 << 26, GPS_CHIPS = 1023 };

typedef struct taps_state {
    taps_request request;
    tp_code codes[TAPS_MAX_CHANNELS];
    tp_steady_channel channels[TAPS_MAX_CHANNELS];
    FILE *recording, *csv;
    tp_context *ctx;
    tp_correlator *correlator;

    size_t block_epochs;
    void *samples;
    tp_epoch *epochs;
    float *sums;
    int64_t epochs_done, spoilt_sums;
} taps_state;

static tp_status read_codes(taps_state *run, tp_error *error)
{
    const taps_request *request = &run->request;
    tp_status status = TP_OK;
    for (int i = 0; status == TP_OK && i < request->code_count; i++) {
        float *chips;
        status = tp_read_code(request->code_paths[i], request->code_type, &chips,
                              &run->codes[i].length, error);
        run->codes[i].chips = chips;
    }
    return status;
}

static tp_steady_channel make_channel(const taps_state *run, int index)
{
    const taps_request *request = &run->request;
    const int code = request->code_count > 1 ? index : 0, length = run->codes[code].length;
    const bool has_chip_rate = request->lists[TAPS_CHIP_RATE].count > 0;
    if (!has_chip_rate && length != GPS_CHIPS) {
        cli_usage_error("--chip-rate is missing: %s has %d chips, and only %d have a default",
                        request->code_paths[code], length, GPS_CHIPS);
    }
    const tp_steady_channel channel = {
        .code = code,
        .code_length = length,
        .sample_rate_hz = request->sample_rate_hz,
        .chip_rate_hz = has_chip_rate ? taps_value(request, TAPS_CHIP_RATE, index) : 1.023e6,
        .frequency_hz = taps_value(request, TAPS_FREQUENCY, index),
        .delay_samples = taps_value(request, TAPS_DELAY, index),
        .carrier_phase_rad = taps_value(request, TAPS_PHASE, index)};
    if (channel.chip_rate_hz > TP_MAX_CODE_STEP * channel.sample_rate_hz) {
        cli_usage_error("the chip rate of %g Hz is over %d times --sample-rate, which is %g Hz",
                        channel.chip_rate_hz, TP_MAX_CODE_STEP, channel.sample_rate_hz);
    }
    return channel;
}

/* The part of the request that depends on the codes. Wrong usage ends the program. */
static void settle_request(taps_state *run)
{
    taps_request *request = &run->request;
    for (int i = 0; i < request->channel_count; i++) {
        run->channels[i] = make_channel(run, i);
    }
    if (request->epoch_samples == 0) {
        const tp_steady_channel *first = &run->channels[0];
        const double period = first->code_length * first->sample_rate_hz / first->chip_rate_hz;
        if (!(period >= 1 && period <= TP_MAX_EPOCH_SAMPLES)) {
            cli_usage_error("a period of the code has %g samples, expected 1 to %d or --epoch; "
                            "rates are in Hz",
                            period, TP_MAX_EPOCH_SAMPLES);
        }
        request->epoch_samples = (int)lround(period);
    }
    const int taps = request->lists[TAPS_SHIFTS].count;
    const double rows = (double)request->channel_count * taps;
    if (rows > MAX_EPOCH_ROWS) {
        cli_usage_error("found %d channels of %d taps, expected at most %d taps in all",
                        request->channel_count, taps, MAX_EPOCH_ROWS);
    }
    const double epoch_bytes = (double)tp_iq_bytes(request->type) * request->epoch_samples;
    run->block_epochs = (size_t)fmax(fmin(BLOCK_BYTES / epoch_bytes, BLOCK_ROWS / rows), 1);
}

static tp_status set_up(taps_state *run, tp_error *error)
{
    const taps_request *request = &run->request;
    const taps_list *shifts = &request->lists[TAPS_SHIFTS];
    const tp_correlator_settings settings = {run->codes, request->code_count, shifts->values,
                                             shifts->count};
    const size_t items = run->block_epochs * request->channel_count;
    const size_t bytes = run->block_epochs * request->epoch_samples * tp_iq_bytes(request->type);
    run->epochs = calloc(items, sizeof *run->epochs);
    run->sums = calloc(items * shifts->count, 2 * sizeof *run->sums);
    if (!run->epochs || !run->sums) {
        return tp_fail(error, TP_ERR_MEMORY, "out of memory for the sums");
    }
    tp_status status = taps_open_recording(request, &run->recording, error);
    status = status ? status : cli_create_context(NULL, &request->backend, &run->ctx, error);
    status = status ? status : tp_correlator_create(run->ctx, &settings, &run->correlator, error);
    return status ? status
                  : tp_buffer_create(run->ctx, TP_MEMORY_PINNED, bytes, &run->samples, error);
}

static tp_status run_block(taps_state *run, size_t epoch_count, tp_error *error)
{
    const taps_request *request = &run->request;
    const size_t channels = request->channel_count, items = epoch_count * channels;
    const int64_t length = request->epoch_samples;
    const int64_t start = request->start + run->epochs_done * length;
#pragma omp parallel for
    for (size_t i = 0; i < items; i++) {
        const int64_t first = start + (int64_t)(i / channels) * length;
        run->epochs[i] = tp_steady_epoch(&run->channels[i % channels], first, (int)length);
        run->epochs[i].first_sample -= start;
    }
    const tp_taps_job job = {run->samples, epoch_count * length, request->type, run->epochs, items,
                             run->sums};
    tp_status status = tp_correlate_taps(run->correlator, &job, error);
    if (status == TP_OK && !run->csv) {
        status = taps_open_csv(request, &run->csv, error);
    }
    if (status != TP_OK) {
        return status;
    }
    for (size_t i = 0; i < items * request->lists[TAPS_SHIFTS].count; i++) {
        run->spoilt_sums += !isfinite(run->sums[2 * i]) || !isfinite(run->sums[2 * i + 1]);
    }
    status = taps_write_csv(request, run->csv, run->epochs_done, epoch_count, run->sums, error);
    run->epochs_done += (int64_t)epoch_count;
    return status;
}

/* For a recording that ended `spare_bytes` after the last whole epoch. */
static tp_status judge_end(const taps_state *run, size_t spare_bytes, tp_error *error)
{
    const taps_request *request = &run->request;
    const size_t sample_bytes = tp_iq_bytes(request->type);
    if (spare_bytes % sample_bytes) {
        return tp_fail(error, TP_ERR_FORMAT,
                       "%s: the recording is truncated: its last sample has %zu of %zu bytes; "
                       "wrote %" PRId64 " whole epochs",
                       request->path, spare_bytes % sample_bytes, sample_bytes, run->epochs_done);
    }
    if (request->epoch_count || run->epochs_done == 0) {
        return tp_fail(error, TP_ERR_FORMAT,
                       "%s: the recording is too short or truncated: wrote %" PRId64
                       " whole epochs of %d samples, expected %" PRId64,
                       request->path, run->epochs_done, request->epoch_samples,
                       request->epoch_count ? request->epoch_count : 1);
    }
    if (spare_bytes) {
        tp_fail(error, TP_OK, "left out the last %zu samples, which are less than an epoch of %d",
                spare_bytes / sample_bytes, request->epoch_samples);
        cli_note(error->message);
    }
    return TP_OK;
}

static tp_status run_recording(taps_state *run, tp_error *error)
{
    const taps_request *request = &run->request;
    const size_t epoch_bytes = request->epoch_samples * tp_iq_bytes(request->type);
    const int64_t most = request->epoch_count ? request->epoch_count : INT64_MAX;
    tp_status status = TP_OK;
    while (status == TP_OK && run->epochs_done < most) {
        const size_t left = most - run->epochs_done;
        const size_t wanted = (left < run->block_epochs ? left : run->block_epochs) * epoch_bytes;
        const size_t bytes = fread(run->samples, 1, wanted, run->recording);
        const int cause = ferror(run->recording) ? errno : 0;
        if (run->epochs_done == 0) {
            status = taps_check_samples(request, run->samples, bytes, error);
        }
        if (status == TP_OK && bytes >= epoch_bytes) {
            status = run_block(run, bytes / epoch_bytes, error);
        }
        if (status == TP_OK && bytes < wanted) {
            return cause ? tp_fail(error, TP_ERR_FILE, "%s: cannot read: %s", request->path,
                                   strerror(cause))
                         : judge_end(run, bytes % epoch_bytes, error);
        }
    }
    return status;
}

int command_taps(int argc, char **argv)
{
    static taps_state run; /* too large for a stack */
    taps_parse(argc, argv, &run.request);
    tp_error error;
    tp_status status = read_codes(&run, &error);
    if (status == TP_OK) {
        settle_request(&run);
        status = set_up(&run, &error);
    }
    status = status ? status : run_recording(&run, &error);
    if (status == TP_OK) {
        fprintf(stderr,
                "tileproc: wrote %" PRId64 " epoch%s of %d samples; the %scode has %d chips\n",
                run.epochs_done, run.epochs_done == 1 ? "" : "s", run.request.epoch_samples,
                run.request.code_count > 1 ? "first " : "", run.codes[0].length);
    }
    if (run.spoilt_sums) {
        cli_warn("some sums are not finite: their epochs hold samples that are not, or are huge");
    }
    if (run.csv && run.csv != stdout && fclose(run.csv) != 0 && status == TP_OK) {
        status = tp_fail(&error, TP_ERR_FILE, "%s: cannot write: %s", run.request.output_path,
                         strerror(errno));
    }
    if (run.recording && run.recording != stdin) {
        fclose(run.recording);
    }
    tp_correlator_destroy(run.correlator);
    tp_buffer_destroy(run.ctx, run.samples);
    tp_context_destroy(run.ctx);
    for (int i = 0; i < run.request.code_count; i++) {
        free((void *)run.codes[i].chips);
    }
    free(run.epochs);
    free(run.sums);
    return cli_exit_status(status, &error);
}
