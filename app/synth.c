/* tileproc synth: renders a scene, its kernels and its truth into a folder that `run` reads. */
#include <limits.h>
#include <math.h>
#include <stdlib.h>

#include "app/cli.h"
#include "app/commands.h"
#include "app/synth/series.h"

enum { SCALE = CLI_FIRST_OWN_OPTION, SIZE, NOISE, SEED, BOARDS, SCENES };

static const char help[] =
    "Usage: tileproc synth DESCRIPTION -o DIR [OPTION]...\n"
    "Renders a scene with exact truth. DESCRIPTION is a JSON file, or a built-in scene:\n"
    "quad (4 colour cameras), pair (2 mono) or ring16 (16 thermal). quad.distorted and\n"
    "quad.resampled are quad through real lenses and sensors. flight (a colour pair) and\n"
    "ring16.flight are sequences: a folder for each camera. It always runs on the CPU.\n\n"
    "  -o, --output DIR       where to write; 'tileproc run DIR' reads it\n"
    "      --boards           its calibration board instead: DIR/camera-N/000.tif and on\n"
    "      --scale F          the same scene in a frame F times as wide\n"
    "      --size WxH         the same scene, scaled to fill this frame and cropped\n"
    "      --scenes N         only the first N scenes of a flight\n"
    "      --noise F          times the description's noise; 0 for none (default 1)\n"
    "      --seed N           of the noise (default 1)\n";

enum { RIG, SCENE, DISPARITY, DEPTH, SURFACE, VISIBLE, IDEAL, FIXED_NAME_COUNT };
static const char *const fixed_names[] = {
    [RIG] = "rig.json",
    [SCENE] = "scene.json",
    [DISPARITY] = "truth-disparity.tif",
    [DEPTH] = "truth-depth.tif",
    [SURFACE] = "truth-surface.png",
    [VISIBLE] = "truth-visible.png",
    [IDEAL] = "truth-image.tif",
};

typedef struct request {
    const char *source, *folder;
    synth_frame frame;
    synth_noise noise;
    bool wants_boards;
} request;

typedef struct camera_names {
    char image[32], kernels[32], flat[32], mask[32];
} camera_names;

static void parse_size(const char *text, synth_frame *frame)
{
    char *end = NULL;
    const long width = strtol(text, &end, 10);
    const long height = *end == 'x' || *end == 'X' ? strtol(end + 1, &end, 10) : 0;
    if (*end || width < TP_MIN_SIDE || width > TP_MAX_SIDE || height < TP_MIN_SIDE ||
        height > TP_MAX_SIDE) {
        cli_usage_error("--size is '%s', expected WIDTHxHEIGHT, each from %d to %d", text,
                        TP_MIN_SIDE, TP_MAX_SIDE);
    }
    frame->width = (int)width;
    frame->height = (int)height;
}

static request parse_request(int argc, char **argv)
{
    static const struct option options[] = {
        {"output", required_argument, NULL, 'o'},    {"scale", required_argument, NULL, SCALE},
        {"size", required_argument, NULL, SIZE},     {"noise", required_argument, NULL, NOISE},
        {"seed", required_argument, NULL, SEED},     {"boards", no_argument, NULL, BOARDS},
        {"scenes", required_argument, NULL, SCENES}, CLI_COMMON_OPTIONS,
    };
    cli_parser parser = {.argc = argc, .argv = argv, .options = options, .help = help};
    request wanted = {.noise = SYNTH_DEFAULT_NOISE};
    for (int option; (option = cli_next_option(&parser)) != -1;) {
        switch (option) {
        case 'o':
            wanted.folder = optarg;
            break;
        case SCALE:
            wanted.frame.scale = cli_number("--scale", optarg, 0.001, 1000);
            break;
        case SIZE:
            parse_size(optarg, &wanted.frame);
            break;
        case NOISE:
            wanted.noise.gain = cli_number("--noise", optarg, 0, 1000);
            break;
        case SCENES:
            wanted.frame.scenes = cli_integer("--scenes", optarg, 1, INT_MAX);
            break;
        case BOARDS:
            wanted.wants_boards = true;
            break;
        default:
            wanted.noise.seed = cli_integer("--seed", optarg, 0, INT_MAX);
        }
    }
    if (parser.operand_count != 1) {
        cli_usage_error("found %d descriptions, expected one: a JSON file, quad, pair or ring16",
                        parser.operand_count);
    }
    cli_require_output(wanted.folder);
    if (wanted.frame.scale > 0 && wanted.frame.width > 0) {
        cli_usage_error("found both --scale and --size, expected one of them");
    }
    wanted.source = parser.operands[0];
    return wanted;
}

