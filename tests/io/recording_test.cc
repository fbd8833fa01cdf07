// GUPPI RAW and flat recordings, and the .npy files of spectra.
#include <cmath>
#include <cstring>
#include <fstream>
#include <numeric>

#include "tests/io/fixture.h"
#include "tests/support/guppi.h"

namespace
{

using support::Cards;
using support::guppi_header;
using support::padded;
using support::with;
using testing::HasSubstr;
using Numbers = std::vector<int64_t>;

constexpr size_t channels = 3, times = 10, row_bytes = times * 4,
                 block_bytes = channels * row_bytes;

std::string data_of(int64_t pktidx)
{
    return support::random_bytes(block_bytes, unsigned(pktidx));
}

std::string header_of(int64_t pktidx, const Cards &changes = {})
{
    const Cards cards = {
        {"BLOCSIZE", "120"}, {"OBSNCHAN", "3"}, {"NPOL", "4"}, {"PKTIDX", std::to_string(pktidx)}};
    return guppi_header(with(cards, changes));
}

std::string blocks(const Numbers &pktidxs, const Cards &changes = {})
{
    std::string bytes;
    for (const int64_t pktidx : pktidxs) {
        bytes += header_of(pktidx, changes) + data_of(pktidx);
    }
    return bytes;
}

// Each channel's bytes; -1 is a missing block.
std::vector<std::string> streams_of(const Numbers &pktidxs, size_t samples = 1000)
{
    std::vector<std::string> streams(channels);
    for (size_t c = 0; c < channels; c++) {
        for (const int64_t pktidx : pktidxs) {
            streams[c] += pktidx < 0 ? std::string(row_bytes, '\0')
                                     : data_of(pktidx).substr(c * row_bytes, row_bytes);
        }
        streams[c] = streams[c].substr(0, 4 * samples);
    }
    return streams;
}

class Recording : public FileTest
{
protected:
    ~Recording() override
    {
        tp_recording_close(recording);
    }

    tp_status open(const std::vector<std::string> &files)
    {
        tp_recording_close(recording);
        std::vector<const char *> paths(files.size());
        std::transform(files.begin(), files.end(), paths.begin(),
                       [](const std::string &file) { return file.c_str(); });
        const tp_status status =
            tp_recording_open(paths.data(), int(paths.size()), &options, &recording, &error);
        info = recording ? *tp_recording_describe(recording) : tp_recording_info{};
        return status;
    }

    std::vector<std::string> read(const std::vector<std::string> &files, size_t capacity = 7)
    {
        if (open(files) != TP_OK) {
            throw std::runtime_error(error.message);
        }
        std::vector<std::string> streams(info.layout.channels);
        std::vector<char> buffer(capacity * info.time_bytes);
        for (size_t samples = 1; samples > 0;) {
            const void *block = nullptr;
            EXPECT_EQ(
                tp_recording_read(recording, buffer.data(), capacity, &block, &samples, &error),
                TP_OK);
            const size_t bytes = samples * info.time_bytes / streams.size();
            for (size_t c = 0; c < streams.size(); c++) {
                streams[c] +=
                    block ? std::string(&buffer[c * bytes], bytes) : std::string(bytes, 0);
            }
        }
        EXPECT_EQ(streams[0].size() * streams.size(), info.samples * info.time_bytes);
        return streams;
    }

    void expect_read(const std::string &bytes, const Numbers &pktidxs,
                     const std::string &fault = "", size_t samples = 1000)
    {
        const std::string file = put("a.raw", bytes);
        for (const size_t capacity : {7, 25}) {
            EXPECT_EQ(read({file}, capacity), streams_of(pktidxs, samples)) << fault;
        }
        error = info.fault_reason;
        if (fault.empty()) {
            EXPECT_EQ(info.fault, TP_OK) << error.message;
        } else {
            EXPECT_TRUE(refused(info.fault, file, fault));
        }
    }

