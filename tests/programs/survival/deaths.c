/* Ways to die or hang after a known number of calls, and a run that is always busy. */
#include "scenario.h"

#include <fcntl.h>
#include <sys/mman.h>

static pthread_barrier_t barrier;
static pthread_mutex_t locks[2] = {PTHREAD_MUTEX_INITIALIZER, PTHREAD_MUTEX_INITIALIZER};

static void leaf(void)
{
    sink = 1;
}

static void wait_for_ever(void)
{
    pthread_barrier_wait(&barrier);
    for (;;)
        pause();
}

static void *bystander(void *unused)
{
    leaf();
    wait_for_ever();
    return unused;
}

static void warm_up(void)
{
    pthread_barrier_init(&barrier, NULL, 2);
    start_thread(bystander, NULL);
    pthread_barrier_wait(&barrier);
    REPEAT (1000)
        leaf();
}

static void bottomless(void)
{
    volatile char padding[100];
    padding[0] = 0;
    if (sink >= 0)
        bottomless();
    sink = padding[0] != 0;
}

static void perish(const char *how)
{
    usleep(20000);
    leaf();
    if (strcmp(how, "abort") == 0)
        abort();
    if (strcmp(how, "_exit") == 0)
        _exit(7);
    if (strcmp(how, "exec") == 0)
        execute("exit 8");
    if (strcmp(how, "fault") == 0)
        *(volatile char *)mmap(NULL, 1, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0) = 1;
    if (strcmp(how, "overflow") == 0)
        bottomless();
    raise(atoi(how));
}

static void die(void)
{
    warm_up();
    perish(arguments[2]);
}

static void take(int first)
{
    pthread_mutex_lock(&locks[first]);
    pthread_barrier_wait(&barrier);
    pthread_mutex_lock(&locks[!first]);
}

static void *rival(void *unused)
{
    take(1);
    return unused;
}

static void deadlock(void)
{
    warm_up();
    start_thread(rival, NULL);
    take(0);
}

/* Says "ready", and goes on when its input ends. */
static void listen(void)
{
    puts("ready");
    fflush(stdout);
    char byte;
    CHECK(read(STDIN_FILENO, &byte, 1) == 0);
}

static void patient(void)
{
    warm_up();
    listen();
    leaf();
}

static void quick(void)
{
    leaf();
}

static void left(int levels), right(int levels);

static void left(int levels)
{
    if (levels) {
        left(levels - 1);
        right(levels - 1);
    }
}

static void right(int levels)
{
    if (levels) {
        right(levels - 1);
        left(levels - 1);
    }
}

/* With a large TAU_CALLPATH_DEPTH, the record grows with every call. */
static void grow(void)
{
    left(atoi(arguments[2]));
    puts("grown");
    if (arguments[3])
        raise(SIGKILL);
}

static void *branch(void *unused)
{
    left(6);
    return unused;
}

/* Each call of leaf is counted in the file "witness" too. */
static void *toil(void *count)
{
    for (volatile long *witness = count;; ++*witness) {
        leaf();
        if (*witness % 4096 == 0)
            left(*witness / 4096 % 10);
    }
}

static void busy(void)
{
    enum { TOILERS = 2 };
    int file = open("witness", O_RDWR | O_CREAT, 0666);
    CHECK(ftruncate(file, TOILERS * sizeof(long)) == 0);
    long *counts = mmap(NULL, TOILERS * sizeof(long), PROT_WRITE, MAP_SHARED, file, 0);
    REPEAT (TOILERS)
        start_thread(toil, &counts[round]);
    REPEAT (50)
        join_thread(start_thread(branch, NULL));
    for (;;)
        left(8);
}

int main(int argc, char **argv)
{
    CHECK(argc > 1);
    RUN_SCENARIO(argv, die, deadlock, patient, quick, grow, busy);
    return 0;
}
