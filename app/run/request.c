#include "app/run/request.h"

#include <ctype.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

#include "app/cli.h"
#include "app/rig_options.h"
#include "app/run/outputs.h"

enum { MAX_MAGNITUDE = VALUE_MAP_MAX_DISPARITY }; /* Of a position too. */
static const double max_level = 1e9;

enum {
    OPTION_RIG = CLI_FIRST_OWN_OPTION,
    OPTION_POSITIONS,
    OPTION_REFERENCE,
    OPTION_BAYER,
    OPTION_BLACK,
    OPTION_WHITE,
    OPTION_WHITE_BALANCE,
    OPTION_NO_KERNELS,
    OPTION_NO_REPAIR,
    OPTION_NO_ALIGN,
    OPTION_RANGE,
    OPTION_DISPARITY,
    OPTION_OUTPUTS,
    OPTION_RADIUS,
    OPTION_PAIRS,
};

static const struct option options[] = {
    {"output", required_argument, NULL, 'o'},
    {"rig", required_argument, NULL, OPTION_RIG},
    {"positions", required_argument, NULL, OPTION_POSITIONS},
    {"reference", required_argument, NULL, OPTION_REFERENCE},
    {"bayer", required_argument, NULL, OPTION_BAYER},
    {"black", required_argument, NULL, OPTION_BLACK},
    {"white", required_argument, NULL, OPTION_WHITE},
    {"white-balance", required_argument, NULL, OPTION_WHITE_BALANCE},
    {"no-kernels", no_argument, NULL, OPTION_NO_KERNELS},
    {"no-repair", no_argument, NULL, OPTION_NO_REPAIR},
    {"no-align", no_argument, NULL, OPTION_NO_ALIGN},
    {"range", required_argument, NULL, OPTION_RANGE},
    {"disparity", required_argument, NULL, OPTION_DISPARITY},
    {"outputs", required_argument, NULL, OPTION_OUTPUTS},
    {"radius", required_argument, NULL, OPTION_RADIUS},
    {"pairs", required_argument, NULL, OPTION_PAIRS},
    RIG_OPTIONS,
    CLI_COMMON_OPTIONS,
};

static const char help[] =
    "Usage: tileproc run INPUT... -o DIR [OPTION]...\n"
    "Measures disparity and depth, and fuses the cameras into one picture.\n"
    "INPUT is a scene.json, a folder that holds one, a Middlebury folder, the images (PNG, TIFF,\n"
    "JPEG, DNG, JP4, PNM, PFM) in camera order, or one TIFF with a page for each camera. Two\n"
    "images with no rig are a rectified left and right pair.\n"
    "\n"
    "Options:\n"
    "  -o, --output DIR       the folder for the outputs and report.json\n"
    "      --outputs LIST     any of disparity,depth,confidence,tiles,texture,preview (the\n"
    "                         default, as far as they apply) and cameras,correlation,points\n"
    "      --rig PATH         the cameras: a rig.json, or a calibration that 'rig import' reads;\n"
    "                         a folder of its files, or --rig for each of them\n" RIG_OPTIONS_HELP
    "      --positions LIST   no rig: \"u,v u,v ...\", in baselines right of and below the "
    "reference\n"
    "      --reference VIEW   centre, or a camera's number from 0 (default: the origin of\n"
    "                         --positions, else camera 0 of a pair, else the centre)\n"
    "      --bayer PATTERN    the images are mosaics: RGGB, GRBG, GBRG or BGGR\n"
    "      --black LEVEL      the reading without light, or R,G,B (default: the files', or 0)\n"
    "      --white LEVEL      the reading at which pixels saturate (default: the files')\n"
    "      --white-balance R,G,B  gains (default: the files', or estimated for mosaics)\n"
    "      --no-kernels       leave out the rig's aberration kernels\n"
    "      --no-repair        keep the hot and dead pixels that the rig does not list\n"
    "      --no-align         take the rig as exact: do not measure and remove misalignment\n"
    "      --range MIN:MAX    the disparities to search, in pixels (default: found)\n"
    "      --disparity D|FILE do not search: one value, or a float TIFF per tile or per pixel\n"
    "      --radius N         of the correlation output, 1 to 7 (default 4)\n"
    "      --pairs LIST       of the correlation output, \"a,b a,b ...\" (default: all)\n";

