#include "app/input/frames.h"

#include "app/input/parallel.h"

const char *frames_type_name(tp_pixel_type type)
{
    static const char *const names[] = {
        [TP_PIXEL_U8] = "8-bit", [TP_PIXEL_U16] = "16-bit", [TP_PIXEL_F32] = "float"};
    return names[type];
}

const char *frames_channels_name(const tp_image *image)
{
    return image->channels == 1 ? "grey" : "RGB";
}

static tp_status read_frame(void *context, int camera, tp_error *error)
{
    input_scene *inputs = context;
    const tp_frame_source *source = &inputs->scene.images[camera];
    tp_picture *picture = &inputs->pictures[camera];
    const tp_status status = tp_read_frame(source, picture, error);
    if (status == TP_OK && tp_check_pixels(&picture->image, error) != TP_OK) {
        return tp_fail(error, TP_ERR_FORMAT, "%s: %s", source->path, error->message);
    }
    return status;
}

static tp_status refuse_unlike(const input_scene *inputs, int camera, tp_error *error)
{
    const tp_image *first = &inputs->pictures[0].image, *image = &inputs->pictures[camera].image;
    return tp_fail(error, TP_ERR_ARGUMENT, "%s: the image is %dx%d %s %s, but %s is %dx%d %s %s",
                   inputs->scene.images[camera].path, image->width, image->height,
                   frames_type_name(image->type), frames_channels_name(image),
                   inputs->scene.images[0].path, first->width, first->height,
                   frames_type_name(first->type), frames_channels_name(first));
}

tp_status frames_check_size(const input_scene *inputs, int camera, tp_error *error)
{
    const tp_image *first = &inputs->pictures[0].image, *image = &inputs->pictures[camera].image;
    return image->width == first->width && image->height == first->height
               ? TP_OK
               : refuse_unlike(inputs, camera, error);
}

tp_status frames_read(input_scene *inputs, tp_error *error)
{
    tp_status status = parallel_for(inputs->scene.image_count, read_frame, inputs, error);
    const tp_image *first = &inputs->pictures[0].image;
    for (int i = 0; status == TP_OK && i < inputs->scene.image_count; i++) {
        const tp_picture *picture = &inputs->pictures[i];
        if (picture->image.type != first->type || picture->image.channels != first->channels) {
            status = refuse_unlike(inputs, i, error);
        }
        if (picture->raw.warning) {
            input_warn(inputs->warnings, "%s: %s", inputs->scene.images[i].path,
                       picture->raw.warning);
        }
    }
    return status;
}
