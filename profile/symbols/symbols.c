/* The symbol table says which function holds an address; DWARF adds lines, types and inlining.
 * Each is read when first needed. */
#include "profile/symbols/symbols.h"

#include "base/text.h"
#include "profile/symbols/names.h"
#include "profile/symbols/signature.h"
#include "profile/symbols/table.h"

#include <dwarf.h>

/* A function, or a call that was inlined into it. */
struct scope {
    Dwarf_Die die;
    uint32_t caller;  /* NO_INDEX for the function itself */
    const char *name; /* NULL until asked for */
    struct source_line declared, called;
};

struct symbols {
    struct binary binary;
    bool loaded;
    struct symbol_table table;
    struct debug_info *debug;
    string_vector strings;
    char *problem;

    /* The function last asked about. Inner scopes come after those around them. */
    VECTOR(struct scope) scopes;
    span_vector scope_spans;
};

struct symbols *symbols_open(const struct module_block *module, const string_vector *search)
{
    struct symbols *symbols = allocate(1, sizeof *symbols);
    binary_open(&symbols->binary, module, search);
    return symbols;
}

void symbols_close(struct symbols *symbols)
{
    if (!symbols)
        return;
    vector_free(&symbols->scopes);
    vector_free(&symbols->scope_spans);
    string_vector_free(&symbols->strings);
    free(symbols->problem);
    debug_close(symbols->debug);
    table_free(&symbols->table);
    binary_close(&symbols->binary);
    free(symbols);
}

static char *describe_problem(struct binary *binary)
{
    const char *path = binary->module->path;
    if (binary_with_section(binary, ".debug_info"))
        return NULL;
    if (binary_with_section(binary, ".symtab"))
        return string_format("%s has no debug information, so no lines: compile it with -g", path);
    if (binary->loaded.elf)
        return string_format("%s is stripped: install its debug symbols, or build it with -g and "
                             "do not strip it",
                             path);
    return string_format("%s %s: keep the file that ran%s, and name its folder with "
                         "`taut finalize --search-dir`",
                         path, binary->rebuilt ? "was rebuilt after the run began" : "is missing",
                         binary->module->build_id_size ? "" : " with its time (cp -p)");
}

const char *symbols_problem(struct symbols *symbols)
{
    if (!symbols->problem)
        symbols->problem = describe_problem(&symbols->binary);
    return symbols->problem;
}

static void load(struct symbols *symbols)
{
    if (symbols->loaded)
        return;
    symbols->loaded = true;
    table_load(&symbols->table, &symbols->binary);
    symbols->debug = debug_open(binary_with_section(&symbols->binary, ".debug_info"));
}

static const char *keep(struct symbols *symbols, char *string)
{
    return *vector_push(&symbols->strings, string);
}

static const struct table_entry *entry_at(const struct symbols *symbols, uint64_t offset)
{
    const struct span *span = spans_find(&symbols->table.spans, offset);
    return span ? &symbols->table.entries.items[span->item] : NULL;
}

static struct function_name name_of(struct symbols *symbols, const struct table_entry *entry,
                                    Dwarf_Die *die)
{
    struct function_name name = function_name(&(struct name_clues){
        entry ? entry->name : NULL, symbols->debug, die, symbols->table.uses_fortran});
    keep(symbols, name.text);
    return name;
}

bool symbols_function_at(struct symbols *symbols, uint64_t offset, struct function_symbol *found)
{
    load(symbols);
    const struct span *span = spans_find(&symbols->table.spans, offset);
    Dwarf_Die die;
    bool described = debug_function_at(symbols->debug, offset, &die);
    Dwarf_Addr start = span ? span->start : 0;
    if (!span && (!described || dwarf_entrypc(&die, &start) != 0))
        return false;
    struct function_name name =
        name_of(symbols, entry_at(symbols, offset), described ? &die : NULL);
    struct source_line place = {0};
    char *signature = NULL;
    if (described) {
        place = debug_declared_at(symbols->debug, &die);
        if (die_language(&die) == IN_C || die_language(&die) == IN_CXX)
            signature = function_signature(symbols->debug, &die);
    }
    if (!place.file)
        place = debug_line_at(symbols->debug, start);
    *found = (struct function_symbol){
        .offset = start,
        .name = name.text,
        .signature = signature ? keep(symbols, signature) : name.text,
        .file = place.file,
        .line = place.line,
        .fortran = name.fortran,
        .generated = name.generated,
    };
    return true;
}

