#include "tileproc/spectrometer/product.h"

#include <math.h>

/* A group is small enough for float32, and to leave the GPU many; a tile has room for the sums of
 * only the shorter transforms. */
enum { MOST_SEGMENTS = 128, GROUP_SAMPLES = 16384, LONGEST_GROUPED = 2048 };

/* Columns are numbered in 32 bits. */
#define MOST_COLUMNS 0x40000000

static size_t at_most(size_t value, size_t limit)
{
    return value < limit ? value : limit;
}

static size_t fitting(size_t room, size_t each)
{
    return room > each ? room / (each ? each : 1) : 1;
}

static tp_groups plan_groups(uint32_t integration, int padded)
{
    const uint32_t most =
        padded > LONGEST_GROUPED ? 1 : at_most(GROUP_SAMPLES / padded, MOST_SEGMENTS);
    const uint32_t count = (integration + most - 1) / most;
    const uint32_t size = (integration + count - 1) / count;
    return (tp_groups){integration, size, (integration + size - 1) / size};
}

static tp_sweep plan_job(const tp_spectrometer_base *base, const tp_product *wanted, int padded)
{
    const tp_spectrometer_settings *settings = &base->settings;
    const int planes = tp_spectrum_planes(wanted->mode, settings->polarisations);
    const bool is_voltage = wanted->mode >= TP_MODE_VOLTAGE;
    const float full_scale = settings->bits == 16 ? INT16_MAX : INT8_MAX;
    const float scale = (float)pow(full_scale, is_voltage ? -1 : -2);
    const float cross =
        wanted->mode == TP_MODE_STOKES && !settings->matches_rawspec ? 2 * scale : scale;
    return (tp_sweep){
        .in = {.segment_bytes = (size_t)wanted->fft_length * base->sample_bytes,
               .sample_bytes = base->sample_bytes,
               .bits = settings->bits,
               .length = wanted->fft_length,
               .lowest = settings->matches_rawspec ? -full_scale : -INFINITY},
        .out = {.mode = is_voltage                       ? TP_DETECT_VOLTAGE
                        : planes == 1                    ? TP_DETECT_TOTAL
                        : wanted->mode == TP_MODE_STOKES ? TP_DETECT_STOKES
                                                         : TP_DETECT_FULL_POL,
                .planes = planes,
                .scales = {{scale, scale},
                           {cross, settings->is_conjugated && !is_voltage ? -cross : cross}},
                .length = wanted->fft_length,
                .is_reversed = settings->is_inverse,
                .shift = is_voltage ? 0 : wanted->fft_length / 2},
        .groups = plan_groups(wanted->integration, padded),
        .polarisations = planes == 2 ? 1 : settings->polarisations};
}

/* Of one channel. */
static size_t spectrum_floats(const tp_product_state *product)
{
    return (size_t)product->job.out.planes * product->job.out.length;
}

/* Of one channel: a group's sums, unless they are a whole spectrum. */
static size_t part_floats(const tp_product_state *product)
{
    return product->job.groups.per_spectrum > 1 ? spectrum_floats(product) : 0;
}

/* Of one channel: a group between two sweeps. */
static size_t work_floats(const tp_product_state *product)
{
    return product->job.groups.size *
           tp_transform_floats(&product->transform, product->job.polarisations);
}

static void plan_batches(const tp_spectrometer_base *base, tp_product_state *product)
{
    const tp_spectrometer_settings *settings = &base->settings;
    const tp_groups *groups = &product->job.groups;
    const size_t room = base->held.ctx->device->batch_bytes / sizeof(float);
    const size_t group_floats = work_floats(product) + part_floats(product);
    const size_t spectra = fitting(room, spectrum_floats(product) * settings->channels);
    const size_t buffered = fitting(settings->buffer_samples, tp_group_samples(product));
    product->most_groups =
        at_most(at_most(buffered, fitting(room, group_floats)), spectra * groups->per_spectrum);

    const size_t channel_floats = product->most_groups * group_floats;
    const size_t batch =
        settings->batch_channels ? (size_t)settings->batch_channels : fitting(room, channel_floats);
    const size_t columns = (size_t)product->most_groups * groups->size * product->transform.padded;
    product->batch_channels =
        (int)at_most(at_most(batch, settings->channels), fitting(MOST_COLUMNS, columns));
    product->scratch_floats = product->batch_channels * channel_floats;
}

