#include "runtime/core/contexts.h"

#include "runtime/core/calls.h"
#include "runtime/core/interpose.h"
#include "runtime/core/jumps.h"
#include "runtime/core/mapping.h"
#include "runtime/core/services.h"

#include <ucontext.h>

/* While it runs, these fields are the thread's. */
struct context {
    struct frame_stack frames;
    struct record_node *current, *payer;
    unsigned overflow; /* DETOUR_OVERFLOW or 0 */
    bool suspended;
    struct context *next_spare;
};

/* The services' keepsake follows each. */
enum { CONTEXT_SIZE = sizeof(struct context) + CONTEXT_KEEPSAKE_SIZE };

static struct context *take_spare(struct thread *thread)
{
    struct context *spare = thread->spare_contexts;
    if (spare) {
        thread->spare_contexts = spare->next_spare;
    } else if ((spare = pages_allocate(CONTEXT_SIZE)) && !frames_create(&spare->frames)) {
        pages_free(spare, CONTEXT_SIZE);
        return NULL;
    }
    return spare;
}

/* The thread goes on in a blank context, which is a new coroutine's, or is dropped at once. */
static struct context *suspend(struct thread *thread)
{
    if (!thread->context)
        thread->context = thread->first_context = pages_allocate(CONTEXT_SIZE);
    struct context *running = thread->context;
    struct context *blank = running ? take_spare(thread) : NULL;
    if (!blank)
        return NULL;
    *running = (struct context){thread->frames, current_node(thread),
                                thread->payer,  thread->detour & DETOUR_OVERFLOW,
                                true,           NULL};
    thread->frames = blank->frames;
    thread->context = blank;
    services_suspend(&thread->record, running + 1);
    return running;
}

static struct context *context_suspend(void)
{
    struct thread *thread = thread_acquire_existing();
    if (!thread)
        return NULL;
    struct context *context = thread->detour & DETOUR_HANDLER ? NULL : suspend(thread);
    thread_release(thread);
    return context;
}

static void resume(struct thread *thread, struct context *context)
{
    calls_cut(thread, 0);
    calls_catch_up(thread);
    struct context *ended = thread->context;
    if (ended) {
        *ended = (struct context){.frames = thread->frames, .next_spare = thread->spare_contexts};
        thread->spare_contexts = ended;
    } else {
        frames_free(&thread->frames);
    }
    context->suspended = false;
    thread->context = context;
    thread->frames = context->frames;
    thread->payer = context->payer;
    thread->detour = (thread->detour & ~DETOUR_OVERFLOW) | context->overflow;
    set_current_node(thread, context->current);
    services_resume(&thread->record, context + 1);
}

void context_resume(struct context *context)
{
    struct thread *thread = context && context->suspended ? thread_acquire_existing() : NULL;
    if (!thread)
        return;
    if (!(thread->detour & DETOUR_HANDLER))
        resume(thread, context);
    thread_release(thread);
}

/* Only frames are freed: another thread may resume a context, or hold a mark that names one. */
void contexts_free(struct thread *thread)
{
    for (struct context *spare = thread->spare_contexts; spare; spare = spare->next_spare)
        frames_free(&spare->frames);
}

/* The kernel uses only the first word of the signal mask. */
static uint32_t *mark_in(const ucontext_t *context)
{
    return (uint32_t *)(&context->uc_sigmask + 1) - 1;
}

TRAMPOLINE(getcontext, (ucontext_t * context), *mark_in(context) = jump_mark());
TRAMPOLINE(makecontext, (ucontext_t * context), *mark_in(context) = 0);
TRAMPOLINE(setcontext, (const ucontext_t *context), jump_land(*mark_in(context)));

/* A wrapper with a frame, because a return through uc_link is seen nowhere else. */
EXPORT int INTERPOSER(swapcontext)(ucontext_t *restrict from, const ucontext_t *restrict to)
{
    *mark_in(from) = 0;
    struct context *context = context_suspend();
    jump_land(*mark_in(to));
    int result = REAL(swapcontext)(from, to);
    context_resume(context);
    return result;
}
