/* The buffers of one spectrometer, which are freed together. */
#ifndef TP_SPECTROMETER_HOLDINGS_H
#define TP_SPECTROMETER_HOLDINGS_H

#include "tileproc/internal.h"
#include "tileproc/spectrometer.h"

typedef struct tp_holdings {
    tp_context *ctx;
    void *buffers[(2 * TP_MOST_PASSES + 12) * TP_MAX_PRODUCTS];
    int count;
    size_t bytes;
} tp_holdings;

/* `buffer` is the address of a pointer. It is filled from `content`, unless that is NULL. */
tp_status tp_hold(tp_holdings *held, tp_memory memory, const void *content, size_t bytes,
                  void *buffer, tp_error *error);

void tp_release_holdings(tp_holdings *held);

#endif
