/* A program outside tileproc: it finds the shift between two images, through the public headers. */
#include <stdint.h>
#include <stdio.h>

#include <tileproc/io.h>
#include <tileproc/tileproc.h>

enum { SIDE = 64, TILES = SIDE / TP_TILE_STEP, SHIFT_PX = 3, STRIDE = SIDE + SHIFT_PX };

int main(void)
{
    static uint8_t scene[SIDE * STRIDE];
    uint32_t state = 1;
    for (size_t i = 0; i < sizeof scene; i++) {
        state = state * 1664525U + 1013904223U;
        scene[i] = (uint8_t)(state >> 24);
    }
    const tp_rig rig = {
        .width = SIDE, .height = SIDE, .camera_count = 2, .cameras = {{.u = 0}, {.u = 1}}};
    const tp_image views[] = {{scene, SIDE, SIDE, 1, TP_PIXEL_U8, STRIDE},
                              {scene + SHIFT_PX, SIDE, SIDE, 1, TP_PIXEL_U8, STRIDE}};
    float disparity_px[TILES][TILES];
    const tp_match_job job = {.views = views, .disparity_px = &disparity_px[0][0]};

    tp_context *ctx = NULL;
    tp_error error;
    if (tp_context_create(&rig, NULL, &ctx, &error) != TP_OK ||
        tp_match(ctx, &job, &error) != TP_OK) {
        fprintf(stderr, "%s\n", error.message);
        tp_context_destroy(ctx);
        return 1;
    }
    const float found_px = disparity_px[TILES / 2][TILES / 2];
    printf("tileproc %s on %s: a shift of %d px is found at %.3f px\n", tp_version(),
           tp_context_device(ctx), SHIFT_PX, found_px);
    tp_context_destroy(ctx);
    return found_px > SHIFT_PX - 0.1F && found_px < SHIFT_PX + 0.1F ? 0 : 1;
}
