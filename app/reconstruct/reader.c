#include "app/reconstruct/reader.h"

#include <math.h>
#include <omp.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>

#include "app/input/frames.h"

enum { MAX_AHEAD = 8 };

typedef struct reading {
    const reconstruction *job;
    pthread_t thread;
    loaded_scene *scene;
    int index;
    tp_status status;
    bool has_thread, is_wrong_usage;
    tp_error error;
} reading;

/* Rectified cameras become pinholes that look the same way, through the middle of the frame. */
static tp_status give_lenses(const reconstruct_request *request, input_scene *inputs,
                             tp_error *error)
{
    tp_rig *rig = &inputs->rig;
    const double unit_m = request->baseline_m > 0 ? request->baseline_m : 1;
    for (int i = 0; i < rig->camera_count; i++) {
        tp_camera *camera = &rig->cameras[i];
        camera->lens = (tp_lens){.model = TP_LENS_PINHOLE,
                                 .focal_px = {request->focal_px, request->focal_px},
                                 .principal_px = {rig->width / 2.0, rig->height / 2.0}};
        camera->pose = tp_pose_identity();
        camera->pose.position_m[0] = camera->u * unit_m;
        camera->pose.position_m[1] = camera->v * unit_m;
    }
    rig->baseline_m = unit_m;
    if (inputs->reference == INPUT_DEFAULT_REFERENCE) {
        inputs->reference = tp_default_reference(rig->camera_count);
    }
    const tp_status status = tp_rig_set_reference(rig, inputs->reference, error);
    return status ? status : tp_rig_view(rig, &inputs->view, error);
}

/* A white balance that each scene estimated anew would show as seams. */
static tp_status follow_lender(input_scene *inputs, tp_error *error)
{
    const input_scene *lender = inputs->lender;
    if (inputs->views[0].type != lender->views[0].type) {
        return tp_fail(error, TP_ERR_ARGUMENT, "%s: the pixels are %s, expected %s as in %s",
                       inputs->scene.images[0].path, frames_type_name(inputs->views[0].type),
                       frames_type_name(lender->views[0].type), lender->scene.images[0].path);
    }
    if (lender->estimates.has_white_balance) {
        memcpy(inputs->rig.white_balance, lender->rig.white_balance,
               sizeof inputs->rig.white_balance);
    }
    return TP_OK;
}

static tp_status read_files(void *context, tp_error *error)
{
    const reading *task = context;
    const reconstruct_request *request = &task->job->request;
    input_request *own = &task->scene->request;
    input_scene *inputs = &task->scene->inputs;
    *own = request->input;
    inputs->warnings = &task->scene->warnings;
    inputs->lender = task->job->first ? &task->job->first->inputs : NULL;
    tp_status status = input_sequence_pick(&task->job->sequence, task->index, own, error);
    status = status ? status : input_find_scene(own, inputs, error);
    if (status != TP_OK) {
        return status;
    }
    const char *rig_path = inputs->rig_path_count ? inputs->rig_paths[0] : NULL;
    input_check_request(own, inputs->scene.image_count, rig_path);
    if (inputs->scene.image_count < 2) {
        cli_usage_error("found one camera, expected two or more: give a folder for each");
    }
    status = input_read_scene(own, inputs, error);
    if (status != TP_OK) {
        return status;
    }
    if (tp_rig_is_calibrated(&inputs->rig) == (request->focal_px > 0)) {
        cli_usage_error(request->focal_px > 0
                            ? "--focal is for rectified images, but the rig has lenses"
                            : "poses need the cameras' lenses: give --rig, or --focal PX for "
                              "rectified images");
    }
    status = request->focal_px > 0 ? give_lenses(request, inputs, error) : TP_OK;
    return status || !inputs->lender ? status : follow_lender(inputs, error);
}

static void read_now(reading *task)
{
    task->scene = calloc(1, sizeof *task->scene);
    task->status = task->scene ? cli_try(read_files, task, &task->is_wrong_usage, &task->error)
                               : tp_fail(&task->error, TP_ERR_MEMORY, "out of memory for a scene");
}

static void *read_apart(void *task)
{
    omp_set_num_threads(1);
    read_now(task);
    return NULL;
}

void loaded_scene_free(loaded_scene *scene)
{
    if (scene) {
        input_scene_free(&scene->inputs);
        free(scene);
    }
}

tp_status reader_read_first(reconstruction *job, int index, bool *is_wrong_usage, tp_error *error)
{
    reading task = {.job = job, .index = index};
    read_now(&task);
    if (task.status == TP_OK) {
        job->first = task.scene;
    } else {
        loaded_scene_free(task.scene);
    }
    *is_wrong_usage = task.is_wrong_usage;
    *error = task.error;
    return task.status;
}

static bool is_chosen(const reconstruction *job, int index, reader_choice choice)
{
    const scene_record *record = &job->scenes[index];
    return choice == READ_ALL
               ? !record->failure
               : !job->waypoints[index].is_lost && (choice == READ_POSED || record->is_key);
}

static tp_status use(reconstruction *job, reading *task, reader_visit *visit, void *context,
                     tp_error *error)
{
    if (!task->has_thread) {
        read_now(task);
    }
    reconstruct_lap(job, STAGE_READ);
    tp_status status = task->status;
    bool is_bad = status != TP_OK && status != TP_ERR_MEMORY;
    if (status == TP_OK) {
        status = tp_context_recondition(job->ctx, &task->scene->inputs.rig, &task->error);
        status = status ? status : visit(context, task->index, task->scene, &task->error);
        is_bad = status == TP_ERR_ARGUMENT;
    }
    *error = task->error;
    return is_bad ? reconstruct_skip(job, task->index, &task->error, error) : status;
}

tp_status reader_run(reconstruction *job, int first, int end, reader_choice choice,
                     reader_visit *visit, void *context, tp_error *error)
{
    /* A GPU leaves the cores to the readers. On the CPU a scene takes longer than its reading. */
    const bool is_gpu = tp_context_backend(job->ctx) == TP_BACKEND_CUDA;
    const int ahead = (int)fmin(2 + omp_get_max_threads() / (is_gpu ? 2.0 : 8.0), MAX_AHEAD);
    reading tasks[MAX_AHEAD] = {0};
    int started = 0, used = 0;
    tp_status status = TP_OK;
    for (int next = first; (status == TP_OK && next < end) || used < started;) {
        if (status == TP_OK && next < end && started - used < ahead) {
            if (is_chosen(job, next, choice)) {
                reading *task = &tasks[started++ % ahead];
                *task = (reading){.job = job, .index = next};
                task->has_thread = pthread_create(&task->thread, NULL, read_apart, task) == 0;
            }
            next++;
            continue;
        }
        reading *task = &tasks[used++ % ahead];
        if (task->has_thread) {
            pthread_join(task->thread, NULL);
        }
        status = status ? status : use(job, task, visit, context, error);
        loaded_scene_free(task->scene);
    }
    return status;
}
