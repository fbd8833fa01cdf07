// Runs a test once for each back end:
//
//     class Convert : public support::BackendTest {};
//     ON_EVERY_BACKEND(Convert);
//     TEST_P(Convert, KeepsTheLevel) { const auto ctx = create_context(rig); ... }
#ifndef TILEPROC_TESTS_SUPPORT_BACKENDS_H
#define TILEPROC_TESTS_SUPPORT_BACKENDS_H

#include <memory>
#include <ostream>
#include <string>
#include <vector>

#include <gtest/gtest.h>

#include "tileproc/context.h"

namespace support
{

struct Backend {
    std::string name; ///< "cuda", "cpu" or an instruction set; it ends the test's name.
    tp_options options;
};

std::ostream &operator<<(std::ostream &out, const Backend &backend);

/// CUDA, and the CPU with each instruction set that this processor has.
std::vector<Backend> every_backend();

/// "cuda" and "cpu", as --backend names them.
std::vector<Backend> both_backends();

using Context = std::unique_ptr<tp_context, decltype(&tp_context_destroy)>;

/// Throws the library's message on failure.
Context create_context(const tp_rig &rig, const tp_options &options);

/// Without a usable GPU the CUDA instance is skipped, or fails if TILEPROC_REQUIRE_GPU is 1.
class BackendTest : public testing::TestWithParam<Backend>
{
protected:
    void SetUp() override;
    static Context create_context(const tp_rig &rig);
};

} // namespace support

#define ON_BACKENDS(suite, backends)                                                               \
    INSTANTIATE_TEST_SUITE_P(, suite, testing::ValuesIn(backends),                                 \
                             testing::PrintToStringParamName())
#define ON_EVERY_BACKEND(suite) ON_BACKENDS(suite, support::every_backend())
#define ON_BOTH_BACKENDS(suite) ON_BACKENDS(suite, support::both_backends())

#endif
