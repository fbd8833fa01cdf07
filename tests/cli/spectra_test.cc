// tileproc spectra, against known answers and a plain DFT in double precision.
#include <gmock/gmock.h>

#include <complex>
#include <cstring>
#include <numeric>

#include "tests/cli/run_fixture.h"
#include "tests/support/compare.h"
#include "tests/support/guppi.h"

namespace run_test
{
namespace
{

using support::Cards;
using support::relative_l2;
using testing::HasSubstr;
using Complex = std::complex<double>;

constexpr int channels = 4, times = 50, block_bytes = channels * times * 4;

std::vector<float> floats_of(const std::string &bytes)
{
    std::vector<float> values(bytes.size() / sizeof(float));
    std::copy_n(bytes.begin(), values.size() * sizeof(float),
                reinterpret_cast<char *>(values.data()));
    return values;
}

std::string data_of(int block)
{
    return support::random_bytes(block_bytes, block);
}

std::string raw_blocks(const std::vector<int> &numbers, const Cards &changes = {})
{
    const size_t unit = changes.count("DIRECTIO") ? 512 : 1;
    std::string bytes;
    for (const int number : numbers) {
        const Cards cards = {{"BLOCSIZE", std::to_string(block_bytes)},
                             {"OBSNCHAN", std::to_string(channels)},
                             {"NPOL", "4"},
                             {"PKTIDX", std::to_string(16 * number)}};
        bytes += support::padded(support::guppi_header(support::with(cards, changes)), unit);
        bytes += support::padded(data_of(number), unit);
    }
    return bytes;
}

// Bin k of the transform that starts at `start`, in flat 8-bit blocks.
Complex dft(const std::string &flat, int channel, int pol, int start, int length, int k)
{
    Complex sum;
    for (int i = 0; i < length; i++) {
        const int t = start + i, at = t / times * block_bytes + (channel * times + t % times) * 4;
        sum += Complex(int8_t(flat.at(at + 2 * pol)), int8_t(flat.at(at + 2 * pol + 1))) *
               std::polar(1 / 127.0, -2 * M_PI * i * k / length);
    }
    return sum;
}

std::vector<double> stokes(const std::string &flat, int length, int integration, int count,
                           double v_sign = 1)
{
    const int plane = channels * length;
    std::vector<double> sums(count * 4 * plane);
    for (int s = 0; s < count * integration; s++) {
        for (int i = 0; i < plane; i++) {
            const int c = i / length, k = i % length;
            const Complex x = dft(flat, c, 0, s * length, length, k);
            const Complex y = dft(flat, c, 1, s * length, length, k), g = 2.0 * x * std::conj(y);
            double *sum =
                &sums[s / integration * 4 * plane + c * length + (k + length / 2) % length];
            sum[0] += std::norm(x) + std::norm(y);
            sum[plane] += std::norm(x) - std::norm(y);
            sum[2 * plane] += g.real();
            sum[3 * plane] += v_sign * g.imag();
        }
    }
    return sums;
}

std::vector<double> voltages(const std::string &flat, int length, int count, int sign = 1)
{
    std::vector<double> parts;
    for (int i = 0; i < channels * length; i++) {
        for (int j = 0; j < 2 * count; j++) {
            const Complex x =
                dft(flat, i / length, j % 2, j / 2 * length, length, sign * (i % length));
            parts.insert(parts.end(), {x.real(), x.imag()});
        }
    }
    return parts;
}

class Spectra : public BackendWorkspace
{
protected:
    Outcome spectra(const Arguments &arguments, const std::string &limits = "true") const
    {
        return run_tileproc(Arguments{"spectra", "-o", "out", "--backend", backend} + arguments,
                            limits + "; cd '" + folder.path().string() + "'");
    }

    std::vector<float> array(const std::string &name, const std::string &shape) const
    {
        const std::string bytes = support::read_file(folder / ("out/spectra-" + name + ".npy"));
        EXPECT_THAT(bytes.substr(0, 128), HasSubstr(shape));
        return floats_of(bytes.substr(128));
    }

