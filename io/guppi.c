/* The blocks of a GUPPI RAW recording, and the gaps between them. */
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

#include "io/guppi_header.h"
#include "io/recording_state.h"

typedef struct scan {
    tp_recording *recording;
    tp_guppi_header first;
    bool ignores_pktidx;
} scan;

static tp_status check_pktidx(const scan *state, long double pktidx, tp_error *error)
{
    const tp_recording *recording = state->recording;
    if (state->ignores_pktidx) {
        return TP_OK;
    }
    if (!isnan(pktidx) != !isnan(state->first.values[TP_GUPPI_PKTIDX])) {
        return tp_fail(error, TP_ERR_FORMAT, "only some of the headers have PKTIDX");
    }
    const int64_t before = recording->spans[recording->span_count - 1].pktidx;
    if (pktidx <= before) {
        return tp_fail(error, TP_ERR_FORMAT, "PKTIDX %s: found %.0Lf after %" PRId64,
                       pktidx == before ? "repeats" : "goes back", pktidx, before);
    }
    return TP_OK;
}

static tp_status add_block(scan *state, int file, size_t file_bytes, const tp_guppi_header *header,
                           tp_error *error)
{
    tp_recording *recording = state->recording;
    const long double pktidx = header->values[TP_GUPPI_PKTIDX];
    tp_status status = TP_OK;
    if (recording->span_count == 0) {
        state->first = *header;
        recording->info.layout = header->layout;
    } else {
        status = tp_guppi_compare(&state->first, header, error);
        status = status ? status : check_pktidx(state, pktidx, error);
    }
    if (status != TP_OK) {
        return status;
    }
    if (header->data_at >= file_bytes) {
        return tp_fail(error, TP_ERR_FORMAT, "the file is truncated: it ends after the header");
    }
    const tp_span span = {file, header->data_at, header->layout.samples,
                          .pktidx = isnan(pktidx) ? 0 : (int64_t)pktidx};
    const size_t left = file_bytes - header->data_at;
    const size_t bytes = (size_t)header->values[TP_GUPPI_BLOCSIZE];
    return tp_add_span(recording, span, left < bytes ? left : bytes, error);
}

static tp_status scan_file(scan *state, int file, tp_error *error)
{
    const char *path = state->recording->info.paths[file];
    tp_input input;
    tp_status status = tp_input_open(path, &input, error);
    for (size_t at = 0, block = 0; status == TP_OK && at < input.bytes; block++) {
        tp_guppi_header header = {0};
        status = tp_guppi_read_header(&input, at, &header, error);
        status = status ? status : add_block(state, file, input.bytes, &header, error);
        if (status != TP_OK) {
            tp_fail(error, status, "block %zu, at byte %zu: %s", block, at, error->message);
        }
        at = header.next_at;
    }
    tp_input_close(&input);
    return tp_name_file(status, path, error);
}

static int compare_steps(const void *a, const void *b)
{
    const int64_t first = *(const int64_t *)a, second = *(const int64_t *)b;
    return (first > second) - (first < second);
}

/* The packets that fill a block, by PKTSIZE; 0 if that is not a whole number. */
static int64_t packets_in_block(const tp_recording_info *info, const tp_guppi_header *first)
{
    const long double packets = (long double)(info->layout.samples - info->overlap) *
                                tp_time_bytes(&info->layout) / first->values[TP_GUPPI_PKTSIZE];
    return packets >= 1 && packets < 0x1p62L && packets == floorl(packets) ? (int64_t)packets : 0;
}

/* PKTIDX's step from a block to the next, where no PIPERBLK gives it. Any of the steps seen may be
 * a gap, or damaged. PKTSIZE is often left over from a template, so it only settles a doubt. */
static tp_status infer_step(const scan *state, int64_t *step, tp_error *error)
{
    const tp_recording *recording = state->recording;
    const int64_t packets = packets_in_block(&recording->info, &state->first);
    const size_t count = recording->span_count - 1;
    if (count == 0) {
        *step = packets;
        return TP_OK;
    }
    int64_t *steps = calloc(count, sizeof *steps);
    if (!steps) {
        return tp_out_of_memory(error);
    }
    for (size_t i = 0; i < count; i++) {
        steps[i] = recording->spans[i + 1].pktidx - recording->spans[i].pktidx;
    }
    qsort(steps, count, sizeof *steps, compare_steps);
    const int64_t median = steps[(count - 1) / 2];
    size_t least = 0;
    while (median % steps[least] != 0) {
        least++;
    }
    const bool is_sure = (least + 1 < count && steps[least + 1] == steps[least]) ||
                         steps[least] == recording->info.layout.samples;
    *step = !is_sure && packets > 0 && median % packets == 0 ? packets : steps[least];
    free(steps);
    return TP_OK;
}