void symbols_each_function(struct symbols *symbols,
                           void (*visit)(const struct function_symbol *, void *), void *context)
{
    load(symbols);
    struct function_symbol function;
    vector_each (span, &symbols->table.spans)
        if (symbols_function_at(symbols, span->start, &function))
            visit(&function, context);
}

static void find_inlined_calls(struct symbols *symbols, Dwarf_Die *parent, uint32_t caller,
                               int depth)
{
    if (depth == DEBUG_DEPTH_LIMIT)
        return;
    die_each_child (child, parent) {
        int tag = dwarf_tag(&child);
        uint32_t fresh = symbols->scopes.count;
        if (tag == DW_TAG_lexical_block) {
            find_inlined_calls(symbols, &child, caller, depth + 1);
        } else if (tag == DW_TAG_inlined_subroutine) {
            die_add_spans(&child, &symbols->scope_spans, fresh);
            vector_push(&symbols->scopes, (struct scope){.die = child, .caller = caller});
            find_inlined_calls(symbols, &child, fresh, depth + 1);
        }
    }
}

static uint32_t innermost_scope(struct symbols *symbols, Dwarf_Die *function, uint64_t offset)
{
    if (!symbols->scopes.count || symbols->scopes.items[0].die.addr != function->addr) {
        symbols->scopes.count = symbols->scope_spans.count = 0;
        vector_push(&symbols->scopes, (struct scope){.die = *function, .caller = NO_INDEX});
        find_inlined_calls(symbols, function, 0, 0);
    }
    for (size_t i = symbols->scope_spans.count; i--;) {
        const struct span *span = &symbols->scope_spans.items[i];
        if (span->start <= offset && offset < span->end)
            return span->item;
    }
    return 0;
}

static void describe_scope(struct symbols *symbols, struct scope *scope, uint64_t offset)
{
    /* GCC gives static C++ functions no linkage name; a body elsewhere has it in its symbol. */
    if (scope->caller != NO_INDEX) {
        scope->called = debug_called_at(symbols->debug, &scope->die);
        offset =
            die_linkage_name(&scope->die) ? 0 : debug_body_of(symbols->debug, offset, &scope->die);
    }
    scope->name = name_of(symbols, entry_at(symbols, offset), &scope->die).text;
    scope->declared = debug_declared_at(symbols->debug, &scope->die);
}

/* GCC splits a function into parts, and describes a part as the function inlined into itself. */
static bool is_split_part(const struct scope *scope, const struct scope *caller)
{
    return equal(scope->name, caller->name) &&
           (!scope->called.line || scope->called.line == caller->declared.line);
}

void symbols_frames_at(struct symbols *symbols, uint64_t offset, source_frames *frames)
{
    load(symbols);
    frames->count = 0;
    struct source_line place = debug_line_at(symbols->debug, offset);
    Dwarf_Die function;
    if (!debug_function_at(symbols->debug, offset, &function)) {
        const struct table_entry *entry = entry_at(symbols, offset);
        if (!entry)
            return;
        const char *name = name_of(symbols, entry, NULL).text;
        if (entry->stub)
            name = keep(symbols, string_format("%s@plt", name));
        vector_push(frames, (struct source_frame){name, place.file, place.line, 0});
        return;
    }
    const struct scope *callee = NULL;
    for (uint32_t at = innermost_scope(symbols, &function, offset); at != NO_INDEX;) {
        struct scope *scope = &symbols->scopes.items[at];
        if (!scope->name)
            describe_scope(symbols, scope, offset);
        /* Line 0 is code that the compiler merged from several lines. */
        if (!place.file || !place.line)
            place = scope->declared;
        if (!callee || !is_split_part(callee, scope))
            vector_push(frames, (struct source_frame){scope->name, place.file, place.line,
                                                      scope->declared.line});
        place = scope->called;
        callee = scope;
        at = scope->caller;
    }
}
