/* Projecting and unprojecting, and finding where a lens folds over. */
#include "tileproc/rig/lens.h"

#include <assert.h>
#include <string.h>

enum {
    MOST_NEWTON_STEPS = 60,
    BORDER_POINTS = 8, /* along each side of a frame */
    MARCH_STEPS = 128, /* from the principal point to the border, if the lens is even */
    MARGIN_PX = 16,    /* a tile's centre may lie this far outside the frame */
};

#define TOLERANCE_PX 1e-9
/* Of the way to a corner. No calibration target reaches the tips, and good models may fail there.
 */
#define CORNER_SHARE 0.98
#define LARGEST 1e9
#define WIDEST_TANGENT 60.0 /* 89 degrees */

static_assert((int)TP_LENS_TERMS == (int)TP_OPTICS_TERMS &&
                  (int)TP_LENS_PINHOLE == (int)TP_PINHOLE &&
                  (int)TP_LENS_FISHEYE == (int)TP_FISHEYE && (int)TP_LENS_ELPHEL == (int)TP_ELPHEL,
              "lenses are passed on as they are");

static const struct {
    const char *name;
    int terms;
} models[] = {{"none", 0}, {"pinhole", TP_LENS_TERMS}, {"fisheye", 4}, {"elphel", 7}};

const char *tp_lens_model_name(tp_lens_model model)
{
    return (unsigned)model <= TP_LENS_ELPHEL ? models[model].name : "unknown";
}

int tp_lens_model_terms(tp_lens_model model)
{
    return (unsigned)model <= TP_LENS_ELPHEL ? models[model].terms : 0;
}

tp_optics tp_optics_of(const tp_lens *lens)
{
    tp_optics optics = {.projection = (tp_projection)lens->model,
                        .focal_px = {lens->focal_px[0], lens->focal_px[1]},
                        .principal_px = {lens->principal_px[0], lens->principal_px[1]},
                        .skew_px = lens->skew_px,
                        .radius_px = lens->radius_px,
                        .reach = INFINITY};
    memcpy(optics.terms, lens->distortion, sizeof optics.terms);
    return optics;
}

/* A pixel, and how it moves with the ideal image's x and y. */
typedef struct local_map {
    tp_xy pixel, by_x, by_y;
    double determinant;
} local_map;

static local_map map_at(const tp_optics *optics, tp_xy ideal, tp_xy pixel)
{
    const double h = 1e-7;
    const tp_xy right = tp_pixel_of_ideal(optics, (tp_xy){ideal.x + h, ideal.y});
    const tp_xy below = tp_pixel_of_ideal(optics, (tp_xy){ideal.x, ideal.y + h});
    const tp_xy by_x = {(right.x - pixel.x) / h, (right.y - pixel.y) / h};
    const tp_xy by_y = {(below.x - pixel.x) / h, (below.y - pixel.y) / h};
    return (local_map){pixel, by_x, by_y, by_x.x * by_y.y - by_x.y * by_y.x};
}

static double squared_distance(tp_xy a, tp_xy b)
{
    return (a.x - b.x) * (a.x - b.x) + (a.y - b.y) * (a.y - b.y);
}

static tp_xy newton_step(const local_map *map, tp_xy target)
{
    const double dx = target.x - map->pixel.x, dy = target.y - map->pixel.y;
    return (tp_xy){(map->by_y.y * dx - map->by_y.x * dy) / map->determinant,
                   (map->by_x.x * dy - map->by_x.y * dx) / map->determinant};
}

static tp_xyz ray_of_ideal(const tp_optics *optics, tp_xy ideal)
{
    const double radius = sqrt(ideal.x * ideal.x + ideal.y * ideal.y);
    if (optics->projection == TP_FISHEYE && radius > 0) {
        const double scale = radius <= TP_PI ? sin(radius) / radius : NAN;
        return (tp_xyz){ideal.x * scale, ideal.y * scale, cos(radius)};
    }
    const double scale = 1 / sqrt(1 + radius * radius);
    return (tp_xyz){ideal.x * scale, ideal.y * scale, scale};
}

