#include "instrumentor/obstacles.h"

#include "instrumentor/names.h"
#include "instrumentor/statements.h"

static const char on_device[] = "it may run on a device";

static bool has_word(const char *text, const char *names, bool attribute)
{
    for (const char *at = text; *at; at += word_length(at) ? word_length(at) : 1) {
        bool placed = !attribute ||
                      (at - text >= 2 && (starts_with(at - 2, "((") || starts_with(at - 2, "::")));
        if (placed && word_is_among(at, word_length(at), names))
            return true;
    }
    return false;
}

bool routine_has_attribute(const struct routine *routine, const char *names)
{
    return has_word(routine->declaration, names, true);
}

bool routine_has_specifier(const struct routine *routine, const char *names)
{
    return has_word(routine->declaration, names, false);
}

/* The flags of the lines where it is defined and first declared. */
static unsigned declaration_flags(struct unit *unit, const struct routine *routine)
{
    unsigned flags = source_line_at(routine->begin.source, routine->begin.offset)->facts.flags;
    if (routine_is_lambda(routine))
        return flags & LINE_DEVICE;
    struct place first = start_of(unit, clang_getCanonicalCursor(routine->cursor));
    return flags | (first.source ? source_line_at(first.source, first.offset)->facts.flags : 0);
}

/* By bare name, which errs on the safe side for overloads and also works inside templates. */
static enum CXChildVisitResult add_callee(CXCursor cursor, CXCursor parent, CXClientData names)
{
    (void)parent;
    if (cursor.kind == CXCursor_CallExpr || cursor.kind == CXCursor_OverloadedDeclRef) {
        AUTO_FREE char *name = string_from_clang(clang_getCursorSpelling(cursor));
        string_table_intern(names, name, strlen(name));
    }
    return CXChildVisit_Recurse;
}

static void add_callees(struct string_table *names, CXCursor cursor)
{
    add_callee(cursor, cursor, names);
    clang_visitChildren(cursor, add_callee, names);
}

static void spread(struct unit *unit, const routine_vector *routines, struct string_table *names,
                   const char *obstacle)
{
    for (size_t known = 0; known < names->strings.count;) {
        known = names->strings.count;
        vector_each (each, routines) {
            struct routine *routine = *each;
            routine_describe(unit, routine);
            if (routine->obstacle ||
                string_table_find(names, routine->name, strlen(routine->name)) == NO_INDEX)
                continue;
            routine->obstacle = obstacle;
            add_callees(names, routine->cursor);
        }
    }
}

static void find_device_code(struct unit *unit, struct routine *routine)
{
    if (declaration_flags(unit, routine) & LINE_DEVICE) {
        routine->obstacle = on_device;
        add_callees(&unit->device_names, routine->cursor);
    }
    for (uint32_t i = 0; i < routine->statements.count; i++)
        if (statement_facts(unit, routine, i).flags & LINE_OFFLOAD)
            add_callees(&unit->device_names, routine->statements.items[i].cursor);
}

void obstacles_spread(struct unit *unit, const routine_vector *routines)
{
    if (unit->offloads)
        vector_each (routine, routines)
            find_device_code(unit, *routine);
    spread(unit, routines, &unit->device_names, on_device);
    spread(unit, routines, &unit->resolver_names,
           "an ifunc resolver runs it, before threads exist");
}

static const char *inherited_obstacle(struct unit *unit, const struct routine *routine)
{
    struct routine *outer = routine->outer;
    if (!outer)
        return NULL;
    if (routine_obstacle(unit, outer) == on_device ||
        statement_is_under(unit, outer, routine->outer_statement, LINE_OFFLOAD))
        return on_device;
    if (routine_has_specifier(outer, "constexpr consteval"))
        return "it is inside a constexpr function";
    return NULL;
}

static const char *body_obstacle(const struct routine *routine)
{
    const struct source *source = routine->opening.source;
    if (routine->is_coroutine)
        return "it is a coroutine";
    if (routine->has_tail_call)
        return "it has a musttail call";
    if (!source)
        return "its body comes from a macro outside the project";
    size_t token = source_token_at(source, routine->opening.offset);
    if (routine->from_macro && !*source_directive(source, token))
        return "it is written in a macro's argument, which the macro may print";
    if (routine->from_macro && routine_is_lambda(routine))
        return "it is a lambda made by a macro";
    if (source->text.items[routine->opening.offset] != '{' &&
        !source_token_is(source, token, "try"))
        return "its opening brace is not written out";
    return NULL;
}

static const char *find_obstacle(struct unit *unit, const struct routine *routine)
{
    if (routine_has_specifier(routine, "constexpr consteval"))
        return "it is constexpr";
    if (routine_has_attribute(routine, "no_instrument_function"))
        return "it is marked no_instrument_function";
    if (routine_has_attribute(routine, "naked interrupt no_caller_saved_registers"))
        return "it is naked or an interrupt handler";
    if (starts_with(routine->name, "__") && strstr(routine->name, "san_"))
        return "a sanitizer calls it, before threads exist";
    if (declaration_flags(unit, routine) & LINE_VECTOR)
        return "it is a SIMD function";
    const char *obstacle = inherited_obstacle(unit, routine);
    return obstacle ? obstacle : body_obstacle(routine);
}

const char *routine_obstacle(struct unit *unit, struct routine *routine)
{
    routine_describe(unit, routine);
    if (!routine->obstacle)
        routine->obstacle = find_obstacle(unit, routine);
    return routine->obstacle;
}
