#include "app/taps/request.h"

#include <math.h>

#include "app/paths.h"

enum { FIRST_LIST = CLI_FIRST_OWN_OPTION, CODE = FIRST_LIST + TAPS_LIST_COUNT };
enum { CODE_TYPE = CODE + 1, SAMPLES, SAMPLE_RATE, START, EPOCH, EPOCHS };

static const char help[] =
    "Usage: tileproc taps RECORDING --sample-rate HZ --code FILE [OPTION]...\n"
    "Wipes the carrier off flat complex samples, correlates each epoch with a code at several\n"
    "shifts, and writes CSV. A RECORDING of - is standard input. A LIST has numbers and ranges\n"
    "FROM:TO:STEP, with commas between them.\n\n"
    "      --sample-rate HZ   of the recording\n"
    "      --samples TYPE     cf32, ci16, ci8 or cu8 (default: by the extension, or else cf32)\n"
    "      --start N          the first epoch's first sample (default 0)\n"
    "      --epoch N          samples in an epoch (default: a period of the first code)\n"
    "      --epochs N         how many (default: all that are whole)\n"
    "      --taps LIST        shifts in chips; positive advances the code (default -0.5,0,0.5)\n"
    "      --code-type TYPE   auto, list, pairs, i8, i16, f32, f64, cf32 or cf64 (default auto)\n"
    "  -o, --output FILE      write there, and not to standard output\n\n"
    "Repeat these or give a LIST, with one value for all channels or one for each:\n"
    "      --code FILE        one period: text or flat binary, of bits (0 is +1) or of values\n"
    "      --chip-rate HZ     (default 1.023e6 for a code of 1023 chips)\n"
    "      --frequency HZ     intermediate frequency plus Doppler (default 0)\n"
    "      --delay SAMPLES    where in the recording a period of the code starts (default 0)\n"
    "      --phase RADIANS    of the carrier at sample 0 (default 0)\n\n";

static const char *const list_names[] = {"--frequency", "--delay", "--phase", "--chip-rate",
                                         "--taps"};
static const char *const type_names[] = {
    [TP_IQ_F32] = "cf32", [TP_IQ_I16] = "ci16", [TP_IQ_I8] = "ci8", [TP_IQ_U8] = "cu8", NULL};
static const char *const code_type_names[] = {"auto", "list", "pairs", "i8",   "i16",
                                              "f32",  "f64",  "cf32",  "cf64", NULL};

static void add_range(const char *option, double from, double to, double step, taps_list *list)
{
    const double steps = floor((to - from) / step + 1e-9);
    if (!(steps >= 0 && isfinite(steps))) {
        cli_usage_error("%s has %g:%g:%g, expected FROM:TO:STEP with a step that leads there",
                        option, from, to, step);
    }
    if (steps >= TP_MAX_TAPS - list->count) {
        cli_usage_error("%s has %g values, expected at most %d", option, list->count + steps + 1,
                        TP_MAX_TAPS);
    }
    if (fmax(fabs(from), fabs(to)) > TP_MAX_TAP_PHASE) {
        cli_usage_error("%s has a value beyond +-%g", option, TP_MAX_TAP_PHASE);
    }
    for (int i = 0; i <= (int)steps; i++) {
        /* -0.3:0.3:0.1 is to give the numbers that the user would type, and 0 among them. */
        const double value = from + i * step, decimal = round(value * 1e9) / 1e9 + 0.0;
        const bool is_rounding = i > 0 && fabs(value - decimal) < 1e-9 * fabs(step);
        list->values[list->count++] = is_rounding ? decimal : value;
    }
}

static void add_values(const char *option, const char *text, taps_list *list)
{
    for (const char *at = text;; at++) {
        double from = 0, step = 1;
        at = cli_scan_number(at, &from);
        double to = from;
        if (at && *at == ':') {
            at = cli_scan_number(at + 1, &to);
            at = at && *at == ':' ? cli_scan_number(at + 1, &step) : NULL;
        }
        if (!at || (*at && *at != ',')) {
            cli_usage_error("%s is '%s', expected numbers or FROM:TO:STEP with commas between them",
                            option, text);
        }
        add_range(option, from, to, step, list);
        if (!*at) {
            return;
        }
    }
}

static int64_t read_count(const char *option, const char *text, double least)
{
    const double count = cli_number(option, text, least, 1e15);
    if (count != floor(count)) {
        cli_usage_error("%s is '%s', expected a whole number", option, text);
    }
    return (int64_t)count;
}

