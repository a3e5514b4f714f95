/* Control that does not go by call and return: jumps, coroutines, signals; and recursion. */
#include "scenario.h"

#include <dlfcn.h>
#include <setjmp.h>
#include <sys/resource.h>
#include <sys/time.h>
#include <ucontext.h>

static void leaf(void)
{
    sink = 1;
}

static void after(void)
{
    sink = 2;
}

/* ---- Jumps ---- */

static jmp_buf outer, inner;
static sigjmp_buf masked;

static void jumper(jmp_buf target)
{
    leaf();
    longjmp(target, 1);
}

static void middle(void)
{
    if (!setjmp(inner))
        jumper(inner);
    jumper(outer);
}

static void long_jumps(void)
{
    REPEAT (100) {
        if (!setjmp(outer))
            middle();
        after();
    }
}

/* As an interpreter's nested handlers do. */
static void protect(void)
{
    jmp_buf saved;
    memcpy(saved, outer, sizeof saved);
    if (!setjmp(outer))
        jumper(outer);
    memcpy(outer, saved, sizeof saved);
    jumper(outer);
}

static void copied_buffers(void)
{
    REPEAT (100) {
        if (!setjmp(outer))
            protect();
        after();
    }
}

static void escape(int number)
{
    siglongjmp(masked, number);
}

static void raiser(void)
{
    raise(SIGUSR2);
}

static void jumps_from_handler(void)
{
    signal(SIGUSR2, escape);
    REPEAT (100) {
        if (!sigsetjmp(masked, 1))
            raiser();
        after();
    }
}

static void first_jump_keeps_dlerror(void)
{
    CHECK(!dlopen("./absent.so", RTLD_NOW));
    if (!setjmp(outer))
        jumper(outer);
    CHECK(dlerror());
}

/* ---- Coroutines ---- */

enum { STACK_SIZE = 64 << 10 };
static ucontext_t scheduler, coroutines[2];
static _Alignas(16) char stacks[2][STACK_SIZE];

static ucontext_t *prepare(int which, ucontext_t *link)
{
    getcontext(&coroutines[which]);
    coroutines[which].uc_stack = (stack_t){.ss_sp = stacks[which], .ss_size = STACK_SIZE};
    coroutines[which].uc_link = link;
    return &coroutines[which];
}

static void yield(int which)
{
    swapcontext(&coroutines[which], &scheduler);
    leaf();
}

static void resume(int which)
{
    swapcontext(&scheduler, &coroutines[which]);
}

static void producer(void)
{
    REPEAT (50)
        yield(0);
}

/* More arguments than there are registers for. */
static void consumer(int a, int b, int c, int d, int e, int f, int g, int h, int i)
{
    CHECK(a + b + c + d + e + f == 21 && g == 7 && h == 8 && i == 9);
    REPEAT (50)
        yield(1);
}

static void switching(void)
{
    makecontext(prepare(0, &scheduler), producer, 0);
    makecontext(prepare(1, &scheduler), (void (*)(void))consumer, 9, 1, 2, 3, 4, 5, 6, 7, 8, 9);
    REPEAT (51) {
        resume(0);
        resume(1);
        after();
    }
}

static void go_back(void)
{
    setcontext(&scheduler);
}

static void resumed_twice(void)
{
    static int arrivals;
    makecontext(prepare(0, &scheduler), leaf, 0);
    swapcontext(&scheduler, &coroutines[0]);
    after();
    if (++arrivals < 10)
        go_back();
    printf("%d arrivals\n", arrivals);
}

static void restarted(void)
{
    static int arrivals;
    getcontext(&scheduler);
    after();
    if (++arrivals < 10)
        go_back();
}

static void never_resumed(void)
{
    yield(0);
}

static void abandoned(void)
{
    struct rusage before, now;
    getrusage(RUSAGE_SELF, &before);
    REPEAT (20000) {
        makecontext(prepare(0, NULL), never_resumed, 0);
        resume(0);
    }
    getrusage(RUSAGE_SELF, &now);
    CHECK(now.ru_minflt - before.ru_minflt < 5000);
}

/* A stack is entered by swapcontext once, and by the cheaper longjmp from then on. */
static void hop(jmp_buf from, jmp_buf to)
{
    if (!_setjmp(from))
        _longjmp(to, 1);
}

static void hopper(void)
{
    for (;;) {
        hop(inner, outer);
        leaf();
    }
}

