/* Progress of long work, on stderr. Work that ends within a second shows nothing. A terminal gets
 * one line that is redrawn; anything else gets a plain line every few seconds. */
#pragma once

#include <stddef.h>

/* Cheap enough to call for every file or thread. `done` equal to `total` ends the display. */
void progress_show(const char *what, size_t done, size_t total);
/* Ends the display, so that a message can follow. */
void progress_end(void);
