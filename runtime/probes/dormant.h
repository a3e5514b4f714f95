/* Dormant probes, on x86-64. A dormant program does not link libtaut: it has the few instructions
 * of runtime/dormant/, which look for the symbols below and find them when tau_exec has brought
 * the library. Those symbols are an ABI, baked into users' programs. */
#pragma once

#include "runtime/core/runtime.h"

/* Called by the constructor of each dormant module, with an address in it. */
EXPORT void taut_dormant_wake_v1(const void *module);

/* Called by GCC's hooks, with r11 pushed. They keep every other register, and return in r11
 * whether the hook's call is to be taken out for good. */
EXPORT void taut_dormant_enter_v1(void);
EXPORT void taut_dormant_leave_v1(void);

/* What woken XRay sleds go to, with their function in r10. They keep every register. */
void dormant_sled_enter(void);
void dormant_sled_leave(void);

/* What those four call. The stack holds the hook's return address, r11, the address after the
 * hook's call, and then the function's own return address. */
enum { STACK_SITE = 2, STACK_FUNCTION = 3 };
bool dormant_hook_entered(const uintptr_t *stack);
bool dormant_hook_left(const uintptr_t *stack);
bool dormant_sled_entered(const uintptr_t *stack, const void *function);
bool dormant_sled_left(const uintptr_t *stack, const void *function);

/* Whether tau_exec started the program. */
bool dormant_awake(void);
/* Whether a select file leaves out the function that starts there. */
bool dormant_excluded(const void *function);