static size_t result_floats(const tp_spectrometer_base *base, const tp_product_state *product,
                            size_t spectra)
{
    const tp_spectrometer_settings *settings = &base->settings;
    const bool has_sum = settings->products[product->delivery.product].sums_antennas;
    return spectra * spectrum_floats(product) *
           (settings->channels + (has_sum ? settings->channels / settings->antennas : 0));
}

tp_status tp_plan_product(tp_spectrometer_base *base, int index, tp_product_state *product,
                          tp_error *error)
{
    const tp_product *wanted = &base->settings.products[index];
    tp_holdings *held = &base->held;
    product->delivery.product = index;
    TP_TRY(tp_plan_transform(held, wanted->fft_length, &product->transform, error));
    product->job = plan_job(base, wanted, product->transform.padded);
    plan_batches(base, product);

    const size_t carried_bytes = part_floats(product) * base->settings.channels * sizeof(double);
    TP_TRY(tp_hold(held, TP_MEMORY_DEVICE, NULL, carried_bytes, &product->carried, error));
    const size_t spectra = (product->most_groups - 1) / product->job.groups.per_spectrum + 1;
    const size_t bytes = result_floats(base, product, spectra) * sizeof(float);
    TP_TRY(tp_hold(held, TP_MEMORY_DEVICE, NULL, bytes, &product->results, error));
    return held->ctx->backend == TP_BACKEND_CUDA && !base->settings.delivers_on_device
               ? tp_hold(held, TP_MEMORY_PINNED, NULL, bytes, &product->host_results, error)
               : TP_OK;
}

size_t tp_group_samples(const tp_product_state *product)
{
    return (size_t)product->job.groups.size * product->transform.length;
}

int64_t tp_next_sample(const tp_product_state *product)
{
    const tp_groups *groups = &product->job.groups;
    return (product->groups_done / groups->per_spectrum * groups->integration +
            product->groups_done % groups->per_spectrum * groups->size) *
           product->transform.length;
}

static tp_spectra_layout lay_out_results(const tp_spectrometer_base *base,
                                         const tp_product_state *product, size_t spectra)
{
    const size_t planes = product->job.out.planes;
    const size_t bins = (size_t)base->settings.channels * product->transform.length;
    return product->job.out.mode == TP_DETECT_VOLTAGE
               ? (tp_spectra_layout){product->results, planes, 1, spectra * planes}
               : (tp_spectra_layout){product->results, planes * bins, bins, 1};
}

/* `job` is for all the channels. */
static tp_status run_batch(const tp_spectrometer_base *base, const tp_product_state *product,
                           tp_sweep job, int first, tp_error *error)
{
    tp_context *ctx = base->held.ctx;
    job.channels = (int)at_most(job.channels - first, product->batch_channels);
    job.in.first += first * job.in.channel_bytes;
    job.out.layout.first += (size_t)first * job.out.length * job.out.layout.bin;
    if (!part_floats(product)) {
        return tp_run_transform(ctx, &product->transform, &job, base->scratch, error);
    }
    const size_t bins = (size_t)job.channels * job.out.length;
    float *parts = base->scratch + (size_t)job.channels * job.groups.count * work_floats(product);
    const tp_integration sums = {.parts = {parts, job.out.planes * bins, bins, 1},
                                 .spectra = job.out.layout,
                                 .groups = job.groups,
                                 .carried = product->carried + first * spectrum_floats(product),
                                 .planes = job.out.planes,
                                 .bins = bins};
    job.out.layout = sums.parts;
    TP_TRY(tp_run_transform(ctx, &product->transform, &job, base->scratch, error));
    return tp_check_device(ctx, ctx->device->ops->integrate(ctx->device, &sums), error);
}

