/* A DNG's white balance and colour matrix, after chapter 6 of its specification. */
#include <math.h>

#include "io/dng.h"

typedef struct vector {
    double at[3];
} vector;

typedef struct matrix {
    double at[3][3];
} matrix;

/* The camera's response under one light. */
typedef struct calibration {
    matrix camera_from_xyz;
    double kelvin; /* 0 if it is not known */
} calibration;

enum { WHITE_ITERATIONS = 8, MAX_GAIN = 100 };

static const vector d65_xyz = {{0.95047, 1, 1.08883}}, ones = {{1, 1, 1}};

static matrix diagonal(vector v)
{
    return (matrix){{{v.at[0], 0, 0}, {0, v.at[1], 0}, {0, 0, v.at[2]}}};
}

static vector apply(matrix m, vector v)
{
    vector product = {{0}};
    for (int i = 0; i < 9; i++) {
        product.at[i / 3] += m.at[i / 3][i % 3] * v.at[i % 3];
    }
    return product;
}

static matrix multiply(matrix a, matrix b)
{
    matrix product = {{{0}}};
    for (int i = 0; i < 27; i++) {
        product.at[i / 9][i / 3 % 3] += a.at[i / 9][i % 3] * b.at[i % 3][i / 3 % 3];
    }
    return product;
}

static matrix invert(matrix m)
{
    matrix adjugate;
    for (int i = 0; i < 9; i++) {
        const int r1 = (i / 3 + 1) % 3, r2 = (i / 3 + 2) % 3, c1 = (i + 1) % 3, c2 = (i + 2) % 3;
        adjugate.at[i % 3][i / 3] = m.at[r1][c1] * m.at[r2][c2] - m.at[r1][c2] * m.at[r2][c1];
    }
    const double scale = 1 / multiply(m, adjugate).at[0][0];
    return multiply(adjugate, diagonal((vector){{scale, scale, scale}}));
}

static bool read_matrix(const tp_tiff *tiff, uint32_t tag, matrix *m)
{
    double numbers[9];
    const bool found = tp_tiff_numbers(tiff, tag, numbers, 9) == 9;
    for (int i = 0; found && i < 9; i++) {
        m->at[i / 3][i % 3] = numbers[i];
    }
    return found;
}

/* Of Exif's LightSource codes. */
static double kelvin_of_light(double code)
{
    static const double kelvins[] = {
        [1] = 5500,  [2] = 4200,  [3] = 2856,  [4] = 5500,  [9] = 5500,  [10] = 6500, [11] = 7500,
        [12] = 6400, [13] = 5000, [14] = 4200, [15] = 3450, [16] = 2940, [17] = 2856, [18] = 4874,
        [19] = 6774, [20] = 5503, [21] = 6504, [22] = 7504, [23] = 5003, [24] = 3200};
    const size_t count = sizeof kelvins / sizeof *kelvins;
    return code < (double)count ? kelvins[(int)code] : 0;
}

/* McCamy's cubic, "Correlated color temperature as an explicit function of chromaticity
 * coordinates", 1992. */
static double kelvin_of_white(vector xyz)
{
    const double sum = xyz.at[0] + xyz.at[1] + xyz.at[2];
    const double n = (xyz.at[0] / sum - 0.3320) / (0.1858 - xyz.at[1] / sum);
    return ((449 * n + 3525) * n + 6823.3) * n + 5520.33;
}

static int read_calibrations(const tp_tiff *tiff, calibration lights[2])
{
    vector analog_balance = ones;
    tp_tiff_numbers(tiff, TIFFTAG_ANALOGBALANCE, analog_balance.at, 3);
    int count = 0;
    for (int i = 0; i < 2; i++) {
        matrix of_model, of_unit = diagonal(ones);
        double light = 0;
        if (read_matrix(tiff, TIFFTAG_COLORMATRIX1 + i, &of_model)) {
            read_matrix(tiff, TIFFTAG_CAMERACALIBRATION1 + i, &of_unit);
            tp_tiff_numbers(tiff, TIFFTAG_CALIBRATIONILLUMINANT1 + i, &light, 1);
            lights[count++] =
                (calibration){multiply(diagonal(analog_balance), multiply(of_unit, of_model)),
                              kelvin_of_light(light)};
        }
    }
    return count;
}

