#include "tests/scenes/measured.h"

#include <algorithm>
#include <cmath>

namespace
{

struct Views {
    explicit Views(const Rendered &scene)
    {
        for (int i = 0; i < scene.rig().camera_count; i++) {
            tp_error error;
            require(synth_render_camera(scene.get(), i, {1, 1}, &pictures[i], &error), error);
            images[i] = pictures[i].image;
        }
    }

    ~Views()
    {
        for (tp_picture &picture : pictures) {
            tp_picture_free(&picture);
        }
    }

    tp_picture pictures[TP_MAX_CAMERAS]{};
    tp_image images[TP_MAX_CAMERAS]{};
};

bool is_plain(const Truth &truth, int tile_x, int tile_y)
{
    const int left = TP_TILE_STEP * tile_x - 4, top = TP_TILE_STEP * tile_y - 4;
    bool plain = left >= 0 && top >= 0 && left + TP_TILE_SIDE <= truth.surface.width &&
                 top + TP_TILE_SIDE <= truth.surface.height;
    for (int i = 0; plain && i < TP_TILE_FLOATS; i++) {
        const int x = left + i % TP_TILE_SIDE, y = top + i / TP_TILE_SIDE;
        plain = truth.visible.at(x, y) > 0 && truth.surface.at(x, y) == truth.surface.at(left, top);
    }
    return plain;
}

// The true image, as far as the camera that saturates last can show it.
Plane recordable(const Rendered &scene, int colour)
{
    const tp_rig &rig = *synth_metric_rig(scene.get());
    double most = 0;
    for (int i = 0; i < rig.camera_count; i++) {
        const tp_conditioning &own = rig.cameras[i].conditioning;
        most = own.white > 0 ? std::max<double>(most, own.gain * (own.white - own.black[colour]))
                             : INFINITY;
    }
    Plane plane = scene.ideal(colour);
    for (double &counts : plane.values) {
        counts = std::min(counts, most);
    }
    return plane;
}

// The library keeps clear of the rim of a mask, and of a resampled frame.
bool is_well_seen(const Plane &visible, int x, int y)
{
    constexpr int margin = 12;
    bool seen =
        x >= margin && y >= margin && x < visible.width - margin && y < visible.height - margin;
    for (int i = 0; seen && i < 9; i++) {
        seen = visible.at(x + (i % 3 - 1) * margin, y + (i / 3 - 1) * margin) > 0;
    }
    return seen;
}

} // namespace

std::ostream &operator<<(std::ostream &out, const Errors &errors)
{
    char text[200];
    snprintf(text, sizeof text,
             "tiles %.4f px, %.1f%% bad; pixels %.4f px, %.1f%% wrong, %.1f%% holes; "
             "texture %.3f; misaligned %.3f px",
             errors.tile_rms_px, errors.bad_tiles_percent, errors.pixel_median_px,
             errors.wrong_pixels_percent, errors.holes_percent, errors.texture_rms,
             errors.misalignment_px);
    return out << text;
}

Measured::Measured(const Rendered &scene, tp_options options) : scene_(scene)
{
    options.threads = 1; // Frames this small gain little from more, and lose much on a busy host.
    const CompleteRig rig(scene);
    const Views views(scene);
    const support::Context ctx = support::create_context(rig, options);
    tp_error error;
    require(tp_measure_settings(ctx.get(), views.images, &settings, &error), error);

    tile_disparity_px.resize(static_cast<size_t>(tp_tiles_along(rig.width)) *
                             tp_tiles_along(rig.height));
    pixel_disparity_px.resize(static_cast<size_t>(rig.width) * rig.height);
    tp_match_job match{views.images, &settings};
    match.motion = synth_motion(scene.get());
    match.disparity_px = tile_disparity_px.data();
    match.pixel_disparity_px = pixel_disparity_px.data();
    match.report = &report;
    require(tp_match(ctx.get(), &match, &error), error);

    tp_job job{views.images};
    job.settings = &settings;
    job.tile_disparity_px = tile_disparity_px.data();
    job.alignment = &report.alignment;
    job.motion = match.motion;
    if (synth_metric_rig(scene.get())->cameras[0].conditioning.gain == 0) {
        require(tp_balance_cameras(ctx.get(), &job, &settings, &error), error);
    }
    // The truth's disparities keep a tile that was not matched out of the texture's score.
    std::vector<float> true_px(tile_disparity_px.size());
    synth_tile_disparities(scene.get(), true_px.data());
    job.tile_disparity_px = true_px.data();
    texture.resize(tp_output_floats(ctx.get(), &job, TP_OUTPUT_TEXTURE));
    job.outputs[TP_OUTPUT_TEXTURE] = texture.data();
    require(tp_process(ctx.get(), &job, &error), error);
}

