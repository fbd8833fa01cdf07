#include "tests/support/paths.h"

#include <cerrno>
#include <cstdlib>
#include <fstream>
#include <sstream>
#include <stdexcept>
#include <system_error>

namespace fs = std::filesystem;

namespace support
{

static fs::path from_environment(const char *variable, const fs::path &otherwise)
{
    const char *value = std::getenv(variable);
    return fs::absolute(value && *value ? fs::path(value) : otherwise);
}

fs::path source_path(const std::string &relative)
{
    return from_environment("TILEPROC_SOURCE", TP_SOURCE_DIR) / relative;
}

fs::path data_path(const std::string &relative)
{
    return from_environment("TILEPROC_DATA", source_path("../shared").lexically_normal()) /
           relative;
}

fs::path program_path()
{
    return from_environment("TILEPROC_PROGRAM",
                            fs::read_symlink("/proc/self/exe").replace_filename("tileproc"));
}

std::string read_file(const fs::path &path)
{
    const std::ifstream file(path, std::ios::binary);
    if (!file) {
        throw std::runtime_error("cannot read " + path.string());
    }
    std::ostringstream bytes;
    bytes << file.rdbuf();
    return bytes.str();
}

void write_file(const fs::path &path, const std::string &bytes)
{
    std::ofstream file(path, std::ios::binary);
    if (!(file << bytes << std::flush)) {
        throw std::runtime_error("cannot write " + path.string());
    }
}

TempFolder::TempFolder()
{
    std::string name = fs::temp_directory_path() / "tileproc-test-XXXXXX";
    if (!mkdtemp(name.data())) {
        throw std::system_error(errno, std::generic_category(), name);
    }
    path_ = name;
}

TempFolder::~TempFolder()
{
    std::error_code ignored;
    fs::remove_all(path_, ignored);
}

const fs::path &TempFolder::path() const
{
    return path_;
}

fs::path TempFolder::operator/(const std::string &name) const
{
    return path_ / name;
}

} // namespace support
