#include "instrumentor/statements.h"

static const struct statement *at(const struct routine *routine, uint32_t statement)
{
    return &routine->statements.items[statement];
}

/* The offset up to which the text belongs to something before the statement. */
static uint32_t floor_of(struct unit *unit, const struct routine *routine, uint32_t statement,
                         const struct source *source)
{
    const struct statement *own = at(routine, statement);
    if (own->previous != NO_INDEX) {
        struct place end = end_of(unit, at(routine, own->previous)->cursor);
        return end.source == source ? end.offset : UINT32_MAX;
    }
    struct place start = start_of(unit, at(routine, own->parent)->cursor);
    return start.source == source ? start.offset + 1 : UINT32_MAX;
}

/* The first token of the attribute, _Pragma or macro that ends with `token`; the count if `token`
 * is of the code before, which `floor` tells. */
static size_t start_of_prefix(const struct source *source, size_t token, uint32_t floor)
{
    size_t none = source->tokens.count;
    if (source_token_is(source, token, "]"))
        return source_partner(source, token);
    if (source_token_is(source, token, ")"))
        token = source_previous_token(source, source_partner(source, token));
    return token < none && source->tokens.items[token].kind == TOKEN_WORD &&
                   source->tokens.items[token].begin >= floor &&
                   !source_token_is(source, token, "else")
               ? token
               : none;
}

/* The last token of the code before the one at `begin`. Only pragmas and the like lie between. */
static size_t anchor_of(struct place begin, uint32_t floor)
{
    const struct source *source = begin.source;
    size_t token = source_previous_token(source, source_token_at(source, begin.offset));
    for (size_t start; (start = start_of_prefix(source, token, floor)) < source->tokens.count;)
        token = source_previous_token(source, start);
    return token;
}

struct line_facts statement_facts(struct unit *unit, const struct routine *routine,
                                  uint32_t statement)
{
    struct place begin = start_of(unit, at(routine, statement)->cursor);
    if (!begin.source || statement == 0)
        return (struct line_facts){0};
    const struct source *source = begin.source;
    struct line_facts facts = source_line_at(source, begin.offset)->facts;
    if (facts.flags == LINE_LIVE)
        return facts;
    /* The facts are the whole line's. A plain statement with nothing in front has none of them. */
    size_t token = source_token_at(source, begin.offset);
    bool bare = anchor_of(begin, floor_of(unit, routine, statement, source)) + 1 == token &&
                source_token_is(source, token, "for while do {");
    return bare ? (struct line_facts){0} : facts;
}

bool statement_is_under(struct unit *unit, const struct routine *routine, uint32_t statement,
                        unsigned flags)
{
    for (; statement != NO_INDEX; statement = at(routine, statement)->parent)
        if (statement_facts(unit, routine, statement).flags & flags)
            return true;
    return false;
}

/* A statement's extent leaves out the semicolon after an expression. */
static bool find_end(struct unit *unit, const struct routine *routine, uint32_t last,
                     struct place *end)
{
    *end = end_of(unit, at(routine, last)->cursor);
    if (!end->source)
        return false;
    uint32_t after = at(routine, last)->after, ceiling = UINT32_MAX;
    if (after < routine->statements.count) {
        struct place next = start_of(unit, at(routine, after)->cursor);
        ceiling = next.source == end->source ? next.offset : ceiling;
    }
    size_t token = source_next_token(end->source, source_token_at(end->source, end->offset - 1));
    if (source_token_is(end->source, token, ";") && end->source->tokens.items[token].end <= ceiling)
        end->offset = end->source->tokens.items[token].end;
    return end->offset <= ceiling;
}

const char *statements_enclose(struct unit *unit, const struct routine *routine, uint32_t first,
                               uint32_t last, struct enclosure *enclosure)
{
    struct place begin = enclosure->begin = start_of(unit, at(routine, first)->cursor);
    bool ends_alone = find_end(unit, routine, last, &enclosure->end);
    const struct source *source = begin.source;
    if (source != routine->opening.source || source != enclosure->end.source)
        return "it is written in another file";
    uint32_t floor = floor_of(unit, routine, first, source);
    if (!ends_alone || floor > begin.offset)
        return "it is part of a macro";
    unsigned flags = statement_facts(unit, routine, first).flags;
    size_t token = source_token_at(source, begin.offset);
    enclosure->opening = begin.offset;
    if (!(flags & (LINE_BOUND | LINE_OFFLOAD | LINE_VECTOR)) &&
        !source_token_is(source, source_previous_token(source, token), "] )") &&
        (statement_is_loop(routine, first) || !(flags & LINE_DIRECTED)))
        return NULL;
    size_t anchor = anchor_of(begin, floor);
    if (flags & LINE_SECTION || anchor >= source->tokens.count)
        return "nothing can stand between its pragmas";
    enclosure->opening = source->tokens.items[anchor].end;
    return NULL;
}

