/* The rows of status words that thermal cameras send as part of a frame. */
#include <stdlib.h>

#include "io/frame_source.h"
#include "io/picture_codec.h"

typedef enum frame_end { TOP, BOTTOM, EITHER } frame_end;

/* The camera's user chooses the end. `usual` is the one to take if the frame does not show it. */
typedef struct known_frame {
    int width, height, rows;
    frame_end usual;
} known_frame;

static const known_frame *find_known_frame(const tp_image *image)
{
    static const known_frame frames[] = {{640, 513, 1, TOP},
                                         {160, 122, 2, BOTTOM},
                                         {640, 514, 2, EITHER},
                                         {320, 258, 2, EITHER},
                                         {80, 63, 3, EITHER}};
    for (size_t i = 0; i < sizeof frames / sizeof *frames; i++) {
        if (image->type == TP_PIXEL_U16 && image->channels == 1 &&
            image->width == frames[i].width && image->height == frames[i].height) {
            return &frames[i];
        }
    }
    return NULL;
}

/* The summed size of the step from row `y` - 1 to row `y`. */
static long step_at(const tp_image *image, int y)
{
    const uint16_t *above = tp_image_row(image, y - 1), *below = tp_image_row(image, y);
    long sum = 0;
    for (int x = 0; x < image->width; x++) {
        sum += abs(below[x] - above[x]);
    }
    return sum;
}

/* Status words, mostly zeros, are far from the scene beside them. */
static frame_end find_end(const tp_image *image, const known_frame *frame)
{
    enum { CLEAR_RATIO = 8 };
    const int top = frame->rows, bottom = image->height - frame->rows;
    const long at_top = step_at(image, top), at_bottom = step_at(image, bottom);
    if (at_top > CLEAR_RATIO * at_bottom && at_top > CLEAR_RATIO * step_at(image, top + 1)) {
        return TOP;
    }
    if (at_bottom > CLEAR_RATIO * at_top && at_bottom > CLEAR_RATIO * step_at(image, bottom - 1)) {
        return BOTTOM;
    }
    return frame->usual;
}

tp_status tp_cut_telemetry(const tp_frame_source *source, tp_picture *picture, tp_error *error)
{
    const tp_image *image = &picture->image;
    const known_frame *frame = find_known_frame(image);
    int *rows = picture->raw.telemetry_rows;
    if (source->has_telemetry_rows) {
        rows[TOP] = source->telemetry_rows[TOP];
        rows[BOTTOM] = source->telemetry_rows[BOTTOM];
    } else if (frame && picture->raw.mosaic == TP_SENSOR_MONO) {
        const frame_end end = find_end(image, frame);
        if (end != EITHER) {
            rows[end] = frame->rows;
        }
    }
    const int cut = rows[TOP] + rows[BOTTOM];
    if (cut >= image->height) {
        return tp_fail(error, TP_ERR_FORMAT,
                       "found %d rows, expected more than the %d of telemetry", image->height, cut);
    }
    tp_picture_crop(picture, 0, rows[TOP], image->width, image->height - cut);
    if (picture->raw.mosaic != TP_SENSOR_MONO && rows[TOP] % 2 != 0) {
        static const tp_sensor a_row_down[] = {[TP_SENSOR_RGGB] = TP_SENSOR_GBRG,
                                               [TP_SENSOR_GRBG] = TP_SENSOR_BGGR,
                                               [TP_SENSOR_GBRG] = TP_SENSOR_RGGB,
                                               [TP_SENSOR_BGGR] = TP_SENSOR_GRBG};
        picture->raw.mosaic = a_row_down[picture->raw.mosaic];
    }
    return TP_OK;
}
