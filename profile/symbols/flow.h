/* The loops in one function's machine code. A backward branch alone proves nothing, since
 * compilers put rare paths last and jump back from them; a loop is a cycle in the flow graph. */
#pragma once

#include "base/map.h"
#include "profile/symbols/branches.h"

/* A branch, or a run of other instructions that is entered only at its start. The last step of a
 * graph is imaginary: computed jumps lead to it, and it leads to all code that nothing else does.
 */
struct flow_step {
    uint32_t offset;
    enum flow flow;
    uint32_t target; /* the step that it may branch to, or NO_INDEX */
    uint32_t loop;   /* the innermost around it, or NO_INDEX */
    bool entry;      /* of that loop */
};

struct flow_graph {
    VECTOR(struct flow_step) steps;
    VECTOR(uint32_t) instructions; /* their offsets */
    VECTOR(uint32_t) outer_loops;  /* for each loop the one around it, or NO_INDEX */
};

/* Replaces what the graph held. It stays empty if the code has no loop or cannot be decoded. */
void flow_analyse(struct flow_graph *graph, instruction_decoder *decode, const uint8_t *code,
                  size_t size);
void flow_free(struct flow_graph *graph);

/* The step that holds `offset`; the graph must not be empty. */
uint32_t flow_step_at(const struct flow_graph *graph, uint64_t offset);
bool flow_is_inside(const struct flow_graph *graph, uint32_t step, uint32_t loop);
/* Whether a step inside the loop is one of the branches that end it. */
bool flow_controls(const struct flow_graph *graph, uint32_t step, uint32_t loop);