static bool is_within(uint32_t statement, uint32_t begin, uint32_t end)
{
    return statement >= begin && statement < end;
}

static bool holds_label(const struct routine *routine, uint32_t begin, uint32_t end, CXCursor label)
{
    CXSourceLocation location = clang_getCursorLocation(label);
    for (uint32_t i = begin; i < end; i++)
        if (statement_kind(routine, i) == CXCursor_LabelStmt &&
            clang_equalLocations(clang_getCursorLocation(at(routine, i)->cursor), location))
            return true;
    return false;
}

static uint32_t switch_of(const struct routine *routine, uint32_t label)
{
    while (label != NO_INDEX && statement_kind(routine, label) != CXCursor_SwitchStmt)
        label = at(routine, label)->parent;
    return label;
}

static bool is_jumped_into(const struct routine *routine, uint32_t begin, uint32_t end)
{
    bool has_label = false;
    for (uint32_t i = begin; i < end; i++) {
        enum CXCursorKind kind = statement_kind(routine, i);
        has_label |= kind == CXCursor_LabelStmt;
        if ((kind == CXCursor_CaseStmt || kind == CXCursor_DefaultStmt) &&
            !is_within(switch_of(routine, i), begin, end))
            return true;
    }
    for (uint32_t i = 0; has_label && i < routine->statements.count; i++)
        if (statement_kind(routine, i) == CXCursor_GotoStmt && !is_within(i, begin, end) &&
            holds_label(routine, begin, end, clang_getCursorReferenced(at(routine, i)->cursor)))
            return true;
    return false;
}

/* A computed goto runs no cleanup, and may reach any label whose address is taken; an `asm goto`
 * any label at all. Those jumps and labels must be all inside or all outside. */
static bool is_crossed_blindly(struct unit *unit, const struct routine *routine, uint32_t begin,
                               uint32_t end)
{
    bool seen[2] = {false, false};
    vector_each (label, &routine->taken_labels)
        seen[holds_label(routine, begin, end, *label)] = true;
    bool any = routine->taken_labels.count || routine->has_asm_goto;
    for (uint32_t i = 0; any && i < routine->statements.count; i++) {
        enum CXCursorKind kind = statement_kind(routine, i);
        if (kind == CXCursor_IndirectGotoStmt || is_asm_goto(unit, at(routine, i)->cursor) ||
            (kind == CXCursor_LabelStmt && routine->has_asm_goto))
            seen[is_within(i, begin, end)] = true;
    }
    return seen[false] && seen[true];
}

/* Whether the statement lies between two loops that a pragma makes into one. */
static bool is_collapsed(struct unit *unit, const struct routine *routine, uint32_t statement)
{
    unsigned depth = 0;
    while ((statement = at(routine, statement)->parent) != NO_INDEX)
        if (statement_is_loop(routine, statement) &&
            ++depth < statement_facts(unit, routine, statement).collapse)
            return true;
    return false;
}

const char *statements_guard_obstacle(struct unit *unit, const struct routine *routine,
                                      uint32_t begin, uint32_t end)
{
    uint32_t parent = at(routine, begin)->parent;
    if (statement_is_under(unit, routine, parent, LINE_OFFLOAD))
        return "it may run on a device";
    if (is_collapsed(unit, routine, begin))
        return "a pragma joins it to the loop around it";
    if (statement_is_under(unit, routine, parent, LINE_VECTOR))
        return "it is inside a SIMD or teams region";
    if (is_jumped_into(routine, begin, end))
        return "a goto or case label enters it";
    if (is_crossed_blindly(unit, routine, begin, end))
        return "a computed goto enters or leaves it";
    return NULL;
}
