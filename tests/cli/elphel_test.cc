#include <cmath>
#include <cstring>
#include <iostream>
#include <random>

#include <gmock/gmock.h>

#include "tests/cli/program.h"
#include "tests/support/backends.h"
#include "tests/support/compare.h"
#include "tests/support/paths.h"

namespace
{

namespace fs = std::filesystem;
using support::read_file;
using support::write_file;
using testing::HasSubstr;
using Floats = std::vector<float>;

Floats read_floats(const fs::path &path)
{
    const std::string bytes = read_file(path);
    Floats values(bytes.size() / sizeof(float));
    bytes.copy(reinterpret_cast<char *>(values.data()), values.size() * sizeof(float));
    return values;
}

void write_floats(const fs::path &path, const Floats &values)
{
    write_file(path,
               {reinterpret_cast<const char *>(values.data()), values.size() * sizeof(float)});
}

std::string channel(int camera, const std::string &suffix, const std::string &prefix = "main")
{
    return prefix + "_chn" + std::to_string(camera) + suffix;
}

// The part of an array [planes][rows][columns][depth] that is compared.
struct Region {
    int rows, columns, margin;
    int depth, first = 0, count = depth;

    void append(const Floats &array, Floats &part) const
    {
        for (size_t i = 0; i < array.size(); i++) {
            const int z = int(i % depth), x = int(i / depth % columns),
                      y = int(i / depth / columns % rows);
            if (std::min({x, y, columns - 1 - x, rows - 1 - y}) >= margin && z >= first &&
                z < first + count) {
                part.push_back(array[i]);
            }
        }
    }
};

class Elphel : public support::BackendTest
{
protected:
    Outcome run(const fs::path &input)
    {
        return run_tileproc({"elphel", input, "-o", temp / "out", "--backend", GetParam().name});
    }

    void compare(const fs::path &recorded, const std::string &what,
                 const std::vector<std::string> &names, Region region, double limit)
    {
        Floats ours, theirs;
        for (const std::string &name : names) {
            ASSERT_EQ(fs::file_size(temp / "out" / name), fs::file_size(recorded / name)) << name;
            region.append(read_floats(temp / "out" / name), ours);
            region.append(read_floats(recorded / name), theirs);
        }
        const double error = support::relative_l2(ours, theirs);
        std::cout << recorded.filename().string() << ", " << what << ": relative L2 error " << error
                  << "\n";
        EXPECT_LE(error, limit) << what;
    }

    // Both cases are 80x64 at radius 7. The original is wrong in the outermost tiles.
    void expect_conformance(const fs::path &recorded, int cameras, int colours, int pairs)
    {
        ASSERT_TRUE(succeeded(run(recorded)));
        std::vector<std::string> spectra, images;
        for (int camera = 0; camera < cameras; camera++) {
            spectra.push_back(channel(camera, ".clt"));
            images.push_back(channel(camera, ".rbg"));
        }
        const int tile = 256, rgba = (colours + 1) * tile;
        compare(recorded, "spectra", spectra, {8, 10, 1, colours * tile}, 1e-4);
        compare(recorded, "images", images, {72, 88, 16, 1}, 1e-4);
        compare(recorded, "correlation", {"main_corr.corr"}, {8, 10, 1, pairs * 15 * 15}, 5e-4);
        compare(recorded, "texture colour", {"texture.rgba"}, {8, 10, 1, rgba, 0, rgba - tile},
                5e-4);
        compare(recorded, "texture alpha", {"texture.rgba"}, {8, 10, 1, rgba, rgba - tile, tile},
                5e-4);
        EXPECT_THAT(read_file(temp / "out/report.json"),
                    testing::ContainsRegex("\"backend\":\\s*\"" + GetParam().name));
    }

