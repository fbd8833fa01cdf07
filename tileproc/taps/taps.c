/* Checks a job's epochs, and runs them in batches of bounded memory. */
#include "kernels/math/taps.h"

#include <inttypes.h>

#include "tileproc/taps/correlator.h"

/* Only a batch of one epoch has more. */
enum { BATCH_PART_SUMS = 1 << 20, BATCH_SAMPLES = 1 << 25 };

static const struct {
    tp_tap_format format;
    size_t bytes;
} iq_types[] = {[TP_IQ_F32] = {TP_TAP_F32, 8},
                [TP_IQ_I16] = {TP_TAP_I16, 4},
                [TP_IQ_I8] = {TP_TAP_I8, 2},
                [TP_IQ_U8] = {TP_TAP_U8, 2}};

size_t tp_iq_bytes(tp_iq_type type)
{
    return (size_t)type < sizeof iq_types / sizeof *iq_types ? iq_types[type].bytes : 0;
}

static tp_status check_epoch(const tp_correlator *correlator, const tp_taps_job *job, size_t index,
                             tp_error *error)
{
    const tp_epoch *epoch = &job->epochs[index];
    if (epoch->first_sample < 0 || epoch->sample_count < 0 ||
        (uint64_t)epoch->first_sample + epoch->sample_count > job->sample_count) {
        return tp_fail(error, TP_ERR_ARGUMENT,
                       "epoch %zu has %d samples from %" PRId64
                       " on, expected them among the %zu of the job",
                       index, epoch->sample_count, epoch->first_sample, job->sample_count);
    }
    if (epoch->code < 0 || epoch->code >= correlator->code_count) {
        return tp_fail(error, TP_ERR_ARGUMENT, "epoch %zu has code %d, expected 0 to %d", index,
                       epoch->code, correlator->code_count - 1);
    }
    static const char *const names[] = {"carrier phase", "carrier step", "code phase", "code step"};
    static const double limits[] = {TP_MAX_TAP_PHASE, TP_MAX_TAP_PHASE, TP_MAX_TAP_PHASE,
                                    TP_MAX_CODE_STEP};
    const double values[] = {epoch->carrier_phase_rad, epoch->carrier_step_rad,
                             epoch->code_phase_chips, epoch->code_step_chips};
    for (size_t i = 0; i < sizeof values / sizeof *values; i++) {
        if (!(fabs(values[i]) <= limits[i])) {
            return tp_fail(error, TP_ERR_ARGUMENT,
                           "epoch %zu has a %s of %g, expected one within +-%g", index, names[i],
                           values[i], limits[i]);
        }
    }
    return TP_OK;
}

static tp_status check_job(const tp_correlator *correlator, const tp_taps_job *job, tp_error *error)
{
    if (!correlator || !job || (job->epoch_count && !(job->samples && job->epochs && job->sums))) {
        return tp_fail(error, TP_ERR_ARGUMENT,
                       "expected a correlator, and a job with samples, epochs and sums");
    }
    const size_t part_bytes = tp_iq_bytes(job->type) / 2;
    if (part_bytes == 0) {
        return tp_fail(error, TP_ERR_ARGUMENT, "the samples have type %d, expected a tp_iq_type",
                       (int)job->type);
    }
    if ((uintptr_t)job->samples % part_bytes) {
        return tp_fail(error, TP_ERR_ARGUMENT, "expected the samples at a multiple of %zu bytes",
                       part_bytes);
    }
    for (size_t i = 0; i < job->epoch_count; i++) {
        TP_TRY(check_epoch(correlator, job, i, error));
    }
    return TP_OK;
}

static uint64_t fixed_turns(double angle_rad)
{
    const double turns = angle_rad * (0.5 / M_PI);
    return (uint64_t)(int64_t)((turns - (double)(int64_t)turns) * 0x1p63) << 1;
}

static tp_tap_epoch convert_epoch(const tp_correlator *correlator, const tp_epoch *epoch)
{
    const double pace = fabs(epoch->code_step_chips);
    return (tp_tap_epoch){
        .code = correlator->codes[epoch->code],
        .first_sample = epoch->first_sample,
        .sample_count = epoch->sample_count,
        .piece_samples = pace > 1 ? (int)(TP_PIECE_SAMPLES / pace) : TP_PIECE_SAMPLES,
        .carrier_phase = fixed_turns(epoch->carrier_phase_rad),
        .carrier_step = fixed_turns(epoch->carrier_step_rad),
        .code_phase = epoch->code_phase_chips,
        .code_step = epoch->code_step_chips,
    };
}