static void read_option(int option, taps_request *request)
{
    switch (option) {
    case 'o':
        request->output_path = cli_path("--output", optarg);
        break;
    case CODE:
        if (request->code_count == TAPS_MAX_CHANNELS) {
            cli_usage_error("expected at most %d codes", TAPS_MAX_CHANNELS);
        }
        request->code_paths[request->code_count++] = cli_path("--code", optarg);
        break;
    case CODE_TYPE:
        request->code_type = (tp_code_type)cli_choice("--code-type", optarg, code_type_names);
        break;
    case SAMPLES:
        request->type = (tp_iq_type)cli_choice("--samples", optarg, type_names);
        request->is_type_assumed = false;
        break;
    case SAMPLE_RATE:
        request->sample_rate_hz = cli_number("--sample-rate", optarg, 1e-3, 1e12);
        break;
    case START:
        request->start = read_count("--start", optarg, 0);
        break;
    case EPOCH:
        request->epoch_samples = cli_integer("--epoch", optarg, 1, TP_MAX_EPOCH_SAMPLES);
        break;
    case EPOCHS:
        request->epoch_count = read_count("--epochs", optarg, 1);
        break;
    default:
        add_values(list_names[option - FIRST_LIST], optarg, &request->lists[option - FIRST_LIST]);
    }
}

static void type_by_extension(taps_request *request)
{
    static const struct {
        const char *extension;
        tp_iq_type type;
    } names[] = {{".ci16", TP_IQ_I16}, {".cs16", TP_IQ_I16}, {".sc16", TP_IQ_I16},
                 {".ci8", TP_IQ_I8},   {".cs8", TP_IQ_I8},   {".sc8", TP_IQ_I8},
                 {".cu8", TP_IQ_U8}};
    for (size_t i = 0; request->is_type_assumed && i < sizeof names / sizeof *names; i++) {
        if (path_has_extension(request->path, names[i].extension)) {
            request->type = names[i].type;
            request->is_type_assumed = false;
        }
    }
}

static void count_channels(taps_request *request)
{
    const char *longest = "--code";
    request->channel_count = request->code_count;
    for (int list = 0; list < TAPS_SHIFTS; list++) {
        const int count = request->lists[list].count;
        if (count > 1 && request->channel_count > 1 && count != request->channel_count) {
            cli_usage_error("%s has %d values and %s has %d, expected one for all channels or one "
                            "for each",
                            longest, request->channel_count, list_names[list], count);
        }
        if (count > request->channel_count) {
            request->channel_count = count;
            longest = list_names[list];
        }
    }
    for (int i = 0; i < request->lists[TAPS_CHIP_RATE].count; i++) {
        const double rate = request->lists[TAPS_CHIP_RATE].values[i];
        if (rate <= 0) {
            cli_usage_error("--chip-rate is %g, expected a rate above 0", rate);
        }
    }
}

void taps_parse(int argc, char **argv, taps_request *request)
{
    static const struct option options[] = {
        {"frequency", required_argument, NULL, FIRST_LIST + TAPS_FREQUENCY},
        {"delay", required_argument, NULL, FIRST_LIST + TAPS_DELAY},
        {"phase", required_argument, NULL, FIRST_LIST + TAPS_PHASE},
        {"chip-rate", required_argument, NULL, FIRST_LIST + TAPS_CHIP_RATE},
        {"taps", required_argument, NULL, FIRST_LIST + TAPS_SHIFTS},
        {"code", required_argument, NULL, CODE},
        {"code-type", required_argument, NULL, CODE_TYPE},
        {"samples", required_argument, NULL, SAMPLES},
        {"sample-rate", required_argument, NULL, SAMPLE_RATE},
        {"start", required_argument, NULL, START},
        {"epoch", required_argument, NULL, EPOCH},
        {"epochs", required_argument, NULL, EPOCHS},
        {"output", required_argument, NULL, 'o'},
        CLI_COMMON_OPTIONS,
    };
    cli_parser parser = {.argc = argc, .argv = argv, .options = options, .help = help};
    request->is_type_assumed = true;
    for (int option; (option = cli_next_option(&parser)) != -1;) {
        read_option(option, request);
    }
    if (parser.operand_count != 1) {
        cli_usage_error("found %d recordings, expected one; see 'tileproc taps --help'",
                        parser.operand_count);
    }
    if (request->sample_rate_hz == 0 || request->code_count == 0) {
        cli_usage_error(request->code_count ? "no sample rate: give --sample-rate HZ, such as 4e6"
                                            : "no code: give --code FILE, which holds one period");
    }
    request->backend = parser.backend;
    request->path = cli_path("RECORDING", parser.operands[0]);
    if (request->lists[TAPS_SHIFTS].count == 0) {
        add_range("--taps", -0.5, 0.5, 0.5, &request->lists[TAPS_SHIFTS]);
    }
    type_by_extension(request);
    count_channels(request);
}
