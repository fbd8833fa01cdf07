/* tileproc batch: what `run` does, for each of a recording's scenes that is not yet done. */
#include <omp.h>
#include <stdlib.h>
#include <unistd.h>

#include "app/batch/scene.h"
#include "app/batch/tasks.h"
#include "app/batch/workers.h"
#include "app/commands.h"
#include "app/input/parallel.h"
#include "app/run/steps.h"

enum { OPTION_SHARD = CLI_FIRST_OWN_OPTION, ANY_DEVICE = -1 };

/* Of the ranks of one launch, the last has joined the others within this time. */
static const double latest_rank_s = 5;

static const struct option options[] = {
    {"shard", required_argument, NULL, OPTION_SHARD}, RUN_OPTIONS, CLI_COMMON_OPTIONS};

static const char help[] =
    "Usage: tileproc batch CAMERA_DIR... -o DIR [OPTION]...\n"
    "Does what 'tileproc run' does for each of many scenes, and skips those that are done.\n"
    "Give a folder or a quoted pattern for each camera, or a folder of the cameras' folders; the\n"
    "images are matched by the numbers or times in their names. Or give scene folders, or a\n"
    "folder of them.\n"
    "\n"
    "Options:\n"
    "  -o, --output DIR       gets a folder for each scene, named after camera 0's file\n"
    "      --shard I/N        take every Nth scene, from the Ith; I counts from 0 (default: as\n"
    "                         Slurm or mpirun says, with one GPU a rank)\n" RUN_OPTIONS_HELP;

/* Every option counts as it was typed, so that none can be forgotten, but their order does not. */
static tp_stamp stamp_settings(const tp_stamp *given, const run_request *request)
{
    tp_stamp stamp = tp_stamp_text(request->backend.backend, tp_version());
    stamp = tp_stamp_text(stamp, request->backend.isa);
    for (int i = 0; i < RUN_OUTPUT_COUNT; i++) {
        stamp = tp_stamp_text(stamp, request->outputs[i] ? "wanted" : NULL);
    }
    for (int option = 0; option < RUN_OPTION_END; option++) {
        stamp += option == 'o' || option == RUN_OPTION_OUTPUTS ? 0 : given[option];
    }
    return stamp;
}

static void parse(int argc, char **argv, batch_state *batch)
{
    run_request *request = &batch->request;
    request->input.reference = INPUT_DEFAULT_REFERENCE;
    cli_parser parser = {
        .argc = argc, .argv = argv, .options = options, .help = help, .backend.device = ANY_DEVICE};
    const char *shard_option = NULL;
    tp_stamp given[RUN_OPTION_END] = {0};
    for (int option; (option = cli_next_option(&parser)) != -1;) {
        if (option == OPTION_SHARD) {
            shard_option = optarg;
            continue;
        }
        const int setting = option == INPUT_BAYER ? RIG_SENSOR : option; /* the later one holds */
        given[setting] = tp_stamp_text(given[setting] + setting, optarg);
        run_parse_option(option, optarg, request);
    }
    if (parser.operand_count == 0) {
        cli_usage_error("no input: give a folder or a quoted pattern for each camera");
    }
    run_finish_options(&parser, request);
    batch->settings = stamp_settings(given, request);
    batch->shard = shard_find(shard_option);
}

static tp_status find_tasks(batch_state *batch, tp_error *error)
{
    const input_request *input = &batch->request.input;
    const tp_status status = input_sequence_open(input, &batch->sequence, error);
    if (status != TP_OK) {
        return status;
    }
    const tp_series *series = &batch->sequence.series;
    if (series->camera_count > 1) {
        run_request trial = batch->request;
        run_complete(&trial, series->camera_count, input->rig_paths[0]);
        run_complete_outputs(&trial, series->camera_count, input->rig_path_count > 0);
    }
    const shard *own = &batch->shard;
    if (own->count > 1) {
        snprintf(batch->progress.label, sizeof batch->progress.label, "shard %d/%d: ", own->index,
                 own->count);
        fprintf(stderr, "tileproc: shard %d/%d of %d scenes, as %s says\n", own->index, own->count,
                series->moment_count, own->source);
    }
    return tasks_list(batch, error);
}

/* A GPU's driver takes as long to start as a rig does to read, so the two go side by side. */
typedef struct backend_start {
    tp_options options;
    int local_rank;
    tp_context *ctx;
    tp_status status;
    tp_error error;
} backend_start;

