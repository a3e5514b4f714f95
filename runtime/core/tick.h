/* The tick word: memory that changes at every tick of the kernel's clock.
 *
 * It is the sequence counter of the page from which the vDSO serves clock_gettime. The kernel
 * advances it anyway, also while the program sleeps, so there is no thread, timer, signal or
 * descriptor that the program could notice. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

/* Never NULL. Where there is no such page it stands still, and every call is timed precisely. */
extern const volatile uint64_t *tick_word;

bool tick_find(void);
