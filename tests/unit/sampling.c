/* What this machine may not have: counters that take turns, and AArch64 code. */
#include "profile/symbols/flow.h"
#include "runtime/counters/scaling.h"
#include "tests/unit/unit.h"

#include <elf.h>

static void counts_are_scaled_by_their_turns(void **state UNUSED)
{
    const struct group_times then = {1000, 500};
    assert_float_equal(scaled_events(100, 130, then, (struct group_times){1200, 700}), 30, 0);
    assert_float_equal(scaled_events(100, 130, then, (struct group_times){1200, 550}), 120, 0);
    /* With no turn at all, the rate so far is 100 events in 500 ns. */
    assert_float_equal(scaled_events(100, 100, then, (struct group_times){1200, 500}), 40, 0);
    assert_float_equal(scaled_events(0, 0, (struct group_times){0}, (struct group_times){9, 0}), 0,
                       0);
}

#define ADD 0x91000400U
#define RET 0xd65f03c0U
#define B(steps) (0x14000000U | ((uint32_t)(steps)&0x3ffffff))
#define B_NE(steps) (0x54000001U | ((uint32_t)(steps)&0x7ffff) << 5)
#define CBZ(steps) (0xb4000000U | ((uint32_t)(steps)&0x7ffff) << 5)

static struct flow_graph graph_of(const uint32_t *code, size_t size)
{
    struct flow_graph graph = {0};
    flow_analyse(&graph, decoder_for(EM_AARCH64), (const uint8_t *)code, size);
    return graph;
}

static void nested_loops_are_found(void **state UNUSED)
{
    const uint32_t code[] = {ADD, ADD, ADD, ADD, B_NE(-2), ADD, B_NE(-5), RET};
    struct flow_graph graph = graph_of(code, sizeof code);
    uint32_t loops[COUNT_OF(code)];
    for (size_t i = 0; i < COUNT_OF(code); i++)
        loops[i] = graph.steps.items[flow_step_at(&graph, 4 * i)].loop;
    uint32_t outer = loops[1];
    uint32_t inner = loops[2];
    const uint32_t expected[] = {NO_INDEX, outer, inner, inner, inner, outer, outer, NO_INDEX};
    assert_memory_equal(loops, expected, sizeof loops);
    assert_int_equal(graph.outer_loops.count, 2);
    assert_int_equal(graph.outer_loops.items[inner], outer);
    assert_true(flow_controls(&graph, flow_step_at(&graph, 4 * 4), inner));
    assert_false(flow_controls(&graph, flow_step_at(&graph, 4 * 3), inner));
    flow_free(&graph);
}

static void a_jump_back_from_a_rare_path_is_no_loop(void **state UNUSED)
{
    const uint32_t code[] = {CBZ(3), ADD, RET, ADD, B(-3)};
    struct flow_graph graph = graph_of(code, sizeof code);
    assert_int_equal(graph.outer_loops.count, 0);
    flow_free(&graph);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(counts_are_scaled_by_their_turns),
        cmocka_unit_test(nested_loops_are_found),
        cmocka_unit_test(a_jump_back_from_a_rare_path_is_no_loop),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
