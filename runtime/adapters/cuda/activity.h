/* The GPU's work, which CUPTI delivers in buffers of records, on a thread of its choice. */
#pragma once

#include <cupti.h>

CUptiResult activity_start(void);
/* Work has been asked for, so there must be a drain before the driver shuts down. */
void activity_expect(void);
/* Takes the records of work that has ended. */
void activity_flush(void);
/* Takes all records, and warns of those that were lost. It does not wait for the GPU. */
void activity_drain(void);
