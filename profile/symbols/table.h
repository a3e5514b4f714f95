/* A module's function symbols, sorted by address. libdw's own search is linear. */
#pragma once

#include "profile/symbols/binary.h"
#include "profile/symbols/spans.h"

struct table_entry {
    const char *name; /* as the linker has it */
    bool global;
    bool stub; /* a PLT entry that leads to the function of that name */
};

struct symbol_table {
    span_vector spans; /* one for each address, however many aliases it has */
    VECTOR(struct table_entry) entries;
    bool complete;     /* not just the exported functions */
    bool uses_fortran; /* the module calls gfortran's library */
};

void table_load(struct symbol_table *table, struct binary *binary);
void table_free(struct symbol_table *table);
