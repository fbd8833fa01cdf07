#include "tests/cli/program.h"
#include "tileproc/status.h"

TEST(Main, PrintsItsVersion)
{
    const Outcome outcome = run_tileproc({"--version"});
    ASSERT_TRUE(succeeded(outcome));
    EXPECT_EQ(outcome.out, std::string("tileproc ") + tp_version() + "\n");
}

TEST(Main, HelpIsAResultOnlyWhenAskedFor)
{
    const Outcome asked = run_tileproc({"--help"});
    ASSERT_TRUE(succeeded(asked));
    EXPECT_NE(asked.out.find("Usage: tileproc COMMAND"), std::string::npos);

    const Outcome bare = run_tileproc({});
    EXPECT_EQ(bare.status, 2);
    EXPECT_EQ(bare.out, "");
    EXPECT_EQ(bare.err, asked.out);
}

TEST(Main, TakesHelpAsAWord)
{
    EXPECT_EQ(run_tileproc({"help"}).out, run_tileproc({"--help"}).out);
    const Outcome outcome = run_tileproc({"help", "rig", "show"});
    ASSERT_TRUE(succeeded(outcome));
    EXPECT_NE(outcome.out.find("Usage: tileproc rig show"), std::string::npos);
}

TEST(Main, RefusesAnUnknownCommandInOneLine)
{
    EXPECT_TRUE(failed_with(run_tileproc({"ru\nn"}), 2, {"unknown command 'ru?n'", "--help"}));
}

TEST(Main, FailsWhenItsResultsCannotBeWritten)
{
    EXPECT_TRUE(
        failed_with(run_tileproc({"--version"}, "exec >/dev/full"), 1, {"standard output"}));
}
