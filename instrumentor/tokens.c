#include "instrumentor/tokens.h"

#include "base/text.h"

#include <ctype.h>

enum { RAW_DELIMITER_LIMIT = 16 };

size_t line_break_length(const char *at)
{
    return at[0] == '\r' ? 1 + (at[1] == '\n') : at[0] == '\n';
}

size_t word_length(const char *at)
{
    size_t length = 0;
    while (isalnum((unsigned char)at[length]) || at[length] == '_' || at[length] == '$' ||
           at[length] & 0x80)
        length++;
    return length;
}

bool take_word(const char **at, const char *word)
{
    size_t length = strlen(word);
    if (word_length(*at) != length || !starts_with(*at, word))
        return false;
    *at += length;
    *at += strspn(*at, " \t");
    return true;
}

/* The length of a backslash that joins two lines, or 0. */
static size_t splice_length(const char *at)
{
    if (*at != '\\')
        return 0;
    size_t blanks = 1 + strspn(at + 1, " \t");
    size_t line_break = line_break_length(at + blanks);
    return line_break ? blanks + line_break : 0;
}

/* Up to the end of the line, or past the closing quote if there is one. */
static const char *past_text(const char *at, const char *end, char quote)
{
    while (at < end && !line_break_length(at)) {
        if (quote && *at == quote)
            return at + 1;
        size_t splice = splice_length(at);
        at += splice ? splice : quote && *at == '\\' && at + 1 < end ? 2 : 1;
    }
    return at;
}

static const char *past_mark(const char *at, const char *end, const char *mark)
{
    const char *found = memmem(at, (size_t)(end - at), mark, strlen(mark));
    return found ? found + strlen(mark) : end;
}

/* One blank, comment or splice; `at` itself if there is none. */
static const char *past_blank(const char *at, const char *end)
{
    if (at[0] == '/' && at[1] == '*')
        return past_mark(at + 2, end, "*/");
    if (at[0] == '/' && at[1] == '/')
        return past_text(at, end, 0);
    return at + (!*at || isspace((unsigned char)*at) ? 1 : splice_length(at));
}

static const char *past_raw_string(const char *quote, const char *end)
{
    size_t length = 0;
    while (length <= RAW_DELIMITER_LIMIT && !strchr("() \\\n", quote[1 + length]))
        length++;
    if (quote[1 + length] != '(')
        return past_text(quote + 1, end, '"');
    AUTO_FREE char *closing = string_format(")%.*s\"", (int)length, quote + 1);
    return past_mark(quote + length + 2, end, closing);
}

static const char *past_token(const char *at, const char *end, enum token_kind *kind)
{
    size_t length = word_length(at);
    *kind = TOKEN_LITERAL;
    if (*at == '"' || *at == '\'')
        return past_text(at + 1, end, *at);
    if (isdigit((unsigned char)*at)) {
        while ((at[length] == '\'' || at[length] == '.') && word_length(at + length + 1))
            length += 1 + word_length(at + length + 1);
        return at + length;
    }
    if (at[length] == '"' && word_is_among(at, length, "R LR uR UR u8R"))
        return past_raw_string(at + length, end);
    *kind = length ? TOKEN_WORD : TOKEN_PUNCTUATION;
    return at + (length ? length : 1);
}

void tokens_scan(token_vector *tokens, const char *text, size_t length)
{
    const char *end = text + length;
    bool line_begins = true, in_directive = false;
    for (const char *at = skip_bom((char *)text), *next; at < end; at = next) {
        if (line_break_length(at))
            line_begins = true, in_directive = false;
        next = past_blank(at, end);
        if (next == at) {
            enum token_kind kind;
            next = past_token(at, end, &kind);
            if (!in_directive) {
                in_directive = line_begins && *at == '#';
                vector_push(tokens, {(uint32_t)(at - text), (uint32_t)(next - text),
                                     in_directive ? TOKEN_DIRECTIVE : kind, false});
            }
            line_begins = false;
        }
        if (in_directive)
            tokens->items[tokens->count - 1].end = (uint32_t)(next - text);
    }
}