/* Newton's method from the axis. Steps are short, and are halved unless they come closer on the
 * same side of any fold, so the ray found is the one that the lens really has. */
tp_xyz tp_find_ray(const tp_optics *optics, tp_xy pixel)
{
    const tp_xy centre = {optics->principal_px[0], optics->principal_px[1]};
    const tp_xy by_x = {optics->focal_px[0], 0}, by_y = {optics->skew_px, optics->focal_px[1]};
    local_map map = {centre, by_x, by_y, by_x.x * by_y.y};
    tp_xy ideal = {0, 0};
    double share = 1;
    for (int i = 0; i < MOST_NEWTON_STEPS; i++) {
        const tp_xy step = newton_step(&map, pixel);
        const double longest = 0.5 + 0.25 * (fabs(ideal.x) + fabs(ideal.y));
        const double length = sqrt(step.x * step.x + step.y * step.y);
        const double scale = length > longest ? share * longest / length : share;
        const tp_xy tried = {ideal.x + scale * step.x, ideal.y + scale * step.y};
        const tp_xy landed = tp_pixel_of_ideal(optics, tried);
        const double miss = squared_distance(landed, pixel);
        if (miss <= TOLERANCE_PX * TOLERANCE_PX) {
            return ray_of_ideal(optics, tried);
        }
        const local_map there = miss < 0.01 && i > 0 ? map : map_at(optics, tried, landed);
        if (miss < squared_distance(map.pixel, pixel) && there.determinant > 0) {
            map = there;
            map.pixel = landed;
            ideal = tried;
            share = 1;
        } else {
            share /= 2;
        }
    }
    return (tp_xyz){NAN, NAN, NAN};
}

bool tp_project(const tp_lens *lens, const double point[3], double pixel_px[2])
{
    const tp_optics optics = tp_optics_of(lens);
    const tp_xy pixel =
        tp_pixel_of_ideal(&optics, tp_ideal_image(&optics, (tp_xyz){point[0], point[1], point[2]}));
    pixel_px[0] = pixel.x;
    pixel_px[1] = pixel.y;
    return lens->model != TP_LENS_NONE && isfinite(pixel.x + pixel.y);
}

bool tp_unproject(const tp_lens *lens, const double pixel_px[2], double ray[3])
{
    const tp_optics optics = tp_optics_of(lens);
    const tp_xyz found = tp_find_ray(&optics, (tp_xy){pixel_px[0], pixel_px[1]});
    ray[0] = found.x;
    ray[1] = found.y;
    ray[2] = found.z;
    return lens->model != TP_LENS_NONE && isfinite(found.x);
}

/* How far a lens keeps its order, going out from the axis towards a point of the border. */
typedef struct march {
    double radius;      /* in the ideal image */
    double distance_px; /* from the principal point */
    double border_px;
} march;

static march march_towards(const tp_optics *optics, tp_xy border)
{
    const tp_xy centre = {optics->principal_px[0], optics->principal_px[1]};
    const double heading = atan2((border.y - centre.y) / optics->focal_px[1],
                                 (border.x - centre.x) / optics->focal_px[0]);
    const tp_xy along = {cos(heading), sin(heading)};
    const double widest = optics->projection == TP_FISHEYE ? TP_PI : WIDEST_TANGENT;
    march reached = {.border_px = sqrt(squared_distance(border, centre))};
    const double end_px = reached.border_px + MARGIN_PX;
    const double step = end_px / MARCH_STEPS / fmax(optics->focal_px[0], optics->focal_px[1]);
    for (int i = 0; i < 20 * MARCH_STEPS && reached.distance_px < end_px; i++) {
        const double radius = reached.radius + step * fmax(1, reached.radius * reached.radius / 4);
        const tp_xy ideal = {radius * along.x, radius * along.y};
        const local_map map = map_at(optics, ideal, tp_pixel_of_ideal(optics, ideal));
        const double distance_px = sqrt(squared_distance(map.pixel, centre));
        /* A jump is the pole of a rational model. */
        if (!(radius <= widest && map.determinant > 0 && distance_px > reached.distance_px &&
              distance_px < reached.distance_px + end_px / 8)) {
            break;
        }
        reached.radius = radius;
        reached.distance_px = distance_px;
    }
    return reached;
}

