/* Instrumentation by the compiler: -finstrument-functions, and dormant probes. */
#pragma once

#include "wrappers/unit.h"

bool compile_with_hooks(struct unit *unit);
bool compile_dormant(struct unit *unit);

/* The runtime takes names, types and places from debug info. */
void add_debug_flags(word_list *words, struct job *job);
