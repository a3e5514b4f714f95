/* The source probes, and the adapters' timers, which work alike. */
#include "runtime/core/calls.h"
#include "runtime/include/taut-source.h"
#include "runtime/probes/fast_path.h"

static __attribute__((noinline, cold)) taut_key register_site(struct taut_site *site)
{
    struct region_spec spec = {site->name, site->groups ? site->groups : "TAU_USER", site->file,
                               NULL, REGION_PROGRAM};
    /* Own work may have called the program, say its malloc; it must not come back into own work. */
    taut_key key = thread_settle() ? region_key(taut_region(&spec)) : 0;
    __atomic_store_n(&site->key, key, __ATOMIC_RELEASE);
    return key;
}

static __attribute__((noinline)) taut_guard enter_generally(struct taut_site *site)
{
    taut_key key = __atomic_load_n(&site->key, __ATOMIC_ACQUIRE);
    return calls_enter(region_of_key(key ? key : register_site(site)), 0, 0);
}

/* These two return 0 where another path is needed. */
HOT_PATH taut_guard try_enter(struct thread *thread, bool traced, struct record_node *node)
{
    if (unlikely(frames_full(thread)) || !path_begin(thread, traced))
        return 0;
    taut_guard guard = path_open(thread, traced, node, 0, 0);
    if (!guard)
        __builtin_unreachable();
    return guard;
}

HOT_PATH bool try_leave(struct thread *thread, bool traced, taut_guard guard)
{
    if (unlikely(guard != thread->frames.top || !guard) || !path_begin(thread, traced))
        return false;
    path_close(thread, traced, frame_at(thread, guard));
    return true;
}

static PROBE __attribute__((noinline)) taut_guard enter_traced(struct taut_site *site,
                                                               struct record_node *node)
{
    return try_enter(thread_self(), true, node) ?: enter_generally(site);
}

static PROBE __attribute__((noinline)) void leave_traced(taut_guard guard)
{
    if (!try_leave(thread_self(), true, guard))
        calls_leave(guard);
}

static __attribute__((noinline)) taut_guard enter_displaced(struct taut_site *site)
{
    struct thread *thread = thread_self();
    struct record_node *caller = current_node(thread);
    struct record_node *node = tree_find(thread, caller->scope + site->key);
    if (node && !node_is_hot(node))
        return try_enter(thread, false, node) ?: enter_traced(site, node);
    if (!node || tick_moved(thread))
        return enter_generally(site);
    count_call(thread, node);
    return hot_guard(caller);
}

PROBE taut_guard taut_enter_v1(struct taut_site *site)
{
    struct thread *thread = thread_self();
    struct record_node *caller = current_node(thread);
    taut_key key = caller->scope + site->key;
    struct record_node *node = tree_first_guess(thread, key);
    if (likely(node && node->key == key && !tick_moved(thread))) {
        count_call(thread, node);
        return hot_guard(caller);
    }
    if (unlikely(!node || node->key != key + KEY_PRECISE))
        return enter_displaced(site);
    return try_enter(thread, false, node) ?: enter_traced(site, node);
}

PROBE void taut_leave_v1(taut_guard guard)
{
    struct thread *thread = thread_self();
    if (likely(guard_is_hot(guard) && !tick_moved(thread)))
        set_current_node(thread, guard_caller(guard));
    else if (!try_leave(thread, false, guard))
        leave_traced(guard);
}

void taut_source_leave_v1(const taut_guard *guard)
{
    taut_leave_v1(*guard);
}

EXPORT void taut_guard_leave(taut_guard guard) __attribute__((alias("taut_leave_v1"), nothrow));

static __attribute__((noinline)) taut_guard enter_timer_generally(struct timer *timer)
{
    uint32_t region = __atomic_load_n(&timer->region, __ATOMIC_ACQUIRE);
    if (!region && thread_settle()) {
        region = taut_region(&timer->spec);
        __atomic_store_n(&timer->region, region, __ATOMIC_RELEASE);
    }
    return calls_enter(region, 0, 0);
}

PROBE taut_guard taut_timer_enter(struct timer *timer)
{
    uint32_t region = __atomic_load_n(&timer->region, __ATOMIC_ACQUIRE);
    struct thread *thread = thread_self();
    taut_key key = current_node(thread)->scope + region_key(region);
    struct record_node *node = tree_first_guess(thread, key);
    if (unlikely(!node || node->key != key + KEY_PRECISE) &&
        (!(node = tree_find(thread, key)) || node_is_hot(node)))
        return enter_timer_generally(timer);
    return try_enter(thread, false, node) ?: enter_timer_generally(timer);
}
