/* The cameras as the reference view has them. */
#ifndef TP_RIG_VIEW_H
#define TP_RIG_VIEW_H

#include "tileproc/rig.h"
#include "tileproc/rig/lens.h"

/* A camera of a calibrated rig, in the view's frame. Its reach is not limited. */
tp_eye tp_eye_of(const tp_camera *camera, const tp_view *view);

/* An eye's pixel for one of `from`'s, at infinity, and how it moves with that one's x and y. */
typedef struct tp_transfer {
    tp_xy pixel, by_x, by_y;
} tp_transfer;

/* `from` has the view's own axes. */
tp_transfer tp_find_transfer(const tp_optics *from, const tp_eye *to, tp_xy pixel);

#endif
