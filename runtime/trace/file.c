#include "runtime/trace/file.h"

#include "base/file.h"
#include "base/text.h"
#include "runtime/core/mapping.h"
#include "runtime/core/store.h"
#include "runtime/core/trouble.h"

#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/statvfs.h>
#include <time.h>
#include <unistd.h>

enum {
    LEAST_LIMIT = 64 << 10,
    CHUNKS_IN_A_RING = 16, /* at least, so that a chunk is a small part of what is kept */
    SPARED_SPACE = 32 << 20,
    SPACE_CHECK_BYTES = 1 << 20,
};

static char directory[PATH_MAX];
static uint64_t limit = UINT64_MAX;
static size_t page_size, largest_chunk = TRACE_LARGEST_CHUNK;

static struct mapped_file file;
static struct trace_header *header; /* NULL unless open */
static uint64_t oldest;             /* where the ring goes on */
static bool locked;

/* "500000", "64M", "1.5 GiB"; 0 if it is none of these. Reads no locale. */
static double parse_size(const char *text)
{
    static const char prefixes[] = "kmgt";
    double size = 0, weight = 1;
    for (; *text >= '0' && *text <= '9'; text++)
        size = size * 10 + (*text - '0');
    if (*text == '.')
        for (text++; *text >= '0' && *text <= '9'; text++)
            size += (*text - '0') * (weight /= 10);
    text += strspn(text, " ");
    const char *prefix = *text ? strchr(prefixes, *text | ('a' - 'A')) : NULL;
    if (prefix) {
        size *= (double)(UINT64_C(1) << 10 * (prefix - prefixes + 1));
        text += text[1] == 'i' || text[1] == 'I' ? 2 : 1;
    }
    return !*text || strcasecmp(text, "B") == 0 ? size : 0;
}

static void settle_limit(void)
{
    const char *text = setting_text(SETTING_TAUT_TRACE_LIMIT);
    double size = parse_size(text);
    if (!*text || equal(text, "0") || size > 1e18)
        return;
    if (size < LEAST_LIMIT) {
        warning("TAUT_TRACE_LIMIT takes a size from 64K up, such as 500M or 2G, not '%s'; "
                "the trace has no limit",
                text);
        return;
    }
    limit = size > 3.0 * (double)page_size ? (uint64_t)size : 3 * page_size;
    while (largest_chunk > page_size && largest_chunk * CHUNKS_IN_A_RING > limit)
        largest_chunk /= 2;
}

void trace_file_prepare(void)
{
    page_size = getpagesize();
    settle_limit();
    const char *wish = setting_text(SETTING_TRACEDIR);
    if (directory_create(wish) && realpath(wish, directory) && access(directory, W_OK) == 0)
        return;
    trouble("cannot write to TRACEDIR %s (%m); the trace goes to %s", wish,
            taut_output_directory());
    snprintf(directory, sizeof directory, "%s", taut_output_directory());
}

static bool tell_finalize(void)
{
    struct trace_file_block *block = store_allocate_texts(offsetof(struct trace_file_block, path),
                                                          (const char *[]){file.path}, 1);
    if (!block)
        return false;
    const char *format = setting_text(SETTING_TAU_TRACE_FORMAT);
    block->export = equal(format, "otf2")       ? EXPORT_OTF2
                    : equal(format, "perfetto") ? EXPORT_PERFETTO
                                                : EXPORT_NOTHING;
    block_publish(&block->block, BLOCK_TRACE_FILE);
    return true;
}

bool trace_file_open(void)
{
    const struct record_header *record = store_header;
    header = NULL;
    locked = false;
    errno = ENAMETOOLONG;
    if (snprintf(file.path, sizeof file.path, "%s/" TRACE_PREFIX "%d-%" PRIx64 TRACE_LIVE_SUFFIX,
                 directory, record->pid, record->first_clock.ticks) < (int)sizeof file.path)
        header = mapped_file_create(&file, page_size);
    if (!header) {
        trouble("cannot write a trace in %s: %m", directory);
        return false;
    }
    header->version = TRACE_VERSION;
    header->first_ticks = record->first_clock.ticks;
    header->pid = record->pid;
    snprintf(header->profile_directory, sizeof header->profile_directory, "%s",
             taut_output_directory());
    memcpy(header->magic, TRACE_MAGIC, sizeof header->magic);
    oldest = page_size;
    if (!tell_finalize()) {
        unlink(file.path);
        header = NULL;
    }
    return header;
}

