/* The first pass: every scene's pose, and which of them are keys. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "app/reconstruct/reader.h"
#include "app/reconstruct/rough.h"
#include "app/run/diagnosis.h"

enum {
    KEYS_ACROSS = 8,      /* While a surface crosses the frame's shorter side. */
    FEWEST_KEY_STEPS = 8, /* In a recording that hardly moves. */
    DEFAULT_ACCUMULATED = 32,
    FEWEST_ACCUMULATED = 8, /* Fewer gain too little for the loss of the pixels' detail. */
};

typedef struct tracking {
    reconstruction *job;
    tp_pose_tracker *tracker; /* NULL with a trajectory. */
    rough_depth depth;
    uint8_t *first_tile_states; /* The first key's, until a second scene has filled them in. */
    int previous, last_posed, last_key; /* Scenes, or -1. */
    double near_px;                     /* The disparity of the last key's nearer parts. */
    double step_px;                     /* The view's last shift from one scene to the next. */
} tracking;

/* About how far the nearer parts of the view move between two scenes. */
static double shift_px(const tracking *track, int from, int to)
{
    const reconstruction *job = track->job;
    const tp_view *view = &job->first->inputs.view;
    const tp_pose rig_from_world = tp_pose_inverse(&job->waypoints[from].world_from_rig);
    const tp_pose step = tp_pose_compose(&rig_from_world, &job->waypoints[to].world_from_rig);
    const double *move_m = step.position_m;
    double turn[3];
    tp_pose_turn(&step, turn);
    return view->lens.focal_px[0] * hypot(hypot(turn[0], turn[1]), turn[2]) +
           track->near_px * hypot(hypot(move_m[0], move_m[1]), move_m[2]) / view->baseline_m;
}

/* It is foreseen from the scenes before, because only a key is searched for what moves. */
static bool is_due(const tracking *track, int index)
{
    const reconstruction *job = track->job;
    const tp_view *view = &job->first->inputs.view;
    if (track->last_key < 0 || index == job->scene_count - 1) {
        return true;
    }
    const int gap = index - track->last_key;
    if (job->request.key_step) {
        return gap >= job->request.key_step;
    }
    const double foreseen_px = shift_px(track, track->last_key, track->last_posed) +
                               track->step_px * (index - track->last_posed);
    return foreseen_px >= fmin(view->width, view->height) / KEYS_ACROSS ||
           gap >= fmax((double)job->scene_count / FEWEST_KEY_STEPS, job->accumulated / 4.0);
}

static void settle_accumulation(reconstruction *job, const rough_depth *depth)
{
    const reconstruct_request *request = &job->request;
    job->sigma_px = depth->median_sigma_px;
    const bool helps =
        depth->is_noisy && job->scene_count >= FEWEST_ACCUMULATED && !request->fusion.spacing_px;
    const int wanted = request->accumulated ? request->accumulated
                       : helps              ? DEFAULT_ACCUMULATED
                                            : 1;
    job->accumulated = wanted < job->scene_count ? wanted : job->scene_count;
}

static void make_key(tracking *track, int index)
{
    reconstruction *job = track->job;
    job->scenes[index].is_key = true;
    job->scenes[index].range = track->depth.range;
    track->last_key = index;
    track->near_px = fmax(rough_quantile(&track->depth, track->depth.disparity_px, 0.75) +
                              job->first->inputs.view.disparity_offset_px,
                          0);
    if (job->key_count++ == 0) {
        settle_accumulation(job, &track->depth);
    }
}

static void count_moving(const reconstruction *job, scene_record *record)
{
    size_t moving = 0, tested = 0;
    for (size_t i = 0; record->tile_states && i < job->tile_count; i++) {
        moving += record->tile_states[i] == TP_TILE_MOVING;
        tested += record->tile_states[i] != TP_TILE_UNTESTED;
    }
    record->moving_share = tested ? (float)moving / (float)tested : NAN;
}

static tp_status find_pose(tracking *track, int index, tp_pose_job *pose, bool is_key,
                           tp_error *error)
{
    reconstruction *job = track->job;
    scene_record *record = &job->scenes[index];
    pose->time_s = job->waypoints[index].time_s;
    if (is_key && !(pose->tile_states = calloc(job->tile_count, 1))) {
        return tp_fail(error, TP_ERR_MEMORY, "out of memory for a key's tiles");
    }
    pose->first_tile_states = track->first_tile_states;
    tp_pose_result result = {0};
    const tp_status status = tp_track_pose(track->tracker, pose, &result, error);
    if (status == TP_OK) {
        if (track->previous >= 0) {
            job->waypoints[track->previous] = result.previous;
        }
        track->previous = index;
        job->waypoints[index] = result.waypoint;
        record->tiles_used = result.tiles_used;
        record->tiles_rejected = result.tiles_rejected;
        record->residual_px = (float)result.residual_px;
    }
    if (status == TP_OK && !result.waypoint.is_lost) {
        job->last = result;
        record->tile_states = pose->tile_states;
        track->first_tile_states = track->last_posed < 0 ? record->tile_states : NULL;
    } else {
        free(pose->tile_states);
        track->depth.range = (tp_range){0};
    }
    reconstruct_lap(job, STAGE_TRACK);
    return status;
}

