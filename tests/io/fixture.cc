#include "tests/io/fixture.h"

#include <cstdint>
#include <stdexcept>

Pixels Pixels::of(const tp_image &image)
{
    const size_t row = size_t(image.width) * image.channels;
    Pixels pixels{image.width, image.height, image.channels, image.type,
                  std::vector<float>(row * image.height)};
    for (int y = 0; y < image.height; y++) {
        tp_image_read_row(&image, y, &pixels.samples[y * row]);
    }
    return pixels;
}

Pixels Pixels::random(int width, int height, int channels, tp_pixel_type type, int max)
{
    std::mt19937 generator(width * 1000 + height * 10 + channels);
    Pixels pixels{width, height, channels, type,
                  std::vector<float>(size_t(width) * height * channels)};
    for (float &sample : pixels.samples) {
        sample = float(generator() % (max + 1));
    }
    return pixels;
}

std::string Pixels::bytes() const
{
    std::string bytes;
    for (const float sample : samples) {
        const auto whole = uint16_t(type == TP_PIXEL_F32 ? 0 : sample);
        const void *value = type == TP_PIXEL_F32 ? static_cast<const void *>(&sample) : &whole;
        bytes.append(static_cast<const char *>(value), tp_sample_bytes(type));
    }
    return bytes;
}

Pixels Pixels::first_channels(int count) const
{
    Pixels kept{width, height, count, type, {}};
    for (size_t i = 0; i < samples.size(); i++) {
        if (int(i % channels) < count) {
            kept.samples.push_back(samples[i]);
        }
    }
    return kept;
}

bool Pixels::operator==(const Pixels &other) const
{
    return width == other.width && height == other.height && channels == other.channels &&
           type == other.type && samples == other.samples;
}

std::ostream &operator<<(std::ostream &out, const Pixels &pixels)
{
    return out << pixels.width << "x" << pixels.height << "x" << pixels.channels << " of type "
               << pixels.type << " " << testing::PrintToString(pixels.samples);
}

void FileTest::SetUp()
{
    testing::internal::CaptureStderr();
}

void FileTest::TearDown()
{
    EXPECT_EQ(testing::internal::GetCapturedStderr(), "");
}

std::string FileTest::path(const std::string &name) const
{
    return temp / name;
}

std::string FileTest::put(const std::string &name, const std::string &bytes) const
{
    std::filesystem::remove(path(name));
    support::write_file(path(name), bytes);
    return path(name);
}

tp_status FileTest::write(const std::function<tp_status(tp_folder *)> &writer)
{
    tp_folder *folder = nullptr;
    tp_status status = tp_folder_open(temp.path().c_str(), &folder, &error);
    if (status == TP_OK) {
        status = writer(folder);
    }
    if (status == TP_OK) {
        status = tp_folder_commit(folder, &error);
    }
    tp_folder_close(folder);
    return status;
}

std::set<std::string> FileTest::listing() const
{
    std::set<std::string> names;
    for (const auto &entry : std::filesystem::recursive_directory_iterator(temp.path())) {
        names.insert(entry.path().lexically_relative(temp.path()));
    }
    return names;
}

Pixels FileTest::read_picture(const std::string &file)
{
    tp_picture picture;
    if (tp_read_picture(file.c_str(), &picture, &error) != TP_OK) {
        throw std::runtime_error(error.message);
    }
    Pixels pixels = Pixels::of(picture.image);
    tp_picture_free(&picture);
    return pixels;
}

testing::AssertionResult FileTest::refused(tp_status status, const std::string &file,
                                           const std::string &cause) const
{
    const std::string message = error.message;
    if (status == TP_OK) {
        return testing::AssertionFailure() << "the call succeeded";
    }
    if (message.rfind(file + ": ", 0) != 0 ||
        message.find(cause, file.size()) == std::string::npos ||
        message.find('\n') != std::string::npos) {
        return testing::AssertionFailure() << "the message is: " << message;
    }
    return testing::AssertionSuccess();
}

testing::AssertionResult FileTest::picture_refused(const std::string &bytes,
                                                   const std::string &cause)
{
    const std::string file = put("bad", bytes);
    tp_picture picture;
    const tp_status status = tp_read_picture(file.c_str(), &picture, &error);
    EXPECT_TRUE(status == TP_OK || !picture.pixels);
    tp_picture_free(&picture);
    return refused(status, file, cause);
}
