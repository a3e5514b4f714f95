#include "instrumentor/branches.h"

struct settler {
    struct source *source;
    char *text;
    uint32_t *live_before; /* for each line, how many before it are live */
};

/* The directives from an #if to its #endif, as tokens. Branch i lies between i and i + 1. */
struct chain {
    const size_t *directives;
    size_t branches;
};

static bool directive_is(const struct source *source, size_t token, const char *names)
{
    const char *name = source_directive(source, token);
    return word_is_among(name, word_length(name), names);
}

static bool is_live(const struct settler *settler, struct chain chain, size_t branch)
{
    const struct source *source = settler->source;
    uint32_t first = source_line_number(source, source->tokens.items[chain.directives[branch]].end);
    uint32_t last =
        source_line_number(source, source->tokens.items[chain.directives[branch + 1]].begin);
    return settler->live_before[last - 1] > settler->live_before[first];
}

static void answer(const struct settler *settler, size_t directive, bool first, bool taken)
{
    const struct token *token = &settler->source->tokens.items[directive];
    char *text = settler->text + token->begin;
    const char *settled = first ? (taken ? "#if 1" : "#if 0") : (taken ? "#elif 1" : "#elif 0");
    size_t length = strlen(settled);
    if (directive_is(settler->source, directive, "else") || strcspn(text, "\r\n") < length)
        return;
    for (size_t i = 0; i < token->end - token->begin; i++)
        if (!line_break_length(text + i))
            text[i] = i < length ? settled[i] : ' ';
}

/* The branch taken, `chain.branches` for none, or SIZE_MAX if the output does not tell. */
static size_t branch_taken(const struct settler *settler, struct chain chain)
{
    size_t taken = SIZE_MAX, empty = SIZE_MAX;
    for (size_t branch = 0; branch < chain.branches; branch++) {
        if (chain.directives[branch] + 1 == chain.directives[branch + 1])
            empty = branch;
        if (!is_live(settler, chain, branch))
            continue;
        if (taken != SIZE_MAX)
            return SIZE_MAX;
        taken = branch;
    }
    if (taken != SIZE_MAX)
        return taken;
    return directive_is(settler->source, chain.directives[chain.branches - 1], "else")
               ? empty
               : chain.branches;
}

static void settle(const struct settler *settler, struct chain chain)
{
    struct source *source = settler->source;
    size_t taken = branch_taken(settler, chain);
    if (taken == SIZE_MAX)
        return;
    /* An include guard, or any condition in a file that is read twice, has more than one answer. */
    bool one_answer = source->entries == 1 && !(source->is_header && chain.directives[0] == 0);
    for (size_t branch = 0; branch < chain.branches; branch++) {
        if (one_answer)
            answer(settler, chain.directives[branch], branch == 0, branch == taken);
        if (branch != taken)
            for (size_t i = chain.directives[branch] + 1; i < chain.directives[branch + 1]; i++)
                source->tokens.items[i].dead = true;
    }
}

static void settle_all(const struct settler *settler)
{
    const struct source *source = settler->source;
    VECTOR(size_t) directives = {0}, chain_starts = {0};
    for (size_t token = 0; token < source->tokens.count; token++) {
        if (source->tokens.items[token].kind != TOKEN_DIRECTIVE)
            continue;
        if (directive_is(source, token, "if ifdef ifndef"))
            vector_push(&chain_starts, directives.count);
        else if (!chain_starts.count ||
                 !directive_is(source, token, "elif elifdef elifndef else endif"))
            continue;
        vector_push(&directives, token);
        if (directive_is(source, token, "endif")) {
            size_t start = chain_starts.items[--chain_starts.count];
            settle(settler, (struct chain){directives.items + start, directives.count - start - 1});
            directives.count = start;
        }
    }
    vector_free(&directives);
    vector_free(&chain_starts);
}

char *branches_settle(struct source *source)
{
    source_load(source);
    AUTO_FREE uint32_t *live_before = allocate(source->lines.count + 1, sizeof *live_before);
    for (size_t i = 0; i < source->lines.count; i++)
        live_before[i + 1] = live_before[i] + (source->lines.items[i].facts.flags & LINE_LIVE);
    char *text = allocate(source->text.count + 1, 1);
    memcpy(text, source->text.items, source->text.count);
    settle_all(&(struct settler){source, text, live_before});
    return text;
}
