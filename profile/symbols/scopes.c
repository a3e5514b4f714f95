#include "profile/symbols/scopes.h"

#include <dwarf.h>

static void find_inlined_calls(struct scope_tree *tree, Dwarf_Die *parent, uint32_t caller,
                               int depth)
{
    if (depth == DEBUG_DEPTH_LIMIT)
        return;
    die_each_child (child, parent) {
        int tag = dwarf_tag(&child);
        uint32_t fresh = tree->scopes.count;
        if (tag == DW_TAG_lexical_block) {
            find_inlined_calls(tree, &child, caller, depth + 1);
        } else if (tag == DW_TAG_inlined_subroutine) {
            die_add_spans(&child, &tree->spans, fresh);
            vector_push(&tree->scopes, (struct scope){.die = child, .caller = caller});
            find_inlined_calls(tree, &child, fresh, depth + 1);
        }
    }
}

void scopes_load(struct scope_tree *tree, struct debug_info *debug, Dwarf_Die *function)
{
    if (tree->scopes.count && tree->scopes.items[0].die.addr == function->addr)
        return;
    tree->debug = debug;
    tree->scopes.count = tree->spans.count = 0;
    vector_push(&tree->scopes, (struct scope){.die = *function, .caller = NO_INDEX});
    find_inlined_calls(tree, function, 0, 0);
}

void scopes_free(struct scope_tree *tree)
{
    vector_free(&tree->scopes);
    vector_free(&tree->spans);
}

uint32_t scope_at(const struct scope_tree *tree, uint64_t address)
{
    for (size_t i = tree->spans.count; i--;)
        if (tree->spans.items[i].start <= address && address < tree->spans.items[i].end)
            return tree->spans.items[i].item;
    return 0;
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
    uint32_t at = scope_at(tree, address);
    if (at == scope)
        return debug_line_at(tree->debug, address);
    for (; at > scope; at = tree->scopes.items[at].caller) {
        struct scope *callee = &tree->scopes.items[at];
        if (callee->caller != scope)
            continue;
        if (!callee->called.line)
            callee->called = debug_called_at(tree->debug, &callee->die);
        return callee->called;
    }
    return (struct source_line){0};
}