    const std::string flat = data_of(0) + data_of(1) + data_of(2);
};
ON_BOTH_BACKENDS(Spectra);

TEST_P(Spectra, GivesTheAreciboAnswers)
{
    SKIP_WITHOUT_DATA("data/signals/sample_puppi.raw");
    const Outcome outcome = spectra(
        {data("signals/sample_puppi.raw"), "-p", "64:16:full-pol", "-p", "4096", "-p", "8:512"});
    ASSERT_TRUE(succeeded(outcome));
    EXPECT_THAT(outcome.err, HasSubstr("OVERLAP is 64"));
    const auto known = floats_of(support::read_file(data("signals/puppi_fullpol_Nt64_Na16.f32")));
    EXPECT_LE(relative_l2(array("0", "(4, 4, 4, 64)"), known), 1e-5);
    for (const auto &[name, length] : {std::pair{"1", 4096}, {"2", 8}}) {
        const auto power = array(name, "(1, 1, 4, ");
        std::vector<double> sums(4);
        for (size_t i = 0; i < power.size(); i++) {
            sums.at(i / length) += power[i] * 127.0 * 127 / length;
        }
        EXPECT_LE(relative_l2(sums, std::vector{3275597, 3221412, 3181158, 3250019}), 1e-6);
    }
    EXPECT_EQ(reported("/recording/missing_blocks"), "0");
    EXPECT_DOUBLE_EQ(figure("/outputs/0/spectrum_s"), 4.096);
}

TEST_P(Spectra, ReadsARecordingWithGapsInSeveralFiles)
{
    const Cards cards = {{"DIRECTIO", "1"}, {"OBSBW", "-12"}, {"OBSFREQ", "1400"}, {"NANTS", "2"}};
    support::write_file(folder / "a.0000.raw", raw_blocks({0, 2}, cards));
    support::write_file(folder / "a.0001.raw", raw_blocks({3, 5}, cards));
    const Arguments arguments = {"a.0000.raw", "-p",   "15:4:stokes:sum", "-p", "7:voltage",
                                 "--weights",  "0.5,2"};
    const Outcome outcome = spectra(arguments);
    ASSERT_TRUE(succeeded(outcome));
    EXPECT_THAT(outcome.err, HasSubstr("2 missing blocks"));

    const std::string gap(block_bytes, '\0');
    const std::string whole = data_of(0) + gap + data_of(2) + data_of(3) + gap + data_of(5);
    const auto expected = stokes(whole, 15, 4, 5, -1);
    std::vector<double> sum(expected.size() / 2);
    for (size_t i = 0; i < expected.size(); i++) {
        sum[i / 60 * 30 + i % 30] += expected[i] * (i % 60 < 30 ? 0.5 : 2);
    }
    EXPECT_LE(relative_l2(array("0", "(5, 4, 4, 15)"), expected), 1e-5);
    EXPECT_LE(relative_l2(array("0-sum", "(5, 4, 2, 15)"), sum), 1e-5);
    EXPECT_LE(relative_l2(array("1", "(4, 7, 42, 2)"), voltages(whole, 7, 42)), 1e-5);
    EXPECT_EQ(reported("/recording/gaps/1"), R"({"first_block":4,"blocks":1})");
    EXPECT_EQ(figure("/recording/first_channel_mhz"), 1403);
    EXPECT_DOUBLE_EQ(figure("/outputs/0/bin_step_mhz"), -0.4);
    EXPECT_EQ(figure("/outputs/2/unused_samples"), 6);

    auto first = outputs();
    ASSERT_TRUE(succeeded(spectra(arguments + Arguments{"--batch", "1", "--buffer", "33"})));
    first["report.json"] = outputs()["report.json"];
    EXPECT_TRUE(first == outputs());
}

TEST_P(Spectra, ReadsFlatFilesWithEveryOption)
{
    support::write_file(folder / "a.dat", flat);
    const Arguments input = {"a.dat", "--channels", "4", "--block", "50"};
    ASSERT_TRUE(succeeded(spectra(input + Arguments{"-p", "10:voltage", "--inverse"})));
    EXPECT_LE(relative_l2(array("0", "(4, 10, 15, 2)"), voltages(flat, 10, 15, -1)), 1e-5);

    ASSERT_TRUE(succeeded(
        spectra(input + Arguments{"-p", "6:25:stokes", "--rawspec", "--conjugated", "yes"})));
    std::string clipped = flat;
    std::replace(clipped.begin(), clipped.end(), '\x80', '\x81');
    auto expected = stokes(clipped, 6, 25, 1, -1);
    for (size_t i = expected.size() / 2; i < expected.size(); i++) {
        expected[i] /= 2;
    }
    EXPECT_LE(relative_l2(array("0", "(1, 4, 4, 6)"), expected), 1e-5);

    support::write_file(folder / "b.dat", "\x81\x7F\x12\x80");
    const Arguments one = {"b.dat", "--channels", "1", "--pols", "1", "-p", "1:voltage", "--bits"};
    ASSERT_TRUE(succeeded(spectra(one + Arguments{"16"})));
    EXPECT_LE(relative_l2(array("0", "(1, 1, 1, 1)"), std::vector{32641 / 32767., -32750 / 32767.}),
              1e-6);
    const Outcome outcome = spectra(one + Arguments{"4", "-p", "1:4:stokes"});
    EXPECT_THAT(outcome.err, HasSubstr("product 1 is total power"));
    EXPECT_LE(relative_l2(array("1", "(1, 1, 1, 1)"), std::vector{184.0 / 127 / 127}), 1e-6);
}

TEST_P(Spectra, KeepsTheSpectraBeforeATruncation)
{
    const std::string whole = raw_blocks({0, 1, 2});
    for (const auto &[cut, count] : {std::pair{block_bytes + 100, 10}, {300, 10}, {41, 13}}) {
        support::write_file(folder / "a.raw", whole.substr(0, whole.size() - cut));
        EXPECT_TRUE(
            failed_with(spectra({"a.raw", "-p", "5:2:stokes", "-p", "10:voltage", "-p", "150"}), 1,
                        {"a.raw: block 2", "truncated", "kept in out"}));
        const std::string side = std::to_string(count);
        EXPECT_LE(relative_l2(array("0", "(" + side), stokes(flat, 5, 2, count)), 1e-5);
        EXPECT_LE(relative_l2(array("1", side + ", 2)"), voltages(flat, 10, count)), 1e-5);
        EXPECT_TRUE(array("2", "(0, 1, 4, 150)").empty());
        EXPECT_THAT(reported("/fault"), HasSubstr("truncated"));
    }
    EXPECT_TRUE(failed_with(spectra({"a.raw", "-p", "150"}), 1, {"truncated", "139", "needs 150"}));
}

TEST_P(Spectra, WritesWhatNumPyReads)
{
    if (std::system("/usr/bin/python3 -c 'import numpy' 2>/dev/null") != 0) {
        GTEST_SKIP() << "Skipped: /usr/bin/python3 has no numpy";
    }
    support::write_file(folder / "a.dat", flat);
    ASSERT_TRUE(
        succeeded(spectra({"a.dat", "--channels", "4", "--block", "file", "-p", "25:3", "-p",
                           "25:voltage", "-p", "25:2:voltage-x:sum", "--antennas", "2"})));
    support::write_file(folder / "check.py", R"(
import numpy as np
parts = np.fromfile("a.dat", np.int8).reshape(4, 6, 25, 2, 2) / 127
x = np.fft.fft(parts[..., 0] + 1j * parts[..., 1], axis=2).transpose(0, 2, 1, 3)
power = (abs(x) ** 2).reshape(4, 25, 2, 6).sum(3).transpose(2, 0, 1)[:, None]
summed = x[..., :1].reshape(2, 2, 25, 3, 2, 1).sum((0, 4))
for name, wanted in {"0": np.fft.fftshift(power, 3), "1": x, "2-sum": summed}.items():
    found = np.load(f"out/spectra-{name}.npy")
    assert found.shape == wanted.shape and found.dtype == ("<f4" if name == "0" else "<c8")
    assert np.linalg.norm(found - wanted) <= 1e-5 * np.linalg.norm(wanted)
)");
    const std::string command = "cd '" + folder.path().string() + "' && /usr/bin/python3 check.py";
    EXPECT_EQ(std::system(command.c_str()), 0);
}

TEST_P(Spectra, RefusesWhatCannotBeDone)
{
    support::write_file(folder / "a.raw", raw_blocks({0, 1, 2}));
    for (const auto &[arguments, status, cause] :
         std::vector<std::tuple<Arguments, int, std::string>>{
             {{}, 2, "no product"},
             {{"-p", "0"}, 2, "the length in --product is '0'"},
             {{"-p", "8:0"}, 2, "the count in --product is '0'"},
             {{"-p", "8:2:power"}, 2, "expected total, full-pol"},
             {{"-p", "8:sum:2"}, 2, "goes on with '2'"},
             {{"-p1", "-p2", "-p3", "-p4", "-p5"}, 2, "more than 4 products"},
             {{"-p8", "--bits", "4"}, 2, "need --channels"},
             {{"-p8", "--channels", "4"}, 2, "needs --block"},
             {{"-p8", "--weights", "2"}, 2, ":sum"},
             {{"-p8:sum", "--weights", "1,,2"}, 2, "--weights is ''"},
             {{"-p8:sum", "--weights", "1,2"}, 1, "weights"},
             {{"-p8", "--antennas", "3"}, 1, "antennas"},
             {{"-p8", "--channels", "1"}, 1, "found a GUPPI RAW header"},
             {{"-p8", "-p16:10"},
              1,
              "has 150 samples in each channel, but one spectrum of the "
              "product 16:10 needs 160"}}) {
        EXPECT_TRUE(failed_with(spectra(Arguments{"a.raw"} + arguments), status, {cause}));
    }
    EXPECT_TRUE(failed_with(spectra({"a.raw", "-p5:stokes"}, "ulimit -f 2"), 1,
                            {"spectra-0.npy", "cannot write 9728 bytes"}));
    EXPECT_FALSE(std::filesystem::exists(folder / "out"));

    ASSERT_TRUE(succeeded(spectra({"a.raw", "-p8"})));
    const auto before = outputs();
    EXPECT_TRUE(failed_with(spectra({"out/spectra-0.npy", "--channels", "1", "-p8"}), 1,
                            {"an input of this run"}));
    EXPECT_TRUE(before == outputs());
}

} // namespace
} // namespace run_test
