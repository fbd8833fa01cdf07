/* The whole processing API. File formats are in tileproc/io.h. */
#ifndef TILEPROC_TILEPROC_H
#define TILEPROC_TILEPROC_H

#include "tileproc/accumulation.h"
#include "tileproc/alignment.h"
#include "tileproc/context.h"
#include "tileproc/depth.h"
#include "tileproc/estimate.h"
#include "tileproc/geometry.h"
#include "tileproc/image.h"
#include "tileproc/model.h"
#include "tileproc/offsets.h"
#include "tileproc/poses.h"
#include "tileproc/quantile.h"
#include "tileproc/quaternion.h"
#include "tileproc/rig.h"
#include "tileproc/scene.h"
#include "tileproc/settings.h"
#include "tileproc/spectrometer.h"
#include "tileproc/stages.h"
#include "tileproc/status.h"
#include "tileproc/taps.h"
#include "tileproc/tracking.h"
#include "tileproc/trajectory.h"

#endif
