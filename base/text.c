#include "base/text.h"

#include <stdarg.h>
#include <stdio.h>

static const char white_space[] = " \t\r\n\f\v";

void text_append_bytes(text_buffer *text, const void *bytes, size_t length)
{
    vector_reserve(text, text->count + length + 1);
    if (length)
        memcpy(text->items + text->count, bytes, length);
    text->count += length;
    text->items[text->count] = '\0';
}

void text_append(text_buffer *text, const char *string)
{
    text_append_bytes(text, string, strlen(string));
}

void text_format(text_buffer *text, const char *format, ...)
{
    for (size_t needed = 64;;) {
        vector_reserve(text, text->count + needed);
        size_t room = text->capacity - text->count;
        va_list values;
        va_start(values, format);
        int length = vsnprintf(text->items + text->count, room, format, values);
        va_end(values);
        if (length < 0)
            out_of_memory();
        if ((size_t)length < room) {
            text->count += length;
            return;
        }
        needed = (size_t)length + 1;
    }
}

char *text_take(text_buffer *text)
{
    text_append(text, "");
    char *string = text->items;
    *text = (text_buffer){0};
    return string;
}

bool ends_with(const char *string, const char *suffix)
{
    size_t length = strlen(string);
    size_t tail = strlen(suffix);
    return length >= tail && equal(string + length - tail, suffix);
}

bool word_is_among(const char *word, size_t length, const char *words)
{
    while (*words) {
        size_t span = strcspn(words, " ");
        if (span == length && memcmp(words, word, length) == 0)
            return true;
        words += span + (words[span] == ' ');
    }
    return false;
}

char *trim(char *string)
{
    string += strspn(string, white_space);
    char *end = string + strlen(string);
    while (end > string && strchr(white_space, end[-1]))
        *--end = '\0';
    return string;
}

char *skip_bom(char *string)
{
    return starts_with(string, "\xEF\xBB\xBF") ? string + 3 : string;
}