    tp_recording_options options{};
    tp_recording *recording = nullptr;
    tp_recording_info info{};
};

TEST_F(Recording, ReadsValuesHoweverTheyAreWritten)
{
    for (const char *value : {"3", "   3", "'3       '", "3.0", "+3 / channels", "0.3D+01"}) {
        expect_read(blocks({0, 1}, {{"OBSNCHAN", value}, {"ENDIAN", "'x'"}}), {0, 1});
    }
    expect_read(blocks({5, 2}, {{"PKTIDX", ""}, {"TBIN", "'unknown'"}}), {5, 2});
    EXPECT_TRUE(std::isnan(info.sample_s));
    const int64_t large = (int64_t(1) << 60) + 1;
    expect_read(blocks({large, large + 1, large + 3}), {large, large + 1, -1, large + 3});
}

TEST_F(Recording, FindsTheShape)
{
    for (const auto &[npol, nbits, samples] : std::vector<std::tuple<int, std::string, int>>{
             {4, "", 10}, {2, "0", 10}, {1, "8", 20}, {1, "4", 40}, {4, "16", 5}}) {
        ASSERT_OK(
            open({put("a", blocks({0}, {{"NPOL", std::to_string(npol)}, {"NBITS", nbits}}))}));
        EXPECT_EQ(info.samples, samples);
        EXPECT_EQ(info.layout.polarisations, std::min(npol, 2));
    }
}

TEST_F(Recording, DescribesTheAxes)
{
    const Cards cards = {{"OBSFREQ", "100"},  {"OBSBW", "-6"},       {"TBIN", "0.5"},
                         {"STT_IMJD", "600"}, {"STT_SMJD", "43199"}, {"STT_OFFS", "1"},
                         {"PKTSTART", "4"},   {"OVERLAP", "2"}};
    ASSERT_OK(open({put("a", blocks({16, 20}, cards))}));
    EXPECT_TRUE(info.is_conjugated);
    EXPECT_EQ(info.first_channel_mhz, 102);
    EXPECT_EQ(info.channel_step_mhz, -2);
    EXPECT_EQ(info.scan_start_mjd, 600.5);
    EXPECT_EQ(info.first_sample_s, 3 * 8 * 0.5);
    ASSERT_OK(open({put("a", blocks({0}, with(cards, {{"NANTS", "3"}, {"OBSBW", "6"}})))}));
    EXPECT_FALSE(info.is_conjugated);
    EXPECT_EQ(info.antennas, 3);
    EXPECT_EQ(info.first_channel_mhz, 100);
}

TEST_F(Recording, SkipsThePaddingOfDirectIo)
{
    // 32 cards fill whole sectors, and get no padding.
    for (const int extra : {0, 26}) {
        Cards cards = {{"DIRECTIO", "'1'"}};
        for (int i = 0; i < extra; i++) {
            cards["KEY" + std::to_string(i)] = "1";
        }
        for (const size_t unit : {512, 1}) {
            std::string bytes;
            for (int i = 0; i < 3; i++) {
                bytes += padded(header_of(i, cards), 512, 'A') + padded(data_of(i), unit);
            }
            expect_read(bytes, {0, 1, 2});
        }
    }
    expect_read(blocks({0, 1}, {{"DIRECTIO", "0"}}), {0, 1});
}

TEST_F(Recording, FindsMissingBlocks)
{
    expect_read(blocks({8, 16, 20, 32}), {8, -1, 16, 20, -1, -1, 32});
    ASSERT_EQ(info.gap_count, 2U);
    EXPECT_EQ(info.missing_blocks, 3);
    EXPECT_EQ(info.gaps[1].first, 4);
    EXPECT_EQ(info.gaps[1].count, 2);
    expect_read(blocks({0, 8, 16}, {{"PIPERBLK", "4"}}), {0, -1, 8, -1, 16});
    const Cards four_packets = {{"PKTSIZE", "30"}};
    expect_read(blocks({0, 8}, four_packets), {0, -1, 8});
    expect_read(blocks({0, 8, 20}, four_packets), {0, -1, 8, -1, -1, 20});
    // A PKTSIZE that has nothing to do with PKTIDX.
    expect_read(blocks({0, 8, 16, 32}, four_packets), {0, 8, 16, -1, 32});
    expect_read(blocks({0, 10}, {{"PKTSIZE", "60"}}), {0, 10});
}

TEST_F(Recording, KeepsWhatComesBeforeAFault)
{
    const std::string good = blocks({0, 4, 8});
    for (const auto &[rest, cause] : std::vector<std::pair<std::string, std::string>>{
             {blocks({8}), "PKTIDX repeats"},
             {blocks({4}), "PKTIDX goes back: found 4 after 8"},
             {blocks({11, 15}), "jumps from 8 to 11"},
             {blocks({4000000}), "at most 10000 missing"},
             {blocks({12}, {{"PKTIDX", ""}}), "only some of the headers have PKTIDX"},
             {blocks({12}, {{"NBITS", "4"}}), "block 3, at byte 1560: NBITS changes from 8 to 4"},
             {blocks({12}, {{"OBSNCHAN", "1"}}), "OBSNCHAN changes"},
             {blocks({12}, {{"OBSBW", "-1"}}), "OBSBW changes"},
             {std::string(500, '\0'), "expected a GUPPI RAW header"},
             {header_of(12).substr(0, 170), "truncated: it ends 170 bytes into the header"},
             {header_of(12), "truncated: it ends after the header"},
             {header_of(12) + data_of(12).substr(0, 83), "has 83 bytes, expected 120"}}) {
        expect_read(good + rest, {0, 4, 8}, cause);
    }
    expect_read(good + header_of(12) + data_of(12).substr(0, 110), {0, 4, 8, 12}, "truncated", 37);
    options.ignores_pktidx = true;
    expect_read(blocks({4, 4, 0, 90}), {4, 4, 0, 90});
}

TEST_F(Recording, RefusesWhatItWouldMisread)
{
    for (const auto &[cards, cause] : std::vector<std::pair<Cards, std::string>>{
             {{{"PKTFMT", "'SIMPLE  '"}}, "time first"},
             {{{"DATATYPE", "'FLOAT'"}}, "floating-point"},
             {{{"NBITS", "2"}}, "NBITS is 2, expected 4, 8 or 16"},
             {{{"NPOL", "3"}}, "NPOL is 3"},
             {{{"NANTS", "2"}}, "a divisor of OBSNCHAN"},
             {{{"OBSNCHAN", ""}}, "no OBSNCHAN"},
             {{{"OBSNCHAN", "2.5"}}, "expected a whole number"},
             {{{"OBSBW", "'wide'"}}, "OBSBW is 'wide'"},
             {{{"BLOCSIZE", "-120"}}, "BLOCSIZE is -120"},
             {{{"BLOCSIZE", "118"}}, "a multiple of 12"},
             {{{"BLOCSIZE", "120000000000"}}, "truncated"}}) {
        const std::string file = put("a.raw", blocks({0}, cards));
        EXPECT_TRUE(refused(open({file}), file, cause));
    }
    EXPECT_TRUE(refused(open({path("b.0000.raw")}), path("b.0000.raw"), "No such file"));
}

TEST_F(Recording, FollowsNumberedFiles)
{
    const std::string first = put("a[*].0000.raw", blocks({0, 1}));
    const std::string second = put("a[*].0001.raw", blocks({2}));
    const std::string last = put("a[*].0003.raw", blocks({4, 5}));
    put("a*.0002.raw", blocks({3}));
    EXPECT_EQ(read({first}), streams_of({0, 1, 2, -1, 4, 5}));
    EXPECT_EQ(read({path("a[*]")}), streams_of({0, 1, 2, -1, 4, 5}));
    EXPECT_EQ(read({second}), streams_of({2, -1, 4, 5}));
    EXPECT_EQ(read({first, second}), streams_of({0, 1, 2}));
    EXPECT_EQ(read({last, first}), streams_of({4, 5}));
    EXPECT_THAT(info.fault_reason.message, HasSubstr("0000.raw: block 0, at byte 0: PKTIDX goes"));
    options.is_one_file = true;
    EXPECT_EQ(read({first}), streams_of({0, 1}));
}

TEST_F(Recording, ReadsFlatFiles)
{
    options.flat = {channels, 2, 8, times};
    expect_read(data_of(0) + data_of(1), {0, 1});
    expect_read(data_of(0) + data_of(1).substr(0, 101), {0, 1}, "has 101 bytes, expected 120", 15);
    EXPECT_TRUE(refused(open({put("b", blocks({0}))}), path("b"), "found a GUPPI RAW header"));
    options.flat.samples = 0;
    EXPECT_EQ(read({put("a", data_of(3)), put("b", data_of(4))}), streams_of({3, 4}));
    EXPECT_TRUE(refused(open({put("b", data_of(0) + "x")}), path("b"), "a multiple of 12"));

    options.flat.channels = 1;
    const std::string large = support::random_bytes(2500002, 1);
    EXPECT_TRUE(read({put("a", large)}, 1000000)[0] == large.substr(0, 2500000));
    EXPECT_THAT(info.fault_reason.message, HasSubstr("truncated"));
}

TEST_F(Recording, NoticesAFileThatShrinks)
{
    ASSERT_OK(open({put("a.raw", blocks({0}))}));
    std::filesystem::resize_file(path("a.raw"), 450);
    char buffer[block_bytes];
    const void *block = nullptr;
    size_t samples = 0;
    EXPECT_TRUE(refused(tp_recording_read(recording, buffer, times, &block, &samples, &error),
                        path("a.raw"), "truncated while"));
}

// One channel of two bins and two planes. Five spectra are planned, and one and then two come.
TEST_F(Recording, SpectraFileKeepsWhatWasAdded)
{
    std::vector<float> values(12);
    std::iota(values.begin(), values.end(), 0);
    for (const bool is_voltage : {false, true}) {
        ASSERT_OK(write([&](tp_folder *folder) {
            const tp_spectra_shape shape = {is_voltage, 2, 1, 2, 5};
            tp_spectra_file *file = nullptr;
            tp_status status = tp_spectra_file_create(folder, "a.npy", &shape, &file, &error);
            status = status ? status : tp_spectra_file_add(file, values.data(), 1, &error);
            status = status ? status : tp_spectra_file_add(file, &values[4], 2, &error);
            EXPECT_TRUE(status || tp_spectra_file_add(file, values.data(), 3, &error));
            status = status ? status : tp_spectra_file_finish(file, &error);
            tp_spectra_file_destroy(file);
            return status;
        }));
        const std::string bytes = support::read_file(path("a.npy"));
        EXPECT_THAT(bytes, HasSubstr(is_voltage ? "'<c8'" : "'<f4'"));
        EXPECT_THAT(bytes, HasSubstr(is_voltage ? "(1, 2, 3, 1)" : "(3, 2, 1, 2)"));
        const auto expected =
            is_voltage ? std::vector<float>{0, 1, 4, 5, 6, 7, 2, 3, 8, 9, 10, 11} : values;
        EXPECT_EQ(bytes.substr(128),
                  std::string(reinterpret_cast<const char *>(expected.data()), 48));
    }
}

// Too large to be sorted at once: rows that go two and then one at a time, and longer ones.
TEST_F(Recording, SpectraFileSortsLongRows)
{
    for (const auto &sizes : {std::pair<int, size_t>{3, 1500000}, {2, 2100000}}) {
        const int bins = sizes.first;
        const size_t count = sizes.second, bytes = count * 2 * sizeof(float);
        std::vector<float> values(bins * count * 2 + 1);
        std::iota(values.begin(), values.end(), 0);
        ASSERT_OK(write([&](tp_folder *folder) {
            const tp_spectra_shape shape = {true, 2, 1, bins, 2 * count};
            tp_spectra_file *file = nullptr;
            tp_status status = tp_spectra_file_create(folder, "a.npy", &shape, &file, &error);
            status = status ? status : tp_spectra_file_add(file, values.data(), count, &error);
            status = status ? status : tp_spectra_file_add(file, &values[1], count, &error);
            status = status ? status : tp_spectra_file_finish(file, &error);
            tp_spectra_file_destroy(file);
            return status;
        }));
        std::ifstream file(path("a.npy"), std::ios::binary);
        std::vector<char> found(bytes);
        file.seekg(128);
        for (int i = 0; i < 2 * bins; i++) {
            ASSERT_TRUE(file.read(found.data(), std::streamsize(bytes)));
            EXPECT_EQ(std::memcmp(found.data(), &values[i / 2 * count * 2 + i % 2], bytes), 0) << i;
        }
    }
}

} // namespace
