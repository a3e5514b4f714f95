/* Coroutines made with makecontext. Each has its own frames, and its calls hang under the call
 * that first switched to it. A suspended one is charged no time. */
#pragma once

#include "runtime/core/thread.h"

/* Makes a suspended context the running one again; does nothing for any other, or for NULL. */
void context_resume(struct context *context);
void contexts_free(struct thread *thread);
