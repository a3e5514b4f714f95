/* The hooks of -finstrument-functions. Any address within a function will do for `function`, as
 * long as entry and exit agree. */
#pragma once

#include "runtime/core/runtime.h"

EXPORT void __cyg_profile_func_enter(void *function, void *call_site);
EXPORT void __cyg_profile_func_exit(void *function, void *call_site);

/* For other kinds of hook. `machine_stack` is the function's stack pointer, by which a catch
 * tells whether the function is still there. */
void function_enter(const void *function, uintptr_t machine_stack);
void function_leave(const void *function);
