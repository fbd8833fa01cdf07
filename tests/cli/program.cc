#include "tests/cli/program.h"

#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cstdio>
#include <memory>
#include <sstream>
#include <stdexcept>

#include "tests/support/paths.h"

namespace
{

struct CloseFile {
    void operator()(std::FILE *file) const
    {
        std::fclose(file);
    }
};
using Capture = std::unique_ptr<std::FILE, CloseFile>;

std::string captured_text(const Capture &capture)
{
    std::string text(static_cast<size_t>(lseek(fileno(capture.get()), 0, SEEK_END)), '\0');
    std::rewind(capture.get());
    text.resize(std::fread(text.data(), 1, text.size(), capture.get()));
    return text;
}

testing::AssertionResult unexpected(const Outcome &outcome)
{
    return testing::AssertionFailure() << "exit status " << outcome.status << ", standard error:\n"
                                       << outcome.err;
}

} // namespace

Outcome run_tileproc(const std::vector<std::string> &arguments, const std::string &shell_setup)
{
    std::vector<std::string> words = {"sh", "-ec", shell_setup + "\nexec \"$0\" \"$@\"",
                                      support::program_path()};
    words.insert(words.end(), arguments.begin(), arguments.end());
    std::vector<char *> argv(words.size() + 1);
    for (size_t i = 0; i < words.size(); i++) {
        argv[i] = words[i].data();
    }

    const Capture out(std::tmpfile());
    const Capture err(std::tmpfile());
    if (!out || !err) {
        throw std::runtime_error("cannot create a temporary file");
    }
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, fileno(out.get()), STDOUT_FILENO);
    posix_spawn_file_actions_adddup2(&actions, fileno(err.get()), STDERR_FILENO);
    pid_t child = 0;
    const int failure = posix_spawn(&child, "/bin/sh", &actions, nullptr, argv.data(), environ);
    posix_spawn_file_actions_destroy(&actions);
    int status = 0;
    if (failure != 0 || waitpid(child, &status, 0) != child) {
        throw std::runtime_error("cannot start /bin/sh");
    }
    return {WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status), captured_text(out),
            captured_text(err)};
}

testing::AssertionResult succeeded(const Outcome &outcome)
{
    return outcome.status == 0 ? testing::AssertionSuccess() : unexpected(outcome);
}

testing::AssertionResult failed_with(const Outcome &outcome, int status,
                                     const std::vector<std::string> &words)
{
    std::vector<std::string> messages;
    std::istringstream lines(outcome.err);
    for (std::string line; std::getline(lines, line);) {
        if (line.rfind("tileproc: using ", 0) != 0) {
            messages.push_back(line);
        }
    }
    if (outcome.status != status || messages.size() != 1) {
        return unexpected(outcome) << "expected exit status " << status << " and one message";
    }
    for (const std::string &word : words) {
        if (messages[0].find(word) == std::string::npos) {
            return unexpected(outcome) << "expected the message to hold '" << word << "'";
        }
    }
    return testing::AssertionSuccess();
}
