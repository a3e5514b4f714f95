/* Finds the parts of a signature. It works from the right, because a return type or a scope may
 * hold brackets of its own while the parameter list is always the last. */
#include "select-files/signature.h"

#include "base/text.h"

bool span_starts_with(struct span span, const char *prefix)
{
    size_t length = strlen(prefix);
    return span_length(span) >= length && memcmp(span.start, prefix, length) == 0;
}

bool span_equals(struct span span, const char *text)
{
    return span_length(span) == strlen(text) && span_starts_with(span, text);
}

bool span_contains(struct span span, const char *characters)
{
    for (; *characters; characters++)
        if (memchr(span.start, *characters, span_length(span)))
            return true;
    return false;
}

static struct span trimmed(const char *start, const char *end)
{
    while (start < end && isspace((unsigned char)*start))
        start++;
    while (start < end && isspace((unsigned char)end[-1]))
        end--;
    return (struct span){start, end};
}

/* Takes `word` off the end, unless it is the tail of a longer one. */
static bool cut_word(struct span *text, const char *word)
{
    size_t length = strlen(word);
    if (span_length(*text) < length)
        return false;
    const char *start = text->end - length;
    if (memcmp(start, word, length) != 0)
        return false;
    if (start > text->start && is_word_character(start[-1]) && !is_wildcard(start[-1]) &&
        is_word_character(*word) && !is_wildcard(*word))
        return false;
    *text = trimmed(text->start, start);
    return true;
}

/* People paste names from profiles, with what profiles add to them. */
static struct span without_annotations(const char *text)
{
    static const char *const marks[] = {" [{", " [clone ", " [THROTTLED]", " [with "};
    const char *end = text + strlen(text);
    for (size_t i = 0; i < COUNT_OF(marks); i++) {
        const char *mark = strstr(text, marks[i]);
        if (mark && mark < end)
            end = mark;
    }
    return trimmed(text, end);
}

/* The parenthesis that is open at `end`, or NULL. */
static const char *open_parenthesis(const char *start, const char *end)
{
    for (long depth = 0; end > start;) {
        end--;
        if (*end == ')')
            depth++;
        else if (*end == '(' && depth-- == 0)
            return end;
    }
    return NULL;
}

/* Takes "(int) const" off the end. A pattern may also stop halfway, as in "(int#". */
static void cut_parameters(struct span *text, struct signature *signature)
{
    struct span rest = *text;
    bool is_const = false, is_c = cut_word(&rest, "C");
    for (;;) {
        if (cut_word(&rest, "const"))
            is_const = true;
        else if (!cut_word(&rest, "&") && !cut_word(&rest, "volatile") && !cut_word(&rest, "#") &&
                 !cut_word(&rest, "noexcept") && !cut_word(&rest, "throw()"))
            break;
    }
    bool closed = rest.end > rest.start && rest.end[-1] == ')';
    const char *end = closed ? rest.end - 1 : text->end;
    const char *open = open_parenthesis(text->start, end);
    if (!open)
        return;
    struct span head = trimmed(text->start, open), inside = trimmed(open + 1, end), scope = head;
    if (span_length(inside) == 0 && cut_word(&scope, "operator"))
        return;
    signature->has_parameters = true;
    signature->parameters = inside;
    signature->is_const = closed && is_const;
    signature->is_c = closed && is_c;
    *text = head;
}

/* An operator's own name may hold spaces, stars and unpaired brackets. */
static const char *operator_or_end(struct span head)
{
    size_t length = strlen("operator");
    for (const char *at = head.end; (size_t)(at - head.start) >= length; at--) {
        struct span before = {head.start, at};
        if ((at == head.end || !is_word_character(*at) || is_wildcard(*at)) &&
            cut_word(&before, "operator"))
            return at - length;
    }
    return head.end;
}

static const char *start_of_name(struct span head)
{
    const char *at = operator_or_end(head);
    for (long depth = 0; at > head.start; at--) {
        char c = at[-1];
        if (depth == 0 && (isspace((unsigned char)c) || c == '*' || c == '&')) {
            struct span before = trimmed(head.start, at);
            /* The scope of a local class or a lambda: "f() const::{lambda()#1}". */
            if (!(span_starts_with((struct span){at, head.end}, "const::") &&
                  before.end > before.start && before.end[-1] == ')'))
                break;
        }
        depth -= bracket_step(c);
        if (depth < 0)
            depth = 0;
    }
    return at;
}

void signature_read(struct signature *signature, const char *text, struct spelling_room *room)
{
    struct span head = without_annotations(text);
    *signature = (struct signature){.whole = head, .parameters = {head.end, head.end}};
    cut_parameters(&head, signature);
    struct span rest = head;
    if (!signature->has_parameters && cut_word(&rest, "C") && rest.end > rest.start &&
        rest.end[-1] == '#' && rest.end + 1 < head.end) {
        signature->is_c = true;
        head = rest;
    }
    const char *name = start_of_name(head);
    signature->name = respell_name((struct span){name, head.end}, room);
    signature->result = respell_types(trimmed(head.start, name), room);
    signature->parameters = respell_types(signature->parameters, room);
    if (span_equals(signature->parameters, "void"))
        signature->parameters.end = signature->parameters.start;
}
