#include "tests/io/frames.h"

#include <cmath>
#include <stdexcept>

#include <tiff.h>

Frame FrameTest::read_frame(const std::string &bytes, tp_frame_source source,
                            const std::string &name)
{
    const std::string file = put(name, bytes);
    source.path = file.c_str();
    tp_picture picture;
    if (tp_read_frame(&source, &picture, &error) != TP_OK) {
        throw std::runtime_error(error.message);
    }
    Frame frame{Pixels::of(picture.image), picture.raw};
    tp_picture_free(&picture);
    return frame;
}

testing::AssertionResult FrameTest::frame_refused(const std::string &bytes, tp_frame_source source,
                                                  const std::string &cause, const std::string &name)
{
    const std::string file = put(name, bytes);
    source.path = file.c_str();
    tp_picture picture;
    const tp_status status = tp_read_frame(&source, &picture, &error);
    tp_picture_free(&picture);
    return refused(status, file, cause);
}

std::string bit_stream(const std::vector<int64_t> &numbers, int bits)
{
    std::string bytes((numbers.size() * bits + 7) / 8, '\0');
    for (size_t i = 0; i < numbers.size() * bits; i++) {
        const uint64_t bit = uint64_t(numbers[i / bits]) >> (bits - 1 - i % bits) & 1;
        bytes[i / 8] = char(bytes[i / 8] | bit << (7 - i % 8));
    }
    return bytes;
}

Directory Directory::of(int width, int height, int bits, int photometric, const std::string &strip)
{
    return Directory{{}, strip}
        .with(TIFFTAG_IMAGEWIDTH, Tag::LONG, {double(width)})
        .with(TIFFTAG_IMAGELENGTH, Tag::LONG, {double(height)})
        .with(TIFFTAG_BITSPERSAMPLE, Tag::SHORT, {double(bits)})
        .with(TIFFTAG_PHOTOMETRIC, Tag::SHORT, {double(photometric)})
        .with(TIFFTAG_STRIPBYTECOUNTS, Tag::LONG, {double(strip.size())});
}

Directory Directory::with(int tag, Tag::Type type, const std::vector<double> &values) const
{
    Directory copy = *this;
    copy.tags[tag] = {type, values};
    return copy;
}

static std::string value_bytes(const Tag &tag)
{
    constexpr int denominator = 100000;
    std::string bytes;
    for (const double value : tag.values) {
        bytes +=
            tag.type >= Tag::RATIONAL
                ? bit_stream({std::llround(value * denominator), denominator}, 32)
                : bit_stream({int64_t(value)}, tag.type == Tag::BYTE ? 8 : 16 << (tag.type - 3));
    }
    return bytes;
}

// Returns the directory's offset.
static int64_t append(std::string &file, const Directory &directory, int64_t next)
{
    const auto tags = directory.with(TIFFTAG_STRIPOFFSETS, Tag::LONG, {double(file.size())}).tags;
    file += directory.strip;
    std::string entries = bit_stream({int64_t(tags.size())}, 16);
    for (const auto &[code, tag] : tags) {
        std::string value = value_bytes(tag);
        if (value.size() > 4) {
            const auto offset = int64_t(file.size());
            file += value;
            value = bit_stream({offset}, 32);
        }
        value.resize(4);
        entries += bit_stream({code, tag.type, 0, int64_t(tag.values.size())}, 16) + value;
    }
    const auto offset = int64_t(file.size());
    file += entries + bit_stream({next}, 32);
    return offset;
}

std::string tiff_bytes(const std::vector<Directory> &directories, bool nested)
{
    std::string file = bit_stream({0x4D4D, 42, 0, 0}, 16);
    int64_t next = 0;
    for (auto directory = directories.rbegin(); directory != directories.rend(); ++directory) {
        next = nested && next
                   ? append(file, directory->with(TIFFTAG_SUBIFD, Tag::LONG, {double(next)}), 0)
                   : append(file, *directory, next);
    }
    return file.replace(4, 4, bit_stream({next}, 32));
}
