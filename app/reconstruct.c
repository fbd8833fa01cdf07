/* tileproc reconstruct: a moving rig's trajectory, and one model of what it saw. */
#include <omp.h>
#include <stdlib.h>
#include <string.h>

#include "app/commands.h"
#include "app/reconstruct/reader.h"

/* A scene's own fault names its files, so a message that so many share is about none of them. */
enum { MAX_ALIKE_FAILURES = 3 };

void reconstruct_lap(reconstruction *job, reconstruct_stage stage)
{
    job->stage_ms[stage] += cli_lap_ms(&job->lap_start_s);
}

tp_status reconstruct_skip(reconstruction *job, int index, const tp_error *reason, tp_error *error)
{
    scene_record *record = &job->scenes[index];
    if (record->failure) {
        return TP_OK;
    }
    progress_add_failed(&job->progress, job->sequence.names[index], reason->message);
    job->failed_count++;
    job->waypoints[index].is_lost = true;
    record->failure = strdup(reason->message);
    return record->failure ? TP_OK : tp_fail(error, TP_ERR_MEMORY, "out of memory");
}

static tp_status read_first(reconstruction *job, bool *is_wrong_usage, tp_error *error)
{
    tp_error last = {""};
    for (int i = 0, alike = 0; i < job->scene_count; i++) {
        const tp_status status = reader_read_first(job, i, is_wrong_usage, error);
        if (status == TP_OK || *is_wrong_usage) {
            return status;
        }
        alike = strcmp(error->message, last.message) == 0 ? alike + 1 : 1;
        last = *error;
        if (alike == MAX_ALIKE_FAILURES || reconstruct_skip(job, i, &last, error) != TP_OK) {
            return status;
        }
    }
    tp_fail(error, TP_ERR_FILE, "none of the %d scenes could be read", job->scene_count);
    return TP_ERR_FILE;
}

static tp_status open_scenes(reconstruction *job, bool *is_wrong_usage, tp_error *error)
{
    tp_status status = input_sequence_open(&job->request.input, &job->sequence, error);
    const int count = job->sequence.series.moment_count;
    if (status != TP_OK || count < 1) {
        return status ? status : TP_ERR_FILE;
    }
    job->scenes = calloc(count, sizeof *job->scenes);
    job->waypoints = calloc(count, sizeof *job->waypoints);
    if (job->scenes && job->waypoints) {
        job->progress.total = job->scene_count = count;
        status = read_first(job, is_wrong_usage, error);
    }
    if (job->first) {
        const input_scene *inputs = &job->first->inputs;
        job->image_paths = calloc(count, inputs->rig.camera_count * sizeof *job->image_paths);
        job->tile_count =
            (size_t)tp_tiles_along(inputs->rig.width) * tp_tiles_along(inputs->rig.height);
        for (int i = 0; i < inputs->import.note_count; i++) {
            cli_note(inputs->import.notes[i]);
        }
    }
    if (status == TP_OK && !job->image_paths) {
        status = TP_ERR_MEMORY;
        tp_fail(error, status, "out of memory for %d scenes", count);
    }
    return status;
}

static tp_status make_model(reconstruction *job, tp_error *error)
{
    const bool *wanted = job->request.outputs;
    if (!wanted[RECONSTRUCT_COLMAP] && !wanted[RECONSTRUCT_CLOUD] && !wanted[RECONSTRUCT_MESH] &&
        !wanted[RECONSTRUCT_KEYS]) {
        return TP_OK;
    }
    const tp_status status = reconstruct_fuse(job, error);
    if (status == TP_OK && job->model.point_count == 0) {
        input_warn(&job->warnings, "the model is empty: no surface is near enough for its range to "
                                   "be known, or the scenes do not agree on any");
    }
    return status;
}

static void free_job(reconstruction *job)
{
    for (int i = 0; i < job->scene_count; i++) {
        free(job->scenes[i].failure);
        free(job->scenes[i].tile_states);
    }
    const size_t cameras = job->first && job->image_paths ? job->first->inputs.rig.camera_count : 0;
    for (size_t i = 0; i < cameras * job->scene_count; i++) {
        free(job->image_paths[i]);
    }
    free(job->image_paths);
    free(job->waypoints);
    free(job->scenes);
    tp_model_free(&job->model);
    tp_context_destroy(job->ctx);
    tp_folder_close(job->folder);
    loaded_scene_free(job->first);
    input_sequence_close(&job->sequence);
}

int command_reconstruct(int argc, char **argv)
{
    reconstruction job = {.request = reconstruct_parse(argc, argv),
                          .progress.label = "poses: ",
                          .lap_start_s = omp_get_wtime()};
    tp_error error = {"found no scene"};
    bool is_wrong_usage = false;
    tp_status status = open_scenes(&job, &is_wrong_usage, &error);
    if (status == TP_OK) {
        status = reconstruct_find_times(&job, &error);
        is_wrong_usage = status == TP_ERR_ARGUMENT;
    }
    status = status ? status : reconstruct_open_folder(&job, &error);
    status =
        status ? status
               : cli_create_context(&job.first->inputs.rig, &job.request.backend, &job.ctx, &error);
    status = status ? status : reconstruct_track(&job, &error);
    status = status ? status : make_model(&job, &error);
    status = status ? status : reconstruct_write(&job, &error);
    status = status ? status : reconstruct_write_report(&job, &error);
    status = status ? status : tp_folder_commit(job.folder, &error);
    if (status == TP_OK) {
        reconstruct_print_summary(&job);
    }
    const int exit_status = cli_exit_status(status, &error);
    free_job(&job);
    return is_wrong_usage ? CLI_EXIT_USAGE : job.failed_count ? EXIT_FAILURE : exit_status;
}
