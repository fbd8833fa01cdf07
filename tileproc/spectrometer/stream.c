/* Takes blocks of any length, and shows the products stretches that hold whole groups. */
#include <stdlib.h>

#include "tileproc/spectrometer/product.h"

enum { MOST_BUFFERED_SAMPLES = 1 << 26 }; /* by default, of all channels together */

struct tp_spectrometer {
    tp_spectrometer_base base;
    tp_product_state products[TP_MAX_PRODUCTS];
    size_t longest_group;
    /* Ends where the stream does. With room for two groups, what remains of a full buffer can move
     * to its start without overlapping. */
    tp_stretch buffer;
    size_t capacity;
};

static size_t larger(size_t a, size_t b)
{
    return a > b ? a : b;
}

static size_t smaller(size_t a, size_t b)
{
    return a < b ? a : b;
}

static tp_status upload_weights(tp_spectrometer_base *base, tp_error *error)
{
    const tp_spectrometer_settings *settings = &base->settings;
    float *weights = malloc(settings->antennas * sizeof *weights);
    if (!weights) {
        return tp_fail(error, TP_ERR_MEMORY, "out of memory for the weights");
    }
    for (int i = 0; i < settings->antennas; i++) {
        weights[i] = settings->weight_count ? settings->weights[i % settings->weight_count] : 1;
    }
    const tp_status status = tp_hold(&base->held, TP_MEMORY_DEVICE, weights,
                                     settings->antennas * sizeof *weights, &base->weights, error);
    free(weights);
    return status;
}

static tp_status set_up(tp_spectrometer *made, tp_error *error)
{
    tp_spectrometer_base *base = &made->base;
    tp_spectrometer_settings *settings = &base->settings;
    settings->bits = settings->bits ? settings->bits : 8;
    settings->antennas = settings->antennas ? settings->antennas : 1;
    if (!settings->buffer_samples) {
        const size_t all = smaller(base->held.ctx->device->batch_bytes / 2, MOST_BUFFERED_SAMPLES);
        settings->buffer_samples = larger(all / settings->channels, 1);
    }
    base->sample_bytes = settings->bits / 4 * settings->polarisations;
    TP_TRY(upload_weights(base, error));

    size_t scratch_floats = 0;
    for (int i = 0; i < settings->product_count; i++) {
        TP_TRY(tp_plan_product(base, i, &made->products[i], error));
        scratch_floats = larger(scratch_floats, made->products[i].scratch_floats);
        made->longest_group = larger(made->longest_group, tp_group_samples(&made->products[i]));
    }
    made->capacity = larger(settings->buffer_samples, 2 * made->longest_group);
    made->buffer.channel_bytes = made->capacity * base->sample_bytes;
    TP_TRY(tp_hold(&base->held, TP_MEMORY_DEVICE, NULL, scratch_floats * sizeof(float),
                   &base->scratch, error));
    return tp_hold(&base->held, TP_MEMORY_DEVICE, NULL,
                   made->buffer.channel_bytes * settings->channels, &made->buffer.first, error);
}

tp_status tp_spectrometer_create(tp_context *ctx, const tp_spectrometer_settings *settings,
                                 tp_spectrometer **spectrometer, tp_error *error)
{
    if (!ctx || !spectrometer) {
        return tp_fail(error, TP_ERR_ARGUMENT,
                       "the context or the place for the spectrometer is NULL");
    }
    *spectrometer = NULL;
    TP_TRY(tp_spectrometer_settings_check(settings, error));
    tp_spectrometer *made = calloc(1, sizeof *made);
    if (!made) {
        return tp_fail(error, TP_ERR_MEMORY, "out of memory for the spectrometer");
    }
    made->base.held.ctx = ctx;
    made->base.settings = *settings;
    const tp_status status = set_up(made, error);
    if (status == TP_OK) {
        *spectrometer = made;
    } else {
        tp_spectrometer_destroy(made);
    }
    return status;
}

void tp_spectrometer_destroy(tp_spectrometer *spectrometer)
{
    if (spectrometer) {
        tp_release_holdings(&spectrometer->base.held);
        free(spectrometer);
    }
}

size_t tp_spectrometer_bytes(const tp_spectrometer *spectrometer)
{
    return spectrometer->base.held.bytes;
}

static int64_t oldest_needed(const tp_spectrometer *stream)
{
    int64_t oldest = INT64_MAX;
    for (int i = 0; i < stream->base.settings.product_count; i++) {
        const int64_t next = tp_next_sample(&stream->products[i]);
        oldest = next < oldest ? next : oldest;
    }
    return oldest;
}

