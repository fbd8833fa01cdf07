/* What a reconstruction tells: in report.json, and in short on standard output. */
#include "app/run/report.h"

#include <math.h>

#include "app/reconstruct/state.h"
#include "app/run/report_rig.h"

enum { MAX_LOSS_WARNINGS = 8 };

typedef struct totals {
    int posed, lost, keys;
    double path_m, span_s; /* From the first pose to the last. */
    float most_moving;     /* Of any key's tiles; NaN if none was tested. */
} totals;

static totals add_up(const reconstruction *job)
{
    totals sum = {.most_moving = NAN};
    const tp_waypoint *before = NULL;
    for (int i = 0; i < job->scene_count; i++) {
        sum.lost += reconstruct_is_lost(job, i);
        if (job->waypoints[i].is_lost) {
            continue;
        }
        const double *at = job->waypoints[i].world_from_rig.position_m;
        if (before) {
            const double *from = before->world_from_rig.position_m;
            sum.path_m += hypot(hypot(at[0] - from[0], at[1] - from[1]), at[2] - from[2]);
            sum.span_s += job->waypoints[i].time_s - before->time_s;
        }
        before = &job->waypoints[i];
        sum.posed++;
        if (job->scenes[i].is_key) {
            sum.keys++;
            sum.most_moving = fmaxf(sum.most_moving, job->scenes[i].moving_share);
        }
    }
    return sum;
}

/* A warning for each run of scenes without a pose. */
static void warn_of_losses(reconstruction *job)
{
    const char *cause =
        job->request.trajectory_path ? "the trajectory has no pose" : "tracking was lost";
    char *const *names = job->sequence.names;
    for (int first = 0, told = 0; first < job->scene_count && told < MAX_LOSS_WARNINGS; first++) {
        if (!reconstruct_is_lost(job, first)) {
            continue;
        }
        int last = first;
        while (last + 1 < job->scene_count && job->waypoints[last + 1].is_lost) {
            last++;
        }
        if (last == first) {
            input_warn(&job->warnings, "%s at scene %s, which is left out", cause, names[first]);
        } else {
            input_warn(&job->warnings, "%s from scene %s to %s%s, which are left out", cause,
                       names[first], names[last], last == job->scene_count - 1 ? ", the last" : "");
        }
        first = last;
        told++;
    }
}

static void add_scene(node list, const reconstruction *job, int index)
{
    const scene_record *record = &job->scenes[index];
    const node entry = add(list, NULL, cJSON_CreateObject());
    add_text(entry, "name", job->sequence.names[index]);
    add_number(entry, "time_s", job->waypoints[index].time_s);
    add_text(entry, "state",
             record->failure                   ? "failed"
             : reconstruct_is_lost(job, index) ? "lost"
             : record->is_key                  ? "key"
                                               : "posed");
    if (record->failure) {
        add_text(entry, "reason", record->failure);
    } else if (!job->request.trajectory_path) {
        add_integer(entry, "tiles_used", record->tiles_used);
        add_integer(entry, "tiles_rejected", record->tiles_rejected);
        add_float(entry, "residual_px", record->residual_px);
        if (record->is_key) {
            add_float(entry, "moving_share", record->moving_share);
        }
    }
}

static void add_poses(node root, const reconstruction *job)
{
    const totals sum = add_up(job);
    const node poses = add(root, "poses", cJSON_CreateObject());
    add_text(poses, "trajectory", job->request.trajectory_path);
    add_text(poses, "times", job->time_source);
    add_integer(poses, "posed", sum.posed);
    add_integer(poses, "lost", sum.lost);
    add_integer(poses, "failed", job->failed_count);
    add_integer(poses, "keys", sum.keys);
    add_float(poses, "path_m", (float)sum.path_m);
    if (!job->request.trajectory_path) {
        add(poses, "sigma_position_m", cJSON_CreateDoubleArray(job->last.sigma_position_m, 3));
        add(poses, "sigma_rotation_rad", cJSON_CreateDoubleArray(job->last.sigma_rotation_rad, 3));
    }
}

static void add_model(node root, const reconstruction *job)
{
    const node model = add(root, "model", cJSON_CreateObject());
    add_float(model, "sigma_px", job->sigma_px);
    add_integer(model, "accumulated", job->accumulated);
    add_number(model, "points", (double)job->model.point_count);
    add_number(model, "triangles", (double)job->model.triangle_count);
    add(model, "origin_m", cJSON_CreateDoubleArray(job->model.origin_m, 3));
    add(model, "up", cJSON_CreateDoubleArray(job->model.up, 3));
    add_text(model, "image_path", job->image_folder[0] ? job->image_folder : NULL);
}

tp_status reconstruct_write_report(reconstruction *job, tp_error *error)
{
    static const char *const stages[STAGE_COUNT] = {"start", "read",       "match", "track",
                                                    "keys",  "accumulate", "fuse",  "write"};
    warn_of_losses(job);
    bool failed = false;
    const node root = {cJSON_CreateObject(), &failed};
    add_heading(root, "tileproc-reconstruction", job->ctx);
    add_poses(root, job);
    add_model(root, job);
    add_warnings(root, &job->warnings);
    add_times(root, stages, job->stage_ms, STAGE_COUNT);
    report_rig(root, &job->first->inputs, &(tp_settings){0});
    const node scenes = add(root, "scenes", cJSON_CreateArray());
    for (int i = 0; i < job->scene_count; i++) {
        add_scene(scenes, job, i);
    }
    return write_tree(root, job->folder, RUN_REPORT_NAME, error);
}

void reconstruct_print_summary(const reconstruction *job)
{
    const reconstruct_request *request = &job->request;
    for (int i = 0; i < job->warnings.count; i++) {
        cli_warn(job->warnings.lines[i].message);
    }
    const totals sum = add_up(job);
    printf("%d scene%s: %d with a pose, %d lost, %d failed\n", job->scene_count,
           job->scene_count == 1 ? "" : "s", sum.posed, sum.lost, job->failed_count);
    printf("a path of %.4g %s", sum.path_m,
           request->focal_px > 0 && request->baseline_m == 0 ? "baselines" : "m");
    if (job->has_seconds) {
        printf(" in %.4g s", sum.span_s);
    }
    if (!isnan(sum.most_moving)) {
        printf("; rejected as moving: up to %.1f%% of a key's tiles", 100 * sum.most_moving);
    }
    putchar('\n');
    if (job->model.point_count > 0) {
        printf("%d key%s", sum.keys, sum.keys == 1 ? "" : "s");
        if (job->accumulated > 1) {
            printf(", each accumulated over %d scenes", job->accumulated);
        }
        printf(": %zu points, %zu triangles\n", job->model.point_count, job->model.triangle_count);
    }
    double total_ms = 0;
    for (int i = 0; i < STAGE_COUNT; i++) {
        total_ms += job->stage_ms[i];
    }
    printf("wrote to %s in %.2f s: %.3g scenes/s\n", request->output_path, total_ms / 1e3,
           1e3 * job->scene_count / total_ms);
}
