// tileproc taps, and the code files that it reads.
#include <algorithm>
#include <cstring>
#include <sstream>

#include <gmock/gmock.h>

#include "tests/cli/program.h"
#include "tests/support/backends.h"
#include "tests/support/paths.h"
#include "tests/taps/gps.h"
#include "tileproc/io/code_file.h"

namespace
{

using Arguments = std::vector<std::string>;
using Floats = std::vector<float>;
using testing::HasSubstr;

struct Row {
    double channel, epoch, first_sample, shift, re, im, magnitude;
};

std::vector<Row> rows_of(std::string csv)
{
    std::replace(csv.begin(), csv.end(), ',', ' ');
    std::istringstream lines(csv.substr(csv.find('\n') + 1));
    std::vector<Row> rows;
    for (Row row{}; lines >> row.channel >> row.epoch >> row.first_sample >> row.shift >> row.re >>
                    row.im >> row.magnitude;) {
        rows.push_back(row);
    }
    return rows;
}

template <typename Number>
std::string flat(const std::vector<Number> &numbers)
{
    std::string bytes(numbers.size() * sizeof(Number), '\0');
    std::memcpy(bytes.data(), numbers.data(), bytes.size());
    return bytes;
}

class TapFiles
{
protected:
    std::string save(const std::string &name, const std::string &bytes) const
    {
        support::write_file(folder / name, bytes);
        return folder / name;
    }

    // A code of three chips at two samples each, delayed by one, on a quarter of the sample rate.
    template <typename Number>
    static std::string recording(int samples)
    {
        std::vector<Number> parts;
        for (int n = 0; n < samples; n++) {
            const int chip = (n + 5) % 6 < 4 ? 100 : -100;
            const int value = n % 4 < 2 ? chip : -chip;
            parts.push_back(static_cast<Number>(n % 2 ? 0 : value));
            parts.push_back(static_cast<Number>(n % 2 ? value : 0));
        }
        return flat(parts);
    }

    Outcome run(const std::string &path, Arguments more, const std::string &setup = "") const
    {
        more.insert(more.begin(), {"taps", path, "--code", save("code.txt", "001"), "--sample-rate",
                                   "8", "--chip-rate", "4", "--frequency", "2", "--delay", "0.9"});
        return run_tileproc(more, setup);
    }

