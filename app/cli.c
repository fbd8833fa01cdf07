#include "app/cli.h"

#include <ctype.h>
#include <limits.h>
#include <math.h>
#include <omp.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

static const char *const backend_names[] = {
    [TP_BACKEND_AUTO] = "auto", [TP_BACKEND_CPU] = "cpu", [TP_BACKEND_CUDA] = "cuda", NULL};
static const char *const isa_names[] = {"scalar", "baseline", "avx2", "avx512", NULL};

static const char common_help[] =
    "      --backend NAME     auto (the GPU if one is usable, else the CPU), cpu or cuda\n"
    "      --device N         the CUDA device (default 0)\n"
    "      --threads N        CPU threads (default: every core)\n"
    "      --isa NAME         scalar, baseline, avx2 or avx512 (default: the widest there is)\n";
static const char help_help[] = "  -h, --help             print this help\n";

void cli_choices(const char *entry, char *list, const char *const *names, bool *chosen)
{
    const char *name = strtok(list, ", ");
    do {
        chosen[cli_choice(entry, name ? name : "", names)] = true;
        name = strtok(NULL, ", ");
    } while (name);
}

void cli_print_plain(FILE *stream, const char *text)
{
    for (const char *letter = text; *letter; letter++) {
        fputc(iscntrl((unsigned char)*letter) ? '?' : *letter, stream);
    }
}

static void print_message(const char *label, const char *message)
{
    fprintf(stderr, "tileproc: %s", label);
    cli_print_plain(stderr, message);
    fputc('\n', stderr);
}

typedef struct attempt {
    jmp_buf start;
    tp_error *error;
} attempt;

static _Thread_local attempt *current_attempt;

tp_status cli_try(tp_status (*task)(void *context, tp_error *error), void *context,
                  bool *is_wrong_usage, tp_error *error)
{
    attempt own = {.error = error};
    if (setjmp(own.start) != 0) {
        current_attempt = NULL;
        *is_wrong_usage = true;
        return TP_ERR_ARGUMENT;
    }
    current_attempt = &own;
    const tp_status status = task(context, error);
    current_attempt = NULL;
    *is_wrong_usage = false;
    return status;
}

void cli_usage_error(const char *format, ...)
{
    tp_error error;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(error.message, sizeof error.message, format, arguments);
    va_end(arguments);
    if (current_attempt) {
        *current_attempt->error = error;
        longjmp(current_attempt->start, 1);
    }
    print_message("", error.message);
    exit(CLI_EXIT_USAGE);
}

void cli_note(const char *note)
{
    print_message("note: ", note);
}

void cli_warn(const char *warning)
{
    print_message("warning: ", warning);
}

int cli_exit_status(tp_status status, const tp_error *error)
{
    if (status == TP_OK) {
        return EXIT_SUCCESS;
    }
    print_message("", error->message);
    return EXIT_FAILURE;
}

double cli_lap_ms(double *start_s)
{
    const double before_s = *start_s;
    *start_s = omp_get_wtime();
    return 1e3 * (*start_s - before_s);
}

tp_status cli_print_json(cJSON *root, bool whole, tp_error *error)
{
    char *text = whole ? cJSON_Print(root) : NULL;
    cJSON_Delete(root);
    if (!text) {
        return tp_fail(error, TP_ERR_MEMORY, "out of memory for the JSON report");
    }
    puts(text);
    cJSON_free(text);
    return TP_OK;
}

tp_status cli_create_context(const tp_rig *rig, const tp_options *options, tp_context **ctx,
                             tp_error *error)
{
    const tp_status status = rig ? tp_context_create(rig, options, ctx, error)
                                 : tp_context_create_plain(options, ctx, error);
    if (status == TP_OK) {
        fprintf(stderr, "tileproc: using %s\n", tp_context_device(*ctx));
    }
    return status;
}

const char *cli_scan_number(const char *text, double *number)
{
    char *end = NULL;
    *number = strtod(text, &end);
    if (end == text || !isfinite(*number)) {
        return NULL;
    }
    while (isspace((unsigned char)*end)) {
        end++;
    }
    return end;
}

static bool is_number_within(const char *text, double min, double max, double *number)
{
    const char *rest = cli_scan_number(text, number);
    return rest && *rest == '\0' && *number >= min && *number <= max;
}

double cli_number(const char *option, const char *text, double min, double max)
{
    double number = 0.0;
    if (!is_number_within(text, min, max, &number)) {
        cli_usage_error("%s is '%s', expected a number from %g to %g", option, text, min, max);
    }
    return number;
}

int cli_integer(const char *option, const char *text, int min, int max)
{
    double number = 0.0;
    if (!is_number_within(text, min, max, &number) || number != floor(number)) {
        cli_usage_error("%s is '%s', expected a whole number from %d to %d", option, text, min,
                        max);
    }
    return (int)number;
}

const char *cli_path(const char *option, const char *text)
{
    if (text[0] == '\0') {
        cli_usage_error("%s is empty, expected a file name", option);
    }
    return text;
}

