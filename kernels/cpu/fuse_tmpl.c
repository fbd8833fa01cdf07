/* Texture: from the cameras' pixels to one RGBA tile. */
#include "kernels/cpu/stages.h"
#include "kernels/cpu/vectors.h"
#include "kernels/math/texture.h"

typedef struct blurred_row {
    tp_vf pixel, blur, term;
} blurred_row;

TP_INLINE blurred_row blur_row(const float *at, int colour)
{
    const tp_vf pixel = tp_load(at), blur = tp_blur3(tp_load(at - 1), pixel, tp_load(at + 1));
    return (blurred_row){pixel, blur, tp_column_term(colour, pixel, blur)};
}

/* The tile's outermost pixels stay as they are. */
TP_INLINE void find_signatures(tp_cpu_tile *tile, int camera, int colour)
{
    /* Reads one float beyond each end, inside the tile's struct, for lanes that are not kept. */
    const float *pixels = (const float *)((const char *)tile + offsetof(tp_cpu_tile, pixels)) +
                          (ptrdiff_t)(3 * camera + colour) * TP_TILE_SIZE;
    float *signatures = tile->signatures[camera][colour].at;
    const tp_fusion fusion = tile->pass->fusion; /* which no store can change */
    for (int x = 0; x < 16; x += TP_LANES) {
        const tp_vf column = tp_load(tile->tables->index + x);
        const tp_vi is_inner = (column > 0.0f) & (column < 15.0f);
        blurred_row row = blur_row(pixels + x, colour), above = row;
        TP_UNROLL
        for (int y = 0; y < 16; y++) {
            const blurred_row below = y < 15 ? blur_row(pixels + 16 * (y + 1) + x, colour) : row;
            tp_vf value = tp_smoothing_gain(colour) * row.pixel;
            if (y > 0 && y < 15) {
                value = tp_select(
                    is_inner, tp_smooth(colour, above.term, row.term, below.term, row.blur), value);
            }
            tp_store(signatures + 16 * y + x, tp_colour_signature(&fusion, colour, value));
            above = row;
            row = below;
        }
    }
}

TP_INLINE tp_vf brightest_colour(const tp_cpu_tile *tile, int camera, int colours, int index)
{
    tp_vf brightest = tp_load(tile->pixels[camera][0].at + index);
    for (int k = 1; k < colours; k++) {
        brightest = tp_max(brightest, tp_load(tile->pixels[camera][k].at + index));
    }
    return brightest;
}

TP_INLINE bool is_dazzled(const tp_cpu_tile *tile, int camera, int colours)
{
    const float dazzling = tile->pass->fusion.dazzling[camera];
    tp_vf brightest = tp_splat(-INFINITY);
    for (int i = 0; dazzling < INFINITY && i < TP_TILE_SIZE; i += TP_LANES) {
        brightest = tp_max(brightest, brightest_colour(tile, camera, colours, i));
    }
    return tp_any(brightest > dazzling);
}

TP_INLINE void call_witnesses(const tp_cpu_tile *tile, int cameras, int colours, bool partly_seen,
                              int i, tp_witnesses *pixel)
{
    const tp_pass *pass = tile->pass;
    pixel->partly_seen = partly_seen;
    pixel->dazzled = tp_splat(0.0f);
    TP_FOR_CAMERAS (c, cameras) {
        for (int k = 0; k < colours; k++) {
            pixel->signature[c][k] =
                colours == 1 ? tp_mono_signature(&pass->fusion, tp_load(tile->pixels[c][0].at + i))
                             : tp_load(tile->signatures[c][k].at + i);
        }
        const tp_placement *at = &tile->placements[c];
        const int y = at->top + i / 16;
        if (partly_seen) {
            tp_add_witness(pass, c, (float)at->left + tp_load(tile->tables->index + i % 16),
                           tp_splat((float)y), brightest_colour(tile, c, colours, i), pixel);
        }
    }
}

TP_INLINE void blend_cameras(tp_cpu_tile *tile, int cameras, int colours, int i, const tp_vf *share,
                             tp_vf alpha)
{
    tp_store(tile->texture[colours].at + i, alpha);
    for (int k = 0; k < colours; k++) {
        tp_vf value = tp_splat(0.0f);
        TP_FOR_CAMERAS (c, cameras) {
            value += share[c] * tp_load(tile->pixels[c][k].at + i);
        }
        tp_store(tile->texture[k].at + i, value);
    }
    TP_FOR_CAMERAS (c, cameras) {
        tp_store(tile->shares[c].at + i, share[c]);
    }
}

