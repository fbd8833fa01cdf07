/* Reads the dumps: little-endian float32, with no header. */
#include "tileproc/io/elphel.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "io/elphel_case.h"
#include "io/input.h"
#include "tileproc/io/kernel_file.h"

typedef struct dump_reader {
    const char *folder;
    tp_elphel_dump *dump;
    tp_error *error;
} dump_reader;

/* A file holds [rows][columns][floats]. */
typedef struct dump_shape {
    const char *suffix, *elements;
    int columns, rows, floats;
} dump_shape;

static tp_status read_floats(const tp_input *input, const dump_reader *reader, dump_shape shape,
                             float **values)
{
    const size_t count = (size_t)shape.columns * shape.rows * shape.floats;
    if (input->bytes != count * sizeof(float)) {
        return tp_fail(reader->error, TP_ERR_FORMAT,
                       "found %zu bytes, expected %zu for %dx%d %s (%s)", input->bytes,
                       count * sizeof(float), shape.columns, shape.rows, shape.elements,
                       reader->dump->has_case_file ? "by case.json" : "as there is no case.json");
    }
    return tp_elphel_read_finite(input, false, values, reader->error);
}

/* Gives an array for the caller to free, or NULL with the failure in `status`. */
static float *read_file(const dump_reader *reader, int camera, dump_shape shape, tp_status *status)
{
    tp_elphel_dump *dump = reader->dump;
    char *path = tp_format("%s%s%s_chn%d%s", reader->folder, tp_separator(reader->folder),
                           dump->prefix, camera, shape.suffix);
    if (!path) {
        *status = tp_name_file(tp_out_of_memory(reader->error), reader->folder, reader->error);
        return NULL;
    }
    dump->input_paths[dump->input_count++] = path;
    float *values = NULL;
    tp_input input;
    *status = tp_input_open(path, &input, reader->error);
    if (*status == TP_OK) {
        *status = read_floats(&input, reader, shape, &values);
    }
    tp_input_close(&input);
    if (tp_name_file(*status, path, reader->error) != TP_OK) {
        free(values);
        return NULL;
    }
    return values;
}

static tp_status read_view(const dump_reader *reader, int camera)
{
    const tp_rig *rig = &reader->dump->rig;
    const dump_shape shape = {".bayer", "pixels", rig->width, rig->height, 1};
    tp_status status;
    reader->dump->views[camera] = (tp_image){
        read_file(reader, camera, shape, &status), rig->width, rig->height, 1, TP_PIXEL_F32, 0};
    return status;
}

static tp_status read_centres(const dump_reader *reader, int camera)
{
    tp_elphel_dump *dump = reader->dump;
    const dump_shape shape = {".portsxy", "tiles", dump->rig.width / TP_TILE_STEP,
                              dump->rig.height / TP_TILE_STEP, 2};
    tp_status status;
    float *centres = read_file(reader, camera, shape, &status);
    if (centres) {
        memcpy(dump->centres_px + camera * dump->tile_count * 2, centres,
               dump->tile_count * 2 * sizeof *centres);
    }
    free(centres);
    return status;
}

static tp_status read_spectra(const dump_reader *reader, int camera)
{
    tp_kernels *kernels = &reader->dump->rig.cameras[camera].kernels;
    const int colours = tp_sensor_colours(reader->dump->rig.sensor);
    const dump_shape shape = {"_transposed.kernel", colours == 3 ? "colour nodes" : "mono nodes",
                              kernels->columns, kernels->rows, colours * TP_TILE_FLOATS};
    tp_status status;
    float *spectra = read_file(reader, camera, shape, &status);
    if (spectra && colours == 3) {
        const size_t nodes = (size_t)shape.columns * shape.rows;
        tp_elphel_order_spectra(spectra, nodes, colours);
        tp_elphel_remove_bayer_gains(spectra, nodes);
    }
    kernels->spectra = spectra;
    return status;
}

static tp_status read_offsets(const dump_reader *reader, int camera)
{
    tp_kernels *kernels = &reader->dump->rig.cameras[camera].kernels;
    const int colours = tp_sensor_colours(reader->dump->rig.sensor);
    const dump_shape shape = {"_transposed.kernel_offsets",
                              colours == 3 ? "colour nodes" : "mono nodes", kernels->columns,
                              kernels->rows, colours * TP_ELPHEL_OFFSET_FLOATS};
    tp_status status;
    float *records = read_file(reader, camera, shape, &status);
    if (!records) {
        return status;
    }
    kernels->offsets = tp_elphel_offsets(records, (size_t)shape.columns * shape.rows, colours);
    free(records);
    return kernels->offsets
               ? TP_OK
               : tp_name_file(tp_out_of_memory(reader->error), reader->folder, reader->error);
}

