/* libclang is not the real compiler, and left to itself may take other #if branches. */
#pragma once

#include "instrumentor/source.h"

/* Marks the tokens that the compiler skipped as dead. Returns the text with each condition
 * replaced by the answer that the compiler gave, at the same offsets; the caller frees it. */
char *branches_settle(struct source *source);