/* Reads two numbers with `separator` between them. Returns the text that follows, or NULL. */
static const char *scan_couple(const char *text, char separator, double couple[2])
{
    text = cli_scan_number(text, &couple[0]);
    if (!text || *text != separator) {
        return NULL;
    }
    text = cli_scan_number(text + 1, &couple[1]);
    return text && fmax(fabs(couple[0]), fabs(couple[1])) <= MAX_MAGNITUDE ? text : NULL;
}

/* Reads "a,b a,b ..." and returns the number of couples. */
static int parse_couples(const char *option, const char *text, const char *example,
                         double (*couples)[2], int capacity)
{
    int count = 0;
    const char *rest = text;
    do {
        if (count == capacity) {
            cli_usage_error("%s has more than %d entries", option, capacity);
        }
        rest = scan_couple(rest, ',', couples[count++]);
        if (!rest || (*rest && !isspace((unsigned char)rest[-1]))) {
            cli_usage_error("%s is '%s', expected a list like \"%s\", with numbers within +-%d",
                            option, text, example, MAX_MAGNITUDE);
        }
    } while (*rest);
    return count;
}

static void parse_pairs(const char *text, run_request *request)
{
    double couples[TP_MAX_PAIRS][2];
    request->pair_count = parse_couples("--pairs", text, "0,1 2,3", couples, TP_MAX_PAIRS);
    for (int i = 0; i < request->pair_count; i++) {
        const tp_pair pair = {(int)couples[i][0], (int)couples[i][1]};
        if (pair.first != couples[i][0] || pair.second != couples[i][1]) {
            cli_usage_error("--pairs is '%s', expected whole camera numbers", text);
        }
        request->pairs[i] = pair;
    }
}

static tp_range parse_range(const char *text)
{
    double ends[2];
    const char *rest = scan_couple(text, ':', ends);
    if (!rest || *rest || (float)ends[0] >= (float)ends[1]) {
        cli_usage_error("--range is '%s', expected MIN:MAX with MIN below MAX, within +-%d", text,
                        MAX_MAGNITUDE);
    }
    return (tp_range){(float)ends[0], (float)ends[1]};
}

static void parse_disparity(const char *text, run_request *request)
{
    double number = 0.0;
    const char *rest = cli_scan_number(text, &number);
    request->has_disparity = true;
    if (rest && *rest == '\0') {
        request->disparity_path = NULL;
        request->disparity_px = cli_number("--disparity", text, -MAX_MAGNITUDE, MAX_MAGNITUDE);
    } else {
        request->disparity_path = cli_path("--disparity", text);
    }
}

static int parse_reference(const char *text)
{
    static const char *const centre[] = {"centre", "center", NULL};
    if (isalpha((unsigned char)text[0])) {
        cli_choice("--reference", text, centre);
        return TP_REFERENCE_CENTRE;
    }
    return cli_integer("--reference", text, 0, TP_MAX_CAMERAS - 1);
}

static tp_sensor parse_bayer(const char *text)
{
    tp_sensor sensor = TP_SENSOR_MONO;
    if (!tp_sensor_from_name(text, &sensor) || sensor == TP_SENSOR_MONO ||
        sensor == TP_SENSOR_RGB) {
        cli_usage_error("--bayer is '%s', expected RGGB, GRBG, GBRG or BGGR", text);
    }
    return sensor;
}

/* Reads R,G,B or, if `takes_one`, a number for all three. */
static void parse_colours(const char *option, const char *text, bool takes_one, double min,
                          double max, float colours[3])
{
    const bool is_one = takes_one && !strchr(text, ',');
    const char *rest = text;
    for (int i = 0; i < 3; i++) {
        double number = 0;
        rest = cli_scan_number(is_one ? text : rest + (i > 0), &number);
        if (!rest || *rest != (is_one || i == 2 ? '\0' : ',') || number < min || number > max) {
            cli_usage_error("%s is '%s', expected %sR,G,B, from %g to %g", option, text,
                            takes_one ? "one number or " : "", min, max);
        }
        colours[i] = (float)number;
    }
}

