#include "runtime/probes/compiler.h"

#include "runtime/core/calls.h"
#include "runtime/core/modules.h"
#include "runtime/core/store.h"
#include "runtime/trace/fast_path.h"

static taut_key register_function(const void *function)
{
    struct own_work work;
    struct region_spec spec = {.name = "", .code = function, .flags = REGION_HOOK | REGION_PROGRAM};
    taut_key key = thread_settle() ? region_key(taut_region(&spec)) : 0;
    if (key) {
        store_lock(&work);
        lookup_set(&function_keys, (uintptr_t)function, key);
        store_unlock(&work);
    }
    return key;
}

static __attribute__((noinline)) void enter_generally(const void *function, uintptr_t machine_stack)
{
    taut_key key = lookup_get(&function_keys, (uintptr_t)function);
    calls_enter(region_of_key(key ? key : register_function(function)), (uintptr_t)function,
                machine_stack);
}

static PROBE __attribute__((noinline)) void
enter_traced(const void *function, uintptr_t machine_stack, struct record_node *node)
{
    struct thread *thread = thread_self();
    if (unlikely(frames_full(thread)) || !traced_path_begin(thread))
        return enter_generally(function, machine_stack);
    if (node_is_hot(node)) {
        push_frame(thread, (uintptr_t)function, machine_stack, 0);
        count_call(thread, node);
    } else {
        traced_open(thread, node, (uintptr_t)function, machine_stack);
    }
    traced_path_end(thread);
}

static PROBE __attribute__((noinline)) void leave_traced(const void *function)
{
    struct thread *thread = thread_self();
    if (traced_path_begin(thread)) {
        const struct frame *frame = frame_at(thread, thread->frames.top);
        if (likely(frame->owner == (uintptr_t)function)) {
            if (frame->entered)
                return traced_close(thread, frame);
            pop_frame(thread, frame);
            return traced_path_end(thread);
        }
        traced_path_end(thread);
    }
    calls_leave_owned((uintptr_t)function);
}

HOT_PATH void enter_node(struct thread *thread, struct record_node *node, const void *function,
                         uintptr_t machine_stack)
{
    if (unlikely(frames_full(thread)) || !fast_path_begin(thread))
        return enter_traced(function, machine_stack, node);
    if (likely(node_is_hot(node))) {
        push_frame(thread, (uintptr_t)function, machine_stack, 0);
        count_call(thread, node);
    } else {
        open_precise(thread, node, (uintptr_t)function, machine_stack, cycle_counter());
    }
    fast_path_end(thread);
}

static __attribute__((noinline)) void enter_displaced(const void *function, uintptr_t machine_stack)
{
    struct thread *thread = thread_self();
    taut_key key = lookup_get(&function_keys, (uintptr_t)function);
    struct record_node *node = tree_find(thread, current_node(thread)->scope + key);
    if (node)
        enter_node(thread, node, function, machine_stack);
    else
        enter_generally(function, machine_stack);
}

HOT_PATH void enter(const void *function, uintptr_t machine_stack)
{
    struct thread *thread = thread_self();
    taut_key key = current_node(thread)->scope + lookup_guess(&function_keys, (uintptr_t)function);
    struct record_node *node = tree_first_guess(thread, key);
    if (likely(node && node_has_key(node, key)))
        enter_node(thread, node, function, machine_stack);
    else
        enter_displaced(function, machine_stack);
}

HOT_PATH void leave(const void *function)
{
    struct thread *thread = thread_self();
    if (fast_path_begin(thread)) {
        const struct frame *frame = frame_at(thread, thread->frames.top);
        if (likely(frame->owner == (uintptr_t)function)) {
            if (unlikely(frame->entered))
                return fast_path_close(thread, frame);
            pop_frame(thread, frame);
            return fast_path_end(thread);
        }
        fast_path_end(thread);
    }
    leave_traced(function);
}

PROBE void __cyg_profile_func_enter(void *function, void *call_site)
{
    (void)call_site;
    enter(function, (uintptr_t)__builtin_dwarf_cfa());
}

PROBE void __cyg_profile_func_exit(void *function, void *call_site)
{
    (void)call_site;
    leave(function);
}

void function_enter(const void *function, uintptr_t machine_stack)
{
    enter(function, machine_stack);
}

void function_leave(const void *function)
{
    leave(function);
}
