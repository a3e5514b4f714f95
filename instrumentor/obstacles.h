/* Finds the functions that a probe would break. */
#pragma once

#include "instrumentor/routines.h"

/* Marks what runs on a device or before relocation, and all that it calls. */
void obstacles_spread(struct unit *unit, const routine_vector *routines);

/* Why the routine can have no probe, or NULL. */
const char *routine_obstacle(struct unit *unit, struct routine *routine);

/* `names` have a space between them. The routine must have been described. */
bool routine_has_attribute(const struct routine *routine, const char *names);
bool routine_has_specifier(const struct routine *routine, const char *names);
