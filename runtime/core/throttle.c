#include "runtime/core/throttle.h"

#include "runtime/core/clock.h"
#include "runtime/core/regions.h"
#include "runtime/core/store.h"
#include "runtime/core/tree.h"

enum { LONGEST_REVIEW_PERIOD = 256, REVIEWS_BEFORE_HOT = 64 };

static uint64_t review_period; /* a power of two; 0 for never */

void throttle_configure(bool have_tick_word)
{
    if (!have_tick_word || !setting_flag(SETTING_TAU_THROTTLE))
        return;
    review_period = LONGEST_REVIEW_PERIOD;
    while (review_period > 1 && (double)review_period * REVIEWS_BEFORE_HOT >
                                    setting_number(SETTING_TAU_THROTTLE_NUMCALLS))
        review_period /= 2;
}

uint64_t throttle_review_mask(void)
{
    return review_period - 1;
}

/* Calls are tallied by function, so that one with many callers need not prove itself under each.
 * Shortness is judged by path, so that it stays precise where it is slow. */
void throttle_review(struct thread *thread, struct record_node *node)
{
    struct region_block *region = region_block(node->region);
    double threshold = setting_number(SETTING_TAU_THROTTLE_NUMCALLS);
    if (!region || region->flags & REGION_PRECISE || node_is_hot(node))
        return;
    uint64_t calls = __atomic_load_n(&region->reviewed_calls, __ATOMIC_RELAXED);
    if ((double)calls <= threshold)
        calls = __atomic_add_fetch(&region->reviewed_calls, review_period, __ATOMIC_RELAXED);
    double longest = setting_number(SETTING_TAU_THROTTLE_PERCALL) * 1000 *
                     clock_ticks_per_nanosecond(store_header);
    if ((double)calls > threshold &&
        (double)node->precise_ticks < longest * (double)node->precise_calls)
        tree_make_hot(thread, node);
}
