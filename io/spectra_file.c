#include "tileproc/io/spectra_file.h"

#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "io/input.h"
#include "io/npy.h"
#include "io/output.h"

/* Four sides within the limits always make a header of this length. */
enum { HEADER_BYTES = 128 };
/* Rows are put together in memory, this much at a time. */
enum { BAND_BYTES = 64 << 20 };

/* The array is rows of consecutive spectra: one row for powers, and one a bin for voltages. Those
 * can be millions, and a few bytes added to each would rewrite the whole file every time. So their
 * deliveries queue behind the array's place, and are sorted into it at the end. */
struct tp_spectra_file {
    tp_folder *folder;
    FILE *stream; /* NULL once it is finished. */
    tp_spectra_shape shape;
    size_t planned, rows, entry_bytes;
    size_t *counts; /* The spectra of each queued delivery. */
    size_t queued, capacity, largest_count;
    char name[];
};

void tp_spectra_sides(const tp_spectra_shape *shape, size_t sides[4])
{
    const size_t powers[] = {shape->spectra, shape->planes, shape->channels, shape->bins};
    const size_t voltages[] = {shape->channels, shape->bins, shape->spectra, shape->planes / 2};
    memcpy(sides, shape->is_voltage ? voltages : powers, sizeof powers);
}

static size_t file_bytes(const tp_spectra_file *file, size_t spectra)
{
    return HEADER_BYTES + file->rows * spectra * file->entry_bytes;
}

/* Where the delivery goes that starts with this spectrum. */
static size_t delivery_at(const tp_spectra_file *file, size_t spectrum)
{
    return file_bytes(file, spectrum + (file->rows > 1 ? file->planned : 0));
}

static tp_status check_shape(const tp_spectra_shape *shape, tp_error *error)
{
    const bool has_planes =
        shape->planes == 2 || shape->planes == 4 || (shape->planes == 1 && !shape->is_voltage);
    if (!has_planes || shape->channels < 1 || shape->channels > TP_MAX_COARSE_CHANNELS ||
        shape->bins < 1 || shape->bins > TP_MAX_FFT_LENGTH ||
        (double)shape->spectra * shape->planes * shape->channels * shape->bins > 1e18) {
        return tp_fail(error, TP_ERR_ARGUMENT,
                       "found %zu spectra of %d planes, %d channels and %d bins, expected a "
                       "spectrometer's product of at most 1e18 values",
                       shape->spectra, shape->planes, shape->channels, shape->bins);
    }
    return TP_OK;
}

static tp_status reserve(const tp_spectra_file *file, tp_error *error)
{
    const size_t bytes = delivery_at(file, file->planned);
    setvbuf(file->stream, NULL, _IONBF, 0); /* so that a write fails at once, or not at all */
    const int cause = posix_fallocate(fileno(file->stream), 0, (off_t)bytes);
    if (cause != 0) {
        tp_fail(error, TP_ERR_FILE, "cannot write %zu bytes: %s", bytes, strerror(cause));
    }
    return tp_folder_name_file(file->folder, cause ? TP_ERR_FILE : TP_OK, file->name, error);
}

tp_status tp_spectra_file_create(tp_folder *folder, const char *name, const tp_spectra_shape *shape,
                                 tp_spectra_file **file, tp_error *error)
{
    *file = NULL;
    tp_status status = tp_folder_name_file(folder, check_shape(shape, error), name, error);
    if (status != TP_OK) {
        return status;
    }
    tp_spectra_file *created = calloc(1, sizeof *created + strlen(name) + 1);
    if (!created) {
        return tp_folder_name_file(folder, tp_out_of_memory(error), name, error);
    }
    const size_t bins = (size_t)shape->channels * shape->bins;
    created->folder = folder;
    created->shape = *shape;
    created->shape.spectra = 0;
    created->planned = shape->spectra;
    created->rows = shape->is_voltage ? bins : 1;
    created->entry_bytes = bins / created->rows * shape->planes * sizeof(float);
    memcpy(created->name, name, strlen(name) + 1);
    status = tp_folder_begin(folder, name, &created->stream, error);
    status = status ? status : reserve(created, error);
    if (status != TP_OK) {
        tp_spectra_file_destroy(created);
        return status;
    }
    *file = created;
    return TP_OK;
}

static bool write_at(const tp_spectra_file *file, const void *data, size_t bytes, size_t at)
{
    const bool is_written =
        fseeko(file->stream, (off_t)at, SEEK_SET) == 0 && fwrite(data, bytes, 1, file->stream) == 1;
    clearerr(file->stream);
    return is_written;
}

