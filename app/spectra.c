/* tileproc spectra: recorded voltages through the spectrometer, into .npy files. */
#include <inttypes.h>
#include <omp.h>
#include <stdlib.h>

#include "app/cli.h"
#include "app/commands.h"
#include "app/input/parallel.h"
#include "app/spectra/state.h"

/* Read at a time, so that a block may be larger than memory. */
enum { READ_BYTES = 128 << 20 };

static int64_t spectrum_samples(const tp_product *product)
{
    return (int64_t)product->fft_length * product->integration;
}

static tp_status write_delivery(void *user, const tp_delivery *delivery, tp_error *error)
{
    const spectra_state *run = user;
    tp_status status = TP_OK;
    for (int i = 0; status == TP_OK && i < run->output_count; i++) {
        const spectra_output *output = &run->outputs[i];
        if (output->product == delivery->product) {
            const float *spectra = output->is_sum ? delivery->antenna_sum : delivery->spectra;
            status = tp_spectra_file_add(output->file, spectra, delivery->count, error);
        }
    }
    return status;
}

static void complete_settings(spectra_state *run)
{
    const tp_recording_info *info = run->info;
    const spectra_conjugation conjugation = run->request.conjugation;
    tp_spectrometer_settings *settings = &run->request.settings;
    settings->channels = info->layout.channels;
    settings->polarisations = info->layout.polarisations;
    settings->bits = info->layout.bits;
    settings->antennas = settings->antennas ? settings->antennas : info->antennas;
    settings->is_conjugated =
        conjugation == CONJUGATED_AUTO ? info->is_conjugated : conjugation == CONJUGATED_YES;
    settings->after = write_delivery;
    settings->user = run;

    const size_t wanted =
        settings->buffer_samples ? settings->buffer_samples : READ_BYTES / info->time_bytes;
    run->buffer_samples = wanted < (size_t)info->samples ? wanted : (size_t)info->samples;
    settings->buffer_samples = run->buffer_samples;
}

/* Each product must give a spectrum, except that a fault is no reason to lose the others'. */
static tp_status check_lengths(const spectra_state *run, tp_error *error)
{
    const tp_spectrometer_settings *settings = &run->request.settings;
    int short_count = 0;
    for (int i = settings->product_count - 1; i >= 0; i--) {
        const tp_product *product = &settings->products[i];
        if (spectrum_samples(product) > run->info->samples) {
            short_count++;
            tp_fail(error, TP_ERR_ARGUMENT,
                    "%s%sthe recording has %" PRId64 " samples in each channel, but one spectrum "
                    "of the product %d:%d needs %" PRId64,
                    run->fault ? run->fault_reason.message : "",
                    run->fault ? "; before that, " : "", run->info->samples, product->fft_length,
                    product->integration, spectrum_samples(product));
        }
    }
    return short_count >= (run->fault ? settings->product_count : 1) ? TP_ERR_ARGUMENT : TP_OK;
}

static void collect_warnings(spectra_state *run)
{
    const tp_recording_info *info = run->info;
    if (info->overlap != 0) {
        input_warn(&run->warnings,
                   "OVERLAP is %" PRId64 ", and is ignored: the samples that each block repeats "
                   "are used twice",
                   info->overlap);
    }
    if (info->missing_blocks > 0) {
        input_warn(&run->warnings,
                   "PKTIDX shows %" PRId64 " missing block%s, taken as zeros; the first is block "
                   "%" PRId64,
                   info->missing_blocks, info->missing_blocks == 1 ? "" : "s", info->gaps[0].first);
    }
    for (int i = 0; i < run->request.settings.product_count; i++) {
        const tp_spectrum_mode mode = run->request.settings.products[i].mode;
        if (mode != TP_MODE_TOTAL && tp_spectrum_planes(mode, info->layout.polarisations) == 1) {
            input_warn(&run->warnings, "with one polarisation, product %d is total power, not %s",
                       i, spectra_mode_names[mode]);
        }
    }
}

static tp_status read_headers(spectra_state *run, tp_error *error)
{
    const spectra_request *request = &run->request;
    tp_status status = tp_recording_open(request->paths, request->path_count, &request->recording,
                                         &run->recording, error);
    if (status != TP_OK) {
        return status;
    }
    run->info = tp_recording_describe(run->recording);
    run->fault = run->info->fault;
    run->fault_reason = run->info->fault_reason;
    complete_settings(run);
    collect_warnings(run);
    status = tp_spectrometer_settings_check(&request->settings, error);
    return status ? status : check_lengths(run, error);
}

static tp_status add_output(spectra_state *run, int index, bool is_sum, tp_error *error)
{
    const tp_spectrometer_settings *settings = &run->request.settings;
    const tp_product *product = &settings->products[index];
    const tp_spectra_shape shape = {
        .is_voltage = product->mode == TP_MODE_VOLTAGE || product->mode == TP_MODE_VOLTAGE_X,
        .planes = tp_spectrum_planes(product->mode, settings->polarisations),
        .channels = settings->channels / (is_sum ? settings->antennas : 1),
        .bins = product->fft_length,
        .spectra = (size_t)(run->info->samples / spectrum_samples(product))};
    spectra_output *output = &run->outputs[run->output_count++];
    *output = (spectra_output){index, is_sum};
    snprintf(output->name, sizeof output->name, "spectra-%d%s.npy", index, is_sum ? "-sum" : "");
    return tp_spectra_file_create(run->folder, output->name, &shape, &output->file, error);
}

