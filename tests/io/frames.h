// What the tests of cameras' frames share. The files are put together without libtiff.
#ifndef TILEPROC_TESTS_IO_FRAMES_H
#define TILEPROC_TESTS_IO_FRAMES_H

#include <cstdint>
#include <map>

#include "tests/io/fixture.h"

struct Frame {
    Pixels pixels;
    tp_raw_info raw;
};

class FrameTest : public FileTest
{
protected:
    /// Throws the library's message on failure.
    Frame read_frame(const std::string &bytes, tp_frame_source source = {},
                     const std::string &name = "frame");
    testing::AssertionResult frame_refused(const std::string &bytes, tp_frame_source source,
                                           const std::string &cause,
                                           const std::string &name = "frame");
};

/// The low `bits` of each number, the highest bit first, padded to a whole byte.
std::string bit_stream(const std::vector<int64_t> &numbers, int bits);

struct Tag {
    enum Type { BYTE = 1, SHORT = 3, LONG = 4, RATIONAL = 5, SRATIONAL = 10 } type;
    std::vector<double> values;
};

struct Directory {
    std::map<int, Tag> tags;
    std::string strip;

    static Directory of(int width, int height, int bits, int photometric, const std::string &strip);
    Directory with(int tag, Tag::Type type, const std::vector<double> &values) const;
};

/// A big-endian TIFF, with the directories in one chain, or with each below the one before.
std::string tiff_bytes(const std::vector<Directory> &directories, bool nested = false);

#endif
