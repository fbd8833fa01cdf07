// What the tests of imported calibrations share.
#ifndef TILEPROC_TESTS_IMPORT_FIXTURE_H
#define TILEPROC_TESTS_IMPORT_FIXTURE_H

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "tests/import/writers.h"
#include "tests/support/paths.h"
#include "tileproc/io.h"

/// Every `from` becomes `to`. Throws if there is none.
std::string replaced(std::string text, const std::string &from, const std::string &to);

class Import : public testing::Test
{
protected:
    void TearDown() override;

    /// Writes the files, and returns their paths.
    std::vector<std::string> put(const Files &files) const;
    testing::AssertionResult imports_paths(const std::vector<std::string> &paths);
    testing::AssertionResult imports(const Files &files);
    /// The import fails with one line that starts with a file's path and holds `cause`.
    testing::AssertionResult refuses(const Files &files, const std::string &cause);

    /// Camera i of the rig sees points where camera order[i] of the truth does, to 1e-7 px.
    testing::AssertionResult is(const Pair &truth, const Motion &rig_from_body,
                                const std::vector<int> &order = {0, 1}) const;
    void choose(const std::vector<int> &cameras);
    std::string notes() const;
    double baseline_m(int first = 0, int second = 1) const;

    support::TempFolder temp;
    tp_import_options options{};
    tp_rig_file file{};
    tp_import_report report{};
    tp_error error{};
};

#endif
