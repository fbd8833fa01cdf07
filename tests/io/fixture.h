// What the tests of the file formats share.
#ifndef TILEPROC_TESTS_IO_FIXTURE_H
#define TILEPROC_TESTS_IO_FIXTURE_H

#include <functional>
#include <random>
#include <set>
#include <string>
#include <vector>

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "tests/support/paths.h"
#include "tileproc/io.h"

/// A picture with its samples as floats, [height][width][channels].
struct Pixels {
    int width = 0, height = 0, channels = 0;
    tp_pixel_type type = TP_PIXEL_U8;
    std::vector<float> samples;

    static Pixels of(const tp_image &image);
    /// Whole numbers from 0 to `max`.
    static Pixels random(int width, int height, int channels, tp_pixel_type type, int max);
    /// The samples in their own type, in the host's byte order.
    std::string bytes() const;
    Pixels first_channels(int count) const;
    bool operator==(const Pixels &other) const;
};

std::ostream &operator<<(std::ostream &out, const Pixels &pixels);

/// Gives each test an empty folder, and fails it if the library prints.
class FileTest : public testing::Test
{
protected:
    void SetUp() override;
    void TearDown() override;

    std::string path(const std::string &name) const;
    /// Writes a file and returns its path.
    std::string put(const std::string &name, const std::string &bytes) const;
    /// Opens the folder, calls `writer` and commits.
    tp_status write(const std::function<tp_status(tp_folder *)> &writer);
    std::set<std::string> listing() const;

    /// Throws the library's message on failure.
    Pixels read_picture(const std::string &file);
    /// The call failed with a one-line message that starts with the file's path and holds `cause`.
    testing::AssertionResult refused(tp_status status, const std::string &file,
                                     const std::string &cause) const;
    testing::AssertionResult picture_refused(const std::string &bytes, const std::string &cause);

    support::TempFolder temp;
    tp_error error{};
};

#define ASSERT_OK(call) ASSERT_EQ(call, TP_OK) << error.message

#endif