static void switching_by_jumps(void)
{
    makecontext(prepare(0, NULL), hopper, 0);
    if (!_setjmp(outer))
        swapcontext(&scheduler, &coroutines[0]);
    REPEAT (50) {
        hop(outer, inner);
        after();
    }
}

static void *other_scheduler(void *unused)
{
    resume(0);
    after();
    return unused;
}

static void migrating(void)
{
    makecontext(prepare(0, &scheduler), producer, 0);
    resume(0);
    REPEAT (25) {
        join_thread(start_thread(other_scheduler, NULL));
        resume(0);
    }
}

/* ---- Signals ---- */

enum { SIGNALS = 300 };
static volatile sig_atomic_t handled;

static void in_handler(void)
{
    handled++;
}

static void handler(int number)
{
    (void)number;
    in_handler();
}

static void set_alarms(void (*action)(int), long microseconds)
{
    signal(SIGALRM, action);
    setitimer(ITIMER_REAL, &(struct itimerval){{0, microseconds}, {0, microseconds}}, NULL);
}

static void signal_storm(void)
{
    long calls = 0;
    set_alarms(handler, 100);
    for (; handled < SIGNALS; calls++)
        leaf();
    set_alarms(SIG_IGN, 0);
    after();
    tally("leaf", calls);
    tally("handler>in_handler", handled);
}

static void interrupt(int number)
{
    in_handler();
    siglongjmp(masked, number);
}

static void spin(void)
{
    for (;;)
        leaf();
}

/* Most of the jumps leave a probe in the middle. */
static void jump_storm(void)
{
    signal(SIGALRM, interrupt);
    REPEAT (SIGNALS) {
        if (!sigsetjmp(masked, 1)) {
            setitimer(ITIMER_REAL, &(struct itimerval){.it_value = {0, 50}}, NULL);
            spin();
        }
        after();
    }
}

static void bottomless(void)
{
    volatile char padding[1000];
    padding[0] = 0;
    if (sink >= 0)
        bottomless();
    sink = padding[0] != 0;
}

static void *overflow_thrice(void *unused)
{
    sigaltstack(&(stack_t){.ss_sp = stacks[0], .ss_size = STACK_SIZE}, NULL);
    sigaction(SIGSEGV, &(struct sigaction){.sa_handler = escape, .sa_flags = SA_ONSTACK}, NULL);
    REPEAT (3) {
        if (!sigsetjmp(masked, 1))
            bottomless();
        after();
    }
    return unused;
}

static void caught_overflow(void)
{
    join_thread(start_thread(overflow_thrice, NULL));
}

sighandler_t __sysv_signal(int number, sighandler_t action); /* signal() in strict ISO C */

static void own_signals(void)
{
    struct sigaction old;
    for (int number = 1; number < 32; number++)
        CHECK(sigaction(number, NULL, &old) == 0 &&
              (old.sa_handler == SIG_DFL || old.sa_handler == SIG_IGN));
    CHECK((arguments[2] ? __sysv_signal : signal)(SIGUSR1, handler) == SIG_DFL);
    raise(SIGUSR1);
    CHECK(handled == 1 && access("profile.0.0.0", F_OK) != 0);
}

/* ---- Recursion ---- */

static void descend(int levels)
{
    if (levels > 1)
        descend(levels - 1);
    else
        leaf();
    sink = levels;
}

static void *descend_far(void *unused)
{
    descend(100000);
    after();
    return unused;
}

static void deep(void)
{
    pthread_t thread;
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, 64 << 20);
    CHECK(pthread_create(&thread, &attributes, descend_far, NULL) == 0);
    join_thread(thread);
}

static void left(int levels), right(int levels);

#define BRANCH(levels)     \
    if (levels) {          \
        left((levels)-1);  \
        right((levels)-1); \
    }

static void left(int levels)
{
    BRANCH(levels)
}

static void right(int levels)
{
    BRANCH(levels)
}

/* Each call has a path of its own. */
static void mutual(void)
{
    left(atoi(arguments[2]));
    after();
}

static void keeps_errno(void)
{
    REPEAT (20) {
        errno = EDOM;
        descend(1000);
        CHECK(errno == EDOM);
    }
}

int main(int argc, char **argv)
{
    CHECK(argc > 1 && errno == 0);
    RUN_SCENARIO(argv, long_jumps, copied_buffers, jumps_from_handler, first_jump_keeps_dlerror,
                 switching, resumed_twice, restarted, abandoned, switching_by_jumps, migrating,
                 signal_storm, jump_storm, caught_overflow, own_signals, deep, mutual, keeps_errno);
    return 0;
}