    support::TempFolder folder;
};

class TapsCommand : public support::BackendTest, public TapFiles
{
};
ON_BOTH_BACKENDS(TapsCommand);

TEST_P(TapsCommand, FindsFourGpsSatellites)
{
    SKIP_WITHOUT_DATA(gps::capture);
    Arguments arguments = {"taps",          support::data_path(gps::capture),
                           "--sample-rate", "4e6",
                           "--backend",     GetParam().name};
    for (const gps::Satellite &satellite : gps::satellites) {
        std::string bits;
        for (const int bit : gps::code_bits(satellite)) {
            bits += bit ? "1\n" : "0\n";
        }
        arguments.insert(arguments.end(), {"--code", save(std::to_string(satellite.prn), bits),
                                           "--frequency", std::to_string(satellite.frequency_hz),
                                           "--delay", std::to_string(satellite.delay_samples)});
    }
    const Outcome outcome = run_tileproc(arguments);
    ASSERT_TRUE(succeeded(outcome));
    const std::vector<Row> rows = rows_of(outcome.out);
    ASSERT_EQ(rows.size(), 4 * 4 * 3);
    for (size_t i = 0; i < 12; i++) {
        EXPECT_NEAR(rows[i].magnitude / gps::satellites[i / 3].magnitudes[i % 3], 1, 1e-4) << i;
        const std::complex<double> prompt(rows[i / 3 * 3 + 1].re, rows[i / 3 * 3 + 1].im);
        EXPECT_LE(std::abs(prompt / gps::satellites[i / 3].prompt - 1.0), 1e-4) << i;
    }
}

TEST_P(TapsCommand, KeepsPhaseOverBlocksAndFromAnyStart)
{
    const std::string path = save("long.cf32", recording<float>(1200000));
    const Outcome whole = run(path, {"--epoch", "1001", "--backend", GetParam().name});
    ASSERT_TRUE(succeeded(whole));
    EXPECT_THAT(whole.err, HasSubstr("last 802 samples"));
    const std::vector<Row> rows = rows_of(whole.out);
    ASSERT_EQ(rows.size(), 1198 * 3);
    for (size_t i = 1; i < rows.size(); i += 3) {
        ASSERT_EQ(rows[i].first_sample, 1001 * rows[i].epoch);
        ASSERT_LE(std::hypot(rows[i].re - 100100, rows[i].im), 1) << i;
    }
    const Outcome part = run("-",
                             {"--epoch", "1001", "--start", "1101100", "--epochs", "1", "--taps",
                              "0", "--backend", GetParam().name},
                             "exec <" + path);
    ASSERT_EQ(rows_of(part.out).size(), 1);
    EXPECT_EQ(rows_of(part.out)[0].re, rows[3301].re);
    EXPECT_EQ(rows_of(part.out)[0].im, rows[3301].im);
}

class TapsUse : public testing::Test, public TapFiles
{
protected:
    std::string read_code(const std::string &bytes, Floats &chips,
                          tp_code_type type = TP_CODE_AUTO) const
    {
        tp_error error{};
        float *values = nullptr;
        int length = 0;
        tp_read_code(save("code", bytes).c_str(), type, &values, &length, &error);
        chips.assign(values, values + 2 * static_cast<size_t>(length));
        free(values);
        return error.message;
    }
};

TEST_F(TapsUse, ReadsIntegersOnlyWhenToldOfThem)
{
    const std::string expected = run(save("a.dat", recording<float>(60)), {}).out;
    EXPECT_EQ(rows_of(expected).size(), 30);
    EXPECT_EQ(run(save("a.cs8", recording<int8_t>(60)), {}).out, expected);
    const std::string shorts = save("b.dat", recording<int16_t>(60));
    EXPECT_EQ(run(shorts, {"--samples", "ci16"}).out, expected);
    EXPECT_TRUE(failed_with(run(shorts, {}), 1, {"b.dat", "--samples"}));
}

TEST_F(TapsUse, KeepsTheWholeEpochsOfATruncatedRecording)
{
    const std::string bytes = recording<float>(20), whole = save("whole", bytes);
    const std::string expected = run(whole, {}).out, csv = folder / "out.csv";
    EXPECT_TRUE(failed_with(run(save("cut", bytes.substr(0, 155)), {"-o", csv}), 1,
                            {"cut", "truncated", "3 of 8 bytes", "3 whole epochs"}));
    EXPECT_EQ(support::read_file(csv), expected);
    EXPECT_TRUE(
        failed_with(run(whole, {"--epochs", "4", "-o", csv}), 1, {"wrote 3", "expected 4"}));
    EXPECT_TRUE(failed_with(run(whole, {"--start", "15", "-o", csv}), 1, {"20 samples"}));
    EXPECT_EQ(support::read_file(csv), expected);
    EXPECT_TRUE(failed_with(run(whole, {"-o", whole}), 1, {"did not write"}));
    EXPECT_EQ(support::read_file(whole), bytes);
    EXPECT_TRUE(failed_with(run(whole, {"-o", "/dev/full"}), 1, {"cannot write"}));
}

TEST_F(TapsUse, TakesRangesAndRefusesImpossibleSettings)
{
    const std::string path = save("a", recording<float>(6));
    const std::vector<Row> rows = rows_of(run(path, {"--taps", "-0.3:0.3:0.1,7"}).out);
    ASSERT_EQ(rows.size(), 8);
    EXPECT_EQ(rows[3].shift, 0);
    EXPECT_EQ(rows[7].shift, 7);
    EXPECT_TRUE(failed_with(run(path, {"--taps", "0:1:0"}), 2, {"--taps", "step"}));
    EXPECT_TRUE(failed_with(run(path, {"--taps", "0:1:1e-9"}), 2, {"at most 65536"}));
    EXPECT_TRUE(failed_with(run(path, {"--epoch", "0"}), 2, {"--epoch"}));
    EXPECT_TRUE(failed_with(run(path, {"--chip-rate", "-1"}), 2, {"--chip-rate"}));
    EXPECT_TRUE(failed_with(run(path, {"--sample-rate", "0.001"}), 2, {"1024 times"}));
    EXPECT_TRUE(failed_with(run(path, {"--delay", "1", "--phase", "1,2,3"}), 2,
                            {"--delay has 2", "--phase has 3"}));
    EXPECT_TRUE(failed_with(
        run_tileproc({"taps", path, "--sample-rate", "8", "--code", folder / "code.txt"}), 2,
        {"--chip-rate", "3 chips"}));
}

TEST_F(TapsUse, ReadsACodeHoweverItIsSaved)
{
    const Floats expected = {1, 0, -1, 0, -1, 0, 1, 0, -1, 0};
    const Arguments files = {"01101",
                             "011\r\n01\r\n",
                             "\ufeff0, 1, 1, 0, 1,",
                             "# note\nPRN 1\n\n+1\n\u22121\n-1.0\n1e0\n\"-1\"\n",
                             "[ 1 -1 -1\n  1 -1]",
                             "+--+-",
                             ",0\n0,0\n1,1\n2,1\n3,0\n4,1\n",
                             "n;chip\n1;1\n2;-1\n3;-1\n4;1\n5;-1\n",
                             "1 0\n-1 0\n-1 0\n1 0\n-1 0",
                             "(1+0j) (-1+-0j) -1 + 0i 1-0j -1",
                             flat<int8_t>({1, -1, -1, 1, -1}),
                             flat<int8_t>({0, 1, 1, 0, 1}),
                             flat<int16_t>({1, -1, -1, 1, -1}),
                             flat<int64_t>({0, 1, 1, 0, 1}),
                             flat<float>({1, -1, -1, 1, -1}),
                             flat<double>({1, -1, -1, 1, -1}),
                             flat(expected)};
    Floats chips;
    for (const std::string &file : files) {
        EXPECT_EQ(read_code(file, chips), "");
        EXPECT_EQ(chips, expected) << file;
    }
    const Floats complex = {0.5, -2, 10, 1};
    for (const auto &[file, type] : {std::pair<std::string, tp_code_type>{"0.5-2j,10+1j", {}},
                                     {"I,Q\n0.5,-2\n10,1", TP_CODE_AUTO},
                                     {"0.5 -2 10 1", TP_CODE_PAIRS},
                                     {flat(complex), TP_CODE_CF32}}) {
        EXPECT_EQ(read_code(file, chips, type), "");
        EXPECT_EQ(chips, complex) << file;
    }
}

TEST_F(TapsUse, RefusesADoubtfulCode)
{
    const std::string line = std::string(1023, '1') + "\n";
    const std::vector<std::pair<std::string, std::string>> cases = {
        {"1,1\n-1,1\n1,-1\n", "3 lines of 2"},
        {line + line, "several codes"},
        {"a,b,c\n1,0,1\n0,1,1\n", "several codes"},
        {"1\n-1\nl\n", "line 3: found 'l'"},
        {"nan\n1\n", "line 1"},
        {"1\n(1)\n", "line 2"},
        {"1\n#DIV/0!\n-1\n", "line 2"},
        {"chip\nn/a\n-1\n", "line 2"},
        {"1\n-\n-1\n", "lone"},
        {"n,chip\n0,\n1,\n2,\n", "numbers of rows"},
        {"1,,-1", "empty cell"},
        {"0,5;1;-0,5", "decimal"},
        {"0\n1\n-1\n", "column's name"},
        {"chips\n", "no numbers"},
        {flat<float>({1, -1, -1, 1}), "f32 or cf32"},
        {flat<float>({0.5, 2}), "code type"},
        {flat<float>({1, 0, -1, 0, 1}), "truncated"}};
    for (const auto &[file, words] : cases) {
        Floats chips;
        EXPECT_THAT(read_code(file, chips), HasSubstr(words));
    }
}

} // namespace
