#include "io/jp4.h"

#include <math.h>
#include <string.h>
#include <strings.h>

#include "io/picture_codec.h"

/* The note's words. Gains and curves have an entry each for R, G in R's row, the other G, and B. */
enum { GAINS = 0, CURVES = 4, COLUMNS = 8, ROWS = 9, SETTINGS = 10, ENTRIES = 4 };

enum { MONO = 0, COLOUR = 1, JP46 = 2, COLOUR_20 = 4, JP4 = 5, RAW = 15 };
enum { CODES = 256, BLOCK = 8, MACROBLOCK = 16 };

static unsigned bits_of(uint32_t word, int first, int count)
{
    return word >> first & ((1U << count) - 1);
}

static unsigned colour_mode(const tp_jp4_note *note)
{
    return bits_of(note->words[SETTINGS], 4, 4);
}

void tp_jp4_read_note(ExifData *exif, tp_jp4_note *note)
{
    /* Other makers' notes are untyped bytes, as the standard has it. */
    const ExifEntry *entry = exif_content_get_entry(exif->ifd[EXIF_IFD_EXIF], EXIF_TAG_MAKER_NOTE);
    if (entry && entry->format == EXIF_FORMAT_LONG && entry->size >= COLUMNS * sizeof(uint32_t) &&
        entry->size <= sizeof note->words) {
        note->count = (int)(entry->size / sizeof(uint32_t));
        for (int i = 0; i < note->count; i++) {
            note->words[i] =
                exif_get_long(entry->data + i * sizeof(uint32_t), exif_data_get_byte_order(exif));
        }
    }
}

static unsigned mode_by_extension(const char *path)
{
    const char *dot = strrchr(path, '.');
    if (dot && strcasecmp(dot, ".jp4") == 0) {
        return JP4;
    }
    return dot && strcasecmp(dot, ".jp46") == 0 ? JP46 : COLOUR;
}

tp_status tp_jp4_recognise(tp_jp4_note *note, const char *path, bool *is_raw, tp_error *error)
{
    if (note->count <= SETTINGS) {
        note->words[SETTINGS] = mode_by_extension(path) << 4;
    }
    const unsigned mode = colour_mode(note);
    *is_raw = mode != COLOUR && mode != COLOUR_20;
    if (!*is_raw) {
        return TP_OK;
    }
    if (note->count == 0) {
        return tp_fail(error, TP_ERR_FORMAT,
                       "found no Elphel MakerNote, which a JP4 needs; was its Exif stripped?");
    }
    if (mode != MONO && mode != JP46 && mode != JP4 && mode != RAW) {
        return tp_fail(error, TP_ERR_FORMAT,
                       "found Elphel's colour mode %u, expected 0 (mono), 1 or 4 (colour), "
                       "2 (JP46), 5 (JP4) or 15 (raw)",
                       mode);
    }
    if (bits_of(note->words[SETTINGS], 30, 2) != 0) {
        return tp_fail(error, TP_ERR_FORMAT,
                       "found a composite of several sensors' frames, expected one sensor's");
    }
    return TP_OK;
}

static double black_of(uint32_t curve)
{
    return bits_of(curve, 24, 8);
}

/* The camera's table, from an 8-bit reading to 256 times its code. */
static double encode(uint32_t curve, int reading)
{
    const double black = black_of(curve), gamma = fmax(bits_of(curve, 16, 8) / 100.0, 0.13);
    const double light = fmax(0, (reading - black) / (CODES - black));
    return fmin(UINT16_MAX,
                floor(round(UINT16_MAX * pow(light, gamma)) * bits_of(curve, 0, 16) / 1024));
}

/* For each code, `scale` times the reading above black that lands in the code's middle. */
static void invert_curve(uint32_t curve, double scale, float linear[CODES])
{
    int below = 0;
    for (int code = 0; code < CODES; code++) {
        const double target = 256 * code + 128;
        while (below < CODES && encode(curve, below + 1) < target) {
            below++;
        }
        const double low = encode(curve, below), high = encode(curve, below + 1);
        const double reading = below == CODES ? CODES : below + (target - low) / (high - low);
        linear[code] = (float)((reading - black_of(curve)) * scale);
    }
}

/* Takes the analogue gains out, which leaves them as the white balance. */
static tp_status make_tables(const tp_jp4_note *note, float linear[ENTRIES][CODES],
                             tp_raw_info *raw, tp_error *error)
{
    const bool is_mono = colour_mode(note) == MONO;
    double gains[ENTRIES], least = INFINITY;
    for (int i = 0; i < ENTRIES; i++) {
        const uint32_t curve = note->words[CURVES + i];
        if (note->words[GAINS + i] == 0 || bits_of(curve, 0, 16) == 0) {
            return tp_fail(error, TP_ERR_FORMAT, "damaged JP4: the MakerNote has a gain of 0");
        }
        gains[i] = is_mono ? 1 : note->words[GAINS + i];
        least = fmin(least, gains[i] * (1 - black_of(curve) / CODES));
    }
    for (int i = 0; i < ENTRIES; i++) {
        invert_curve(note->words[CURVES + i], least / gains[i], linear[i]);
    }
    /* Each colour saturates at its own value. The highest is the one that discards nothing. */
    const int top = CODES - 1;
    raw->white =
        fmaxf(fminf(linear[1][top], linear[2][top]), fmaxf(linear[0][top], linear[3][top]));
    if (!is_mono) {
        const double green = (gains[1] + gains[2]) / 2;
        raw->white_balance[0] = (float)(gains[0] / green);
        raw->white_balance[1] = 1;
        raw->white_balance[2] = (float)(gains[3] / green);
    }
    return TP_OK;
}

