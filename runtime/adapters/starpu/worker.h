/* The rows of the worker that the calling thread drives. StarPU's events are not always paired, so
 * ending what has not begun does nothing, and beginning a task ends the one before. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

void worker_begin(int id); /* and its initialization */
void worker_end_init(void);
void worker_end(void);
bool worker_is_cpu(void);

/* The worker has taken a task, and waits for its data until it begins it. */
void worker_begin_transfer(void);
/* `function` is the codelet's, or NULL if that is not known. */
void worker_begin_task(const void *function);
void worker_end_task(void);

/* Any thread may copy data. */
void count_transfer(unsigned from_node, unsigned to_node, size_t bytes);