void Measured::score_tiles(const Truth &truth, Errors &errors) const
{
    const int tiles_x = tp_tiles_along(truth.surface.width);
    std::vector<float> true_px(tile_disparity_px.size());
    synth_tile_disparities(scene_.get(), true_px.data());
    std::vector<Plane> ideal(tp_sensor_colours(scene_.rig().sensor));
    for (size_t colour = 0; colour < ideal.size(); colour++) {
        ideal[colour] = recordable(scene_, static_cast<int>(colour));
    }
    double scored = 0, good = 0, squared_px = 0, squared_counts = 0, squared_steps = 0;
    for (int tile = 0; tile < static_cast<int>(true_px.size()); tile++) {
        if (!is_plain(truth, tile % tiles_x, tile / tiles_x)) {
            continue;
        }
        const double error_px = std::abs(tile_disparity_px[tile] - true_px[tile]);
        scored++;
        good += error_px <= 0.5;
        squared_px += error_px <= 0.5 ? error_px * error_px : 0;
        const float *fused = texture.data();
        for (const Plane &plane : ideal) {
            // The middle of the tile, where its neighbours add little.
            for (int i = 0; i < 16; i++) {
                const int x = tile % tiles_x * TP_TILE_STEP + 2 + i % 4;
                const int y = tile / tiles_x * TP_TILE_STEP + 2 + i / 4;
                squared_counts += std::pow(fused[y * plane.width + x] - plane.at(x, y), 2);
                squared_steps += std::pow(plane.at(x + 1, y) - plane.at(x, y), 2);
            }
            fused += plane.values.size();
        }
    }
    errors.tile_rms_px = std::sqrt(squared_px / good);
    errors.bad_tiles_percent = 100 * (1 - good / scored);
    errors.texture_rms = std::sqrt(squared_counts / squared_steps);
}

void Measured::score_pixels(const Truth &truth, Errors &errors) const
{
    const int width = truth.visible.width;
    std::vector<double> errors_px;
    double wrong = 0, holes = 0;
    for (int i = 0; i < width * truth.visible.height; i++) {
        if (truth.visible.values[i] > 0) {
            const double error_px = std::abs(pixel_disparity_px[i] - truth.disparity.values[i]);
            errors_px.push_back(std::fmin(error_px, INFINITY));
            wrong += error_px > 1;
            holes += std::isnan(error_px) && is_well_seen(truth.visible, i % width, i / width);
        }
    }
    std::sort(errors_px.begin(), errors_px.end());
    errors.pixel_median_px = errors_px.at(errors_px.size() / 2);
    errors.wrong_pixels_percent = 100 * wrong / static_cast<double>(errors_px.size());
    errors.holes_percent = 100 * holes / static_cast<double>(errors_px.size());
}

Errors Measured::errors() const
{
    return errors(scene_.truth());
}

Errors Measured::errors(const Truth &truth) const
{
    Errors found{};
    score_tiles(truth, found);
    score_pixels(truth, found);
    for (const tp_camera_alignment &camera : report.alignment.cameras) {
        for (int i = 0; i < TP_ALIGNMENT_TERMS; i++) {
            const double term_px = std::fmin(std::hypot(camera.x[i], camera.y[i]), INFINITY);
            found.misalignment_px = std::max(found.misalignment_px, term_px);
        }
    }
    return found;
}