static tp_status sum_antennas(const tp_spectrometer_base *base, const tp_product_state *product,
                              tp_error *error)
{
    tp_context *ctx = base->held.ctx;
    const size_t count = product->delivery.count;
    const size_t floats = count * spectrum_floats(product) * base->settings.channels;
    const size_t rows =
        product->job.out.mode == TP_DETECT_VOLTAGE ? 1 : count * product->job.out.planes;
    const tp_antenna_sum job = {product->results,
                                base->weights,
                                product->results + floats,
                                rows,
                                floats / rows / base->settings.antennas,
                                base->settings.antennas};
    return tp_check_device(ctx, ctx->device->ops->sum_antennas(ctx->device, &job), error);
}

static tp_status call_back(const tp_spectrometer_base *base, tp_delivery_callback *callback,
                           const tp_product_state *product, tp_error *error)
{
    return callback ? callback(base->settings.user, &product->delivery, error) : TP_OK;
}

tp_status tp_complete_delivery(const tp_spectrometer_base *base, tp_product_state *product,
                               tp_error *error)
{
    if (!product->is_awaited) {
        return TP_OK;
    }
    product->is_awaited = false;
    TP_TRY(tp_wait(base->held.ctx, error));
    return call_back(base, base->settings.after, product, error);
}

static tp_status begin_delivery(const tp_spectrometer_base *base, tp_product_state *product,
                                size_t count, tp_error *error)
{
    TP_TRY(tp_complete_delivery(base, product, error));
    tp_delivery *delivery = &product->delivery;
    delivery->first = product->groups_done / product->job.groups.per_spectrum;
    delivery->count = count;
    delivery->spectra = product->host_results ? product->host_results : product->results;
    if (base->settings.products[delivery->product].sums_antennas) {
        delivery->antenna_sum =
            delivery->spectra + count * spectrum_floats(product) * base->settings.channels;
    }
    return call_back(base, base->settings.before, product, error);
}

static tp_status send_delivery(const tp_spectrometer_base *base, tp_product_state *product,
                               tp_error *error)
{
    tp_context *ctx = base->held.ctx;
    TP_TRY(product->delivery.antenna_sum ? sum_antennas(base, product, error) : TP_OK);
    if (!product->host_results) {
        return call_back(base, base->settings.after, product, error);
    }
    product->is_awaited = true;
    const size_t bytes = result_floats(base, product, product->delivery.count) * sizeof(float);
    const char *fault = ctx->device->ops->copy(ctx->device, product->host_results, product->results,
                                               tp_one_row(bytes));
    return tp_check_device(ctx, fault, error);
}

tp_status tp_advance_product(const tp_spectrometer_base *base, tp_product_state *product,
                             const tp_stretch *stretch, tp_error *error)
{
    tp_sweep job = product->job;
    tp_groups *groups = &job.groups;
    const int64_t segments = stretch->end / product->transform.length;
    const int64_t whole_groups = segments / groups->integration * groups->per_spectrum +
                                 segments % groups->integration / groups->size;
    job.channels = base->settings.channels;
    job.in.channel_bytes = stretch->channel_bytes;
    for (; product->groups_done < whole_groups; product->groups_done += groups->count) {
        groups->first = product->groups_done % groups->per_spectrum;
        groups->count = at_most(whole_groups - product->groups_done, product->most_groups);
        const size_t spectra = tp_finished_spectra(groups);
        job.in.first =
            stretch->first + (tp_next_sample(product) - stretch->start) * base->sample_bytes;
        job.out.layout = lay_out_results(base, product, spectra);
        TP_TRY(spectra ? begin_delivery(base, product, spectra, error) : TP_OK);
        for (int first = 0; first < job.channels; first += product->batch_channels) {
            TP_TRY(run_batch(base, product, job, first, error));
        }
        TP_TRY(spectra ? send_delivery(base, product, error) : TP_OK);
    }
    return TP_OK;
}
