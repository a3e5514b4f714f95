#include "instrumentor/routines.h"

struct walk {
    struct unit *unit;
    routine_vector *routines;
    struct routine *routine; /* NULL outside any */
    uint32_t statement;      /* NO_INDEX outside its body */
    uint32_t last_child;
};

static struct place place_in(struct unit *unit, CXFile file, unsigned offset)
{
    CXString name = clang_getFileName(file);
    struct source *source = file ? unit_find_source(unit, clang_getCString(name)) : NULL;
    clang_disposeString(name);
    return (struct place){source, offset};
}

struct place place_of(struct unit *unit, CXSourceLocation location)
{
    CXFile file;
    unsigned offset;
    clang_getExpansionLocation(location, &file, NULL, NULL, &offset);
    struct place place = place_in(unit, file, offset);
    if (place.source)
        source_load(place.source);
    return place;
}

struct place start_of(struct unit *unit, CXCursor cursor)
{
    return place_of(unit, clang_getRangeStart(clang_getCursorExtent(cursor)));
}

/* An end inside a macro's argument comes back as the place where the macro's name begins. */
struct place end_of(struct unit *unit, CXCursor cursor)
{
    CXSourceLocation location = clang_getRangeEnd(clang_getCursorExtent(cursor));
    struct place end = place_of(unit, location);
    unsigned written;
    clang_getFileLocation(location, NULL, NULL, NULL, &written);
    if (!end.source || written == end.offset)
        return end;
    size_t last = source_token_at(end.source, end.offset);
    size_t next = source_next_token(end.source, last);
    if (source_token_is(end.source, next, "("))
        last = source_partner(end.source, next);
    if (last >= end.source->tokens.count)
        return (struct place){0};
    return (struct place){end.source, end.source->tokens.items[last].end};
}

/* Before release 19, only the tokenizer finds a spelling inside a macro's definition. */
static struct place spelling_of(struct unit *unit, CXCursor cursor)
{
    CXTranslationUnit parsed = clang_Cursor_getTranslationUnit(cursor);
    CXSourceLocation start = clang_getRangeStart(clang_getCursorExtent(cursor));
    CXToken *tokens;
    unsigned count;
    clang_tokenize(parsed, clang_getRange(start, start), &tokens, &count);
    struct place place =
        count ? place_of(unit, clang_getTokenLocation(parsed, tokens[0])) : (struct place){0};
    clang_disposeTokens(parsed, tokens, count);
    return place;
}

uint32_t statement_last_child(const struct routine *routine, uint32_t statement)
{
    uint32_t last = NO_INDEX;
    for (uint32_t child = statement + 1; child < routine->statements.items[statement].after;
         child = routine->statements.items[child].after)
        last = child;
    return last;
}

static bool is_constant_false(CXCursor condition)
{
    CXEvalResult value = clang_Cursor_Evaluate(condition);
    bool is_false = value && clang_EvalResult_getKind(value) == CXEval_Int &&
                    clang_EvalResult_getAsLongLong(value) == 0;
    clang_EvalResult_dispose(value);
    return is_false;
}

bool statement_is_loop(const struct routine *routine, uint32_t statement)
{
    enum CXCursorKind kind = statement_kind(routine, statement);
    if (kind == CXCursor_DoStmt)
        return !is_constant_false(
            routine->statements.items[statement_last_child(routine, statement)].cursor);
    return kind == CXCursor_ForStmt || kind == CXCursor_WhileStmt ||
           kind == CXCursor_CXXForRangeStmt;
}

bool is_asm_goto(struct unit *unit, CXCursor statement)
{
    if (statement.kind != CXCursor_GCCAsmStmt)
        return false;
    struct place start = start_of(unit, statement);
    return start.source && source_line_at(start.source, start.offset)->facts.flags & LINE_ASM_GOTO;
}

static bool is_routine(enum CXCursorKind kind)
{
    return kind == CXCursor_FunctionDecl || kind == CXCursor_CXXMethod ||
           kind == CXCursor_Constructor || kind == CXCursor_Destructor ||
           kind == CXCursor_ConversionFunction || kind == CXCursor_FunctionTemplate ||
           kind == CXCursor_LambdaExpr;
}

static enum CXChildVisitResult visit(CXCursor cursor, CXCursor parent, CXClientData data);