/* Linear in the reciprocal of the temperature, between the two lights. */
static matrix camera_from_xyz(const calibration *lights, int count, vector white_xyz)
{
    matrix blend = lights[0].camera_from_xyz;
    if (count == 2 && lights[0].kelvin > 0 && lights[1].kelvin > 0 &&
        lights[0].kelvin != lights[1].kelvin) {
        const double first = 1 / lights[0].kelvin, second = 1 / lights[1].kelvin;
        const double share = (1 / kelvin_of_white(white_xyz) - first) / (second - first);
        for (int i = 0; i < 9; i++) {
            double *entry = &blend.at[i / 3][i % 3];
            *entry +=
                fmin(fmax(share, 0), 1) * (lights[1].camera_from_xyz.at[i / 3][i % 3] - *entry);
        }
    }
    return blend;
}

/* Bradford's adaptation takes the scene's white to sRGB's. */
static matrix srgb_from_xyz(vector white_xyz)
{
    static const matrix cones = {
        {{0.8951, 0.2664, -0.1614}, {-0.7502, 1.7135, 0.0367}, {0.0389, -0.0685, 1.0296}}};
    static const matrix srgb = {
        {{3.2406, -1.5372, -0.4986}, {-0.9689, 1.8758, 0.0415}, {0.0557, -0.2040, 1.0570}}};
    const matrix gains =
        multiply(diagonal(apply(cones, d65_xyz)), invert(diagonal(apply(cones, white_xyz))));
    return multiply(multiply(srgb, invert(cones)), multiply(gains, cones));
}

static bool set_white_balance(vector neutral, tp_raw_info *raw)
{
    bool is_sound = true;
    for (int c = 0; c < 3; c++) {
        const double gain = neutral.at[1] / neutral.at[c];
        is_sound &= gain * MAX_GAIN >= 1 && gain <= MAX_GAIN;
    }
    for (int c = 0; is_sound && c < 3; c++) {
        raw->white_balance[c] = (float)(neutral.at[1] / neutral.at[c]);
    }
    return is_sound;
}

static bool set_matrix(matrix m, tp_raw_info *raw)
{
    m = multiply(invert(diagonal(apply(m, ones))), m);
    bool is_sound = true;
    for (int i = 0; i < 9; i++) {
        is_sound &= fabs(m.at[i / 3][i % 3]) <= MAX_GAIN;
    }
    for (int i = 0; is_sound && i < 9; i++) {
        raw->srgb_from_camera[i / 3][i % 3] = (float)m.at[i / 3][i % 3];
    }
    return is_sound;
}

void tp_dng_read_colour(const tp_tiff *tiff, tp_raw_info *raw)
{
    calibration lights[2];
    const int count = read_calibrations(tiff, lights);
    vector neutral, white = d65_xyz;
    double xy[2];
    const bool has_neutral = tp_tiff_numbers(tiff, TIFFTAG_ASSHOTNEUTRAL, neutral.at, 3) == 3;
    const bool has_xy =
        count > 0 && !has_neutral && tp_tiff_numbers(tiff, TIFFTAG_ASSHOTWHITEXY, xy, 2) == 2;
    if (has_xy) {
        white = (vector){{xy[0], xy[1], 1 - xy[0] - xy[1]}};
    }
    bool is_sound = true;
    if (count > 0) {
        for (int i = 0; has_neutral && i < WHITE_ITERATIONS; i++) {
            white = apply(invert(camera_from_xyz(lights, count, white)), neutral);
        }
        const matrix response = camera_from_xyz(lights, count, white);
        neutral = has_neutral ? neutral : apply(response, white);
        is_sound = set_matrix(
            multiply(srgb_from_xyz(white), multiply(invert(response), diagonal(neutral))), raw);
    }
    if (has_neutral || has_xy) {
        is_sound &= set_white_balance(neutral, raw);
    }
    if (!is_sound) {
        raw->warning = "the DNG's colour matrix or white balance makes no sense, and is ignored";
    }
}
