#include "app/taps/files.h"

#include <errno.h>
#include <inttypes.h>
#include <math.h>
#include <string.h>
#include <sys/stat.h>

static const char header[] = "channel,epoch,first_sample,shift_chips,re,im,magnitude";

static tp_status file_fault(const char *path, const char *action, tp_error *error)
{
    return tp_fail(error, TP_ERR_FILE, "%s: cannot %s: %s", path ? path : "standard output", action,
                   strerror(errno));
}

tp_status taps_open_recording(const taps_request *request, FILE **stream, tp_error *error)
{
    *stream = strcmp(request->path, "-") == 0 ? stdin : fopen(request->path, "rbe");
    struct stat info;
    if (!*stream || fstat(fileno(*stream), &info) != 0) {
        return file_fault(request->path, "open", error);
    }
    const int64_t sample_bytes = (int64_t)tp_iq_bytes(request->type);
    int64_t skip = request->start * sample_bytes;
    if (S_ISREG(info.st_mode)) {
        if (info.st_size / sample_bytes < request->start + request->epoch_samples) {
            return tp_fail(error, TP_ERR_FORMAT,
                           "%s: the recording is too short or truncated: found %" PRId64
                           " samples, expected an epoch of %d from sample %" PRId64,
                           request->path, (int64_t)info.st_size / sample_bytes,
                           request->epoch_samples, request->start);
        }
        return fseeko(*stream, skip, SEEK_CUR) ? file_fault(request->path, "seek", error) : TP_OK;
    }
    for (size_t passed = 1; skip > 0 && passed; skip -= (int64_t)passed) {
        char unused[BUFSIZ];
        passed = fread(unused, 1, skip < BUFSIZ ? (size_t)skip : BUFSIZ, *stream);
    }
    return TP_OK;
}

tp_status taps_check_samples(const taps_request *request, const void *data, size_t bytes,
                             tp_error *error)
{
    enum { LONGEST_MARK = 12, CHECKED_FLOATS = 1 << 16 };
    const char *start = data;
    if (bytes >= LONGEST_MARK &&
        (!memcmp(start, "\x93NUMPY", 6) || !memcmp(start + 8, "WAVE", 4))) {
        return tp_fail(error, TP_ERR_FORMAT, "%s: found a %s file, expected no header",
                       request->path, *start == 'R' ? "WAV" : ".npy");
    }
    /* Integers that are read as floats have exponents that no signal has. */
    size_t checked = 0, strange = 0;
    for (; request->is_type_assumed && checked < CHECKED_FLOATS && checked < bytes / 4; checked++) {
        const float size = fabsf(((const float *)data)[checked]);
        strange += size != 0 && !(size > 1e-30f && size < 1e30f);
    }
    if (strange > checked / 20) {
        return tp_fail(error, TP_ERR_FORMAT,
                       "%s: the samples do not look like complex float32; give their type with "
                       "--samples",
                       request->path);
    }
    return TP_OK;
}

static bool may_replace(const char *path)
{
    struct stat info;
    if (stat(path, &info) != 0 || !S_ISREG(info.st_mode) || info.st_size == 0) {
        return true;
    }
    char line[sizeof header + 1] = "";
    FILE *stream = fopen(path, "rbe");
    const bool has_line = stream && fgets(line, sizeof line, stream);
    if (stream) {
        fclose(stream);
    }
    line[strcspn(line, "\n")] = '\0';
    return has_line && strcmp(line, header) == 0;
}

tp_status taps_open_csv(const taps_request *request, FILE **stream, tp_error *error)
{
    const char *path = request->output_path;
    if (path && !may_replace(path)) {
        return tp_fail(
            error, TP_ERR_FILE,
            "%s: found a file that taps did not write; remove it, or choose another name", path);
    }
    *stream = path ? fopen(path, "we") : stdout;
    if (!*stream) {
        return file_fault(path, "create", error);
    }
    fprintf(*stream, "%s\n", header);
    return TP_OK;
}

tp_status taps_write_csv(const taps_request *request, FILE *stream, int64_t first_epoch,
                         size_t epoch_count, const float *sums, tp_error *error)
{
    enum { PAGE_ROWS = 256, ROW_BYTES = 160 };
    const taps_list *shifts = &request->lists[TAPS_SHIFTS];
    const size_t taps = shifts->count, channels = request->channel_count;
    const size_t rows = epoch_count * channels * taps;
    int cause = 0;
#pragma omp parallel for ordered schedule(static, 1) if (rows > PAGE_ROWS)
    for (size_t first = 0; first < rows; first += PAGE_ROWS) {
        char page[PAGE_ROWS * ROW_BYTES];
        size_t length = 0;
        for (size_t row = first; row < first + PAGE_ROWS && row < rows; row++) {
            const int64_t epoch = first_epoch + (int64_t)(row / taps / channels);
            const double re = sums[2 * row], im = sums[2 * row + 1];
            length += snprintf(
                page + length, ROW_BYTES, "%zu,%" PRId64 ",%" PRId64 ",%.15g,%.9g,%.9g,%.9g\n",
                row / taps % channels, epoch, request->start + epoch * request->epoch_samples,
                shifts->values[row % taps], re, im, sqrt(re * re + im * im));
        }
#pragma omp ordered
        if (!cause && fwrite(page, 1, length, stream) != length) {
            cause = errno;
        }
    }
    errno = cause;
    return cause || fflush(stream) ? file_fault(request->output_path, "write", error) : TP_OK;
}
