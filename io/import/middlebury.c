/* Middlebury's calib.txt: two rectified pinholes whose principal points differ by doffs. The rig's
 * frame is the left camera's. */
#include <math.h>
#include <string.h>

#include "io/import/camera.h"
#include "io/import/import.h"

static bool recognises(const tp_source *source)
{
    const char *text = source->text && !source->tree.root ? source->text : "";
    for (const char *key = strstr(text, "cam0"); key; key = strstr(key + 1, "cam0")) {
        if (key[4 + strspn(key + 4, " \t")] == '=') {
            return true;
        }
    }
    return false;
}

static double read_positive(tp_json *tree, const cJSON *node, double max)
{
    const double number = tp_tree_number(tree, node);
    if (node && !(number > 0 && number <= max)) {
        tp_json_fail(tree, node, "found %g, expected a number above 0, up to %g", number, max);
        return 0;
    }
    return number;
}

/* The data set's formula for depth has doffs, so cam1 is only compared with it. */
static void read_pair(tp_import *import, tp_json *tree, tp_camera cameras[2])
{
    const cJSON *root = tree->root;
    cameras[0].lens = tp_read_camera_matrix(tree, tp_tree_required(tree, root, "cam0"));
    cameras[0].pose = tp_pose_identity();
    if (tp_tree_optional(tree, root, "width") && tp_tree_optional(tree, root, "height")) {
        cameras[0].width = tp_read_side(tree, tp_tree_optional(tree, root, "width"));
        cameras[0].height = tp_read_side(tree, tp_tree_optional(tree, root, "height"));
    }
    cameras[1] = cameras[0];
    cameras[1].lens.principal_px[0] += tp_tree_number(tree, tp_tree_required(tree, root, "doffs"));
    /* A unit that is given takes the place of the millimetre. */
    cameras[1].pose.position_m[0] =
        read_positive(tree, tp_tree_required(tree, root, "baseline"), 1e9) /
        (import->options->unit_m > 0 ? 1 : 1000);

    const tp_lens right = tp_read_camera_matrix(tree, tp_tree_optional(tree, root, "cam1"));
    if (right.model && fabs(right.principal_px[0] - cameras[1].lens.principal_px[0]) > 0.1) {
        tp_import_note(import, "doffs is used, though cam0 and cam1 differ by %.3f px",
                       right.principal_px[0] - cameras[0].lens.principal_px[0]);
    }
    const double levels = read_positive(tree, tp_tree_optional(tree, root, "ndisp"), TP_MAX_SIDE);
    import->report->has_range = levels > 0;
    import->report->range = (tp_range){0.0f, (float)levels};
}

static tp_status read_cameras(tp_import *import)
{
    tp_json *tree = &import->sources[0].tree;
    tp_camera cameras[2] = {0};
    int chosen[TP_MAX_CAMERAS];
    tp_status status = tp_import_check_one_file(import);
    status = status ? status : tp_source_parse_pairs(&import->sources[0], '=', import->error);
    if (status == TP_OK) {
        read_pair(import, tree, cameras);
        status = tree->status ? tree->status : tp_import_choose(import, NULL, 2, chosen);
    }
    import->is_rectified = true;
    for (int i = 0; status == TP_OK && i < import->file->rig.camera_count; i++) {
        import->file->rig.cameras[i] = cameras[chosen[i]];
        status = tp_import_name_camera(import, i, "im%d", chosen[i]);
    }
    return status;
}

const tp_importer tp_middlebury_importer = {"Middlebury calib.txt", recognises, read_cameras};
