#include "app/run/steps.h"

#include <omp.h>

#include "app/run/compute.h"
#include "app/run/outputs.h"
#include "app/run/report.h"

static tp_status read_given_disparity(run_state *run, tp_error *error)
{
    const run_request *request = &run->request;
    const tp_rig *rig = &run->inputs.rig;
    return request->disparity_path
               ? tile_map_read(request->disparity_path, rig, &run->given_disparity, error)
               : tile_map_create(rig, request->disparity_px, &run->given_disparity, error);
}

tp_status run_read(run_state *run, tp_error *error)
{
    run->lap_start_s = omp_get_wtime();
    run->inputs.warnings = &run->warnings;
    tp_status status = input_find_scene(&run->request.input, &run->inputs, error);
    if (status != TP_OK) {
        return status;
    }
    run_complete(&run->request, run->inputs.scene.image_count,
                 run->inputs.rig_path_count ? run->inputs.rig_paths[0] : NULL);
    status = input_read_scene(&run->request.input, &run->inputs, error);
    if (status == TP_OK && run->request.has_disparity) {
        status = read_given_disparity(run, error);
    }
    if (status == TP_OK) {
        run_complete_outputs(&run->request, run->inputs.rig.camera_count,
                             tp_rig_is_calibrated(&run->inputs.rig));
    }
    run->stage_ms[RUN_STAGE_READ] = cli_lap_ms(&run->lap_start_s);
    return status;
}

tp_status run_open_folder(run_state *run, tp_error *error)
{
    tp_status status = tp_folder_open(run->request.output_path, &run->folder, error);
    if (status == TP_OK && run->supersedes) {
        tp_folder_supersede(run->folder, run->supersedes);
    }
    if (status == TP_OK) {
        status = input_protect(&run->inputs, run->folder, error);
    }
    if (status == TP_OK) {
        status = tp_folder_protect(run->folder, run->request.disparity_path, error);
    }
    if (status == TP_OK) {
        status = run_claim_outputs(run, error);
    }
    if (status == TP_OK) {
        status = tp_folder_claim(run->folder, RUN_REPORT_NAME, error);
    }
    return status;
}

tp_status run_prepare(run_state *run, tp_scene_job *job, tp_error *error)
{
    const tp_status status = run_plan(run, job, error);
    run->stage_ms[RUN_STAGE_SETUP] = cli_lap_ms(&run->lap_start_s);
    return status;
}

tp_status run_write(run_state *run, tp_error *error)
{
    const tp_scene_report *scene = &run->results.scene;
    run->lap_start_s = omp_get_wtime();
    tp_status status = run_finish(run, error);
    run->stage_ms[RUN_STAGE_SETTINGS] = scene->settings_ms;
    run->stage_ms[RUN_STAGE_MATCH] = scene->match_ms;
    run->stage_ms[RUN_STAGE_PROCESS] = scene->process_ms + cli_lap_ms(&run->lap_start_s);
    status = status ? status : run_write_outputs(run, error);
    run->stage_ms[RUN_STAGE_WRITE] = cli_lap_ms(&run->lap_start_s);
    return status ? status : run_write_report(run, error);
}

void run_free(run_state *run)
{
    run_results_free(&run->results);
    tp_folder_close(run->folder);
    value_map_free(&run->given_disparity);
    input_scene_free(&run->inputs);
}
