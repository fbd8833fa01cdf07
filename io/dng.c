/* Finds a DNG's raw image, its active area and its mosaic. */
#include "io/dng.h"

#include "io/picture_codec.h"

enum { MAX_DIRECTORIES = 64 };

/* Tags and compressions that libtiff 4.5.0 has no name for. */
enum {
    SUB_TILE_BLOCK_SIZE = 50974,
    ROW_INTERLEAVE_FACTOR = 50975,
    OPCODE_LIST_1 = 51008,
    OPCODE_LIST_2 = 51009,
    COLUMN_INTERLEAVE_FACTOR = 52547,
    COMPRESSION_DNG_LOSSY_JPEG = 34892,
    COMPRESSION_DNG_JPEG_XL = 52546,
};

static uint16_t photometric_of(const tp_tiff *tiff)
{
    uint16_t photometric = 0;
    TIFFGetField(tiff->handle, TIFFTAG_PHOTOMETRIC, &photometric);
    return photometric;
}

static bool is_raw_page(const tp_tiff *tiff)
{
    uint32_t subfile_type = 0;
    TIFFGetField(tiff->handle, TIFFTAG_SUBFILETYPE, &subfile_type);
    const uint16_t photometric = photometric_of(tiff);
    return (subfile_type & ~FILETYPE_PAGE) == 0 &&
           (photometric == PHOTOMETRIC_CFA || photometric == TP_PHOTOMETRIC_LINEAR_RAW);
}

static bool has_tag(const tp_tiff *tiff, uint32_t tag)
{
    return tp_tiff_numbers(tiff, tag, NULL, 0) > 0;
}

bool tp_is_dng(const tp_tiff *tiff)
{
    return is_raw_page(tiff) || has_tag(tiff, TIFFTAG_DNGVERSION);
}

/* Follows each chain of directories to its end, then those that hang below it. */
static tp_status find_raw_page(tp_tiff *tiff, tp_error *error)
{
    uint64_t chains[MAX_DIRECTORIES];
    int found = 0, followed = 0;
    for (int visited = 0; visited < MAX_DIRECTORIES; visited++) {
        if (is_raw_page(tiff)) {
            return TP_OK;
        }
        uint16_t count = 0;
        const uint64_t *offsets = NULL;
        TIFFGetField(tiff->handle, TIFFTAG_SUBIFD, &count, &offsets);
        for (int i = 0; offsets && i < count && found < MAX_DIRECTORIES; i++) {
            chains[found++] = offsets[i];
        }
        const bool is_last = TIFFLastDirectory(tiff->handle);
        if (is_last && followed == found) {
            return tp_fail(error, TP_ERR_FORMAT, "the DNG holds no raw image, only previews");
        }
        if (is_last ? !TIFFSetSubDirectory(tiff->handle, chains[followed++])
                    : !TIFFReadDirectory(tiff->handle)) {
            return tp_tiff_damaged(tiff, error);
        }
    }
    return tp_fail(error, TP_ERR_FORMAT, "found no raw image in the DNG's first %d directories",
                   MAX_DIRECTORIES);
}

static const char *compression_name(int compression)
{
    switch (compression) {
    case COMPRESSION_JPEG:
        return "lossless JPEG";
    case COMPRESSION_ADOBE_DEFLATE:
        return "deflate";
    case COMPRESSION_DNG_LOSSY_JPEG:
        return "lossy JPEG";
    case COMPRESSION_DNG_JPEG_XL:
        return "JPEG XL";
    default:
        return "another method";
    }
}

static tp_status check_storage(const tp_tiff *tiff, tp_error *error)
{
    uint16_t compression = 0;
    TIFFGetFieldDefaulted(tiff->handle, TIFFTAG_COMPRESSION, &compression);
    if (compression != COMPRESSION_NONE) {
        return tp_fail(error, TP_ERR_FORMAT,
                       "found a raw image compressed by %s (%d), expected an uncompressed DNG",
                       compression_name(compression), compression);
    }
    static const uint32_t shuffles[] = {SUB_TILE_BLOCK_SIZE, ROW_INTERLEAVE_FACTOR,
                                        COLUMN_INTERLEAVE_FACTOR};
    for (size_t i = 0; i < sizeof shuffles / sizeof *shuffles; i++) {
        double factors[2] = {1, 1};
        tp_tiff_numbers(tiff, shuffles[i], factors, 2);
        if (factors[0] != 1 || factors[1] != 1) {
            return tp_fail(error, TP_ERR_FORMAT,
                           "found a DNG with interleaved pixels (tag %u), expected them in order",
                           shuffles[i]);
        }
    }
    return TP_OK;
}