void cli_require_output(const char *folder)
{
    if (!folder) {
        cli_usage_error("no output folder: give -o DIR");
    }
}

int cli_choice(const char *option, const char *text, const char *const *names)
{
    char expected[256] = "";
    for (int i = 0; names[i]; i++) {
        if (strcasecmp(text, names[i]) == 0) {
            return i;
        }
        const size_t used = strlen(expected);
        const char *separator = names[i + 1] ? ", " : " or ";
        snprintf(expected + used, sizeof expected - used, "%s%s", i ? separator : "", names[i]);
    }
    cli_usage_error("%s is '%s', expected %s", option, text, expected);
}

static void print_commands(FILE *stream, const char *program, const char *purpose,
                           const cli_command *commands)
{
    fprintf(stream, "Usage: %s COMMAND [OPTION]...\n%s\n\nCommands:\n", program, purpose);
    for (const cli_command *entry = commands; entry->name; entry++) {
        fprintf(stream, "  %-12s %s\n", entry->name, entry->summary);
    }
    fprintf(stream,
            "\n'%s COMMAND --help' lists a command's options; 'tileproc --version' prints the "
            "version.\n",
            program);
}

int cli_dispatch(const char *program, const char *purpose, const cli_command *commands, int argc,
                 char **argv)
{
    if (argc > 1 && strcmp(argv[1], "help") == 0) { /* "help rig show" is "rig show --help" */
        memmove(argv + 1, argv + 2, (argc - 2) * sizeof *argv);
        argv[argc - 1] = "--help";
    }
    if (argc < 2 || strcmp(argv[1], "--help") == 0 || strcmp(argv[1], "-h") == 0) {
        print_commands(argc < 2 ? stderr : stdout, program, purpose, commands);
        return argc < 2 ? CLI_EXIT_USAGE : EXIT_SUCCESS;
    }
    for (const cli_command *entry = commands; entry->name; entry++) {
        if (strcmp(argv[1], entry->name) == 0) {
            /* Messages name a command by all of its words. */
            char words[64], *given = argv[1];
            snprintf(words, sizeof words, "%s %s", program, entry->name);
            argv[1] = strchr(words, ' ') + 1;
            const int exit_status = entry->main(argc - 1, argv + 1);
            argv[1] = given;
            return exit_status;
        }
    }
    cli_usage_error("unknown command '%s'; '%s --help' lists the commands", argv[1], program);
}

static int read_option(const cli_parser *parser)
{
    /* The leading colon silences getopt, and tells a missing value from an unknown option. */
    char letters[2 * CLI_BACKEND] = ":";
    size_t length = 1;
    for (const struct option *option = parser->options; option->name; option++) {
        if (option->val < CLI_BACKEND) {
            letters[length++] = (char)option->val;
            if (option->has_arg == required_argument) {
                letters[length++] = ':';
            }
        }
    }
    return getopt_long(parser->argc, parser->argv, letters, parser->options, NULL);
}

static _Noreturn void refuse_option(const cli_parser *parser)
{
    for (const struct option *option = parser->options; option->name; option++) {
        if (option->val == optopt) {
            cli_usage_error("--%s %s", option->name,
                            option->has_arg ? "needs a value" : "takes no value");
        }
    }
    const char letter[] = {'-', (char)optopt, '\0'};
    cli_usage_error("unknown option '%s'; 'tileproc %s --help' lists the options",
                    optopt ? letter : parser->argv[optind - 1], parser->argv[0]);
}

static void finish_options(cli_parser *parser)
{
    tp_options *options = &parser->backend;
    if (options->isa && options->backend == TP_BACKEND_CUDA) {
        cli_usage_error("--isa belongs to the CPU back end, but --backend is cuda");
    }
    if (options->isa) {
        options->backend = TP_BACKEND_CPU;
    }
    if (options->threads > 0) {
        omp_set_num_threads(options->threads);
    }
    parser->operands = parser->argv + optind;
    parser->operand_count = parser->argc - optind;
}

int cli_next_option(cli_parser *parser)
{
    for (;;) {
        const int option = read_option(parser);
        switch (option) {
        case CLI_BACKEND:
            parser->backend.backend = (tp_backend)cli_choice("--backend", optarg, backend_names);
            break;
        case CLI_DEVICE:
            parser->backend.device = cli_integer("--device", optarg, 0, INT_MAX);
            break;
        case CLI_THREADS:
            parser->backend.threads = cli_integer("--threads", optarg, 1, TP_MAX_THREADS);
            break;
        case CLI_ISA:
            parser->backend.isa = isa_names[cli_choice("--isa", optarg, isa_names)];
            break;
        case 'h':
            printf("%s%s%s", parser->help, parser->has_no_backend ? "" : common_help, help_help);
            exit(EXIT_SUCCESS);
        case ':':
        case '?':
            refuse_option(parser);
        case -1:
            finish_options(parser);
            return option;
        default:
            return option;
        }
    }
}
