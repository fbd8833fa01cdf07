/* One product of a spectrometer: its place in the stream, its sums and its deliveries. */
#ifndef TP_SPECTROMETER_PRODUCT_H
#define TP_SPECTROMETER_PRODUCT_H

#include "tileproc/spectrometer/transform.h"

/* What the products share. */
typedef struct tp_spectrometer_base {
    tp_holdings held;
    tp_spectrometer_settings settings; /* with no default left to choose but the batch */
    int sample_bytes;
    const float *weights; /* [antenna], on the device */
    float *scratch;
} tp_spectrometer_base;

/* Samples `start` to `end` of each channel, where the back end can read them. */
typedef struct tp_stretch {
    const char *first;
    size_t channel_bytes;
    int64_t start, end;
} tp_stretch;

typedef struct tp_product_state {
    tp_transform transform;
    tp_sweep job; /* but for its place in the stream and the channels */
    uint32_t most_groups;
    int batch_channels;
    size_t scratch_floats;
    double *carried;               /* [batch][plane][bin] */
    float *results, *host_results; /* the spectra, and then their sum over antennas */

    int64_t groups_done;
    tp_delivery delivery;
    bool is_awaited; /* the delivery is on its way to the host */
} tp_product_state;

tp_status tp_plan_product(tp_spectrometer_base *base, int index, tp_product_state *product,
                          tp_error *error);

/* The most samples that it needs at once. */
size_t tp_group_samples(const tp_product_state *product);

int64_t tp_next_sample(const tp_product_state *product);

/* Queues every whole group that it has not done. The stretch holds its next sample. */
tp_status tp_advance_product(const tp_spectrometer_base *base, tp_product_state *product,
                             const tp_stretch *stretch, tp_error *error);

/* Waits for a delivery that is on its way, and makes it. */
tp_status tp_complete_delivery(const tp_spectrometer_base *base, tp_product_state *product,
                               tp_error *error);

#endif