static tp_status list_tiles(tp_elphel_dump *dump, tp_error *error)
{
    const int columns = dump->rig.width / TP_TILE_STEP, rows = dump->rig.height / TP_TILE_STEP;
    dump->tile_count = (size_t)columns * rows;
    dump->tiles = malloc(dump->tile_count * sizeof *dump->tiles);
    dump->centres_px = malloc(dump->rig.camera_count * dump->tile_count * 2 * sizeof(float));
    if (!dump->tiles || !dump->centres_px) {
        return tp_out_of_memory(error);
    }
    for (int i = 0; i < columns * rows; i++) {
        dump->tiles[i] = (tp_tile){i % columns, i / columns};
    }
    return TP_OK;
}

/* A link that leads nowhere counts, so that it is reported and not passed over. */
static bool has_entry(const char *folder, const char *name)
{
    char *path = tp_format("%s/%s", folder, name);
    struct stat info;
    const bool missing = path && lstat(path, &info) != 0 && errno == ENOENT;
    free(path);
    return !missing;
}

static tp_status choose_prefix(const dump_reader *reader, const char *prefix)
{
    struct stat info;
    if (stat(reader->folder, &info) != 0) {
        return tp_fail(reader->error, TP_ERR_FILE, "%s", strerror(errno));
    }
    if (!S_ISDIR(info.st_mode)) {
        return tp_fail(reader->error, TP_ERR_FILE, "found a file, expected a folder of dumps");
    }
    if (prefix && strcmp(prefix, "main") != 0 && strcmp(prefix, "aux") != 0) {
        return tp_fail(reader->error, TP_ERR_ARGUMENT, "the prefix is \"%s\", expected main or aux",
                       prefix);
    }
    const bool aux = prefix ? strcmp(prefix, "aux") == 0
                            : !has_entry(reader->folder, "main_chn0.bayer") &&
                                  has_entry(reader->folder, "aux_chn0.bayer");
    reader->dump->prefix = aux ? "aux" : "main";
    return TP_OK;
}

static tp_status read_case(const dump_reader *reader)
{
    tp_elphel_dump *dump = reader->dump;
    dump->has_case_file = has_entry(reader->folder, "case.json");
    if (!dump->has_case_file) {
        return tp_read_elphel_case(NULL, dump, reader->error);
    }
    char *path = tp_format("%s%scase.json", reader->folder, tp_separator(reader->folder));
    if (!path) {
        return tp_name_file(tp_out_of_memory(reader->error), reader->folder, reader->error);
    }
    dump->input_paths[dump->input_count++] = path;
    return tp_read_elphel_case(path, dump, reader->error);
}

tp_status tp_read_elphel(const char *path, const char *prefix, tp_elphel_dump *dump,
                         tp_error *error)
{
    static tp_status (*const parts[])(const dump_reader *, int) = {read_view, read_centres,
                                                                   read_offsets, read_spectra};
    *dump = (tp_elphel_dump){0};
    const dump_reader reader = {path, dump, error};
    tp_status status = tp_name_file(choose_prefix(&reader, prefix), path, error);
    if (status == TP_OK) {
        status = read_case(&reader);
    }
    if (status == TP_OK) {
        status = tp_name_file(list_tiles(dump, error), path, error);
    }
    for (size_t part = 0; part < sizeof parts / sizeof *parts; part++) {
        for (int camera = 0; status == TP_OK && camera < dump->rig.camera_count; camera++) {
            status = parts[part](&reader, camera);
        }
    }
    if (status != TP_OK) {
        tp_elphel_dump_free(dump);
    }
    return status;
}

void tp_elphel_dump_free(tp_elphel_dump *dump)
{
    for (int camera = 0; camera < TP_MAX_CAMERAS; camera++) {
        tp_kernels_free(&dump->rig.cameras[camera].kernels);
        free((void *)dump->views[camera].pixels);
    }
    for (int i = 0; i < dump->input_count; i++) {
        free(dump->input_paths[i]);
    }
    free(dump->tiles);
    free(dump->centres_px);
    *dump = (tp_elphel_dump){0};
}

tp_job tp_elphel_job(const tp_elphel_dump *dump)
{
    const bool whole_grid =
        dump->rig.width % TP_TILE_STEP == 0 && dump->rig.height % TP_TILE_STEP == 0;
    return (tp_job){
        .views = dump->views,
        .settings = &dump->settings,
        .tiles = whole_grid ? NULL : dump->tiles,
        .tile_count = whole_grid ? 0 : dump->tile_count,
        .centres_px = dump->centres_px,
        .pairs = dump->pair_count ? dump->pairs : NULL,
        .pair_count = dump->pair_count,
        .radius = dump->radius,
    };
}
