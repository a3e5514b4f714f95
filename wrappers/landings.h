/* Clang's hooks do not run while an exception unwinds. So each landing pad in its IR gets a call
 * that names its function, and the runtime closes the calls that the exception has passed. */
#pragma once

#include <stdbool.h>
#include <stdio.h>

struct landings {
    const char *pointer_type; /* NULL until a call has been written */
    const char *definition;
    bool in_pad;
};

/* Call before writing each line. `hooked` matters only for the line that begins a function. */
void landings_before(struct landings *landings, FILE *stream, const char *line, bool hooked);
/* Writes what the calls need. */
void landings_finish(const struct landings *landings, FILE *stream);
