/* Which run this process belongs to, and as what. Found without touching the environment and
 * without a message between ranks. */
#pragma once

#include "runtime/core/runtime.h"

struct identity {
    uint64_t run;
    int rank, ranks;
    bool child;    /* of another measured process, whose files it must not overwrite */
    bool replaced; /* an earlier program of this very process has left a record */
};
extern struct identity identity;

void identity_find(void);
void identity_write(struct record_header *header);
/* Before a serial program's files are written: a job that has begun meanwhile takes it in. */
void identity_follow_jobs(struct record_header *header);
