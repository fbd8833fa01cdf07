#include "tileproc/spectrometer/holdings.h"

#include <string.h>

tp_status tp_hold(tp_holdings *held, tp_memory memory, const void *content, size_t bytes,
                  void *buffer, tp_error *error)
{
    void *made;
    TP_TRY(tp_buffer_create(held->ctx, memory, bytes, &made, error));
    held->buffers[held->count++] = made;
    held->bytes += bytes;
    memcpy(buffer, &made, sizeof made);
    return content ? tp_copy(held->ctx, made, content, bytes, error) : TP_OK;
}

void tp_release_holdings(tp_holdings *held)
{
    while (held->count) {
        tp_buffer_destroy(held->ctx, held->buffers[--held->count]);
    }
}
