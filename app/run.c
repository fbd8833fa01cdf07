/* tileproc run: from one scene's images to its disparity, texture and other outputs. */
#include <math.h>
#include <stdio.h>

#include "app/cli.h"
#include "app/commands.h"
#include "app/input/frames.h"
#include "app/input/parallel.h"
#include "app/run/misalignment.h"
#include "app/run/report.h"
#include "app/run/steps.h"

static void print_search(const run_state *run)
{
    const run_results *results = &run->results;
    const value_map *tiles = &results->tiles[RUN_PAGE_DISPARITY];
    printf("%dx%d tiles, searched from %.4g to %.4g px; unknown: %.1f%% of the tiles",
           tiles->columns, tiles->rows, results->match.searched.min_px,
           results->match.searched.max_px, 100 * value_map_unknown_share(tiles));
    if (results->pixel_disparity.values) {
        printf(", %.1f%% of the pixels", 100 * value_map_unknown_share(&results->pixel_disparity));
    }
    putchar('\n');
    if (!run->request.no_align) {
        float largest_px = 0;
        for (int i = 0; i < run->inputs.rig.camera_count; i++) {
            largest_px = fmaxf(
                largest_px, misalignment_measure(&results->match.alignment.cameras[i]).largest_px);
        }
        printf("removed a misalignment of up to %.2f px\n", largest_px);
    }
    if (!isnan(results->match.residual_before_px)) {
        printf("median residual across the baselines: %.2f px, and %.2f px once aligned\n",
               results->match.residual_before_px, results->match.residual_after_px);
    }
}

static void print_view(const input_scene *inputs)
{
    const tp_view *view = &inputs->view;
    printf("%s: f %.6g px, B %.6g m, offset %.6g px", inputs->import.format, view->lens.focal_px[0],
           view->baseline_m, view->disparity_offset_px);
    const char *lead = "; resampled: camera ";
    for (int i = 0; i < inputs->rig.camera_count; i++) {
        if (view->is_resampled[i]) {
            printf("%s%d", lead, i);
            lead = ", ";
        }
    }
    putchar('\n');
}

static void print_images(const input_scene *inputs)
{
    const tp_image *first = &inputs->views[0];
    const int count = inputs->rig.camera_count;
    bool are_alike = true;
    for (int i = 1; i < count; i++) {
        are_alike &= inputs->views[i].width == first->width;
        are_alike &= inputs->views[i].height == first->height;
    }
    printf("%d image%s of %dx%d%s, %s %s\n", count, count == 1 ? "" : "s", first->width,
           first->height, are_alike ? "" : " and other sizes", frames_type_name(first->type),
           tp_sensor_name(inputs->rig.sensor));
    size_t stuck = 0;
    for (int i = 0; i < count; i++) {
        stuck += inputs->estimates.stuck[i].count;
    }
    if (stuck) {
        printf("found %zu hot or dead pixel%s\n", stuck, stuck == 1 ? "" : "s");
    }
}

static void print_summary(const run_state *run)
{
    const input_scene *inputs = &run->inputs;
    for (int i = 0; i < inputs->import.note_count; i++) {
        cli_note(inputs->import.notes[i]);
    }
    for (int i = 0; i < run->warnings.count; i++) {
        cli_warn(run->warnings.lines[i].message);
    }
    print_images(inputs);
    if (tp_rig_is_calibrated(&inputs->rig) && inputs->rig.camera_count > 1) {
        print_view(inputs);
    }
    if (run->results.has_searched) {
        print_search(run);
    }
    printf("wrote to %s:", run->request.output_path);
    for (int i = 0; i < run->file_count; i++) {
        printf(" %s", run->files[i].name);
    }
    printf(" %s\n", RUN_REPORT_NAME);
}

/* A failure shows again when the real context is made. */
static void *start_driver(void *options)
{
    tp_context *ctx = NULL;
    tp_context_create_plain(options, &ctx, NULL);
    tp_context_destroy(ctx);
    return NULL;
}

static tp_status read_scene(void *run, tp_error *error)
{
    return run_read(run, error);
}

/* A GPU's driver starts meanwhile, and the program must not end until it has. */
static tp_status read_beside_driver(run_state *run, tp_error *error)
{
    bool is_wrong_usage;
    const parallel_aside starter = parallel_start(start_driver, &run->request.backend);
    const tp_status status = cli_try(read_scene, run, &is_wrong_usage, error);
    parallel_join(starter);
    if (is_wrong_usage) {
        cli_usage_error("%s", error->message);
    }
    return status;
}

int command_run(int argc, char **argv)
{
    run_state run = {0};
    run_parse(argc, argv, &run.request);

    tp_error error;
    tp_context *ctx = NULL;
    tp_scene_job job;
    tp_status status = read_beside_driver(&run, &error);
    status = status ? status : run_open_folder(&run, &error);
    status =
        status ? status : cli_create_context(&run.inputs.rig, &run.request.backend, &ctx, &error);
    run.ctx = ctx;
    status = status ? status : run_prepare(&run, &job, &error);
    status = status ? status : tp_process_scene(ctx, &job, &error);
    status = status ? status : run_write(&run, &error);
    status = status ? status : tp_folder_commit(run.folder, &error);
    if (status == TP_OK) {
        print_summary(&run);
    }
    tp_context_destroy(ctx);
    run_free(&run);
    return cli_exit_status(status, &error);
}