/* Ends the recording at a step that is no gap. */
static tp_status find_gaps(tp_recording *recording, int64_t step, tp_error *error)
{
    tp_recording_info *info = &recording->info;
    for (size_t i = 1; i < recording->span_count; i++) {
        tp_span *span = &recording->spans[i];
        const int64_t before = span[-1].pktidx, missing = (span->pktidx - before) / step - 1;
        const bool is_whole = (span->pktidx - before) % step == 0;
        if (!is_whole || missing > TP_MAX_GAP_BLOCKS) {
            recording->span_count = i;
            return tp_fail(error, TP_ERR_FORMAT,
                           "%s: PKTIDX jumps from %" PRId64 " to %" PRId64 " before byte %zu, "
                           "expected whole steps of %" PRId64 ", and at most %d missing blocks",
                           info->paths[span->file], before, span->pktidx, span->at, step,
                           (int)TP_MAX_GAP_BLOCKS);
        }
        if (missing > 0) {
            recording->gaps[info->gap_count++] =
                (tp_gap){(int64_t)i + info->missing_blocks, missing};
            info->missing_blocks += missing;
            span->missing = missing * span->block_samples;
        }
    }
    return TP_OK;
}

static long double value_or(const tp_guppi_header *header, tp_guppi_key key, long double absent)
{
    return isnan(header->values[key]) ? absent : header->values[key];
}

static void describe(const tp_guppi_header *first, tp_recording_info *info)
{
    const long double *values = first->values;
    info->antennas = (int)values[TP_GUPPI_NANTS];
    info->is_conjugated = values[TP_GUPPI_OBSBW] < 0;
    info->overlap = (int64_t)value_or(first, TP_GUPPI_OVERLAP, 0);
    const int channels = info->layout.channels / info->antennas;
    const long double band = value_or(first, TP_GUPPI_OBSBW, values[TP_GUPPI_CHAN_BW] * channels);
    info->channel_step_mhz = (double)(band / channels);
    info->first_channel_mhz = (double)(values[TP_GUPPI_OBSFREQ] - (band - band / channels) / 2);
    info->sample_s = (double)values[TP_GUPPI_TBIN];
    const long double seconds = values[TP_GUPPI_STT_SMJD] + value_or(first, TP_GUPPI_STT_OFFS, 0);
    info->scan_start_mjd = (double)(values[TP_GUPPI_STT_IMJD] + seconds / 86400);
}

static tp_status place_in_time(const scan *state, tp_error *error)
{
    tp_recording *recording = state->recording;
    tp_recording_info *info = &recording->info;
    const tp_guppi_header *first = &state->first;
    int64_t step = (int64_t)first->values[TP_GUPPI_PIPERBLK];
    recording->gaps = calloc(recording->span_count, sizeof *recording->gaps);
    info->gaps = recording->gaps;
    if (!recording->gaps || (step == 0 && infer_step(state, &step, error) != TP_OK)) {
        recording->span_count = 0;
        return tp_name_file(tp_out_of_memory(error), info->paths[0], error);
    }
    const long double late = first->values[TP_GUPPI_PKTIDX] - value_or(first, TP_GUPPI_PKTSTART, 0);
    const double block_s = (double)(info->layout.samples - info->overlap) * info->sample_s;
    if (late == 0 || step > 0) {
        info->first_sample_s = late == 0 ? 0 : (double)(late / step) * block_s;
    }
    return step > 0 ? find_gaps(recording, step, error) : TP_OK;
}

tp_status tp_guppi_scan(tp_recording *recording, bool ignores_pktidx, tp_error *error)
{
    scan state = {recording, .ignores_pktidx = ignores_pktidx};
    tp_status status = TP_OK;
    for (int i = 0; status == TP_OK && i < recording->info.path_count; i++) {
        status = scan_file(&state, i, error);
    }
    if (recording->span_count == 0) {
        return status;
    }
    describe(&state.first, &recording->info);
    if (ignores_pktidx || isnan(state.first.values[TP_GUPPI_PKTIDX])) {
        return status;
    }
    /* What this finds lies before whatever ended the scan. */
    const tp_status earlier = place_in_time(&state, error);
    return earlier ? earlier : status;
}