static tp_status note_delivery(tp_spectra_file *file, size_t count, tp_error *error)
{
    if (file->queued == file->capacity) {
        const size_t capacity = 2 * file->capacity + 64;
        size_t *counts = realloc(file->counts, capacity * sizeof *counts);
        if (!counts) {
            return tp_out_of_memory(error);
        }
        file->counts = counts;
        file->capacity = capacity;
    }
    file->counts[file->queued++] = count;
    file->largest_count = count > file->largest_count ? count : file->largest_count;
    return TP_OK;
}

/* Moves `rows` rows from the queue to their place. Without `band` it is one, of any length. */
static bool sort_band(const tp_spectra_file *file, size_t first, size_t rows, char *piece,
                      char *band)
{
    const size_t row_bytes = file->shape.spectra * file->entry_bytes;
    const size_t band_at = HEADER_BYTES + first * row_bytes;
    for (size_t i = 0, spectrum = 0; i < file->queued; spectrum += file->counts[i++]) {
        const size_t bytes = file->counts[i] * file->entry_bytes;
        const size_t column = spectrum * file->entry_bytes;
        const off_t at = (off_t)(delivery_at(file, spectrum) + first * bytes);
        if (fseeko(file->stream, at, SEEK_SET) != 0 ||
            fread(piece, bytes, rows, file->stream) != rows ||
            (!band && !write_at(file, piece, bytes, band_at + column))) {
            return false;
        }
        for (size_t row = 0; band && row < rows; row++) {
            memcpy(band + row * row_bytes + column, piece + row * bytes, bytes);
        }
    }
    return !band || write_at(file, band, rows * row_bytes, band_at);
}

static tp_status sort_queue(const tp_spectra_file *file, tp_error *error)
{
    const size_t row_bytes = file->shape.spectra * file->entry_bytes;
    size_t step = row_bytes < BAND_BYTES ? BAND_BYTES / row_bytes : 1;
    step = step < file->rows ? step : file->rows;
    char *piece = calloc(step, file->largest_count * file->entry_bytes);
    char *band = step > 1 ? calloc(step, row_bytes) : NULL;
    tp_status status = piece && (band || step <= 1) ? TP_OK : tp_out_of_memory(error);
    for (size_t first = 0; status == TP_OK && first < file->rows; first += step) {
        const size_t rows = file->rows - first < step ? file->rows - first : step;
        status = sort_band(file, first, rows, piece, band) ? TP_OK : tp_cannot_write(error);
    }
    free(piece);
    free(band);
    return status;
}

static tp_status check_room(const tp_spectra_file *file, size_t count, tp_error *error)
{
    if (!file->stream) {
        return tp_fail(error, TP_ERR_ARGUMENT, "it is finished already");
    }
    if (count > file->planned - file->shape.spectra) {
        return tp_fail(error, TP_ERR_ARGUMENT, "found %zu more spectra, expected at most %zu",
                       count, file->planned - file->shape.spectra);
    }
    return TP_OK;
}

tp_status tp_spectra_file_add(tp_spectra_file *file, const float *spectra, size_t count,
                              tp_error *error)
{
    tp_status status = check_room(file, count, error);
    if (status == TP_OK && count > 0) {
        const size_t bytes = file->rows * count * file->entry_bytes;
        if (!write_at(file, spectra, bytes, delivery_at(file, file->shape.spectra))) {
            status = tp_cannot_write(error);
        } else if (file->rows > 1) {
            status = note_delivery(file, count, error);
        }
        file->shape.spectra += status == TP_OK ? count : 0;
    }
    return tp_folder_name_file(file->folder, status, file->name, error);
}

tp_status tp_spectra_file_finish(tp_spectra_file *file, tp_error *error)
{
    tp_status status = check_room(file, 0, error);
    if (status != TP_OK) {
        return tp_folder_name_file(file->folder, status, file->name, error);
    }
    status = file->queued > 0 ? sort_queue(file, error) : TP_OK;
    const off_t bytes = (off_t)file_bytes(file, file->shape.spectra);
    if (status == TP_OK && ftruncate(fileno(file->stream), bytes) != 0) {
        status = tp_cannot_write(error);
    }
    rewind(file->stream);
    size_t sides[4];
    tp_spectra_sides(&file->shape, sides);
    tp_put_npy_header(file->stream, file->shape.is_voltage ? "<c8" : "<f4", sides, 4);
    status = tp_folder_end(file->folder, file->name, file->stream, status, error);
    file->stream = NULL;
    return status;
}

tp_spectra_shape tp_spectra_file_shape(const tp_spectra_file *file)
{
    return file->shape;
}

void tp_spectra_file_destroy(tp_spectra_file *file)
{
    if (!file) {
        return;
    }
    if (file->stream) {
        fclose(file->stream);
    }
    free(file->counts);
    free(file);
}
