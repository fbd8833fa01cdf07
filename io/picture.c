/* Recognises a picture's format. */
#include "tileproc/io/picture.h"

#include <string.h>

#include "io/dng.h"
#include "io/frame_source.h"
#include "io/picture_codec.h"
#include "io/tiff_file.h"
#include "tileproc/io/raster.h"
#include "tileproc/rig.h"

/* `no_data` is NULL except for a raster, which is held to other limits. */
static tp_status decode_tiff(const tp_input *input, int page, const char *page_name, float *no_data,
                             tp_picture *picture, tp_error *error)
{
    tp_tiff tiff;
    tp_status status = tp_tiff_open_input(input, &tiff, error);
    /* A DNG's first page is often a thumbnail, which is no page to go to. */
    if (status == TP_OK && (page_name || page > 0 || !tp_is_dng(&tiff))) {
        status = page_name ? tp_tiff_find_page(&tiff, page_name, error)
                           : tp_tiff_go_to_page(&tiff, page, error);
    }
    if (status == TP_OK) {
        uint16_t orientation = 0;
        TIFFGetField(tiff.handle, TIFFTAG_ORIENTATION, &orientation);
        tp_note_orientation(orientation, picture);
        tiff.takes_complex = no_data && !tp_is_dng(&tiff);
        if (no_data) {
            *no_data = (float)tp_tiff_no_data(&tiff);
        }
        const int max_side = no_data ? TP_MAX_RASTER_SIDE : TP_MAX_SIDE;
        status = tp_is_dng(&tiff) ? tp_decode_dng(&tiff, picture, error)
                                  : tp_tiff_read_page(&tiff, max_side, picture, error);
    }
    tp_tiff_close(&tiff);
    return status;
}

enum { MAGIC_BYTES = 12 };

/* A shorter file leaves the rest as it is. */
static tp_status read_magic(const tp_input *input, char magic[MAGIC_BYTES], tp_error *error)
{
    enum { SHORTEST = 4 };
    const size_t bytes = input->bytes < MAGIC_BYTES ? SHORTEST : MAGIC_BYTES;
    const tp_status status = tp_input_read(input, magic, bytes, error);
    rewind(input->stream);
    return status;
}

/* The name of a format that is not read, or NULL. */
static const char *foreign_format(const char magic[MAGIC_BYTES])
{
    static const struct {
        int offset;
        const char *mark, *name;
    } formats[] = {
        {0, "BM", "a BMP"},
        {0, "GIF8", "a GIF"},
        {8, "WEBP", "a WebP"},
        {4, "jP  ", "a JPEG 2000"},
        {0, "v/1\x01", "an OpenEXR"},
        {4, "ftyp", "a HEIF, AVIF, CR3 or video"},
        {8, "CR\x02", "a Canon raw"},
        {0, "FUJIFILM", "a Fujifilm raw"},
        {0, "IIRO", "an Olympus raw"},
        {0, "IIU", "a Panasonic raw"},
    };
    for (size_t i = 0; i < sizeof formats / sizeof *formats; i++) {
        if (memcmp(magic + formats[i].offset, formats[i].mark, strlen(formats[i].mark)) == 0) {
            return formats[i].name;
        }
    }
    return NULL;
}

/* Canon's CR2 is a TIFF too, but its first page is only a preview. */
static bool is_tiff(const char magic[MAGIC_BYTES])
{
    const bool is_little = memcmp(magic, "II*", 3) == 0 || memcmp(magic, "II+", 3) == 0;
    return memcmp(magic, "MM", 2) == 0 || (is_little && memcmp(magic + 4, "\x10\0\0\0CR", 6) != 0);
}

