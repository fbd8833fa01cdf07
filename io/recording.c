/* Finding a recording's files, and reading its blocks. */
#include <errno.h>
#include <glob.h>
#include <inttypes.h>
#include <limits.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "io/guppi_header.h"
#include "io/recording_state.h"

/* What one thread reads at a time. */
enum { PIECE_BYTES = 1 << 20 };

static const char numbered[] = ".[0-9][0-9][0-9][0-9].raw";

/* The length of STEM in STEM.NNNN.raw, or else of the whole path. */
static size_t stem_length(const char *path)
{
    const size_t length = strlen(path), tail = strlen(".0000.raw");
    const char *end = path + (length > tail ? length - tail : 0);
    const bool is_numbered = length > tail && *end == '.' && strspn(end + 1, "0123456789") == 4 &&
                             !strcmp(end + 5, ".raw");
    return is_numbered ? length - tail : length;
}

/* Lists STEM.NNNN.raw from `path` on, if it has that form or is no file. Returns their number. */
static int list_numbered(const char *path, tp_recording *recording)
{
    const size_t length = stem_length(path);
    const bool is_stem = path[length] == '\0';
    if (is_stem == (access(path, F_OK) == 0) || length > PATH_MAX) {
        return 0;
    }
    char pattern[2 * PATH_MAX + sizeof numbered], *end = pattern;
    for (size_t i = 0; i < length; i++) {
        if (strchr("*?[\\", path[i])) {
            *end++ = '\\';
        }
        *end++ = path[i];
    }
    memcpy(end, numbered, sizeof numbered);
    glob_t found = {0};
    int count = 0;
    const size_t found_count = glob(pattern, 0, NULL, &found) == 0 ? found.gl_pathc : 0;
    recording->paths = found_count ? calloc(found_count, sizeof *recording->paths) : NULL;
    for (size_t i = 0; recording->paths && i < found_count; i++) {
        const char *file = found.gl_pathv[i];
        if (is_stem || strcmp(file + stem_length(file), path + length) >= 0) {
            recording->paths[count++] = strdup(file);
        }
    }
    globfree(&found);
    return count;
}

static tp_status list_files(const char *const *paths, int count, bool follows,
                            tp_recording *recording, tp_error *error)
{
    tp_recording_info *info = &recording->info;
    info->path_count = follows && count == 1 ? list_numbered(paths[0], recording) : 0;
    if (info->path_count == 0) {
        free(recording->paths);
        recording->paths = calloc(count, sizeof *recording->paths);
        for (int i = 0; recording->paths && i < count; i++) {
            recording->paths[info->path_count++] = strdup(paths[i]);
        }
    }
    info->paths = (const char *const *)recording->paths;
    bool is_whole = recording->paths != NULL;
    for (int i = 0; is_whole && i < info->path_count; i++) {
        is_whole = recording->paths[i] != NULL;
    }
    return is_whole ? TP_OK : tp_name_file(tp_out_of_memory(error), paths[0], error);
}

tp_status tp_add_span(tp_recording *recording, tp_span span, size_t bytes, tp_error *error)
{
    const tp_block_layout *layout = &recording->info.layout;
    const size_t block_bytes = span.block_samples * tp_time_bytes(layout);
    const size_t row_bytes = block_bytes / layout->channels, rest = bytes % block_bytes;
    /* A block that is cut short is good as far as its last channel goes. */
    const size_t last_row = rest > block_bytes - row_bytes ? rest - (block_bytes - row_bytes) : 0;
    span.samples = (int64_t)((bytes - rest + last_row * layout->channels) / tp_time_bytes(layout));
    if (recording->span_count == recording->span_capacity) {
        const size_t capacity = 2 * recording->span_capacity + 16;
        tp_span *spans = realloc(recording->spans, capacity * sizeof *spans);
        if (!spans) {
            return tp_out_of_memory(error);
        }
        recording->spans = spans;
        recording->span_capacity = capacity;
    }
    recording->spans[recording->span_count++] = span;
    if (rest != 0) {
        return tp_fail(error, TP_ERR_FORMAT,
                       "the file is truncated: its last block has %zu bytes, expected %zu", rest,
                       block_bytes);
    }
    return TP_OK;
}

