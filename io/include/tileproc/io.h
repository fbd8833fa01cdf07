/* File formats, to and from plain structs. docs/formats.md describes the files.
 * A message about a file starts with its name. A failed read leaves nothing to free. */
#ifndef TILEPROC_IO_H
#define TILEPROC_IO_H

#include "tileproc/io/code_file.h"
#include "tileproc/io/elphel.h"
#include "tileproc/io/folder.h"
#include "tileproc/io/kernel_file.h"
#include "tileproc/io/ledger.h"
#include "tileproc/io/middlebury.h"
#include "tileproc/io/model_files.h"
#include "tileproc/io/offset_files.h"
#include "tileproc/io/picture.h"
#include "tileproc/io/point_cloud.h"
#include "tileproc/io/raster.h"
#include "tileproc/io/recording.h"
#include "tileproc/io/report.h"
#include "tileproc/io/rig_export.h"
#include "tileproc/io/rig_file.h"
#include "tileproc/io/rig_import.h"
#include "tileproc/io/scene_file.h"
#include "tileproc/io/series.h"
#include "tileproc/io/spectra_file.h"

#endif
