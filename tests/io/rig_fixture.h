// What the tests of rig files share.
#ifndef TILEPROC_TESTS_IO_RIG_FIXTURE_H
#define TILEPROC_TESTS_IO_RIG_FIXTURE_H

#include "tests/io/fixture.h"

class RigTest : public FileTest
{
protected:
    void TearDown() override
    {
        tp_rig_file_free(&file);
        FileTest::TearDown();
    }

    tp_status read(const std::string &name)
    {
        tp_rig_file_free(&file);
        return tp_read_rig(path(name).c_str(), &file, &error);
    }

    /// Reads a rig.json of these keys, after "format" and "version".
    tp_status read_keys(const std::string &keys)
    {
        put("rig.json", R"({"format": "tileproc-rig", "version": 1, )" + keys + "}");
        return read("rig.json");
    }

    tp_rig_file file{};
    tp_rig &rig = file.rig;
};

#endif
