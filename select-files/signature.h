/* A routine's name or pattern, taken apart and respelled so that the source's, the demangler's and
 * DWARF's ways to write one routine come out the same. Nothing here allocates. */
#pragma once

#include <ctype.h>
#include <stdbool.h>
#include <stddef.h>

struct piece {
    const char *start, *end;
};

struct signature {
    struct piece whole;  /* as given, less the location */
    struct piece result; /* empty if not given */
    struct piece name;
    struct piece parameters;
    bool has_parameters, is_const, is_c;
};

/* Holds a signature's respelled parts. A part that does not fit keeps its spelling. */
struct spelling_room {
    char text[4096];
    size_t used;
};

/* The parts point into `text` or `room`. */
void signature_read(struct signature *signature, const char *text, struct spelling_room *room);

struct piece respell_name(struct piece name, struct spelling_room *room);
struct piece respell_types(struct piece types, struct spelling_room *room);
/* "Vec<int>::size" becomes "Vec::size". */
struct piece without_template_arguments(struct piece name, struct spelling_room *room);

static inline size_t piece_length(struct piece piece)
{
    return (size_t)(piece.end - piece.start);
}

bool piece_starts_with(struct piece piece, const char *prefix);
bool piece_equals(struct piece piece, const char *text);
bool piece_contains(struct piece piece, const char *characters);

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
