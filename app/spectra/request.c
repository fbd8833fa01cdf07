#include "app/spectra/request.h"

#include <limits.h>
#include <string.h>
#include <strings.h>

#include "app/cli.h"

enum {
    ONE_FILE = CLI_FIRST_OWN_OPTION,
    IGNORE_PKTIDX,
    CHANNELS,
    POLARISATIONS,
    BITS,
    BLOCK,
    ANTENNAS,
    WEIGHTS,
    INVERSE,
    CONJUGATED,
    RAWSPEC,
    BATCH,
    BUFFER,
    OPTION_END,
};

static const struct option options[] = {
    {"output", required_argument, NULL, 'o'},
    {"product", required_argument, NULL, 'p'},
    {"one-file", no_argument, NULL, ONE_FILE},
    {"ignore-pktidx", no_argument, NULL, IGNORE_PKTIDX},
    {"channels", required_argument, NULL, CHANNELS},
    {"pols", required_argument, NULL, POLARISATIONS},
    {"bits", required_argument, NULL, BITS},
    {"block", required_argument, NULL, BLOCK},
    {"antennas", required_argument, NULL, ANTENNAS},
    {"weights", required_argument, NULL, WEIGHTS},
    {"inverse", no_argument, NULL, INVERSE},
    {"conjugated", required_argument, NULL, CONJUGATED},
    {"rawspec", no_argument, NULL, RAWSPEC},
    {"batch", required_argument, NULL, BATCH},
    {"buffer", required_argument, NULL, BUFFER},
    CLI_COMMON_OPTIONS,
};

static const char help[] =
    "Usage: tileproc spectra FILE... -p LENGTH[:COUNT][:MODE][:sum]... -o DIR [OPTION]...\n"
    "Turns channels of complex voltages into spectra, and writes each product as .npy. The files\n"
    "are GUPPI RAW, or flat with --channels, and follow each other in time. A lone STEM.0000.raw\n"
    "goes on with STEM.0001.raw.\n"
    "\nProducts:\n"
    "  -p, --product SPEC     up to four, such as 1024:16:stokes. COUNT transforms (default 1) of\n"
    "                         LENGTH samples are summed. MODE is total (default), full-pol, "
    "stokes,\n"
    "                         voltage or voltage-x. sum adds the incoherent sum over antennas\n"
    "      --antennas N       that share the channels (default: NANTS, or 1)\n"
    "      --weights LIST     in that sum: one for all antennas, or one each (default 1)\n"
    "      --inverse          transform with exp(+j...)\n"
    "      --conjugated WHEN  negate Im XY*: auto (default: if OBSBW is negative), yes or no\n"
    "      --rawspec          as rawspec: read -128 as -127, and halve Stokes U and V\n"
    "\nGUPPI RAW:\n"
    "      --one-file         do not go on to the next numbered file\n"
    "      --ignore-pktidx    take the blocks as consecutive\n"
    "\nFlat files, of blocks of [channel][time][polarisation][re, im]:\n"
    "      --channels N       of all antennas together\n"
    "      --pols N           1 or 2 (default 2)\n"
    "      --bits N           of a signed real or imaginary part: 4, 8 (default) or 16\n"
    "      --block N|file     times in a block, or a whole file; needed with several channels\n"
    "\nOutputs and back end:\n"
    "  -o, --output DIR       the folder for the products and report.json\n"
    "      --batch N          channels done at a time, to bound memory\n"
    "      --buffer N         samples of each channel done at a time, likewise\n";

const char *const spectra_mode_names[] = {
    [TP_MODE_TOTAL] = "total",     [TP_MODE_FULL_POL] = "full-pol",   [TP_MODE_STOKES] = "stokes",
    [TP_MODE_VOLTAGE] = "voltage", [TP_MODE_VOLTAGE_X] = "voltage-x", NULL};

/* Cuts off the first field of a list. Unlike strtok(), it does not pass over an empty one. */
static char *next_field(char **list, const char *separators)
{
    char *field = *list, *end = field ? strpbrk(field, separators) : NULL;
    if (end) {
        *end = '\0';
    }
    *list = end ? end + 1 : NULL;
    return field;
}

static void parse_product(char *list, tp_spectrometer_settings *settings)
{
    if (settings->product_count == TP_MAX_PRODUCTS) {
        cli_usage_error("found more than %d products, expected 1 to %d", TP_MAX_PRODUCTS,
                        TP_MAX_PRODUCTS);
    }
    tp_product *product = &settings->products[settings->product_count++];
    product->fft_length =
        cli_integer("the length in --product", next_field(&list, ":"), 1, TP_MAX_FFT_LENGTH);
    product->integration = 1;
    const char *field = next_field(&list, ":");
    double number = 0;
    if (field && cli_scan_number(field, &number)) {
        product->integration = cli_integer("the count in --product", field, 1, INT_MAX);
        field = next_field(&list, ":");
    }
    if (field && strcasecmp(field, "sum") != 0) {
        product->mode =
            (tp_spectrum_mode)cli_choice("the mode in --product", field, spectra_mode_names);
        field = next_field(&list, ":");
    }
    if (field && strcasecmp(field, "sum") == 0) {
        product->sums_antennas = true;
        field = next_field(&list, ":");
    }
    if (field) {
        cli_usage_error("--product goes on with '%s', expected LENGTH[:COUNT][:MODE][:sum]", field);
    }
}

