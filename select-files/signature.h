/* A routine's name or pattern, taken apart and respelled so that the source's, the demangler's and
 * DWARF's ways to write one routine come out the same. Nothing here allocates. */
#pragma once

#include <ctype.h>
#include <stdbool.h>
#include <stddef.h>

struct span {
    const char *start, *end;
};

struct signature {
    struct span whole;  /* as given, less the location */
    struct span result; /* empty if not given */
    struct span name;
    struct span parameters;
    bool has_parameters, is_const, is_c;
};

/* Holds a signature's respelled parts. A part that does not fit keeps its spelling. */
struct spelling_room {
    char text[4096];
    size_t used;
};

/* The parts point into `text` or `room`. */
void signature_read(struct signature *signature, const char *text, struct spelling_room *room);

struct span respell_name(struct span name, struct spelling_room *room);
struct span respell_types(struct span types, struct spelling_room *room);
/* "Vec<int>::size" becomes "Vec::size". */
struct span without_template_arguments(struct span name, struct spelling_room *room);

static inline size_t span_length(struct span span)
{
    return (size_t)(span.end - span.start);
}

bool span_starts_with(struct span span, const char *prefix);
bool span_equals(struct span span, const char *text);
bool span_contains(struct span span, const char *characters);

static inline bool is_wildcard(char c)
{
    return c == '#' || c == '?';
}

/* Bytes past ASCII are parts of UTF-8 identifiers. */
static inline bool is_word_character(char c)
{
    return isalnum((unsigned char)c) || c == '_' || c == '$' || (c & 0x80) || is_wildcard(c);
}

static inline int bracket_step(char c)
{
    return (c == '(' || c == '<' || c == '{') - (c == ')' || c == '>' || c == '}');
}
