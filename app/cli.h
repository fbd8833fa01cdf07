/* What every command shares: option parsing, messages and exit statuses. Wrong usage ends the
 * program on the spot, so a command checks its arguments before it creates any file. */
#ifndef APP_CLI_H
#define APP_CLI_H

#include <getopt.h>
#include <stdio.h>

#include <cjson/cJSON.h>

#include "tileproc/tileproc.h"

enum { CLI_EXIT_USAGE = 2 };

/** getopt_long() values. Below 128 a value is also a short option, as in -o. */
enum { CLI_BACKEND = 128, CLI_DEVICE, CLI_THREADS, CLI_ISA, CLI_FIRST_OWN_OPTION };

// clang-format off
/** Ends a command's table of options. */
#define CLI_COMMON_OPTIONS                             \
    {"backend", required_argument, NULL, CLI_BACKEND}, \
    {"device", required_argument, NULL, CLI_DEVICE},   \
    {"threads", required_argument, NULL, CLI_THREADS}, \
    {"isa", required_argument, NULL, CLI_ISA},         \
    {"help", no_argument, NULL, 'h'},                  \
    {NULL, 0, NULL, 0}
// clang-format on

typedef struct cli_parser {
    int argc;
    char **argv; /**< From the command's name on. */
    const struct option *options;
    const char *help;    /**< Ends with the command's own options; the common ones follow it. */
    bool has_no_backend; /**< Of the common options, `options` has only --help. */

    tp_options backend; /**< Filled in from the common options. */
    char **operands;    /**< Filled in after the last option. */
    int operand_count;
} cli_parser;

typedef struct cli_command {
    const char *name;
    int (*main)(int argc, char **argv);
    const char *summary;
} cli_command;

/** Runs the command that argv[1] names, or prints the list, which ends with a NULL name.
 *  @param program  The words before the command: "tileproc", or "tileproc rig". */
int cli_dispatch(const char *program, const char *purpose, const cli_command *commands, int argc,
                 char **argv);

/** Returns the command's next own option, with its value in `optarg`, or -1 after the last.
 *  Deals with the common options itself; --threads also limits the program's OpenMP loops. */
int cli_next_option(cli_parser *parser);

/** Prints one line and exits with CLI_EXIT_USAGE. */
_Noreturn void cli_usage_error(const char *format, ...) __attribute__((format(printf, 1, 2)));

/** Runs a task in which wrong usage may be the fault of one input among many. There it ends only
 *  the task, with TP_ERR_ARGUMENT, so whatever the task allocates must belong to `context`. */
tp_status cli_try(tp_status (*task)(void *context, tp_error *error), void *context,
                  bool *is_wrong_usage, tp_error *error);

/** Reads a finite number and the spaces around it. Returns the text that follows, or NULL. */
const char *cli_scan_number(const char *text, double *number);

/* These read the whole of `text`, the value of `option`, or end in a usage error. */
double cli_number(const char *option, const char *text, double min, double max);
int cli_integer(const char *option, const char *text, int min, int max);
/** Refuses the empty name that an unset shell variable leaves. */
const char *cli_path(const char *option, const char *text);
/** Refuses NULL: the lack of -o DIR. */
void cli_require_output(const char *folder);
/** The index of `text` in `names`, which ends with NULL. */
int cli_choice(const char *option, const char *text, const char *const *names);
/** The same for each entry of a list with commas, which is overwritten. */
void cli_choices(const char *entry, char *list, const char *const *names, bool *chosen);

/** Names may hold line breaks and terminal controls; this prints them as question marks. */
void cli_print_plain(FILE *stream, const char *text);

/** Prints a remark on standard error. */
void cli_note(const char *note);

/** The same for what may have spoilt a result. */
void cli_warn(const char *warning);

/** Prints the message of a failure. Returns EXIT_SUCCESS or EXIT_FAILURE. */
int cli_exit_status(tp_status status, const tp_error *error);

/** The time since `start_s`, from omp_get_wtime(), which moves on to now. */
double cli_lap_ms(double *start_s);

/** Prints a tree, unless memory ran out before it was `whole`, and frees it. */
tp_status cli_print_json(cJSON *root, bool whole, tp_error *error);

/** Makes a context, a plain one if `rig` is NULL, and names its back end on standard error. */
tp_status cli_create_context(const tp_rig *rig, const tp_options *options, tp_context **ctx,
                             tp_error *error);

#endif
