/* tileproc offsets: the shifts between two images, chip by chip. */
#include <omp.h>
#include <stdlib.h>

#include "app/cli.h"
#include "app/commands.h"
#include "app/input/parallel.h"
#include "app/offsets/state.h"
#include "app/paths.h"

static const char tiff_name[] = "offsets.tif", csv_name[] = "offsets.csv";

static tp_status open_source(void *context, int index, tp_error *error)
{
    offsets_state *run = context;
    return source_open(&run->request, index, &run->sources[index], error);
}

static tp_status read_inputs(offsets_state *run, tp_error *error)
{
    const tp_status status = parallel_for(2, open_source, run, error);
    if (status != TP_OK) {
        return status;
    }
    const offsets_source *sources = run->sources;
    const char *const *paths = run->request.paths;
    if ((sources[0].info->channels == 2) != (sources[1].info->channels == 2)) {
        return tp_fail(error, TP_ERR_ARGUMENT,
                       "%s is %s and %s is %s, expected both complex or both real", paths[0],
                       source_kind(&sources[0]), paths[1], source_kind(&sources[1]));
    }
    for (int i = 0; i < 2; i++) {
        if (sources[i].info->raw.warning) {
            input_warn(&run->warnings, "%s: %s", paths[i], sources[i].info->raw.warning);
        }
    }
    return offsets_place_chips(run, error);
}

/* The names are claimed first, so that a refusal comes before the work. */
static tp_status set_up(offsets_state *run, tp_error *error)
{
    const offsets_request *request = &run->request;
    if (request->outputs[OFFSETS_TIFF]) {
        run->files[run->file_count++] = tiff_name;
    }
    if (request->outputs[OFFSETS_CSV]) {
        run->files[run->file_count++] = csv_name;
    }
    for (int i = 0; request->outputs[OFFSETS_BIP] && i < TP_BIP_FILE_COUNT; i++) {
        run->files[run->file_count++] = tp_bip_file_name(i);
    }
    run->files[run->file_count++] = "report.json";

    const tp_raster_info *reference = run->sources[0].info, *secondary = run->sources[1].info;
    const char *const inputs[] = {reference->data_path, reference->header_path,
                                  secondary->data_path, secondary->header_path,
                                  request->list_path,   request->gross_path};
    tp_status status = tp_folder_open(request->output_path, &run->folder, error);
    for (size_t i = 0; status == TP_OK && i < sizeof inputs / sizeof *inputs; i++) {
        status = tp_folder_protect(run->folder, inputs[i], error);
    }
    for (int i = 0; status == TP_OK && i < run->file_count; i++) {
        status = tp_folder_claim(run->folder, run->files[i], error);
    }
    return status ? status : cli_create_context(NULL, &request->backend, &run->ctx, error);
}

static tp_status summarise(offsets_state *run, tp_error *error)
{
    float *values = calloc(run->chip_count, sizeof *values);
    if (!values) {
        return tp_fail(error, TP_ERR_MEMORY, "out of memory for the summary");
    }
    float *const medians[] = {&run->median_px[0], &run->median_px[1], &run->median_peak,
                              &run->median_snr};
    for (size_t which = 0; which < sizeof medians / sizeof *medians; which++) {
        size_t count = 0;
        for (size_t i = 0; i < run->chip_count; i++) {
            const tp_offset *offset = &run->offsets[i];
            const float all[] = {offset->dx_px, offset->dy_px, offset->peak, offset->snr};
            values[count] = all[which];
            count += offset->status == TP_OFFSET_GOOD;
            run->status_counts[offset->status] += which == 0;
        }
        *medians[which] = tp_quantile(values, count, 0.5);
    }
    free(values);

    const size_t *counts = run->status_counts;
    const size_t lost = counts[TP_OFFSET_WEAK] + counts[TP_OFFSET_AT_LIMIT];
    if (lost > counts[TP_OFFSET_GOOD]) {
        input_warn(&run->warnings, "most chips found no match; if the offsets may lie beyond the "
                                   "search, widen --search or give --gross");
    } else if (counts[TP_OFFSET_GOOD] == 0) {
        input_warn(&run->warnings, "no chip is good");
    }
    return TP_OK;
}

