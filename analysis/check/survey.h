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

struct survey {
    bool headers, all;
    VECTOR(struct finding) findings;
    struct string_table seen;
    struct index_map matched_lines;
    string_vector unread; /* "source: why" */
};

/* Prints its errors. A source that the instrumentor cannot read is not one. */
bool survey_add(struct survey *survey, const char *select_file,
                const struct compilation *compilation);
void survey_print(struct survey *survey, const struct selection *selection);
void survey_free(struct survey *survey);
