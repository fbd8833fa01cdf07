#include "app/offsets/request.h"

#include <float.h>
#include <math.h>
#include <string.h>

#include "app/cli.h"

enum {
    WIDTH = CLI_FIRST_OWN_OPTION,
    SAMPLES,
    BIG_ENDIAN_SAMPLES,
    NO_DATA,
    MOSAIC,
    START,
    STEP,
    COUNT,
    LIST,
    GROSS,
    GROSS_FILE,
    OUTPUTS,
    MERGE_GROSS,
    CHIP,
    SEARCH,
    METHOD,
    OVERSAMPLING,
    ONE_STAGE,
    DERAMP,
    RAMP,
    ZOOM,
    ZOOM_FACTOR,
    ZOOM_BY,
    SNR_RADIUS,
    MIN_SNR,
    MIN_PEAK,
    MAX_VARIANCE,
    OPTION_END,
};

static const struct option options[] = {
    {"output", required_argument, NULL, 'o'},
    {"width", required_argument, NULL, WIDTH},
    {"samples", required_argument, NULL, SAMPLES},
    {"big-endian", no_argument, NULL, BIG_ENDIAN_SAMPLES},
    {"no-data", required_argument, NULL, NO_DATA},
    {"mosaic", required_argument, NULL, MOSAIC},
    {"start", required_argument, NULL, START},
    {"step", required_argument, NULL, STEP},
    {"count", required_argument, NULL, COUNT},
    {"list", required_argument, NULL, LIST},
    {"gross", required_argument, NULL, GROSS},
    {"gross-file", required_argument, NULL, GROSS_FILE},
    {"outputs", required_argument, NULL, OUTPUTS},
    {"merge-gross", no_argument, NULL, MERGE_GROSS},
    {"chip", required_argument, NULL, CHIP},
    {"search", required_argument, NULL, SEARCH},
    {"method", required_argument, NULL, METHOD},
    {"oversampling", required_argument, NULL, OVERSAMPLING},
    {"one-stage", no_argument, NULL, ONE_STAGE},
    {"deramp", required_argument, NULL, DERAMP},
    {"ramp", required_argument, NULL, RAMP},
    {"zoom", required_argument, NULL, ZOOM},
    {"zoom-factor", required_argument, NULL, ZOOM_FACTOR},
    {"zoom-by", required_argument, NULL, ZOOM_BY},
    {"snr-radius", required_argument, NULL, SNR_RADIUS},
    {"min-snr", required_argument, NULL, MIN_SNR},
    {"min-peak", required_argument, NULL, MIN_PEAK},
    {"max-variance", required_argument, NULL, MAX_VARIANCE},
    CLI_COMMON_OPTIONS,
};

static const char help[] =
    "Usage: tileproc offsets REF SEC -o DIR [OPTION]...\n"
    "Measures where chips of the reference image lie in the secondary, by normalised\n"
    "cross-correlation (Ampcor). Each is a picture (PNG, TIFF, JPEG, DNG, JP4, PNM, PFM), a "
    "complex\n"
    "TIFF, or a flat raster with a .vrt, an ENVI .hdr or --width. Pairs are x (across, range), "
    "then\n"
    "y (down, azimuth), in pixels; one number for WxH serves both.\n"
    "\nInputs:\n"
    "      --width N[,N]      of flat rasters that have no header: both, or each\n"
    "      --samples TYPE     of those: CFloat32 (default), CInt16, Float32, UInt16, ...\n"
    "      --big-endian       they are stored with the high byte first\n"
    "      --no-data VALUE    marks missing pixels (default: what the files say)\n"
    "      --mosaic WHEN      smooth away a Bayer pattern: auto (default), yes or no\n"
    "\nChips:\n"
    "      --chip WxH         a chip's size (default 64x64)\n"
    "      --search WxH       how far to search, each way (default 20x20)\n"
    "      --start X,Y        the first chip's top-left pixel (default: the first that fits)\n"
    "      --step WxH         from one chip to the next (default: a chip's size)\n"
    "      --count WxH        chips across and down (default: as many as fit)\n"
    "      --list FILE        no grid: a CSV with the columns x,y and perhaps gross_x,gross_y\n"
    "      --gross X,Y        the offset around which to search (default 0,0)\n"
    "      --gross-file FILE  add to it, for each chip of the grid, an int32 pair (down, across)\n"
    "\nMeasurement:\n"
    "      --oversampling N   of the pixels, 1 to 4 (default 2)\n"
    "      --one-stage        oversample the whole search, and not only around its best pixel\n"
    "      --deramp MODE      of complex pixels: shared (default), each, none or amplitude\n"
    "      --ramp X,Y         remove this phase ramp, in radians a pixel; with --deramp shared,\n"
    "                         only where none can be measured\n"
    "      --zoom N           oversampled lags that the peak is interpolated from (default 16)\n"
    "      --zoom-factor N    steps between two of them (default 32, which gives 1/64 px)\n"
    "      --zoom-by NAME     polynomial (default), fourier or sinc\n"
    "      --method NAME      of the sums: fastest (default), direct or fft\n"
    "      --snr-radius N     of the box of lags that the peak is compared with (default 10)\n"
    "      --min-snr N        reject chips under this ratio of powers (default 0)\n"
    "      --min-peak N       reject chips under this correlation, 0 to 1 (default 0)\n"
    "      --max-variance N   reject chips over this variance, in square pixels (default 0.1)\n"
    "\nOutputs and back end:\n"
    "  -o, --output DIR       the folder for the outputs and report.json\n"
    "      --outputs LIST     any of tiff,csv,bip (default: all for a grid, csv for a list)\n"
    "      --merge-gross      include the gross offsets in offsets.bip, as the others always do\n";

