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
