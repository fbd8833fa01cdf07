#include "tests/stages/photograph.h"

#include <cmath>
#include <stdexcept>
#include <valarray>

#include "tests/support/paths.h"
#include "tileproc/io.h"

Photograph::Photograph(const std::string &relative_path)
{
    tp_picture picture{};
    tp_error error{};
    if (tp_read_picture(support::data_path(relative_path).c_str(), &picture, &error) != TP_OK) {
        throw std::runtime_error(error.message);
    }
    width = picture.image.width;
    height = picture.image.height;
    samples.resize(size_t(3) * width * height);
    for (int y = 0; y < height; y++) {
        tp_image_read_row(&picture.image, y, &samples[size_t(3) * width * y]);
    }
    tp_picture_free(&picture);
}

float Photograph::at(int x, int y, int colour) const
{
    return samples[3 * (mirror(y, height) * width + mirror(x, width)) + colour];
}

static double sinc(double x)
{
    return x == 0 ? 1 : std::sin(M_PI * x) / (M_PI * x);
}

void Photograph::displace(int colour, Point by)
{
    constexpr int lobes = 6;
    for (const bool vertical : {false, true}) {
        std::valarray<double> taps(2 * lobes + 1);
        for (int d = -lobes; d <= lobes; d++) {
            const double t = d + (vertical ? by.y : by.x);
            taps[d + lobes] = std::abs(t) < lobes ? sinc(t) * sinc(t / lobes) : 0;
        }
        taps /= taps.sum();
        const Photograph before = *this;
        for (int i = 0; i < width * height; i++) {
            double sum = 0;
            for (int d = -lobes; d <= lobes; d++) {
                sum += taps[d + lobes] * before.at(i % width + (vertical ? 0 : d),
                                                   i / width + (vertical ? d : 0), colour);
            }
            samples[3 * i + colour] = float(sum);
        }
    }
}