static tp_status add_flat_file(tp_recording *recording, int file, const tp_input *input,
                               tp_error *error)
{
    const tp_block_layout *layout = &recording->info.layout;
    const size_t unit = tp_time_bytes(layout);
    tp_guppi_header header;
    if (tp_guppi_starts_at(input, 0) && tp_guppi_read_header(input, 0, &header, NULL) == TP_OK) {
        return tp_fail(error, TP_ERR_FORMAT, "found a GUPPI RAW header, expected samples alone");
    }
    tp_span span = {file, .block_samples = layout->samples};
    if (layout->samples == 0 && input->bytes % unit != 0 && layout->channels > 1) {
        return tp_fail(error, TP_ERR_FORMAT,
                       "the file is truncated, or of another shape: found %zu bytes, expected a "
                       "multiple of %zu",
                       input->bytes, unit);
    }
    if (layout->samples == 0) {
        span.block_samples = (int64_t)((input->bytes + unit - 1) / unit);
    }
    return tp_add_span(recording, span, input->bytes, error);
}

static tp_status scan_flat(tp_recording *recording, tp_block_layout layout, tp_error *error)
{
    layout.bits = layout.bits ? layout.bits : 8;
    if (layout.channels < 1 || layout.channels > TP_MAX_COARSE_CHANNELS ||
        (layout.polarisations != 1 && layout.polarisations != 2) ||
        (layout.bits != 4 && layout.bits != 8 && layout.bits != 16) || layout.samples < 0 ||
        layout.samples > INT64_C(1) << 36) {
        return tp_fail(error, TP_ERR_ARGUMENT,
                       "%s: found %d channels, %d polarisations, %d bits and %" PRId64
                       " samples, expected 1 to 2^20; 1 or 2; 4, 8 or 16; and 0 to 2^36",
                       recording->paths[0], layout.channels, layout.polarisations, layout.bits,
                       layout.samples);
    }
    recording->info.layout = layout;
    tp_status status = TP_OK;
    for (int i = 0; status == TP_OK && i < recording->info.path_count; i++) {
        tp_input input;
        status = tp_input_open(recording->paths[i], &input, error);
        status = status ? status : add_flat_file(recording, i, &input, error);
        tp_input_close(&input);
        tp_name_file(status, recording->paths[i], error);
    }
    return status;
}

tp_status tp_recording_open(const char *const *paths, int path_count,
                            const tp_recording_options *options, tp_recording **recording,
                            tp_error *error)
{
    *recording = NULL;
    if (path_count < 1) {
        return tp_fail(error, TP_ERR_ARGUMENT, "found %d files, expected 1 or more", path_count);
    }
    tp_recording *opened = calloc(1, sizeof *opened);
    if (!opened) {
        return tp_name_file(tp_out_of_memory(error), paths[0], error);
    }
    const tp_recording_options wanted = options ? *options : (tp_recording_options){0};
    const bool is_flat = wanted.flat.channels != 0;
    tp_recording_info *info = &opened->info;
    info->antennas = 1;
    info->first_channel_mhz = info->channel_step_mhz = info->sample_s = NAN;
    info->scan_start_mjd = info->first_sample_s = NAN;
    tp_error *reason = &info->fault_reason;
    info->fault = list_files(paths, path_count, !is_flat && !wanted.is_one_file, opened, reason);
    if (info->fault == TP_OK) {
        info->fault = is_flat ? scan_flat(opened, wanted.flat, reason)
                              : tp_guppi_scan(opened, wanted.ignores_pktidx, reason);
    }
    info->time_bytes = tp_time_bytes(&info->layout);
    for (size_t i = 0; i < opened->span_count; i++) {
        info->samples += opened->spans[i].missing + opened->spans[i].samples;
    }
    if (info->samples == 0) {
        const tp_status status = tp_fail(error, info->fault, "%s", reason->message);
        tp_recording_close(opened);
        return status;
    }
    *recording = opened;
    return TP_OK;
}

const tp_recording_info *tp_recording_describe(const tp_recording *recording)
{
    return &recording->info;
}