/* The 8 codes of the mosaic's row `y` in one macroblock's even or odd columns. */
static const uint8_t *block_row(const tp_image *luma, unsigned mode, int macroblock, int y, int odd)
{
    const int top = y / MACROBLOCK * MACROBLOCK + y % MACROBLOCK / 2;
    const int across = luma->width / BLOCK, block = 4 * macroblock + 2 * (y % 2) + odd;
    const int column = mode == JP4 ? block % across : 2 * macroblock + odd;
    const int row = mode == JP4 ? block / across : y % 2;
    return (const uint8_t *)tp_image_row(luma, top + BLOCK * row) + BLOCK * column;
}

static const uint8_t *mosaic_row(const tp_image *luma, unsigned mode, int y, uint8_t *buffer)
{
    if (mode != JP4 && mode != JP46) {
        return tp_image_row(luma, y);
    }
    for (int macroblock = 0; macroblock < luma->width / MACROBLOCK; macroblock++) {
        const uint8_t *even = block_row(luma, mode, macroblock, y, 0);
        const uint8_t *odd = block_row(luma, mode, macroblock, y, 1);
        for (int i = 0; i < BLOCK; i++) {
            buffer[MACROBLOCK * macroblock + 2 * i] = even[i];
            buffer[MACROBLOCK * macroblock + 2 * i + 1] = odd[i];
        }
    }
    return buffer;
}

/* Of a pixel of the mosaic as it is stored, before it is mirrored. */
static unsigned entry_at(uint32_t settings, unsigned x, unsigned y)
{
    return (2 * (y % 2) + 1 - x % 2) ^ bits_of(settings, 2, 2) ^ bits_of(settings, 0, 2);
}

static void write_mosaic(const tp_jp4_note *note, const tp_image *luma,
                         float linear[ENTRIES][CODES], tp_picture *picture)
{
    const uint32_t settings = note->words[SETTINGS];
    const bool flip_x = bits_of(settings, 0, 1), flip_y = bits_of(settings, 1, 1);
    const int last_x = luma->width - 1, last_y = luma->height - 1, step = flip_x ? -1 : 1;
    uint8_t buffer[TP_MAX_SIDE] = {0};
    for (int y = 0; y <= last_y; y++) {
        const uint8_t *codes = mosaic_row(luma, colour_mode(note), y, buffer);
        const float *tables[2] = {linear[entry_at(settings, 0, y)],
                                  linear[entry_at(settings, 1, y)]};
        float *to =
            (float *)tp_picture_row(picture, flip_y ? last_y - y : y) + (flip_x ? last_x : 0);
        for (ptrdiff_t x = 0; x <= last_x; x++) {
            to[x * step] = tables[x & 1][codes[x]];
        }
    }
    static const tp_sensor by_first_entry[ENTRIES] = {TP_SENSOR_RGGB, TP_SENSOR_GRBG,
                                                      TP_SENSOR_GBRG, TP_SENSOR_BGGR};
    if (colour_mode(note) != MONO) {
        picture->raw.mosaic =
            by_first_entry[entry_at(settings, flip_x ? last_x : 0, flip_y ? last_y : 0)];
    }
}

static const char *doubt_about(const tp_jp4_note *note)
{
    const uint32_t settings = note->words[SETTINGS];
    if (colour_mode(note) != MONO && bits_of(settings, 0, 4) != 0) {
        return "the JP4 is flipped or has another Bayer mode than 0, where Elphel's own readers "
               "disagree; if its colours are wrong, name the mosaic yourself";
    }
    for (int first = 8; first < 24; first += 4) {
        if (bits_of(settings, first, 4) > 1) {
            return "the JP4 is decimated or binned, so a calibration of the full sensor does not "
                   "fit it";
        }
    }
    return NULL;
}

tp_status tp_jp4_develop(const tp_jp4_note *note, tp_picture *picture, tp_error *error)
{
    const int width = picture->image.width, height = picture->image.height;
    const unsigned mode = colour_mode(note);
    if ((mode == JP4 || mode == JP46) && (width % MACROBLOCK != 0 || height % MACROBLOCK != 0)) {
        return tp_fail(error, TP_ERR_FORMAT, "the JP4 is %dx%d, expected multiples of %d", width,
                       height, MACROBLOCK);
    }
    tp_picture luma = *picture;
    const char *doubt = doubt_about(note);
    *picture = (tp_picture){.raw = {.left = (int)bits_of(note->words[COLUMNS], 0, 16),
                                    .top = (int)bits_of(note->words[ROWS], 0, 16),
                                    .warning = doubt ? doubt : luma.raw.warning}};
    float linear[ENTRIES][CODES];
    tp_status status = make_tables(note, linear, &picture->raw, error);
    if (status == TP_OK) {
        status = tp_picture_create(width, height, 1, TP_PIXEL_F32, TP_MAX_SIDE, picture, error);
    }
    if (status == TP_OK) {
        write_mosaic(note, &luma.image, linear, picture);
    }
    tp_picture_free(&luma);
    return status;
}