/* Names and disk space are claimed first, so that a refusal comes before the work. */
static tp_status set_up(spectra_state *run, tp_error *error)
{
    const tp_spectrometer_settings *settings = &run->request.settings;
    tp_status status = tp_folder_open(run->request.output_path, &run->folder, error);
    for (int i = 0; status == TP_OK && i < run->info->path_count; i++) {
        status = tp_folder_protect(run->folder, run->info->paths[i], error);
    }
    status = status ? status : tp_folder_claim(run->folder, SPECTRA_REPORT_NAME, error);
    for (int i = 0; status == TP_OK && i < settings->product_count; i++) {
        status = add_output(run, i, false, error);
        if (status == TP_OK && settings->products[i].sums_antennas) {
            status = add_output(run, i, true, error);
        }
    }
    status = status ? status : cli_create_context(NULL, &run->request.backend, &run->ctx, error);
    status =
        status ? status : tp_spectrometer_create(run->ctx, settings, &run->spectrometer, error);
    const size_t bytes = run->buffer_samples * run->info->time_bytes;
    return status ? status
                  : tp_buffer_create(run->ctx, TP_MEMORY_PINNED, bytes, &run->buffer, error);
}

/* A failure here is a fault, and not the end: the spectra so far are still worth keeping. */
static tp_status stream(spectra_state *run, tp_error *error)
{
    tp_status reading = TP_OK, working = TP_OK;
    for (size_t samples = 1; samples > 0 && working == TP_OK;) {
        const void *block = NULL;
        reading = tp_recording_read(run->recording, run->buffer, run->buffer_samples, &block,
                                    &samples, error);
        working = samples ? tp_spectrometer_push(run->spectrometer, block, samples, error)
                          : tp_spectrometer_flush(run->spectrometer, error);
    }
    if (reading != TP_OK || working != TP_OK) {
        run->fault = working ? working : reading;
        run->fault_reason = *error;
    }
    bool has_spectra = false;
    for (int i = 0; i < run->output_count; i++) {
        has_spectra |= tp_spectra_file_shape(run->outputs[i].file).spectra > 0;
    }
    return has_spectra ? TP_OK : run->fault;
}

static tp_status finish_output(void *context, int index, tp_error *error)
{
    const spectra_state *run = context;
    return tp_spectra_file_finish(run->outputs[index].file, error);
}

static tp_status finish_outputs(spectra_state *run, tp_error *error)
{
    return parallel_for(run->output_count, finish_output, run, error);
}

static void print_summary(const spectra_state *run)
{
    for (int i = 0; i < run->warnings.count; i++) {
        cli_warn(run->warnings.lines[i].message);
    }
    const tp_recording_info *info = run->info;
    printf("%d file%s: %d channels x %" PRId64 " samples x %d pol, %d bits\nwrote to %s:\n",
           info->path_count, info->path_count == 1 ? "" : "s", info->layout.channels, info->samples,
           info->layout.polarisations, info->layout.bits, run->request.output_path);
    for (int i = 0; i < run->output_count; i++) {
        const tp_spectra_shape shape = tp_spectra_file_shape(run->outputs[i].file);
        size_t sides[4];
        tp_spectra_sides(&shape, sides);
        printf("  %-18s (%zu, %zu, %zu, %zu) of %s\n", run->outputs[i].name, sides[0], sides[1],
               sides[2], sides[3],
               shape.is_voltage ? "channel, bin, spectrum, pol" : "spectrum, plane, channel, bin");
    }
    puts("  " SPECTRA_REPORT_NAME);
}

int command_spectra(int argc, char **argv)
{
    static tp_status (*const stages[SPECTRA_STAGE_COUNT])(spectra_state *, tp_error *) = {
        [SPECTRA_READ] = read_headers,
        [SPECTRA_SETUP] = set_up,
        [SPECTRA_STREAM] = stream,
        [SPECTRA_WRITE] = finish_outputs};
    spectra_state run = {0};
    spectra_parse(argc, argv, &run.request);

    tp_error error;
    tp_status status = TP_OK;
    double start_s = omp_get_wtime();
    for (int i = 0; status == TP_OK && i < SPECTRA_STAGE_COUNT; i++) {
        status = stages[i](&run, &error);
        run.stage_ms[i] = cli_lap_ms(&start_s);
    }
    status = status ? status : spectra_write_report(&run, &error);
    status = status ? status : tp_folder_commit(run.folder, &error);
    if (status == TP_OK) {
        print_summary(&run);
    }
    if (status == TP_OK && run.fault != TP_OK) {
        status = tp_fail(&error, run.fault, "%s; the spectra before it are kept in %s",
                         run.fault_reason.message, run.request.output_path);
    }
    for (int i = 0; i < run.output_count; i++) {
        tp_spectra_file_destroy(run.outputs[i].file);
    }
    tp_spectrometer_destroy(run.spectrometer);
    if (run.ctx) {
        tp_buffer_destroy(run.ctx, run.buffer);
    }
    tp_context_destroy(run.ctx);
    tp_folder_close(run.folder);
    tp_recording_close(run.recording);
    return cli_exit_status(status, &error);
}