static void *start_backend(void *own)
{
    backend_start *start = own;
    tp_options *chosen = &start->options;
    if (chosen->device == ANY_DEVICE) {
        const int count = chosen->backend == TP_BACKEND_CPU ? 0 : tp_device_count();
        chosen->device = count ? start->local_rank % count : 0;
    }
    start->status = tp_context_create_plain(chosen, &start->ctx, &start->error);
    return NULL;
}

static tp_status run_tasks(batch_state *batch, const backend_start *start, tp_error *error)
{
    if (start->status != TP_OK) {
        *error = start->error;
        return start->status;
    }
    batch->backend = start->options;
    batch->backend.backend = tp_context_backend(start->ctx);
    const bool is_gpu = batch->backend.backend == TP_BACKEND_CUDA;
    char device[32];
    snprintf(device, sizeof device, ", device %d", batch->backend.device);
    fprintf(stderr, "tileproc: %susing %s%s\n", batch->progress.label,
            tp_context_device(start->ctx), is_gpu ? device : "");
    const tp_import_report *import = &batch->first.inputs.import;
    for (int i = 0; i < import->note_count; i++) {
        cli_note(import->notes[i]);
    }
    const tp_status status = tp_ledger_create(batch->request.output_path, error);
    return status ? status : workers_run(batch, error);
}

static tp_status start_and_run(batch_state *batch, bool *is_wrong_usage, tp_error *error)
{
    backend_start start = {batch->request.backend, batch->shard.local_rank};
    start.options.threads = omp_get_max_threads();
    const parallel_aside starter = parallel_start(start_backend, &start);
    tp_status status = batch_read_first(batch, is_wrong_usage, error);
    parallel_join(starter);
    if (status == TP_OK && batch->next_task < batch->task_count) {
        status = run_tasks(batch, &start, error);
    }
    tp_context_destroy(start.ctx);
    return status;
}

static void print_summary(const progress *count, const char *folder, double elapsed_s)
{
    printf("%s%d scene%s: %d made, %d done before, %d failed", count->label, count->total,
           count->total == 1 ? "" : "s", count->made, count->earlier, count->failed);
    const int left = count->total - count->made - count->earlier - count->failed;
    if (left) {
        printf(", %d left for another run", left);
    }
    putchar('\n');
    if (count->made) {
        printf("%swrote to %s in %.2f s: %.3g scenes/s\n", count->label, folder, elapsed_s,
               count->made / elapsed_s);
    }
    if (count->warned) {
        printf("%s%d of those made had warnings, which report.json lists\n", count->label,
               count->warned);
    }
}

/* mpirun kills every rank as soon as one fails, so a rank with a bad scene must be the last to end.
 */
static void outlast_fellows(const shard *own, int member, double joined_s)
{
    fflush(stdout);
    while (omp_get_wtime() < joined_s + latest_rank_s) {
        sleep(1);
    }
    tp_ledger_outlast(member, own->job);
}

int command_batch(int argc, char **argv)
{
    const double start_s = omp_get_wtime();
    workers_keep_memory();
    setvbuf(stderr, NULL, _IOLBF, BUFSIZ); /* so that the lines of several ranks stay whole */
    batch_state batch = {.queue_lock = PTHREAD_MUTEX_INITIALIZER,
                         .own_rig_lock = PTHREAD_MUTEX_INITIALIZER,
                         .lock = PTHREAD_MUTEX_INITIALIZER};
    parse(argc, argv, &batch);

    tp_error error;
    bool is_wrong_usage = false;
    tp_status status = find_tasks(&batch, &error);
    const bool has_scenes = status == TP_OK;
    const char *folder = batch.request.output_path;
    const bool joins =
        batch.task_count > 0 && batch.shard.has_fellows && tp_ledger_create(folder, NULL) == TP_OK;
    const int member = joins ? tp_ledger_join(folder, batch.shard.job) : -1;
    const double joined_s = omp_get_wtime();
    if (batch.task_count > 0) {
        status = start_and_run(&batch, &is_wrong_usage, &error);
    }
    const int exit_status = cli_exit_status(status, &error);
    if (has_scenes && !is_wrong_usage) {
        print_summary(&batch.progress, folder, omp_get_wtime() - start_s);
    }
    run_free(&batch.first);
    free(batch.tasks);
    input_sequence_close(&batch.sequence);
    if (member >= 0 && !is_wrong_usage && (batch.progress.failed || status != TP_OK)) {
        outlast_fellows(&batch.shard, member, joined_s);
    }
    return is_wrong_usage ? CLI_EXIT_USAGE : batch.progress.failed ? EXIT_FAILURE : exit_status;
}
