/* The files behind a module: the one that was loaded, and its separate debug file. Only the local
 * file system is searched. */
#pragma once

#include "base/vector.h"
#include "record/record.h"

#include <gelf.h>

struct elf_file {
    Elf *elf; /* NULL if there is none */
    int descriptor;
};

struct binary {
    struct module_block *module;
    const string_vector *search;
    struct elf_file loaded, debug;
    bool rebuilt; /* another file stands at the module's path */
    bool debug_sought, debug_is_systems;
};

void binary_open(struct binary *binary, const struct module_block *module,
                 const string_vector *search);
void binary_close(struct binary *binary);

/* The file that has a section of this name: the loaded one, else the debug file, else NULL. */
Elf *binary_with_section(struct binary *binary, const char *name);

/* NULL if it is absent or has no contents. `elf` may be NULL. */
Elf_Scn *elf_section(Elf *elf, const char *name, GElf_Shdr *header);
