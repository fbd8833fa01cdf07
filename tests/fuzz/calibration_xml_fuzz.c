/* OpenCV's calibrations in XML. */
#include "tests/fuzz/calibration.h"
#include "tests/fuzz/fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    fuzz_calibration(data, size);
    return 0;
}
