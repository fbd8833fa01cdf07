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

static void design_image_filters(const tp_context *ctx, const tp_settings *settings,
                                 tp_filters *filters)
{
    const response low_pass[3] = {gaussian(settings->image_variance[0]),
                                  gaussian(settings->image_variance[1]),
                                  gaussian(settings->image_variance[2])};
    for (int bin = 0; bin < TP_BINS; bin++) {
        double gains[3][3] = {{1, 0, 0}, {0, 1, 0}, {0, 0, 1}};
        if (ctx->pass.layout == TP_LAYOUT_BAYER && settings->demosaic) {
            tp_demosaic_gains(&ctx->alias_coherence, bin, gains);
        }
        for (int j = 0; j < 3; j++) {
            for (int k = 0; k < 3; k++) {
                filters->image[j][k][bin] = (float)(gains[j][k] * gain_at(low_pass[j], bin));
            }
        }
    }
}

/* A mosaic copies the level to the other three corners. */
static bool holds_level(int bin, tp_layout layout)
{
    return layout == TP_LAYOUT_BAYER ? bin % 8 % 7 == 0 && bin / 8 % 7 == 0 : bin == 0;
}

static void design_correlation_filters(const tp_context *ctx, const tp_settings *settings,
                                       tp_filters *filters)
{
    const tp_layout layout = ctx->pass.layout;
    const response red_blue = gaussian(layout == TP_LAYOUT_MONO ? 0 : settings->red_blue_variance);
    const response surface = gaussian(settings->correlation_variance);
    for (int bin = 0; bin < TP_BINS; bin++) {
        double gains[3] = {layout == TP_LAYOUT_MONO ? 1 : 0.25, 0.5, 0.25};
        if (!settings->correlate_luma) {
            for (int k = 0; k < 3; k++) {
                const double low_pass = k == TP_GREEN ? 1 : fmax(gain_at(red_blue, bin), 0);
                gains[k] = sqrt(settings->correlation_weights[k] * low_pass);
            }
        } else if (layout == TP_LAYOUT_BAYER) {
            tp_mosaic_luma_gains(&ctx->alias_coherence, bin, gains);
        }
        const bool is_left_out = settings->remove_mean && holds_level(bin, layout);
        for (int k = 0; k < 3; k++) {
            filters->correlation[k][bin] = is_left_out ? 0 : (float)gains[k];
        }
        filters->surface[bin] = (float)gain_at(surface, bin);
    }
}

void tp_design_filters(const tp_context *ctx, const tp_settings *settings, tp_filters *filters)
{
    design_image_filters(ctx, settings, filters);
    design_correlation_filters(ctx, settings, filters);
}