const char *const offsets_method_names[] = {
    [TP_SUM_FASTEST] = "fastest", [TP_SUM_DIRECT] = "direct", [TP_SUM_FFT] = "fft", NULL};
const char *const offsets_deramp_names[] = {[TP_DERAMP_SHARED] = "shared",
                                            [TP_DERAMP_EACH] = "each",
                                            [TP_DERAMP_GIVEN] = "none",
                                            [TP_DERAMP_AMPLITUDE] = "amplitude",
                                            NULL};

const char *const offsets_zoom_names[] = {[TP_ZOOM_POLYNOMIAL] = "polynomial",
                                          [TP_ZOOM_FOURIER] = "fourier",
                                          [TP_ZOOM_SINC] = "sinc",
                                          NULL};

enum { MAX_PX = TP_MAX_RASTER_SIDE };

/* Splits `text` in two. Only what may be negative needs both halves. */
static const char *split_pair(const char *option, char *text, const char *separators,
                              bool takes_one)
{
    char *middle = strpbrk(text, separators);
    if (middle) {
        *middle = '\0';
        return middle + 1;
    }
    if (!takes_one || strchr(text, ',')) {
        cli_usage_error("%s is '%s', expected %s", option, text,
                        *separators == ',' ? "X,Y" : "WIDTHxHEIGHT, or one number for both");
    }
    return text;
}

static void parse_pair(const char *option, char *text, const char *separators, int min, int max,
                       int pair[2])
{
    const char *second = split_pair(option, text, separators, min > 0);
    pair[0] = cli_integer(option, text, min, max);
    pair[1] = cli_integer(option, second, min, max);
}

static void parse_setting(int option, char *value, tp_offset_settings *settings)
{
    switch (option) {
    case CHIP:
        parse_pair("--chip", value, "xX", TP_MIN_CHIP_SIDE, TP_MAX_CHIP_SIDE, settings->chip_px);
        break;
    case SEARCH:
        parse_pair("--search", value, "xX", 1, TP_MAX_SEARCH_PX, settings->search_px);
        break;
    case METHOD:
        settings->method = (tp_sum_method)cli_choice("--method", value, offsets_method_names);
        break;
    case OVERSAMPLING:
        settings->oversampling = cli_integer("--oversampling", value, 1, TP_MAX_OVERSAMPLING);
        break;
    case ONE_STAGE:
        settings->is_one_stage = true;
        break;
    case DERAMP:
        settings->deramp = (tp_deramp)cli_choice("--deramp", value, offsets_deramp_names);
        break;
    case RAMP: {
        const char *second = split_pair("--ramp", value, ",", false);
        settings->ramp_rad_px[0] = (float)cli_number("--ramp", value, -2 * M_PI, 2 * M_PI);
        settings->ramp_rad_px[1] = (float)cli_number("--ramp", second, -2 * M_PI, 2 * M_PI);
        break;
    }
    case ZOOM:
        settings->zoom_side = cli_integer("--zoom", value, 2, TP_MAX_ZOOM_SIDE);
        break;
    case ZOOM_FACTOR:
        settings->zoom_factor = cli_integer("--zoom-factor", value, 1, TP_MAX_ZOOM_FACTOR);
        break;
    case ZOOM_BY:
        settings->zoom = (tp_zoom)cli_choice("--zoom-by", value, offsets_zoom_names);
        break;
    case SNR_RADIUS:
        settings->snr_radius = cli_integer("--snr-radius", value, 1, 2 * TP_MAX_SEARCH_PX);
        break;
    case MIN_SNR:
        settings->min_snr = (float)cli_number("--min-snr", value, 0, 1e9);
        break;
    case MIN_PEAK:
        settings->min_peak = (float)cli_number("--min-peak", value, 0, 1);
        break;
    default:
        settings->max_variance_px2 = (float)cli_number("--max-variance", value, 1e-9, 1e9);
    }
}

static void parse_outputs(char *list, offsets_request *request)
{
    static const char *const names[] = {
        [OFFSETS_TIFF] = "tiff", [OFFSETS_CSV] = "csv", [OFFSETS_BIP] = "bip", NULL};
    const char *name = strtok(list, ", ");
    do {
        request->outputs[cli_choice("an entry of --outputs", name ? name : "", names)] = true;
        name = strtok(NULL, ", ");
    } while (name);
}

