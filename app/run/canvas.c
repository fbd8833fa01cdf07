#include "app/run/canvas.h"

#include <stdbool.h>
#include <string.h>

enum { GLYPH_PITCH = 6 }; /* In dots, with one of space. */

typedef struct glyph_sheet {
    const char *letters;
    const char *rows[CANVAS_TEXT_HEIGHT];
} glyph_sheet;

// clang-format off
static const glyph_sheet font[] = {
    {"0123456789-+.,a", {
        " ###    #    ###  ####     #  #####  ###  #####  ###   ###",
        "#   #  ##   #   #     #   ##  #     #         # #   # #   #         #",
        "#   # # #       #     #  # #  ####  #        #  #   # #   #         #                ###",
        "#   #   #     ##   ###  #  #      # ####     #   ###   ####  #### #####                 #",
        "#   #   #    #        # #####     # #   #   #   #   #     #         #                ####",
        "#   #   #   #         #    #      # #   #   #   #   #     #         #    ##    ##   #   #",
        " ###  ##### ##### ####     #  ####   ###    #    ###   ###               ##    ##    ####",
        "                                                                                #",
        "                                                                               #",
    }},
    {"deiknoprstuwxy", {
        "    #         #   #                                    #",
        "    #             #                                    #",
        " ####  ###   ##   #   # ####   ###  ####  # ###  #### ####  #   # #   # #   # #   #",
        "#   # #   #   #   #  #  #   # #   # #   # ##    #      #    #   # #   #  # #  #   #",
        "#   # #####   #   ###   #   # #   # #   # #      ###   #    #   # # # #   #   #   #",
        "#   # #       #   #  #  #   # #   # #   # #         #  #    #   # # # #  # #  #   #",
        " ####  ####  ###  #   # #   #  ###  ####  #     ####    ###  ####  # #  #   #  ####",
        "                                    #                                             #",
        "                                    #                                          ###",
    }},
};
// clang-format on

void canvas_fill(const canvas *target, int left, int top, int width, int height, rgb colour)
{
    const canvas own = *target; /* which the bytes written might else change */
    for (int y = top > 0 ? top : 0; y < top + height && y < own.height; y++) {
        for (int x = left > 0 ? left : 0; x < left + width && x < own.width; x++) {
            own.pixels[(size_t)y * own.width + x] = colour;
        }
    }
}

static bool has_dot(char letter, int x, int y)
{
    for (size_t i = 0; i < sizeof font / sizeof *font; i++) {
        const char *found = strchr(font[i].letters, letter);
        if (found) {
            const size_t column = (found - font[i].letters) * GLYPH_PITCH + x;
            return column < strlen(font[i].rows[y]) && font[i].rows[y][column] == '#';
        }
    }
    return false;
}

void canvas_write(const canvas *target, int left, int top, const char *text, int dot_px, rgb colour)
{
    for (int x = 0; x < canvas_text_width(text, 1); x++) {
        for (int y = 0; y < CANVAS_TEXT_HEIGHT; y++) {
            if (has_dot(text[x / GLYPH_PITCH], x % GLYPH_PITCH, y)) {
                canvas_fill(target, left + x * dot_px, top + y * dot_px, dot_px, dot_px, colour);
            }
        }
    }
}

int canvas_text_width(const char *text, int dot_px)
{
    return ((int)strlen(text) * GLYPH_PITCH - 1) * dot_px;
}
