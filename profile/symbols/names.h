/* A function's name as its author knows it. */
#pragma once

#include "profile/symbols/debug.h"

/* What is known of a function. One of `symbol` and `die` may be NULL. */
struct name_clues {
    const char *symbol;
    struct debug_info *debug;
    Dwarf_Die *die;
    bool module_uses_fortran;
};

struct function_name {
    char *text; /* the caller frees it */
    bool fortran;
    bool generated;
};

struct function_name function_name(const struct name_clues *clues);