static void parse_option(int option, char *value, offsets_request *request, int widths[2])
{
    static const char *const mosaic_names[] = {
        [MOSAIC_AUTO] = "auto", [MOSAIC_YES] = "yes", [MOSAIC_NO] = "no", NULL};
    tp_error error;
    switch (option) {
    case 'o':
        request->output_path = cli_path("-o", value);
        break;
    case WIDTH:
        parse_pair("--width", value, ",", 1, MAX_PX, widths);
        break;
    case SAMPLES:
        if (tp_raster_samples_from_name(value, request->layouts, &error) != TP_OK) {
            cli_usage_error("--samples: %s", error.message);
        }
        break;
    case BIG_ENDIAN_SAMPLES:
        request->layouts[0].is_big_endian = true;
        break;
    case NO_DATA:
        request->no_data = (float)cli_number("--no-data", value, -1.000001 * FLT_MAX, FLT_MAX);
        break;
    case MOSAIC:
        request->mosaic = (mosaic_choice)cli_choice("--mosaic", value, mosaic_names);
        break;
    case START:
        parse_pair("--start", value, ",", 0, MAX_PX, request->grid.start);
        request->grid.has_start = true;
        break;
    case STEP:
        parse_pair("--step", value, "xX", 1, MAX_PX, request->grid.step);
        break;
    case COUNT:
        parse_pair("--count", value, "xX", 1, MAX_PX, request->grid.count);
        break;
    case LIST:
        request->list_path = cli_path("--list", value);
        break;
    case GROSS:
        parse_pair("--gross", value, ",", -MAX_PX, MAX_PX, request->grid.gross);
        break;
    case GROSS_FILE:
        request->gross_path = cli_path("--gross-file", value);
        break;
    case OUTPUTS:
        parse_outputs(value, request);
        break;
    case MERGE_GROSS:
        request->merges_gross = true;
        break;
    default:
        parse_setting(option, value, &request->settings);
    }
}

static void refuse_conflicts(const bool *given, const offsets_request *request)
{
    if (given[LIST] && (given[START] || given[STEP] || given[COUNT] || given[GROSS_FILE])) {
        cli_usage_error("--start, --step, --count and --gross-file are for the grid that --list "
                        "replaces");
    }
    if (given[LIST] && (request->outputs[OFFSETS_TIFF] || request->outputs[OFFSETS_BIP])) {
        cli_usage_error("the outputs tiff and bip need a grid; --list gives only csv");
    }
    if (given[MERGE_GROSS] && !request->outputs[OFFSETS_BIP]) {
        cli_usage_error("--merge-gross shapes the bip output only, which is not written");
    }
    if (given[RAMP] && given[DERAMP] && request->settings.deramp != TP_DERAMP_SHARED) {
        cli_usage_error("--ramp goes alone, or with --deramp shared");
    }
    if ((given[SAMPLES] || given[BIG_ENDIAN_SAMPLES]) && !given[WIDTH]) {
        cli_usage_error("--samples and --big-endian describe a flat raster, and need --width");
    }
}

static void complete(const bool *given, offsets_request *request)
{
    tp_offset_settings *settings = &request->settings;
    if (!given[ZOOM]) {
        const int unit = 2 * settings->oversampling;
        settings->zoom_side = (settings->zoom_side + unit - 1) / unit * unit;
    }
    if (given[RAMP] && !given[DERAMP]) {
        settings->deramp = TP_DERAMP_GIVEN;
    }
    if (!given[STEP]) {
        memcpy(request->grid.step, settings->chip_px, sizeof request->grid.step);
    }
    for (int i = 0; !given[OUTPUTS] && i < OFFSETS_OUTPUT_COUNT; i++) {
        request->outputs[i] = !given[LIST] || i == OFFSETS_CSV;
    }
    tp_error error;
    if (tp_offset_settings_check(settings, &error) != TP_OK) {
        cli_usage_error("%s", error.message);
    }
}

void offsets_parse(int argc, char **argv, offsets_request *request)
{
    *request = (offsets_request){.layouts = {{.channels = 2, .samples = TP_SAMPLES_F32}},
                                 .no_data = NAN,
                                 .settings = tp_default_offset_settings()};
    bool given[OPTION_END] = {false};
    int widths[2] = {0, 0};
    cli_parser parser = {.argc = argc, .argv = argv, .options = options, .help = help};
    for (int option; (option = cli_next_option(&parser)) != -1;) {
        given[option] = true;
        parse_option(option, optarg, request, widths);
    }
    if (parser.operand_count != 2) {
        cli_usage_error("found %d images, expected two: the reference, then the secondary",
                        parser.operand_count);
    }
    cli_require_output(request->output_path);
    request->backend = parser.backend;
    request->layouts[1] = request->layouts[0];
    for (int i = 0; i < 2; i++) {
        request->paths[i] = cli_path(i ? "the secondary" : "the reference", parser.operands[i]);
        request->layouts[i].width = widths[i];
    }
    complete(given, request);
    refuse_conflicts(given, request);
}