TP_INLINE void fuse_pair(tp_cpu_tile *tile, int colours)
{
    for (int i = 0; i < TP_TILE_SIZE; i += TP_LANES) {
        tp_witnesses pixel;
        tp_vf share[TP_CAMERA_LIMIT];
        call_witnesses(tile, 2, colours, false, i, &pixel);
        blend_cameras(tile, 2, colours, i, share, tp_weigh_pair(&pixel, colours, share));
    }
}

/* Each step waits on the one before, so in one loop the processor could not overlap two pixels. */
TP_INLINE void fuse_pixels(tp_cpu_tile *tile, int cameras, int colours, bool partly_seen)
{
    const tp_fusion *fusion = &tile->pass->fusion;
    tp_witnesses pixel;
    tp_vf anchors[TP_TILE_SIZE / TP_LANES][3], share[TP_CAMERA_LIMIT];
    for (int i = 0; i < TP_TILE_SIZE; i += TP_LANES) {
        call_witnesses(tile, cameras, colours, partly_seen, i, &pixel);
        tp_find_anchor(fusion, &pixel, cameras, colours, anchors[i / TP_LANES]);
    }
    for (int i = 0; i < TP_TILE_SIZE; i += TP_LANES) {
        call_witnesses(tile, cameras, colours, partly_seen, i, &pixel);
        tp_find_agreement(&pixel, anchors[i / TP_LANES], cameras, colours, share);
        TP_FOR_CAMERAS (c, cameras) {
            tp_store(tile->shares[c].at + i, share[c]);
        }
    }
    for (int i = 0; i < TP_TILE_SIZE; i += TP_LANES) {
        call_witnesses(tile, cameras, colours, partly_seen, i, &pixel);
        TP_FOR_CAMERAS (c, cameras) {
            share[c] = tp_load(tile->shares[c].at + i);
        }
        blend_cameras(tile, cameras, colours, i, share,
                      tp_share_out(fusion, &pixel, cameras, share));
    }
}

/* A constant camera count keeps a pixel's values in registers. */
TP_INLINE void fuse_colours(tp_cpu_tile *tile, int colours)
{
    const int cameras = tile->pass->cameras;
    bool partly_seen = false;
    TP_FOR_CAMERAS (c, cameras) {
        partly_seen |=
            !tp_is_inside(tile->pass, tile->placements[c]) || is_dazzled(tile, c, colours);
    }
    if (partly_seen) {
        fuse_pixels(tile, cameras, colours, true);
    } else if (cameras == 2) {
        fuse_pair(tile, colours);
    } else if (cameras == 3) {
        fuse_pixels(tile, 3, colours, false);
    } else if (cameras == 4) {
        fuse_pixels(tile, 4, colours, false);
    } else {
        fuse_pixels(tile, cameras, colours, false);
    }
}

static void write_windowed(const tp_cpu_tile *tile, const tp_matrix *planes, int count,
                           float *output)
{
    const float *blend = tile->tables->blend;
    for (int plane = 0; plane < count; plane++) {
        float *to = output + ((size_t)tile->index * count + plane) * TP_TILE_SIZE;
        for (int i = 0; i < TP_TILE_SIZE; i += TP_LANES) {
            tp_store(to + i,
                     tp_load(planes[plane].at + i) * tp_load(blend + i % 16) * blend[i / 16]);
        }
    }
}

void TP_FOR_ISA(tp_fuse)(tp_cpu_tile *tile)
{
    const tp_pass *pass = tile->pass;
    if (pass->colours == 1) {
        fuse_colours(tile, 1);
    } else {
        for (int camera = 0; camera < pass->cameras; camera++) {
            find_signatures(tile, camera, TP_RED);
            find_signatures(tile, camera, TP_GREEN);
            find_signatures(tile, camera, TP_BLUE);
        }
        fuse_colours(tile, 3);
    }
    if (pass->texture_tiles && !tile->is_repeat) {
        write_windowed(tile, tile->texture, pass->colours + 1, pass->texture_tiles);
    }
    if (pass->weight_tiles && !tile->is_repeat) {
        write_windowed(tile, tile->shares, pass->cameras, pass->weight_tiles);
    }
}
