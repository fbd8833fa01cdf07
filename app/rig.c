/* tileproc rig: imports other tools' calibrations, and describes rigs. */
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "app/commands.h"
#include "app/paths.h"
#include "app/rig/show.h"
#include "app/rig_options.h"

#define FILES_HELP                                                                                 \
    "The files, in camera order, or their folder, are one calibration: OpenCV's YAML or XML, "     \
    "ROS\n"                                                                                        \
    "camera_info, a Kalibr chain, EuRoC's sensor.yaml, KITTI's calib_cam_to_cam.txt,\n"            \
    "Middlebury's calib.txt, a COLMAP text model, Elphel's files, or a rig.json.\n\n"

#define OPTIONS_HELP                                                                               \
    RIG_OPTIONS_HELP RIG_SIZE_HELP "      --reference VIEW   centre, or a camera from 0 "          \
                                   "(default: 0 of a pair, else centre)\n"

static const char help[] = "Usage: tileproc rig import FILE... -o rig.json [OPTION]...\n"
                           "       tileproc rig show FILE... [OPTION]...\n"
                           "Turns another tool's calibration into a rig, or describes either.\n\n"
                           "'tileproc rig import --help' and 'tileproc rig show --help' list the "
                           "options.\n";
static const char import_help[] = "Usage: tileproc rig import FILE... -o rig.json [OPTION]...\n"
                                  "Turns another tool's calibration into a rig.\n" FILES_HELP
                                  "  -o, --output FILE      the rig to write\n" OPTIONS_HELP;
static const char show_help[] =
    "Usage: tileproc rig show FILE... [OPTION]...\n"
    "Prints a rig's cameras, baselines, fields of view and range resolution.\n" FILES_HELP
        OPTIONS_HELP;

typedef struct rig_request {
    const char *const *paths;
    int path_count;
    const char *output_path; /* NULL for `show`. */
    tp_import_options options;
    bool has_reference;
    int reference;
} rig_request;

static int parse_reference(const char *text)
{
    return strcasecmp(text, "centre") == 0 || strcasecmp(text, "center") == 0
               ? TP_REFERENCE_CENTRE
               : cli_integer("--reference, if not centre,", text, 0, TP_MAX_CAMERAS - 1);
}

static void parse(int argc, char **argv, bool is_import, rig_request *request)
{
    enum { REFERENCE = CLI_FIRST_OWN_OPTION };
    static const struct option options[] = {{"output", required_argument, NULL, 'o'},
                                            {"reference", required_argument, NULL, REFERENCE},
                                            RIG_OPTIONS,
                                            RIG_SIZE_OPTION,
                                            {"help", no_argument, NULL, 'h'},
                                            {NULL, 0, NULL, 0}};
    argv[0] = is_import ? "rig import" : "rig show";
    cli_parser parser = {.argc = argc,
                         .argv = argv,
                         .options = is_import ? options : options + 1,
                         .help = is_import ? import_help : show_help,
                         .has_no_backend = true};
    for (int option; (option = cli_next_option(&parser)) != -1;) {
        if (option == REFERENCE) {
            request->has_reference = true;
            request->reference = parse_reference(optarg);
        } else if (!rig_parse_option(option, optarg, &request->options)) {
            request->output_path = cli_path("--output", optarg);
        }
    }
    if (parser.operand_count == 0) {
        cli_usage_error("found no input, expected the files of a calibration");
    }
    const char *output = request->output_path;
    if (is_import && !output) {
        cli_usage_error("no output; name one with -o rig.json");
    }
    if (output && (path_is_folder(output) || output[strlen(output) - 1] == '/')) {
        cli_usage_error("-o is the folder %s, expected a file such as rig.json", output);
    }
    request->paths = (const char *const *)parser.operands;
    request->path_count = parser.operand_count;
}

static tp_status write_rig(const rig_request *request, const tp_rig_file *file, tp_error *error)
{
    const char *slash = strrchr(request->output_path, '/');
    const char *name = slash ? slash + 1 : request->output_path;
    char parent[PATH_MAX];
    path_copy(parent, request->output_path);
    parent[name - request->output_path] = '\0';

    tp_folder *folder = NULL;
    tp_status status = tp_folder_open(slash ? parent : ".", &folder, error);
    for (int i = 0; status == TP_OK && i < request->path_count; i++) {
        status = tp_folder_protect(folder, request->paths[i], error);
    }
    if (status == TP_OK) {
        tp_folder_mark_files(folder);
        status = tp_write_rig_with_files(folder, name, file, error);
    }
    status = status ? status : tp_folder_commit(folder, error);
    tp_folder_close(folder);
    return status;
}

static int import_or_show(const rig_request *request)
{
    tp_rig_file file;
    tp_import_report report;
    tp_error error;
    tp_status status = tp_import_rig(request->paths, request->path_count, &request->options, &file,
                                     &report, &error);
    if (status == TP_OK && request->has_reference) {
        status = tp_rig_set_reference(&file.rig, request->reference, &error);
    }
    if (status == TP_OK && request->output_path) {
        status = write_rig(request, &file, &error);
    }
    status = status ? status : rig_show(&file, report.format, !request->output_path, &error);
    if (status == TP_OK && request->output_path) {
        printf("\nwrote %s\n", request->output_path);
    }
    fflush(stdout);
    for (int i = 0; status == TP_OK && i < report.note_count; i++) {
        cli_note(report.notes[i]);
    }
    tp_rig_file_free(&file);
    return cli_exit_status(status, &error);
}

int command_rig(int argc, char **argv)
{
    if (argc < 2) {
        fputs(help, stderr);
        return CLI_EXIT_USAGE;
    }
    if (strcmp(argv[1], "--help") == 0 || strcmp(argv[1], "-h") == 0) {
        fputs(help, stdout);
        return EXIT_SUCCESS;
    }
    static const char *const actions[] = {"import", "show", NULL};
    const bool is_import = cli_choice("the word after 'rig'", argv[1], actions) == 0;
    rig_request request = {0};
    parse(argc - 1, argv + 1, is_import, &request);
    return import_or_show(&request);
}