    support::TempFolder temp;
};
ON_BOTH_BACKENDS(Elphel);

// A mono dump of 43x29 pixels, or 5x3 whole tiles, whose kernels and settings change nothing.
constexpr int width = 43, height = 29, columns = 5, rows = 3;

Floats make_dump(const fs::path &folder, int cameras, const std::string &prefix = "main")
{
    std::mt19937 random(1);
    Floats image(width * height), centres, kernel(64, 1);
    for (float &pixel : image) {
        pixel = float(random() % 256);
    }
    for (int tile = 0; tile < columns * rows; tile++) {
        const int x = tile % columns, y = tile / columns;
        centres.insert(centres.end(), {float(8 * x + 4), float(8 * y + 4)});
    }
    kernel.resize(256);
    fs::create_directories(folder);
    std::string positions;
    for (int camera = 0; camera < cameras; camera++) {
        write_floats(folder / channel(camera, ".bayer", prefix), image);
        write_floats(folder / channel(camera, ".portsxy", prefix), centres);
        write_floats(folder / channel(camera, "_transposed.kernel", prefix), kernel);
        write_floats(folder / channel(camera, "_transposed.kernel_offsets", prefix), Floats(8));
        positions += (camera ? ", [" : "[") + std::to_string(camera) + ", 0]";
    }
    write_file(
        folder / "case.json",
        R"({"colours": 1, "width": 43, "height": 29, "kernels_hor": 1, "kernels_vert": 1,)"
        R"("image_variance": [0], "corr_weights": [1], "texture_weights": [1], "cameras": )" +
            std::to_string(cameras) + R"(, "positions": [)" + positions + R"(], "pairs": )" +
            (cameras > 1 ? "[[1, 0]]}" : "[]}"));
    return image;
}

TEST_P(Elphel, ConformsOnQuadBayer)
{
    SKIP_WITHOUT_DATA("conformance/quad-bayer");
    expect_conformance(support::data_path("conformance/quad-bayer"), 4, 3, 6);
}

TEST_P(Elphel, ConformsOnRing8Mono)
{
    SKIP_WITHOUT_DATA("conformance/ring8-mono");
    expect_conformance(support::data_path("conformance/ring8-mono"), 8, 1, 28);
}

TEST_P(Elphel, TakesAnySizeAndCameraCount)
{
    for (const int cameras : {1, 2, 16}) {
        const Floats image = make_dump(temp / "in", cameras);
        ASSERT_TRUE(succeeded(run(temp / "in")));
        const size_t tiles = columns * rows;
        EXPECT_EQ(read_floats(temp / "out" / channel(cameras - 1, ".clt")).size(), tiles * 256);
        EXPECT_EQ(read_floats(temp / "out/texture.rgba").size(), tiles * 2 * 256);
        EXPECT_EQ(read_floats(temp / "out/main_corr.corr").size(), cameras > 1 ? tiles * 81 : 0);
        const Floats padded = read_floats(temp / "out" / channel(cameras - 1, ".rbg"));
        ASSERT_EQ(padded.size(), (width + 8) * (height + 8));
        for (size_t i = 0; i < padded.size(); i++) {
            const int x = int(i % (width + 8)) - 4, y = int(i / (width + 8)) - 4;
            if (x < 0 || y < 0 || x >= width || y >= height) {
                ASSERT_EQ(padded[i], 0) << x << ", " << y;
            } else if (x >= 4 && y >= 4 && x < 8 * columns - 4 && y < 8 * rows - 4) {
                ASSERT_NEAR(padded[i], image[y * width + x], 0.02) << x << ", " << y;
            }
        }
    }
}

class ElphelFiles : public testing::Test
{
protected:
    void SetUp() override
    {
        make_dump(in, 2);
    }

    Outcome run(const std::string &shell_setup = "")
    {
        return run_tileproc({"elphel", in, "-o", out, "--backend", "cpu"}, shell_setup);
    }

    void expect_refusal(const std::vector<std::string> &words, const std::string &shell_setup = "")
    {
        EXPECT_TRUE(failed_with(run(shell_setup), 1, words));
        EXPECT_FALSE(fs::exists(out));
        make_dump(in, 2);
    }

    void edit_case(const std::string &from, const std::string &to)
    {
        std::string text = read_file(in / "case.json");
        write_file(in / "case.json", text.replace(text.find(from), from.size(), to));
    }

