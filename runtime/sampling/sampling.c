/* The sampling service. Each thread gets a signal at the end of each period, and adds the place
 * where it stood to its tree of stacks, under the timer that was running. */
#include "runtime/core/clock.h"
#include "runtime/core/lifecycle.h"
#include "runtime/core/mapping.h"
#include "runtime/core/store.h"
#include "runtime/core/thread.h"
#include "runtime/core/trouble.h"
#include "runtime/counters/counters.h"
#include "runtime/sampling/owners.h"
#include "runtime/sampling/stacks.h"
#include "runtime/sampling/triggers.h"

#include <errno.h>
#include <pthread.h>

enum {
    SAMPLES_BETWEEN_READINGS = 64,
    /* A forked child that only calls exec should leave no profile. */
    CHILD_GRACE_NANOSECONDS = 5000000,
};

struct sampler {
    struct thread *thread; /* NULL in a forked child that is not measured yet */
    struct triggers triggers;
    struct stack_tree tree;
    unsigned taken;
    /* Own work and the unwinder may be holding locks, so their samples wait here. */
    struct {
        uint64_t samples, periods;
    } postponed;
    struct walker walker;
};

static struct source_list sources;
static THREAD_LOCAL struct sampler *self;

static double weight_of(const struct source *source, uint64_t periods)
{
    return (double)periods * (double)source->period * source->term.factor;
}

static void add(struct stack stack, uint64_t samples, struct firing firing)
{
    stack.source = firing.source->number;
    stack_tree_add(&self->tree, stack, samples, weight_of(firing.source, firing.periods));
    stack.source = sources.kernel_number;
    if (stack.source && firing.in_kernel)
        stack_tree_add(&self->tree, stack, samples, weight_of(firing.source, firing.in_kernel));
}

/* Which timer ran during these periods is not known, so they go to the root. */
static void add_special(enum sample_place where, uint64_t samples, uint64_t periods)
{
    struct place place = {0, where};
    add((struct stack){self->thread->record.root, 0, &place, 1}, samples,
        (struct firing){sources.items, periods, where == PLACE_KERNEL ? periods : 0});
}

static void add_postponed(void)
{
    add_special(PLACE_OVERHEAD, self->postponed.samples, self->postponed.periods);
    self->postponed.samples = self->postponed.periods = 0;
}

static void postpone(struct firing firing)
{
    if (firing.source->number == 0) {
        self->postponed.samples++;
        self->postponed.periods += firing.periods;
    }
}

static void record(struct firing firing, const ucontext_t *context)
{
    struct walker *walker = &self->walker;
    walk_stack(walker, context, thread_self()->detour & DETOUR_BUSY);
    add((struct stack){self->thread->record.current, 0, walker->places, walker->count}, 1, firing);
    uint64_t unplaced = triggers_take_unplaced(&self->triggers, false);
    add_special(PLACE_KERNEL, unplaced, unplaced);
    add_postponed();
    if (++self->taken % SAMPLES_BETWEEN_READINGS == 0) {
        counters_catch_up();
        clock_mark(store_header);
    }
}

static void wake_child(void)
{
    triggers_stop(&self->triggers);
    if (thread_self() == &thread_muted)
        triggers_wake_once(&self->triggers, CHILD_GRACE_NANOSECONDS);
    else
        taut_measuring();
}

static void on_sample(const siginfo_t *info, const ucontext_t *context)
{
    if (!self)
        return;
    if (lifecycle_over()) {
        triggers_stop(&self->triggers);
    } else if (!self->thread) {
        wake_child();
    } else {
        struct firing firing = triggers_accept(&self->triggers, info);
        if (firing.source && (thread_self() == &thread_muted || self->walker.in_unwinder))
            postpone(firing);
        else if (firing.source)
            record(firing, context);
    }
}

static void begin_thread(struct record_thread *thread)
{
    if (self)
        triggers_stop(&self->triggers);
    else
        self = pages_allocate(sizeof *self);
    if (self) {
        self->thread = (struct thread *)thread;
        self->tree = (struct stack_tree){.thread = thread->index,
                                         .limit = setting_number(SETTING_TAUT_PATH_LIMIT)};
    }
    if (!self || !sample_stack_create() || !triggers_start(&self->triggers, &sources))
        warn_once("cannot sample every thread (%m)");
}

static void stop_thread(void)
{
    if (!self || !self->thread)
        return;
    enum sample_place rest = self->triggers.timer_samples ? PLACE_UNSAMPLED : PLACE_KERNEL;
    uint64_t unplaced = triggers_take_unplaced(&self->triggers, true);
    triggers_stop(&self->triggers);
    if (!sample_signal_is_ours()) {
        warn_once("sampling stopped when a thread was cancelled");
        return;
    }
    add_special(rest, unplaced != 0, unplaced);
    add_postponed();
}

static void end_thread(struct record_thread *thread)
{
    (void)thread;
    stop_thread();
    struct sampler *gone = self;
    if (!gone)
        return;
    self = NULL;
    lookup_free(&gone->tree.frames);
    pages_free(gone, sizeof *gone);
    sample_stack_free();
}

/* The child has none of the events and timers. */
static void forget_parent(void)
{
    walk_note_fork();
    if (!self)
        return;
    self->thread = NULL;
    self->triggers = (struct triggers){0};
    self->postponed.samples = self->postponed.periods = 0;
    lookup_free(&self->tree.frames);
}

static void after_fork(void)
{
    int saved_errno = errno;
    forget_parent();
    if (self)
        triggers_wake_once(&self->triggers, CHILD_GRACE_NANOSECONDS);
    errno = saved_errno;
}

static bool describe(void)
{
    const char *name = sources.name;
    struct sampling_block *block = store_allocate_texts(sizeof *block, &name, 1);
    if (block) {
        block->period = sources.items[0].period / (sources.items[0].cpu_time ? 1000 : 1);
        block_publish(&block->block, BLOCK_SAMPLING);
    }
    return block;
}

static void start_as_child(void)
{
    /* _Fork and clone do not call after_fork. */
    if (self && self->thread)
        forget_parent();
    describe();
}

static bool start(void)
{
    if (!sampling_wanted())
        return false;
    sources_choose(&sources);
    owners_prepare();
    if ((setting_flag(SETTING_TAU_EBS_UNWIND) || setting_flag(SETTING_TAU_CALLPATH)) &&
        !walk_prepare())
        warning("samples will have no call stacks: that takes Taut built with libunwind, and a "
                "program that is not static");
    if (!sample_signal_install(on_sample)) {
        warning("cannot sample (%m)");
        return false;
    }
    verbose("sampling %s", sources.name);
    return pthread_atfork(NULL, NULL, after_fork) == 0 && describe();
}

static const struct service sampling = {
    .start = start,
    .thread_start = begin_thread,
    .thread_end = end_thread,
    .forked = start_as_child,
    .finish = stop_thread,
    .purge = stack_trees_purge,
};
SERVICE(sampling)