/* Swapped cameras track well, along a wrong path. A few matches in a blank scene prove nothing. */
static tp_status check_order(const rough_depth *depth, const tp_view *view, tp_error *error)
{
    const value_map tiles = {.columns = tp_tiles_along(view->width),
                             .rows = tp_tiles_along(view->height),
                             .values = depth->disparity_px};
    if (value_map_unknown_share(&tiles) > 0.9 || !diagnose_is_beyond_infinity(view, &tiles)) {
        return TP_OK;
    }
    return tp_fail(error, TP_ERR_FIT,
                   "nearly all of the scene lies beyond infinity: give the cameras in the rig's "
                   "order, and check whether the images are rectified");
}

static tp_status measure(tracking *track, int index, const input_scene *inputs, bool is_key,
                         tp_error *error)
{
    reconstruction *job = track->job;
    const tp_motion *known = track->tracker ? input_motion(inputs) : &job->waypoints[index].motion;
    rough_depth *depth = &track->depth;
    tp_status status =
        rough_measure(depth, inputs, known ? known : &job->last.waypoint.motion, is_key, error);
    if (status == TP_OK && track->last_posed < 0) {
        status = check_order(depth, &job->first->inputs.view, error);
    }
    reconstruct_lap(job, STAGE_MATCH);
    tp_pose_job pose = {.views = inputs->views,
                        .settings = &depth->report.settings,
                        .alignment = &depth->match.alignment,
                        .disparity_px = depth->disparity_px,
                        .sigma_px = depth->sigma_px,
                        .motion = known};
    return status || !track->tracker ? status : find_pose(track, index, &pose, is_key, error);
}

static tp_status keep_paths(reconstruction *job, int index, const input_scene *inputs,
                            tp_error *error)
{
    const int count = inputs->rig.camera_count;
    char **paths = job->image_paths + (size_t)index * count;
    for (int i = 0; i < count; i++) {
        if (!(paths[i] = strdup(inputs->scene.images[i].path))) {
            return tp_fail(error, TP_ERR_MEMORY, "out of memory for the images' names");
        }
    }
    return TP_OK;
}

static tp_status visit(void *context, int index, const loaded_scene *scene, tp_error *error)
{
    tracking *track = context;
    reconstruction *job = track->job;
    const tp_waypoint *waypoint = &job->waypoints[index];
    const bool is_key = is_due(track, index);
    tp_status status = TP_OK;
    if (track->tracker || (is_key && !waypoint->is_lost)) {
        status = measure(track, index, &scene->inputs, is_key, error);
    }
    status = status ? status : keep_paths(job, index, &scene->inputs, error);
    if (status != TP_OK) {
        return status;
    }
    if (!waypoint->is_lost) {
        if (is_key) {
            make_key(track, index);
        }
        if (track->last_posed >= 0) {
            track->step_px =
                shift_px(track, track->last_posed, index) / (index - track->last_posed);
        }
        track->last_posed = index;
    }
    progress_add_made(&job->progress, job->sequence.names[index], &scene->warnings);
    return TP_OK;
}

tp_status reconstruct_track(reconstruction *job, tp_error *error)
{
    tracking track = {.job = job, .previous = -1, .last_posed = -1, .last_key = -1};
    tp_status status = rough_create(job, &track.depth, error);
    if (status == TP_OK && !job->request.trajectory_path) {
        status = tp_pose_tracker_create(job->ctx, &track.tracker, error);
    }
    reconstruct_lap(job, STAGE_START);
    progress_start(&job->progress);
    status = status ? status : reader_run(job, 0, job->scene_count, READ_ALL, visit, &track, error);
    progress_clear(&job->progress);
    if (status == TP_OK && track.tracker && track.last_posed == -1) {
        status = tp_fail(error, TP_ERR_FIT,
                         "no scene has enough matching detail for a pose; 'tileproc run' on one "
                         "of them shows whether the rig fits");
    }
    for (int i = 0; i < job->scene_count; i++) {
        count_moving(job, &job->scenes[i]);
    }
    tp_pose_tracker_destroy(track.tracker);
    rough_free(&track.depth);
    return status;
}
