/* Nothing says that a launch's last record has come, since a graph's has many. So launches are
 * kept in two generations, and the older is dropped when the newer is full. */
#include "runtime/adapters/cuda/launches.h"

#include "runtime/core/lookup.h"
#include "runtime/trace/devices.h"

#include <pthread.h>

enum { GENERATION = 40000, ARROW_TAKEN = 1 };

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct lookup *newer, *older;
static unsigned newer_count;

void launches_add(uint32_t correlation, uint64_t launcher)
{
    if (!correlation)
        return;
    pthread_mutex_lock(&lock);
    lookup_set(&newer, correlation, launcher);
    __atomic_fetch_add(&newer_count, 1, __ATOMIC_RELAXED);
    pthread_mutex_unlock(&lock);
    if (launcher != LAUNCHER_UNMEASURED)
        taut_trace_launch(correlation);
}

struct launch launches_find(uint32_t correlation)
{
    if (!correlation)
        return (struct launch){LAUNCHER_UNKNOWN, 0};
    pthread_mutex_lock(&lock);
    struct lookup **generation = lookup_get(&newer, correlation) ? &newer : &older;
    uint64_t value = lookup_get(generation, correlation);
    bool first = value && !(value & ARROW_TAKEN);
    if (first)
        lookup_set(generation, correlation, value | ARROW_TAKEN);
    pthread_mutex_unlock(&lock);
    return (struct launch){value & ~(uint64_t)ARROW_TAKEN, first ? correlation : 0};
}

void launches_forget_old(void (*collect)(void))
{
    if (__atomic_load_n(&newer_count, __ATOMIC_RELAXED) < GENERATION ||
        __atomic_exchange_n(&newer_count, 0, __ATOMIC_RELAXED) < GENERATION)
        return;
    collect();
    pthread_mutex_lock(&lock);
    lookup_free(&older);
    older = newer;
    newer = NULL;
    pthread_mutex_unlock(&lock);
}
