// Runs the tileproc program as a user would.
#ifndef TESTS_CLI_PROGRAM_H
#define TESTS_CLI_PROGRAM_H

#include <gtest/gtest.h>

#include <string>
#include <vector>

struct Outcome {
    int status = -1; // The exit status, or 128 plus the signal that ended the program.
    std::string out, err;
};

// Runs support::program_path(), after `shell_setup` in the same process, such as
// "ulimit -f 8" or "cd /some/folder".
Outcome run_tileproc(const std::vector<std::string> &arguments,
                     const std::string &shell_setup = "");

testing::AssertionResult succeeded(const Outcome &outcome);

// The program exited with `status` and, apart from naming its back end, printed one line on
// standard error that holds all of `words`.
testing::AssertionResult failed_with(const Outcome &outcome, int status,
                                     const std::vector<std::string> &words);

#endif
