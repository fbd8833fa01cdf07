#include "io/import/words.h"

#include <ctype.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static bool starts_word(const unsigned char *letter)
{
    const int before = letter[-1];
    return !isalnum(before) || !isdigit(before) != !isdigit(*letter) ||
           (isupper(*letter) && (islower(before) || islower(letter[1])));
}

void tp_add_words(tp_words *words, const char *text)
{
    const unsigned char *first = (const unsigned char *)text;
    size_t length = 0;
    for (const unsigned char *letter = first; *letter; letter++) {
        if (!isalnum(*letter)) {
            continue;
        }
        if (letter == first || starts_word(letter)) {
            if (words->count == TP_MAX_WORDS) {
                return;
            }
            memset(words->word[words->count++], 0, TP_WORD_SIZE);
            length = 0;
        }
        if (length + 1 < TP_WORD_SIZE) {
            words->word[words->count - 1][length++] = (char)tolower(*letter);
        }
    }
}

int tp_side_of_word(const char *word)
{
    if (strcmp(word, "left") == 0 || strcmp(word, "l") == 0) {
        return 0;
    }
    return strcmp(word, "right") == 0 || strcmp(word, "r") == 0 ? 1 : -1;
}

int tp_number_of_word(const char *word)
{
    const size_t digits = strspn(word, "0123456789");
    return digits > 0 && digits <= 6 && !word[digits] ? (int)strtol(word, NULL, 10) : -1;
}

int tp_camera_number_in(const char *text)
{
    tp_words words = {0};
    tp_add_words(&words, text);
    for (int i = 0; i + 1 < words.count; i++) {
        const char *word = words.word[i];
        const int number = tp_number_of_word(words.word[i + 1]);
        if (number >= 0 && (strcmp(word, "cam") == 0 || strcmp(word, "camera") == 0)) {
            return number;
        }
    }
    return -1;
}

/* A name with both sides in it tells nothing. */
static int side_in(const char *text)
{
    tp_words words = {0};
    tp_add_words(&words, text);
    bool has_side[2] = {false, false};
    for (int i = 0; i < words.count; i++) {
        const int side = tp_side_of_word(words.word[i]);
        has_side[0] |= side == 0;
        has_side[1] |= side == 1;
    }
    return has_side[0] == has_side[1] ? -1 : has_side[1];
}

/* The file's name for `level` 0, its folder's for 1. */
static void copy_part(const char *path, int level, char part[NAME_MAX + 1])
{
    size_t start = strlen(path), end = start;
    for (int i = 0; i <= level; i++) {
        end = start;
        while (end > 0 && path[end - 1] == '/') {
            end--;
        }
        start = end;
        while (start > 0 && path[start - 1] != '/') {
            start--;
        }
    }
    snprintf(part, NAME_MAX + 1, "%.*s", (int)(end - start), path + start);
}

bool tp_are_distinct_numbers(const int *numbers, int count)
{
    bool are_distinct = true;
    for (int i = 0; i < count; i++) {
        are_distinct &= numbers[i] >= 0;
        for (int j = 0; j < i; j++) {
            are_distinct &= numbers[i] != numbers[j];
        }
    }
    return are_distinct;
}

bool tp_number_paths(const char *const *paths, int count, int *numbers)
{
    for (int attempt = 0; attempt < 4; attempt++) {
        for (int i = 0; i < count; i++) {
            char part[NAME_MAX + 1];
            copy_part(paths[i], attempt / 2, part);
            numbers[i] = attempt % 2 ? tp_camera_number_in(part) : side_in(part);
        }
        if (tp_are_distinct_numbers(numbers, count)) {
            return true;
        }
    }
    return false;
}
