/* The process's record: its chunks, the allocation of blocks, and the lock that guards whatever
 * threads share. All of this is off the hot path. */
#pragma once

#include "runtime/core/runtime.h"

extern struct record_header *store_header;

/* Own work that also holds the lock. It nests. Take no other lock inside it. */
void store_lock(struct own_work *work);
void store_unlock(const struct own_work *work);

bool store_open(void);
/* In the child of a fork: moves a copy of the record into a file of its own, at the same
 * addresses, because the guards on the child's stack point into it. `reset` sees each block. */
bool store_reopen_as_child(void (*reset)(struct block *));
/* From now on nothing is allocated. */
void store_close(void);

/* taut_block_allocate, for callers that know the runtime to be running. */
void *store_allocate(size_t size);
/* The same, sharing no cache line with another block. */
void *store_allocate_apart(size_t size);
/* Allocates a block that ends in these strings, each with its NUL, from `offset` on. */
void *store_allocate_texts(size_t offset, const char *const *texts, size_t count);
/* Notes and reports that memory ran out. */
void store_exhausted(void);
/* The first block after NULL, and NULL after the last. */
struct block *store_next_block(const struct block *block);

uint64_t store_offset_of(const void *address);
void *store_address_at(uint64_t offset);

/* Writes the record's image. Call with the lock held. */
bool store_write_image(int descriptor);
/* Leaves the record in the output directory for a reader, copying it if need be. */
bool store_release(void);
void store_remove(void);
