/* The wrappers' own options, from TAU_OPTIONS and the command line. */
#pragma once

#include "wrappers/words.h"

enum mode { MODE_SOURCE, MODE_HOOKS, MODE_DORMANT, MODE_LINK_ONLY };

enum query {
    QUERY_NONE,
    QUERY_HELP,
    QUERY_COMMAND,
    QUERY_COMPILER,
    QUERY_INCLUDES,
    QUERY_LIBRARIES,
};

/* Zeroed, these are the defaults. The table in options.c sets the ints. */
struct options {
    int mode;  /* enum mode */
    int query; /* enum query */
    int disabled, verbose, keep_files, no_revert, no_hooks_fallback, no_mpi;
    int headers, everything;
    int track_io, track_memory;
    int track_pthread; /* 1 or -1 if the user has said */
    const char *select_file, *link_file, *makefile, *tags, *replacement;
    word_list compile_flags, link_flags;
    word_list unknown; /* spelled like options of TAU's */
};

/* Takes the options out of `words`, and leaves what is the compiler's. */
bool options_take(struct options *options, word_list *words);
void options_print_help(const char *operands, const char *summary);