static tp_status advance(tp_spectrometer *stream, const tp_stretch *stretch, tp_error *error)
{
    for (int i = 0; i < stream->base.settings.product_count; i++) {
        TP_TRY(tp_advance_product(&stream->base, &stream->products[i], stretch, error));
    }
    return TP_OK;
}

static tp_status complete_deliveries(tp_spectrometer *stream, tp_error *error)
{
    for (int i = 0; i < stream->base.settings.product_count; i++) {
        TP_TRY(tp_complete_delivery(&stream->base, &stream->products[i], error));
    }
    return TP_OK;
}

/* Extends the buffer by the next samples, from a stretch that holds them or is missing. */
static tp_status append(tp_spectrometer *stream, tp_stretch from, size_t samples, tp_error *error)
{
    tp_context *ctx = stream->base.held.ctx;
    tp_stretch *buffer = &stream->buffer;
    const size_t bytes = stream->base.sample_bytes;
    char *to = (char *)buffer->first + (buffer->end - buffer->start) * bytes;
    const char *first = from.first ? from.first + (buffer->end - from.start) * bytes : NULL;
    const tp_rows rows = {samples * bytes, stream->base.settings.channels, from.channel_bytes,
                          buffer->channel_bytes};
    buffer->end += (int64_t)samples;
    if (samples && first && !ctx->device->ops->can_reach(ctx->device, first)) {
        return tp_finish(ctx, tp_queue_copy(ctx, to, first, rows, error), error);
    }
    return samples
               ? tp_check_device(ctx, ctx->device->ops->copy(ctx->device, to, first, rows), error)
               : TP_OK;
}

/* Does a stretch's whole groups, and starts the buffer anew with what remains. */
static tp_status consume(tp_spectrometer *stream, tp_stretch stretch, tp_error *error)
{
    TP_TRY(advance(stream, &stretch, error));
    stream->buffer.start = stream->buffer.end = oldest_needed(stream);
    return append(stream, stretch, stretch.end - stream->buffer.end, error);
}

/* A long block is read where it lies. */
static bool can_read_in_place(const tp_spectrometer *stream, const void *block, size_t samples)
{
    tp_device *device = stream->base.held.ctx->device;
    return block && (uintptr_t)block % stream->base.sample_bytes == 0 &&
           samples >= larger(stream->longest_group, stream->base.settings.buffer_samples / 4) &&
           device->ops->can_reach(device, block);
}

tp_status tp_spectrometer_push(tp_spectrometer *spectrometer, const void *block, size_t samples,
                               tp_error *error)
{
    if (samples > TP_MAX_BLOCK_SAMPLES) {
        return tp_fail(error, TP_ERR_ARGUMENT,
                       "the block has %zu samples in each channel, expected at most %d", samples,
                       TP_MAX_BLOCK_SAMPLES);
    }
    TP_TRY(complete_deliveries(spectrometer, error));
    const tp_stretch *buffer = &spectrometer->buffer;
    const tp_stretch pushed = {block, samples * spectrometer->base.sample_bytes, buffer->end,
                               buffer->end + (int64_t)samples};
    const bool is_in_place = can_read_in_place(spectrometer, block, samples);
    while (buffer->end < pushed.end) {
        if (is_in_place && oldest_needed(spectrometer) >= pushed.start) {
            return consume(spectrometer, pushed, error);
        }
        /* One group's length finishes every group that began before the block. */
        const size_t left = pushed.end - buffer->end;
        const size_t wanted = is_in_place ? smaller(left, spectrometer->longest_group) : left;
        const size_t room = spectrometer->capacity - (buffer->end - buffer->start);
        TP_TRY(append(spectrometer, pushed, smaller(wanted, room), error));
        if (wanted >= room) {
            TP_TRY(consume(spectrometer, *buffer, error));
        } else if (is_in_place) {
            TP_TRY(advance(spectrometer, buffer, error));
        }
    }
    return TP_OK;
}

tp_status tp_spectrometer_flush(tp_spectrometer *spectrometer, tp_error *error)
{
    TP_TRY(advance(spectrometer, &spectrometer->buffer, error));
    return complete_deliveries(spectrometer, error);
}

void tp_spectrometer_reset(tp_spectrometer *spectrometer)
{
    spectrometer->buffer.start = spectrometer->buffer.end = 0;
    for (int i = 0; i < TP_MAX_PRODUCTS; i++) {
        spectrometer->products[i].groups_done = 0;
        spectrometer->products[i].is_awaited = false;
    }
}
