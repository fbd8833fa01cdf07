/* tileproc eval: scores a disparity map against the truth. */
#include <libgen.h>
#include <math.h>
#include <stdio.h>

#include <cjson/cJSON.h>

#include "app/cli.h"
#include "app/commands.h"
#include "app/eval/maps.h"
#include "app/eval/score.h"
#include "app/paths.h"
#include "app/run/preview.h"

enum { TRUTH_SCALE = CLI_FIRST_OWN_OPTION, RESULT_SCALE, SCALE, MASK, NO_MASK, NO_FILL, JSON };

static const char help[] =
    "Usage: tileproc eval RESULT TRUTH [OPTION]...\n"
    "Scores a disparity map, per pixel or per tile, against the truth. Each is a PFM, TIFF, PNG "
    "or\n"
    "PGM file. RESULT may be the output folder of a run, and TRUTH a Middlebury or synth "
    "folder.\n\n"
    "      --truth-scale N    counts per pixel of a truth in whole numbers, where 0 is unknown\n"
    "      --result-scale N   the same for the result\n"
    "      --scale F          multiply both, as from a light field's grid step to a pair's\n"
    "      --mask FILE        score only where this picture is 255 (default: the folder's)\n"
    "      --no-mask          score the occluded pixels of a TRUTH folder too\n"
    "      --no-fill          score only what the result knows, instead of filling its holes\n"
    "      --json             print JSON in place of the table\n"
    "  -o, --output PATH      draw the errors, to a .png file or to error.png in a folder\n";

static const tp_range error_scale = {0.0f, 3.0f};

typedef struct request {
    eval_files files;
    const char *picture_path;
    score_holes holes;
    bool json;
} request;

static void parse_option(int option, request *wanted)
{
    const double min_scale = 1e-6, max_scale = 1e6;
    eval_files *files = &wanted->files;
    switch (option) {
    case TRUTH_SCALE:
    case RESULT_SCALE: {
        eval_source *source = option == TRUTH_SCALE ? &files->truth : &files->result;
        source->counts_per_px = cli_number(source->option, optarg, min_scale, max_scale);
        break;
    }
    case SCALE:
        files->scale = cli_number("--scale", optarg, min_scale, max_scale);
        break;
    case MASK:
        path_copy(files->mask_path, cli_path("--mask", optarg));
        break;
    case NO_MASK:
        files->no_mask = true;
        break;
    case NO_FILL:
        wanted->holes = SCORE_HOLES_SKIPPED;
        break;
    case JSON:
        wanted->json = true;
        break;
    default:
        wanted->picture_path = cli_path("-o", optarg);
    }
}

static void parse_request(int argc, char **argv, request *wanted)
{
    static const struct option options[] = {
        {"truth-scale", required_argument, NULL, TRUTH_SCALE},
        {"result-scale", required_argument, NULL, RESULT_SCALE},
        {"scale", required_argument, NULL, SCALE},
        {"mask", required_argument, NULL, MASK},
        {"no-mask", no_argument, NULL, NO_MASK},
        {"no-fill", no_argument, NULL, NO_FILL},
        {"json", no_argument, NULL, JSON},
        {"output", required_argument, NULL, 'o'},
        CLI_COMMON_OPTIONS,
    };
    *wanted = (request){
        .files = {.result.option = "--result-scale", .truth.option = "--truth-scale", .scale = 1},
        .holes = SCORE_HOLES_FILLED};
    cli_parser parser = {.argc = argc, .argv = argv, .options = options, .help = help};
    for (int option; (option = cli_next_option(&parser)) != -1;) {
        parse_option(option, wanted);
    }
    if (parser.operand_count != 2) {
        cli_usage_error("found %d files or folders, expected two: the result, then the truth",
                        parser.operand_count);
    }
    if (wanted->files.no_mask && wanted->files.mask_path[0]) {
        cli_usage_error("found both --mask and --no-mask, expected one of them");
    }
    path_copy(wanted->files.result.path, cli_path("the result", parser.operands[0]));
    path_copy(wanted->files.truth.path, cli_path("the truth", parser.operands[1]));
}

