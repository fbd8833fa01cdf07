/* The constants of the four stages. docs/method.md has the formulas that they enter. */
#ifndef TILEPROC_SETTINGS_H
#define TILEPROC_SETTINGS_H

#include <stdbool.h>

#include "tileproc/context.h"
#include "tileproc/image.h"

/** Turns one camera's conditioned counts into gain times counts plus offset, for each colour. */
typedef struct tp_balance {
    float gain[3], offset[3];
} tp_balance;

/** Arrays of three are red, green, blue; a mono sensor uses the first entry. A variance is that of
 *  a Gaussian low-pass, in square pixels, and 0 turns the low-pass off. */
typedef struct tp_settings {
    /** Standard deviation of a pixel, in the input's counts. Disparity is refined with it. */
    float noise;
    /** The typical step between neighbouring pixels. The search measures edges by it. */
    float contrast;

    /** Bayer sensors: estimate each colour from all three. Without it the colours stay apart,
     *  and only `image_variance` fills in their missing pixels. */
    bool demosaic;
    float image_variance[3]; /**< Smooths images and texture, at the cost of detail. */

    /** Correlate one luma plane, mixed so that most of a mosaic's aliasing cancels.
     *  Without it each colour is correlated with itself and the products are summed. */
    bool correlate_luma;
    float correlation_weights[3]; /**< Of the colours in that sum. */
    float red_blue_variance;      /**< A further low-pass on red and blue in that sum. */
    bool remove_mean;             /**< Leave out the bins that hold a tile's mean level. */
    float fat_zero; /**< Cross-spectrum bins weaker than this, in counts squared, stay weak. */
    float correlation_variance; /**< Widens the peak, and damps the noisiest bins. */

    float texture_weights[3]; /**< Of the colours in the distance between two cameras' pixels. */
    /** The distance at which cameras stop agreeing: in counts for mono, in root counts for colour.
     *  Less keeps more occluders out of the texture, and averages less noise away. */
    float diff_sigma;
    float shot_floor;    /**< Colour: the level, in counts, under which noise stops falling. */
    float unit_baseline; /**< A pair twice this far apart may differ twice as much. */
    bool remove_dust;    /**< Move weight from each pixel's worst camera to the others. */

    bool is_balanced; /**< Apply `balance`, which tp_balance_cameras() measures. */
    tp_balance balance[TP_MAX_CAMERAS];
} tp_settings;

/** Fills in the default settings for these images, from their noise, contrast and levels.
 *  Reads a sample of their rows; one result serves all scenes of like exposure.
 *  @param views  One image per camera, in host or device memory.
 *  @return TP_OK, TP_ERR_ARGUMENT, TP_ERR_MEMORY or TP_ERR_DEVICE. */
TP_API tp_status tp_measure_settings(tp_context *ctx, const tp_image *views, tp_settings *settings,
                                     tp_error *error);

/** The counts at which the last camera saturates; infinity if one has no white level. */
TP_API float tp_saturation(const tp_context *ctx, const tp_settings *settings);

#endif
