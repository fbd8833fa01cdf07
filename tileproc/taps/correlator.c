/* Checks a correlator's codes and shifts, and lays them out for the back end. */
#include "tileproc/taps/correlator.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static tp_status check_count(const char *what, const void *items, int count, int most,
                             tp_error *error)
{
    if (!items || count < 1 || count > most) {
        return tp_fail(error, TP_ERR_ARGUMENT, "found %d %s, expected 1 to %d", items ? count : 0,
                       what, most);
    }
    return TP_OK;
}

static tp_status check_settings(const tp_correlator_settings *settings, tp_error *error)
{
    TP_TRY(check_count("taps", settings->shifts_chips, settings->tap_count, TP_MAX_TAPS, error));
    TP_TRY(check_count("codes", settings->codes, settings->code_count, TP_MAX_CODES, error));
    for (int tap = 0; tap < settings->tap_count; tap++) {
        if (!(fabs(settings->shifts_chips[tap]) <= TP_MAX_TAP_PHASE)) {
            return tp_fail(error, TP_ERR_ARGUMENT,
                           "tap %d has a shift of %g chips, expected one within +-%g", tap,
                           settings->shifts_chips[tap], TP_MAX_TAP_PHASE);
        }
    }
    for (int index = 0; index < settings->code_count; index++) {
        const tp_code *code = &settings->codes[index];
        TP_TRY(check_count("chips in a code", code->chips, code->length, TP_MAX_CODE_CHIPS, error));
        for (int i = 0; i < 2 * code->length; i++) {
            if (!isfinite(code->chips[i])) {
                return tp_fail(error, TP_ERR_ARGUMENT,
                               "chip %d of code %d is %g, expected a finite number", i / 2, index,
                               code->chips[i]);
            }
        }
    }
    return TP_OK;
}

static int count_planes(const tp_code *code)
{
    for (int i = 0; i < code->length; i++) {
        if (code->chips[2 * i + 1] != 0) {
            return 2;
        }
    }
    return 1;
}

/* Fills `image`, which is to be copied to correlator->shifts. */
static void lay_out(const tp_correlator_settings *settings, tp_correlator *correlator, void *image)
{
    memcpy(image, settings->shifts_chips, settings->tap_count * sizeof(double));
    const float *on_device = (const float *)(correlator->shifts + settings->tap_count);
    float *chips = (float *)image + (size_t)2 * settings->tap_count;
    size_t filled = 0;
    for (int index = 0; index < settings->code_count; index++) {
        tp_tap_code *code = &correlator->codes[index];
        code->chips = on_device + filled;
        for (int plane = 0; plane < code->planes; plane++) {
            for (int i = 0; i < code->length + TP_CODE_OVERRUN; i++) {
                chips[filled++] = settings->codes[index].chips[2 * (i % code->length) + plane];
            }
        }
    }
}

static tp_status upload(const tp_correlator_settings *settings, tp_correlator *correlator,
                        tp_error *error)
{
    size_t bytes = settings->tap_count * sizeof(double);
    for (int index = 0; index < settings->code_count; index++) {
        const tp_code *code = &settings->codes[index];
        const int planes = count_planes(code);
        correlator->codes[index] = (tp_tap_code){.length = code->length, .planes = planes};
        bytes += sizeof(float) * planes * (code->length + TP_CODE_OVERRUN);
    }
    void *buffer;
    TP_TRY(tp_buffer_create(correlator->ctx, TP_MEMORY_DEVICE, bytes, &buffer, error));
    correlator->shifts = buffer;
    void *image = malloc(bytes);
    if (!image) {
        return tp_fail(error, TP_ERR_MEMORY, "out of memory for %zu bytes of codes", bytes);
    }
    lay_out(settings, correlator, image);
    const tp_status status = tp_copy(correlator->ctx, buffer, image, bytes, error);
    free(image);
    return status;
}

tp_status tp_correlator_create(tp_context *ctx, const tp_correlator_settings *settings,
                               tp_correlator **correlator, tp_error *error)
{
    *correlator = NULL;
    if (!ctx || !settings) {
        return tp_fail(error, TP_ERR_ARGUMENT, "a correlator needs a context and settings");
    }
    TP_TRY(check_settings(settings, error));
    tp_correlator *made = calloc(1, sizeof *made + settings->code_count * sizeof *made->codes);
    if (!made) {
        return tp_fail(error, TP_ERR_MEMORY, "out of memory for a correlator");
    }
    made->ctx = ctx;
    made->tap_count = settings->tap_count;
    made->code_count = settings->code_count;
    const tp_status status = upload(settings, made, error);
    if (status == TP_OK) {
        *correlator = made;
    } else {
        tp_correlator_destroy(made);
    }
    return status;
}

void tp_correlator_destroy(tp_correlator *correlator)
{
    if (correlator) {
        tp_buffer_destroy(correlator->ctx, correlator->shifts);
        free(correlator);
    }
}
