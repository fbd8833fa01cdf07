#include <algorithm>
#include <cmath>

#include "tests/stages/reference.h"

namespace reference
{
namespace
{

using Complex = std::complex<double>;
using Colours = std::vector<Spectrum>;

/// A tile and its place in the job's list.
struct Tile {
    tp_tile at;
    size_t index, count;
};

/// Where one colour of one camera's tile is read.
struct Window {
    Point in_pitches; ///< The uncorrected centre on the kernel grid.
    Point centre;
    size_t kernel;

    Point first() const
    {
        return {std::floor(centre.x - 7.5), std::floor(centre.y - 7.5)};
    }
};

Point tile_centre(const Case &job, int camera, const Tile &tile)
{
    if (!job.centres_px.empty()) {
        const size_t at = 2 * (camera * tile.count + tile.index);
        return {job.centres_px[at], job.centres_px[at + 1]};
    }
    const double own = job.tile_disparity_px.empty() ? 0 : job.tile_disparity_px[tile.index];
    const double disparity = job.disparity_px + own;
    return {8 * tile.at.x + 4 - job.cameras[camera].u * disparity,
            8 * tile.at.y + 4 - job.cameras[camera].v * disparity};
}

Window locate(const Case &job, int camera, const Tile &tile, int colour)
{
    const Kernels &kernels = job.cameras[camera].kernels;
    Point centre = tile_centre(job, camera, tile);
    if (job.alignment) {
        const Point off = job.misalignment(job.alignment->cameras[camera], centre);
        centre = {centre.x + off.x, centre.y + off.y};
    }
    Window window{{NAN, NAN}, centre, 0};
    if (kernels.columns == 0 || !std::isfinite(centre.x + centre.y)) {
        return window;
    }
    window.in_pitches = {centre.x / kernels.pitch_px, centre.y / kernels.pitch_px};
    const double column =
        std::clamp(std::floor(window.in_pitches.x) + 1, 0.0, kernels.columns - 1.0);
    const double row = std::clamp(std::floor(window.in_pitches.y) + 1, 0.0, kernels.rows - 1.0);
    window.kernel = size_t(row * kernels.columns + column) * job.colours() + colour;
    if (!kernels.offsets.empty()) {
        const tp_kernel_offset &offset = kernels.offsets[window.kernel];
        const double dx = centre.x - (column - 0.5) * kernels.pitch_px;
        const double dy = centre.y - (row - 0.5) * kernels.pitch_px;
        window.centre.x -= offset.x + offset.dx_dx * dx + offset.dx_dy * dy;
        window.centre.y -= offset.y + offset.dy_dx * dx + offset.dy_dy * dy;
    }
    return window;
}

double plane_value(const Case &job, int camera, int x, int y, int colour)
{
    const std::vector<float> &frame = job.cameras[camera].frame;
    const size_t pixel = size_t(y) * job.width + x;
    if (!job.is_bayer()) {
        return frame[pixel * job.channels() + colour];
    }
    const double gain = colour == 1 ? 2 : 4;
    return job.bayer_colour(x, y) == colour ? gain * frame[pixel] : 0;
}

Spectrum convert(const Case &job, int camera, const Tile &tile, int colour)
{
    const Window window = locate(job, camera, tile, colour);
    const Point first = window.first();
    const bool touches_frame =
        first.x > -16 && first.x < job.width && first.y > -16 && first.y < job.height;
    if (!touches_frame) {
        return zero_spectrum();
    }
    Square pixels(256);
    for (int i = 0; i < 256; i++) {
        pixels[i] = plane_value(job, camera, mirror(int(first.x) + i % 16, job.width),
                                mirror(int(first.y) + i / 16, job.height), colour);
    }
    Spectrum spectrum =
        transform(pixels, {first.x - (window.centre.x - 8), first.y - (window.centre.y - 8)});
    const std::vector<float> &kernels = job.cameras[camera].kernels.spectra;
    if (!kernels.empty()) {
        spectrum *= from_quadrants(&kernels[256 * window.kernel]);
    }
    return spectrum;
}

MosaicFilters design_mosaic(Case job)
{
    job.alignment.reset();
    job.centres_px.clear();
    job.tile_disparity_px.clear();
    job.disparity_px = 0;
    std::vector<std::array<Point, 3>> places;
    for (int camera = 0; camera < int(job.cameras.size()); camera++) {
        for (int i = 0; i < 256; i++) {
            const int row = i / 16;
            const tp_tile at = {int((i % 16 + 0.5) / 16 * tp_tiles_along(job.width)),
                                int((row + 0.5) / 16 * tp_tiles_along(job.height))};
            const auto place = [&](int k) { return locate(job, camera, {at, 0, 1}, k).centre; };
            places.push_back({place(0), place(1), place(2)});
        }
    }
    return mosaic_filters(places);
}

Spectrum mix(const Mix &gains, const Colours &colours)
{
    return gains[0] * colours[0] + gains[1] * colours[1] + gains[2] * colours[2];
}

Spectrum luma(const Case &job, const MosaicFilters &mosaic, const Colours &colours)
{
    if (colours.size() == 1) {
        return colours[0];
    }
    if (job.is_bayer()) {
        return mix(mosaic.luma, colours);
    }
    return (colours[0] + colours[1] + colours[1] + colours[2]) / Complex(4);
}

CameraTile invert_camera(const Case &job, const MosaicFilters &mosaic, int camera, const Tile &tile,
                         const Colours &colours)
{
    CameraTile result{{job.cameras[camera].u, job.cameras[camera].v}, {}, {}};
    for (int k = 0; k < job.colours(); k++) {
        Spectrum spectrum = colours[k];
        if (job.is_bayer() && job.settings->demosaic) {
            spectrum = mix(mosaic.colours[k], colours);
        }
        result.colours.push_back(invert(spectrum * gaussian(job.settings->image_variance[k])));
    }
    const int green_or_mono = job.colours() / 2;
    const Point first = locate(job, camera, tile, green_or_mono).first();
    for (int ny = 0; ny < 16; ny++) {
        for (int nx = 0; nx < 16; nx++) {
            result.sees[16 * ny + nx] = first.x + nx >= 0 && first.x + nx < job.width &&
                                        first.y + ny >= 0 && first.y + ny < job.height;
        }
    }
    return result;
}

Spectrum conjugate(const Spectrum &spectrum)
{
    return spectrum.apply([](Complex z) { return std::conj(z); });
}

Spectrum cross_spectrum(const Case &job, const MosaicFilters &mosaic, const Colours &first,
                        const Colours &second)
{
    const tp_settings &settings = *job.settings;
    Spectrum cross = zero_spectrum();
    if (settings.correlate_luma) {
        cross = conjugate(luma(job, mosaic, first)) * luma(job, mosaic, second);
    }
    for (int k = 0; !settings.correlate_luma && k < job.colours(); k++) {
        const bool red_or_blue = job.colours() == 3 && k != 1;
        cross += Complex(settings.correlation_weights[k]) * conjugate(first[k]) * second[k] *
                 gaussian(red_or_blue ? settings.red_blue_variance : 0);
    }
    for (const int corner : {0, 7, 56, 63}) {
        if (settings.remove_mean && (corner == 0 || job.is_bayer())) {
            cross[corner] = cross[64 + corner] = 0;
        }
    }
    return cross;
}

void append(std::vector<double> &output, const Square &values)
{
    output.insert(output.end(), std::begin(values), std::end(values));
}

void append_windowed(std::vector<double> &output, const std::vector<Square> &planes)
{
    for (const Square &plane : planes) {
        for (int i = 0; i < 256; i++) {
            output.push_back(plane[i] * window_squared(i % 16) * window_squared(i / 16));
        }
    }
}

/// The window, but 1 on the outer half of a border tile, which no neighbour shares.
double blend_weight(int n, int tile, int tile_count)
{
    const bool alone = n < 8 ? tile == 0 : tile == tile_count - 1;
    return alone ? 1 : window_squared(n);
}

void overlap_add(const Case &job, tp_tile tile, const std::vector<Square> &planes, double *frames)
{
    for (int i = 0; i < 256; i++) {
        const int x = 8 * tile.x - 4 + i % 16;
        const int y = 8 * tile.y - 4 + i / 16;
        if (x < 0 || x >= job.width || y < 0 || y >= job.height) {
            continue;
        }
        const double weight = blend_weight(i % 16, tile.x, job.tiles_x()) *
                              blend_weight(i / 16, tile.y, job.tiles_y());
        for (size_t k = 0; k < planes.size(); k++) {
            frames[(k * job.height + y) * job.width + x] += weight * planes[k][i];
        }
    }
}

void process_tile(const Case &job, const MosaicFilters &mosaic, const Tile &tile, Outputs &out)
{
    std::vector<Colours> spectra(job.cameras.size());
    std::vector<CameraTile> pixels;
    for (int c = 0; c < job.camera_count(); c++) {
        for (int k = 0; k < job.colours(); k++) {
            spectra[c].push_back(convert(job, c, tile, k));
            const Square quadrants = to_quadrants(spectra[c][k]);
            const size_t at = 256 * ((c * tile.count + tile.index) * job.colours() + k);
            std::copy(std::begin(quadrants), std::end(quadrants), &out[TP_OUTPUT_SPECTRA][at]);
        }
        pixels.push_back(invert_camera(job, mosaic, c, tile, spectra[c]));
        overlap_add(job, tile.at, pixels[c].colours,
                    &out[TP_OUTPUT_IMAGES][c * job.colours() * job.width * job.height]);
    }
    for (const tp_pair &pair : job.listed_pairs()) {
        const Spectrum cross =
            cross_spectrum(job, mosaic, spectra[pair.first], spectra[pair.second]);
        append(out[TP_OUTPUT_CROSS_SPECTRA], to_quadrants(cross));
        append(out[TP_OUTPUT_CORRELATION], correlate(cross, *job.settings, job.effective_radius()));
    }
    const Fused fused = fuse(pixels, *job.settings);
    append_windowed(out[TP_OUTPUT_TEXTURE_TILES], fused.texture);
    append_windowed(out[TP_OUTPUT_WEIGHT_TILES], fused.weights);
    overlap_add(job, tile.at, fused.texture, out[TP_OUTPUT_TEXTURE].data());
    overlap_add(job, tile.at, fused.weights, out[TP_OUTPUT_WEIGHTS].data());
}

bool nearly_whole(double value)
{
    return std::abs(value) < 1e4 &&
           std::abs(value - std::round(value)) < 2e-5 + 4e-7 * std::abs(value);
}

/// Away from the frame's edge a tie does no harm: the pixel in doubt has no weight.
bool edge_tie(double centre, int size)
{
    return (centre < 9 || centre > size - 9) && nearly_whole(centre - 7.5);
}

} // namespace

Outputs process(const Case &job)
{
    const std::vector<tp_tile> tiles = job.listed_tiles();
    const size_t frame = size_t(job.width) * job.height;
    Outputs out;
    out[TP_OUTPUT_SPECTRA].resize(job.camera_count() * tiles.size() * job.colours() * 256);
    out[TP_OUTPUT_IMAGES].resize(frame * job.camera_count() * job.colours());
    out[TP_OUTPUT_TEXTURE].resize(frame * (job.colours() + 1));
    out[TP_OUTPUT_WEIGHTS].resize(frame * job.camera_count());
    const MosaicFilters mosaic = job.is_bayer() ? design_mosaic(job) : MosaicFilters{};
    for (size_t i = 0; i < tiles.size(); i++) {
        process_tile(job, mosaic, {tiles[i], i, tiles.size()}, out);
    }
    return out;
}

bool has_rounding_tie(const Case &job)
{
    const std::vector<tp_tile> tiles = job.listed_tiles();
    for (size_t i = 0; i < tiles.size(); i++) {
        for (int plane = 0; plane < job.camera_count() * job.colours(); plane++) {
            const Window window = locate(job, plane / job.colours(), {tiles[i], i, tiles.size()},
                                         plane % job.colours());
            if (nearly_whole(window.in_pitches.x) || nearly_whole(window.in_pitches.y) ||
                edge_tie(window.centre.x, job.width) || edge_tie(window.centre.y, job.height)) {
                return true;
            }
        }
    }
    return false;
}

} // namespace reference
