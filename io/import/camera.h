/* Lenses and poses as the formats spell them. As in tree.h, a failure stays in the tree, and a NULL
 * node gives a harmless default. Lenses come back with our pixel origin. */
#ifndef TILEPROC_IO_IMPORT_CAMERA_H
#define TILEPROC_IO_IMPORT_CAMERA_H

#include "io/import/tree.h"
#include "tileproc/rig.h"

/** A pinhole without distortion, from a file whose first pixel has its centre at (0, 0). */
tp_lens tp_pinhole_of(double fx, double fy, double cx, double cy);

/** [fx skew cx; 0 fy cy; 0 0 1] */
tp_lens tp_read_camera_matrix(tp_json *tree, const cJSON *node);

/** The 3x4 matrix of a rectified camera: its lens, and its pose in the rectified frame. */
void tp_read_projection(tp_json *tree, const cJSON *node, tp_camera *camera);

/** The model that a name such as "plumb_bob" stands for; TP_LENS_NONE if we have no such. */
tp_lens_model tp_lens_model_called(const char *name);

/** The same, but fails for a name that is not known. TP_LENS_NONE if there is no name. */
tp_lens_model tp_read_lens_model(tp_json *tree, const cJSON *node);

/** Coefficients in OpenCV's order. With TP_LENS_NONE their number must tell the model. */
void tp_read_distortion(tp_json *tree, const cJSON *node, tp_lens_model model, tp_lens *lens);

/** A 3x3 matrix or a rotation vector, and a translation. Either may be NULL. */
tp_pose tp_read_motion(tp_json *tree, const cJSON *rotation, const cJSON *translation);

/** A 4x4 matrix. */
tp_pose tp_read_transform(tp_json *tree, const cJSON *node);

/** A frame's side; the default is 0. */
int tp_read_side(tp_json *tree, const cJSON *node);

/** [width, height] */
void tp_read_size(tp_json *tree, const cJSON *node, tp_camera *camera);

#endif
