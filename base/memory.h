/* Allocation that never returns NULL. Out of memory ends a command with a message; code that
 * runs inside the measured program goes through `memory_guarded` instead, which only gives up. */
#pragma once

#include "base/message.h"

#include <stdarg.h>
#include <stddef.h>
#include <stdlib.h>

#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))

/* `AUTO_FREE char *name = ...;` is freed when its scope ends. */
#define AUTO_FREE __attribute__((cleanup(free_pointee)))
static inline void free_pointee(void *pointer)
{
    free(*(void **)pointer);
}

#define NEVER_NULL __attribute__((returns_nonnull))
void *allocate(size_t count, size_t size) NEVER_NULL; /* zeroed */
void *reallocate(void *old, size_t count, size_t size) NEVER_NULL;
char *string_copy(const char *text) NEVER_NULL;
char *string_slice(const char *text, size_t length) NEVER_NULL;
char *string_format(const char *format, ...) PRINTF_LIKE(1, 2) NEVER_NULL;
char *string_vformat(const char *format, va_list values) PRINTF_LIKE(1, 0) NEVER_NULL;
_Noreturn void out_of_memory(void);

/* Returns work(argument), or false if memory ran out on the way; what work held then leaks. */
bool memory_guarded(bool (*work)(void *), void *argument);
