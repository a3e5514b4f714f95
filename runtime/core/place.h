/* Where the record and the profile go. */
#pragma once

#include "runtime/core/mapping.h"

/* Settles the output directory, before the program can change its own. */
void place_choose(void);

/* Creates the record's file and maps its first chunk. A record that lies elsewhere, off a network
 * file system or in TAUT_RECORD_DIR, gets a link in the output directory. Warns and returns NULL
 * if no directory will do. */
void *place_create_record(struct mapped_file *file, size_t size);

/* The name under which readers look for this process's record. */
const char *place_record_path(void);
/* Whether that file is in the output directory. */
bool place_holds(const char *path);
/* Whether `pid`, born at `birth`, has a record in the output directory, and where. */
bool place_record_of(int pid, uint64_t birth, char path[PATH_MAX]);

/* Where the data goes when the output directory fails. It may not exist yet. */
const char *place_fallback(void);
/* Calls `deliver` with that as the output directory, which it stays if that succeeds. The user
 * always hears of it, whatever trouble came before. */
bool place_try_fallback(bool (*deliver)(void));
/* Warns, with errno, that this file of the record cannot grow. */
void place_warn_full(const char *path);
