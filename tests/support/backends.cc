#include "tests/support/backends.h"

#include <cstdlib>
#include <stdexcept>

namespace support
{

std::ostream &operator<<(std::ostream &out, const Backend &backend)
{
    return out << backend.name;
}

static Backend cuda()
{
    Backend backend{"cuda", {}};
    backend.options.backend = TP_BACKEND_CUDA;
    return backend;
}

static Backend cpu(const char *isa)
{
    Backend backend{isa ? isa : "cpu", {}};
    backend.options.backend = TP_BACKEND_CPU;
    backend.options.isa = isa;
    return backend;
}

std::vector<Backend> every_backend()
{
    std::vector<Backend> backends = {cuda(), cpu("scalar"), cpu("baseline")};
#ifdef __x86_64__
    if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma")) {
        backends.push_back(cpu("avx2"));
    }
    if (__builtin_cpu_supports("avx512f") && __builtin_cpu_supports("avx512vl")) {
        backends.push_back(cpu("avx512"));
    }
#endif
    return backends;
}

std::vector<Backend> both_backends()
{
    return {cuda(), cpu(nullptr)};
}

Context create_context(const tp_rig &rig, const tp_options &options)
{
    tp_context *ctx = nullptr;
    tp_error error{};
    if (tp_context_create(&rig, &options, &ctx, &error) != TP_OK) {
        throw std::runtime_error(error.message);
    }
    return {ctx, tp_context_destroy};
}

void BackendTest::SetUp()
{
    if (GetParam().options.backend != TP_BACKEND_CUDA) {
        return;
    }
    tp_rig rig{};
    rig.width = rig.height = TP_MIN_SIDE;
    rig.camera_count = 1;
    try {
        create_context(rig);
    } catch (const std::runtime_error &reason) {
        const char *required = std::getenv("TILEPROC_REQUIRE_GPU");
        ASSERT_STRNE(required, "1") << "TILEPROC_REQUIRE_GPU is set, but " << reason.what();
        GTEST_SKIP() << "Skipped: " << reason.what();
    }
}

Context BackendTest::create_context(const tp_rig &rig)
{
    return support::create_context(rig, GetParam().options);
}

} // namespace support
