/* The variants' scene: a textured wall, which is cheap to make at any size and for any rig. Every
 * camera sees it at a shift of whole pixels, and in whole counts that fit any pixel type. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "app/bench/workload.h"
#include "scenes/random.h"

/* The period is longer than any range of disparities, and the wall's disparity is a multiple of the
 * step, which every camera's position turns into a whole number. */
enum { PERIOD_X = 2048, PERIOD_Y = 128, DISPARITY_STEP_PX = 6 };

/* The rigs of the built-in scenes. */
static const struct model {
    const char *name;
    int cameras, width, height;
    tp_sensor sensor;
    int pitch_px;
    bool has_kernels;
} models[] = {{"quad", 4, 2592, 1936, TP_SENSOR_GRBG, 16, true},
              {"ring16", 16, 640, 512, TP_SENSOR_MONO, 8, true},
              {"pair", 2, 2592, 1936, TP_SENSOR_MONO, 16, false}};

typedef struct wall {
    float paint[PERIOD_Y][PERIOD_X], noise[PERIOD_Y][PERIOD_X];
    int disparity_px;
} wall;

static const float tint[3] = {0.9f, 1, 0.8f};

static void paint_wall(wall *seen)
{
#pragma omp parallel for
    for (int y = 0; y < PERIOD_Y; y++) {
        for (int x = 0; x < PERIOD_X; x++) {
            const synth_point point = {x / 16.0, y / 16.0};
            const float paint = 128 + 30 * synth_fractal(1, point, 3, 0.8f);
            seen->paint[y][x] = fminf(fmaxf(paint, 2), 253);
            seen->noise[y][x] = (float)synth_uniform(2, y * PERIOD_X + x);
        }
    }
}

/* On a square grid one baseline wide, seen from its middle; a pair is seen from the left. */
static void place_cameras(tp_rig *rig)
{
    const int count = rig->camera_count, columns = (int)ceil(sqrt(count));
    const float middle = count > 2 ? 0.5f : 0;
    for (int i = 0; i < count; i++) {
        const div_t place = div(i, columns);
        rig->cameras[i].u = (float)place.rem / (float)(columns - 1) - middle;
        rig->cameras[i].v = (float)place.quot / (float)(columns - 1) - middle;
    }
}

/* They change nothing, but each node has its own, to be read. All cameras share the arrays. */
static bool add_kernels(bench_scene *scene, int pitch_px)
{
    tp_rig *rig = &scene->rig;
    const int columns = (rig->width - 1) / pitch_px + 3, rows = (rig->height - 1) / pitch_px + 3;
    const size_t count = (size_t)columns * rows * tp_sensor_colours(rig->sensor);
    float *spectra = malloc(count * TP_TILE_FLOATS * sizeof *spectra), identity[TP_TILE_FLOATS];
    const tp_kernel_offset *offsets = calloc(count, sizeof *offsets);
    rig->cameras[0].kernels = (tp_kernels){columns, rows, (float)pitch_px, spectra, offsets};
    for (int i = 1; i < rig->camera_count; i++) {
        rig->cameras[i].kernels = rig->cameras[0].kernels;
    }
    if (!spectra || !offsets) {
        return false;
    }
    tp_kernel_spectrum(&(float){1}, 1, identity, NULL);
#pragma omp parallel for
    for (size_t i = 0; i < count; i++) {
        memcpy(spectra + i * TP_TILE_FLOATS, identity, sizeof identity);
    }
    return true;
}

static int colour_at(tp_sensor sensor, int x, int y, int channel)
{
    if (sensor <= TP_SENSOR_RGB) {
        return sensor == TP_SENSOR_MONO ? 1 : channel;
    }
    const char filter = tp_sensor_name(sensor)[y % 2 * 2 + x % 2];
    return (filter != 'R') + (filter == 'B');
}

