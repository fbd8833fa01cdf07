/* A rig's side files. The input is tried as kernels, a flat and a mask, for each kind of sensor. */
#include <stdlib.h>

#include "io/rig_pictures.h"
#include "tests/fuzz/fuzz.h"
#include "tileproc/io.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    const char *path = fuzz_file("input.tif", data, size);
    for (int colour = 0; colour < 2; colour++) {
        tp_error error = {""};
        tp_rig rig = {.width = 32,
                      .height = 16,
                      .sensor = colour ? TP_SENSOR_GRBG : TP_SENSOR_MONO,
                      .camera_count = 1};
        tp_camera *camera = &rig.cameras[0];
        tp_conditioning *conditioning = &camera->conditioning;
        *conditioning = (tp_conditioning){.black = {4, 5, 6}, .white = 4095};
        fuzz_succeeded(tp_read_flat(path, &rig, conditioning, &error), &error);
        fuzz_succeeded(tp_read_mask(path, &rig, &conditioning->mask, &error), &error);
        fuzz_require(tp_rig_check(&rig, &error), &error);
        fuzz_succeeded(tp_read_kernels(path, &rig, &camera->kernels, &error), &error);
        tp_kernels_free(&camera->kernels);
        free((void *)conditioning->flat.pixels);
        free((void *)conditioning->mask.pixels);
    }
    return 0;
}
