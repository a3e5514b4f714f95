/* Splits C or C++ text into tokens, without preprocessing it. */
#pragma once

#include "base/vector.h"

#include <stdint.h>

enum token_kind {
    TOKEN_WORD,
    TOKEN_LITERAL,
    TOKEN_PUNCTUATION, /* always one character */
    TOKEN_DIRECTIVE,   /* the whole of it, from the # on */
};

struct token {
    uint32_t begin, end;
    enum token_kind kind;
    bool dead; /* in an #if branch that the compiler does not take */
};
typedef VECTOR(struct token) token_vector;

/* `text` has a NUL after `length` bytes. */
void tokens_scan(token_vector *tokens, const char *text, size_t length);

/* The length of the line break at `at`, or 0. */
size_t line_break_length(const char *at);
size_t word_length(const char *at);
/* Steps over one word and the blanks after it, if it is this one. */
bool take_word(const char **at, const char *word);
