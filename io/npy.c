/* NumPy's .npy, version 1.0. */
#include "io/npy.h"

#include <stdint.h>

#include "io/output.h"
#include "io/picture_codec.h"

enum { MAX_RANK = 32, PREAMBLE_BYTES = 10, ALIGNMENT = 64 };

typedef struct npy_array {
    const float *values;
    const size_t *shape;
    int rank;
} npy_array;

void tp_put_npy_header(FILE *stream, const char *type, const size_t *shape, int rank)
{
    char header[64 + MAX_RANK * sizeof "18446744073709551615, "];
    int length = sprintf(header, "{'descr': '%.3s', 'fortran_order': False, 'shape': (", type);
    for (int i = 0; i < rank; i++) {
        length += sprintf(header + length, i ? ", %zu" : "%zu", shape[i]);
    }
    length += sprintf(header + length, rank == 1 ? ",), }" : "), }");

    const int padded =
        (PREAMBLE_BYTES + length + ALIGNMENT) / ALIGNMENT * ALIGNMENT - PREAMBLE_BYTES;
    fprintf(stream, "\x93NUMPY%c%c%c%c%-*s\n", 1, 0, padded & UINT8_MAX, padded >> 8, padded - 1,
            header);
}

static tp_status encode_npy(FILE *stream, const void *content, tp_error *error)
{
    const npy_array *array = content;
    if (array->rank < 0 || array->rank > MAX_RANK) {
        return tp_fail(error, TP_ERR_ARGUMENT, "the array has %d dimensions, expected 0 to %d",
                       array->rank, MAX_RANK);
    }
    tp_put_npy_header(stream, "<f4", array->shape, array->rank);
    size_t count = 1;
    for (int i = 0; i < array->rank; i++) {
        count *= array->shape[i];
    }
    const bool written = count == 0 || fwrite(array->values, sizeof(float), count, stream) == count;
    return written ? TP_OK : tp_cannot_write(error);
}

tp_status tp_write_npy(tp_folder *folder, const char *name, const float *values,
                       const size_t *shape, int rank, tp_error *error)
{
    return tp_folder_encode(folder, name, encode_npy, &(npy_array){values, shape, rank}, error);
}
