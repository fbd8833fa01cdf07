/* The real gains per bin that the settings stand for. */
#include "kernels/math/basis.h"
#include "tileproc/stages/prepare.h"

/* A separable, symmetric filter's gain at the eight frequencies of one axis. */
typedef struct response {
    double at[8];
} response;

static double gain_at(response filter, int bin)
{
    return filter.at[bin % 8] * filter.at[bin / 8];
}

/* A sampled Gaussian, scaled to 1 at the lowest frequency. */
static response gaussian(double variance)
{
    response filter;
    for (int k = 0; k < 8; k++) {
        filter.at[k] = 1;
        for (int d = 1; d <= 7 && variance > 0; d++) {
            filter.at[k] += 2 * exp(-d * d / (2 * variance)) * tp_wave(k, d);
        }
    }
    for (int k = 7; k >= 0; k--) {
        filter.at[k] /= filter.at[0];
    }
    return filter;
}

/* The band of a mosaic's chroma: taps [1 4 6 4 1] / 16, with the window's weakening of each tap
 * divided out. It is exactly 1 at the lowest frequency and 0 at the highest. */
static response chroma_band(void)
{
    response filter;
    for (int k = 0; k < 8; k++) {
        filter.at[k] =
            (6 + 8 * tp_wave(k, 1) / tp_wave(0, 1) + 2 * tp_wave(k, 2) / tp_wave(0, 2)) / 16;
    }
    return filter;
}

/* A mosaic copies the chroma band to the other three corners; the luma is what lies between. */
static double luma_gain(response chroma, int bin)
{
    enum { MIRROR_X = 7, MIRROR_Y = 7 * 8 };
    return 1 - gain_at(chroma, bin ^ MIRROR_X) - gain_at(chroma, bin ^ MIRROR_Y) -
           gain_at(chroma, bin ^ MIRROR_X ^ MIRROR_Y);
}

static void design_image_filters(const tp_settings *settings, bool is_mosaic, tp_filters *filters)
{
    const response chroma = chroma_band();
    const bool splits = is_mosaic && settings->demosaic;
    for (int colour = 0; colour < 3; colour++) {
        const response low_pass = gaussian(settings->image_variance[colour]);
        for (int bin = 0; bin < TP_BINS; bin++) {
            const double own = splits ? gain_at(chroma, bin) : 1;
            const double luma = splits ? luma_gain(chroma, bin) - own : 0;
            filters->image_own[colour][bin] = (float)(own * gain_at(low_pass, bin));
            filters->image_luma[colour][bin] = (float)(luma * gain_at(low_pass, bin));
        }
    }
}

static bool holds_level(int bin, bool is_mosaic)
{
    return is_mosaic ? bin % 8 % 7 == 0 && bin / 8 % 7 == 0 : bin == 0;
}

static void design_correlation_filters(const tp_settings *settings, tp_layout layout,
                                       tp_filters *filters)
{
    const bool is_mosaic = layout == TP_LAYOUT_BAYER;
    const response chroma = chroma_band();
    const response red_blue = gaussian(layout == TP_LAYOUT_MONO ? 0 : settings->red_blue_variance);
    const response surface = gaussian(settings->correlation_variance);
    for (int bin = 0; bin < TP_BINS; bin++) {
        for (int plane = 0; plane < 3; plane++) {
            double gain;
            if (settings->remove_mean && holds_level(bin, is_mosaic)) {
                gain = 0;
            } else if (settings->correlate_luma) {
                gain = is_mosaic ? luma_gain(chroma, bin) : 1;
            } else {
                const double low_pass = plane == TP_GREEN ? 1 : fmax(gain_at(red_blue, bin), 0);
                gain = sqrt(settings->correlation_weights[plane] * low_pass);
            }
            filters->correlation[plane][bin] = (float)gain;
        }
        filters->surface[bin] = (float)gain_at(surface, bin);
    }
}

void tp_design_filters(const tp_settings *settings, tp_layout layout, tp_filters *filters)
{
    design_image_filters(settings, layout == TP_LAYOUT_BAYER, filters);
    design_correlation_filters(settings, layout, filters);
}
