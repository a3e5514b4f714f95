/* Forgetting counts while keeping the tree, which guards still point into. */
#pragma once

#include "runtime/core/runtime.h"

void purge_nodes(struct nodes_block *slab);
