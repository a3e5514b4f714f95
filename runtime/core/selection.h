/* Select files at run time. Source sites are matched here by name. Compiler hooks have only an
 * address, so the finalizer is asked once for each module which of its functions are out. */
#pragma once

#include "runtime/core/runtime.h"

/* Reads TAU_SELECT_FILE. */
void selection_start(void);

/* The rest need the store's lock. Module 0 stands for all. */
void selection_log(uint32_t module, const char *text);
bool selection_excludes(const struct region_block *region, const char *file);
bool selection_excludes_function(uint32_t module, uint64_t offset);