/* Not the record's lock, which threads should not wait for while one of them waits for a disk. */
static void lock(void)
{
    while (__atomic_exchange_n(&locked, true, __ATOMIC_ACQUIRE))
        nanosleep(&(struct timespec){.tv_nsec = 1000}, NULL);
}

static void unlock(void)
{
    __atomic_store_n(&locked, false, __ATOMIC_RELEASE);
}

void trace_file_close(void)
{
    lock();
    header = NULL;
    unlock();
}

bool trace_file_is_open(void)
{
    return __atomic_load_n(&header, __ATOMIC_RELAXED);
}

uint32_t trace_file_new_lane(void)
{
    lock();
    uint32_t lane = header ? header->lanes++ : 0;
    unlock();
    return lane;
}

/* The program's own output and the profile matter more than the start of the trace. */
static bool leaves_space(size_t size)
{
    struct statvfs disk;
    bool is_due = file.size < SPACE_CHECK_BYTES || file.size % SPACE_CHECK_BYTES < size;
    if (!is_due || statvfs(directory, &disk))
        return true;
    uint64_t spared = disk.f_blocks / 4 * disk.f_frsize;
    errno = ENOSPC;
    return file.size < LEAST_LIMIT ||
           disk.f_bavail * disk.f_frsize >= (spared < SPARED_SPACE ? spared : SPARED_SPACE);
}

static struct trace_chunk *grow(size_t size)
{
    if (file.size + size > limit) {
        header->wrap = TRACE_WRAPPED_AT_LIMIT;
        return NULL;
    }
    struct trace_chunk *chunk = leaves_space(size) ? mapped_file_extend(&file, size) : NULL;
    if (!chunk) {
        trouble("the trace in %s cannot grow (%m); it keeps its newest events", directory);
        header->wrap = TRACE_WRAPPED_FOR_SPACE;
        return NULL;
    }
    chunk->size = size;
    __atomic_store_n(&chunk->magic, TRACE_CHUNK_MAGIC, __ATOMIC_RELEASE);
    return chunk;
}

static struct trace_chunk *take_oldest(void)
{
    for (uint64_t passed = page_size; passed < file.size;) {
        struct trace_chunk *chunk = mapped_file_view(&file, oldest, TRACE_LARGEST_CHUNK);
        if (!chunk)
            return NULL;
        size_t size = chunk->size;
        passed += size;
        oldest = oldest + size < file.size ? oldest + size : page_size;
        bool is_free = __atomic_load_n(&chunk->state, __ATOMIC_ACQUIRE) != CHUNK_OPEN;
        size_t kept = is_free ? size : 0;
        if (kept < TRACE_LARGEST_CHUNK)
            munmap((char *)chunk + kept, TRACE_LARGEST_CHUNK - kept);
        if (is_free)
            return chunk;
    }
    return NULL;
}

struct trace_chunk *trace_file_take(size_t wanted, struct trace_chunk *own)
{
    size_t size = wanted < largest_chunk ? wanted : largest_chunk;
    struct trace_chunk *chunk = NULL;
    lock();
    if (header) {
        chunk = header->wrap ? NULL : grow(size > page_size ? size : page_size);
        chunk = chunk ? chunk : take_oldest();
        chunk = chunk ? chunk : own;
    }
    if (chunk) {
        __atomic_store_n(&chunk->used, 0, __ATOMIC_RELAXED);
        __atomic_store_n(&chunk->state, CHUNK_OPEN, __ATOMIC_SEQ_CST);
    }
    unlock();
    return chunk;
}

void trace_file_give_back(struct trace_chunk *chunk, enum chunk_state state)
{
    size_t size = chunk->size;
    chunk->checksum = trace_chunk_checksum(chunk);
    __atomic_store_n(&chunk->state, state, __ATOMIC_RELEASE);
    munmap(chunk, size);
}
