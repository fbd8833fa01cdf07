/* report.json. */
#include "app/json_node.h"
#include "app/offsets/state.h"

static void add_pair(node parent, const char *key, const int pair[2])
{
    add(parent, key, cJSON_CreateIntArray(pair, 2));
}

static void add_source(node root, const char *key, const offsets_source *source)
{
    const node image = add(root, key, cJSON_CreateObject());
    add_text(image, "path", source->info->data_path);
    add_text(image, "header", source->info->header_path);
    add_integer(image, "width", source->info->width);
    add_integer(image, "height", source->info->height);
    add_text(image, "kind", source_kind(source));
    add_float(image, "no_data", source->no_data);
}

static void add_settings(node root, const tp_offset_settings *settings)
{
    const node list = add(root, "settings", cJSON_CreateObject());
    add_pair(list, "chip_px", settings->chip_px);
    add_pair(list, "search_px", settings->search_px);
    add_text(list, "method", offsets_method_names[settings->method]);
    add_integer(list, "oversampling", settings->oversampling);
    add(list, "one_stage", cJSON_CreateBool(settings->is_one_stage));
    const bool is_given = settings->deramp == TP_DERAMP_GIVEN;
    add_text(list, "deramp", is_given ? "given" : offsets_deramp_names[settings->deramp]);
    add_floats(list, "ramp_rad_px", settings->ramp_rad_px, 2);
    add_integer(list, "zoom", settings->zoom_side);
    add_integer(list, "zoom_factor", settings->zoom_factor);
    add_text(list, "zoom_by", offsets_zoom_names[settings->zoom]);
    add_integer(list, "snr_radius", settings->snr_radius);
    add_float(list, "min_snr", settings->min_snr);
    add_float(list, "min_peak", settings->min_peak);
    add_float(list, "max_variance_px2", settings->max_variance_px2);
}

static void add_chips(node root, const offsets_state *run)
{
    const offsets_request *request = &run->request;
    const node chips = add(root, "chips", cJSON_CreateObject());
    add_integer(chips, "total", (int)run->chip_count);
    if (request->list_path) {
        add_text(chips, "list", request->list_path);
    } else {
        add_pair(chips, "start_px", run->grid.start);
        add_pair(chips, "step_px", run->grid.step);
        add_pair(chips, "count", run->grid.count);
        add_text(chips, "gross_file", request->gross_path);
        add(chips, "merge_gross", cJSON_CreateBool(request->merges_gross));
    }
    add_pair(chips, "gross_px", request->grid.gross);
    const node statuses = add(root, "statuses", cJSON_CreateObject());
    for (int i = 0; i < OFFSETS_STATUS_COUNT; i++) {
        add_integer(statuses, tp_offset_status_name(i), (int)run->status_counts[i]);
    }
    const node median = add(root, "median", cJSON_CreateObject());
    add_floats(median, "offset_px", run->median_px, 2);
    add_float(median, "peak", run->median_peak);
    add_float(median, "snr", run->median_snr);
}

tp_status offsets_write_report(const offsets_state *run, tp_error *error)
{
    static const char *const stages[OFFSETS_STAGE_COUNT] = {"read", "setup", "match", "write"};
    bool failed = false;
    const node root = {cJSON_CreateObject(), &failed};
    add_heading(root, "tileproc-offsets-report", run->ctx);
    add_source(root, "reference", &run->sources[0]);
    add_source(root, "secondary", &run->sources[1]);
    add_settings(root, &run->request.settings);
    add_chips(root, run);
    add(root, "files", cJSON_CreateStringArray(run->files, run->file_count - 1));
    add_warnings(root, &run->warnings);
    add_times(root, stages, run->stage_ms, OFFSETS_STAGE_COUNT);
    return write_tree(root, run->folder, run->files[run->file_count - 1], error);
}
