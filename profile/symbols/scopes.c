#include "profile/symbols/scopes.h"

#include <dwarf.h>

static void find_inlined_calls(struct scope_tree *tree, Dwarf_Die *parent, uint32_t caller,
                               int depth)
{
    die_each_child (child, parent) {
        int tag = dwarf_tag(&child);
        if (tag == DW_TAG_lexical_block && depth < DEBUG_DEPTH_LIMIT)
            find_inlined_calls(tree, &child, caller, depth + 1);
        else if (tag == DW_TAG_inlined_subroutine &&
                 die_add_spans(&child, &tree->spans, tree->scopes.count))
            vector_push(&tree->scopes, (struct scope){.die = child, .caller = caller});
    }
}

static uint32_t callee_at(struct scope_tree *tree, uint32_t index, uint64_t address)
{
    if (!tree->scopes.items[index].searched) {
        Dwarf_Die die = tree->scopes.items[index].die;
        uint32_t first = tree->spans.count;
        find_inlined_calls(tree, &die, index, 0);
        tree->scopes.items[index].searched = true;
        tree->scopes.items[index].first_span = first;
        tree->scopes.items[index].end_span = tree->spans.count;
    }
    const struct scope *scope = &tree->scopes.items[index];
    for (size_t i = scope->end_span; i-- > scope->first_span;)
        if (tree->spans.items[i].start <= address && address < tree->spans.items[i].end)
            return tree->spans.items[i].item;
    return NO_INDEX;
}

void scopes_load(struct scope_tree *tree, struct debug_info *debug, Dwarf_Die *function)
{
    if (tree->scopes.count && tree->scopes.items[0].die.addr == function->addr)
        return;
    tree->debug = debug;
    tree->scopes.count = tree->spans.count = 0;
    vector_push(&tree->scopes, (struct scope){.die = *function, .caller = NO_INDEX});
}

void scopes_free(struct scope_tree *tree)
{
    vector_free(&tree->scopes);
    vector_free(&tree->spans);
}

uint32_t scope_at(struct scope_tree *tree, uint64_t address)
{
    uint32_t at = 0;
    for (uint32_t callee; (callee = callee_at(tree, at, address)) != NO_INDEX;)
        at = callee;
    return at;
}

uint32_t scope_around_both(const struct scope_tree *tree, uint32_t a, uint32_t b)
{
    while (a != b) {
        uint32_t *later = a > b ? &a : &b;
        *later = tree->scopes.items[*later].caller;
    }
    return a;
}

struct source_line scope_line(struct scope_tree *tree, uint32_t scope, uint64_t address)
{
    uint32_t at = 0;
    while (at < scope)
        at = callee_at(tree, at, address);
    if (at != scope)
        return (struct source_line){0};
    at = callee_at(tree, scope, address);
    if (at == NO_INDEX)
        return debug_line_at(tree->debug, address);
    struct scope *callee = &tree->scopes.items[at];
    if (!callee->called.line)
        callee->called = debug_called_at(tree->debug, &callee->die);
    return callee->called;
}
