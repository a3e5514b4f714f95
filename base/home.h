/* Where Taut's files are. The build tree and an installed one have the same shape (bin/, lib/,
 * lib/taut/, include/, share/taut/), and either may be moved, so paths start from the running
 * code's own file. */
#pragma once

#include <limits.h>
#include <stdbool.h>

#define TAUT_VERSION "1.0.0"

/* Writes the absolute path of `relative`, say "lib/libtaut.so", and tells whether it exists.
 * Uses no heap. Always false in a statically linked program. */
bool home_path(const char *relative, char path[PATH_MAX]);

/* A symbol of one of Taut's private libraries, say "lib/taut/libtaut-papi.so", which is loaded
 * out of the program's sight and stays. NULL if it was not built or cannot be loaded. */
void *home_symbol(const char *library, const char *name);
