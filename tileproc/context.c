#include "tileproc/context.h"

#include <omp.h>
#include <stdlib.h>
#include <string.h>

#include "tileproc/internal.h"
#include "tileproc/rig/upload.h"

static tp_status check_options(const tp_options *options, tp_error *error)
{
    if ((unsigned)options->backend > TP_BACKEND_CUDA) {
        return tp_fail(error, TP_ERR_ARGUMENT, "%d is not a tp_backend", (int)options->backend);
    }
    if (options->threads < 0 || options->threads > TP_MAX_THREADS) {
        return tp_fail(error, TP_ERR_ARGUMENT, "%d threads were asked for, expected 0 to %d",
                       options->threads, TP_MAX_THREADS);
    }
    const char *isa = options->isa;
    if (isa && strcmp(isa, "scalar") != 0 && strcmp(isa, "baseline") != 0 &&
        strcmp(isa, "avx2") != 0 && strcmp(isa, "avx512") != 0) {
        return tp_fail(error, TP_ERR_ARGUMENT,
                       "the instruction set is '%s', expected scalar, baseline, avx2 or avx512",
                       isa);
    }
    return TP_OK;
}

static tp_status status_of(const char *fault)
{
    return fault == tp_out_of_memory ? TP_ERR_MEMORY : TP_ERR_DEVICE;
}

static tp_status open_device(tp_context *ctx, const tp_options *options, tp_error *error)
{
    const bool insists = options->backend == TP_BACKEND_CUDA;
    if (insists || (options->backend == TP_BACKEND_AUTO && !options->isa)) {
        const char *fault = tp_open_cuda(options->device, options->stream, &ctx->device);
        if (!fault) {
            ctx->backend = TP_BACKEND_CUDA;
            return TP_OK;
        }
        if (insists) {
            return tp_fail(error, status_of(fault), "cannot use CUDA device %d: %s",
                           options->device, fault);
        }
    }
    const char *fault = tp_open_cpu(options->isa, options->threads, &ctx->device);
    if (fault) {
        return tp_fail(error, status_of(fault), "cannot use the CPU (%s): %s",
                       options->isa ? options->isa : "widest instruction set", fault);
    }
    ctx->backend = TP_BACKEND_CPU;
    return TP_OK;
}

int tp_device_count(void)
{
    return tp_count_cuda();
}

tp_status tp_context_create_plain(const tp_options *options, tp_context **ctx, tp_error *error)
{
    if (!ctx) {
        return tp_fail(error, TP_ERR_ARGUMENT, "the place for the context is NULL");
    }
    *ctx = NULL;
    const tp_options chosen = options ? *options : (tp_options){0};
    TP_TRY(check_options(&chosen, error));
    tp_context *made = calloc(1, sizeof *made);
    if (!made) {
        tp_fail(error, TP_ERR_MEMORY, "out of memory for the context");
        return TP_ERR_MEMORY;
    }
    made->host_threads = chosen.threads ? chosen.threads : omp_get_max_threads();
    const tp_status status = open_device(made, &chosen, error);
    if (status == TP_OK) {
        *ctx = made;
    } else {
        free(made);
    }
    return status;
}

static tp_status make_tile_map(tp_context *ctx, tp_error *error)
{
    ctx->tile_map = malloc(sizeof(int) * ctx->pass.tile_count);
    return ctx->tile_map ? TP_OK : tp_fail(error, TP_ERR_MEMORY, "out of memory for the tile map");
}

static tp_status keep_if_made(tp_context **ctx, tp_status status)
{
    if (status != TP_OK) {
        tp_context_destroy(*ctx);
        *ctx = NULL;
    }
    return status;
}

tp_status tp_context_create(const tp_rig *rig, const tp_options *options, tp_context **ctx,
                            tp_error *error)
{
    if (!rig || !ctx) {
        return tp_fail(error, TP_ERR_ARGUMENT, "the rig or the place for the context is NULL");
    }
    *ctx = NULL;
    tp_view view;
    TP_TRY(tp_rig_check(rig, error));
    TP_TRY(tp_rig_view(rig, &view, error));
    TP_TRY(tp_context_create_plain(options, ctx, error));
    (*ctx)->view = view;
    (*ctx)->has_lenses = tp_rig_is_calibrated(rig);
    const tp_status status = tp_upload_rig(*ctx, rig, error);
    return keep_if_made(ctx, status ? status : make_tile_map(*ctx, error));
}

tp_status tp_borrow_context(const tp_context *lender, const tp_options *options, tp_context **ctx,
                            tp_error *error)
{
    TP_TRY(tp_context_create_plain(options, ctx, error));
    tp_device *device = (*ctx)->device;
    **ctx = *lender;
    (*ctx)->device = device;
    (*ctx)->lender = lender;
    memset((*ctx)->held, 0, sizeof lender->held);
    return keep_if_made(ctx, make_tile_map(*ctx, error));
}

void tp_context_destroy(tp_context *ctx)
{
    if (!ctx) {
        return;
    }
    if (ctx->device) {
        for (int slot = 0; slot < TP_SLOT_COUNT; slot++) {
            tp_buffer_destroy(ctx, ctx->held[slot].data);
        }
        ctx->device->ops->close(ctx->device);
    }
    if (!ctx->lender) {
        for (int i = 0; i < TP_MAX_CAMERAS; i++) {
            free(ctx->geometry ? (void *)ctx->geometry->cameras[i].blind : NULL);
            free(ctx->dead_samples[i]);
        }
        free(ctx->geometry);
    }
    free(ctx->tile_map);
    free(ctx);
}

tp_backend tp_context_backend(const tp_context *ctx)
{
    return ctx->backend;
}

const char *tp_context_device(const tp_context *ctx)
{
    return ctx->device->name;
}

tp_status tp_check_has_rig(const tp_context *ctx, tp_error *error)
{
    return ctx->pass.cameras
               ? TP_OK
               : tp_fail(error, TP_ERR_ARGUMENT, "the context was made without a rig");
}

tp_status tp_check_device(const tp_context *ctx, const char *fault, tp_error *error)
{
    return fault ? tp_fail(error, status_of(fault), "%s: %s", ctx->device->name, fault) : TP_OK;
}

tp_status tp_run_work(tp_context *ctx, const tp_preparation *work, tp_preparation_step step,
                      tp_grid grid, tp_error *error)
{
    return grid.columns > 0
               ? tp_check_device(ctx, ctx->device->ops->prepare(ctx->device, work, step, grid),
                                 error)
               : TP_OK;
}

tp_status tp_run_preparation(tp_context *ctx, tp_preparation_step step, tp_grid grid,
                             tp_error *error)
{
    return tp_run_work(ctx, &ctx->preparation, step, grid, error);
}

tp_status tp_wait(tp_context *ctx, tp_error *error)
{
    ctx->uses_host_memory = false;
    return tp_check_device(ctx, ctx->device->ops->wait(ctx->device), error);
}

tp_status tp_context_set_stream(tp_context *ctx, void *stream, tp_error *error)
{
    return ctx->backend == TP_BACKEND_CUDA
               ? tp_check_device(ctx, ctx->device->ops->set_stream(ctx->device, stream), error)
               : TP_OK;
}

tp_status tp_timer_start(tp_context *ctx, tp_error *error)
{
    return tp_check_device(ctx, ctx->device->ops->start_timer(ctx->device), error);
}

tp_status tp_timer_stop(tp_context *ctx, double *elapsed_ms, tp_error *error)
{
    return tp_check_device(ctx, ctx->device->ops->stop_timer(ctx->device, elapsed_ms), error);
}