/* Returns 0, an errno, or -1 at the end of the file. */
static int read_at(int fd, char *data, size_t bytes, size_t at)
{
    for (size_t done = 0; done < bytes;) {
        const ssize_t count = pread(fd, data + done, bytes - done, (off_t)(at + done));
        if (count <= 0) {
            return count < 0 ? errno : -1;
        }
        done += (size_t)count;
    }
    return 0;
}

/* Packs rows that lie `pitch` apart. One thread cannot copy as fast as a GPU works. */
static tp_status read_rows(int fd, size_t at, size_t pitch, size_t rows, size_t row_bytes,
                           char *buffer, tp_error *error)
{
    if (row_bytes == pitch) {
        row_bytes *= rows;
        rows = 1;
    }
    const size_t pieces = (row_bytes + PIECE_BYTES - 1) / PIECE_BYTES;
    int lowest = 0, highest = 0;
#pragma omp parallel for reduction(min : lowest) reduction(max : highest) if (rows * pieces > 1)
    for (size_t i = 0; i < rows * pieces; i++) {
        const size_t row = i / pieces, start = i % pieces * PIECE_BYTES, left = row_bytes - start;
        const int result =
            read_at(fd, buffer + row * row_bytes + start, left < PIECE_BYTES ? left : PIECE_BYTES,
                    at + row * pitch + start);
        lowest = result < lowest ? result : lowest;
        highest = result > highest ? result : highest;
    }
    if (highest > 0) {
        return tp_fail(error, TP_ERR_FILE, "cannot read: %s", strerror(highest));
    }
    return lowest ? tp_fail(error, TP_ERR_FORMAT, "the file was truncated while it was being read")
                  : TP_OK;
}

static tp_status read_span(tp_recording *recording, const tp_span *span, void *buffer,
                           size_t *samples, tp_error *error)
{
    const char *path = recording->paths[span->file];
    if (!recording->input.stream || recording->input_file != span->file) {
        tp_input_close(&recording->input);
        recording->input_file = span->file;
        const tp_status status = tp_input_open(path, &recording->input, error);
        if (status != TP_OK) {
            return tp_name_file(status, path, error);
        }
    }
    const size_t channels = recording->info.layout.channels;
    const size_t unit = recording->info.time_bytes / channels, pitch = span->block_samples * unit;
    const size_t done = recording->done - span->missing, within = done % span->block_samples;
    if (*samples > span->block_samples - within) {
        *samples = span->block_samples - within;
    }
    const size_t at = span->at + ((done - within) * channels + within) * unit;
    const int fd = fileno(recording->input.stream);
    return tp_name_file(read_rows(fd, at, pitch, channels, *samples * unit, buffer, error), path,
                        error);
}

tp_status tp_recording_read(tp_recording *recording, void *buffer, size_t capacity,
                            const void **block, size_t *samples, tp_error *error)
{
    *block = NULL;
    *samples = 0;
    if (!buffer || capacity == 0) {
        return tp_fail(error, TP_ERR_ARGUMENT, "the buffer has no room, expected 1 sample or more");
    }
    for (; recording->span < recording->span_count; recording->span++, recording->done = 0) {
        const tp_span *span = &recording->spans[recording->span];
        const bool is_missing = recording->done < span->missing;
        size_t count = span->missing + (is_missing ? 0 : span->samples) - recording->done;
        if (count == 0) {
            continue;
        }
        count = count < capacity ? count : capacity;
        const tp_status status =
            is_missing ? TP_OK : read_span(recording, span, buffer, &count, error);
        if (status == TP_OK) {
            *block = is_missing ? NULL : buffer;
            *samples = count;
            recording->done += (int64_t)count;
        }
        return status;
    }
    return TP_OK;
}

void tp_recording_close(tp_recording *recording)
{
    if (!recording) {
        return;
    }
    tp_input_close(&recording->input);
    for (int i = 0; i < recording->info.path_count; i++) {
        free(recording->paths[i]);
    }
    free(recording->paths);
    free(recording->spans);
    free(recording->gaps);
    free(recording);
}
