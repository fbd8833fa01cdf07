#include "tileproc/spectrometer/transform.h"

#include <math.h>
#include <stdlib.h>

enum {
    GAP_SHIFT = 4,
    NO_GAPS = 15,
    TURN_SAMPLES = 64, /* that a column reads in one run, if its segments are short */
};

/* exp(-2 pi j part / whole) */
static tp_factor root_of(int64_t part, int64_t whole)
{
    const double angle = -2 * M_PI * (double)(part % whole) / (double)whole;
    return (tp_factor){(float)cos(angle), (float)sin(angle)};
}

/* 1 if no radix divides it. The first takes the odd bits of a power of two, whose strides are then
 * powers of 16 and meet the gaps evenly. Odd radices come last, as odd strides need no gaps. */
static int first_radix(int length)
{
    const int twos = __builtin_ctz(length);
    return twos % 4          ? 1 << twos % 4
           : twos            ? 16
           : length % 7 == 0 ? 7
           : length % 5 == 0 ? 5
           : length % 3 == 0 ? 3
                             : 1;
}

/* The length of the first sweep's columns, or 0 if sweeps cannot do this length. */
static int first_column(int length)
{
    int rest = length;
    while (first_radix(rest) > 1) {
        rest /= first_radix(rest);
    }
    if (rest > 1 || length <= TP_LONGEST_COLUMN) {
        return rest > 1 ? 0 : length;
    }
    int side = (int)sqrt(length);
    while (length % side) {
        side--;
    }
    return length / side <= TP_LONGEST_COLUMN ? side : 0;
}

/* The next length of few passes: 4, 5, 6 or 7 times a power of two. */
static int round_length_after(int length)
{
    const int step = 1 << (int)log2(length / 4.0);
    return (length / step + 1) * step;
}

static tp_status plan_pass(tp_holdings *held, int length, tp_radix_pass *pass, tp_error *error)
{
    const int radix = first_radix(length), stride = length / radix;
    *pass = (tp_radix_pass){.radix = radix, .stride = tp_divisor_of(stride)};
    tp_factor twiddles[TP_LONGEST_COLUMN] = {0};
    for (int k = 0; k < radix; k++) {
        pass->roots[k] = root_of(k, radix);
        for (int i = 0; k > 0 && i < stride; i++) {
            twiddles[(k - 1) * TP_TWIDDLE_STRIDE(radix) + i] = root_of((int64_t)k * i, length);
        }
    }
    return tp_hold(held, TP_MEMORY_DEVICE, twiddles, sizeof twiddles, &pass->twiddles, error);
}

/* `is_filtered` columns are transformed twice, which brings their bins back into order. */
static tp_status plan_columns(tp_holdings *held, int length, bool is_filtered, tp_column_plan *plan,
                              tp_error *error)
{
    *plan = (tp_column_plan){.length = tp_divisor_of(length),
                             .gap_shift = length & (length - 1) ? NO_GAPS : GAP_SHIFT};
    for (int rest = length; rest > 1; rest /= first_radix(rest)) {
        TP_TRY(plan_pass(held, rest, &plan->passes[plan->pass_count++], error));
    }
    uint16_t rows[TP_LONGEST_COLUMN] = {0};
    for (int bin = 0; bin < length; bin++) {
        for (int i = 0, digits = bin; i < plan->pass_count; digits /= plan->passes[i++].radix) {
            rows[bin] += digits % plan->passes[i].radix * plan->passes[i].stride.value;
        }
        rows[bin] = is_filtered ? bin : rows[bin];
    }
    return tp_hold(held, TP_MEMORY_DEVICE, rows, length * sizeof *rows, &plan->rows, error);
}

static tp_factor twiddle_at(const tp_transform *transform, int64_t i)
{
    const int rows = transform->plans[0].length.value;
    return root_of(i / rows * (i % rows), transform->padded);
}

static tp_factor chirp_at(const tp_transform *transform, int64_t i)
{
    return root_of(-i * i, 2 * (int64_t)transform->length);
}

/* The chirp's conjugate, laid backwards so that a second forward transform undoes the first. */
static tp_factor kernel_at(const tp_transform *transform, int64_t i)
{
    const tp_factor chirp = chirp_at(transform, i ? transform->padded - i : 0);
    return (tp_factor){chirp.re / (float)transform->padded, -chirp.im / (float)transform->padded};
}

static tp_status tabulate(tp_holdings *held, const tp_transform *transform,
                          tp_factor (*at)(const tp_transform *, int64_t), int count,
                          const tp_factor **table, tp_error *error)
{
    tp_factor *values = malloc(count * sizeof *values);
    if (!values) {
        return tp_fail(error, TP_ERR_MEMORY, "out of memory for a table of %d phases", count);
    }
#pragma omp parallel for num_threads(held->ctx->host_threads)
    for (int i = 0; i < count; i++) {
        values[i] = at(transform, i);
    }
    const tp_status status =
        tp_hold(held, TP_MEMORY_DEVICE, values, count * sizeof *values, table, error);
    free(values);
    return status;
}

static tp_groups single_segments(uint32_t count)
{
    return (tp_groups){.integration = 1, .size = 1, .per_spectrum = 1, .count = count};
}

