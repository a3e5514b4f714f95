/* Each strongly connected component is a loop. Cutting the edges to its entries leaves the loops
 * inside it, which the next round finds. */
#include "profile/symbols/flow.h"

#include <string.h>

enum { NESTING_LIMIT = 32, INTERPRETER_JUMPS = 8 };

struct visit {
    uint32_t order, lowest; /* Tarjan's numbers; `order` is 0 before the visit */
    uint32_t edges_taken;
    uint32_t component; /* the new loop that it turned out to be in, or NO_INDEX */
    bool stacked;
};

struct search {
    struct flow_graph *graph;
    VECTOR(uint32_t) cases; /* where computed jumps may lead */
    struct visit *visits;
    VECTOR(uint32_t) path, stack;
    uint32_t visited;
    uint32_t newest_loops; /* the first that the last round found */
};

uint32_t flow_step_at(const struct flow_graph *graph, uint64_t offset)
{
    size_t low = 0;
    for (size_t high = graph->steps.count; high - low > 1;) {
        size_t middle = low + (high - low) / 2;
        *(graph->steps.items[middle].offset <= offset ? &low : &high) = middle;
    }
    return low;
}

static bool falls_through(enum flow flow)
{
    return flow == FLOW_ON || flow == FLOW_CONDITIONAL || flow == FLOW_PADDING;
}

static void add_instruction(struct flow_graph *graph, uint32_t offset, enum flow flow,
                            uint32_t target)
{
    vector_push(&graph->steps, {offset, flow, target, NO_INDEX, false});
    vector_push(&graph->instructions, offset);
}

/* Makes a step of each instruction, with an offset as its target. Tells whether anything leads
 * backwards. */
static bool decode_steps(struct flow_graph *graph, instruction_decoder *decode, const uint8_t *code,
                         size_t size)
{
    bool backwards = false;
    size_t computed = 0;
    for (size_t at = 0; at < size;) {
        struct instruction found = decode(code + at, size - at);
        if (!found.size)
            return false;
        uint64_t target = at + found.distance;
        bool local = (found.flow == FLOW_JUMP || found.flow == FLOW_CONDITIONAL) && target < size;
        backwards |= local && target <= at;
        computed += found.flow == FLOW_COMPUTED;
        add_instruction(graph, at, found.flow, local ? target : NO_INDEX);
        at += found.size;
    }
    add_instruction(graph, size, FLOW_STOP, NO_INDEX);
    /* One switch, or an interpreter's dispatch, may lead to every case. To say that of two
     * switches would make up a loop from the second to the first. */
    bool all_alike = computed == 1 || computed >= INTERPRETER_JUMPS;
    if (all_alike)
        vector_each (step, &graph->steps)
            if (step->flow == FLOW_COMPUTED)
                step->target = size;
    return backwards || all_alike;
}

static bool is_straight(enum flow flow)
{
    return flow == FLOW_ON || flow == FLOW_PADDING;
}

/* Also finds the cases, and turns targets into steps. */
static void join_straight_runs(struct search *search)
{
    struct flow_graph *graph = search->graph;
    struct flow_step *steps = graph->steps.items;
    AUTO_FREE bool *targeted = allocate(graph->steps.count, sizeof *targeted);
    vector_each (step, &graph->steps)
        if (step->target != NO_INDEX)
            targeted[flow_step_at(graph, step->target)] = true;
    size_t kept = 0;
    for (size_t i = 0; i < graph->steps.count; i++) {
        if (i && !targeted[i] && is_straight(steps[i].flow) && is_straight(steps[kept - 1].flow))
            continue;
        bool reached = !i || targeted[i] || falls_through(steps[kept - 1].flow);
        /* Padding that is never run must not look like a way into the loop after it. */
        if (!reached && steps[i].flow == FLOW_PADDING)
            steps[i].flow = FLOW_STOP;
        else if (!reached && i + 1 < graph->steps.count)
            vector_push(&search->cases, kept);
        steps[kept++] = steps[i];
    }
    graph->steps.count = kept;
    vector_each (step, &graph->steps)
        if (step->target != NO_INDEX)
            step->target = flow_step_at(graph, step->target);
}

/* The step's `edge`th successor, or NO_INDEX after the last. */
static uint32_t successor(const struct search *search, uint32_t from, uint32_t edge)
{
    const struct flow_step *step = &search->graph->steps.items[from];
    if (from + 1 == search->graph->steps.count)
        return edge < search->cases.count ? search->cases.items[edge] : NO_INDEX;
    bool goes_on = falls_through(step->flow) && from + 2 < search->graph->steps.count;
    return goes_on && edge == 0 ? from + 1 : edge == goes_on ? step->target : NO_INDEX;
}