static camera_names name_camera(int camera)
{
    camera_names names;
    snprintf(names.image, sizeof names.image, "view-%d.tif", camera);
    snprintf(names.kernels, sizeof names.kernels, "kernels-%d.tif", camera);
    snprintf(names.flat, sizeof names.flat, "flat-%d.tif", camera);
    snprintf(names.mask, sizeof names.mask, "mask-%d.png", camera);
    return names;
}

static tp_status claim_names(const synth_scene *scene, tp_folder *folder, tp_error *error)
{
    tp_status status = TP_OK;
    for (int i = 0; status == TP_OK && i < FIXED_NAME_COUNT; i++) {
        status = tp_folder_claim(folder, fixed_names[i], error);
    }
    for (int i = 0; status == TP_OK && i < synth_rig(scene)->camera_count; i++) {
        const camera_names names = name_camera(i);
        status = tp_folder_claim(folder, names.image, error);
        if (status == TP_OK && synth_has_lens(scene)) {
            status = tp_folder_claim(folder, names.kernels, error);
        }
    }
    return status;
}

static tp_status write_kernels(const synth_scene *scene, int camera, const char *name,
                               tp_folder *folder, tp_error *error)
{
    tp_kernel_taps kernels = {0};
    tp_status status = synth_design_kernels(scene, camera, &kernels, error);
    status = status ? status : tp_write_kernels(folder, name, &kernels, error);
    synth_kernels_free(&kernels);
    return status;
}

/* The defects stay in the rig, which lists them itself. */
static tp_status write_maps(const synth_scene *scene, int camera, const camera_names *names,
                            tp_folder *folder, tp_rig_file *file, tp_error *error)
{
    tp_conditioning *maps = &file->rig.cameras[camera].conditioning;
    tp_status status = synth_add_maps(scene, camera, maps, error);
    if (status == TP_OK && maps->flat.pixels) {
        file->flat_paths[camera] = names->flat;
        status = tp_write_tiff(folder, names->flat, &(tp_tiff_page){.image = maps->flat}, 1, error);
    }
    if (status == TP_OK && maps->mask.pixels) {
        file->mask_paths[camera] = names->mask;
        status = tp_write_png(folder, names->mask, &maps->mask, error);
    }
    return status;
}

static tp_status write_rig(const synth_scene *scene, tp_folder *folder, tp_error *error)
{
    tp_rig_file file = {.rig = *synth_metric_rig(scene)};
    camera_names names[TP_MAX_CAMERAS];
    tp_status status = TP_OK;
    for (int i = 0; status == TP_OK && i < file.rig.camera_count; i++) {
        names[i] = name_camera(i);
        status = write_maps(scene, i, &names[i], folder, &file, error);
        if (status == TP_OK && synth_has_lens(scene)) {
            file.kernel_paths[i] = names[i].kernels;
            status = write_kernels(scene, i, names[i].kernels, folder, error);
        }
    }
    status = status ? status : tp_write_rig(folder, fixed_names[RIG], &file, error);
    for (int i = 0; i < file.rig.camera_count; i++) {
        synth_maps_free(&file.rig.cameras[i].conditioning);
    }
    return status;
}

static tp_status write_views(const synth_scene *scene, synth_noise noise, tp_folder *folder,
                             tp_error *error)
{
    const tp_motion *motion = synth_motion(scene);
    tp_scene_file images = {.image_count = synth_rig(scene)->camera_count,
                            .rig_path = fixed_names[RIG]};
    if (motion) {
        images.has_motion = true;
        images.motion = *motion;
    }
    camera_names names[TP_MAX_CAMERAS];
    tp_status status = TP_OK;
    for (int i = 0; status == TP_OK && i < images.image_count; i++) {
        names[i] = name_camera(i);
        images.images[i].path = names[i].image;
        tp_picture picture;
        status = synth_render_camera(scene, i, noise, &picture, error);
        const tp_tiff_page page = {.image = picture.image};
        status = status ? status : tp_write_tiff(folder, names[i].image, &page, 1, error);
        tp_picture_free(&picture);
    }
    return status ? status : tp_write_scene(folder, fixed_names[SCENE], &images, error);
}

static tp_range range_of(const float *disparity_px, size_t count)
{
    tp_range range = {NAN, NAN};
    for (size_t i = 0; i < count; i++) {
        range.min_px = fminf(range.min_px, disparity_px[i]);
        range.max_px = fmaxf(range.max_px, disparity_px[i]);
    }
    return range;
}

