#include "tests/io/fixture.h"

namespace
{

using namespace std::string_literals;
using Pnm = FileTest;

TEST_F(Pnm, ReadsEveryKindAsStored)
{
    const Pixels grey{3, 1, 1, TP_PIXEL_U8, {10, 35, 100}};
    const Pixels deep_rgb{1, 1, 3, TP_PIXEL_U16, {258, 0, 4095}};
    EXPECT_EQ(read_picture(put("a", "P2\n3 1\n100\n10 35\n100\n")), grey);
    EXPECT_EQ(read_picture(put("a", "P5 3 1 100\n\n#d")), grey);
    EXPECT_EQ(read_picture(put("a", "P3\n1 1\n4095\n258 0 4095\n")), deep_rgb);
    EXPECT_EQ(read_picture(put("a", "P6\n1 1\n4095\n\x01\x02\0\0\x0f\xff"s)), deep_rgb);
}

TEST_F(Pnm, TakesCommentsAndWindowsLineEnds)
{
    const Pixels grey{2, 1, 1, TP_PIXEL_U8, {10, 65}};
    EXPECT_EQ(read_picture(put("a", "P5\n# 7 7\n2# wide\n\t1\n#\n255\n\nA")), grey);
    EXPECT_EQ(read_picture(put("a", "P5\r\n2 1\r\n255\r\n\nA")), grey);
    EXPECT_EQ(read_picture(put("a", "P5\r2 1\r255\r\nA")), grey);
    EXPECT_EQ(read_picture(put("a", "P2\r\n2 1\r\n255\r\n10 # dark\r\n65\r\n")), grey);
}

TEST_F(Pnm, RefusesEveryTruncation)
{
    for (const std::string &whole : {"P2\n2 1\n255\n10 200\n"s, "P6\n1 1\n65535\nabcdef"s}) {
        for (size_t size = 1; size < whole.size(); size++) {
            EXPECT_TRUE(picture_refused(whole.substr(0, size), "truncated")) << size;
        }
    }
}

TEST_F(Pnm, NamesWhatIsWrong)
{
    EXPECT_TRUE(picture_refused("P4\n8 1\nA", "P4, expected P2, P3, P5 or P6"));
    EXPECT_TRUE(picture_refused("P5\n0 1\n255\n", "0x1, expected 1 to 16384"));
    EXPECT_TRUE(picture_refused("P5\n99999 99999\n255\n", "99999x99999"));
    EXPECT_TRUE(picture_refused("P5\n99999999999999999999 1\n255\n", "whole number"));
    EXPECT_TRUE(picture_refused("P2\n1 1\n255\n-3\n", "whole number at byte 12"));
    EXPECT_TRUE(picture_refused("P5\n1 1\n65536\nAA", "maximum value is 65536"));
    EXPECT_TRUE(picture_refused("P2\n1 1\n255\n256\n", "sample of 256"));
    EXPECT_TRUE(picture_refused("P5\n1 1\n1023\n\xff\x03", "sample of 65283"));
}

} // namespace
