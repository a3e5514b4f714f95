#include "instrumentor/pragmas.h"

#include <limits.h>

/* The words of a pragma outside its parentheses: the directive's name, then its clauses. */
static const char *next_word(const char *at)
{
    long depth = 0;
    for (at += word_length(at); *at && (depth > 0 || !word_length(at)); at++)
        depth += (*at == '(') - (*at == ')');
    return at;
}

static bool begins_with(const char *at, const char *words)
{
    return word_is_among(at, word_length(at), words);
}

static const char *find_word(const char *at, const char *words)
{
    for (; *at; at = next_word(at))
        if (begins_with(at, words))
            return at;
    return NULL;
}

/* What follows the parenthesis after the word at `at`, or NULL if there is none. */
static const char *argument_of(const char *at)
{
    at += word_length(at);
    at += strspn(at, " \t");
    return *at == '(' ? at + 1 : NULL;
}

/* A count that is not a plain number may be anything. */
static unsigned loops_joined(const char *clause)
{
    const char *argument = argument_of(clause);
    if (!argument)
        return 0;
    char *rest;
    unsigned long count = strtoul(argument, &rest, 10);
    bool plain = begins_with(clause, "collapse ordered") && rest[strspn(rest, " \t")] == ')';
    return plain && count < UINT_MAX ? (unsigned)count : UINT_MAX;
}

static void add_device_names(struct unit *unit, const char *list)
{
    for (const char *at = list; *at && *at != ')'; at += word_length(at) ? word_length(at) : 1)
        if (word_length(at))
            string_table_intern(&unit->device_names, at, word_length(at));
}

/* `at` is the word "target" or "routine". True if the pragma lists its functions by name. */
static bool read_device_list(struct unit *unit, const char *at)
{
    bool listed = false;
    unit->offloads = true;
    for (; (at = find_word(at, "target routine to enter link")); at = next_word(at)) {
        const char *list = argument_of(at);
        if (list)
            add_device_names(unit, list);
        listed |= list != NULL;
    }
    return listed;
}

static void read_construct(struct unit *unit, struct line_facts *facts, const char *at, bool acc)
{
    facts->flags |= LINE_DIRECTED;
    if (find_word(at, "for simd loop distribute taskloop tile unroll interchange reverse") &&
        !begins_with(at, "ordered cancel cancellation"))
        facts->flags |= LINE_BOUND;
    if (begins_with(at, "section scan"))
        facts->flags |= LINE_SECTION;
    if (find_word(at, "simd loop teams") || strstr(at, "concurrent"))
        facts->flags |= LINE_VECTOR;
    if (acc ? begins_with(at, "parallel kernels serial")
            : begins_with(at, "target") && !begins_with(next_word(at), "data enter exit update")) {
        facts->flags |= LINE_OFFLOAD;
        unit->offloads = true;
    }
    for (; (at = find_word(at, "collapse ordered sizes tile")); at = next_word(at))
        if (loops_joined(at) > facts->collapse)
            facts->collapse = loops_joined(at);
}

static void read_openmp(struct unit *unit, struct pragma_state *state, const char *at)
{
    bool end = take_word(&at, "end");
    take_word(&at, "begin");
    if (!take_word(&at, "declare"))
        read_construct(unit, &state->pending, at, false);
    else if (begins_with(at, "simd"))
        state->pending.flags |= LINE_VECTOR;
    else if (begins_with(at, "target") && end)
        state->device_depth -= state->device_depth > 0;
    else if (begins_with(at, "target") && !read_device_list(unit, at))
        state->device_depth++;
}

static void read_openacc(struct unit *unit, struct pragma_state *state, const char *at)
{
    if (!begins_with(at, "routine"))
        read_construct(unit, &state->pending, at, true);
    else if (!read_device_list(unit, at))
        state->pending.flags |= LINE_DEVICE;
}

void pragma_read(struct unit *unit, struct pragma_state *state, const char *text)
{
    if (take_word(&text, "omp"))
        read_openmp(unit, state, text);
    else if (take_word(&text, "acc"))
        read_openacc(unit, state, text);
    else if (begins_with(text, "GCC clang") && begins_with(next_word(text), "target attribute"))
        unit->retargeted = true;
    else if (!find_word(text, "diagnostic message warning STDC fp region endregion pack"))
        /* Every compiler has loop pragmas of its own, so any that is not known may be one. */
        state->pending.flags |= LINE_BOUND;
}