/* The pattern starts at the active area's corner, so cutting that out keeps its phase. */
static tp_status read_mosaic(const tp_tiff *tiff, tp_sensor *mosaic, tp_error *error)
{
    double side[2] = {2, 2}, grid = 1, planes[4], colours[4] = {0, 1, 2, -1};
    tp_tiff_numbers(tiff, TIFFTAG_CFAREPEATPATTERNDIM, side, 2);
    tp_tiff_numbers(tiff, TIFFTAG_CFALAYOUT, &grid, 1);
    tp_tiff_numbers(tiff, TIFFTAG_CFAPLANECOLOR, colours, 4);
    if (side[0] != 2 || side[1] != 2 || grid != 1) {
        return tp_fail(error, TP_ERR_FORMAT, "found a %gx%g%s mosaic, expected a 2x2 Bayer one",
                       side[1], side[0], grid == 1 ? "" : " staggered");
    }
    if (tp_tiff_numbers(tiff, TIFFTAG_CFAPATTERN, planes, 4) != 4) {
        return tp_fail(error, TP_ERR_FORMAT, "the raw image lacks a CFAPattern of 4 entries");
    }
    char name[5] = "????";
    for (int i = 0; i < 4; i++) {
        const double colour = planes[i] >= 0 && planes[i] < 4 ? colours[(int)planes[i]] : -1;
        if (colour >= 0 && colour < 7) {
            name[i] = "RGBCMYW"[(int)colour];
        }
    }
    if (!tp_sensor_from_name(name, mosaic) || colours[0] != 0 || colours[1] != 1) {
        return tp_fail(error, TP_ERR_FORMAT,
                       "found the mosaic %s, expected RGGB, GRBG, GBRG or BGGR, with its planes "
                       "in the order red, green, blue",
                       name);
    }
    return TP_OK;
}

static tp_status keep_active_area(const tp_tiff *tiff, tp_picture *picture, tp_error *error)
{
    enum { TOP, LEFT, BOTTOM, RIGHT, EDGES };
    const int width = picture->image.width, height = picture->image.height;
    double area[EDGES] = {0, 0, height, width};
    tp_tiff_numbers(tiff, TIFFTAG_ACTIVEAREA, area, EDGES);
    if (!(area[TOP] < area[BOTTOM] && area[BOTTOM] <= height && area[LEFT] < area[RIGHT] &&
          area[RIGHT] <= width)) {
        return tp_fail(error, TP_ERR_FORMAT,
                       "the ActiveArea is columns %g to %g and rows %g to %g, expected it inside "
                       "%dx%d",
                       area[LEFT], area[RIGHT], area[TOP], area[BOTTOM], width, height);
    }
    tp_picture_crop(picture, (int)area[LEFT], (int)area[TOP], (int)(area[RIGHT] - area[LEFT]),
                    (int)(area[BOTTOM] - area[TOP]));
    return TP_OK;
}

tp_status tp_decode_dng(tp_tiff *tiff, tp_picture *picture, tp_error *error)
{
    tp_tiff_layout page;
    tp_dng_read_colour(tiff, &picture->raw);
    tp_status status = find_raw_page(tiff, error);
    status = status ? status : check_storage(tiff, error);
    if (status == TP_OK && photometric_of(tiff) == PHOTOMETRIC_CFA) {
        status = read_mosaic(tiff, &picture->raw.mosaic, error);
    }
    status = status ? status : tp_tiff_read_layout(tiff, TP_MAX_SIDE, &page, error);
    status = status ? status : tp_tiff_read_samples(tiff, &page, TP_MAX_SIDE, picture, error);
    status = status ? status : keep_active_area(tiff, picture, error);
    status = status ? status : tp_dng_apply_levels(tiff, page.coding, picture, error);
    if (status == TP_OK && (has_tag(tiff, OPCODE_LIST_1) || has_tag(tiff, OPCODE_LIST_2))) {
        picture->raw.warning = "the DNG's opcodes, such as its shading map, were not applied";
    }
    return status;
}