typedef struct batch {
    int epoch_count, part_count;
    int64_t first_sample, end_sample;
} batch;

static batch with_epoch(batch before, const tp_tap_epoch *epoch)
{
    const int parts = tp_count_parts(epoch);
    const int64_t first = epoch->first_sample, end = first + epoch->sample_count;
    return (batch){before.epoch_count + 1, parts > before.part_count ? parts : before.part_count,
                   first < before.first_sample ? first : before.first_sample,
                   end > before.end_sample ? end : before.end_sample};
}

/* Takes as many epochs as fit into correlator->batch, where they count from its first sample. */
static batch fill_batch(tp_correlator *correlator, const tp_epoch *epochs, size_t count)
{
    batch taken = {.part_count = 1, .first_sample = INT64_MAX};
    for (size_t i = 0; i < count && i < TP_BATCH_EPOCHS; i++) {
        correlator->batch[i] = convert_epoch(correlator, &epochs[i]);
        const batch more = with_epoch(taken, &correlator->batch[i]);
        const int64_t sums = (int64_t)more.epoch_count * more.part_count * correlator->tap_count;
        if (i && (sums > BATCH_PART_SUMS || more.end_sample - more.first_sample > BATCH_SAMPLES)) {
            break;
        }
        taken = more;
    }
    for (int i = 0; i < taken.epoch_count; i++) {
        correlator->batch[i].first_sample -= taken.first_sample;
    }
    return taken;
}

static tp_status stage_epochs(tp_correlator *correlator, tp_tap_work *work, tp_error *error)
{
    const size_t bytes = work->epoch_count * sizeof *correlator->batch;
    if (work->epoch_count <= TP_FEW_EPOCHS) {
        memcpy(work->few, correlator->batch, bytes);
        return TP_OK;
    }
    tp_context *ctx = correlator->ctx;
    void *epochs;
    TP_TRY(tp_reserve(ctx, TP_SLOT_TAP_EPOCHS, sizeof correlator->batch, &epochs, error));
    work->epochs = epochs;
    return tp_check_device(
        ctx, ctx->device->ops->copy(ctx->device, epochs, correlator->batch, tp_one_row(bytes)),
        error);
}

static tp_status run_batch(tp_correlator *correlator, const tp_taps_job *job, batch taken,
                           float *sums, tp_error *error)
{
    tp_context *ctx = correlator->ctx;
    tp_tap_work work = {.format = iq_types[job->type].format,
                        .epoch_count = taken.epoch_count,
                        .tap_count = correlator->tap_count,
                        .part_count = taken.part_count,
                        .shifts = correlator->shifts};
    const size_t floats = (size_t)2 * work.epoch_count * work.tap_count;
    void *parts;
    TP_TRY(tp_reserve(ctx, TP_SLOT_TAP_PARTS, floats * work.part_count * sizeof(double), &parts,
                      error));
    work.parts = parts;
    TP_TRY(tp_stage_output(ctx, TP_SLOT_TAP_SUMS, sums, floats, &work.sums, error));
    TP_TRY(stage_epochs(correlator, &work, error));
    const size_t sample_bytes = tp_iq_bytes(job->type);
    const size_t bytes = (taken.end_sample - taken.first_sample) * sample_bytes;
    const char *samples = (const char *)job->samples + taken.first_sample * sample_bytes;
    TP_TRY(tp_stage_input(ctx, TP_SLOT_TAP_SAMPLES, bytes ? samples : NULL, tp_one_row(bytes),
                          &work.samples, error));
    TP_TRY(tp_check_device(ctx, ctx->device->ops->sum_taps(ctx->device, &work), error));
    return tp_collect_output(ctx, sums, work.sums, floats, error);
}

tp_status tp_correlate_taps(tp_correlator *correlator, const tp_taps_job *job, tp_error *error)
{
    TP_TRY(check_job(correlator, job, error));
    tp_status status = TP_OK;
    for (size_t done = 0; status == TP_OK && done < job->epoch_count;) {
        const batch taken = fill_batch(correlator, job->epochs + done, job->epoch_count - done);
        status =
            run_batch(correlator, job, taken, job->sums + 2 * done * correlator->tap_count, error);
        done += taken.epoch_count;
    }
    return tp_finish(correlator->ctx, status, error);
}
