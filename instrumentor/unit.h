/* A translation unit on its way through the instrumentor. The steps, in order:
 *
 *   compiler.c  runs the real compiler's preprocessor, whose output preprocessed.c reads
 *   parse.c     has libclang parse the same thing, along the same #if branches (branches.c)
 *   routines.c  collects the functions and their statements
 *   plan.c      decides what to time, and plans insertions (loops.c, ranges.c, code.c)
 *   output.c    writes the copies
 *
 * The program handles one unit and exits, so what the unit holds is never freed. */
#pragma once

#include "instrumentor/source.h"
#include "select-files/select.h"

struct options {
    const char *source, *output;
    char **command; /* the compiler and its flags; NULL ends them */
    bool cxx, headers, all, list;
    struct selection selection;
};

struct unit {
    struct options options;

    /* What the real compiler says. */
    string_vector quote_folders, include_folders;
    string_vector macro_flags; /* -D and -U */
    long standard;             /* __cplusplus or __STDC_VERSION__; 0 for C89 */
    bool strict;               /* without GNU extensions */
    bool retargeted;           /* a pragma changes the instruction set, which can forbid inlining */
    bool offloads;             /* some code is for a device */
    struct string_table device_names, resolver_names;
    VECTOR(struct source *) sources; /* those that are not the system's; the main file first */

    struct string_table file_names;
    VECTOR(struct source *) source_by_name; /* NULL for a system header */

    char *failure; /* why the unit cannot be rewritten */
};

/* Sets the failure and returns false. */
bool unit_fail(struct unit *unit, const char *format, ...) PRINTF_LIKE(2, 3);

/* The project's file of that name, or NULL. */
struct source *unit_find_source(struct unit *unit, const char *name);
/* The same for a file that the compiler enters, which is added if it is the project's. */
struct source *unit_enter_source(struct unit *unit, const char *name, bool system);

/* Whether functions in headers can get probes at all. */
bool unit_rewrites_headers(const struct unit *unit);

bool compiler_preprocess(struct unit *unit);
/* Takes the output of `-E -dD -dI`, and cuts it into lines. */
void preprocessed_read(struct unit *unit, char *output);
