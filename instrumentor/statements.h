/* Where text can go around statements without changing what they mean. */
#pragma once

#include "instrumentor/routines.h"

/* The pragmas that apply to this very statement. */
struct line_facts statement_facts(struct unit *unit, const struct routine *routine,
                                  uint32_t statement);
/* Whether the statement or one around it has any of the flags. It may be NO_INDEX. */
bool statement_is_under(struct unit *unit, const struct routine *routine, uint32_t statement,
                        unsigned flags);

struct enclosure {
    struct place begin, end; /* of the statements, with the last one's semicolon */
    uint32_t opening;        /* at or before `begin`: in front of pragmas and attributes */
};

/* These take a run of siblings, and return why it cannot be done, or NULL. */
const char *statements_enclose(struct unit *unit, const struct routine *routine, uint32_t first,
                               uint32_t last, struct enclosure *enclosure);
/* Whether a guard may live in the statements from index `begin` up to `end`. */
const char *statements_guard_obstacle(struct unit *unit, const struct routine *routine,
                                      uint32_t begin, uint32_t end);
