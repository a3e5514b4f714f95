#include "instrumentor/source.h"

#include "base/file.h"

#include <ctype.h>
#include <stdarg.h>

uint64_t presumed_place(const char *file, size_t length, unsigned long line)
{
    const char *slash = memrchr(file, '/', length);
    const char *name = slash ? slash + 1 : file;
    return key_pair((uint32_t)hash_bytes(name, length - (size_t)(name - file)), (uint32_t)line);
}

void source_hear(struct source *source, uint64_t place, struct line_facts facts)
{
    uint32_t index = index_map_intern(&source->heard_by_place, place, source->heard.count);
    if (index == source->heard.count)
        vector_push(&source->heard, {0});
    struct line_facts *known = &source->heard.items[index];
    known->flags |= facts.flags;
    if (facts.collapse > known->collapse)
        known->collapse = facts.collapse;
}

/* Where the line after a #line directive is presumed to be; `otherwise` for any other token. */
static uint64_t place_after(const struct source *source, size_t token, uint64_t otherwise)
{
    const char *at = source_directive(source, token);
    take_word(&at, "line");
    if (!isdigit((unsigned char)*at))
        return otherwise;
    char *rest;
    unsigned long line = strtoul(at, &rest, 10);
    rest += strspn(rest, " \t");
    return *rest == '"' ? presumed_place(rest + 1, strcspn(rest + 1, "\"\n"), line)
                        : key_pair(otherwise >> 32, (uint32_t)line);
}

static void find_lines(struct source *source)
{
    const char *text = source->text.items, *name = source->spellings.items[0];
    uint64_t place = presumed_place(name, strlen(name), 1);
    size_t token = 0;
    for (size_t at = (size_t)(skip_bom(source->text.items) - text);; place++) {
        for (; token < source->tokens.count && source->tokens.items[token].end < at; token++)
            place = place_after(source, token, place);
        struct line *line = vector_push(&source->lines, {(uint32_t)at, (uint32_t)place, {0}});
        uint32_t heard = index_map_find(&source->heard_by_place, place);
        if (heard != NO_INDEX)
            line->facts = source->heard.items[heard];
        while (at < source->text.count && !line_break_length(text + at))
            at++;
        if (at == source->text.count)
            return;
        at += line_break_length(text + at);
    }
}

void source_load(struct source *source)
{
    if (source->lines.count)
        return;
    if (!file_read(source->path, SOURCE_SIZE_LIMIT, &source->text))
        source->text.count = 0;
    text_append(&source->text, "");
    tokens_scan(&source->tokens, source->text.items, source->text.count);
    find_lines(source);
}

uint32_t source_line_number(const struct source *source, uint32_t offset)
{
    size_t low = 1, high = source->lines.count;
    while (low < high) {
        size_t middle = (low + high) / 2;
        if (source->lines.items[middle].offset <= offset)
            low = middle + 1;
        else
            high = middle;
    }
    return (uint32_t)low;
}

const struct line *source_line_at(const struct source *source, uint32_t offset)
{
    return &source->lines.items[source_line_number(source, offset) - 1];
}

size_t source_token_at(const struct source *source, uint32_t offset)
{
    size_t low = 0, high = source->tokens.count;
    while (low < high) {
        size_t middle = (low + high) / 2;
        if (source->tokens.items[middle].end <= offset)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

bool source_token_is(const struct source *source, size_t token, const char *spellings)
{
    if (token >= source->tokens.count)
        return false;
    const struct token *found = &source->tokens.items[token];
    return word_is_among(source->text.items + found->begin, found->end - found->begin, spellings);
}

const char *source_directive(const struct source *source, size_t token)
{
    if (token >= source->tokens.count || source->tokens.items[token].kind != TOKEN_DIRECTIVE)
        return "";
    const char *at = source->text.items + source->tokens.items[token].begin + 1;
    return at + strspn(at, " \t");
}

/* Stepping back from the first token wraps around, and so ends the walk too. */
static size_t step(const struct source *source, size_t token, int direction)
{
    while ((token += (size_t)direction) < source->tokens.count)
        if (!source->tokens.items[token].dead &&
            source->tokens.items[token].kind != TOKEN_DIRECTIVE)
            return token;
    return source->tokens.count;
}

size_t source_next_token(const struct source *source, size_t token)
{
    return step(source, token, 1);
}

size_t source_previous_token(const struct source *source, size_t token)
{
    return step(source, token, -1);
}

size_t source_partner(const struct source *source, size_t token)
{
    int direction = source_token_is(source, token, "( [") ? 1 : -1;
    for (long depth = 0; token < source->tokens.count; token = step(source, token, direction)) {
        depth += source_token_is(source, token, "( [") - source_token_is(source, token, ") ]");
        if (depth == 0)
            break;
    }
    return token;
}

void source_insert(struct source *source, uint32_t offset, enum edit_side side, const char *format,
                   ...)
{
    struct edit *edit =
        vector_push(&source->edits, {offset, (uint32_t)source->edits.count, side, NULL});
    va_list arguments;
    va_start(arguments, format);
    edit->text = string_vformat(format, arguments);
    va_end(arguments);
}

static int compare_edits(const void *left, const void *right)
{
    const struct edit *a = left, *b = right;
    if (a->offset != b->offset)
        return a->offset < b->offset ? -1 : 1;
    if (a->side != b->side)
        return a->side < b->side ? -1 : 1;
    bool closes = a->side == EDIT_END || a->side == EDIT_BEFORE_BRACE;
    return (a->sequence < b->sequence) != closes ? -1 : 1;
}

void source_rewrite(struct source *source, text_buffer *copy)
{
    size_t done = source->lines.items[0].offset;
    text_append_bytes(copy, source->text.items, done);
    if (source->needs_api)
        text_append(copy, "#include <TAU.h>\n#line 1\n");
    vector_sort(&source->edits, compare_edits);
    vector_each (edit, &source->edits) {
        text_append_bytes(copy, source->text.items + done, edit->offset - done);
        text_append(copy, edit->text);
        done = edit->offset;
    }
    text_append_bytes(copy, source->text.items + done, source->text.count - done);
}
