/* Declarations written out from DWARF, the way Clang prints them and source mode names timers. */
#pragma once

#include "profile/symbols/debug.h"

/* "ns::Box::area", "module::host::contained". The caller frees what these return. */
char *qualified_name(struct debug_info *debug, Dwarf_Die *die);

/* "ns::Box::area(int) const" */
char *name_with_parameters(struct debug_info *debug, Dwarf_Die *function);

/* "int mix(int *, int) C"; NULL where DWARF leaves out the types, as with -g1. */
char *function_signature(struct debug_info *debug, Dwarf_Die *function);
