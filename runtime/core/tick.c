#include "runtime/core/tick.h"

#include "base/text.h"
#include "runtime/core/proc.h"

#include <errno.h>
#include <time.h>
#include <unistd.h>

static const uint64_t standing_still;
const volatile uint64_t *tick_word = &standing_still;

/* Some of the kernel's pages give SIGBUS when touched; a system call only reports that. */
static bool readable(const volatile void *page)
{
    return access((const char *)page, F_OK) == 0 || errno != EFAULT;
}

/* The page's layout is the kernel's business, so it is recognised by its contents. */
static bool holds_coarse_time(const volatile uint64_t *page, size_t words)
{
    enum { ATTEMPTS = 8 }; /* the program's own clock_gettime may never repeat itself */
    struct timespec before, after;
    int attempt = 0;
    do {
        clock_gettime(CLOCK_REALTIME_COARSE, &before);
        for (size_t i = 0; i + 1 < words; i++)
            if (page[i] == (uint64_t)before.tv_sec && page[i + 1] == (uint64_t)before.tv_nsec)
                return true;
        clock_gettime(CLOCK_REALTIME_COARSE, &after);
    } while (after.tv_nsec != before.tv_nsec && ++attempt < ATTEMPTS);
    return false;
}

static bool search(const struct memory_range *range, void *unused)
{
    (void)unused;
    size_t page_size = getpagesize();
    if (!equal(range->name, "[vvar]"))
        return false;
    for (uintptr_t at = range->start; at < range->end; at += page_size) {
        const volatile uint64_t *word = (const volatile uint64_t *)at;
        if (readable(word) && holds_coarse_time(word, page_size / sizeof *word)) {
            /* The counter comes first. The nanoseconds would not do: they repeat each second. */
            while (!*word)
                word++;
            tick_word = word;
            return true;
        }
    }
    return false;
}

bool tick_find(void)
{
    return proc_each_mapping(search, NULL);
}