static void parse_weights(char *list, spectra_request *request)
{
    int count = 0;
    while (list) {
        if (count == SPECTRA_MAX_WEIGHTS) {
            cli_usage_error("--weights has too many entries, expected at most %d", count);
        }
        request->weights[count++] =
            (float)cli_number("an entry of --weights", next_field(&list, ","), -1e9, 1e9);
    }
    request->settings.weights = request->weights;
    request->settings.weight_count = count;
}

static void parse_option(int option, char *value, spectra_request *request)
{
    static const char *const depths[] = {"4", "8", "16", NULL};
    static const char *const conjugations[] = {
        [CONJUGATED_AUTO] = "auto", [CONJUGATED_YES] = "yes", [CONJUGATED_NO] = "no", NULL};
    tp_spectrometer_settings *settings = &request->settings;
    tp_block_layout *flat = &request->recording.flat;
    switch (option) {
    case 'o':
        request->output_path = cli_path("-o", value);
        break;
    case 'p':
        parse_product(value, settings);
        break;
    case CHANNELS:
        flat->channels = cli_integer("--channels", value, 1, TP_MAX_COARSE_CHANNELS);
        break;
    case POLARISATIONS:
        flat->polarisations = cli_integer("--pols", value, 1, 2);
        break;
    case BITS:
        flat->bits = 4 << cli_choice("--bits", value, depths);
        break;
    case BLOCK:
        flat->samples = strcasecmp(value, "file") ? cli_integer("--block", value, 1, INT_MAX) : 0;
        break;
    case ANTENNAS:
        settings->antennas = cli_integer("--antennas", value, 1, TP_MAX_COARSE_CHANNELS);
        break;
    case WEIGHTS:
        parse_weights(value, request);
        break;
    case CONJUGATED:
        request->conjugation = (spectra_conjugation)cli_choice("--conjugated", value, conjugations);
        break;
    case BATCH:
        settings->batch_channels = cli_integer("--batch", value, 1, TP_MAX_COARSE_CHANNELS);
        break;
    case BUFFER:
        settings->buffer_samples = cli_integer("--buffer", value, 1, TP_MAX_BLOCK_SAMPLES);
        break;
    default: /* the switches are read from what was given */
        break;
    }
}

static void refuse_conflicts(const bool *given, const spectra_request *request)
{
    if (!given[CHANNELS] && (given[POLARISATIONS] || given[BITS] || given[BLOCK])) {
        cli_usage_error("--pols, --bits and --block describe a flat file, and need --channels");
    }
    if (given[CHANNELS] && (given[ONE_FILE] || given[IGNORE_PKTIDX])) {
        cli_usage_error("--one-file and --ignore-pktidx are for GUPPI RAW, but --channels "
                        "describes a flat file");
    }
    if (request->recording.flat.channels > 1 && !given[BLOCK]) {
        cli_usage_error("a flat file of several channels needs --block: the times of one channel "
                        "before the next starts, or 'file' if each channel comes whole");
    }
    bool has_sum = false;
    for (int i = 0; i < request->settings.product_count; i++) {
        has_sum |= request->settings.products[i].sums_antennas;
    }
    if (given[WEIGHTS] && !has_sum) {
        cli_usage_error("--weights is for the sum over antennas, but no product ends in :sum");
    }
}

void spectra_parse(int argc, char **argv, spectra_request *request)
{
    *request = (spectra_request){.recording.flat.polarisations = 2};
    bool given[OPTION_END] = {false};
    cli_parser parser = {.argc = argc, .argv = argv, .options = options, .help = help};
    for (int option; (option = cli_next_option(&parser)) != -1;) {
        given[option] = true;
        parse_option(option, optarg, request);
    }
    if (parser.operand_count == 0) {
        cli_usage_error("no input: give a GUPPI RAW file, or a flat one with --channels");
    }
    if (!given['p']) {
        cli_usage_error("no product: give -p LENGTH[:COUNT][:MODE], such as -p 1024:16");
    }
    cli_require_output(request->output_path);
    for (int i = 0; i < parser.operand_count; i++) {
        cli_path("an input's name", parser.operands[i]);
    }
    request->paths = (const char *const *)parser.operands;
    request->path_count = parser.operand_count;
    request->backend = parser.backend;
    request->recording.is_one_file = given[ONE_FILE];
    request->recording.ignores_pktidx = given[IGNORE_PKTIDX];
    request->settings.is_inverse = given[INVERSE];
    request->settings.matches_rawspec = given[RAWSPEC];
    refuse_conflicts(given, request);
}
