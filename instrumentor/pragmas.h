/* What pragmas mean for the code that follows them. */
#pragma once

#include "instrumentor/unit.h"

struct pragma_state {
    struct line_facts pending; /* for the next line of code */
    unsigned device_depth;     /* open `declare target` ranges */
};

/* `text` is what follows the word "pragma". */
void pragma_read(struct unit *unit, struct pragma_state *state, const char *text);
