/* Picks the command. */
#include <errno.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "app/cli.h"
#include "app/commands.h"

typedef struct command {
    const char *name;
    int (*main)(int argc, char **argv);
    const char *summary;
} command;

static const command commands[] = {
    {"run", command_run, "measure depth and fuse the cameras of one scene"},
    {"rig", command_rig, "import another tool's calibration, or describe a rig"},
    {"elphel", command_elphel, "process the dump files of Elphel's test program"},
    {"synth", command_synth, "render a scene with exact truth"},
    {"eval", command_eval, "score a disparity map against the truth"},
    {"bench", command_bench, "time the standard workloads, and check their results"},
    {NULL, NULL, NULL},
};

static void print_help(FILE *stream)
{
    fputs("Usage: tileproc COMMAND [OPTION]...\n"
          "Multi-camera stereo tile processor for CUDA and the CPU.\n\nCommands:\n",
          stream);
    for (const command *entry = commands; entry->name; entry++) {
        fprintf(stream, "  %-8s %s\n", entry->name, entry->summary);
    }
    fputs("\n'tileproc COMMAND --help' lists a command's options; 'tileproc --version' prints the "
          "version.\n",
          stream);
}

static int dispatch(int argc, char **argv)
{
    if (argc < 2) {
        print_help(stderr);
        return CLI_EXIT_USAGE;
    }
    if (strcmp(argv[1], "--help") == 0 || strcmp(argv[1], "-h") == 0) {
        print_help(stdout);
        return EXIT_SUCCESS;
    }
    if (strcmp(argv[1], "--version") == 0) {
        printf("tileproc %s\n", tp_version());
        return EXIT_SUCCESS;
    }
    for (const command *entry = commands; entry->name; entry++) {
        if (strcmp(argv[1], entry->name) == 0) {
            return entry->main(argc - 1, argv + 1);
        }
    }
    cli_usage_error("unknown command '%s'; 'tileproc --help' lists the commands", argv[1]);
}

int main(int argc, char **argv)
{
    /* A write past the file size limit must fail like any other, so that it is cleaned up. */
    signal(SIGXFSZ, SIG_IGN);

    const int exit_status = dispatch(argc, argv);
    if (exit_status == EXIT_SUCCESS && (fflush(stdout) != 0 || ferror(stdout))) {
        fprintf(stderr, "tileproc: cannot write to standard output: %s\n", strerror(errno));
        return EXIT_FAILURE;
    }
    return exit_status;
}
