// tileproc bench
#include <memory>
#include <sstream>

#include <cjson/cJSON.h>
#include <gmock/gmock.h>

#include "tests/cli/program.h"
#include "tests/support/backends.h"

namespace
{

using testing::HasSubstr;

const cJSON *member(const cJSON *object, const std::string &key)
{
    return cJSON_GetObjectItemCaseSensitive(object, key.c_str());
}

class Bench : public support::BackendTest
{
};
ON_BOTH_BACKENDS(Bench);

TEST_P(Bench, TimesAndChecksEveryCase)
{
    const Outcome outcome = run_tileproc(
        {"bench", "--json", "--scale", "0.1", "--repeat", "1", "--backend", GetParam().name});
    ASSERT_TRUE(succeeded(outcome));
    const std::unique_ptr<cJSON, decltype(&cJSON_Delete)> report(cJSON_Parse(outcome.out.c_str()),
                                                                 cJSON_Delete);
    ASSERT_TRUE(cJSON_IsString(member(report.get(), "device")));
    EXPECT_THAT(outcome.err, HasSubstr(member(report.get(), "device")->valuestring));
    EXPECT_TRUE(cJSON_IsFalse(member(report.get(), "standard")));
    const cJSON *medians = member(report.get(), "median_ms"),
                *cases = member(report.get(), "cases");
    EXPECT_EQ(cJSON_GetArraySize(medians), 38);
    std::istringstream names(run_tileproc({"bench", "--list"}).out);
    int listed = 0;
    for (std::string name; names >> name; listed++) {
        EXPECT_GT(cJSON_GetNumberValue(member(medians, name)), 0) << name;
        EXPECT_TRUE(cJSON_IsTrue(member(member(cases, name), "passed"))) << name;
        EXPECT_GE(cJSON_GetArraySize(member(member(cases, name), "checks")), 2) << name;
        EXPECT_EQ(member(member(cases, name), "peer_h100_ms"), nullptr) << name;
    }
    EXPECT_EQ(listed, 38);

    // 64x51 pixels in 8x7 tiles: 16 images in; 16 images, 120 surfaces a tile and a texture out.
    const double buffer_bytes = 4 * (64 * 51 * (16 + 16 + 2) + 8 * 7 * (1 + 120 * 81));
    const auto memory = [cases](const char *name) {
        return cJSON_GetNumberValue(member(member(cases, name), "memory_bytes"));
    };
    EXPECT_GT(memory("ring16.all"), buffer_bytes);
    EXPECT_LT(memory("ring16.correlate"), memory("ring16.all"));
}

TEST_P(Bench, ComparesEachKindOfVariantWithItsCaseForTheSameWork)
{
    // Its work, in that of the unchanged case at this scale, where sides are at least 64 px.
    const std::pair<std::string, double> variants[] = {
        {"ring16.all:cameras=3,width=1010,sensor=RGB,type=u16,radius=7", 13 * 24 / (8.0 * 272)},
        {"ring16.stage.texture:cameras=2,sensor=BGGR,kernels=no", 7 / 136.0},
        {"ring16.all:cameras=2,type=u8,tiles=100,settings=measured", 6 / 272.0},
        {"pair.depth:height=968,type=f32", 96 / 193.0},
        {"offsets.10000:chip=53,search=9,along=20", 4 * 71 * 71 / (100.0 * 104 * 104)},
        {"spectra.8:length=3,bits=4,mode=stokes", 2730 * 384 / 1048576.0},
        {"spectra.8:bits=16", 1},
        {"taps.batch:taps=7,samples=2500,iq=i16", 0.2},
        {"taps.batch:iq=i8", 1}};
    std::vector<std::string> words = {"bench",    "--json", "--scale",   "0.1",
                                      "--repeat", "1",      "--backend", GetParam().name};
    for (const auto &variant : variants) {
        words.push_back(variant.first);
    }
    const Outcome outcome = run_tileproc(words);
    ASSERT_TRUE(succeeded(outcome));
    const std::unique_ptr<cJSON, decltype(&cJSON_Delete)> report(cJSON_Parse(outcome.out.c_str()),
                                                                 cJSON_Delete);
    for (const auto &[name, work] : variants) {
        const cJSON *own = member(member(report.get(), "cases"), name);
        const double unchanged_ms = cJSON_GetNumberValue(
            member(member(report.get(), "median_ms"), name.substr(0, name.find(':') + 1)));
        EXPECT_NEAR(cJSON_GetNumberValue(member(own, "neighbour_ms")) / unchanged_ms, work,
                    1e-3 * work)
            << name;
        EXPECT_GE(cJSON_GetArraySize(member(own, "checks")), 2) << name;
    }
}

TEST(BenchVariants, AreListedWithTheirCasesTabledAndRefusedIfWrong)
{
    EXPECT_THAT(run_tileproc({"bench", "--list", "survey"}).out,
                testing::StartsWith("quad.all:\nquad.all:cameras=2\n"));
    const Outcome outcome = run_tileproc({"bench", "--scale", "0.1", "--repeat", "1",
                                          "ring16.all:cameras=2,width=6000,tiles=50,height=2000"});
    ASSERT_TRUE(succeeded(outcome));
    EXPECT_THAT(outcome.out, testing::ContainsRegex("height=2000 .*/tile .* passed"));
    EXPECT_TRUE(failed_with(run_tileproc({"bench", "quad.all:chip=32"}), 2, {"chip", "cameras"}));
    EXPECT_TRUE(failed_with(run_tileproc({"bench", "quad.all:cameras"}), 2, {"cameras", "16"}));
    EXPECT_TRUE(failed_with(run_tileproc({"bench", "quad.align:width=99"}), 2, {"variants"}));
    EXPECT_TRUE(failed_with(run_tileproc({"bench", "quad", "survey"}), 2, {"together"}));
}

TEST(BenchTable, HoldsOnlyTheChosenCasesAndSaysThatTheyAreScaled)
{
    const Outcome outcome =
        run_tileproc({"bench", "ring16.correlate", "--scale", "0.1", "--isa", "baseline"});
    ASSERT_TRUE(succeeded(outcome));
    EXPECT_THAT(outcome.out, HasSubstr("CPU (baseline"));
    EXPECT_THAT(outcome.out, HasSubstr("not the standard workloads"));
    EXPECT_THAT(outcome.out,
                testing::ContainsRegex("ring16.correlate +[0-9.]+ +- +- +[0-9]+  passed"));
    EXPECT_THAT(outcome.out, testing::Not(HasSubstr(".all")));
}

TEST(BenchNames, PickWorkloadsOrCases)
{
    EXPECT_EQ(
        run_tileproc({"bench", "--list", "ring16.all", "quad.correlate", "quad.correlate"}).out,
        "quad.correlate\nring16.all\n");
    EXPECT_THAT(run_tileproc({"bench", "--list", "quad"}).out,
                testing::AllOf(HasSubstr("quad.all\n"), HasSubstr("quad.tiles\n"),
                               testing::Not(HasSubstr("ring16"))));
    EXPECT_TRUE(failed_with(run_tileproc({"bench", "quad.al"}), 2, {"quad.al", "--list"}));
    EXPECT_TRUE(failed_with(run_tileproc({"bench", "--repeat", "0"}), 2, {"--repeat"}));
}

} // namespace
