#include "tileproc/io/middlebury.h"

#include <stdbool.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "io/input.h"

typedef struct search {
    const char *folder;
    bool is_out_of_memory;
} search;

/* The path of the first of `names`, which end with NULL, that the folder has; or NULL. */
static const char *find(search *place, const char *const *names)
{
    for (; *names; names++) {
        char *path = tp_format("%s%s%s", place->folder, tp_separator(place->folder), *names);
        place->is_out_of_memory |= !path;
        if (path && access(path, F_OK) == 0) {
            return path;
        }
        free(path);
    }
    return NULL;
}

#define FIND(place, ...) find(place, (const char *const[]){__VA_ARGS__, NULL})

/* The sets of 2001 and 2003 have an im0 and an im1 too, but their truth is for im2 and im6. */
static void find_pair(search *place, const char **paths)
{
    static const char *const pairs[][2] = {
        {"im2.png", "im6.png"},
        {"im2.ppm", "im6.ppm"},
        {"view1.png", "view5.png"},
        {"im0.png", "im1.png"},
    };
    for (size_t i = 0; !paths[0] && i < sizeof pairs / sizeof *pairs; i++) {
        const char *left = FIND(place, pairs[i][0]), *right = FIND(place, pairs[i][1]);
        if (left && right) {
            paths[0] = left;
            paths[1] = right;
        } else {
            free((void *)left);
            free((void *)right);
        }
    }
}

tp_status tp_find_middlebury(const char *folder, tp_middlebury *files, tp_error *error)
{
    search place = {.folder = folder};
    *files = (tp_middlebury){
        .calibration_path = FIND(&place, "calib.txt"),
        .truth_path =
            FIND(&place, "disp0GT.pfm", "disp0.pfm", "disp2.png", "disp2.pgm", "disp1.png"),
        .mask_path = FIND(&place, "mask0nocc.png"),
    };
    find_pair(&place, files->image_paths);
    if (place.is_out_of_memory) {
        tp_middlebury_free(files);
        return tp_name_file(tp_out_of_memory(error), folder, error);
    }
    return TP_OK;
}

void tp_middlebury_free(tp_middlebury *files)
{
    free((void *)files->image_paths[0]);
    free((void *)files->image_paths[1]);
    free((void *)files->calibration_path);
    free((void *)files->truth_path);
    free((void *)files->mask_path);
    *files = (tp_middlebury){0};
}
