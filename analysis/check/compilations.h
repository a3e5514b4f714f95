/* The sources that `taut select check` looks at, each with the command that compiles it. */
#pragma once

#include "base/vector.h"

struct compilation {
    char *directory; /* NULL for the current one */
    char *source;
    const char *language;  /* as the instrumentor spells it; NULL for one that it does not read */
    string_vector command; /* through a wrapper, and without inputs and outputs */
};
typedef VECTOR(struct compilation) compilation_vector;

/* `operand` is a source, a compile_commands.json, or a folder that holds one. `flags`, which NULL
 * ends, are added to each command. Prints its errors. */
bool compilations_add(compilation_vector *compilations, const char *operand, char **flags);
void compilations_free(compilation_vector *compilations);