/* Point `index` of 4 BORDER_POINTS, clockwise from the top left corner. */
static tp_xy border_point(int index, int width, int height)
{
    const double along = (double)(index % BORDER_POINTS) / BORDER_POINTS;
    const tp_xy sides[4] = {{along, 0}, {1, along}, {1 - along, 1}, {0, 1 - along}};
    return (tp_xy){sides[index / BORDER_POINTS].x * width, sides[index / BORDER_POINTS].y * height};
}

tp_optics tp_optics_in_frame(const tp_lens *lens, int width, int height)
{
    tp_optics optics = tp_optics_of(lens);
    double reach = 0;
    for (int i = 0; i < 4 * BORDER_POINTS; i++) {
        reach = fmax(reach, march_towards(&optics, border_point(i, width, height)).radius);
    }
    optics.reach = reach;
    return optics;
}

static tp_status check_numbers(const tp_lens *lens, tp_error *error)
{
    if (lens->model == TP_LENS_NONE || (unsigned)lens->model > TP_LENS_ELPHEL) {
        return tp_fail(error, TP_ERR_ARGUMENT,
                       "the lens model is %s, expected pinhole, fisheye or elphel",
                       tp_lens_model_name(lens->model));
    }
    const double *focal = lens->focal_px, *principal = lens->principal_px;
    if (!(focal[0] >= 1 && focal[0] <= LARGEST && focal[1] >= 1 && focal[1] <= LARGEST)) {
        return tp_fail(error, TP_ERR_ARGUMENT, "the focal length is (%g, %g) px, expected 1 to %g",
                       focal[0], focal[1], LARGEST);
    }
    if (!(fabs(principal[0]) <= 1e6 && fabs(principal[1]) <= 1e6)) {
        return tp_fail(error, TP_ERR_ARGUMENT,
                       "the principal point is (%g, %g) px, expected numbers within +-1e6",
                       principal[0], principal[1]);
    }
    if (!(fabs(lens->skew_px) <= focal[0])) {
        return tp_fail(error, TP_ERR_ARGUMENT,
                       "the skew is %g px, expected less than the focal length", lens->skew_px);
    }
    if (lens->model == TP_LENS_ELPHEL && !(lens->radius_px >= 1 && lens->radius_px <= LARGEST)) {
        return tp_fail(error, TP_ERR_ARGUMENT, "the distortion radius is %g px, expected 1 to %g",
                       lens->radius_px, LARGEST);
    }
    for (int i = 0; i < TP_LENS_TERMS; i++) {
        const bool is_used = i < tp_lens_model_terms(lens->model);
        if (!(fabs(lens->distortion[i]) <= (is_used ? LARGEST : 0))) {
            return tp_fail(error, TP_ERR_ARGUMENT, "distortion term %d is %g, expected %s", i + 1,
                           lens->distortion[i],
                           is_used ? "a number within +-1e9" : "0: the model has no such term");
        }
    }
    return TP_OK;
}

tp_status tp_lens_check(const tp_lens *lens, int width, int height, tp_error *error)
{
    const tp_status status = check_numbers(lens, error);
    const tp_optics optics = tp_optics_of(lens);
    for (int i = 0; status == TP_OK && width > 0 && i < 4 * BORDER_POINTS; i++) {
        const tp_xy border = border_point(i, width, height);
        const march reached = march_towards(&optics, border);
        /* A fisheye's image is often a circle, and its model says nothing of the dark corners. */
        const bool sees_half_sphere = lens->model == TP_LENS_FISHEYE && reached.radius >= TP_PI / 2;
        const double needed = i % BORDER_POINTS == 0 ? CORNER_SHARE : 1;
        if (reached.distance_px < needed * reached.border_px && !sees_half_sphere) {
            return tp_fail(
                error, TP_ERR_ARGUMENT,
                "the lens model folds over %.0f px from the principal point, expected it "
                "to reach (%.0f, %.0f), which is %.0f px away: calibrate with fewer "
                "terms, or with targets nearer the corners",
                reached.distance_px, border.x, border.y, reached.border_px);
        }
    }
    return status;
}
