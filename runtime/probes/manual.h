/* What the files behind TAU.h share. */
#pragma once

#include "runtime/include/TAU.h"

#include <stdint.h>

/* A name that has to be put together, or comes from Fortran, is cut at this many bytes. */
enum { MANUAL_NAME_LIMIT = 2048 };

/* Notes a timer's group, and what the source calls it. */
void groups_assign(uint32_t region, TauGroup_t group, const char *name);
