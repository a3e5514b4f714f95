/* Names and paths are any bytes, but XML, JSON and Java take only Unicode. */
#pragma once

#include "base/text.h"

#include <stdint.h>

enum { REPLACEMENT_CHARACTER = 0xFFFD };

/* Takes one character, or one stray byte as REPLACEMENT_CHARACTER. A surrogate is returned as it
 * is, since Java encodes them. *text must not be at the end. */
uint32_t utf8_take(const char **text);
void utf8_append(text_buffer *text, uint32_t character);

static inline bool is_surrogate(uint32_t character)
{
    return character >= 0xD800 && character <= 0xDFFF;
}

/* A copy that JSON and XML can hold: all else, such as a control character other than a tab or a
 * line break, becomes REPLACEMENT_CHARACTER. */
char *utf8_repaired(const char *text) NEVER_NULL;
