/* An 8-bit RGB picture to draw boxes and labels on. */
#ifndef APP_RUN_CANVAS_H
#define APP_RUN_CANVAS_H

#include <stdint.h>

enum { CANVAS_TEXT_HEIGHT = 9 }; /**< In dots, descenders included. */

typedef struct rgb {
    uint8_t red, green, blue;
} rgb;

typedef struct canvas {
    int width, height;
    rgb *pixels; /**< [height][width] */
} canvas;

/** What lies outside the canvas is cut off. */
void canvas_fill(const canvas *target, int left, int top, int width, int height, rgb colour);

/** The font has the digits, the signs of a number, and the letters of the preview's labels. */
void canvas_write(const canvas *target, int left, int top, const char *text, int dot_px,
                  rgb colour);

int canvas_text_width(const char *text, int dot_px);

#endif
