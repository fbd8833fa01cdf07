/* report.json. */
#include "app/json_node.h"
#include "app/spectra/state.h"

static void add_recording(node root, const spectra_state *run)
{
    const tp_recording_info *info = run->info;
    const node input = add(root, "recording", cJSON_CreateObject());
    add_text(input, "kind", run->request.recording.flat.channels ? "flat" : "guppi");
    add(input, "files", cJSON_CreateStringArray(info->paths, info->path_count));
    add_integer(input, "channels", info->layout.channels);
    add_integer(input, "polarisations", info->layout.polarisations);
    add_integer(input, "bits", info->layout.bits);
    add_number(input, "block_samples", info->layout.samples);
    add_number(input, "overlap", info->overlap);
    add_number(input, "samples", info->samples);
    add_number(input, "missing_blocks", info->missing_blocks);
    const node gaps = add(input, "gaps", cJSON_CreateArray());
    for (size_t i = 0; i < info->gap_count; i++) {
        const node gap = add(gaps, NULL, cJSON_CreateObject());
        add_number(gap, "first_block", info->gaps[i].first);
        add_number(gap, "blocks", info->gaps[i].count);
    }
    add_number(input, "first_channel_mhz", info->first_channel_mhz);
    add_number(input, "channel_step_mhz", info->channel_step_mhz);
    add_number(input, "sample_s", info->sample_s);
    add_number(input, "scan_start_mjd", info->scan_start_mjd);
    add_number(input, "first_sample_s", info->first_sample_s);
}

static void add_settings(node root, const tp_spectrometer_settings *settings)
{
    const node list = add(root, "settings", cJSON_CreateObject());
    add_integer(list, "antennas", settings->antennas);
    add_floats(list, "weights", settings->weights, settings->weight_count);
    add(list, "inverse", cJSON_CreateBool(settings->is_inverse));
    add(list, "conjugated", cJSON_CreateBool(settings->is_conjugated));
    add(list, "rawspec", cJSON_CreateBool(settings->matches_rawspec));
}

static void add_output(node outputs, const spectra_state *run, const spectra_output *output)
{
    const tp_spectrometer_settings *settings = &run->request.settings;
    const tp_product *product = &settings->products[output->product];
    const tp_spectra_shape shape = tp_spectra_file_shape(output->file);
    const node entry = add(outputs, NULL, cJSON_CreateObject());
    add_text(entry, "file", output->name);
    add_integer(entry, "product", output->product);
    add(entry, "antenna_sum", cJSON_CreateBool(output->is_sum));
    add_integer(entry, "fft_length", product->fft_length);
    add_integer(entry, "integration", product->integration);
    add_text(entry, "mode", spectra_mode_names[shape.planes == 1 ? TP_MODE_TOTAL : product->mode]);
    size_t sides[4];
    tp_spectra_sides(&shape, sides);
    const node list = add(entry, "shape", cJSON_CreateArray());
    for (int i = 0; i < 4; i++) {
        add_number(list, NULL, sides[i]);
    }
    const double samples = (double)product->fft_length * product->integration;
    add_number(entry, "unused_samples", run->info->samples - shape.spectra * samples);
    add_number(entry, "spectrum_s", samples * run->info->sample_s);
    add_integer(entry, "centre_bin", shape.is_voltage ? 0 : shape.bins / 2);
    add_number(entry, "bin_step_mhz",
               (settings->is_inverse ? -1 : 1) * run->info->channel_step_mhz / shape.bins);
}

tp_status spectra_write_report(const spectra_state *run, tp_error *error)
{
    static const char *const stages[SPECTRA_STAGE_COUNT] = {"headers", "setup", "stream", "finish"};
    bool failed = false;
    const node root = {cJSON_CreateObject(), &failed};
    add_heading(root, "tileproc-spectra-report", run->ctx);
    add_recording(root, run);
    add_settings(root, &run->request.settings);
    const node outputs = add(root, "outputs", cJSON_CreateArray());
    for (int i = 0; i < run->output_count; i++) {
        add_output(outputs, run, &run->outputs[i]);
    }
    add_text(root, "fault", run->fault ? run->fault_reason.message : NULL);
    add_warnings(root, &run->warnings);
    add_times(root, stages, run->stage_ms, SPECTRA_STAGE_COUNT);
    return write_tree(root, run->folder, SPECTRA_REPORT_NAME, error);
}
