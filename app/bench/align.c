/* The workloads of tp_align_rig(): a rig that is out by up to 30 px, from images in host memory to
 * the new rig, with everything that it allocates and uploads. */
#include <math.h>

#include "app/bench/workload.h"
#include "scenes/knock.h"
#include "tileproc/calib.h"

enum { MOST_REPEATS = 5 };

/* A disparity of 2 px at full size. Balloons hide a part of it. */
#define SKY_DEPTH_M (2592 * 0.15 / 2)

typedef struct trial {
    tp_align_job job;
    tp_rig *aligned;
    tp_align_report *report;
} trial;

static tp_status align(tp_context *clock, const void *data, tp_error *error)
{
    (void)clock;
    const trial *run = data;
    tp_outcome outcome;
    const tp_status status = tp_align_rig(&run->job, run->aligned, &outcome, run->report, error);
    tp_outcome_free(&outcome);
    return status;
}

static tp_status run_alignment(const bench_workload *workload, const bench_options *options,
                               bench_scene *scene, bench_result *result, tp_error *error)
{
    static const char *const stages[TP_ALIGN_STAGES] = {"search", "setup", "match", "track", "fit"};
    (void)workload;
    tp_rig truth = scene->rig, aligned;
    for (int i = 0; i < truth.camera_count; i++) {
        truth.cameras[i].lens = scene->metric_rig.cameras[i].lens;
        truth.cameras[i].pose = scene->metric_rig.cameras[i].pose;
    }
    truth.reference = scene->metric_rig.reference;
    truth.baseline_m = scene->metric_rig.baseline_m;
    const tp_rig knocked = synth_knock_rig(&truth, 30 * fmin(options->scale, 1), 1);
    tp_image views[TP_MAX_CAMERAS];
    bench_scene_views(scene, scene->pixels, TP_PIXEL_F32, views);
    const tp_region sky = {.width = truth.width, .height = truth.height / 5, .value = SKY_DEPTH_M};
    tp_align_report report;
    const trial run = {{.rig = &knocked,
                        .options = &options->backend,
                        .scene_count = 1,
                        .scenes = &(tp_align_scene){.views = views},
                        .regions = &sky,
                        .region_count = 1},
                       &aligned,
                       &report};
    /* The CPU's clock, since much of the work is the host's. */
    tp_context *clock = NULL;
    tp_status status =
        tp_context_create_plain(&(tp_options){.backend = TP_BACKEND_CPU}, &clock, error);
    const int repeats = options->repeats < MOST_REPEATS ? options->repeats : MOST_REPEATS;
    status = status ? status : bench_time(clock, repeats, align, &run, result, error);
    tp_context_destroy(clock);
    if (status != TP_OK) {
        return tp_fail(error, status, "%s: %s", result->name, error->message);
    }
    bench_add_check(result, "knocked", "rms_px", synth_alignment_error(&truth, &knocked), 1,
                    INFINITY);
    bench_add_check(result, "aligned", "rms_px", synth_alignment_error(&truth, &aligned), 0,
                    0.02 / fmin(options->scale, 1));
    for (int i = 0; i < TP_ALIGN_STAGES; i++) {
        bench_add_check(result, stages[i], "ms", report.stage_ms[i], 0, INFINITY);
    }
    return TP_OK;
}

static const char *const name[] = {"align"};

#define ALIGN                                                                                      \
    .truth = BENCH_TRUE_GEOMETRY, .case_count = 1, .case_names = name, .run = run_alignment

const bench_workload bench_quad_align = {"quad", "quad", ALIGN};
const bench_workload bench_distorted_align = {"quad.distorted", "quad.distorted", ALIGN};
