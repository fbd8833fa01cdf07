#include "tileproc/io/point_cloud.h"

#include "io/output.h"

/* A vertex is a tp_point less its padding. */
enum { VERTEX_BYTES = 3 * sizeof(float) + 3 };
_Static_assert(offsetof(tp_point, blue) + 1 == VERTEX_BYTES, "a point's fields have no gaps");

typedef struct cloud {
    const tp_point *points;
    size_t count;
} cloud;

static tp_status encode_ply(FILE *stream, const void *content, tp_error *error)
{
    const cloud *vertices = content;
    fprintf(stream,
            "ply\nformat binary_little_endian 1.0\nelement vertex %zu\n"
            "property float x\nproperty float y\nproperty float z\n"
            "property uchar red\nproperty uchar green\nproperty uchar blue\nend_header\n",
            vertices->count);
    for (size_t i = 0; i < vertices->count; i++) {
        if (fwrite(&vertices->points[i], VERTEX_BYTES, 1, stream) != 1) {
            return tp_cannot_write(error);
        }
    }
    return TP_OK;
}

tp_status tp_write_ply(tp_folder *folder, const char *name, const tp_point *points, size_t count,
                       tp_error *error)
{
    return tp_folder_encode(folder, name, encode_ply, &(cloud){points, count}, error);
}
