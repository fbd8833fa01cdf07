/* The words of a key or a file name, and what they say about whose it is. */
#ifndef TILEPROC_IO_IMPORT_WORDS_H
#define TILEPROC_IO_IMPORT_WORDS_H

#include <stdbool.h>

enum { TP_MAX_WORDS = 16, TP_WORD_SIZE = 24 };

typedef struct tp_words {
    char word[TP_MAX_WORDS][TP_WORD_SIZE]; /**< In lower case, and cut short to fit. */
    int count;
} tp_words;

/** Appends words: "cameraMatrix_L2" has camera, matrix, l and 2. */
void tp_add_words(tp_words *words, const char *text);

/** 0 for left or l, 1 for right or r, and otherwise -1. */
int tp_side_of_word(const char *word);

/** A word of at most six digits as a number; otherwise -1. */
int tp_number_of_word(const char *word);

/** The N of a "camN" or "cameraN" in the text; otherwise -1. */
int tp_camera_number_in(const char *text);

/** Numbers files by left and right (0 and 1) or by "camN", in their own names or else in their
 *  folders'. Returns false unless that gives each a number of its own. */
bool tp_number_paths(const char *const *paths, int count, int *numbers);

bool tp_are_distinct_numbers(const int *numbers, int count);

#endif
