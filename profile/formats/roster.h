/* A job's timers and events as tauprofile.xml and .ppk list them: once for all threads, with
 * tidied Unicode names, in name order. Those whose names become equal are one. */
#pragma once

#include "profile/formats/rows.h"

struct roster_entry {
    char *name;
    char *groups; /* of a timer */
};

struct roster_list {
    VECTOR(struct roster_entry) entries;
    uint32_t *ids; /* by the profile's timer or event */
};

struct roster {
    struct profile *profile;
    struct roster_list timers, events;
    struct row_finder finder;
};

void roster_build(struct roster *roster, struct profile *profile);
void roster_free(struct roster *roster);

/* Like thread_table, but with events too, and numbered as in the roster. */
void roster_table(struct roster *roster, const struct thread *thread, struct thread *table);