static void walk_routine(const struct walk *outer, CXCursor cursor)
{
    struct routine *routine = allocate(1, sizeof *routine);
    *routine = (struct routine){
        .cursor = cursor, .outer = outer->routine, .outer_statement = outer->statement};
    struct walk walk = {outer->unit, outer->routines, routine, NO_INDEX, NO_INDEX};
    size_t slot = walk.routines->count;
    vector_push(walk.routines, routine);
    clang_visitChildren(cursor, visit, &walk);
    if (routine->statements.count && !clang_CXXMethod_isDefaulted(cursor)) {
        CXCursor body = routine->statements.items[0].cursor;
        struct place used = start_of(walk.unit, body);
        routine->begin = start_of(walk.unit, cursor);
        routine->opening = spelling_of(walk.unit, body);
        routine->from_macro =
            used.source != routine->opening.source || used.offset != routine->opening.offset;
    }
    if (routine->begin.source)
        return;
    /* A mere declaration, though a default argument may hold a lambda. */
    for (size_t i = slot + 1; i < walk.routines->count; i++) {
        walk.routines->items[i - 1] = walk.routines->items[i];
        if (walk.routines->items[i]->outer == routine)
            walk.routines->items[i]->outer = NULL;
    }
    walk.routines->count--;
    vector_free(&routine->statements);
    free(routine);
}

static void walk_statement(struct walk *outer, CXCursor cursor)
{
    struct routine *routine = outer->routine;
    uint32_t index = (uint32_t)routine->statements.count;
    vector_push(&routine->statements, {cursor, outer->statement, outer->last_child, 0});
    outer->last_child = index;
    struct walk walk = {outer->unit, outer->routines, routine, index, NO_INDEX};
    if (is_routine(cursor.kind))
        walk_routine(&walk, cursor);
    else
        clang_visitChildren(cursor, visit, &walk);
    routine->statements.items[index].after = (uint32_t)routine->statements.count;
    routine->has_loop = routine->has_loop || statement_is_loop(routine, index);
    routine->has_asm_goto |= is_asm_goto(walk.unit, cursor);
}

/* libclang does not tell a statement's attributes. On a `return`, any but a hint is musttail. */
static bool is_tail_call(struct unit *unit, CXCursor attributed)
{
    struct place start = start_of(unit, attributed);
    return !start.source ||
           !source_token_is(start.source, source_token_at(start.source, start.offset) + 2,
                            "likely unlikely");
}

static bool in_project(struct unit *unit, CXCursor cursor)
{
    CXFile file;
    clang_getExpansionLocation(clang_getCursorLocation(cursor), &file, NULL, NULL, NULL);
    return place_in(unit, file, 0).source;
}

static enum CXChildVisitResult visit_in_body(struct walk *walk, CXCursor cursor, CXCursor parent)
{
    struct routine *routine = walk->routine;
    routine->size += cursor.kind != CXCursor_UnexposedExpr && cursor.kind != CXCursor_ParenExpr &&
                     !clang_isReference(cursor.kind);
    if (cursor.kind == CXCursor_LabelRef && parent.kind == CXCursor_AddrLabelExpr)
        vector_push(&routine->taken_labels, clang_getCursorReferenced(cursor));
    if (cursor.kind == CXCursor_ReturnStmt && parent.kind == CXCursor_UnexposedStmt)
        routine->has_tail_call |= is_tail_call(walk->unit, parent);
    /* An unexposed statement only puts attributes or a pragma on the one inside it. */
    if (cursor.kind == CXCursor_UnexposedStmt)
        return CXChildVisit_Recurse;
    bool under_statement = clang_isStatement(parent.kind) && !clang_isReference(cursor.kind);
    if (clang_isStatement(cursor.kind) || under_statement)
        walk_statement(walk, cursor);
    else if (is_routine(cursor.kind))
        walk_routine(walk, cursor);
    else
        return CXChildVisit_Recurse;
    return CXChildVisit_Continue;
}

static enum CXChildVisitResult visit(CXCursor cursor, CXCursor parent, CXClientData data)
{
    struct walk *walk = data;
    if (walk->statement != NO_INDEX)
        return visit_in_body(walk, cursor, parent);
    if (walk->routine && clang_isStatement(cursor.kind) && is_routine(parent.kind)) {
        walk->routine->is_coroutine = cursor.kind == CXCursor_UnexposedStmt;
        walk_statement(walk, cursor);
    } else if (clang_isDeclaration(cursor.kind) && !in_project(walk->unit, cursor)) {
        return CXChildVisit_Continue;
    } else if (is_routine(cursor.kind)) {
        walk_routine(walk, cursor);
    } else {
        return CXChildVisit_Recurse;
    }
    return CXChildVisit_Continue;
}

void routines_collect(struct unit *unit, CXTranslationUnit parsed, routine_vector *routines)
{
    CXCursor root = clang_getTranslationUnitCursor(parsed);
    struct walk walk = {unit, routines, NULL, NO_INDEX, NO_INDEX};
    clang_visitChildren(root, visit, &walk);
}

bool routine_is_main(const struct routine *routine)
{
    return equal(routine->name, "main") &&
           clang_getCursorSemanticParent(routine->cursor).kind == CXCursor_TranslationUnit;
}
