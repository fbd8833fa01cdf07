#include "tests/stages/random_case.h"

#include <cmath>
#include <numeric>
#include <sstream>

#include "tests/stages/reference.h"

namespace
{

/// Positions that a float-to-int conversion or an index could trip over.
float wild_value(Random &random)
{
    constexpr std::array<float, 9> values = {NAN,  INFINITY, -INFINITY, 1e30F,    -1e30F,
                                             3e9F, -3e9F,    65544.25F, -40000.0F};
    return values[random.integer(0, values.size() - 1)];
}

Case random_rig(unsigned seed, Random &random)
{
    const std::array<int, 8> counts = {1, 2, 3, 4, 5, 9, 16, random.integer(6, 15)};
    const bool usual = seed >= first_usual_seed;
    const int turn = int((seed - first_usual_seed) % 3);
    std::vector<Point> positions(usual ? std::array{4, 16, 2}[turn] : counts[seed % 8]);
    for (Point &position : positions) {
        position = {random.real(-1, 1), random.real(-1, 1)};
    }
    if (random.one_in(4)) {
        positions.front() = {0, 0};
    } else if (random.one_in(4)) {
        positions.front() = positions.back();
    }
    const auto small_side = [&] { return random.one_in(8) ? 16 : random.integer(17, 48); };
    int width = small_side();
    int height = small_side();
    if (usual) {
        const std::array sensors = {bayer_sensors[seed % 4], TP_SENSOR_MONO, all_sensors[seed % 2]};
        return {width + 100, height + 16, sensors[turn], positions};
    }
    if (seed >= first_long_seed) {
        width = seed % 3 == 0 ? random.integer(560, 640) : width;
        height = seed % 3 == 1 ? random.integer(560, 640) : height;
        width += seed % 3 == 2 ? 120 : 0;
        height += seed % 3 == 2 ? 80 : 0;
    }
    return {width, height, all_sensors[(seed + seed / 24) % 6], positions};
}

Kernels random_kernels(const Case &job, Random &random, bool spectra, bool offsets)
{
    Kernels kernels;
    if (!spectra && !offsets) {
        return kernels;
    }
    // Some grids stop short of the frame, so that their last node has to serve beyond it.
    kernels.pitch_px = random.real(8, 32);
    kernels.columns = int(job.width / kernels.pitch_px) + random.integer(1, 3);
    kernels.rows = int(job.height / kernels.pitch_px) + random.integer(1, 3);
    const int side = random.one_in(8) ? 15 : 2 * random.integer(1, 3) + 1;
    const auto within = [&](double limit) { return float(random.real(-limit, limit)); };
    for (int i = 0; i < kernels.columns * kernels.rows * job.colours(); i++) {
        if (spectra) {
            const reference::Square quadrants =
                random.real(0.95, 1.05) * reference::to_quadrants(reference::kernel_spectrum(
                                              random_taps(random, side), side));
            for (const double value : quadrants) {
                kernels.spectra.push_back(float(value) + within(0.01));
            }
        }
        if (offsets) {
            kernels.offsets.push_back(
                {within(1.2), within(1.2), within(0.02), within(0.02), within(0.02), within(0.02)});
        }
    }
    return kernels;
}

void choose_kernels(Case &job, Random &random)
{
    enum { none, spectra, offsets, both, mixed };
    const int style = random.one_in(4) ? both : random.integer(none, mixed);
    for (Camera &camera : job.cameras) {
        const int parts = style == mixed ? random.integer(none, both) : style;
        camera.kernels = random_kernels(job, random, parts & spectra, parts & offsets);
    }
}

void choose_tiles(Case &job, Random &random)
{
    if (!random.one_in(3)) {
        return;
    }
    std::vector<tp_tile> tiles = job.listed_tiles();
    for (size_t i = 1; i < tiles.size(); i++) {
        std::swap(tiles[i], tiles[random.integer(0, int(i))]);
    }
    tiles.resize(random.integer(2, int(tiles.size())));
    if (random.one_in(4)) {
        tiles.push_back(tiles.front());
    }
    job.tiles = tiles;
}

void choose_centres(Case &job, Random &random)
{
    for (const Camera &camera : job.cameras) {
        for (const tp_tile &tile : job.listed_tiles()) {
            Point centre = {8 * tile.x + 4 - camera.u * job.disparity_px + random.real(-1, 1),
                            8 * tile.y + 4 - camera.v * job.disparity_px + random.real(-1, 1)};
            if (random.one_in(12)) {
                centre = {random.real(-12, job.width + 12), random.real(-12, job.height + 12)};
            } else if (random.one_in(20)) {
                (random.one_in(2) ? centre.x : centre.y) = wild_value(random);
            }
            job.centres_px.insert(job.centres_px.end(), {float(centre.x), float(centre.y)});
        }
    }
}

void choose_disparity(Case &job, Random &random)
{
    job.disparity_px = random.one_in(8) ? 0 : random.real(-6, 12);
    if (random.one_in(3)) {
        choose_centres(job, random);
    } else if (random.one_in(2)) {
        job.tile_disparity_px.resize(job.listed_tiles().size());
        for (float &disparity : job.tile_disparity_px) {
            const double reach = random.one_in(12) ? 40 : 1;
            disparity = random.one_in(20) ? wild_value(random) : random.real(-reach, reach);
        }
    }
}

void choose_alignment(Case &job, Random &random)
{
    if (!random.one_in(3)) {
        return;
    }
    tp_alignment alignment{};
    for (int camera = 0; camera < job.camera_count(); camera++) {
        for (int k = 0; k < TP_ALIGNMENT_TERMS; k++) {
            alignment.cameras[camera].x[k] = random.real(-0.6, 0.6);
            alignment.cameras[camera].y[k] = random.real(-0.6, 0.6);
        }
    }
    job.alignment = alignment;
}

void choose_pairs(Case &job, Random &random)
{
    job.radius = random.one_in(4) ? 0 : random.integer(1, TP_MAX_RADIUS);
    if (job.camera_count() == 1 || !random.one_in(3)) {
        return;
    }
    job.pairs.resize(random.one_in(10) ? int(TP_MAX_PAIRS) : random.integer(1, 11));
    for (tp_pair &pair : job.pairs) {
        pair.first = random.integer(0, job.camera_count() - 1);
        pair.second = (pair.first + random.integer(1, job.camera_count() - 1)) % job.camera_count();
    }
}

/// All cameras see one surface, each with its own noise and specks of dust.
void expose_scene(Case &job, Random &random, double level)
{
    const std::array<Pattern, 3> patterns = {Pattern(random, 5, 1), Pattern(random, 5, 1),
                                             Pattern(random, 5, 1)};
    job.expose([&](int c, int x, int y, int colour) {
        const double surface = patterns[colour](x + job.cameras[c].u * job.disparity_px,
                                                y + job.cameras[c].v * job.disparity_px);
        const double dust = random.one_in(300) ? -1.2 : 0;
        return level * (1 + 0.2 * surface + random.real(-0.1, 0.1) + dust);
    });
}

/// Like the defaults, like the original's, or with every switch thrown at random.
tp_settings random_settings(const Case &job, Random &random, double level, bool usual)
{
    enum { like_defaults, like_original, any };
    const int style = usual ? like_defaults : random.integer(like_defaults, any);
    const auto modern = [&] { return style == any ? random.one_in(2) : style == like_defaults; };
    tp_settings settings{};
    settings.noise = 0.06 * level;
    settings.demosaic = modern();
    settings.correlate_luma = modern();
    settings.remove_mean = modern();
    for (int k = 0; k < 3; k++) {
        const bool sharp = modern() && (settings.demosaic || !job.is_bayer());
        settings.image_variance[k] = sharp ? 0 : random.real(0.6, 1.3);
        settings.correlation_weights[k] = random.real(0.1, 1);
        settings.texture_weights[k] = random.real(0.2, 0.6);
    }
    settings.red_blue_variance = modern() ? 0 : random.real(0.3, 1);
    settings.fat_zero = random.one_in(6) ? 0 : random.real(0.01, 1) * level * level;
    settings.correlation_variance = random.one_in(6) ? 0 : random.real(0.3, 1.2);
    settings.diff_sigma =
        random.real(0.08, 0.2) * (job.colours() == 1 ? level : std::sqrt(level) / 2);
    settings.shot_floor = random.real(0.1, 1) * level;
    settings.unit_baseline = random.real(0.3, 1);
    settings.remove_dust = style != any || random.one_in(2);
    return settings;
}

} // namespace

