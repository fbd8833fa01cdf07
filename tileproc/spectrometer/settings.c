#include <math.h>

#include "tileproc/internal.h"
#include "tileproc/spectrometer.h"
#include "tileproc/within.h"

/* Bins in a spectrum's plane, of all channels. */
#define MOST_BINS 4294967296LL

int tp_spectrum_planes(tp_spectrum_mode mode, int polarisations)
{
    return mode == TP_MODE_VOLTAGE_X                     ? 2
           : mode == TP_MODE_VOLTAGE                     ? 2 * polarisations
           : mode == TP_MODE_TOTAL || polarisations == 1 ? 1
                                                         : 4;
}

static tp_status check_product(const tp_product *product, int channels, tp_error *error)
{
    TP_TRY(tp_check_within("the FFT length", product->fft_length, 1, TP_MAX_FFT_LENGTH, error));
    TP_TRY(tp_check_within("the integration", product->integration, 1, INT32_MAX, error));
    TP_TRY(tp_check_within("the mode", product->mode, TP_MODE_TOTAL, TP_MODE_VOLTAGE_X, error));
    return tp_check_within("the FFT length times the channels",
                           (double)product->fft_length * channels, 1, MOST_BINS, error);
}

static tp_status check_antennas(const tp_spectrometer_settings *settings, tp_error *error)
{
    const int antennas = settings->antennas ? settings->antennas : 1;
    const int count = settings->weight_count;
    if (antennas < 1 || settings->channels % antennas) {
        return tp_fail(error, TP_ERR_ARGUMENT, "%d antennas cannot share %d channels equally",
                       antennas, settings->channels);
    }
    if (count != 0 && count != 1 && count != antennas) {
        return tp_fail(error, TP_ERR_ARGUMENT,
                       "there are %d weights, expected 1, or as many as the antennas, which are %d",
                       count, antennas);
    }
    if (count && !settings->weights) {
        return tp_fail(error, TP_ERR_ARGUMENT, "the weights are NULL");
    }
    for (int i = 0; i < count; i++) {
        if (!isfinite(settings->weights[i])) {
            return tp_fail(error, TP_ERR_ARGUMENT, "weight %d is %g, expected a finite number", i,
                           settings->weights[i]);
        }
    }
    return TP_OK;
}

tp_status tp_spectrometer_settings_check(const tp_spectrometer_settings *settings, tp_error *error)
{
    if (!settings) {
        return tp_fail(error, TP_ERR_ARGUMENT, "the settings are NULL");
    }
    TP_TRY(tp_check_within("the number of channels", settings->channels, 1, TP_MAX_COARSE_CHANNELS,
                           error));
    TP_TRY(tp_check_within("the number of polarisations", settings->polarisations, 1, 2, error));
    const int bits = settings->bits;
    if (bits != 0 && bits != 4 && bits != 8 && bits != 16) {
        return tp_fail(error, TP_ERR_ARGUMENT, "the samples have %d bits, expected 4, 8 or 16",
                       bits);
    }
    TP_TRY(tp_check_within("the number of products", settings->product_count, 1, TP_MAX_PRODUCTS,
                           error));
    for (int i = 0; i < settings->product_count; i++) {
        tp_error cause;
        if (check_product(&settings->products[i], settings->channels, &cause) != TP_OK) {
            return tp_fail(error, TP_ERR_ARGUMENT, "product %d: %s", i, cause.message);
        }
    }
    TP_TRY(tp_check_within("the buffer's length", (double)settings->buffer_samples, 0,
                           TP_MAX_BLOCK_SAMPLES, error));
    TP_TRY(tp_check_within("the number of channels in a batch", settings->batch_channels, 0,
                           TP_MAX_COARSE_CHANNELS, error));
    return check_antennas(settings, error);
}