    support::TempFolder temp;
    fs::path in = temp / "in", out = temp / "out";
};

TEST_F(ElphelFiles, NamesADumpThatIsWrong)
{
    for (const char *suffix :
         {".bayer", ".portsxy", "_transposed.kernel", "_transposed.kernel_offsets"}) {
        const fs::path file = in / channel(1, suffix);
        Floats values = read_floats(file);
        const size_t bytes = values.size() * sizeof(float);
        for (const size_t size : {bytes - 1, bytes + 4}) {
            fs::resize_file(file, size);
            expect_refusal({file, "found " + std::to_string(size) + " bytes, expected " +
                                      std::to_string(bytes)});
        }
        values[5] = NAN;
        write_floats(file, values);
        expect_refusal({file, "NaN or infinity at byte 20"});
        fs::remove(file);
        expect_refusal({file, "No such file"});
    }
}

TEST_F(ElphelFiles, NamesWhatIsWrongInTheCase)
{
    const char *const faults[][3] = {
        {"\"colours\": 1", "\"colours\": 2", "colours: found 2, expected 1 or 3"},
        {"\"colours\"", "\"colors\"", "unknown key \"colors\""},
        {"\"cameras\": 2", "\"cameras\": 3", "positions: found 2 entries, expected 3"},
        {"[[1, 0]]", "[[2, 0]]", "pairs[0][0]: found 2, expected 0 to 1"},
        {", \"pairs\": [[1, 0]]", "", "\"pairs\" is missing"},
        {"\"kernels_hor\": 1", "\"kernels_hor\": 2", "do not cover the 43x29 frame"},
        {"[0, 0]", "[NaN, 0]", "NaN"},
    };
    for (const auto &fault : faults) {
        edit_case(fault[0], fault[1]);
        expect_refusal({in / "case.json", fault[2]});
    }
}

TEST_F(ElphelFiles, ExpectsTheOriginalsSizesWithoutACase)
{
    fs::remove(in / "case.json");
    expect_refusal({"main_chn0.bayer", "expected 20072448 for 2592x1936", "no case.json"});
}

TEST_F(ElphelFiles, LeavesNothingOnAFullDisk)
{
    expect_refusal({out / "main_chn0.clt", "File too large"}, "ulimit -f 8");
}

TEST_F(ElphelFiles, RepeatsItsBytesButKeepsAnotherProgramsResults)
{
    out = in;
    ASSERT_TRUE(succeeded(run()));
    const std::string first = read_file(out / "texture.rgba");
    ASSERT_TRUE(succeeded(run()));
    EXPECT_EQ(read_file(out / "texture.rgba"), first);
    write_file(out / "texture.rgba", "recorded");
    EXPECT_TRUE(failed_with(run(), 1, {out / "texture.rgba", "not overwritten"}));
    EXPECT_EQ(read_file(out / "texture.rgba"), "recorded");
}

TEST_F(ElphelFiles, FindsTheAuxPrefix)
{
    make_dump(in, 2, "aux");
    EXPECT_THAT(run().out, HasSubstr("main_corr.corr"));
    ASSERT_TRUE(
        succeeded(run_tileproc({"elphel", in, "-o", out, "--prefix", "aux", "--backend", "cpu"})));
    EXPECT_EQ(read_file(out / "aux_chn1.clt"), read_file(out / "main_chn1.clt"));
    fs::remove(in / "main_chn0.bayer");
    EXPECT_THAT(run().out, HasSubstr("aux_corr.corr"));
}

TEST_F(ElphelFiles, NeedsOneInputFolderAndAnOutputFolder)
{
    EXPECT_TRUE(failed_with(run_tileproc({"elphel", in}), 2, {"-o DIR"}));
    EXPECT_TRUE(failed_with(run_tileproc({"elphel", "-o", out}), 2, {"expected one folder"}));
    EXPECT_TRUE(failed_with(run_tileproc({"elphel", in / "case.json", "-o", out}), 1,
                            {"expected a folder"}));
    EXPECT_TRUE(failed_with(run_tileproc({"elphel", temp / "no", "-o", out}), 1,
                            {temp / "no", "No such file"}));
}

} // namespace
