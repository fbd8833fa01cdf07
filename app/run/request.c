#include "app/run/request.h"

#include <string.h>

#include "app/cli.h"
#include "app/run/outputs.h"

static const struct option options[] = {RUN_OPTIONS, CLI_COMMON_OPTIONS};

static const char help[] =
    "Usage: tileproc run INPUT... -o DIR [OPTION]...\n"
    "Measures disparity and depth, and fuses the cameras into one picture.\n"
    "INPUT is a scene.json, a folder that holds one, a Middlebury folder, the images (PNG, TIFF,\n"
    "JPEG, DNG, JP4, PNM, PFM) in camera order, or one TIFF with a page for each camera. Two\n"
    "images with no rig are a rectified left and right pair.\n"
    "\n"
    "Options:\n"
    "  -o, --output DIR       the folder for the outputs and report.json\n" RUN_OPTIONS_HELP;

static void parse_pairs(const char *text, run_request *request)
{
    double couples[TP_MAX_PAIRS][2];
    request->pair_count = input_parse_couples("--pairs", text, "0,1 2,3", couples, TP_MAX_PAIRS);
    for (int i = 0; i < request->pair_count; i++) {
        const tp_pair pair = {(int)couples[i][0], (int)couples[i][1]};
        if (pair.first != couples[i][0] || pair.second != couples[i][1]) {
            cli_usage_error("--pairs is '%s', expected whole camera numbers", text);
        }
        request->pairs[i] = pair;
    }
}

static void parse_disparity(const char *text, run_request *request)
{
    double number = 0.0;
    const char *rest = cli_scan_number(text, &number);
    request->has_disparity = true;
    if (rest && *rest == '\0') {
        request->disparity_path = NULL;
        request->disparity_px =
            cli_number("--disparity", text, -VALUE_MAP_MAX_DISPARITY, VALUE_MAP_MAX_DISPARITY);
    } else {
        request->disparity_path = cli_path("--disparity", text);
    }
}

static void parse_outputs(char *list, run_request *request)
{
    const char *names[RUN_OUTPUT_COUNT + 1] = {NULL};
    for (int i = 0; i < RUN_OUTPUT_COUNT; i++) {
        names[i] = run_output_kinds[i].name;
    }
    cli_choices("an entry of --outputs", list, names, request->outputs);
    request->has_outputs = true;
}

void run_parse_option(int option, char *value, run_request *request)
{
    switch (option) {
    case 'o':
        request->output_path = cli_path("-o", value);
        break;
    case RUN_OPTION_NO_ALIGN:
        request->no_align = true;
        break;
    case RUN_OPTION_DISPARITY:
        parse_disparity(value, request);
        break;
    case RUN_OPTION_OUTPUTS:
        parse_outputs(value, request);
        break;
    case RUN_OPTION_RADIUS:
        request->radius = cli_integer("--radius", value, 1, TP_MAX_RADIUS);
        break;
    case RUN_OPTION_PAIRS:
        parse_pairs(value, request);
        break;
    default:
        input_parse_option(option, value, &request->input);
    }
}

void run_parse(int argc, char **argv, run_request *request)
{
    *request = (run_request){.input.reference = INPUT_DEFAULT_REFERENCE};
    cli_parser parser = {.argc = argc, .argv = argv, .options = options, .help = help};
    for (int option; (option = cli_next_option(&parser)) != -1;) {
        run_parse_option(option, optarg, request);
    }
    if (parser.operand_count == 0) {
        cli_usage_error("no input: give a scene.json, a scene folder, or the images");
    }
    if (parser.operand_count > TP_MAX_CAMERAS) {
        cli_usage_error("%d images, expected at most %d", parser.operand_count, TP_MAX_CAMERAS);
    }
    run_finish_options(&parser, request);
}

void run_finish_options(const cli_parser *parser, run_request *request)
{
    request->input.paths = parser->operands;
    request->input.path_count = parser->operand_count;
    request->input.pads_lone_image = !request->has_disparity;
    request->backend = parser->backend;

    cli_require_output(request->output_path);
    if (request->input.has_range && request->has_disparity) {
        cli_usage_error("--range bounds the search that --disparity replaces: give one of them");
    }
    if ((request->radius || request->pair_count) && !request->outputs[RUN_CORRELATION]) {
        cli_usage_error("%s shapes the correlation output only: add correlation to --outputs",
                        request->radius ? "--radius" : "--pairs");
    }
}