static tp_status write_outputs(offsets_state *run, tp_error *error)
{
    const offsets_request *request = &run->request;
    const int *chip_px = request->settings.chip_px;
    const tp_offset_field field = {
        run->grid.count[0], run->grid.count[1], {chip_px[0], chip_px[1]}, run->chips, run->offsets};
    tp_status status = summarise(run, error);
    if (status == TP_OK && request->outputs[OFFSETS_TIFF]) {
        status = tp_write_offsets_tiff(run->folder, tiff_name, &field, error);
    }
    if (status == TP_OK && request->outputs[OFFSETS_CSV]) {
        status = tp_write_offsets_csv(run->folder, csv_name, &field, error);
    }
    if (status == TP_OK && request->outputs[OFFSETS_BIP]) {
        status = tp_write_offsets_bip(run->folder, &field, request->merges_gross, error);
    }
    return status;
}

static void print_summary(const offsets_state *run)
{
    for (int i = 0; i < run->warnings.count; i++) {
        cli_warn(run->warnings.lines[i].message);
    }
    for (int i = 0; i < 2; i++) {
        const offsets_source *source = &run->sources[i];
        printf("%s %dx%d %s%s", i ? "secondary" : "reference", source->info->width,
               source->info->height, source_kind(source), i ? "\n" : ", ");
    }
    const tp_chip_grid *grid = &run->grid;
    if (run->request.list_path) {
        printf("%zu chip%s", run->chip_count, run->chip_count == 1 ? "" : "s");
    } else {
        printf("%dx%d chips from (%d, %d) in steps of %dx%d", grid->count[0], grid->count[1],
               grid->start[0], grid->start[1], grid->step[0], grid->step[1]);
    }
    printf(": %zu good", run->status_counts[TP_OFFSET_GOOD]);
    for (int i = TP_OFFSET_GOOD + 1; i < OFFSETS_STATUS_COUNT; i++) {
        if (run->status_counts[i]) {
            printf(", %zu %s", run->status_counts[i], tp_offset_status_name(i));
        }
    }
    if (run->status_counts[TP_OFFSET_GOOD]) {
        printf("\nmedian: dx %.3f px, dy %.3f px, peak %.2f, SNR %.1f", run->median_px[0],
               run->median_px[1], run->median_peak, run->median_snr);
    }
    printf("\nwrote to %s:", run->request.output_path);
    for (int i = 0; i < run->file_count; i++) {
        if (!path_has_extension(run->files[i], ".hdr")) {
            printf(" %s", run->files[i]);
        }
    }
    putchar('\n');
}

int command_offsets(int argc, char **argv)
{
    static tp_status (*const stages[OFFSETS_STAGE_COUNT])(offsets_state *, tp_error *) = {
        [OFFSETS_READ] = read_inputs,
        [OFFSETS_SETUP] = set_up,
        [OFFSETS_MATCH] = offsets_match,
        [OFFSETS_WRITE] = write_outputs};
    offsets_state run = {0};
    offsets_parse(argc, argv, &run.request);

    tp_error error;
    tp_status status = TP_OK;
    double start_s = omp_get_wtime();
    for (int i = 0; status == TP_OK && i < OFFSETS_STAGE_COUNT; i++) {
        status = stages[i](&run, &error);
        run.stage_ms[i] = cli_lap_ms(&start_s);
    }
    status = status ? status : offsets_write_report(&run, &error);
    status = status ? status : tp_folder_commit(run.folder, &error);
    if (status == TP_OK) {
        print_summary(&run);
    }
    tp_context_destroy(run.ctx);
    tp_folder_close(run.folder);
    source_close(&run.sources[0]);
    source_close(&run.sources[1]);
    free(run.chips);
    free(run.offsets);
    return cli_exit_status(status, &error);
}