static tp_status decode_any(const tp_input *input, const tp_frame_source *source, float *no_data,
                            tp_picture *picture, tp_error *error)
{
    const bool is_headerless = source->layout.width != 0;
    char magic[MAGIC_BYTES] = "";
    const tp_status status = is_headerless ? TP_OK : read_magic(input, magic, error);
    if (status != TP_OK) {
        return status;
    }
    if (is_tiff(magic)) {
        return decode_tiff(input, source->page, NULL, no_data, picture, error);
    }
    if (source->page != 0) {
        return tp_fail(error, TP_ERR_FORMAT, "page %d was asked for, but only a TIFF has pages",
                       source->page);
    }
    if (is_headerless) {
        return tp_decode_headerless(input, &source->layout, picture, error);
    }
    if (memcmp(magic, "\x89PNG", 4) == 0) {
        return tp_decode_png(input, picture, error);
    }
    if (magic[0] == 'P' && magic[1] >= '1' && magic[1] <= '7') {
        return tp_decode_pnm(input, picture, error);
    }
    if (magic[0] == 'P' && (magic[1] == 'f' || magic[1] == 'F')) {
        return tp_decode_pfm(input, picture, error);
    }
    if (memcmp(magic, "\xFF\xD8\xFF", 3) == 0) {
        return tp_decode_jpeg(input, source->path, picture, error);
    }
    const char *name = foreign_format(magic);
    const char *hint = no_data ? "; a flat raster needs a .vrt or .hdr beside it, or its width"
                               : "; headerless raw needs a \"layout\" in scene.json";
    return tp_fail(error, TP_ERR_FORMAT,
                   "found %s file, expected a PNG, TIFF, JPEG, JP4, DNG, PNM or PFM picture%s",
                   name ? name : "an unknown kind of", name ? "" : hint);
}

static tp_status finish(tp_status status, const char *path, tp_input *input, tp_picture *picture,
                        tp_error *error)
{
    tp_input_close(input);
    if (status != TP_OK) {
        tp_picture_free(picture);
    }
    return tp_name_file(status, path, error);
}

tp_status tp_read_frame(const tp_frame_source *source, tp_picture *picture, tp_error *error)
{
    *picture = (tp_picture){0};
    tp_input input = {0};
    tp_status status = tp_check_frame_source(source, error);
    status = status ? status : tp_input_open(source->path, &input, error);
    status = status ? status : decode_any(&input, source, NULL, picture, error);
    status = status ? status : tp_cut_telemetry(source, picture, error);
    return finish(status, source->path, &input, picture, error);
}

tp_status tp_read_picture(const char *path, tp_picture *picture, tp_error *error)
{
    const tp_frame_source whole = {.path = path, .has_telemetry_rows = true};
    return tp_read_frame(&whole, picture, error);
}

tp_status tp_read_raster_picture(const char *path, tp_picture *picture, float *no_data,
                                 tp_error *error)
{
    *picture = (tp_picture){0};
    tp_input input;
    tp_status status = tp_input_open(path, &input, error);
    status = status ? status
                    : decode_any(&input, &(tp_frame_source){.path = path}, no_data, picture, error);
    return finish(status, path, &input, picture, error);
}

tp_status tp_count_pages(const char *path, int *count, tp_error *error)
{
    *count = 1;
    char magic[MAGIC_BYTES] = "";
    tp_input input;
    tp_status status = tp_input_open(path, &input, error);
    status = status ? status : read_magic(&input, magic, error);
    if (status == TP_OK && is_tiff(magic)) {
        tp_tiff tiff;
        status = tp_tiff_open_input(&input, &tiff, error);
        status = status ? status : tp_tiff_count_pages(&tiff, count, error);
        tp_tiff_close(&tiff);
    }
    tp_input_close(&input);
    return tp_name_file(status, path, error);
}

tp_status tp_read_float_page(const char *path, const char *page_name, tp_picture *picture,
                             tp_error *error)
{
    *picture = (tp_picture){0};
    tp_input input;
    tp_status status = tp_input_open(path, &input, error);
    if (status == TP_OK) {
        status = decode_tiff(&input, 0, page_name, NULL, picture, error);
    }
    if (status == TP_OK && picture->image.channels != 1) {
        status = tp_fail(error, TP_ERR_FORMAT, "found RGB, expected one value a pixel");
    }
    status = status ? status : tp_picture_widen(picture, TP_PIXEL_F32, error);
    return finish(status, path, &input, picture, error);
}

void tp_take_raw_levels(const tp_raw_info *raw, tp_conditioning *levels)
{
    /* A raw file's 0 is a black level too: that of a linearised JP4, for one. */
    if (raw->mosaic >= TP_SENSOR_RGGB || raw->black[0] != 0 || raw->white > 0) {
        memcpy(levels->black, raw->black, sizeof levels->black);
    }
    if (raw->white > 0) {
        levels->white = raw->white;
    }
}
