/* The executable and the libraries that measured code lies in. runtime.h has taut_module_of. */
#pragma once

#include "runtime/core/lookup.h"

/* From a function's address to its region's key. Entries go when their library is unloaded.
 * Writing needs the store's lock. */
extern struct lookup *function_keys;
