/* Keeps call paths right across longjmp. */
#pragma once

#include "runtime/core/thread.h"

void jump_marks_free(struct thread *thread);