static void begin_visit(struct search *search, uint32_t step)
{
    search->visited++;
    search->visits[step] = (struct visit){search->visited, search->visited, 0, NO_INDEX, true};
    vector_push(&search->path, step);
    vector_push(&search->stack, step);
}

static void end_visit(struct search *search, uint32_t step)
{
    const struct visit *visit = &search->visits[step];
    if (--search->path.count) {
        struct visit *before = &search->visits[search->path.items[search->path.count - 1]];
        before->lowest = visit->lowest < before->lowest ? visit->lowest : before->lowest;
    }
    if (visit->lowest != visit->order)
        return;
    uint32_t loop = NO_INDEX;
    if (search->stack.items[search->stack.count - 1] != step) {
        loop = search->graph->outer_loops.count;
        vector_push(&search->graph->outer_loops, search->graph->steps.items[step].loop);
        search->graph->steps.items[step].entry = true;
    }
    for (uint32_t member = NO_INDEX; member != step;) {
        member = search->stack.items[--search->stack.count];
        search->visits[member].stacked = false;
        search->visits[member].component = loop;
    }
}

static void explore_from(struct search *search, uint32_t root)
{
    const struct flow_step *steps = search->graph->steps.items;
    for (begin_visit(search, root); search->path.count;) {
        uint32_t from = search->path.items[search->path.count - 1];
        struct visit *visit = &search->visits[from];
        uint32_t to = successor(search, from, visit->edges_taken++);
        if (to == NO_INDEX)
            end_visit(search, from);
        else if (steps[to].loop != steps[from].loop || steps[to].entry)
            continue;
        else if (!search->visits[to].order)
            begin_visit(search, to);
        else if (search->visits[to].stacked && search->visits[to].order < visit->lowest)
            visit->lowest = search->visits[to].order;
    }
}

/* A loop whose first turn was peeled or threaded has several entries. */
static void mark_entries(struct search *search)
{
    struct flow_step *steps = search->graph->steps.items;
    for (uint32_t from = 0; from < search->graph->steps.count; from++) {
        for (uint32_t edge = 0, to; (to = successor(search, from, edge)) != NO_INDEX; edge++) {
            uint32_t loop = search->visits[to].component;
            if (loop != NO_INDEX && loop != search->visits[from].component)
                steps[to].entry = true;
        }
    }
}

static bool find_next_level(struct search *search)
{
    struct flow_graph *graph = search->graph;
    size_t known = graph->outer_loops.count;
    for (uint32_t i = 0; i < graph->steps.count; i++)
        search->visits[i] = (struct visit){.component = NO_INDEX};
    search->visited = 0;
    /* After the first round, only the loops that the last one found can hold more. */
    for (uint32_t i = 0; i < graph->steps.count; i++) {
        uint32_t loop = graph->steps.items[i].loop;
        if (!search->visits[i].order &&
            (!known || (loop != NO_INDEX && loop >= search->newest_loops)))
            explore_from(search, i);
    }
    if (graph->outer_loops.count == known)
        return false;
    search->newest_loops = known;
    mark_entries(search);
    for (uint32_t i = 0; i < graph->steps.count; i++)
        if (search->visits[i].component != NO_INDEX)
            graph->steps.items[i].loop = search->visits[i].component;
    return true;
}

void flow_analyse(struct flow_graph *graph, instruction_decoder *decode, const uint8_t *code,
                  size_t size)
{
    graph->steps.count = graph->instructions.count = graph->outer_loops.count = 0;
    if (!decode_steps(graph, decode, code, size)) {
        graph->steps.count = 0;
        return;
    }
    struct search search = {.graph = graph};
    join_straight_runs(&search);
    search.visits = allocate(graph->steps.count, sizeof *search.visits);
    for (int level = 0; level < NESTING_LIMIT && find_next_level(&search); level++)
        continue;
    free(search.visits);
    vector_free(&search.cases);
    vector_free(&search.path);
    vector_free(&search.stack);
}

void flow_free(struct flow_graph *graph)
{
    vector_free(&graph->steps);
    vector_free(&graph->instructions);
    vector_free(&graph->outer_loops);
}

bool flow_is_inside(const struct flow_graph *graph, uint32_t step, uint32_t loop)
{
    uint32_t at = graph->steps.items[step].loop;
    while (at != NO_INDEX && at != loop)
        at = graph->outer_loops.items[at];
    return at == loop;
}

bool flow_controls(const struct flow_graph *graph, uint32_t step, uint32_t loop)
{
    const struct flow_step *branch = &graph->steps.items[step];
    return branch->flow == FLOW_CONDITIONAL && branch->loop == loop &&
           (branch->target == NO_INDEX || !flow_is_inside(graph, branch->target, loop) ||
            !flow_is_inside(graph, step + 1, loop));
}
