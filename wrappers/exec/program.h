/* Whether a library can be preloaded into the program at all. */
#pragma once

/* Finds the program as execvp would, and says why preloading will fail. NULL if it should work, or
 * if there is no such program. */
const char *preload_obstacle(const char *name);
