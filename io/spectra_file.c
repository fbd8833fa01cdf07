#include "tileproc/io/spectra_file.h"

#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "io/input.h"
#include "io/npy.h"
#include "io/output.h"

/* Four sides within the limits always make a header of this length. */
enum { HEADER_BYTES = 128 };

/* The array is rows of consecutive spectra: one row for powers, and one a bin for voltages. */
struct tp_spectra_file {
    tp_folder *folder;
    FILE *stream; /* NULL once it is finished. */
    tp_spectra_shape shape;
    size_t planned, rows, entry_bytes;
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
    const size_t bytes = file_bytes(file, file->planned);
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

static bool write_at(int fd, const char *data, size_t bytes, size_t offset)
{
    for (size_t done = 0; done < bytes;) {
        const ssize_t count = pwrite(fd, data + done, bytes - done, (off_t)(offset + done));
        if (count < 0) {
            return false;
        }
        done += (size_t)count;
    }
    return true;
}

static char *map_file(const tp_spectra_file *file)
{
    return mmap(NULL, file_bytes(file, file->planned), PROT_READ | PROT_WRITE, MAP_SHARED,
                fileno(file->stream), 0);
}

/* Rows can be millions, and get a few bytes each, which is too little for a system call. */
static bool extend_rows(const tp_spectra_file *file, const char *rows, size_t bytes)
{
    char *map = map_file(file);
    if (map == MAP_FAILED) {
        return false;
    }
    char *ends = map + HEADER_BYTES + file->shape.spectra * file->entry_bytes;
#pragma omp parallel for
    for (size_t row = 0; row < file->rows; row++) {
        memcpy(ends + row * file->planned * file->entry_bytes, rows + row * bytes, bytes);
    }
    return munmap(map, file_bytes(file, file->planned)) == 0;
}

/* Gives back the room of the spectra that never came. */
static bool close_up_rows(const tp_spectra_file *file)
{
    char *map = map_file(file);
    if (map == MAP_FAILED) {
        return false;
    }
    char *array = map + HEADER_BYTES;
    const size_t bytes = file->shape.spectra * file->entry_bytes;
    for (size_t row = 1; row < file->rows; row++) {
        memmove(array + row * bytes, array + row * file->planned * file->entry_bytes, bytes);
    }
    return munmap(map, file_bytes(file, file->planned)) == 0 &&
           ftruncate(fileno(file->stream), (off_t)file_bytes(file, file->shape.spectra)) == 0;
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
        const size_t bytes = count * file->entry_bytes;
        const bool is_written = file->rows > 1
                                    ? extend_rows(file, (const char *)spectra, bytes)
                                    : write_at(fileno(file->stream), (const char *)spectra, bytes,
                                               file_bytes(file, file->shape.spectra));
        status = is_written ? TP_OK : tp_cannot_write(error);
        file->shape.spectra += is_written ? count : 0;
    }
    return tp_folder_name_file(file->folder, status, file->name, error);
}

tp_status tp_spectra_file_finish(tp_spectra_file *file, tp_error *error)
{
    tp_status status = check_room(file, 0, error);
    if (status != TP_OK) {
        return tp_folder_name_file(file->folder, status, file->name, error);
    }
    if (file->shape.spectra < file->planned && !close_up_rows(file)) {
        status = tp_cannot_write(error);
    }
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
    if (file && file->stream) {
        fclose(file->stream);
    }
    free(file);
}
