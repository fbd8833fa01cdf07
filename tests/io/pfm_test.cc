#include <cmath>

#include "tests/io/fixture.h"

namespace
{

using namespace std::string_literals;
using Pfm = FileTest;

// 1 and -2.5.
const std::string little = "\0\0\x80\x3f\0\0\x20\xc0"s, big = "\x3f\x80\0\0\xc0\x20\0\0"s;

TEST_F(Pfm, ReadsRowsBottomUpInEitherByteOrderAndIgnoresTheScalesSize)
{
    const Pixels column{1, 2, 1, TP_PIXEL_F32, {-2.5, 1}};
    EXPECT_EQ(read_picture(put("a", "Pf\n1 2\n-1.0\n" + little)), column);
    EXPECT_EQ(read_picture(put("a", "Pf\n1 2\n-0.003922\n" + little)), column);
    EXPECT_EQ(read_picture(put("a", "Pf 1 2 4e0 " + big)), column);
    EXPECT_EQ(read_picture(put("a", "Pf\r\n1 2\r\n-1\r\n" + little)), column);
    const Pixels colour{2, 1, 3, TP_PIXEL_F32, {1, -2.5, 1, -2.5, 1, -2.5}};
    EXPECT_EQ(read_picture(put("a", "PF\n2 1\n1\n" + big + big + big)), colour);
}

TEST_F(Pfm, KeepsInfinityAndASampleThatLooksLikeWhiteSpace)
{
    const Pixels row{2, 1, 1, TP_PIXEL_F32, {1 + std::ldexp(10.0F, -23), INFINITY}};
    EXPECT_EQ(read_picture(put("a", "Pf\n2 1\n-1\n\n\0\x80\x3f\0\0\x80\x7f"s)), row);
}

TEST_F(Pfm, RefusesEveryTruncationAndABadHeader)
{
    const std::string whole = "Pf\n1 2\n-1.0\n" + little;
    for (size_t size = 1; size < whole.size(); size++) {
        EXPECT_TRUE(picture_refused(whole.substr(0, size), "truncated")) << size;
    }
    for (const char *scale : {"0", "nan", "-1,0", "x"}) {
        EXPECT_TRUE(picture_refused("Pf\n1 2\n"s + scale + "\n" + little, "scale")) << scale;
    }
    EXPECT_TRUE(picture_refused("Pf\n99999 99999\n-1\n", "99999x99999"));
}

} // namespace
