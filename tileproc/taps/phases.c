/* Phases far into a recording, without the rounding of a large product. */
#include <math.h>

#include "tileproc/taps.h"

#define TURN_RAD (2 * M_PI)
#define TURN_REMAINDER_RAD 2.4492935982947064e-16 /* what that double lacks */

/* step times count, less whole periods. Both fmod() and the product's error are exact. */
static double wrap_product(double step, int64_t count, double period)
{
    const double product = step * (double)count;
    return fmod(product, period) + fmod(fma(step, (double)count, -product), period);
}

tp_epoch tp_advance_epoch(const tp_epoch *epoch, int64_t samples, int code_length)
{
    const double step = epoch->carrier_step_rad, turned = wrap_product(step, samples, TURN_RAD);
    const double turns = (step * (double)samples - turned) / TURN_RAD;
    const double travelled = wrap_product(epoch->code_step_chips, samples, code_length);
    tp_epoch later = *epoch;
    later.first_sample += samples;
    later.carrier_phase_rad =
        remainder(epoch->carrier_phase_rad + (turned - turns * TURN_REMAINDER_RAD), TURN_RAD);
    later.code_phase_chips = fmod(epoch->code_phase_chips - travelled, code_length);
    return later;
}

tp_epoch tp_steady_epoch(const tp_steady_channel *channel, int64_t first_sample, int sample_count)
{
    const double rate = channel->sample_rate_hz, code_step = channel->chip_rate_hz / rate;
    const double turns = wrap_product(channel->frequency_hz, first_sample, rate) / rate;
    const double travelled =
        wrap_product(channel->chip_rate_hz, first_sample, channel->code_length * rate) / rate;
    return (tp_epoch){.first_sample = first_sample,
                      .sample_count = sample_count,
                      .code = channel->code,
                      .carrier_phase_rad = channel->carrier_phase_rad + TURN_RAD * turns,
                      .carrier_step_rad = TURN_RAD * channel->frequency_hz / rate,
                      .code_phase_chips = code_step * channel->delay_samples - travelled,
                      .code_step_chips = code_step};
}
