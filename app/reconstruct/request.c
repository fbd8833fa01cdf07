#include "app/reconstruct/request.h"

#include <string.h>

enum {
    OUTPUTS = CLI_FIRST_OWN_OPTION,
    FOCAL,
    RATE,
    START,
    TRAJECTORY,
    KEY_STEP,
    ACCUMULATE,
    SPACING,
    MAX_RANGE,
    UP,
    NO_ALIGN
};

static const struct option options[] = {
    {"output", required_argument, NULL, 'o'},
    {"outputs", required_argument, NULL, OUTPUTS},
    {"focal", required_argument, NULL, FOCAL},
    {"rate", required_argument, NULL, RATE},
    {"start", required_argument, NULL, START},
    {"trajectory", required_argument, NULL, TRAJECTORY},
    {"key-step", required_argument, NULL, KEY_STEP},
    {"accumulate", required_argument, NULL, ACCUMULATE},
    {"spacing", required_argument, NULL, SPACING},
    {"max-range", required_argument, NULL, MAX_RANGE},
    {"up", required_argument, NULL, UP},
    {"no-align", no_argument, NULL, NO_ALIGN},
    INPUT_OPTIONS,
    CLI_COMMON_OPTIONS,
};

static const char help[] =
    "Usage: tileproc reconstruct CAMERA_DIR... --rig RIG -o DIR [OPTION]...\n"
    "Finds where a moving rig was at each scene, and fuses the scenes into one model.\n"
    "The inputs are those of 'tileproc batch'.\n"
    "\n"
    "Options:\n"
    "  -o, --output DIR       where to write\n"
    "      --outputs LIST     of trajectory, colmap, cloud, mesh and keys (default: not keys)\n"
    "      --rate FPS         scenes a second, where the names are numbers and not times\n"
    "      --start SECONDS    the first scene's time (default: 0, or the trajectory's first)\n"
    "      --trajectory FILE  the rig's poses, in TUM's format (default: tracked)\n"
    "      --focal PX         of rectified images; --baseline then gives the model's scale\n"
    "      --key-step N       fuse every Nth scene (default: as the view changes)\n"
    "      --accumulate N     scenes to sum for a key's depth (default: 32 if noisy, else 1)\n"
    "      --spacing PX       between a key's points, 2 to 32 (default: by the frame's size)\n"
    "      --max-range LENGTH leave out what is further (default: where it is uncertain)\n"
    "      --up AXIS          the world's, for the mesh: x, y, z, -x, -y or -z (default: found)\n"
    "      --no-align         take the rig as exact\n" INPUT_OPTIONS_HELP;

static void parse_up(const char *text, reconstruct_request *request)
{
    static const char *const axes[] = {"x", "y", "z", "-x", "-y", "-z", NULL};
    const int axis = cli_choice("--up", text + (text[0] == '+'), axes);
    memset(request->up, 0, sizeof request->up);
    request->up[axis % 3] = axis < 3 ? 1 : -1;
    request->has_up = true;
}

static void parse_option(int option, char *value, reconstruct_request *request)
{
    static const char *const outputs[] = {"trajectory", "colmap", "cloud", "mesh", "keys", NULL};
    switch (option) {
    case 'o':
        request->output_path = cli_path("-o", value);
        break;
    case OUTPUTS:
        cli_choices("an entry of --outputs", value, outputs, request->outputs);
        break;
    case FOCAL:
        request->focal_px = cli_number("--focal", value, 1, 1e6);
        break;
    case RATE:
        request->rate_hz = cli_number("--rate", value, 1e-5, 1e5);
        break;
    case START:
        request->start_s = cli_number("--start", value, -1e10, 1e10);
        request->has_start = true;
        break;
    case TRAJECTORY:
        request->trajectory_path = cli_path("--trajectory", value);
        break;
    case KEY_STEP:
        request->key_step = cli_integer("--key-step", value, 1, 1000000);
        break;
    case ACCUMULATE:
        request->accumulated = cli_integer("--accumulate", value, 1, 10000);
        break;
    case SPACING:
        request->fusion.spacing_px = cli_integer("--spacing", value, 2, 32);
        break;
    case MAX_RANGE:
        request->fusion.max_range_m = rig_parse_length_m("--max-range", value, true);
        break;
    case UP:
        parse_up(value, request);
        break;
    case NO_ALIGN:
        request->no_align = true;
        break;
    default:
        input_parse_option(option, value, &request->input);
    }
}

/* With --focal, --baseline describes the images and no calibration. */
static void take_baseline(reconstruct_request *request)
{
    input_request *input = &request->input;
    request->baseline_m = input->import.baseline_m;
    input->import.baseline_m = 0;
    if (input->import_option && strcmp(input->import_option, "baseline") == 0) {
        input->import_option = NULL;
    }
}

reconstruct_request reconstruct_parse(int argc, char **argv)
{
    reconstruct_request request = {.input.reference = INPUT_DEFAULT_REFERENCE};
    cli_parser parser = {.argc = argc, .argv = argv, .options = options, .help = help};
    bool has_outputs = false;
    for (int option; (option = cli_next_option(&parser)) != -1;) {
        parse_option(option, optarg, &request);
        has_outputs |= option == OUTPUTS;
    }
    if (parser.operand_count == 0) {
        cli_usage_error("no input: give a folder or a quoted pattern for each camera");
    }
    cli_require_output(request.output_path);
    if (request.accumulated > 1 && request.fusion.spacing_px) {
        cli_usage_error("--spacing does not go with --accumulate, which gives a point a tile");
    }
    for (int i = 0; !has_outputs && i < RECONSTRUCT_KEYS; i++) {
        request.outputs[i] = true;
    }
    if (request.focal_px > 0) {
        take_baseline(&request);
    }
    request.input.paths = parser.operands;
    request.input.path_count = parser.operand_count;
    request.backend = parser.backend;
    request.fusion.threads = parser.backend.threads;
    return request;
}
