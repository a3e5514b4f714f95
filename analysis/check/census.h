/* What the instrumentor finds in any number of sources, with each finding counted once. */
#pragma once

#include "analysis/check/compilations.h"
#include "base/map.h"
#include "select-files/select.h"

struct finding {
    char *file, *name;
    char *reason; /* "" if it is timed */
    long line;
};

struct census {
    bool headers, all;
    VECTOR(struct finding) findings;
    struct string_table seen;
    struct index_map matched_lines;
    string_vector unread; /* "source: why" */
};

/* Prints its errors. A source that the instrumentor cannot read is not one. */
bool census_add(struct census *census, const char *select_file,
                const struct compilation *compilation);
void census_print(struct census *census, const struct selection *selection);
void census_free(struct census *census);
