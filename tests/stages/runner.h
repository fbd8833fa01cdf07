// Takes a case through the library's public interface, with awkward but legal buffers.
#ifndef TILEPROC_TESTS_STAGES_RUNNER_H
#define TILEPROC_TESTS_STAGES_RUNNER_H

#include <array>
#include <memory>
#include <vector>

#include "tests/stages/case.h"
#include "tests/support/backends.h"

enum class Memory { host, pinned, device, mixed };

using Outputs = std::array<std::vector<float>, TP_OUTPUT_COUNT>;

/// Outputs start as NaN, lie between guard words and are aligned only as floats. Inputs end where
/// their allocation does, for the sanitizers to see. A failed call or a changed guard word throws.
class Runner
{
public:
    Runner(const tp_options &options, const Case &inputs, Memory memory = Memory::host);

    tp_context *context() const;

    /// The case as a job without outputs, for the test to change. It borrows from the case.
    tp_job job{};

    Outputs process(const std::vector<tp_output> &wanted);
    std::vector<float> process(tp_output output);

    /// Makes these the job's source, in place of the views.
    void use_spectra(const std::vector<float> &spectra);

    std::vector<float> correlate(const std::vector<float> &cross_spectra);

    /// Each tile's disparity. The range may be NULL.
    std::vector<float> match(const tp_range *range);

private:
    struct Guarded {
        float *values;
        size_t count, words_before;
    };

    unsigned char *upload(const std::vector<unsigned char> &bytes);
    const float *upload(const std::vector<float> &values);
    tp_image upload_frame(const Case &inputs, const std::vector<float> &frame);
    Guarded create_output(size_t count);
    std::vector<float> download(const Guarded &output);

    support::Context ctx_;
    Memory memory_;
    std::vector<std::shared_ptr<void>> buffers_;
    std::vector<tp_image> views_;
};

#endif
