#pragma once

#include "instrumentor/contract.h"
#include "instrumentor/unit.h"

/* Writes a copy of each file that has insertions, and the manifest. */
enum instrument_status output_write(struct unit *unit);
