#include "tests/stages/runner.h"

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <cstring>
#include <stdexcept>

namespace
{

constexpr unsigned char poison = 0xff; ///< Four of them are a NaN.
constexpr size_t guard_words = 64;

template <typename Function, typename... Arguments>
void call(Function function, Arguments... arguments)
{
    tp_error error{};
    if (function(arguments..., &error) != TP_OK) {
        throw std::runtime_error(error.message);
    }
}

template <typename Sample>
void store(float value, unsigned char *to)
{
    const auto sample = static_cast<Sample>(value);
    std::memcpy(to, &sample, sizeof sample);
}

bool is_poison(const unsigned char *begin, const unsigned char *end)
{
    return std::count(begin, end, poison) == end - begin;
}

} // namespace

Runner::Runner(const tp_options &options, const Case &inputs, Memory memory)
    : ctx_(support::create_context(inputs.rig(), options)), memory_(memory)
{
    for (const Camera &camera : inputs.cameras) {
        views_.push_back(upload_frame(inputs, camera.frame));
    }
    job.views = views_.data();
    job.settings = inputs.settings ? &*inputs.settings : nullptr;
    job.tiles = inputs.tiles.empty() ? nullptr : inputs.tiles.data();
    job.tile_count = inputs.tiles.size();
    job.disparity_px = inputs.disparity_px;
    job.tile_disparity_px = upload(inputs.tile_disparity_px);
    job.centres_px = upload(inputs.centres_px);
    job.alignment = inputs.alignment ? &*inputs.alignment : nullptr;
    job.pairs = inputs.pairs.empty() ? nullptr : inputs.pairs.data();
    job.pair_count = int(inputs.pairs.size());
    job.radius = inputs.radius;
}

tp_context *Runner::context() const
{
    return ctx_.get();
}

Outputs Runner::process(const std::vector<tp_output> &wanted)
{
    tp_job filled = job;
    std::array<Guarded, TP_OUTPUT_COUNT> guarded{};
    for (const tp_output output : wanted) {
        guarded[output] = create_output(tp_output_floats(context(), &job, output));
        filled.outputs[output] = guarded[output].values;
    }
    call(tp_process, context(), &filled);
    Outputs outputs;
    for (const tp_output output : wanted) {
        outputs[output] = download(guarded[output]);
    }
    return outputs;
}

std::vector<float> Runner::process(tp_output output)
{
    return process(std::vector{output})[output];
}

void Runner::use_spectra(const std::vector<float> &spectra)
{
    job.views = nullptr;
    job.spectra = upload(spectra);
}

std::vector<float> Runner::correlate(const std::vector<float> &cross_spectra)
{
    const size_t count = cross_spectra.size() / TP_TILE_FLOATS;
    const int side = 2 * (job.radius ? job.radius : TP_DEFAULT_RADIUS) + 1;
    const Guarded output = create_output(count * side * side);
    call(tp_correlate_cross_spectra, context(), job.settings, upload(cross_spectra), count,
         job.radius, output.values);
    return download(output);
}

std::vector<float> Runner::match(const tp_range *range)
{
    const size_t tiles = size_t(tp_tiles_along(views_[0].width)) * tp_tiles_along(views_[0].height);
    std::vector<float> disparity_px(tiles, INFINITY);
    tp_match_job search{};
    search.views = job.views;
    search.settings = job.settings;
    search.range = range;
    search.disparity_px = disparity_px.data();
    call(tp_match, context(), &search);
    return disparity_px;
}

unsigned char *Runner::upload(const std::vector<unsigned char> &bytes)
{
    const Memory memory = memory_ == Memory::mixed ? Memory(buffers_.size() % 3) : memory_;
    void *buffer = nullptr;
    if (memory == Memory::host) {
        const auto copy = std::make_shared<std::vector<unsigned char>>(bytes);
        buffers_.push_back(copy);
        return copy->data();
    }
    call(tp_buffer_create, context(),
         memory == Memory::pinned ? TP_MEMORY_PINNED : TP_MEMORY_DEVICE, bytes.size(), &buffer);
    buffers_.emplace_back(buffer,
                          [ctx = context()](void *owned) { tp_buffer_destroy(ctx, owned); });
    call(tp_copy, context(), buffer, bytes.data(), bytes.size());
    return static_cast<unsigned char *>(buffer);
}

const float *Runner::upload(const std::vector<float> &values)
{
    if (values.empty()) {
        return nullptr;
    }
    const size_t skipped = sizeof(float) * (buffers_.size() % 4);
    std::vector<unsigned char> bytes(skipped + sizeof(float) * values.size(), poison);
    std::memcpy(&bytes[skipped], values.data(), bytes.size() - skipped);
    return reinterpret_cast<const float *>(upload(bytes) + skipped);
}

tp_image Runner::upload_frame(const Case &inputs, const std::vector<float> &frame)
{
    const auto store_sample =
        std::array{store<uint8_t>, store<uint16_t>, store<float>}[inputs.type];
    const size_t sample_bytes = tp_sample_bytes(inputs.type);
    const size_t row = size_t(inputs.width) * inputs.channels();
    // Padded frames differ from camera to camera in their stride and in their alignment.
    const size_t padding = inputs.row_padding ? inputs.row_padding + views_.size() % 2 : 0;
    const size_t stride = row + padding;
    std::vector<unsigned char> bytes(sample_bytes * stride * inputs.height, poison);
    for (size_t i = 0; i < frame.size(); i++) {
        store_sample(frame[i], &bytes[sample_bytes * (padding + i / row * stride + i % row)]);
    }
    return {upload(bytes) + sample_bytes * padding,
            inputs.width,
            inputs.height,
            inputs.channels(),
            inputs.type,
            padding ? sample_bytes * stride : 0};
}

Runner::Guarded Runner::create_output(size_t count)
{
    const size_t words_before = guard_words + buffers_.size() % 4;
    const std::vector<unsigned char> bytes(sizeof(float) * (words_before + count + guard_words),
                                           poison);
    return {reinterpret_cast<float *>(upload(bytes)) + words_before, count, words_before};
}

std::vector<float> Runner::download(const Guarded &output)
{
    std::vector<float> words(output.words_before + output.count + guard_words);
    call(tp_copy, context(), words.data(), output.values - output.words_before,
         sizeof(float) * words.size());
    const auto byte_of = [&](size_t word) {
        return reinterpret_cast<const unsigned char *>(words.data() + word);
    };
    const size_t end = output.words_before + output.count;
    if (!is_poison(byte_of(0), byte_of(output.words_before)) ||
        !is_poison(byte_of(end), byte_of(words.size()))) {
        throw std::runtime_error("the library wrote outside an output");
    }
    return {words.begin() + output.words_before, words.begin() + end};
}
