/* From an interrupted context to the places on its stack. */
#pragma once

#include "runtime/sampling/recipe.h"

#include <signal.h>
#include <stddef.h>

enum { MOST_PLACES = 1024, REMEMBERED_RECIPES = 4096 };

/* As in struct sample_frame. */
struct place {
    uint32_t module;
    uint64_t offset;
};

/* One thread's. Zeroed is ready. */
struct walker {
    volatile bool in_unwinder; /* where another sample may arrive */
    size_t count;
    struct place places[MOST_PLACES + 2]; /* the innermost first */
    struct remembered_recipe {
        struct place place;
        struct recipe recipe;
    } recipes[REMEMBERED_RECIPES];
};

/* Loads libunwind. Without that, a walk gives only the innermost place. */
bool walk_prepare(void);
void walk_note_fork(void);

/* Takes no lock that the program can hold, and survives any contents of the stack. `in_probe` says
 * that whatever code runs is working for Taut. */
void walk_stack(struct walker *walker, const ucontext_t *context, bool in_probe);
