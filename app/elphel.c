/* tileproc elphel: stands in for the test program of Elphel's tile processor. */
#include <math.h>
#include <omp.h>
#include <stdlib.h>

#include <cjson/cJSON.h>

#include "app/cli.h"
#include "app/commands.h"
#include "tileproc/io.h"

static const char help[] =
    "Usage: tileproc elphel DIR -o DIR [OPTION]...\n"
    "Runs the four stages on the dump files of Elphel's test program, and writes its four\n"
    "kinds of result. The settings are those of DIR/case.json, or else the original's.\n\n"
    "  -o, --output DIR       the folder to write to\n"
    "      --prefix NAME      main or aux (default: main, unless DIR has only aux)\n";

static const char report_name[] = "report.json";

typedef struct elphel_run {
    const char *input_path, *output_path, *prefix;
    tp_options backend;
    tp_elphel_dump dump;
    tp_folder *folder;
    tp_context *ctx;
    tp_job job;
} elphel_run;

static void parse(int argc, char **argv, elphel_run *run)
{
    enum { PREFIX = CLI_FIRST_OWN_OPTION };
    static const struct option options[] = {{"output", required_argument, NULL, 'o'},
                                            {"prefix", required_argument, NULL, PREFIX},
                                            CLI_COMMON_OPTIONS};
    static const char *const prefixes[] = {"main", "aux", NULL};
    cli_parser parser = {.argc = argc, .argv = argv, .options = options, .help = help};
    for (int option; (option = cli_next_option(&parser)) != -1;) {
        if (option == PREFIX) {
            run->prefix = prefixes[cli_choice("--prefix", optarg, prefixes)];
        } else {
            run->output_path = optarg;
        }
    }
    if (parser.operand_count != 1) {
        cli_usage_error("found %d inputs, expected one folder of dump files", parser.operand_count);
    }
    cli_require_output(run->output_path);
    run->input_path = parser.operands[0];
    run->backend = parser.backend;
}

static tp_status read_dump(elphel_run *run, tp_error *error)
{
    return tp_read_elphel(run->input_path, run->prefix, &run->dump, error);
}

static tp_status set_up(elphel_run *run, tp_error *error)
{
    tp_status status = tp_folder_open(run->output_path, &run->folder, error);
    if (status == TP_OK) {
        status = tp_claim_elphel(run->folder, &run->dump, error);
    }
    if (status == TP_OK) {
        status = tp_folder_claim(run->folder, report_name, error);
    }
    if (status == TP_OK) {
        status = cli_create_context(&run->dump.rig, &run->backend, &run->ctx, error);
    }
    return status;
}

static tp_status process(elphel_run *run, tp_error *error)
{
    run->job = tp_elphel_job(&run->dump);
    for (tp_output output = 0; output < TP_OUTPUT_COUNT; output++) {
        if (!tp_elphel_needs(&run->dump, output)) {
            continue;
        }
        const size_t bytes = tp_output_floats(run->ctx, &run->job, output) * sizeof(float);
        run->job.outputs[output] = malloc(bytes);
        if (!run->job.outputs[output]) {
            return tp_fail(error, TP_ERR_MEMORY, "%s: out of memory for %zu bytes of results",
                           run->input_path, bytes);
        }
    }
    return tp_process(run->ctx, &run->job, error);
}

static tp_status write_results(elphel_run *run, tp_error *error)
{
    return tp_write_elphel(run->folder, &run->dump, &run->job, error);
}

static const struct {
    const char *name;
    tp_status (*function)(elphel_run *run, tp_error *error);
} steps[] = {
    {"read", read_dump}, {"setup", set_up}, {"process", process}, {"write", write_results}};
enum { STEP_COUNT = sizeof steps / sizeof *steps };

static tp_status write_report(const elphel_run *run, const double *step_ms, tp_error *error)
{
    const tp_elphel_dump *dump = &run->dump;
    const bool on_gpu = tp_context_backend(run->ctx) == TP_BACKEND_CUDA;
    cJSON *root = cJSON_CreateObject();
    bool complete =
        cJSON_AddStringToObject(root, "format", "tileproc-elphel-report") &&
        cJSON_AddNumberToObject(root, "version", 1) &&
        cJSON_AddStringToObject(root, "tileproc_version", tp_version()) &&
        cJSON_AddStringToObject(root, "backend", on_gpu ? "cuda" : "cpu") &&
        cJSON_AddStringToObject(root, "device", tp_context_device(run->ctx)) &&
        cJSON_AddStringToObject(root, "prefix", dump->prefix) &&
        cJSON_AddStringToObject(root, "settings", dump->has_case_file ? "case.json" : "original") &&
        cJSON_AddNumberToObject(root, "cameras", dump->rig.camera_count) &&
        cJSON_AddNumberToObject(root, "colours", tp_sensor_colours(dump->rig.sensor)) &&
        cJSON_AddNumberToObject(root, "width", dump->rig.width) &&
        cJSON_AddNumberToObject(root, "height", dump->rig.height) &&
        cJSON_AddNumberToObject(root, "pairs", dump->pair_count) &&
        cJSON_AddNumberToObject(root, "corr_radius", dump->radius);
    cJSON *times = cJSON_AddObjectToObject(root, "times_ms");
    for (int i = 0; complete && i < STEP_COUNT; i++) {
        complete = cJSON_AddNumberToObject(times, steps[i].name, round(step_ms[i] * 100) / 100);
    }
    char *text = complete ? cJSON_Print(root) : NULL;
    const tp_status status = text ? tp_write_json(run->folder, report_name, text, error)
                                  : tp_fail(error, TP_ERR_MEMORY, "%s: out of memory", report_name);
    cJSON_free(text);
    cJSON_Delete(root);
    return status;
}

static void print_summary(const elphel_run *run)
{
    const tp_elphel_dump *dump = &run->dump;
    const tp_rig *rig = &dump->rig;
    printf("%d image%s of %dx%d, %s, with the settings of %s\n", rig->camera_count,
           rig->camera_count == 1 ? "" : "s", rig->width, rig->height, tp_sensor_name(rig->sensor),
           dump->has_case_file ? "case.json" : "the original program");
    printf("wrote to %s: %s_chn*.clt %s_chn*.rbg %s_corr.corr texture.rgba %s\n", run->output_path,
           dump->prefix, dump->prefix, dump->prefix, report_name);
}

int command_elphel(int argc, char **argv)
{
    elphel_run run = {0};
    parse(argc, argv, &run);

    tp_error error;
    tp_status status = TP_OK;
    double step_ms[STEP_COUNT] = {0};
    double start_s = omp_get_wtime();
    for (int i = 0; status == TP_OK && i < STEP_COUNT; i++) {
        status = steps[i].function(&run, &error);
        step_ms[i] = cli_lap_ms(&start_s);
    }
    if (status == TP_OK) {
        status = write_report(&run, step_ms, &error);
    }
    if (status == TP_OK) {
        status = tp_folder_commit(run.folder, &error);
    }
    if (status == TP_OK) {
        print_summary(&run);
    }
    for (int output = 0; output < TP_OUTPUT_COUNT; output++) {
        free(run.job.outputs[output]);
    }
    tp_context_destroy(run.ctx);
    tp_folder_close(run.folder);
    tp_elphel_dump_free(&run.dump);
    return cli_exit_status(status, &error);
}
