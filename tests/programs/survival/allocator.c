/* A program with its own, timed, malloc. Its lock catches any call from inside a probe. */

/* GCC takes a function that a system header declares to be that header's, and gives it no hooks. */
#define malloc declared_malloc
#define free declared_free
#include "scenario.h"
#undef malloc
#undef free

enum { HEADER = 16 };
static _Alignas(HEADER) char arena[4 << 20];
static size_t used;
static pthread_mutex_t lock = PTHREAD_ERRORCHECK_MUTEX_INITIALIZER_NP;

static char *carve(size_t size)
{
    char *block = arena + used + HEADER;
    used += (size + HEADER - 1) / HEADER * HEADER + HEADER;
    CHECK(used <= sizeof arena);
    ((size_t *)block)[-1] = size;
    return block;
}

void *malloc(size_t size)
{
    CHECK(pthread_mutex_lock(&lock) == 0);
    void *block = carve(size);
    pthread_mutex_unlock(&lock);
    return block;
}

void free(void *block)
{
    sink = block != NULL;
}

void *calloc(size_t count, size_t size)
{
    return malloc(count * size);
}

void *realloc(void *old, size_t size)
{
    size_t held = old ? ((size_t *)old)[-1] : 0;
    return memcpy(malloc(size), old ? old : arena, held < size ? held : size);
}

static void *allocate(void *unused)
{
    REPEAT (100)
        free(strdup(arguments[0]));
    return unused;
}

static void own_malloc(void)
{
    allocate(NULL);
    join_thread(start_thread(allocate, NULL));
}

int main(int argc, char **argv)
{
    CHECK(argc > 1);
    RUN_SCENARIO(argv, own_malloc);
    return 0;
}
