/* tileproc calibrate target: lenses and poses from images of a board. */
#include <libgen.h>
#include <string.h>

#include "app/calibrate/order.h"
#include "app/calibrate/target_report.h"
#include "app/commands.h"

static const char help[] =
    "Usage: tileproc calibrate target INPUT... --board CxR --square LENGTH -o DIR [OPTION]...\n"
    "Solves the lenses and poses of 1 to 16 cameras from images of a "
    "chessboard.\n" TARGET_INPUTS_HELP "\n" CALIBRATION_OUTPUT_HELP TARGET_OPTIONS_HELP
    "      --bayer PATTERN    the images are mosaics: RGGB, GRBG, GBRG or BGGR\n"
    "      --sensor NAME      the same, or mono or RGB (default: as the images are)\n"
    "      --lens MODEL       pinhole or fisheye (default: the rig's, or else a pinhole unless\n"
    "                         a fisheye suits the images better)\n"
    "      --terms N          distortion terms: up to 8 of a pinhole's k1 k2 p1 p2 k3 k4 k5 k6\n"
    "                         (default 5), or 4 of a fisheye's (default 4)\n"
    "      --exact-board      take the board as flat and true, without measuring it\n"
    "      --rig PATH         a rig.json to start from; all but its lenses and poses is kept\n"
    "      --keep-lenses      solve that rig's poses alone\n"
    "      --threads N        CPU threads (default: every core)\n";

enum { MOST_TERMS = 8 };

typedef struct request {
    target_request target;
    tp_target_options options;
    const char *output_path;
} request;

static void check(const request *wanted)
{
    const tp_target_options *options = &wanted->options;
    target_check_request(&wanted->target);
    if (wanted->target.board.square_m == 0) {
        cli_usage_error(
            "no size of square, which sets the rig's scale; measure the print, and give "
            "it as in --square 25mm");
    }
    if (options->keeps_lenses && !wanted->target.input.rig_path_count) {
        cli_usage_error("--keep-lenses needs the rig that has them: give --rig");
    }
    if (options->keeps_lenses && (options->model || options->terms)) {
        cli_usage_error("--%s describes new lenses, but --keep-lenses solves none",
                        options->model ? "lens" : "terms");
    }
    if (options->model == TP_LENS_FISHEYE &&
        options->terms > tp_lens_model_terms(TP_LENS_FISHEYE)) {
        cli_usage_error("--terms is %d, expected at most %d for a fisheye", options->terms,
                        tp_lens_model_terms(TP_LENS_FISHEYE));
    }
}

static void parse(int argc, char **argv, request *wanted)
{
    enum { LENS = CLI_FIRST_OWN_OPTION, TERMS, EXACT_BOARD, KEEP_LENSES };
    static const struct option options[] = {{"output", required_argument, NULL, 'o'},
                                            TARGET_OPTIONS,
                                            {"bayer", required_argument, NULL, INPUT_BAYER},
                                            {"sensor", required_argument, NULL, RIG_SENSOR},
                                            {"lens", required_argument, NULL, LENS},
                                            {"terms", required_argument, NULL, TERMS},
                                            {"exact-board", no_argument, NULL, EXACT_BOARD},
                                            {"rig", required_argument, NULL, INPUT_RIG},
                                            {"keep-lenses", no_argument, NULL, KEEP_LENSES},
                                            CLI_COMMON_OPTIONS};
    static const char *const lenses[] = {"pinhole", "fisheye", NULL};
    cli_parser parser = {
        .argc = argc, .argv = argv, .options = options, .help = help, .has_no_backend = true};
    for (int option; (option = cli_next_option(&parser)) != -1;) {
        if (option == 'o') {
            wanted->output_path = cli_path("--output", optarg);
        } else if (option == LENS) {
            wanted->options.model =
                cli_choice("--lens", optarg, lenses) ? TP_LENS_FISHEYE : TP_LENS_PINHOLE;
        } else if (option == TERMS) {
            const int terms = cli_integer("--terms", optarg, 0, MOST_TERMS);
            wanted->options.terms = terms ? terms : TP_NO_DISTORTION;
        } else if (option == EXACT_BOARD) {
            wanted->options.is_board_exact = true;
        } else if (option == KEEP_LENSES) {
            wanted->options.keeps_lenses = true;
        } else {
            target_parse_option(option, optarg, &wanted->target);
        }
    }
    wanted->target.input.paths = parser.operands;
    wanted->target.input.path_count = parser.operand_count;
    check(wanted);
}

/* Before the images are searched. The shell makes a lone image of each file in a bare pattern. */
static tp_status check_shots(const request *wanted, const target_images *images, tp_error *error)
{
    if (images->shot_count > TP_MAX_SHOTS) {
        return tp_fail(error, TP_ERR_ARGUMENT,
                       "found %d shots, expected at most %d; a few dozen that differ are enough",
                       images->shot_count, TP_MAX_SHOTS);
    }
    if (images->shot_count == 1 && !wanted->options.keeps_lenses) {
        return tp_fail(error, TP_ERR_ARGUMENT,
                       "found one image for each of %d cameras, expected 3 or more: give folders, "
                       "or put patterns in quotes, as in 'left*.jpg'",
                       images->camera_count);
    }
    return TP_OK;
}

/* After its folder, unless the rig names it. */
static void name_camera(target_images *images, int camera)
{
    const char **name = &images->first.rig_file.camera_names[camera];
    char folder[PATH_MAX];
    if (!*name && !images->scenes && path_is_folder(images->series.sources[camera])) {
        path_copy(folder, images->series.sources[camera]);
        *name = strdup(basename(folder));
    }
}

static tp_status solve(const request *wanted, target_result *result, tp_error *error)
{
    const target_images *images = result->images;
    tp_rig *rig = &result->rig;
    *rig = images->first.rig_file.rig;
    if (!tp_rig_is_calibrated(rig)) {
        rig->reference = tp_default_reference(rig->camera_count);
    }
    return tp_calibrate_target(result->board, images->sightings, images->shot_count,
                               &wanted->options, rig, &result->outcome, &result->details, error);
}

int calibrate_target(int argc, char **argv)
{
    request wanted = {.target.input.reference = INPUT_DEFAULT_REFERENCE};
    parse(argc, argv, &wanted);
    calibration job = {0};
    target_images images = {0};
    target_result result = {&wanted.target.board, &wanted.options, &images};
    const tp_rig_file *start = &images.first.rig_file;
    tp_error error;
    tp_status status = calibration_open(&job, "Target calibration", wanted.output_path, &error);
    status = status ? status : target_claim_files(&job, &error);
    status = status ? status : target_images_open(&wanted.target, &job, &images, &error);
    status = status ? status : calibration_expect(&job, start, false, &error);
    status = status ? status : check_shots(&wanted, &images, &error);
    status = status ? status : target_images_search(result.board, NULL, NULL, &images, &error);
    for (int i = 0; status == TP_OK && i < images.camera_count; i++) {
        name_camera(&images, i);
    }
    status = status ? status : solve(&wanted, &result, &error);
    status = status ? status : order_check_poses(&start->rig, &result.rig, &error);
    status = status ? status : target_report(&job, &result, &error);
    status =
        status ? status : calibration_finish(&job, start, &result.rig, &result.outcome, &error);
    tp_target_details_free(&result.details);
    tp_outcome_free(&result.outcome);
    target_images_free(&images);
    calibration_close(&job);
    return cli_exit_status(status, &error);
}
