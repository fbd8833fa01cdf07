/* Our own rig.json, wherever a calibration is taken. */
#include <string.h>

#include "io/import/import.h"

/* It is asked last and takes any JSON, so that tp_read_rig() says what is wrong with a bad one. */
static bool recognises(const tp_source *source)
{
    return source->text && (source->text[strspn(source->text, " \t\r\n")] == '{' ||
                            strstr(source->text, "\"tileproc-rig\""));
}

static tp_status read_rig(tp_import *import)
{
    tp_status status = tp_import_check_one_file(import);
    status = status ? status : tp_read_rig(import->sources[0].path, import->file, import->error);
    import->scale = TP_SCALE_FINAL;
    import->has_reference = true;
    import->is_rectified = !tp_rig_is_calibrated(&import->file->rig);
    return status ? status : tp_import_keep_chosen(import, NULL);
}

const tp_importer tp_rig_json_importer = {"rig.json", recognises, read_rig};
