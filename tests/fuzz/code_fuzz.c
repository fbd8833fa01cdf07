/* A spreading code, read as every type. */
#include <stdlib.h>

#include "tests/fuzz/fuzz.h"
#include "tileproc/io/code_file.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    const char *path = fuzz_file("code", data, size);
    for (int type = TP_CODE_AUTO; type <= TP_CODE_CF64; type++) {
        tp_error error = {""};
        float *chips = NULL;
        int length = 0;
        fuzz_succeeded(tp_read_code(path, (tp_code_type)type, &chips, &length, &error), &error);
        free(chips);
    }
    return 0;
}