static void parse_import_option(int option, const char *value, run_request *request)
{
    rig_parse_option(option, value, &request->import);
    if (option == RIG_SENSOR) {
        /* It is merged with what the images say, and needs no calibration. */
        request->sensor_option = "--sensor";
        request->sensor = request->import.sensor;
        request->import.has_sensor = false;
        return;
    }
    for (const struct option *entry = options; entry->name; entry++) {
        if (entry->val == option) {
            request->import_option = entry->name;
        }
    }
}

static void parse_outputs(char *list, run_request *request)
{
    const char *names[RUN_OUTPUT_COUNT + 1] = {NULL};
    for (int i = 0; i < RUN_OUTPUT_COUNT; i++) {
        names[i] = run_output_kinds[i].name;
    }
    const char *name = strtok(list, ", ");
    do {
        request->outputs[cli_choice("an entry of --outputs", name ? name : "", names)] = true;
        name = strtok(NULL, ", ");
    } while (name);
    request->has_outputs = true;
}

static void parse_option(int option, char *value, run_request *request)
{
    switch (option) {
    case 'o':
        request->output_path = cli_path("-o", value);
        break;
    case OPTION_RIG:
        if (request->rig_path_count == RUN_MAX_RIG_PATHS) {
            cli_usage_error("--rig is given more than %d times", RUN_MAX_RIG_PATHS);
        }
        request->rig_paths[request->rig_path_count++] = cli_path("--rig", value);
        break;
    case OPTION_POSITIONS:
        request->position_count =
            parse_couples("--positions", value, "0,0 1,0 0,1", request->positions, TP_MAX_CAMERAS);
        break;
    case OPTION_REFERENCE:
        request->reference = parse_reference(value);
        break;
    case OPTION_BAYER:
        request->sensor_option = "--bayer";
        request->sensor = parse_bayer(value);
        break;
    case OPTION_BLACK:
        parse_colours("--black", value, true, -max_level, max_level, request->black);
        request->has_black = true;
        break;
    case OPTION_WHITE:
        request->white = (float)cli_number("--white", value, 1 / max_level, max_level);
        break;
    case OPTION_WHITE_BALANCE:
        parse_colours("--white-balance", value, false, 1e-3, 1e3, request->white_balance);
        break;
    case OPTION_NO_REPAIR:
        request->no_repair = true;
        break;
    case OPTION_NO_KERNELS:
        request->no_kernels = true;
        break;
    case OPTION_NO_ALIGN:
        request->no_align = true;
        break;
    case OPTION_RANGE:
        request->range = parse_range(value);
        request->has_range = true;
        break;
    case OPTION_DISPARITY:
        parse_disparity(value, request);
        break;
    case OPTION_OUTPUTS:
        parse_outputs(value, request);
        break;
    case OPTION_RADIUS:
        request->radius = cli_integer("--radius", value, 1, TP_MAX_RADIUS);
        break;
    case OPTION_PAIRS:
        parse_pairs(value, request);
        break;
    default:
        parse_import_option(option, value, request);
    }
}

void run_parse(int argc, char **argv, run_request *request)
{
    *request = (run_request){.reference = RUN_DEFAULT_REFERENCE};
    cli_parser parser = {.argc = argc, .argv = argv, .options = options, .help = help};
    for (int option; (option = cli_next_option(&parser)) != -1;) {
        parse_option(option, optarg, request);
    }
    request->inputs = parser.operands;
    request->input_count = parser.operand_count;
    request->backend = parser.backend;

    if (request->input_count == 0) {
        cli_usage_error("no input: give a scene.json, a scene folder, or the images");
    }
    if (request->input_count > TP_MAX_CAMERAS) {
        cli_usage_error("%d images, expected at most %d", request->input_count, TP_MAX_CAMERAS);
    }
    if (!request->output_path) {
        cli_usage_error("no output folder: give -o DIR");
    }
    if (request->has_range && request->has_disparity) {
        cli_usage_error("--range bounds the search that --disparity replaces: give one of them");
    }
    if ((request->radius || request->pair_count) && !request->outputs[RUN_CORRELATION]) {
        cli_usage_error("%s shapes the correlation output only: add correlation to --outputs",
                        request->radius ? "--radius" : "--pairs");
    }
}