/* Between sweeps, samples are [segment][channel][sample][polarisation]. */
static tp_sweep_output plain_output(const tp_sweep *job, int length, float *to)
{
    const size_t planes = 2 * job->polarisations;
    return (tp_sweep_output){.layout = {to, planes * length * job->channels, 1, planes},
                             .mode = TP_DETECT_VOLTAGE,
                             .planes = (int)planes,
                             .scales = {{1, 1}, {1, 1}},
                             .length = length};
}

static tp_sweep_input plain_input(const tp_sweep_output *out)
{
    const size_t sample_bytes = out->planes * sizeof(float);
    return (tp_sweep_input){.first = (const char *)out->layout.first,
                            .channel_bytes = sample_bytes * out->length,
                            .segment_bytes = out->layout.spectrum * sizeof(float),
                            .sample_bytes = (int)sample_bytes,
                            .bits = TP_FLOAT_BITS,
                            .length = out->length};
}

/* Turns the filter's kernel into its spectrum, in place. */
static tp_status transform_filter(tp_context *ctx, const tp_transform *transform, tp_error *error)
{
    tp_transform plain = *transform;
    plain.length = plain.padded;
    plain.chirp = plain.filter = NULL;
    tp_sweep job = {.groups = single_segments(1), .channels = 1, .polarisations = 1};
    job.out = plain_output(&job, plain.length, (float *)transform->filter);
    job.in = plain_input(&job.out);
    void *scratch;
    const size_t bytes = tp_transform_floats(&plain, 1) * sizeof(float);
    TP_TRY(tp_buffer_create(ctx, TP_MEMORY_DEVICE, bytes, &scratch, error));
    tp_status status = tp_run_transform(ctx, &plain, &job, scratch, error);
    status = status ? status : tp_wait(ctx, error);
    tp_buffer_destroy(ctx, scratch);
    return status;
}

tp_status tp_plan_transform(tp_holdings *held, int length, tp_transform *transform, tp_error *error)
{
    int padded = length, rows = first_column(length);
    for (int tried = 2 * length - 2; rows == 0; tried = padded) { /* with room for a convolution */
        padded = round_length_after(tried);
        rows = first_column(padded);
    }
    *transform = (tp_transform){length, padded, rows < padded ? 2 : 1};
    const bool is_filtered =
        rows == padded && padded > length && held->ctx->device->filters_columns;
    TP_TRY(plan_columns(held, rows, is_filtered, &transform->plans[0], error));
    if (rows < padded) {
        TP_TRY(plan_columns(held, padded / rows, false, &transform->plans[1], error));
        TP_TRY(tabulate(held, transform, twiddle_at, padded, &transform->twiddles, error));
    }
    if (padded == length) {
        return TP_OK;
    }
    TP_TRY(tabulate(held, transform, chirp_at, length, &transform->chirp, error));
    TP_TRY(tabulate(held, transform, kernel_at, padded, &transform->filter, error));
    TP_TRY(transform_filter(held->ctx, transform, error));
    transform->plans[0].filter = is_filtered ? transform->filter : NULL;
    return TP_OK;
}

static int count_sweeps(const tp_transform *transform)
{
    return transform->step_count * (transform->chirp && !transform->plans[0].filter ? 2 : 1);
}

size_t tp_transform_floats(const tp_transform *transform, int polarisations)
{
    /* Four sweeps take turns at two buffers. */
    return (size_t)(count_sweeps(transform) / 2) * 2 * polarisations * transform->padded;
}

tp_status tp_run_transform(tp_context *ctx, const tp_transform *transform, const tp_sweep *job,
                           float *scratch, tp_error *error)
{
    const uint32_t segments =
        tp_segments_before(&job->groups, job->groups.count) - tp_segments_before(&job->groups, 0);
    const size_t buffer_floats = segments * plain_output(job, transform->padded, 0).layout.spectrum;
    tp_sweep sweep = *job;
    sweep.in.factor = transform->chirp;
    for (int i = 0; i < count_sweeps(transform); i++) {
        const int step = i % transform->step_count;
        if (i + 1 < count_sweeps(transform)) {
            sweep.groups = single_segments(segments);
            sweep.out = plain_output(job, transform->padded, scratch + i % 2 * buffer_floats);
            sweep.out.is_transposed = step + 1 < transform->step_count;
            sweep.out.factor = sweep.out.is_transposed ? transform->twiddles : transform->filter;
        } else {
            sweep.groups = job->groups;
            sweep.out = job->out;
            /* Powers lose the chirp's phase. */
            sweep.out.factor = job->out.mode == TP_DETECT_VOLTAGE ? transform->chirp : NULL;
        }
        sweep.plan = transform->plans[step];
        const int rows = sweep.plan.length.value;
        sweep.width = transform->padded / rows;
        sweep.depth = 1;
        while (!transform->chirp && 2 * sweep.depth * rows <= TURN_SAMPLES &&
               2U * sweep.depth <= sweep.groups.size) {
            sweep.depth *= 2;
        }
        TP_TRY(tp_check_device(ctx, ctx->device->ops->sweep(ctx->device, &sweep), error));
        sweep.in = plain_input(&sweep.out);
    }
    return TP_OK;
}