static void record_row(const wall *seen, const bench_scene *scene, int camera, int y)
{
    const tp_rig *rig = &scene->rig;
    const int channels = tp_sensor_channels(rig->sensor);
    const unsigned dx = lroundf(rig->cameras[camera].u * (float)seen->disparity_px);
    const unsigned dy = lroundf(rig->cameras[camera].v * (float)seen->disparity_px);
    const float *paint = seen->paint[(y + dy) % PERIOD_Y];
    const float *noise = seen->noise[(y + 7 * camera) % PERIOD_Y];
    float *row = scene->pixels + camera * scene->view_floats + (size_t)y * rig->width * channels;
    for (int k = 0; k < channels; k++) {
        const float gains[2] = {tint[colour_at(rig->sensor, 0, y, k)],
                                tint[colour_at(rig->sensor, 1, y, k)]};
        for (int x = 0; x < rig->width; x++) {
            const float value = gains[x % 2] * paint[(x + dx) % PERIOD_X];
            row[x * channels + k] =
                (float)(int)(value + noise[(x + 99 * camera) % PERIOD_X] + 0.5f);
        }
    }
}

/* Not all cameras see the frame's margin. */
static void record_truth(const wall *seen, const bench_scene *scene, int y)
{
    const tp_rig *rig = &scene->rig;
    const bool is_mono = rig->sensor == TP_SENSOR_MONO;
    const int margin = seen->disparity_px;
    for (int k = 0; scene->ideal && k < (is_mono ? 1 : 3); k++) {
        const float gain = tint[is_mono ? 1 : k];
        float *row = scene->ideal + ((size_t)k * rig->height + y) * rig->width;
        for (int x = 0; x < rig->width; x++) {
            row[x] = gain * seen->paint[y % PERIOD_Y][x % PERIOD_X];
        }
    }
    if (scene->disparity.values && y >= margin && y < rig->height - margin) {
        for (int x = margin; x < rig->width - margin; x++) {
            scene->disparity.values[(size_t)y * rig->width + x] = (float)seen->disparity_px;
        }
    }
}

static int side_px(const bench_options *options, bench_key key, int standard)
{
    const double side = options->scale * bench_value(&options->shape, key, standard);
    return (int)fmin(fmax(side, BENCH_MIN_SIDE), TP_MAX_SIDE);
}

tp_status bench_make_wall(const bench_workload *workload, const bench_options *options,
                          bench_scene *scene, tp_error *error)
{
    const struct model *model = models;
    while (strcmp(model->name, workload->scene) != 0) {
        model++;
    }
    const bench_shape *shape = &options->shape;
    tp_rig *rig = &scene->rig;
    rig->width = side_px(options, BENCH_WIDTH, model->width);
    rig->height = side_px(options, BENCH_HEIGHT, model->height);
    rig->sensor = bench_value(shape, BENCH_SENSOR, (int)model->sensor);
    rig->camera_count = bench_value(shape, BENCH_CAMERAS, model->cameras);
    place_cameras(rig);
    scene->is_wall = true;
    scene->shape = *shape;
    const tp_status status = bench_scene_allocate(scene, workload->truth, error);
    if (status != TP_OK) {
        return status;
    }
    wall *seen = malloc(sizeof *seen);
    if (!seen || (bench_value(shape, BENCH_KERNELS, model->has_kernels) &&
                  !add_kernels(scene, model->pitch_px))) {
        free(seen);
        return tp_fail(error, TP_ERR_MEMORY, "out of memory for the wall");
    }
    paint_wall(seen);
    const int shorter_px = rig->width < rig->height ? rig->width : rig->height;
    seen->disparity_px = DISPARITY_STEP_PX * (shorter_px / 500 + (shorter_px >= 100));
    for (size_t i = 0; i < scene->tile_count; i++) {
        scene->tile_disparity_px[i] = (float)seen->disparity_px;
    }
#pragma omp parallel for
    for (int y = 0; y < rig->height; y++) {
        for (int camera = 0; camera < rig->camera_count; camera++) {
            record_row(seen, scene, camera, y);
        }
        record_truth(seen, scene, y);
    }
    free(seen);
    return TP_OK;
}
