// Where tests find their inputs and put their outputs.
#ifndef TILEPROC_TESTS_SUPPORT_PATHS_H
#define TILEPROC_TESTS_SUPPORT_PATHS_H

#include <filesystem>
#include <string>

#include <gtest/gtest.h>

namespace support
{

/// Under the source tree: $TILEPROC_SOURCE, or where it was when the tests were built.
std::filesystem::path source_path(const std::string &relative);

/// Under the folder of reference data: $TILEPROC_DATA, or shared/ beside the source tree.
std::filesystem::path data_path(const std::string &relative);

/// The command-line program: $TILEPROC_PROGRAM, or the one beside the running test program.
std::filesystem::path program_path();

std::string read_file(const std::filesystem::path &path);
void write_file(const std::filesystem::path &path, const std::string &bytes);

/// An empty folder that goes, with its content, when the object does.
class TempFolder
{
public:
    TempFolder();
    ~TempFolder();
    TempFolder(const TempFolder &) = delete;
    TempFolder &operator=(const TempFolder &) = delete;

    const std::filesystem::path &path() const;
    std::filesystem::path operator/(const std::string &name) const;

private:
    std::filesystem::path path_;
};

} // namespace support

#define SKIP_WITHOUT_DATA(relative)                                                                \
    do {                                                                                           \
        if (!std::filesystem::exists(support::data_path(relative))) {                              \
            GTEST_SKIP() << "Skipped: no " << support::data_path(relative)                         \
                         << "; set TILEPROC_DATA";                                                 \
        }                                                                                          \
    } while (false)

#endif
