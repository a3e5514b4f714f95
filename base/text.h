/* A growing string, and a few questions about plain ones. */
#pragma once

#include "base/vector.h"

#include <string.h>

/* Zeroed is empty. After any append `items` ends in a NUL, which `count` leaves out. */
typedef VECTOR(char) text_buffer;

void text_append(text_buffer *text, const char *string);
void text_append_bytes(text_buffer *text, const void *bytes, size_t length);
void text_format(text_buffer *text, const char *format, ...) PRINTF_LIKE(2, 3);
/* Hands the string to the caller and leaves the buffer empty. */
char *text_take(text_buffer *text) NEVER_NULL;

static inline bool equal(const char *a, const char *b)
{
    return strcmp(a, b) == 0;
}

static inline bool starts_with(const char *string, const char *prefix)
{
    return strncmp(string, prefix, strlen(prefix)) == 0;
}

bool ends_with(const char *string, const char *suffix);
/* Whether `word` is one of `words`, which have a space between them. */
bool word_is_among(const char *word, size_t length, const char *words);
/* Cuts white space off both ends, in place. */
char *trim(char *string);
/* Steps over a UTF-8 byte order mark. */
char *skip_bom(char *string);
