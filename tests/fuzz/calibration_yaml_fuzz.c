/* Calibrations in YAML: OpenCV's, ROS's, Kalibr's and EuRoC's. */
#include "tests/fuzz/calibration.h"
#include "tests/fuzz/fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    fuzz_calibration(data, size);
    return 0;
}
