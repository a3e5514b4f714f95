/* Keeps call paths right across longjmp and setcontext. */
#pragma once

#include "runtime/core/thread.h"

/* A number that stands for the calling thread's present place in its tree; 0 for none. */
uint32_t jump_mark(void);
/* Goes back to that place, closing the calls in between. */
void jump_land(uint32_t mark);
void jump_marks_free(struct thread *thread);
