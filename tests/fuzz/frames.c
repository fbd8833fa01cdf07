#include "tests/fuzz/frames.h"

#include <math.h>
#include <stdlib.h>

static void require(bool holds)
{
    if (!holds) {
        abort();
    }
}

static void check_raw_info(const tp_raw_info *raw, int channels)
{
    require(raw->mosaic == TP_SENSOR_MONO || (raw->mosaic >= TP_SENSOR_RGGB && channels == 1));
    require(isfinite(raw->white) && raw->white >= 0);
    require(raw->white_balance[1] == 0 || raw->white_balance[1] == 1);
    for (int c = 0; c < 3; c++) {
        const float *row = raw->srgb_from_camera[c];
        const float sum = row[0] + row[1] + row[2];
        require(sum == 0 || fabsf(sum - 1) < 1e-3f);
        require(raw->white == 0 || raw->black[c] < raw->white);
        require(isfinite(raw->white_balance[c]) && raw->white_balance[c] >= 0);
    }
}

void fuzz_frame(const tp_frame_source *source)
{
    tp_error error = {""};
    tp_picture picture;
    if (!fuzz_succeeded(tp_read_frame(source, &picture, &error), &error)) {
        require(!picture.pixels);
        return;
    }
    const tp_image *image = &picture.image;
    require(image->width >= 1 && image->width <= TP_MAX_SIDE && image->height >= 1 &&
            image->height <= TP_MAX_SIDE && (image->channels == 1 || image->channels == 3));
    static float row[3 * TP_MAX_SIDE];
    tp_image_read_row(image, image->height - 1, row);
    check_raw_info(&picture.raw, image->channels);
    tp_picture_free(&picture);
}
