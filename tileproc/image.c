#include "tileproc/image.h"

#include <stdint.h>
#include <string.h>

size_t tp_sample_bytes(tp_pixel_type type)
{
    return type == TP_PIXEL_U8 ? 1 : type == TP_PIXEL_U16 ? 2 : 4;
}

const void *tp_image_row(const tp_image *image, int y)
{
    const size_t packed = (size_t)image->width * image->channels * tp_sample_bytes(image->type);
    return (const char *)image->pixels + y * (image->stride_bytes ? image->stride_bytes : packed);
}

void tp_image_read_row(const tp_image *image, int y, float *samples)
{
    const void *row = tp_image_row(image, y);
    const size_t count = (size_t)image->width * image->channels;
    switch (image->type) {
    case TP_PIXEL_U8:
        for (size_t i = 0; i < count; i++) {
            samples[i] = ((const uint8_t *)row)[i];
        }
        break;
    case TP_PIXEL_U16:
        for (size_t i = 0; i < count; i++) {
            samples[i] = ((const uint16_t *)row)[i];
        }
        break;
    case TP_PIXEL_F32:
        memcpy(samples, row, count * sizeof *samples);
        break;
    }
}
