/* Picks the command. */
#include <errno.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "app/cli.h"
#include "app/commands.h"

static const cli_command commands[] = {
    {"run", command_run, "measure depth and fuse the cameras of one scene"},
    {"batch", command_batch, "do the same for each of many scenes"},
    {"reconstruct", command_reconstruct,
     "find a moving rig's poses, and fuse its scenes into a model"},
    {"rig", command_rig, "import another tool's calibration, describe a rig, or export it"},
    {"calibrate", command_calibrate, "make or improve a rig: target, kernels or align"},
    {"offsets", command_offsets, "measure the shifts between two images, chip by chip"},
    {"spectra", command_spectra, "turn recorded voltages into spectra"},
    {"taps", command_taps, "correlate a recording with spreading codes, as a GNSS receiver does"},
    {"elphel", command_elphel, "process the dump files of Elphel's test program"},
    {"synth", command_synth, "render a scene with exact truth"},
    {"eval", command_eval, "score a disparity map against the truth"},
    {"bench", command_bench, "time the standard workloads, and check their results"},
    {NULL, NULL, NULL},
};

static int dispatch(int argc, char **argv)
{
    if (argc > 1 && strcmp(argv[1], "--version") == 0) {
        printf("tileproc %s\n", tp_version());
        return EXIT_SUCCESS;
    }
    return cli_dispatch("tileproc", "Multi-camera stereo tile processor for CUDA and the CPU.",
                        commands, argc, argv);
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