std::vector<float> random_taps(Random &random, int side)
{
    std::vector<float> taps(side * side);
    for (float &tap : taps) {
        tap = random.real(-0.3, 0.3) / side;
    }
    taps[taps.size() / 2] += 1 - std::accumulate(taps.begin(), taps.end(), 0.0);
    return taps;
}

Case random_case(unsigned seed)
{
    Random random(seed);
    const bool usual = seed >= first_usual_seed;
    for (;;) {
        Case job = random_rig(seed, random);
        choose_kernels(job, random);
        if (!usual) {
            choose_tiles(job, random);
            choose_pairs(job, random);
        }
        choose_disparity(job, random);
        choose_alignment(job, random);
        if (reference::has_rounding_tie(job)) {
            continue;
        }
        job.type = tp_pixel_type(random.integer(TP_PIXEL_U8, TP_PIXEL_F32));
        job.row_padding = random.one_in(3) ? 0 : random.integer(1, 9);
        const std::array<double, 3> levels = {130, 33000, std::pow(10, random.real(-1, 4))};
        expose_scene(job, random, levels[job.type]);
        job.settings = random_settings(job, random, levels[job.type], usual);
        return job;
    }
}

std::string describe(const Case &job)
{
    std::ostringstream text;
    text << job.camera_count() << " x " << job.width << "x" << job.height << " "
         << tp_sensor_name(job.sensor) << " " << std::array{"u8", "u16", "f32"}[job.type] << ", "
         << job.listed_tiles().size() << (job.tiles.empty() ? " tiles, " : " listed tiles, ")
         << job.listed_pairs().size() << (job.pairs.empty() ? " pairs" : " listed pairs")
         << ", radius " << job.effective_radius() << ", kernels (spectra, offsets)";
    for (const Camera &camera : job.cameras) {
        text << " " << !camera.kernels.spectra.empty() << !camera.kernels.offsets.empty();
    }
    text << (job.centres_px.empty() ? "" : ", given centres")
         << (job.tile_disparity_px.empty() ? "" : ", disparity per tile")
         << (job.alignment ? ", alignment" : "") << (job.settings->demosaic ? ", demosaic" : "")
         << (job.settings->correlate_luma ? ", correlate_luma" : "")
         << (job.settings->remove_mean ? ", remove_mean" : "")
         << (job.settings->remove_dust ? ", remove_dust" : "") << ", fat_zero "
         << job.settings->fat_zero;
    return text.str();
}
