/* Whether this process is being measured. */
#pragma once

#include <stdbool.h>

/* Starts the runtime, or gives the child of a fork its record, if that is due. Call as own work. */
bool lifecycle_running(void);

/* The loader is still setting libc up, so a later probe may yet succeed. */
bool lifecycle_too_early(void);
bool lifecycle_over(void);
/* The mapped record is this process's own. */
bool lifecycle_has_record(void);
/* This is the child of a vfork. */
bool lifecycle_in_borrowed_memory(void);

void lifecycle_note_fork(void);
/* True for the one caller that ended measuring. */
bool lifecycle_end(void);

bool lifecycle_under_tau_exec(void);
