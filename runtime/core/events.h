#pragma once

#include "runtime/core/thread.h"

/* For a virtual thread, which only the caller changes. */
void events_add_to(struct thread *thread, uint32_t event, double value);
