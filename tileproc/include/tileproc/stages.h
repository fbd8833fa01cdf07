/* The four stages: convert, inverse, correlate and texture. */
#ifndef TILEPROC_STAGES_H
#define TILEPROC_STAGES_H

#include <stddef.h>

#include "tileproc/alignment.h"
#include "tileproc/context.h"
#include "tileproc/image.h"
#include "tileproc/settings.h"

enum { TP_MAX_PAIRS = 256, TP_MAX_RADIUS = 7, TP_DEFAULT_RADIUS = 4 };

typedef struct tp_tile {
    int x, y;
} tp_tile;

/** The correlation peaks at a feature's position in `second` less its position in `first`. */
typedef struct tp_pair {
    int first, second;
} tp_pair;

/** Every output is packed float32. "tile" runs over the job's tiles; "colour" is mono alone, or
 *  red, green, blue. */
typedef enum tp_output {
    TP_OUTPUT_SPECTRA,       /**< [camera][tile][colour][4][8][8], corrected */
    TP_OUTPUT_IMAGES,        /**< [camera][colour][height][width] */
    TP_OUTPUT_CORRELATION,   /**< [tile][pair][2 radius + 1][2 radius + 1], dy before dx */
    TP_OUTPUT_CROSS_SPECTRA, /**< [tile][pair][4][8][8], not yet whitened, so they can be summed */
    TP_OUTPUT_TEXTURE,       /**< [colours, then alpha][height][width] */
    TP_OUTPUT_WEIGHTS,       /**< [camera][height][width]: its share of the texture's colour */
    TP_OUTPUT_TEXTURE_TILES, /**< [tile][colours, then alpha][16][16], windowed */
    TP_OUTPUT_WEIGHT_TILES,  /**< [tile][camera][16][16], windowed */
    TP_OUTPUT_COUNT
} tp_output;

/** One pass over the tiles. Start from all zeros, then set a source and the outputs wanted.
 *  Pixels and float arrays may each be in host or device memory; the rest is host memory. */
typedef struct tp_job {
    /** The source: one image per camera, all of one pixel type... */
    const tp_image *views;
    /** ...or TP_OUTPUT_SPECTRA of an earlier job. Give that job's tiles and centres again: they
     *  tell the texture which cameras see a pixel. */
    const float *spectra;

    /** NULL measures them from `views` at every call, which waits for the back end. */
    const tp_settings *settings;

    /** NULL for every tile, row by row. A tile may be listed more than once unless tiles are
     *  overlap-added; there, tiles that are not listed add nothing. */
    const tp_tile *tiles;
    size_t tile_count;

    /** A tile's disparity is `disparity_px`, plus its entry of `tile_disparity_px` if given.
     *  A camera's spectrum is zero where its tile lies wholly outside the frame, or at NaN. */
    float disparity_px;
    const float *tile_disparity_px; /**< [tile] */
    const float *centres_px;        /**< [camera][tile][x, y]; replaces the disparity. */

    const tp_alignment *alignment; /**< Moves every centre; NULL for none. See tp_match(). */
    const tp_motion *motion;       /**< For rolling shutters; NULL for a rig at rest. */

    const tp_pair *pairs; /**< NULL for every pair, in the order (0,1) (0,2) ... (1,2) ... */
    int pair_count;
    int radius; /**< 1 to TP_MAX_RADIUS; 0 for TP_DEFAULT_RADIUS. */

    float *outputs[TP_OUTPUT_COUNT]; /**< The caller's; NULL where not wanted. */
} tp_job;

/** The number of floats that the job writes to one of its outputs. */
TP_API size_t tp_output_floats(const tp_context *ctx, const tp_job *job, tp_output output);

/** Runs the stages that the job's outputs need, fused: spectra are stored only if asked for.
 *  If all its buffers are in device memory, the work is only queued: see tp_wait(). Otherwise it
 *  is complete on return; the context keeps its device copies of host buffers for the next call.
 *  @return TP_OK, TP_ERR_ARGUMENT, TP_ERR_MEMORY or TP_ERR_DEVICE. */
TP_API tp_status tp_process(tp_context *ctx, const tp_job *job, tp_error *error);

/** Measures the gains and offsets that make the cameras agree with the reference camera, or with
 *  their mean, where they see the same. If the rig gives every gain, it changes nothing.
 *  @param job       Its views, every tile's disparity, alignment and motion; tiles may be NaN.
 *  @param settings  As measured from those views; receives the balance, and the limits that follow.
 *  @return As tp_process(). */
TP_API tp_status tp_balance_cameras(tp_context *ctx, const tp_job *job, tp_settings *settings,
                                    tp_error *error);

/** Finishes the correlation of cross-spectra, such as sums over pairs, tiles or scenes.
 *  Buffers, waiting and `radius` are as in tp_process().
 *  @param cross_spectra  [count][4][8][8]
 *  @param correlation    Receives [count][2 radius + 1][2 radius + 1]. */
TP_API tp_status tp_correlate_cross_spectra(tp_context *ctx, const tp_settings *settings,
                                            const float *cross_spectra, size_t count, int radius,
                                            float *correlation, tp_error *error);

#endif