/* Overwrites the disparities. */
static tp_status write_depth(const tp_view *view, float *values, tp_folder *folder, tp_error *error)
{
    for (size_t i = 0; i < (size_t)view->width * view->height; i++) {
        const double parallax_px = values[i] + view->disparity_offset_px;
        values[i] = parallax_px > 0
                        ? (float)(view->lens.focal_px[0] * view->baseline_m / parallax_px)
                        : NAN;
    }
    const tp_tiff_page depth = {{values, view->width, view->height, 1, TP_PIXEL_F32, 0},
                                .name = "depth"};
    return tp_write_tiff(folder, fixed_names[DEPTH], &depth, 1, error);
}

static tp_status write_truth(const synth_scene *scene, tp_folder *folder, tp_range *range,
                             tp_error *error)
{
    const tp_rig *rig = synth_rig(scene);
    const int width = rig->width, height = rig->height, colours = tp_sensor_colours(rig->sensor);
    const size_t pixels = (size_t)width * height;
    const synth_truth truth = {malloc(pixels * sizeof(float)), malloc(pixels * sizeof(uint16_t)),
                               malloc(pixels)};
    float *planes = malloc(colours * pixels * sizeof *planes);
    const tp_image surface = {truth.surface, width, height, 1, TP_PIXEL_U16, 0};
    const tp_image visible = {truth.visible, width, height, 1, TP_PIXEL_U8, 0};
    const tp_tiff_page disparity = {{truth.disparity_px, width, height, 1, TP_PIXEL_F32, 0},
                                    .name = "disparity"};
    const tp_tiff_page ideal = {{planes, width, height, colours, TP_PIXEL_F32, 0}, .planar = true};
    tp_status status = TP_OK;
    if (!truth.disparity_px || !truth.surface || !truth.visible || !planes) {
        status = tp_fail(error, TP_ERR_MEMORY, "%s: out of memory for %dx%d pixels",
                         fixed_names[DISPARITY], width, height);
        goto cleanup;
    }
    synth_render_truth(scene, &truth);
    *range = range_of(truth.disparity_px, pixels);
    status = synth_render_ideal(scene, planes, error);
    status = status ? status : tp_write_tiff(folder, fixed_names[DISPARITY], &disparity, 1, error);
    status = status ? status : write_depth(synth_view(scene), truth.disparity_px, folder, error);
    status = status ? status : tp_write_png(folder, fixed_names[SURFACE], &surface, error);
    status = status ? status : tp_write_png(folder, fixed_names[VISIBLE], &visible, error);
    status = status ? status : tp_write_tiff(folder, fixed_names[IDEAL], &ideal, 1, error);
cleanup:
    free(planes);
    free(truth.visible);
    free(truth.surface);
    free(truth.disparity_px);
    return status;
}

static tp_status write_scene(const synth_scene *scene, const request *wanted, tp_folder *folder,
                             tp_error *error)
{
    tp_range range = {0};
    tp_status status = claim_names(scene, folder, error);
    status = status ? status : write_rig(scene, folder, error);
    status = status ? status : write_views(scene, wanted->noise, folder, error);
    status = status ? status : write_truth(scene, folder, &range, error);
    status = status ? status : tp_folder_commit(folder, error);
    if (status == TP_OK) {
        const tp_rig *rig = synth_rig(scene);
        printf("%s: %d x %dx%d %s, disparities from %.1f to %.1f px\n", wanted->folder,
               rig->camera_count, rig->width, rig->height, tp_sensor_name(rig->sensor),
               range.min_px, range.max_px);
    }
    return status;
}

int command_synth(int argc, char **argv)
{
    const request wanted = parse_request(argc, argv);
    synth_scene *scene = NULL;
    tp_folder *folder = NULL;
    tp_error error;
    tp_status status = (wanted.wants_boards ? synth_open_boards : synth_open)(
        wanted.source, &wanted.frame, &scene, &error);
    status = status ? status : tp_folder_open(wanted.folder, &folder, &error);
    if (status == TP_OK && !synth_is_built_in(wanted.source)) {
        status = tp_folder_protect(folder, wanted.source, &error);
    }
    if (status == TP_OK && (wanted.wants_boards || !synth_has_surfaces(scene))) {
        status = write_rig(scene, folder, &error);
        status = status ? status : write_boards(scene, wanted.noise, wanted.folder, folder, &error);
    } else if (status == TP_OK && synth_scene_count(scene) > 0) {
        status = write_rig(scene, folder, &error);
        status = status ? status : write_flight(scene, wanted.noise, wanted.folder, folder, &error);
    } else if (status == TP_OK) {
        status = write_scene(scene, &wanted, folder, &error);
    }
    tp_folder_close(folder);
    synth_close(scene);
    return cli_exit_status(status, &error);
}