static tp_status write_picture(const request *wanted, const eval_maps *errors, tp_error *error)
{
    char folder_path[PATH_MAX], file_path[PATH_MAX];
    path_copy(folder_path, wanted->picture_path);
    path_copy(file_path, wanted->picture_path);
    const bool is_file = path_has_extension(file_path, ".png");
    const eval_files *files = &wanted->files;
    const preview picture = {&errors->result, errors->width, errors->height, error_scale,
                             "error, px"};
    tp_folder *folder = NULL;
    tp_status status = tp_folder_open(is_file ? dirname(folder_path) : folder_path, &folder, error);
    status = status ? status : tp_folder_protect(folder, files->result.path, error);
    status = status ? status : tp_folder_protect(folder, files->truth.path, error);
    status = status ? status : tp_folder_protect(folder, files->mask_path, error);
    if (status == TP_OK) {
        status =
            preview_write(folder, is_file ? basename(file_path) : "error.png", &picture, error);
    }
    status = status ? status : tp_folder_commit(folder, error);
    tp_folder_close(folder);
    return status;
}

static void print_row(const char *name, double value, int decimals, const char *unit)
{
    if (isnan(value)) {
        printf("%-12s %9s\n", name, "-");
    } else {
        printf("%-12s %9.*f %s\n", name, decimals, value, unit);
    }
}

static void print_table(const request *wanted, const char *grid, const score *result)
{
    const eval_files *files = &wanted->files;
    printf("%s against %s\n%zu %s scored, %s%s, holes %s\n\n", files->result.path,
           files->truth.path, result->scored, grid, files->mask_path[0] ? "mask " : "no mask",
           files->mask_path, wanted->holes == SCORE_HOLES_FILLED ? "filled" : "left out");
    for (int i = 0; i < SCORE_THRESHOLD_COUNT; i++) {
        char name[16];
        snprintf(name, sizeof name, "bad-%.1f", score_thresholds_px[i]);
        print_row(name, result->bad_percent[i], 2, "%");
    }
    print_row("mean", result->mean_px, 3, "px");
    print_row("median", result->median_px, 3, "px");
    print_row("RMS", result->rms_px, 3, "px");
    print_row("trimmed RMS", result->trimmed_rms_px, 3, "px");
    print_row("density", result->density_percent, 2, "%");
    if (result->missing) {
        printf("\n%zu %s lie in rows with no value to fill in, and count as bad.\n",
               result->missing, grid);
    }
}

/* NaN becomes null. */
static bool add_figure(cJSON *object, const char *name, double value)
{
    return cJSON_AddNumberToObject(object, name, round(value * 1e6) / 1e6);
}

static tp_status print_json(const request *wanted, const char *grid, const score *result,
                            tp_error *error)
{
    cJSON *root = cJSON_CreateObject();
    bool whole = cJSON_AddStringToObject(root, "grid", grid) &&
                 cJSON_AddBoolToObject(root, "masked", wanted->files.mask_path[0] != '\0') &&
                 cJSON_AddBoolToObject(root, "filled", wanted->holes == SCORE_HOLES_FILLED) &&
                 add_figure(root, "scored", (double)result->scored) &&
                 add_figure(root, "missing", (double)result->missing);
    for (int i = 0; whole && i < SCORE_THRESHOLD_COUNT; i++) {
        char name[32];
        snprintf(name, sizeof name, "bad_%.1f_percent", score_thresholds_px[i]);
        whole = add_figure(root, name, result->bad_percent[i]);
    }
    whole = whole && add_figure(root, "mean_px", result->mean_px) &&
            add_figure(root, "median_px", result->median_px) &&
            add_figure(root, "rms_px", result->rms_px) &&
            add_figure(root, "trimmed_rms_px", result->trimmed_rms_px) &&
            add_figure(root, "density_percent", result->density_percent);
    return cli_print_json(root, whole, error);
}

int command_eval(int argc, char **argv)
{
    request wanted;
    parse_request(argc, argv, &wanted);
    eval_maps maps = {0};
    score result = {0};
    tp_error error;
    tp_status status = eval_read_maps(&wanted.files, &maps, &error);
    status = status ? status : score_map(&maps.result, &maps.truth, wanted.holes, &result, &error);
    if (status == TP_OK && wanted.picture_path) {
        status = write_picture(&wanted, &maps, &error);
    }
    const char *grid = maps.is_per_tile ? "tiles" : "pixels";
    if (status == TP_OK && wanted.json) {
        status = print_json(&wanted, grid, &result, &error);
    } else if (status == TP_OK) {
        print_table(&wanted, grid, &result);
    }
    eval_maps_free(&maps);
    return cli_exit_status(status, &error);
}
